"""Opening a page as its owner and as someone who should be refused, where only a browser can tell what it draws."""

from dataclasses import dataclass, field, replace

from FeatureCrawl.access.cells import IS_MISSING, LEADS_HOME
from FeatureCrawl.access.table import Cell
from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.blocked import left_undrawn
from FeatureCrawl.checks.canary import held_by
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.observation import BUSY, Fault, Observation, Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import identity, is_catalogue, path_of
from FeatureCrawl.sessions.session import Session


@dataclass
class Looks:
    visitor: Visitor
    checks: PageChecks
    _controls: dict[tuple[str, str], tuple[Cell, set[str]]] = field(default_factory=dict)

    def compare(self, owner: str, subject: str, url: str) -> tuple[Cell, Cell]:
        """What each of them is drawn."""
        if (owner, url) not in self._controls:
            session = self.visitor.session(owner)
            seen = self.visitor.visit(session, Place(url)) or Observation(url, failure="opening it ends the session")
            cell, failed = self._cell(session, seen, seen.url), self._failed_calls(seen)
            has_nothing = seen.view.blank or seen.view.empty_main or left_undrawn(seen, self.checks.site)
            if not cell.failure and (has_nothing or (failed and not seen.view.texts.values)):
                cell.failure = "nothing is drawn" if has_nothing else "an API error"
            self._controls[owner, url] = cell, failed
        control, usual = self._controls[owner, url]
        session = self.visitor.session(subject)

        def attempt() -> Cell:
            seen = self._open(session, url)
            cell = self._cell(session, seen, control.landed)
            cell.leaks = self.visitor.receive(session, seen, seen.received, always_reread=True)
            if not cell.failure and cell.reading and self._failed_calls(seen) - usual:
                return self._without_own_wording(cell, seen)
            return cell

        if not control.is_served:
            return control, Cell(Request("GET", url), doubt="it was not opened")
        return control, self.visitor.with_live_session(
            session, attempt, lambda _: session.was_alive_in(session.tab.seen)
        )

    def script_errors(self, subject: str, url: str) -> list[Fault]:
        """Those that a refusal raises, and the home page does not."""
        session = self.visitor.session(subject)
        seen = self._open(session, url)
        usual = {fault.detail for fault in self.checks.faults(session.home)}
        faults = [] if session.signs.shows_login(seen) else self.checks.faults(seen)
        return [fault for fault in faults if fault.check == "js_error" and fault.detail not in usual]

    def _open(self, session: Session, url: str) -> Observation:
        session.last_page = None
        try:
            seen = session.tab.open(url, may_be_empty=True)
        except PageTrouble as trouble:
            seen = Observation(url, failure=str(trouble))
        self.visitor.recorder.stopped(seen.stopped)
        return seen

    def _cell(self, session: Session, seen: Observation, expected_at: str) -> Cell:
        request, view = Request("GET", seen.asked), seen.view
        own = [
            answer
            for answer in seen.exchanges
            if (answer.top or answer.is_api) and self.checks.site.owns(answer.request.url)
        ]
        if busy := next((answer for answer in own if answer.status in BUSY), None):
            return Cell(request, doubt=f"it answered {busy.status}, which says nothing about rights")
        if seen.failure and not seen.document and not seen.stopped:
            return Cell(request, doubt=f"the page did not load: {seen.failure}")
        usual = {answer.request.url for answer in session.home.exchanges if answer.status >= 500}
        crashed = next((answer.status for answer in own if answer.status >= 500 and answer.request.url not in usual), 0)
        build = frozenset(kind for kind in ("has_table", "editable", "has_menu") if getattr(view, kind))
        reading = Reading(
            crashed or seen.status or 200, texts=view.texts, build=build, refuses=view.refusal is not None
        )
        return Cell(request, reading, landed=seen.url, failure=self._failure(session, seen, reading, expected_at))

    def _failure(self, session: Session, seen: Observation, reading: Reading, expected_at: str) -> str:
        if reading.refuses or reading.status >= 400:
            return "a refusal panel" if reading.refuses else f"status {reading.status}"
        if session.signs.shows_login(seen):
            return "sent to log in"
        if identity(seen.url) != identity(seen.asked) and session.is_home(seen.url) and not session.is_home(seen.asked):
            return LEADS_HOME
        if seen.view.error_panel and not seen.view.texts.values:
            return IS_MISSING if seen.url == expected_at and not seen.api_calls else "an error panel"
        return "" if path_of(seen.url) == path_of(expected_at) else f"sent to {path_of(seen.url)}"

    def _failed_calls(self, seen: Observation) -> set[str]:
        faults = self.checks.health(seen)
        return {
            fault.detail
            for fault in faults
            if fault.check.startswith(("api:", "http:")) and self.checks.site.owns(fault.url)
        }

    def _without_own_wording(self, cell: Cell, seen: Observation) -> Cell:
        """Its API has refused. What no answer held is then the client's own wording, such as "No rows yet"."""
        assert cell.reading
        answers = [
            answer for answer in seen.received if answer.type != "Script" and not is_catalogue(answer.request.url)
        ]
        texts = cell.reading.texts
        sent = set[str]().union(*(held_by(answer, texts.values | texts.prose) for answer in answers))
        kept = replace(texts, values=texts.values & sent, prose=texts.prose & sent, labels=frozenset())
        return replace(cell, reading=replace(cell.reading, texts=kept, build=frozenset(["refused"])))
