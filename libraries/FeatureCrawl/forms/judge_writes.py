"""Whether a request made the write that its control made, whatever its status says. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from FeatureCrawl.forms.cells import Cell, cells, is_stamp, names_column, text_of
from FeatureCrawl.forms.values import marks_in
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import Outcome

_ANY = "\0any value"


@dataclass(frozen=True)
class Trace:
    """One sign of a write. With no `key` it may be in any row, and with no `column` the row is new or gone."""

    table: str
    key: tuple[Any, ...] | None = None
    column: str = ""
    value: str = ""

    def is_in(self, changes: Sequence[Change]) -> bool:
        there = [one for one in changes if one.table == self.table and self.key in (None, one.key)]
        if not self.column:
            return any(not (one.before if self.key is None else one.after) for one in there)
        marks = marks_in(self.value)
        return any(
            marks & marks_in(cell.after) or self.value in (text_of(cell.after), _ANY)
            for cell in cells(there)
            if cell.column == self.column
        )


@dataclass(frozen=True)
class Answered:
    """What came of one request. `status` is 0 if it was not sent, and `failure` then says why."""

    status: int
    changes: Sequence[Change] = ()
    failure: str = ""


def traces_of(
    changes: Sequence[Change], marks: frozenset[str], now: float, own: Sequence[Change] = ()
) -> tuple[Trace, ...]:
    """The plainest signs of a write: typed text in an old row, or in a new one, or else any row that it changed.

    A value that the subject's `own` write leaves too, such as a count of members, is no sign.
    """
    written = [cell for cell in cells(changes) if not is_stamp(cell.after, now)]
    marked = [cell for cell in written if marks & marks_in(cell.after)]
    gone = [Trace(one.table, one.key) for one in changes if not one.after]
    # The value may differ from one time to the next: a salted hash, or the stamp of a deletion that can be undone.
    altered = [cell for cell in cells(changes) if not cell.new and (cell in written or not cell.before)]
    theirs = set(map(_trace, cells(own)))
    altered = [cell for cell in altered if _trace(cell) not in theirs]
    return tuple(
        [_trace(cell) for cell in marked if not cell.new]
        or [_trace(cell) for cell in marked]
        or [*gone, *(Trace(cell.table, cell.key, cell.column, _ANY) for cell in altered)]
        or dict.fromkeys(Trace(one.table) for one in changes if not one.before)
    )


def traces_of_field(name: str, value: str, changes: Sequence[Change], now: float) -> tuple[Trace, ...]:
    """Where a save put one field's value, in whichever record."""
    marks, written = marks_in(value), [cell for cell in cells(changes) if not is_stamp(cell.after, now)]
    if marks:
        found = [cell for cell in written if marks & marks_in(cell.after)]
    else:
        found = [cell for cell in written if names_column(name, cell.column)]
    found = [cell for cell in found if not cell.new] or found
    return tuple(Trace(cell.table, None, cell.column, text_of(cell.after)) for cell in found)


def traces_holding(value: str, changes: Sequence[Change], own: Sequence[Change], now: float) -> tuple[Trace, ...]:
    """Signs that a write reached the record with this id or name, which the persona's `own` write does not leave."""
    holding = [one for one in changes if value in map(text_of, (*(one.after or one.before or {}).values(), *one.key))]
    found = [_trace(cell) for cell in cells(holding) if text_of(cell.after) == value and not cell.new]
    kept = [one for one in holding if one.before]
    found = found or list(traces_of(kept, marks_in(*(cell.after for cell in cells(kept))), now))
    found = [trace for trace in found if not trace.is_in(own)]
    # A new row counts with the id in it: the same row under the persona's own record is their right.
    new = [
        _trace(cell)
        for cell in cells(holding)
        if cell.new and text_of(cell.after) == value and cell.key != (cell.after,)
    ]
    return tuple(found or [trace for trace in new if not trace.is_in(own)])


def judge(traces: Sequence[Trace], answered: Answered) -> tuple[Outcome, str]:
    """A log of refusals may hold what was typed. So new rows behind an error count only if all of them came."""
    if not answered.status:
        return "undecided", answered.failure
    found = [trace for trace in traces if trace.is_in(answered.changes)]
    doubtful = answered.failure and all(trace.key is None for trace in found) and len(found) < len(traces)
    if found and not doubtful:
        return "served", f"changed {', '.join(sorted({trace.table for trace in found}))}"
    if answered.status >= 500:
        return "crash", f"answered {answered.status}"
    if answered.status in (408, 429):
        return "undecided", f"answered {answered.status}, which says nothing about rights"
    return "refused", "did not make the change"


def _trace(cell: Cell) -> Trace:
    return Trace(cell.table, None if cell.new else cell.key, cell.column, text_of(cell.after))
