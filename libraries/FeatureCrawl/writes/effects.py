"""What a write did, in a form in which two sendings can be compared. Pure."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from FeatureCrawl.model.database import Change
from FeatureCrawl.writes.cells import cells, is_stamp, text_of
from FeatureCrawl.writes.marks import marks_in

Key = tuple[str, ...]
_STAMPED = "\0now"


class Effect(NamedTuple):
    """With no `key` the row is new. With no `column`, the effect is that the row came or went."""

    table: str
    key: Key | None
    column: str = ""
    value: str = ""


def effects_of(changes: Sequence[Change]) -> set[Effect]:
    """Without the present time and the keys of new rows, which differ each time."""
    return set(_effects(changes, time.time()))


def holds_a_mark(effect: Effect, marks: frozenset[str]) -> bool:
    return bool(marks & marks_in(effect.value))


def key_of(change: Change) -> Key:
    return tuple(map(text_of, change.key or (change.before or {}).values()))


class Logs:
    """The tables that only tell of writes: most kinds of write add a row to them, and none changes one."""

    def __init__(self) -> None:
        self._handlers: set[str] = set()
        self._adders: dict[str, set[str]] = defaultdict(set)
        self._edited: set[str] = set()

    def learn(self, handler: str, changes: Iterable[Change]) -> None:
        for change in changes:
            self._handlers.add(handler)
            if change.before:
                self._edited.add(change.table)
            else:
                self._adders[change.table].add(handler)

    def __contains__(self, table: str) -> bool:
        adders = len(self._adders.get(table, ()))
        return table not in self._edited and adders > 1 and 2 * adders >= len(self._handlers)

    def without(self, effects: set[Effect]) -> set[Effect]:
        """All of them, if there are no others."""
        return {effect for effect in effects if effect.table not in self} or effects


def _effects(changes: Sequence[Change], now: float) -> Iterator[Effect]:
    counted = {text_of(change.key[0]): change.table for change in changes if not change.before and len(change.key) == 1}
    for change in changes:
        key = key_of(change) if change.before else None
        if not (change.before and change.after):
            yield Effect(change.table, key)
        own_key_is_met = len(change.key) != 1
        for cell in cells([change]):
            value = text_of(cell.after)
            if is_stamp(cell.after, now):
                # A stamp where there was none is how a deletion or an approval may be kept.
                yield from [Effect(change.table, key, cell.column, _STAMPED)] if key and not cell.before else []
            elif cell.new and not own_key_is_met and cell.after == change.key[0] and not marks_in(value):
                own_key_is_met = True
            elif not cell.new or (value and not _names_a_new_row(cell.column, counted.get(value))):
                yield Effect(change.table, key, cell.column, value)


def _names_a_new_row(column: str, table: str | None) -> bool:
    return table is not None and column.casefold().removesuffix("id").rstrip("_")[:-1] in table.casefold()
