"""A run's stay in the suite database: moving the cast in, and leaving all as it was found.

The journal is a table that is written with the cast and dropped with it. If a run is killed, the next one
reads there, and in the change log, what to undo.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self

from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.change_log import end_log, followed_tables, start_log
from FeatureCrawl.environment.database.engine import Engine, Row, Table
from FeatureCrawl.environment.database.rows import JOURNAL, Contents, Rows
from FeatureCrawl.environment.database.snapshot import Snapshot, cannot_restore
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.entries import Entry, Finding, Skipped, Unchecked
from FeatureCrawl.model.errors import quoted


@dataclass(frozen=True)
class InstalledRows:
    """`alone`: the run started the server, so no one else writes."""

    before: Snapshot
    with_cast: Snapshot
    cast: Contents
    alone: bool

    @classmethod
    @contextmanager
    def begin(cls, database: SuiteDatabase, cast: Cast, *, alone: bool) -> Iterator[Self]:
        """If the block fails, nothing stays."""
        with database.door() as engine:
            engine.must_see_every_row()
            _ = Rows(engine, database.settings).links  # A mistake in database.dependents shows now, not at the end.
            engine.alter([f"CREATE TABLE {JOURNAL} (entry {engine.long_text} NOT NULL)"])
        try:
            if alone:  # Others' transactions could hold up the making and dropping of triggers.
                start_log(database)
            with database.door(steady=True) as engine, ExitStack() as on_failure:
                before = Snapshot.take(database)
                if alone and database.location.on_mysql:  # MyISAM tables know no rollback.
                    on_failure.callback(before.restore)
                before.without(database.settings.expected_changes)  # So does one in database.expected_changes.
                counts = {name: before.rows.count(name) for name in before.followed.values()}
                cast.insert(engine)
                differences = before.differences().items()
                added = {name: before.rows.added(name, one.missing, one.extra) for name, one in differences}
                added = {name: held for name, held in added.items() if held and not before.is_index(name)}
                for name in added:
                    engine.raise_counters(name)
                _Journal.of(before, added, counts, alone).write(engine)
                yield cls(before, Snapshot.take(database), added, alone)
                on_failure.pop_all()
        except BaseException:
            clear_leftovers(database, alone=alone)
            raise

    def casts(self, username: str) -> bool:
        """Whether one of the cast's rows holds this name."""
        values = (value for held in self.cast.values() for row in held for value in row)
        return any(username.casefold() in str(value).casefold() for value in values)

    def inspect(self, *, interrupted: bool) -> list[Entry]:
        """Findings on what became of the rows. An interrupted journey had no time to undo its writes."""
        if interrupted:
            return [Unchecked("the run was interrupted", persona="stage")]
        database, rows = self.before.database, self.before.rows
        is_cast = rows.among(self.cast)
        lost = [
            (rows.table(name), row)
            for name, one in self.with_cast.differences().items()
            for row in rows.added(name, one.extra, one.missing)
            if is_cast(name, row)
        ]
        entries: list[Entry] = []
        if names := [_describe(table, row) for table, row in lost]:
            detail = f"cast rows were already gone: {', '.join(names[:5])}{', …' if len(names) > 5 else ''}"
            entries.append(Finding("stage", "cast", "teardown", "sweep", detail))
        if not self.alone:
            return [*entries, Unchecked("the run did not start the server", "stage", check="walk_wrote")]
        told = {(table.name, table.pick(row, table.key)) for table, row in lost}
        changes = self.with_cast.without(database.settings.expected_changes).changes()
        for name in sorted({one.table for one in changes if one.after or (one.table, one.key) not in told}):
            of_table = [one for one in changes if one.table == name]
            columns = sorted({f"{name}.{column}" for one in of_table for column in one.columns})
            what = quoted(columns if all(one.columns for one in of_table) else [name])
            detail = f"{what} changed while the run only looked; if that is meant, add it to database.expected_changes"
            entries.append(Finding("stage", name.replace(":", "%3A"), "teardown", "walk_wrote", detail))
        return entries

    def end(self) -> list[Entry]:
        clear_leftovers(self.before.database, alone=self.alone)
        reason = "changed during the run and left so: others may be writing through a server that the run did not start"
        return [] if self.alone else [Skipped(f"table {name}", reason) for name in self.before.changed()]


@dataclass(frozen=True)
class _Journal:
    """`before` holds the tables that the log does not follow, and `counts` the sizes of those that it does."""

    before: Contents
    columns: dict[str, list[str]]
    cast: Contents
    alone: bool
    counts: dict[str, int]
    views: dict[str, str]

    @classmethod
    def of(cls, before: Snapshot, cast: Contents, counts: dict[str, int], alone: bool) -> Self:
        columns = {name: list(table.columns) for name, table in before.rows.tables.items()}
        return cls(before.contents, columns, cast, alone, counts, before.views)

    @classmethod
    def read(cls, entry: str) -> Self:
        said = {"counts": {}, "views": {}} | json.loads(entry, object_hook=_to_bytes)
        for part in ("before", "cast"):
            said[part] = {name: [tuple(row) for row in held] for name, held in said[part].items()}
        return cls(**said)

    def write(self, engine: Engine) -> None:
        engine.run(f"INSERT INTO {JOURNAL} VALUES (:entry)", {"entry": json.dumps(vars(self), default=_from_bytes)})


def clear_leftovers(database: SuiteDatabase, *, alone: bool) -> None:
    """Undo what this run, or a killed one, left."""
    with database.door() as engine:
        rows = Rows(engine, database.settings)
        if JOURNAL not in rows.ours:
            return
        for (entry,) in engine.run(f"SELECT entry FROM {JOURNAL}").rows:
            _vacate(database, engine, rows, _Journal.read(entry), alone=alone)
        engine.run(f"DELETE FROM {JOURNAL}")
    end_log(database)
    with database.door() as engine:
        engine.alter([f"DROP TABLE {JOURNAL}"])


def _vacate(database: SuiteDatabase, engine: Engine, rows: Rows, journal: _Journal, *, alone: bool) -> None:
    for name, columns in journal.columns.items():
        if name not in rows.tables or list(rows.table(name).columns) != columns:
            raise cannot_restore(f"the columns of '{name}' have changed")
    before = Snapshot(database, rows, journal.before, followed_tables(engine, rows), 0, journal.views)
    if not (alone and journal.alone):
        differences = before.differences().items()
        is_new = rows.among({name: rows.added(name, one.missing, one.extra) for name, one in differences})
        rows.remove(journal.cast, lambda name, row: name in journal.columns and not is_new(name, row))
        return
    before.restore()
    for name, count in journal.counts.items():
        if rows.count(name) != count:
            raise cannot_restore(f"rows of '{name}' changed without firing a trigger")


def _describe(table: Table, row: Row) -> str:
    return f"{table.name} {'/'.join(map(str, table.identify(row)))}" if table.key else f"a row of {table.name}"


def _from_bytes(value: bytes) -> dict[str, str]:
    return {"": value.hex()}


def _to_bytes(value: dict[str, Any]) -> Any:
    return bytes.fromhex(value[""]) if "" in value else value
