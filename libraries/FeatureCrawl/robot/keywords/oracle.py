"""Keywords that try what a persona must not reach."""

from typing import Any

from robot.api import logger

from FeatureCrawl.access.map.oracle import MapItem, MapOracle
from FeatureCrawl.access.plan import OracleItem
from FeatureCrawl.access.section import SectionOracle
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.entries import PageId, Rights
from FeatureCrawl.model.urls import address
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.robot.listener import Phase


class OracleKeywords(Keywords):
    _oracle: SectionOracle | None = None

    @crawl_keyword("oracle")
    def plan_the_oracle(self, keyword: str) -> None:
        """Compares the personas' menus and grants, and adds one test for each restricted persona and section.

        Each test runs ``keyword`` with one argument, which stands for the persona and the section.

        Example:
        | `Plan The Oracle` | Probe Section |
        """
        self._skip_unless_walking()
        parts, selection = self._take_turn(), self._listener.crawl.selection
        recorder, personas = parts.recorder, parts.accounts.personas
        logged_out = tuple(name for name, persona in personas.items() if not persona.logs_in)
        if len(personas) > 1:
            recorder.add(Rights(logged_out, differ=bool(logged_out) and len(personas) - len(logged_out) == 1))
        plan: dict[str, OracleItem | MapItem] = {}
        options, banked = parts.options, self._listener.crawl.ratchet.refusals
        maps = (options.reach != "menu" or parts.config.walk.routes) and not (
            options.max or options.at or options.press
        )
        for subject in filter(selection.wants_persona, parts.accounts.restricted if maps else ()):
            refused = (one for one in banked if one.persona == subject and one.check in ("no_grant", "api_read"))
            plan[f"{subject}: every address"] = MapItem(
                subject, {one.address for one in refused if one.kind == "route"}
            )
        for subject in filter(selection.wants_persona, parts.accounts.restricted):
            for section, fault in parts.grants.disagreements(subject):
                if selection.wants(subject, section):
                    recorder.faults(PageId(subject, section, "oracle"), [fault], parts.site.base)
            theirs = parts.access_plan(subject, banked)
            if theirs.rights_differ:
                recorder.add(Rights(logged_out, differ=True))
            left = theirs.left.items() if not (options.only or maps) else ()
            recorder.tally(
                *(Tally("probes", subject, f"no_grant {address(url)}", "left", url, why) for url, why in left)
            )
            for name in theirs.unknown:
                if parts.options.audit:
                    recorder.skipped(parts.site.base, f"'{name}' is not probed: it is in no audited persona's menu")
                else:
                    recorder.problem(
                        f"The section '{name}' is denied to '{subject}', but is in nobody's menu: mend its name."
                    )
            wanted = [one for one in theirs.items.values() if selection.wants(subject, one.section, one.url, one.title)]
            plan |= {f"{subject}: {item.section}": item for item in selection.first(wanted)}

        def steps(item: OracleItem | MapItem) -> list[str]:
            return ["FeatureCrawl.Probe Every Address" if isinstance(item, MapItem) else keyword]

        self._listener.begin_phase(Phase("oracle", keyword, plan, lambda: None, steps=steps))
        logger.info(f"{len(plan)} sections are planned.")

    @crawl_keyword("oracle")
    def probe_every_address(self, persona: int) -> None:
        """Tries, as the persona, each route that only others were offered, and all that belongs to foreign records.

        `Plan The Oracle` adds such a test for each persona, at the reach ``controls`` or with ``walk.routes``.

        Example:
        | `Probe Every Address` | ${persona} |
        """
        parts = self._take_turn()
        parts.check_limits()
        MapOracle(self._listener.items[persona], parts.map_parts(self._listener.crawl.selection)).run()

    @crawl_keyword("oracle")
    def probe_forbidden_pages(self, section: int) -> None:
        """Opens the section, or each tool, by direct address, if the persona has no grant on it.

        Example:
        | `Probe Forbidden Pages` | ${section} |
        """
        self._oracle_of(section).probe_pages()

    @crawl_keyword("oracle")
    def probe_foreign_records(self, section: int) -> None:
        """Opens the section's records of other projects by direct address.

        Example:
        | `Probe Foreign Records` | ${section} |
        """
        self._oracle_of(section).probe_records()

    @crawl_keyword("oracle")
    def check_project_filter(self, section: int) -> None:
        """Checks that the persona's list holds the records that are named as theirs, and none that is another's.

        Example:
        | `Check Project Filter` | ${section} |
        """
        self._oracle_of(section).check_project_filter()

    @crawl_keyword("oracle")
    def replay_api_reads(self, section: int) -> None:
        """Sends, as the persona, the API reads that the refused pages made for their owner.

        Example:
        | `Probe Forbidden Pages` | ${section} |
        | `Replay API Reads`      | ${section} |
        """
        self._oracle_of(section).replay_api_reads()

    def _oracle_of(self, section: int) -> SectionOracle:
        if not self._oracle:
            parts, item = self._take_turn(), self._listener.items[section]
            parts.check_limits()
            self._oracle = SectionOracle(
                item, parts.gatherer, parts.lists, parts.config.app.public, parts.subjects, parts.options.audit
            )
            self._listener.endings.append(self._end_oracle)
        return self._oracle

    def _end_oracle(self, _: Any) -> None:
        self._oracle = None
