"""One persona in one section: its list, and its records."""

import time
from collections.abc import Callable
from dataclasses import replace

from FeatureCrawl.checks.blocked import blocked_calls, forbidden_calls, left_undrawn
from FeatureCrawl.checks.builtin.bounced import lands_at_home
from FeatureCrawl.checks.danger import CREATES, made_a_record
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.discovery.limits import check_limits
from FeatureCrawl.discovery.lists import click_row, clickable_rows, linked_records
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.entries import PageId, Reach
from FeatureCrawl.model.errors import quoted
from FeatureCrawl.model.observation import Control, Observation, Texts
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.urls import address
from FeatureCrawl.walk.page import OpenPage
from FeatureCrawl.walk.states import pass_over_large_files


class SectionWalk:
    """`menu` holds the identities of the persona's menu. `page` is the page to check, or None where there is none."""

    def __init__(
        self, visitor: Visitor, checks: PageChecks, persona: str, section: Section, menu: set[str], level: int | None
    ) -> None:
        self._visitor, self._checks, self._section, self._menu, self._level = visitor, checks, section, menu, level
        self._rules, self._recorder, self._session = visitor.rules, visitor.recorder, visitor.session(persona)
        self._links: list[Control] = []
        self._rows: list[Control] = []
        self._opened = 0
        self.arrived: Callable[[Observation, str, list[Control]], None] = lambda seen, mode, records: None
        """Told of each page that is there to check, with its mode and the links of the list's records."""
        self.changed_the_login: Callable[[Observation], str] = lambda seen: ""
        self.missing: Texts | None = None
        self.page: OpenPage | None = None

    def open_list(self) -> None:
        started = time.monotonic()
        if not (seen := self._visitor.visit(self._session, self._section)):
            return
        if seen.loaded and self._section.in_menu:
            self._visitor.safe_links(link for link in seen.view.links if not link.menu)
            self._links = linked_records(self._rules, seen.view, self._menu)
            self._rows = [] if self._links else clickable_rows(self._rules, seen.view)
        lists = self._links or self._rows or seen.view.has_table or not seen.loaded
        self._arrive(seen, self._section.mode or ("list" if lists and self._section.in_menu else "area"), started)

    def open_record(self) -> bool:
        """Open the next record, if there is one and `walk.records_per_route` allows it."""
        number, started = self._opened, time.monotonic()
        if self.page is None or number >= min(self._rules.walk.records_per_route, len(self._links or self._rows)):
            return False
        self._opened += 1
        check_limits(self._checks.config.limits, self._recorder.record)
        if self._links:
            self.close()
            seen = self._visitor.visit(self._session, Place(self._links[number].url), self._page_id("edit"))
        elif (seen := self._click(number)) and self._session.is_shut_out(seen):
            self._visitor.logins.renew(self._session)
            seen = self._click(number, afresh=True)
        if seen:
            self._arrive(seen, "edit", started)
        return bool(seen) and self.page is not None and self.page.page_id.mode == "edit"

    def close(self) -> None:
        page, self.page = self.page, None
        if page:
            page.close()

    def _click(self, number: int, afresh: bool = False) -> Observation | None:
        rows, tab = self._rows, self._session.tab
        if self.page:
            self.page.close()
        if afresh or number or not self.page or tab.seen is not self.page.seen or not tab.shows(rows[0].handle):
            seen = self._visitor.visit(self._session, self._section)
            rows = clickable_rows(self._rules, seen.view) if seen else []
        if opened := click_row(tab, rows[number]) if number < len(rows) else None:
            self.page = None
        return opened

    def _page_id(self, mode: str) -> PageId:
        return PageId(self._session.name, self._section.name, mode)

    def _arrive(self, seen: Observation, mode: str, started: float) -> None:
        """Count the page, unless it is no page: a download, a forbidden redirect, a login form, or one left undrawn."""
        session, recorder, page_id = self._session, self._recorder, self._page_id(mode)
        page = OpenPage(self._visitor, self._checks, session.tab, page_id, session)
        if linked := self._section.linked:
            page.way = self._section
            pass_over_large_files(seen, recorder)
        if reason := self.changed_the_login(seen):
            self._visitor.forbid(seen.asked, reason)
            recorder.unchecked(reason, page_id.persona, page_id.section)
            return
        page.missing = self.missing
        page.search()
        refused = next((stop for stop in seen.stopped if stop.type == "Document" and not stop.rule), None)
        undrawn = left_undrawn(seen, self._rules.site, page.frame, blocked_calls(session.home, self._rules.site))
        if seen.is_download:
            recorder.skipped(seen.asked, "it is a download")
        elif refused and not seen.loaded:
            recorder.skipped(
                seen.asked, f"it redirects to {refused.request.url.partition('?')[0]}, and {refused.reason}"
            )
        elif linked and made_a_record(seen.asked, seen.url):
            self._visitor.forbid(seen.asked, CREATES)
        elif linked and undrawn:
            recorder.skipped(seen.asked, f"the write guard left it undrawn: {self._how_to_let_pass(seen)}")
        elif undrawn:
            recorder.skipped(seen.asked, "the write guard left it undrawn")
            recorder.problem(
                f"The write guard left pages undrawn: {self._how_to_let_pass(seen)}.", camera=session.tab.screenshot
            )
        else:
            self.page = page
            if not (
                ">" in mode or session.is_sent_to_login(seen) or lands_at_home(seen, session.home, self._rules.site)
            ):
                recorder.page(
                    page_id, seen.asked, self._section.title or seen.view.title, time.monotonic() - started, seen.status
                )
            if session.last_page:
                session.last_page = (session.last_page[0], page_id)
            if seen.loaded and not seen.view.refusal and ">" not in mode:
                self._note_reach(seen, mode)
            self.arrived(seen, mode, self._links)
            return
        recorder.unchecked(
            "the page was not walked", page_id.persona, page_id.section, "edit" if mode == "edit" else ""
        )

    def _how_to_let_pass(self, seen: Observation) -> str:
        if rules := blocked_calls(seen, self._rules.site):
            return f"if these only read, add {quoted(rules)} to walk.reads"
        url = forbidden_calls(seen)[0].request.url
        call, page = (quoted([self._recorder.url(address(one))]) for one in (url, seen.asked))
        if (reason := self._rules.forbids(url)) and "walk.skip" not in reason:
            return f"if it only reads, add {call} to walk.safe"
        return f"{page} needs {call}, which is never sent, so add that page to walk.skip"

    def _note_reach(self, seen: Observation, mode: str) -> None:
        read_only = self._level == 1 or (mode == "edit" and self._level is None and not seen.view.editable)
        reach = Reach(self._session.name, "section", self._section.name, read_only)
        if mode == "edit":
            self._recorder.add(replace(reach, kind="record", target=self._recorder.url(address(seen.asked))))
        self._recorder.add(reach, replace=True)
