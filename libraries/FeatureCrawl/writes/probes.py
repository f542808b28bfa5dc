"""A write that someone must be refused, and recording what became of it in the table of access."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Fault, Request
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.urls import address
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.writes.bodies import is_form
from FeatureCrawl.writes.cells import text_of
from FeatureCrawl.writes.judge import Ruling
from FeatureCrawl.writes.logins import Logins
from FeatureCrawl.writes.write import Target, handler_of, meant_method, mode_of, path_route

_HOLDS_A_SECRET = re.compile(r"pass|secret|token|salt|hash|digest|credential|(?:^|_)key$", re.I)
_MOST_CHARACTERS, _LONGEST_VALUE, _MOST_ROWS = 2000, 120, 20


@dataclass(frozen=True)
class Probe:
    """`attempt` sends it and judges it, and gives None if it turns out to be the subject's to make.

    `how` says in words what is sent. Probes of one `name` share a cell of the table.
    """

    subject: str
    check: str
    target: Target
    name: str
    how: str
    attempt: Callable[[], Ruling | None]
    page: PageId | None = None
    sender: str = ""
    """Who sends the request, if that is not the subject."""


@dataclass
class Results:
    recorder: Recorder
    routes: Routes
    _reported: set[object] = field(default_factory=set)

    def run(self, probes: Iterable[Probe], logins: Logins, go_on: Callable[[], None] = lambda: None) -> None:
        """A dead login is refused everything. If a subject's has died on the way, each of theirs is tried with care."""
        rulings, earlier = [], logins.revivals.copy()
        for probe in probes:
            go_on()
            rulings.append((probe, probe.attempt()))
        for subject in dict.fromkeys(probe.subject for probe, _ in rulings):
            logins.revive(subject)
        died = logins.revivals - earlier
        for probe, ruling in rulings:
            if ruling and ruling.state != "served" and probe.subject in died:
                ruling = probe.attempt()
                logins.revive(probe.subject)
            if ruling:
                self.record(probe, ruling)

    def record(self, probe: Probe, ruling: Ruling) -> None:
        write, request, answered = probe.target.write, probe.target.request, ruling.answered
        page = probe.page or PageId(probe.subject, write.section, mode_of(write.name))
        sent = answered.sent if answered else request
        if ruling.state == "left":
            name = f"{probe.check} {probe.name}"
            self.recorder.add_countables(Countable("probes", probe.subject, name, "left", request.url, ruling.detail))
            return
        detail = f"{write.name}, {probe.how}, {ruling.detail}"
        status, route = answered.status if answered else 0, path_route(sent, self.routes)
        proof = Proof(meant_method(sent), sent.url, status, owner=probe.target.owner, route=route)
        self.recorder.access(page, probe.check, "api", sent.url, probe.name, ruling.state, detail, proof)
        check, asks = probe.check if ruling.state == "served" else ruling.state, ruling.state == "undecided"
        key = (handler_of(sent, self.routes), check, None if asks else page)
        if ruling.state == "refused" or key in self._reported:
            return
        self._reported.add(key)
        sender = probe.sender or probe.subject
        evidence = [f"'{sender}' sent {_in_full(sent)}", *_rows_in_words(answered.changes if answered else ())]
        fault = Fault(check, detail, evidence="\n".join(evidence), proof=proof, question=asks)
        details = _details(sent)
        steps = [f"take {details}"] * bool(details) + [f"as '{sender}', send {sent.method} {address(sent.url)}"]
        self.recorder.faults(page, [fault], probe.target.place.url, origin=write.origin, steps=steps)


def probe_name(target: Target, routes: Routes, remark: str = "") -> str:
    page = routes.name(Request("GET", target.place.url))
    return f"{handler_of(target.request, routes)} on {page}" + (f", {remark}" if remark else "")


def _in_full(request: Request) -> str:
    return " with ".join(filter(None, [f"{request.method} {address(request.url)}", _details(request)]))


def _details(request: Request) -> str:
    headers = [f"{part[1:]}: {value}" for part, value in parts_of(request).items() if part[0] == "@"]
    body = unquote_plus(request.body) if is_form(request) else request.body
    return "; ".join(filter(None, [*headers, body[:_MOST_CHARACTERS]]))


def _rows_in_words(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes[:_MOST_ROWS]:
        row = " ".join([change.table, *map(text_of, change.key)])
        if change.before and change.after:
            for column in change.columns:
                old, new = (_shown(column, side[column]) for side in (change.before, change.after))
                yield f"{row}: {column} went from {old} to {new}"
        else:
            held = (change.after or change.before or {}).items()
            values = ", ".join(f"{column} = {_shown(column, value)}" for column, value in held if value is not None)
            yield f"{row} {'is new' if change.after else 'is gone'}: {values}"
    if len(changes) > _MOST_ROWS:
        yield f"and {len(changes) - _MOST_ROWS} more rows"


def _shown(column: str, value: object) -> str:
    if value is None:
        return "NULL"
    return MASK if _HOLDS_A_SECRET.search(column) else repr(text_of(value)[:_LONGEST_VALUE])
