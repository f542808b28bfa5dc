"""One journey as it runs: its sessions and tabs, what it expects, and its ending."""

import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.checks.registry import Needs, checks
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.journeys.writes import Sent, WriteReplay, why_not_replayed
from FeatureCrawl.model.entries import NOT_REPLAYED, PageId
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Fault, Message, Observation
from FeatureCrawl.sessions.session import Session

_MOST_EARLIER_READS = 20
_NOT_A_NAME = re.compile(r"journey|pending|other-shard|.*:.*")


def journey_name(test_name: str, tags: Iterable[str]) -> str:
    """The tag that spells the test's name, or else its first tag that can be a name, or else the name in snake case."""
    spelt = re.sub(r"\W+", "_", test_name.lower()).strip("_")
    names = [tag for tag in tags if not _NOT_A_NAME.fullmatch(tag) and not re.search(r"[\s,]", tag)]
    return spelt if spelt in names or not names else names[0]


@dataclass
class Seat:
    """A tab, and the session that it belongs to."""

    session: Session
    tab: Tab


class Journey:
    """`seats[current]` is the tab that Browser keywords act on. With a `replay`, its writes are tried and put back."""

    def __init__(
        self, name: str, persona: str, writes: bool, visitor: Visitor, checks: PageChecks, replay: WriteReplay | None
    ) -> None:
        self.name, self.persona, self.writes = name, persona, writes
        self._visitor, self._logins, self._checks, self._replay = visitor, visitor.logins, checks, replay
        self.page_id = PageId(persona, "journey", name)
        self.seats: list[Seat] = []
        self.current = 0
        self.expected: list[str] = []
        self.dialogs: list[Message] = []
        self.lost_sessions: list[tuple[str, dict[str, Any]]] = []
        self._written: list[Sent] = []
        self._reads: dict[Session, list[Exchange]] = {}
        self._before = replay.ledger() if replay else None

    @property
    def seat(self) -> Seat:
        return self.seats[self.current]

    @property
    def session(self) -> Session:
        """The current tab's session, which now acts in that tab."""
        self.seat.session.tab = self.seat.tab
        return self.seat.session

    def bring_in(self, persona: str, form_login: bool, logged_in: bool = True) -> int:
        session = self._logins.new_session(persona)
        number = self._take(Seat(session, session.tab))
        if logged_in:
            self._logins.log_in(session, by_form=form_login, own=True)
            session.tab.observe_anew()
        session.tab.guard.modes[session.tab.scope] = Mode.WRITE if self.writes else Mode.SESSION
        return number

    def second_tab(self) -> int:
        return self._take(Seat(self.seat.session, self._logins.driver().second_tab(self.seat.tab)))

    def switch(self, number: int) -> None:
        if not 0 <= number < len(self.seats):
            raise ValueError(
                f"There is no tab {number}: use a value from Current Tab, Open Second Tab or Bring In Persona."
            )
        self.take_stock()
        self.current = number
        self._logins.driver().activate(self.seat.tab)

    def visit(self, url: str) -> Observation:
        self.take_stock()
        visit = self.seat.tab.open(url)
        if visit.failure and not visit.document and not self._expects("load"):
            raise AssertionError(f"'{url}' did not load: {visit.failure}")
        return visit

    def take_stock(self, seat: Seat | None = None) -> None:
        """Judge what has happened in a tab since the last time. The home page's own faults are the walk's."""
        seat = seat or self.seat
        visitor, session, tab = self._visitor, seat.session, seat.tab
        visit = tab.drain()
        tab.observe_anew()
        self.dialogs += visit.dialogs
        self.note_answers(session, visit.exchanges, visit.url)
        visitor.recorder.stopped(visit.stopped)
        faults = visitor.receive(session, None, visit.received)
        faults += [one for one in self._checks.faults(visit) if not self._expects(one.check) and one.check != "blank"]
        at_home = self._checks.faults(session.home) + visitor.canaries.in_answers(session.name, session.home.exchanges)
        known = {fault.detail for fault in at_home}
        self.record(session, [fault for fault in faults if fault.detail not in known], visit.url, tab)
        tab.seen.view = replace(visit.view, error_panel=None, refusal=None, notices=(), stuck=False)

    def note_answers(self, session: Session, answers: Iterable[Exchange], page: str) -> None:
        reads = self._reads.setdefault(session, list(session.home.exchanges))
        for answer in answers:
            if answer.request.method != "GET":
                stores = session.credentials.stores(session.tab.storage.cookies())
                self._written.append(Sent(session, answer, page, reads[-_MOST_EARLIER_READS:], stores))
            elif answer.top or answer.is_api:
                reads.append(answer)

    def record(self, session: Session, faults: list[Fault], url: str, tab: Tab | None = None) -> None:
        camera = tab.screenshot if tab else None
        self._visitor.recorder.faults(PageId(session.name, "journey", self.name), faults, url, camera)

    def end(self, error: str | None, server_alive: Callable[[], bool]) -> None:
        """`error` is the first line of the failure, "" if it passed, or None if it was skipped."""
        recorder = self._visitor.recorder
        with ExitStack() as ending:
            if self._before:
                ending.callback(self._before.restore)
            for persona, saved in self.lost_sessions:
                ending.callback(self._end_lost_session, persona, saved)
            for session in {id(seat.session): seat.session for seat in self.seats}.values():
                ending.callback(self._logins.close, session)
            for seat in self.seats:
                seat.tab.set_offline(False)
                self.take_stock(seat)
            if error is None:
                return
            if error and not server_alive():
                raise CrawlError("The application's server died: see server.log in the output folder.")
            recorder.checked(self.page_id, ["outcome", *(one.name for one in checks(Needs.ANSWER, Needs.PAGE))])
            if error:
                tab = self.seat.tab if self.seats else None
                fault = Fault("outcome", error.replace(self._checks.site.origins[0], ""))
                recorder.faults(self.page_id, [fault], tab.seen.url if tab else "", tab.screenshot if tab else None)
            elif self._replay and self._before:
                for seat in self.seats:
                    self._logins.rest(seat.session)
                self._replay.run(self.name, self._replayable(), self._before)
            elif self.writes:
                for write in self._replayable():
                    recorder.skipped(write.answer.request.url, NOT_REPLAYED)

    def _replayable(self) -> list[Sent]:
        """The writes that took effect. Each that cannot be sent again is listed with its reason."""
        gate, passwords, kept = self._visitor.rules, self._logins.driver().guard.credentials, []
        for sent in self._written:
            if why := why_not_replayed(sent.answer, gate, passwords, self._checks.config.signals.api_error):
                self._visitor.recorder.skipped(sent.answer.request.url, why)
            kept += [sent] if why == "" else []
        return kept

    def _end_lost_session(self, persona: str, saved: dict[str, Any]) -> None:
        session = self._logins.new_session(persona)
        session.restore(saved)
        session.own_login = True
        self._logins.close(session)

    def _take(self, seat: Seat) -> int:
        if self.seats:
            self.take_stock()
        self.seats.append(seat)
        self.current = len(self.seats) - 1
        return self.current

    def _expects(self, check: str) -> bool:
        return any(fnmatchcase(check, glob) for glob in self.expected)
