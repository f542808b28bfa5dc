"""Keywords that plan the walk and open its pages."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from robot.api import logger

from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.urls import section_names
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.robot.listener import Phase
from FeatureCrawl.walk.plan import check_menu, plan_walk
from FeatureCrawl.walk.section import SectionWalk
from FeatureCrawl.walk.traces import stop_trace


class WalkKeywords(Keywords):
    _section: SectionWalk | None = None

    @crawl_keyword("walk")
    def plan_the_walk(self, keyword: str) -> None:
        """Reads each persona's menu, and adds one test for each persona and section.

        Each test runs ``keyword`` with one argument, which stands for the section.

        Example:
        | `Plan The Walk` | Inspect Section |
        """
        self._skip_unless_walking()
        parts, selection = self._take_turn(), self._listener.crawl.selection
        if not parts.done.first("planning the walk"):
            parts.driver().warm_up()  # while another worker reads the menus
        plan = plan_walk(parts.accounts.personas, parts.sections, selection)
        for name, persona in parts.accounts.personas.items():
            if selection.wants_persona(name) and parts.done.first("checking the menu", name):
                check_menu(name, persona.logs_in, parts.menus.of(name), parts.checks, parts.recorder, selection)
        parts.check_limits(len(plan))
        selection.refuse_unknown(self._known_sections())
        self._listener.begin_phase(Phase("walk", keyword, plan, parts.visitor.rest))
        logger.info(f"{len(plan)} sections are planned.")

    @crawl_keyword("walk")
    def open_list_of(self, section: int) -> None:
        """Opens a section as its persona, and waits until the page has settled.

        ``section`` is the argument that `Plan The Walk` gives. Browser's keywords then act on this page.

        Example:
        | `Open List Of` | ${section} |
        """
        parts, (persona, place) = self._take_turn(), self._listener.items[section]
        parts.visitor.rest(but=persona)
        parts.check_limits()
        menu, level = parts.menus.of(persona).identities, parts.grants.levels(persona).get(place.name)
        self._section = walk = SectionWalk(parts.visitor, parts.checks, persona, place, menu, level)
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
        for persona in parts.accounts.personas:
            yield from ((one.name, one.url, one.title) for one in parts.sections.of(persona))
        for subject in parts.accounts.restricted:
            items = parts.access_plan(subject, self._listener.crawl.ratchet.refusals).items.values()
            yield from ((item.section, item.url, item.title) for item in items)

    def _red_pages(self) -> set[PageId]:
        crawl = self._listener.crawl
        findings = crawl.recorder.test.findings.values()
        red = (one for one in findings if crawl.ratchet.status_of(one, crawl.about, date.today()) == "red")
        return {PageId(one.persona, one.section, one.mode) for one in red}
