"""Keywords that plan the walk and open its pages."""

from dataclasses import replace
from datetime import date
from typing import Any

from robot.api import logger

from FeatureCrawl.discovery.notes import Notes
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.plan.jobs import CONTROLS, Job
from FeatureCrawl.plan.queue import PHASE
from FeatureCrawl.robot.keywords.base import crawl_keyword
from FeatureCrawl.robot.keywords.queueing import QueueKeywords
from FeatureCrawl.robot.listener import Phase
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.walk.home import check_menu
from FeatureCrawl.walk.section import SectionWalk
from FeatureCrawl.walk.states import StateChecks
from FeatureCrawl.walk.traces import stop_trace


class WalkKeywords(QueueKeywords):
    _section: SectionWalk | None = None
    _notes: Notes | None = None

    @crawl_keyword("walk")
    def plan_the_walk(self, keyword: str) -> None:
        """Reads each persona's menu, and adds one test for each page that is opened and for the controls of each.

        The test of a page runs ``keyword`` with one argument, which stands for the page.

        Example:
        | `Plan The Walk` | Inspect Section |
        """
        self._skip_unless_walking()
        parts, selection = self._take_turn(), self._listener.crawl.selection
        scope = self._scope(walks=True)
        for name in parts.accounts.personas:
            if (scope.probes or selection.wants_persona(name)) and parts.done.first("reading the menu", name):
                parts.menus.of(name)
        parts.driver().warm_up()  # while other workers read the rest
        for name, persona in parts.accounts.personas.items():
            if selection.wants_persona(name) and parts.done.first("checking the menu", name):
                check_menu(name, persona.logs_in, parts.menus.of(name), parts.checks, parts.recorder, selection)
        queued = self._join_the_queue(scope)

        def steps(job: Job) -> list[str]:
            return ["FeatureCrawl.Use Controls Of"] if job.presses else [keyword, "FeatureCrawl.Leave The Page Of"]

        self._listener.begin_phase(Phase(PHASE, queued.next_job, steps, self._end_walk, queued.cut))
        logger.info("A test is added for each piece of work, as it is found.")

    @crawl_keyword("walk")
    def use_controls_of(self, section: int, *, only: str = "") -> None:
        """Presses the controls of a section's page, checks each new state, and notes the links that it brings.

        Beyond the reach ``menu`` the walk adds a test with this step. ``only`` is what ``--press`` takes.

        Example:
        | `Use Controls Of` | ${section} |
        """
        parts, job, notes = self._begin_job(section)
        if self._section:
            self._section.close()
        states = StateChecks(parts.visitor, parts.checks, job.persona, job.section.name, logger.info)
        job = replace(job, rank=CONTROLS, way=tuple(only.split(">")) if only else job.way)
        parts.browsing.press(job, notes, states.state, lambda: bool(self._listener.crawl.stopped))

    @crawl_keyword("walk")
    def open_list_of(self, section: int) -> None:
        """Opens a section as its persona, and waits until the page has settled.

        ``section`` is the argument that `Plan The Walk` gives. Browser's keywords then act on this page.

        Example:
        | `Open List Of` | ${section} |
        """
        parts, job, notes = self._begin_job(section)
        persona, place = job.persona, job.section
        menu, level = parts.menus.of(persona), parts.grants.levels(persona).get(place.name)
        self._section = walk = SectionWalk(parts.visitor, parts.checks, persona, place, menu.identities, level)
        walk.arrived, walk.missing = parts.browsing.noting(notes), menu.missing
        walk.changed_the_login = parts.browsing.login_check(persona)
        if parts.options.trace and not parts.options.private:
            (session := parts.visitor.session(persona)).tab.start_trace()
            self._listener.endings.append(
                lambda _: stop_trace(session, parts.recorder, parts.stage.private, self._red_pages())
            )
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

    @crawl_keyword("walk")
    def leave_the_page_of(self, section: int) -> None:
        """Records what went wrong on the open page after its checks, as it was scrolled, resized or tabbed through.

        The walk ends the test of each page with this step.

        Example:
        | `Leave The Page Of` | ${section} |
        """
        if self._section:
            self._section.close()

    def _begin_job(self, section: int) -> tuple[Parts, Job, Notes]:
        """Its result goes to the leader as the test ends."""
        job: Job = self._listener.items[section]
        if self._notes:
            return self._parts, job, self._notes
        parts = self._take_turn()
        parts.visitor.rest(but=job.persona)
        parts.check_limits()
        self._notes = notes = parts.browsing.notes(job)
        parts.recorder.record.added = []
        self._listener.endings.append(lambda _: self._end_job(job, notes))
        return parts, job, notes

    def _end_job(self, job: Job, notes: Notes) -> None:
        self._notes = None
        if self._listener.crawl.stopped:
            return
        parts, recorder = self._parts, self._parts.recorder
        recorder.add_countables(*notes.noted.countables)
        found = parts.browsing.found(job, notes)
        found.entries, recorder.record.added = recorder.record.added or [], None
        found.red = bool(recorder.test.findings or recorder.test.problem or self._listener.result.failed)
        parts.queue.finish(job, found)
        if not job.presses:
            parts.browsing.after_a_visit(job)

    def _end_walk(self) -> None:
        self._refuse_unknown_sections()
        self._parts.visitor.rest()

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
            logger.info(f"{page.page_id.page_id} is {page.recorder.url(page.seen.asked)}")
        else:
            logger.info("This is no page to check. The report lists it as skipped, with the reason.")

    def _end_section(self, _: Any) -> None:
        walk, self._section, self._page = self._section, None, None
        if walk:
            walk.close()

    def _red_pages(self) -> set[PageId]:
        crawl = self._listener.crawl
        findings = crawl.recorder.test.findings.values()
        red = (found for found in findings if crawl.ratchet.status_of(found, crawl.about, date.today()) == "red")
        return {PageId(found.persona, found.section, found.mode) for found in red}
