"""Keywords that plan the walk and open its pages."""

from datetime import date
from typing import Any

from robot.api import SkipExecution, logger

from FeatureCrawl.access.plan import known_sections
from FeatureCrawl.discovery.visitor import clear_last_page
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.robot.listener import Phase
from FeatureCrawl.walk.section import SectionWalk, plan_walk
from FeatureCrawl.walk.traces import start_trace, stop_trace


class WalkKeywords(Keywords):
    _section: SectionWalk | None = None

    @crawl_keyword("walk")
    def plan_the_walk(self, keyword: str) -> None:
        """Reads each persona's menu, and adds one test for each persona and section.

        Each test runs ``keyword`` with one argument, which stands for the section.

        Example:
        | `Plan The Walk` | Inspect Section |
        """
        crawl = self._listener.crawl
        if crawl.config and not crawl.stopped and not crawl.selection.walks:
            raise SkipExecution("The run is narrowed to journeys.")
        worker = self._take_turn()
        plan = plan_walk(worker, crawl.selection)
        crawl.selection.refuse_unknown(known_sections(worker, crawl.ratchet))
        self._listener.begin_phase(Phase("walk", keyword, plan, self._end_walk))
        logger.info(f"{len(plan)} sections are planned.")

    @crawl_keyword("walk")
    def open_list_of(self, section: int) -> None:
        """Opens a section as its persona, and waits until the page has settled.

        ``section`` is the argument that `Plan The Walk` gives. Browser's keywords then act on this page.

        Example:
        | `Open List Of` | ${section} |
        """
        worker, item = self._take_turn(), self._listener.items[section]
        for other in worker.sessions:
            if other.name != item.persona:
                clear_last_page(other)
                other.rest()
        self._section = walk = SectionWalk(worker, item)
        if worker.options.trace and not worker.options.private:
            start_trace(session := worker.session(item.persona))
            self._listener.endings.append(lambda _: stop_trace(session, worker.recorder, self._red_places()))
        self._listener.endings.append(self._end_section)
        walk.open_list()
        self._show_page(walk)

    @crawl_keyword("walk")
    def open_first_record(self) -> bool:
        """Opens the first record of the open list, by its link or by a click on its row. Returns whether there is one.

        Example:
        | ${opened}= | `Open First Record` |
        """
        return self._open_record()

    @crawl_keyword("walk")
    def open_next_record(self) -> bool:
        """Opens the list's next record, if ``walk.records_per_route`` asks for more. Returns whether it did.

        Example:
        | ${opened}= | `Open Next Record` |
        """
        return self._open_record()

    def _open_record(self) -> bool:
        if not self._section:
            raise RuntimeError("No list is open: call Open List Of first.")
        if opened := self._section.open_record():
            self._show_page(self._section)
        self._page = self._section.page
        return opened

    def _show_page(self, walk: SectionWalk) -> None:
        self._page = page = walk.page
        if page:
            logger.info(f"{page.page_id.page_id} is {page.recorder.url(page.visit.asked)}")
        else:
            logger.info("This is no page to check. The report lists it as skipped, with the reason.")

    def _end_section(self, _: Any) -> None:
        walk, self._section, self._page = self._section, None, None
        if walk:
            walk.close()

    def _end_walk(self) -> None:
        for session in self._worker.sessions:
            clear_last_page(session)
            session.rest()

    def _red_places(self) -> set[str]:
        crawl = self._listener.crawl
        findings = crawl.recorder.test.findings.values()
        return {one.page_id for one in findings if crawl.ratchet.status_of(one, crawl.about, date.today()) == "red"}
