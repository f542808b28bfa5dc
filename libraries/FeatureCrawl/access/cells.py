"""Filling cells: sending rows as a persona, following redirects, and reading what came."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from FeatureCrawl.access.keys import Keys
from FeatureCrawl.access.likeness import is_same_page
from FeatureCrawl.access.table import Cell, Row
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.observation import BUSY, Exchange, Fault, Request, Sent
from FeatureCrawl.model.parts import key_of
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import NO_SUCH_PAGE, identity, path_of
from FeatureCrawl.reading.answer import read_answer

MOST_REDIRECTS = 4
IS_MISSING = "it is the page for a missing address"
LEADS_HOME = "it leads to the home page"
_READ_AT_ONCE = 200


class Line(Protocol):
    """The way to the application. It puts a login back that a request has changed."""

    key_sources: dict[str, str]

    def send(self, persona: str, requests: Sequence[Request], keys: Mapping[str, str]) -> list[Sent]:
        """`keys` are the credentials that the persona was seen to have."""

    def go_back(self, persona: str, ways: Sequence[Request]) -> None:
        """Undo a choice that is stored with the account, by one of these other choices."""

    def forget(self, persona: str) -> None:
        """Drop what the login remembers."""

    def leaks_in(self, persona: str, answer: Exchange) -> list[Fault]: ...


@dataclass
class Cells:
    """`homes` holds the identities of the home page, as it is asked for and where that leads."""

    line: Line
    keys: Keys
    gate: Gate
    signals: Signals
    homes: set[str]
    is_login: Callable[[str], bool]
    after_sending: Callable[[int], None] = lambda count: None
    """It may stop the work by raising."""
    is_off: bool = False
    """Nothing is sent: the browser's pages are all that the table knows."""
    _ends: dict[tuple[str, str], Cell] = field(default_factory=dict)
    _latest: dict[tuple[str, Row], Reading] = field(default_factory=dict)
    _missing: dict[str, Reading | None] = field(default_factory=dict)

    def fill(self, persona: str, rows: Sequence[Row]) -> None:
        """Whoever is not offered a row follows only the redirects that those who are have followed."""
        for start in range(0, len(rows), _READ_AT_ONCE):
            waiting = {row: row.request for row in rows[start : start + _READ_AT_ONCE]}
            for hop in range(MOST_REDIRECTS + 1):
                answers = self.line.send(persona, list(waiting.values()), self.keys.of[persona]) if waiting else []
                for (row, request), answer in zip(list(waiting.items()), answers, strict=True):
                    cell = row.cells[persona] = self._cell(persona, row, answer, row.cells[persona] if hop else None)
                    del waiting[row]
                    if not self._goes_on(persona, row, cell):
                        self._ends[persona, key_of(request)] = cell
                    elif known := self._ends.get((persona, key_of(onward := replace(request, url=cell.landed)))):
                        self._end_as(persona, row, cell, known)
                    else:
                        waiting[row] = onward
                if answers:
                    self.after_sending(len(answers))

    def missing_page(self, persona: str) -> Reading | None:
        """What a page that does not exist looks like, where it comes with status 200."""
        if persona not in self._missing:
            served = self._read(persona, [NO_SUCH_PAGE])
            usual = self._read(persona, sorted(self.homes)) if served else []
            own = [page for page in served if not any(is_same_page(page, home) for home in usual)]
            self._missing[persona] = own[0] if own else None
        return self._missing[persona]

    def has_changed(self, persona: str, page: Row) -> bool:
        """Whether a page is now sorted or filtered otherwise than at first, and than the last time."""
        (sent,) = self.line.send(persona, [page.request], self.keys.of[persona])
        before = self._latest.get((persona, page)) or page.reading_of(persona)
        if not (before and sent.answer):
            return False
        self._latest[persona, page] = now = read_answer(sent.answer, self.signals)
        return not now.is_laid_out_as(before) and not (now.is_laid_out_as(page.reading_of(persona) or before))

    def _read(self, persona: str, paths: Sequence[str]) -> list[Reading]:
        sent = self.line.send(persona, [Request("GET", self.gate.site.url(path)) for path in paths], {})
        return [read_answer(each.answer, self.signals) for each in sent if each.answer and each.answer.status < 300]

    def _cell(self, persona: str, row: Row, sent: Sent, earlier: Cell | None) -> Cell:
        answer = sent.answer
        cell = earlier or Cell(answer.request if answer else row.request)
        cell.changed = cell.changed or sent.changed
        if not answer or answer.status in BUSY:
            said = f"it answered {answer.status}, which says nothing about rights" if answer else sent.why_none
            return replace(cell, reading=None, doubt=said)
        cell.reading = reading = read_answer(answer, self.signals)
        cell.leaks = [*cell.leaks, *self.line.leaks_in(persona, answer)]
        if reading.location:
            cell.landed, cell.in_redirect = reading.location, cell.in_redirect if earlier else reading.texts
        cell.failure = self._failure(persona, row, cell.landed, reading)
        return cell

    def _end_as(self, persona: str, row: Row, cell: Cell, known: Cell) -> None:
        """The redirect leads to a page that they have had."""
        cell.reading, cell.doubt, cell.leaks = known.reading, known.doubt, [*cell.leaks, *known.leaks]
        cell.landed = known.landed or cell.landed
        cell.failure = self._failure(persona, row, cell.landed, known.reading) if known.reading else ""

    def _failure(self, persona: str, row: Row, landed: str, reading: Reading) -> str:
        if reading.refuses:
            return "a refusal panel"
        if reading.status >= 400:
            return f"status {reading.status}"
        if reading.trouble:
            return "an API error"
        if landed and self.is_login(landed):
            return "sent to log in"
        if landed and identity(landed) in self.homes and not self._is_a_way_home(row):
            return LEADS_HOME
        if reading.location:
            return "" if self._is_storage(reading.location, row, persona) else f"sent to {path_of(reading.location)}"
        missing = self.missing_page(persona) if reading.kind == "page" else None
        return IS_MISSING if missing and is_same_page(reading, missing) else ""

    def _is_a_way_home(self, row: Row) -> bool:
        return identity(row.request.url) in (*self.homes, identity(self.gate.site.base))

    def _is_storage(self, location: str, row: Row, persona: str) -> bool:
        """A redirect to another server is judged by where it leads, and is not followed."""
        if self.gate.site.owns(location):
            return False
        offered = persona in row.offered_to or not row.offered_to
        return offered or path_of(location) in self._ways(row, persona)

    def _goes_on(self, persona: str, row: Row, cell: Cell) -> bool:
        if not (cell.reading and (location := cell.reading.location)) or row.request.method != "GET" or cell.changed:
            return False
        if not self.gate.site.owns(location) or self.gate.forbids(location) or self.is_login(location):
            return False
        if persona in row.offered_to or not row.offered_to:
            return True
        return path_of(location) in self._ways(row, persona) and cell.failure != LEADS_HOME

    def _ways(self, row: Row, persona: str) -> set[str]:
        return {
            path_of(cell.landed)
            for name, cell in row.cells.items()
            if name != persona and cell.is_served and cell.landed
        }
