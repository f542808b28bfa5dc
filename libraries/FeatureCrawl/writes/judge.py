"""The one judge of writes. It compares the rows that requests changed, whatever their statuses say. Pure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from FeatureCrawl.model.database import Change
from FeatureCrawl.model.observation import BUSY, Exchange, Request
from FeatureCrawl.model.urls import route
from FeatureCrawl.writes.cells import names_column
from FeatureCrawl.writes.effects import Effect, Logs, effects_of, holds_a_mark
from FeatureCrawl.writes.marks import marks_in

State = Literal["refused", "served", "crash", "undecided", "left"]
ABOUT_THE_REQUEST = (400, 409, 412, 415, 419, 422, 428)
"""These find fault with a request, and say nothing of who may send it."""


@dataclass(frozen=True)
class Answered:
    """What came of one request, which is `sent` without its tokens. `doubt` says why its answer proves nothing."""

    sent: Request
    answer: Exchange | None = None
    changes: Sequence[Change] = ()
    doubt: str = ""

    @property
    def status(self) -> int:
        return self.answer.status if self.answer else 0

    @property
    def course(self) -> tuple[int, str]:
        """How the answer ends: its status, and where it leads."""
        return self.status, route(self.answer.headers.get("location", "")) if self.answer else ""


@dataclass(frozen=True)
class Ruling:
    state: State
    detail: str
    answered: Answered | None = None


def signs_of(changes: Sequence[Change], marks: frozenset[str], logs: Logs) -> set[Effect]:
    """The plainest signs of a write: typed text in an old row or in a new one, an old row changed, or a new row."""
    effects = logs.without(effects_of(changes))
    marked = {effect for effect in effects if holds_a_mark(effect, marks)}
    old = {effect for effect in effects if effect.key}
    return marked & old or marked or old or {effect for effect in effects if not effect.column}


def signs_beyond(
    control: Sequence[Change], own: Sequence[Change], marks: frozenset[str], typed: Collection[str], logs: Logs
) -> set[Effect]:
    """The signs that tell a write from one that the subject may make through the same handler.

    Both may change a count of members. Where both add a row, only what it points to tells them apart.
    """
    usual = effects_of(own)
    tables = {effect.table for effect in usual if not effect.key}
    signs = signs_of(control, marks, logs) - usual
    if distinct := {sign for sign in signs if sign.key or sign.table not in tables}:
        return distinct
    cells = (effect for effect in logs.without(effects_of(control)) - usual if effect.column and not effect.key)
    return {cell for cell in cells if cell.value not in typed and not marks_in(cell.value)}


def signs_of_field(name: str, value: str, changes: Sequence[Change], logs: Logs) -> set[Effect]:
    """Where a save put one field's value, in whichever record."""
    effects, marks = logs.without(effects_of(changes)), marks_in(value)
    found = {
        effect for effect in effects if (holds_a_mark(effect, marks) if marks else names_column(name, effect.column))
    }
    return {effect._replace(key=None) for effect in {effect for effect in found if effect.key} or found}


def shown(signs: Collection[Effect], changes: Sequence[Change]) -> set[Effect]:
    """The signs that these changes hold."""
    effects = effects_of(changes)
    return {sign for sign in signs if any(_shows(effect, sign) for effect in effects)}


def judge(signs: set[Effect], control: Answered, answered: Answered, logs: Logs) -> Ruling:
    """Of a request that `control` made the write by."""
    found = shown(signs, answered.changes)
    tables, wanted = {sign.table for sign in found}, {sign.table for sign in signs}
    served = Ruling("served", f"changed {', '.join(sorted(tables))}", answered)
    if not found:
        return not_made(answered)
    if any(sign.key for sign in found):
        return served
    # A refusal may be logged, with what was typed. So new rows are weighed with the answer.
    alike, failed = answered.course == control.course, answered.status >= 400
    only_logs = all(table in logs for table in tables)
    if alike and (tables == wanted or not only_logs):
        return served
    if not alike and (only_logs or (failed and tables != wanted)):
        return not_made(answered)
    if tables == wanted and (not failed or len({change.table for change in answered.changes}) > 1):
        return served
    return Ruling("undecided", f"added rows only to {', '.join(sorted(tables))}, which may be a log", answered)


def judge_foreign(
    value: str, name: str, own: Sequence[Sequence[Change]], void: Answered | None, answered: Answered, logs: Logs
) -> Ruling:
    """Of the subject's own write with a foreign record's `value` in one part. That record is called `name`.

    `own` holds what the write changes as it is, each time that it was sent. `void` has a value that names nothing.
    """
    sendings = [effects_of(changes) for changes in own]
    usual = set[Effect]().union(*sendings)
    unsteady = {(effect.table, effect.column) for effect in usual - sendings[0].intersection(*sendings)}
    tables = {effect.table for effect in logs.without(usual)}
    rows = {(effect.table, effect.key) for effect in usual}
    effects = effects_of(answered.changes)
    went_through = tables <= {effect.table for effect in effects}

    def reaches_it(effect: Effect) -> bool:
        if effect.key and (effect.table, effect.key) not in rows:
            return effect.table in tables or value in effect.key
        if effect.value == value or (name and name in effect.value):
            return effect.table in tables or went_through
        # A slug or a public id may be stored as the row's own key.
        is_a_key = effect.value.replace("-", "").isalnum() and any(map(str.isdigit, effect.value))
        return not value.isdecimal() and is_a_key and went_through and (effect.table, effect.column) not in unsteady

    news = effects - usual - (effects_of(void.changes) if void else set())
    reached = {effect.table for effect in news if reaches_it(effect)}
    if reached := {table for table in reached if table not in logs or (table in tables and went_through)}:
        return Ruling("served", f"changed {', '.join(sorted(reached))}", answered)
    return not_made(answered, was_valid=True)


def not_made(answered: Answered, was_valid: bool = False) -> Ruling:
    """`was_valid`: the subject has just made the write, so a complaint is about the one part that differs."""
    status = answered.status
    if answered.doubt:
        return Ruling("undecided", answered.doubt, answered)
    if status in BUSY or (status in ABOUT_THE_REQUEST and not was_valid):
        return Ruling("undecided", f"answered {status}, which says nothing about rights", answered)
    if status >= 500:
        return Ruling("crash", f"answered {status}", answered)
    return Ruling("refused", "did not make the change", answered)


def _shows(effect: Effect, sign: Effect) -> bool:
    """In an old row any value will do: it may be a salted hash."""
    if (effect.table, effect.column) != (sign.table, sign.column):
        return False
    if sign.key or not sign.column:
        marks = marks_in(sign.value)
        return effect.key == sign.key and (not marks or holds_a_mark(effect, marks))
    return effect.value == sign.value or holds_a_mark(effect, marks_in(sign.value))
