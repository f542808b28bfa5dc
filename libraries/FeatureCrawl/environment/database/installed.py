"""A run's stay in the suite database: moving the cast in, and leaving all as it was found.

The journal is a table that is written with the cast and dropped with it. If a run is killed, the next one
reads there what to undo.
"""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.rows import JOURNAL, Contents, Rows
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.entries import Entry, Finding, Skipped, Unchecked


@dataclass(frozen=True)
class InstalledRows:
    """`alone`: the run started the server, so no one else writes."""

    before: Snapshot
    with_cast: Snapshot
    cast: Contents
    alone: bool

    @classmethod
    def begin(cls, database: SuiteDatabase, cast: Cast, *, alone: bool) -> Self:
        with database.door(steady=True) as engine:
            rows = Rows(engine, database.settings)
            _ = rows.links  # A mistake in database.dependents shows now, not at the end.
            before = Snapshot.take(database)
            cast.insert(engine)
            added = {name: rows.added(name, then, rows.read(name)) for name, then in before.contents.items()}
            added = {name: held for name, held in added.items() if held}
            for name in added:
                engine.raise_counters(name)
            journal = {"before": before.contents, "columns": before.columns, "cast": added, "alone": alone}
            engine.run(f"CREATE TABLE {JOURNAL} (entry TEXT NOT NULL)")
            engine.run(f"INSERT INTO {JOURNAL} VALUES (:entry)", {"entry": json.dumps(journal, default=_from_bytes)})
            return cls(before, Snapshot.take(database, database.settings.expected_changes), added, alone)

    def casts(self, username: str) -> bool:
        """Whether one of the cast's rows holds this name."""
        values = (value for held in self.cast.values() for row in held for value in row)
        return any(username.casefold() in str(value).casefold() for value in values)

    def inspect(self, *, interrupted: bool) -> list[Entry]:
        """Findings on what became of the rows. An interrupted journey had no time to undo its writes."""
        if interrupted:
            return [Unchecked("the run was interrupted", persona="stage")]
        database = self.before.database
        with database.door(steady=True) as engine:
            rows = Rows(engine, database.settings)
            lost = {name: rows.added(name, rows.read(name), held) for name, held in self.cast.items()}
            entries: list[Entry] = []
            if names := [_describe(rows, name, row) for name, held in lost.items() for row in held]:
                detail = f"cast rows were already gone: {', '.join(names[:5])}{', …' if len(names) > 5 else ''}"
                entries.append(Finding("stage", "cast", "teardown", "sweep", detail))
            if not self.alone:
                return [*entries, Unchecked("the run did not start the server", "stage", check="walk_wrote")]
            kept = {name: rows.added(name, lost.get(name, []), held) for name, held in self.with_cast.contents.items()}
        for name in replace(self.with_cast, contents=kept).changed():
            detail = (
                f"'{name}' changed while the run only looked; if that is meant, add it to database.expected_changes"
            )
            entries.append(Finding("stage", name.replace(":", "%3A"), "teardown", "walk_wrote", detail))
        return entries

    def end(self) -> list[Entry]:
        _vacate(self.before, self.cast, alone=self.alone)
        reason = "changed during the run and left so: others may be writing through a server that the run did not start"
        return [] if self.alone else [Skipped(f"table {name}", reason) for name in self.before.changed()]


def clear_leftovers(database: SuiteDatabase, *, alone: bool) -> None:
    """Undo what a killed run left."""
    with database.door() as engine:
        if all(table.name != JOURNAL for table in engine.tables()):
            return
        journal = json.loads(engine.run(f"SELECT entry FROM {JOURNAL}").rows[0][0], object_hook=_to_bytes)
        contents, cast = (
            {name: [tuple(row) for row in held] for name, held in journal[part].items()} for part in ("before", "cast")
        )
        before = Snapshot(database, contents, {name: tuple(each) for name, each in journal["columns"].items()})
        _vacate(before, cast, alone=alone and journal["alone"])


def _vacate(before: Snapshot, cast: Contents, *, alone: bool) -> None:
    with before.database.door() as engine:
        rows = Rows(engine, before.database.settings)
        if alone or before.reshaped(rows):
            before.restore()  # It refuses a reshaped table, with the mend.
        else:
            rows.remove(cast, before.contents)
        engine.run(f"DROP TABLE {JOURNAL}")


def _describe(rows: Rows, name: str, row: tuple[Any, ...]) -> str:
    table = rows.table(name)
    return f"{name} {'/'.join(map(str, table.identify(row)))}" if table.key else f"a row of {name}"


def _from_bytes(value: bytes) -> dict[str, str]:
    return {"": value.hex()}


def _to_bytes(value: dict[str, Any]) -> Any:
    return bytes.fromhex(value[""]) if "" in value else value
