"""Doing a job in the browser, with its checks or only to see what its pages offer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.api import only_acknowledges
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.lists import click_row, clickable_rows, linked_records
from FeatureCrawl.discovery.menu import Menus
from FeatureCrawl.discovery.node import Node
from FeatureCrawl.discovery.notes import Notes
from FeatureCrawl.discovery.paging import turn_pages
from FeatureCrawl.discovery.presser import Presser
from FeatureCrawl.discovery.sender import Sender
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.forms.pages import form_pages
from FeatureCrawl.model.coverage import CHANGED_THE_LOGIN, Depth
from FeatureCrawl.model.observation import Control, Exchange, Observation, Request
from FeatureCrawl.model.offers import SectionNotes
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.sight import Sight
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.plan.jobs import Found, Job
from FeatureCrawl.sessions.standing import Change


@dataclass
class Browsing:
    """Without `has_table`, nothing is asked for over HTTP."""

    visitor: Visitor
    menus: Menus
    sender: Sender
    limits: Limits
    reach: Depth
    has_table: bool = True
    _unfiltered: Exchange | None = None

    def notes(self, job: Job) -> Notes:
        session = self.visitor.session(job.persona)
        if self.has_table:
            self.sender.watch(job.persona)
            is_filtered = job.section.linked and job.section.said and "?" in job.section.url
            self._unfiltered = (
                self.sender.send(job.persona, [Request("GET", job.section.offered_on)], {})[0].answer
                if is_filtered
                else None
            )
        return Notes(self.visitor, session, SectionNotes(job.section), self.limits, self.reach, not self.has_table)

    def noting(self, notes: Notes) -> Callable[[Observation, str, list[Control]], None]:
        """What to call with each page of a visit, its mode and the list's records, while the tab shows it."""
        section = notes.noted.section

        def note(seen: Observation, mode: str, records: list[Control]) -> None:
            if mode != "edit" or section.mode:
                notes.page(section, mode, seen, records)
            elif records or identity(seen.asked) != identity(section.url):
                notes.page(Place(seen.asked), mode, seen, opened_from=section.url if not records else "")
            elif notes.page(section, mode, seen):
                notes.noted.sights[-1].way, notes.noted.sights[-1].controls = ("row",), []

        return note

    def found(self, job: Job, notes: Notes) -> Found:
        pages = form_pages(job.persona, notes.noted) if self.reach == "writes" else []
        sights = [sight for sight in notes.noted.sights if sight.way or not job.presses]
        return Found(sights, pages)

    def unchecked(self, job: Job) -> Found:
        notes = self.notes(job)
        with suppress(PageTrouble):
            self.press(job, notes, lambda node: None) if job.presses else self._visit(job, notes)
        return self.found(job, notes)

    def press(
        self,
        job: Job,
        notes: Notes,
        inspect: Callable[[Node], None],
        run_has_stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        """A job with no keys also presses what its list's first record offers."""
        section = job.section
        seen = self.visitor.visit(notes.session, section)
        if not seen:
            return
        with self.put_back_after(job.persona, seen):
            records = self._records(job, seen)
            by_click = section.in_menu and not records and bool(clickable_rows(self.visitor.rules, seen.view))
            mode = section.mode or (
                "list" if records or by_click or (section.in_menu and seen.view.has_table) else "area"
            )
            pages = [(section, mode), *((Place(record.url), "edit") for record in records[:1] if not section.mode)]
            for place, mode in pages:
                shown = seen if place is section else self.visitor.visit(notes.session, place)
                if shown and (node := notes.page(place, mode, shown)):
                    changed = self.login_check(job.persona)
                    presser = Presser(notes, inspect, changed, job.way, by_click, run_has_stopped, job.idle)
                    presser.work_through(node, job.keys)

    def turned(self, job: Job) -> tuple[list[Sight], bool]:
        """Each page of a list, and whether it has ended."""
        notes = self.notes(job)
        with suppress(PageTrouble):
            return notes.noted.sights, turn_pages(notes, job.section)
        return notes.noted.sights, False

    def login_check(self, persona: str) -> Callable[[Observation], str]:
        """What says, of a visit or a press that went elsewhere, whether it has changed the login. That is put back."""

        def check(seen: Observation) -> str:
            first = next((answer for answer in seen.exchanges if answer.top and answer.request.method == "GET"), None)
            moved = first and first.redirects and not path_of(seen.url).startswith(path_of(first.request.url))
            acknowledged = any(
                answer.request.method == "GET" and only_acknowledges(answer) for answer in seen.api_calls
            )
            pressed = self.visitor.sessions[persona].tab.touched
            if not self.has_table or not (moved or (acknowledged and pressed)):
                return ""
            return CHANGED_THE_LOGIN if self.sender.put_back(persona) in (Change.SMALL, Change.LARGE) else ""

        return check

    def after_a_visit(self, job: Job) -> None:
        """A page may choose a tenant as it is opened, and a list remembers how it was filtered."""
        if self.has_table and job.section.linked and not self.sender.put_back(job.persona) and self._unfiltered:
            self.sender.forget_if_changed(job.persona, self._unfiltered)

    @contextmanager
    def put_back_after(self, persona: str, seen: Observation) -> Iterator[None]:
        """What is pressed on this page must not show on later ones."""
        yield
        if not self.sender.put_back(persona) and seen.document and seen.loaded:
            self.sender.forget_if_changed(persona, seen.document)

    def _visit(self, job: Job, notes: Notes) -> None:
        note, session, section = self.noting(notes), notes.session, job.section
        if not (seen := self.visitor.visit(session, section)):
            return
        self.visitor.receive(session, seen, seen.received)
        records = self._records(job, seen)
        rows = clickable_rows(self.visitor.rules, seen.view) if section.in_menu and seen.loaded and not records else []
        lists = section.in_menu and (records or rows or seen.view.has_table)
        note(seen, section.mode or ("list" if lists else "area"), records)
        opened = (
            self.visitor.visit(session, Place(records[0].url)) if records else rows and click_row(session.tab, rows[0])
        )
        if opened:
            self.visitor.receive(session, opened, opened.received)
            note(opened, "edit", records)

    def _records(self, job: Job, seen: Observation) -> list[Control]:
        if not (job.section.in_menu and seen.loaded):
            return []
        return linked_records(self.visitor.rules, seen.view, self.menus.of(job.persona).identities)
