"""Keywords that report what a persona must not reach. The table has been filled and judged before they run."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from robot.api import logger

from FeatureCrawl.access.expected import unknown_sections
from FeatureCrawl.access.results import Result
from FeatureCrawl.model.entries import PageId, Rights
from FeatureCrawl.plan.queue import LOOK_AGAIN_SECONDS
from FeatureCrawl.robot.keywords.base import crawl_keyword
from FeatureCrawl.robot.keywords.queueing import QueueKeywords
from FeatureCrawl.robot.leading import granted_to
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.robot.probe_results import record_result
from FeatureCrawl.store.recorder import Handles

EVERY_ADDRESS = "every address"


class OracleKeywords(QueueKeywords):
    @crawl_keyword("oracle")
    def plan_the_oracle(self, keyword: str) -> None:
        """Adds one test for each restricted persona and section, and one for all their other addresses.

        The test of a section runs ``keyword`` with one argument, which stands for the persona and the section.
        In a run without the walk, the pages are opened now, unchecked.

        Example:
        | `Plan The Oracle` | Probe Section |
        """
        self._skip_unless_walking()
        parts, crawl = self._parts, self._listener.crawl
        if not self._queued:
            crawl.runner.wait_for_earlier_workers(lambda: parts.queue.has_a_leader, LOOK_AGAIN_SECONDS)
        outcome = (self._queued or self._join_the_queue(self._scope(walks=False))).await_the_end()
        self._refuse_unknown_sections()
        self._compare_grants(self._take_turn())
        plan: dict[str, list[Result]] = defaultdict(list)
        for result in outcome.results if outcome else ():
            section = result.name.section
            if result.is_own or crawl.selection.in_shard(section):
                plan[f"{result.persona}: {section if result.name.of_the_menu else EVERY_ADDRESS}"].append(result)

        def steps(results: list[Result]) -> list[str]:
            return [keyword if results[0].name.of_the_menu else "FeatureCrawl.Probe Every Address"]

        chosen = {name: results for name, results in plan.items() if self._listener.takes("oracle", name)}
        self._listener.begin_planned("oracle", "access", chosen, steps)
        logger.info(f"{len(chosen)} tests are planned.")

    @crawl_keyword("oracle")
    def probe_every_address(self, persona: int) -> None:
        """Reports what the persona got beyond the menu: at each route of others, and for their records.

        `Plan The Oracle` adds such a test for each persona.

        Example:
        | `Probe Every Address` | ${persona} |
        """
        self._report(persona, lambda result: True)

    @crawl_keyword("oracle")
    def probe_forbidden_pages(self, section: int) -> None:
        """Reports what the persona got at the address of the section, or of each tool, that they have no grant on.

        Example:
        | `Probe Forbidden Pages` | ${section} |
        """
        self._report(section, lambda result: result.name.kind in ("section", "tool", "route"))

    @crawl_keyword("oracle")
    def probe_foreign_records(self, section: int) -> None:
        """Reports what the persona got at the addresses of the section's records of other projects.

        Example:
        | `Probe Foreign Records` | ${section} |
        """
        self._report(section, lambda result: result.name.kind == "record")

    @crawl_keyword("oracle")
    def check_project_filter(self, section: int) -> None:
        """Reports whether the persona's list holds the records that are theirs, and none that is another's.

        Example:
        | `Check Project Filter` | ${section} |
        """
        self._report(section, lambda result: result.name.check == "project_filter")

    @crawl_keyword("oracle")
    def replay_api_reads(self, section: int) -> None:
        """Reports what the persona got for the API reads that the section's pages made for their owner.

        Example:
        | `Replay API Reads` | ${section} |
        """
        self._report(section, lambda result: result.name.kind == "api" and result.name.check != "project_filter")

    def _report(self, item: int, wanted: Callable[[Result], bool]) -> None:
        parts = self._parts
        results: Sequence[Result] = self._listener.items[item]
        for result in filter(wanted, results):
            logger.info(f"{parts.recorder.url(result.probe)}: {result.state}")
            is_a_page = result.name.kind in ("section", "record", "tool")
            record_result(parts.recorder, result, self._camera(parts, result) if is_a_page else None)

    def _camera(self, parts: Parts, result: Result) -> Callable[[Path, Handles], str]:
        def take(path: Path, _: Handles) -> str:
            tab = parts.visitor.session(result.persona).tab
            tab.open(result.url, may_be_empty=True)
            return tab.screenshot(path, None)

        return take

    def _compare_grants(self, parts: Parts) -> None:
        recorder, personas, selection = parts.recorder, parts.accounts.personas, self._listener.crawl.selection
        logged_out = tuple(name for name, persona in personas.items() if not persona.logs_in)
        if len(personas) > 1:
            recorder.add(Rights(logged_out, differ=bool(logged_out) and len(personas) - len(logged_out) == 1))
        sections = parts.section_addresses(personas)
        for subject in filter(selection.wants_persona, parts.accounts.restricted):
            for section, fault in parts.grants.disagreements(subject):
                if selection.wants(subject, section):
                    recorder.faults(PageId(subject, section, "oracle"), [fault], parts.site.base)
            granted = granted_to(parts, subject)
            others = (parts.grants.levels(name) for name in personas if name != subject and name not in logged_out)
            if granted.levels and any(levels != granted.levels for levels in others):
                recorder.add(Rights(logged_out, differ=True))
            for name in unknown_sections(granted, sections):
                if parts.options.audit:
                    recorder.skipped(parts.site.base, f"'{name}' is not probed: it is in no audited persona's menu")
                else:
                    recorder.problem(
                        f"The section '{name}' is denied to '{subject}', but is in nobody's menu: mend its name."
                    )
