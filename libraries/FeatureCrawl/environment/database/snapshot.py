"""A moment in the suite database, to compare with and to go back to."""

import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from FeatureCrawl.environment.database.change_log import Difference, followed_tables, last_place, read_log
from FeatureCrawl.environment.database.engine import Engine, Row, Table
from FeatureCrawl.environment.database.rows import Contents, Rows, Step
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.errors import CrawlError

_PASSES = 6


@dataclass
class Snapshot:
    """A `place` in the change log for the tables that it has `followed`, and the `contents` of the others.

    A change to an `unwatched` column is undone but not reported.
    """

    database: SuiteDatabase
    rows: Rows = field(repr=False)
    contents: Contents = field(repr=False)
    followed: dict[int, str]
    place: int
    views: dict[str, str]
    unwatched: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def take(cls, database: SuiteDatabase, leave_out: Iterable[str] = ()) -> Self:
        """Of all but `leave_out`, whose entries are tables or `table.column`. `database.max_rows` limits the copy."""
        with database.door(steady=True) as engine:
            engine.must_see_every_row()
            rows = Rows(engine, database.settings)
            followed = followed_tables(engine, rows)
            copied: Contents = {name: [] for name in rows.tables if name not in followed.values()}
            place = last_place(engine) if followed else 0
            taken = cls(database, rows, copied, followed, place, engine.view_digests()).without(leave_out)
            taken.contents = rows.read_all(taken.contents)
            return taken

    def again(self) -> Self:
        """A snapshot of the same tables as they are now. It spares reading the schema."""
        with self.database.door(steady=True) as engine:
            place = last_place(engine) if self.followed else 0
            return replace(self, contents=self.rows.read_all(self.contents), place=place)

    def without(self, leave_out: Iterable[str]) -> Self:
        named = {entry: self.rows.named(entry) for entry in leave_out}
        gone = {name for names in named.values() for name in names}
        return replace(
            self,
            contents={name: held for name, held in self.contents.items() if name not in gone},
            followed={number: name for number, name in self.followed.items() if name not in gone},
            unwatched=self.unwatched | {self.rows.column(entry) for entry, names in named.items() if not names},
        )

    def changes(self) -> list[Change]:
        """The rows that differ now."""
        found = [
            change
            for name, difference in sorted(self.differences().items())
            if not self.rows.table(name).derived
            for change in self._as_changes(self.rows.table(name), difference)
        ]
        return sorted(found, key=lambda change: (change.table, str(change.key)))

    def changed(self) -> list[str]:
        """The tables that differ now."""
        return sorted({change.table for change in self.changes()})

    def differences(self) -> dict[str, Difference]:
        with self.database.door(steady=True) as engine:
            return self._compare(engine)[0]

    def restore(self) -> None:
        """Put every row back, in one transaction. Id counters stay where they are."""
        with self.database.door() as engine:
            engine.quieten()
            place = self._settle(engine, indexes=False)
            # The application's triggers write to a full-text index while its rows go back, so the index goes last.
            if any(self.is_index(name) for name in self.contents):
                place = self._settle(engine, indexes=True)
            engine.refresh_views(self.views)
        self.place = place

    def _settle(self, engine: Engine, *, indexes: bool) -> int:
        """A trigger or a cascade can undo a step, so look again after each pass. Gives the log's place."""
        error = None
        for done in range(_PASSES):
            differences, place = self._compare(engine)
            if not (differing := [name for name in differences if self.is_index(name) == indexes]):
                return place
            error = self.rows.attempt(
                [step for name in differing for step in self._steps(name, differences[name], done)]
            )
        raise cannot_restore(error.cause if error else f"'{differing[0]}' keeps changing")

    def is_index(self, name: str) -> bool:
        """Whether the table holds a part of one of SQLite's virtual tables."""
        return bool(self.database.location.path and self.rows.table(name).aliases)

    def _compare(self, engine: Engine) -> tuple[dict[str, Difference], int]:
        found, place = read_log(engine, self.rows, self.followed, self.place) if self.followed else ({}, 0)
        for name, then in self.contents.items():
            found[name] = Difference.between(Counter(then), Counter(self.rows.read(name)))
        return {name: difference for name, difference in found.items() if difference}, place

    def _as_changes(self, table: Table, difference: Difference) -> list[Change]:
        watched = tuple(column for column in table.columns if (table.name, column) not in self.unwatched)

        def named(row: Row | None) -> dict[str, object] | None:
            return None if row is None else dict(zip(watched, table.pick(row, watched), strict=True))

        if not table.key:
            then, now = (
                Counter(table.pick(row, watched) for row in one) for one in (difference.missing, difference.extra)
            )
            return [
                Change(table.name, (), dict(zip(watched, row, strict=True)), None) for row in (then - now).elements()
            ] + [Change(table.name, (), None, dict(zip(watched, row, strict=True))) for row in (now - then).elements()]
        before, after = ({table.identify(row): row for row in one} for one in (difference.missing, difference.extra))
        changes = (Change(table.name, key, named(before.get(key)), named(after.get(key))) for key in before | after)
        return [change for change in changes if change.before != change.after]

    def _steps(self, name: str, difference: Difference, done: int) -> list[Step]:
        """An altered row is updated. If passes are `done` and it still differs, it is deleted and added again."""
        rows, table, missing, extra = self.rows, self.rows.table(name), difference.missing, difference.extra
        wanted = {table.identify(row): row for row in missing}
        altered = {row: wanted[key] for row in extra if (key := table.identify(row)) in wanted}
        steps: list[Step] = [partial(self._delete, name, row) for row in extra if row not in altered]
        if done == 1:
            steps += [partial(_step_aside, rows, name, old, new) for old, new in altered.items()]
        if done < 3:
            steps += [partial(rows.update, name, old, new) for old, new in altered.items()]
            missing = rows.added(name, altered, missing)
        else:
            steps += [partial(rows.delete, name, old) for old in altered]
        return steps + [partial(rows.insert, name, row) for row in missing]

    def _delete(self, name: str, row: Row) -> None:
        """A row of a table that was left out cannot stay without the row that it names."""
        if left_out := self.rows.tables.keys() - self.contents.keys() - set(self.followed.values()):
            for link, children in self.rows.referring(name, row, among=left_out):
                if children:
                    self.rows.remove({link.child: children}, lambda *_: False)
        self.rows.delete(name, row)


def _step_aside(rows: Rows, name: str, old: Row, new: Row) -> None:
    """Free the row's wrong values, as far as its columns allow: two rows may have swapped a unique one."""
    for place in (place for place in range(len(old)) if old[place] != new[place]):
        for spare in (str(secrets.randbelow(10**9)), None):
            if spare != old[place]:
                rows.attempt([partial(rows.update, name, old, (*old[:place], spare, *old[place + 1 :]))])


def cannot_restore(cause: str) -> CrawlError:
    return CrawlError(f"The suite database cannot be put back ({cause}): rebuild it with 'featurecrawl db setup'.")
