"""A copy of the suite database's rows, to compare with and to go back to."""

import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from FeatureCrawl.environment.database.engine import Row
from FeatureCrawl.environment.database.rows import Contents, Rows, Step
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.errors import CrawlError

_PASSES = 6


@dataclass(frozen=True)
class Snapshot:
    """`columns` holds each table's columns when it was taken. A change to an `unwatched` one is not reported."""

    database: SuiteDatabase
    contents: Contents = field(repr=False)
    columns: dict[str, tuple[str, ...]]
    unwatched: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def take(cls, database: SuiteDatabase, leave_out: Iterable[str] = ()) -> Self:
        """Copy all but `leave_out`, whose entries are tables or `table.column`. The limit is `database.max_rows`."""
        leave_out = set(leave_out)
        with database.door(steady=True) as engine:
            rows = Rows(engine, database.settings)
            unwatched = frozenset(rows.column(name) for name in leave_out - rows.tables.keys())
            contents = rows.read_all(name for name in rows.tables if name not in leave_out)
            return cls(database, contents, {name: rows.table(name).columns for name in contents}, unwatched)

    def changed(self) -> list[str]:
        """The tables that differ now."""
        with self.database.door(steady=True) as engine:
            rows = Rows(engine, self.database.settings)
            reshaped = self.reshaped(rows)
            return sorted(
                name
                for name, then in self.contents.items()
                if name in reshaped or self._watched(name, then) != self._watched(name, rows.read(name))
            )

    def reshaped(self, rows: Rows) -> list[str]:
        """The tables that are gone, or whose columns are no longer the same."""
        now = {name: table.columns for name, table in rows.tables.items()}
        return [name for name, columns in self.columns.items() if now.get(name) != columns]

    def restore(self) -> None:
        """Put every row back, in one transaction. Id counters stay where they are."""
        with self.database.door() as engine:
            rows = Rows(engine, self.database.settings)
            if reshaped := self.reshaped(rows):
                raise _cannot_restore(f"the columns of '{reshaped[0]}' have changed")
            engine.quieten()
            error = None
            # A trigger or a cascade can undo a step, so look again after each pass.
            for done in range(_PASSES):
                steps = {name: self._steps(rows, name, done) for name in self.contents}
                if not (differing := [name for name in steps if steps[name]]):
                    return
                error = rows.attempt([step for name in differing for step in steps[name]])
            raise _cannot_restore(error.cause if error else f"'{differing[0]}' keeps changing")

    def _watched(self, name: str, rows: list[Row]) -> Counter[Row]:
        places = [place for place, column in enumerate(self.columns[name]) if (name, column) not in self.unwatched]
        if len(places) == len(self.columns[name]):
            return Counter(rows)
        return Counter(tuple(row[place] for place in places) for row in rows)

    def _steps(self, rows: Rows, name: str, done: int) -> list[Step]:
        """An altered row is updated. If passes are `done` and it still differs, it is deleted and added again."""
        table, then, now = rows.table(name), Counter(self.contents[name]), Counter(rows.read(name))
        missing, extra = list((then - now).elements()), list((now - then).elements())
        wanted = {table.identify(row): row for row in missing}
        altered = {row: wanted[key] for row in extra if (key := table.identify(row)) in wanted}
        steps: list[Step] = [partial(self._delete, rows, name, row) for row in extra if row not in altered]
        if done == 1:
            steps += [partial(_step_aside, rows, name, old, new) for old, new in altered.items()]
        if done < 3:
            steps += [partial(rows.update, name, old, new) for old, new in altered.items()]
            missing = rows.added(name, altered, missing)
        else:
            steps += [partial(rows.delete, name, old) for old in altered]
        return steps + [partial(rows.insert, name, row) for row in missing]

    def _delete(self, rows: Rows, name: str, row: Row) -> None:
        """A row of a table that was left out cannot stay without the row that it names."""
        if rows.tables.keys() - self.contents.keys():
            for link, children in rows.referring(name, row):
                if children and link.child not in self.contents:
                    rows.remove({link.child: children}, {})
        rows.delete(name, row)


def _step_aside(rows: Rows, name: str, old: Row, new: Row) -> None:
    """Free the row's wrong values, as far as its columns allow: two rows may have swapped a unique one."""
    for place in (place for place in range(len(old)) if old[place] != new[place]):
        for spare in (str(secrets.randbelow(10**9)), None):
            if spare != old[place]:
                rows.attempt([partial(rows.update, name, old, (*old[:place], spare, *old[place + 1 :]))])


def _cannot_restore(cause: str) -> CrawlError:
    return CrawlError(f"The suite database cannot be put back ({cause}): rebuild it with 'featurecrawl db setup'.")
