"""Keywords that try what a persona must not reach."""

from typing import Any

from robot.api import SkipExecution, logger

from FeatureCrawl.access.plan import plan_oracle, subjects_of
from FeatureCrawl.access.section import SectionOracle
from FeatureCrawl.model.entries import PageId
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
        crawl = self._listener.crawl
        if crawl.config and not crawl.stopped and not crawl.selection.walks:
            raise SkipExecution("The run is narrowed to journeys.")
        worker = self._take_turn()
        for persona in subjects_of(worker):
            for section, fault in worker.grants.disagreements(persona):
                if crawl.selection.wants(persona, section):
                    worker.recorder.faults(PageId(persona, section, "oracle"), [fault], worker.site.base)
        plan = plan_oracle(worker, crawl.selection, crawl.ratchet)
        self._listener.begin_phase(Phase("oracle", keyword, plan, lambda: None))
        logger.info(f"{len(plan)} sections are planned.")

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
            self._oracle = SectionOracle(self._take_turn(), self._listener.items[section])
            self._listener.endings.append(self._end_oracle)
        return self._oracle

    def _end_oracle(self, _: Any) -> None:
        self._oracle = None
