"""The run record: an SQLite file, and the one thing that parallel workers share."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, get_args

from pydantic import TypeAdapter

from FeatureCrawl.model.entries import About, Access, Entry, Readable, Run, Work, WorkKind
from FeatureCrawl.model.redaction import MASK, keep_readable, known_readable
from FeatureCrawl.store.masking import masked

FILE_NAME = "crawl_record.sqlite"

E = TypeVar("E", bound=Entry)

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entry (kind TEXT, key TEXT, data TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS work (key TEXT PRIMARY KEY, phase TEXT NOT NULL, data TEXT NOT NULL,
                                 state TEXT NOT NULL DEFAULT 'planned', persona TEXT, kind TEXT, rank INT, worker INT);
CREATE TABLE IF NOT EXISTS reads (sent INT);
CREATE INDEX IF NOT EXISTS work_to_do ON work (phase, state, rank);
"""


class Record:
    """Entries by kind and key, and the plan. Create the file in one process before others open it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.added: list[tuple[str, str, str]] | None = None
        """While it is a list, it gets each row that is stored."""
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._db.executescript(_SCHEMA)
        keep_readable(*(readable.value for readable in self.all(Readable) if MASK not in readable.value))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def add(self, *entries: Entry, replace: bool = False) -> None:
        """Store entries. The first of each key stays, unless `replace` is set."""
        self.add_rows(_rows(entries), replace)

    def add_rows(self, rows: list[tuple[str, str, str]], replace: bool = False) -> None:
        if self.added is not None:
            replaced = {row[:2] for row in rows if replace}
            self.added = [*(row for row in self.added if row[:2] not in replaced), *rows]
        self._write(f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO entry VALUES (?, ?, ?)", rows)

    def add_again(self, rows: list[tuple[str, str, str]]) -> None:
        """Store what was `added` in an earlier run."""
        self.add_rows([row for row in rows if row[0] != "Countable"])
        self._add_least([row for row in rows if row[0] == "Countable"])

    def add_least(self, *entries: Entry) -> None:
        """Store entries. Of each key the one that sorts first stays, whichever worker comes first."""
        self._add_least(_rows(entries))

    def _add_least(self, rows: list[tuple[str, str, str]]) -> None:
        if self.added is not None:
            self.added += rows
        self._write(
            "INSERT INTO entry VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = min(data, excluded.data)", rows
        )

    def remove(self, *entries: Entry) -> None:
        rows = [(kind, key) for kind, key, _ in _rows(entries)]
        if self.added:
            self.added = [row for row in self.added if row[:2] not in rows]
        self._write("DELETE FROM entry WHERE kind = ? AND key = ?", rows)

    def all(self, kind: type[E]) -> tuple[E, ...]:
        rows = self._db.execute("SELECT data FROM entry WHERE kind = ? ORDER BY key", (kind.__name__,))
        return tuple(_entry(kind, data) for (data,) in rows)

    def get(self, kind: type[E], key: str) -> E | None:
        query = "SELECT data FROM entry WHERE kind = ? AND key = ?"
        row = self._db.execute(query, (kind.__name__, _storable(key))).fetchone()
        return _entry(kind, row[0]) if row else None

    def count(self, kind: type[Entry]) -> int:
        return int(self._db.execute("SELECT count(*) FROM entry WHERE kind = ?", (kind.__name__,)).fetchone()[0])

    def plan(
        self,
        phase: str,
        work: Iterable[tuple[str, Any]],
        persona: str,
        kind: WorkKind,
        rank: int = 0,
        done: bool = False,
    ) -> None:
        """Plan work as (key, data) pairs. Planning it again changes nothing."""
        rows = [
            (key, phase, json.dumps(data), persona, kind, rank, "ended" if done else "planned") for key, data in work
        ]
        self._write(
            "INSERT OR IGNORE INTO work (key, phase, data, persona, kind, rank, state) VALUES (?, ?, ?, ?, ?, ?, ?)",
            rows,
        )

    def claim(self, phase: str) -> tuple[str, Any] | None:
        """Take the next piece of a phase's work. No two workers get the same."""
        first = "SELECT rowid FROM work WHERE phase = ? AND state = 'planned' ORDER BY rank, rowid LIMIT 1"
        if not self._db.execute(first, (phase,)).fetchone():
            return None
        claim = f"UPDATE work SET state = 'claimed', worker = ? WHERE rowid = ({first}) RETURNING key, data"
        rows = self._db.execute(claim, (os.getpid(), phase)).fetchall()
        return (rows[0][0], json.loads(rows[0][1])) if rows else None

    def state_of(self, key: str) -> tuple[str, int]:
        """`planned`, `claimed` or `ended`, and the process that claimed it."""
        state, worker = self._db.execute("SELECT state, worker FROM work WHERE key = ?", (key,)).fetchone()
        return state, worker

    def end(self, key: str) -> None:
        self._db.execute("UPDATE work SET state = 'ended' WHERE key = ?", (key,))

    def count_reads(self, sent: int) -> None:
        """Reads over HTTP are no pieces of work, and show in the progress all the same."""
        self._db.execute("INSERT INTO reads VALUES (?)", (sent,))

    def drop_unfinished(self) -> None:
        self._db.execute("DELETE FROM work WHERE state != 'ended'")

    def absorb(self, other: Path) -> None:
        """Add another record's entries and plan, as when shards are merged."""
        self._db.execute("ATTACH ? AS other", (str(other),))
        self._db.execute(
            "INSERT INTO entry SELECT * FROM other.entry WHERE true"
            " ON CONFLICT DO UPDATE SET data = min(data, excluded.data) WHERE kind = 'Countable'"
        )
        self._db.execute("INSERT OR REPLACE INTO work SELECT * FROM other.work WHERE state != 'ended'")
        self._db.execute("INSERT OR IGNORE INTO work SELECT * FROM other.work")
        self._db.execute("DETACH other")

    def read(self) -> Run:
        unfinished = self._db.execute("SELECT key FROM work WHERE state != 'ended' ORDER BY key")
        no_entries = ("about", "unfinished", "work")
        kinds = {field.name: get_args(field.type)[0] for field in fields(Run) if field.name not in no_entries}
        has_kinds = any(column[1] == "kind" for column in self._db.execute("PRAGMA table_info(work)"))
        work = (
            self._db.execute("SELECT key, persona, kind, state = 'ended' FROM work ORDER BY key") if has_kinds else ()
        )
        return Run(
            work=tuple(Work(key, persona, kind, bool(done)) for key, persona, kind, done in work),
            unfinished=tuple(key for (key,) in unfinished),
            about=self.get(About, About.key) or About(),
            **{name: self.all(kind) for name, kind in kinds.items()},
        )

    def mask_again(self) -> None:
        """Take out what was learned to be a credential after it was stored, from the file's free space too."""
        self.add(*map(Readable, known_readable()))
        changes = self._db.total_changes
        for kind in get_args(Entry):
            changed = [entry for entry in self.all(kind) if masked(entry) != entry]
            old_keys = [(kind.__name__, _storable(entry.key)) for entry in changed]
            self._write("DELETE FROM entry WHERE kind = ? AND key = ?", old_keys)
            for entry in changed:
                # Where two tries now share a key, a refusal must not hide that the other was served.
                self.add(entry, replace=isinstance(entry, Access) and entry.outcome != "refused")
        plan = self._db.execute("SELECT key, data FROM work ORDER BY state != 'ended'").fetchall()
        for key, data in plan:
            if (new := (masked(key), json.dumps(masked(json.loads(data))))) != (key, data):
                self._db.execute("UPDATE OR REPLACE work SET key = ?, data = ? WHERE key = ?", (*new, key))
        if self._db.total_changes > changes:
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")

    def _write(self, statement: str, rows: list[Any]) -> None:
        if rows:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._db.executemany(statement, rows)


def find_record(out: Path) -> Path | None:
    """The record of the run whose reports are in `out`: there, or in pabot's folder below it."""
    return next((path for path in (out / FILE_NAME, out / "pabot_results" / FILE_NAME) if path.is_file()), None)


def _rows(entries: tuple[Entry, ...]) -> list[tuple[str, str, str]]:
    """No entry is stored but through here, with its credentials masked."""
    return [(type(entry).__name__, _storable(entry.key), json.dumps(entry, default=vars)) for entry in masked(entries)]


def _storable(key: str) -> str:
    return key.encode(errors="replace").decode()


def _entry(kind: type[E], data: str) -> E:
    entry: E = _reader(kind).validate_python(json.loads(data))
    return entry


_reader: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
