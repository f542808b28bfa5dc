"""Keywords that plan the walk and open its pages."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date
from functools import partial
from typing import Any

from robot.api import logger

from FeatureCrawl.discovery.surveys import Watch
from FeatureCrawl.model.entries import Fingerprint, PageId
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.survey import Survey
from FeatureCrawl.model.urls import section_names
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.robot.listener import Phase
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.walk.plan import WalkPlan, check_menu
from FeatureCrawl.walk.section import SectionWalk
from FeatureCrawl.walk.states import StateChecks
from FeatureCrawl.walk.traces import stop_trace


class WalkKeywords(Keywords):
    _section: SectionWalk | None = None
    _surveying: ExitStack | None = None

    @crawl_keyword("walk")
    def plan_the_walk(self, keyword: str) -> None:
        """Reads each persona's menu, and adds one test for each persona and section.

        Each test runs ``keyword`` with one argument, which stands for the section.

        Example:
        | `Plan The Walk` | Inspect Section |
        """
        self._skip_unless_walking()
        parts, selection = self._take_turn(), self._listener.crawl.selection
        for name in filter(selection.wants_persona, parts.accounts.personas):
            if parts.done.first("reading the menu", name):
                parts.menus.of(name)
        parts.driver().warm_up()  # while other workers read the rest
        options = parts.options
        at = (
            Section(parts.site.url(options.at), name=options.only[0], in_menu=False, linked=True)
            if options.at
            else None
        )
        plan = WalkPlan(parts.accounts.personas, parts.surveys, selection, at)
        plan.next_round()
        for name, persona in parts.accounts.personas.items():
            if selection.wants_persona(name) and parts.done.first("checking the menu", name):
                check_menu(name, persona.logs_in, parts.menus.of(name), parts.checks, parts.recorder, selection)
        parts.check_limits(len(plan.planned))
        selection.refuse_unknown(self._known_sections() if not at else [(at.name, at.url, "")])

        def steps(item: tuple[str, Section]) -> list[str]:
            deeper = ["FeatureCrawl.Use Controls Of"] if parts.surveys.presses else []
            return deeper if item[1].only_to_press else [keyword, *(deeper or ["FeatureCrawl.Leave The Page Of"])]

        more = plan.next_round if parts.surveys.presses else lambda: False
        self._listener.begin_phase(Phase("walk", keyword, plan.planned, partial(self._end_walk, plan), more, steps))
        logger.info(f"{len(plan.planned)} sections are planned.")

    @crawl_keyword("walk")
    def use_controls_of(self, section: int, *, only: str = "") -> None:
        """Presses each control of a section's pages, checks each new state, and notes the links to new routes.

        At the reach ``controls`` the walk adds this step to each of its tests. ``only`` is what ``--press`` takes.

        Example:
        | `Use Controls Of` | ${section} |
        """
        parts, (persona, place) = self._begin_section(section)
        shown = self._section.as_opened() if self._section else (None, None)
        if self._section:
            self._section.close()
        states = StateChecks(parts.visitor, parts.checks, persona, place.name, logger.info)
        way = named.split(">") if (named := only or parts.options.press) else []
        self._keep(persona, parts.surveys.make(persona, place, Watch(states.page, states.state), way, *shown))

    @crawl_keyword("walk")
    def open_list_of(self, section: int) -> None:
        """Opens a section as its persona, and waits until the page has settled.

        ``section`` is the argument that `Plan The Walk` gives. Browser's keywords then act on this page.

        Example:
        | `Open List Of` | ${section} |
        """
        parts, (persona, place) = self._begin_section(section)
        menu, level = parts.menus.of(persona).identities, parts.grants.levels(persona).get(place.name)
        self._section = walk = SectionWalk(parts.visitor, parts.checks, persona, place, menu, level)
        if not parts.surveys.presses:
            survey, walk.arrived = parts.surveys.noting(persona, place)
            self._listener.endings.append(lambda _: self._keep(persona, survey))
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

        At the reach ``menu`` the walk ends each of its tests with this step.

        Example:
        | `Leave The Page Of` | ${section} |
        """
        if self._section:
            self._section.close()

    def _begin_section(self, section: int) -> tuple[Parts, tuple[str, Section]]:
        """Other workers wait for this section's survey until the test ends."""
        persona, place = item = self._listener.items[section]
        if self._surveying:
            return self._parts, item
        parts = self._take_turn()
        self._surveying = held = ExitStack()
        held.callback(setattr, self, "_surveying", None)
        self._listener.endings.append(lambda _: held.close())
        held.enter_context(parts.surveys.shared.locked(*parts.surveys.key(persona, place)))
        parts.visitor.rest(but=persona)
        parts.check_limits()
        return parts, item

    def _keep(self, persona: str, survey: Survey) -> None:
        if not self._listener.crawl.stopped:
            parts = self._parts
            parts.surveys.shared.put(survey, *parts.surveys.key(persona, survey.section))
            parts.recorder.tally(*survey.tallies)
            parts.recorder.record.add(*map(Fingerprint, survey.fingerprints))
            if parts.options.reach == "writes":
                with parts.walked.locked():
                    parts.walked.put([*(parts.walked.get() or ()), (persona, survey.section)])

    def _end_walk(self, plan: WalkPlan) -> None:
        parts = self._parts
        if parts.done.first("counting the routes"):
            parts.recorder.tally(*plan.route_tallies(partial(self._listener.does, "walk")))
        parts.visitor.rest()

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

    def _known_sections(self) -> Iterator[tuple[str, str, str]]:
        """All that `--only` may name, as (name, address, title). The cheap ones come first."""
        parts = self._parts
        yield section_names([home := parts.logins.signs.home_url])[0], home, ""
        if parts.config.forms.requests:
            yield "declared", "", ""
        for persona in parts.accounts.personas:
            yield from ((one.name, one.url, one.title) for one in parts.sections.of(persona))
        for subject in parts.accounts.restricted:
            items = parts.access_plan(subject, self._listener.crawl.ratchet.refusals).items.values()
            yield from ((item.section, item.url, item.title) for item in items)
        for persona in parts.subjects if parts.surveys.presses else ():
            yield from ((one.name, one.url, one.title) for found in parts.surveys.rounds(persona) for one in found)

    def _red_pages(self) -> set[PageId]:
        crawl = self._listener.crawl
        findings = crawl.recorder.test.findings.values()
        red = (one for one in findings if crawl.ratchet.status_of(one, crawl.about, date.today()) == "red")
        return {PageId(one.persona, one.section, one.mode) for one in red}
