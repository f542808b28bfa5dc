"""What a run found, written in the database itself. If the run is killed, the next one reads there what to undo."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from FeatureCrawl.environment.database.change_log import followed_tables
from FeatureCrawl.environment.database.engine import Engine
from FeatureCrawl.environment.database.rows import JOURNAL, Contents, Rows
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.database.undo import cannot_restore

_PART = 400_000
"""Characters in one row. MySQL refuses a statement beyond `max_allowed_packet`."""


@dataclass(frozen=True)
class Journal:
    """`before` holds the tables that the log does not follow. A run that is `alone` undoes all, another its `cast`."""

    before: Contents
    batch: int
    views: dict[str, str]
    files: dict[str, str]
    columns: dict[str, list[str]]
    alone: bool
    cast: Contents = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, before: Snapshot, *, alone: bool, **more: Any) -> Self:
        columns = {name: list(table.columns) for name, table in before.rows.tables.items()}
        return cls(before.contents, before.batch, before.views, before.files, columns, alone, **more)

    @staticmethod
    def make_table(engine: Engine) -> None:
        engine.alter([f"CREATE TABLE {JOURNAL} (part INTEGER PRIMARY KEY, entry {engine.long_text} NOT NULL)"])

    @classmethod
    def read(cls, engine: Engine) -> Self | None:
        """None if the run had changed no row yet, or had put all back."""
        found = engine.run(f"SELECT * FROM {JOURNAL}")
        if not found.rows:
            return None
        if found.columns != ["part", "entry"]:
            raise cannot_restore("a killed run of an earlier version left its changes")
        said = json.loads("".join(entry for _, entry in sorted(found.rows)), object_hook=_to_bytes)
        for part in ("before", "cast"):
            said[part] = {name: [tuple(row) for row in held] for name, held in said[part].items()}
        return cls(**said)

    def write(self, engine: Engine) -> None:
        text = json.dumps(vars(self), default=_from_bytes)
        for start in range(0, len(text), _PART):
            part = {"part": start // _PART, "entry": text[start : start + _PART]}
            engine.run(f"INSERT INTO {JOURNAL} VALUES (:part, :entry)", part)

    def snapshot(self, database: SuiteDatabase, engine: Engine, rows: Rows) -> Snapshot:
        for name, columns in self.columns.items():
            if name not in rows.tables or list(rows.table(name).columns) != columns:
                raise cannot_restore(f"the columns of '{name}' have changed")
        return Snapshot(database, rows, self.before, followed_tables(engine, rows), self.batch, self.views, self.files)


def _from_bytes(value: bytes) -> dict[str, str]:
    return {"": value.hex()}


def _to_bytes(value: dict[str, Any]) -> Any:
    return bytes.fromhex(value[""]) if "" in value else value
