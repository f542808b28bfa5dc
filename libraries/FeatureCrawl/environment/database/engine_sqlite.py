"""SQLite, through the standard library."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Link, Result, Table, translated
from FeatureCrawl.model.database import Params

# A virtual table, such as one of FTS5, keeps all that it holds in shadow tables.
_TABLES = """SELECT name, type, wr FROM pragma_table_list
             WHERE schema = 'main' AND type IN ('table', 'shadow') AND name NOT GLOB 'sqlite_*'"""
# A read-only connection could still write to another file, or hold a lock.
_NOT_FOR_READERS = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT)


class SQLite(Engine):
    def __init__(self, path: Path) -> None:
        self._path, self._stale = path, False
        with translated(sqlite3.Error):
            self._writer, self._reader = _connect(path, "rw"), _connect(path, "ro")
        self._reader.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY if action in _NOT_FOR_READERS else 0)

    def run(self, sql: str, params: Params | None = None) -> Result:
        try:
            return _run(self._writer, sql, params)
        except DatabaseError as error:
            if error.cause != "no query solution" or not sql.startswith("SELECT"):
                raise
        return self._scan(sql, params)

    def _scan(self, sql: str, params: Params | None) -> Result:
        """A table WITHOUT ROWID cannot be opened without its key's collation. A stand-in does for reading it whole."""
        names = "SELECT DISTINCT coll FROM pragma_table_list t, pragma_index_xinfo(t.name) WHERE t.wr"
        with translated(sqlite3.Error), closing(_connect(self._path, "ro")) as reader:
            reader.text_factory = self._writer.text_factory
            for (name,) in reader.execute(names).fetchall():
                if name.upper() not in ("BINARY", "NOCASE", "RTRIM"):
                    reader.create_collation(name, lambda left, right: (left > right) - (left < right))
            return _run(reader, sql, params)

    def read(self, sql: str, params: Params | None = None) -> Result:
        return _run(self._reader, sql, params)

    def run_script(self, script: str) -> None:
        # The driver's own executescript would commit the open transaction.
        statement = ""
        for piece in script.split(";"):
            if sqlite3.complete_statement(statement := f"{statement}{piece};"):
                self.run(statement)
                statement = ""
        self.run(statement)

    @contextmanager
    def transaction(self, *, steady: bool = False, reading: bool = False) -> Iterator[None]:
        nested = self._writer.in_transaction
        self.run("SAVEPOINT step" if nested else "BEGIN" if reading else "BEGIN IMMEDIATE")
        try:
            yield
            self.run("RELEASE step" if nested else "COMMIT")
        except BaseException:
            if self._writer.in_transaction:
                for statement in ("ROLLBACK TO step", "RELEASE step") if nested else ("ROLLBACK",):
                    self.run(statement)
            raise
        finally:
            if self._stale and not nested:
                self._writer.close()
                self._writer, self._stale = _connect(self._path, "rw"), False

    def tables(self) -> list[Table]:
        sql = f"""SELECT t.name, t.type, t.wr, c.name, c.pk, upper(c.type)
                  FROM ({_TABLES}) t, pragma_table_info(t.name) c ORDER BY t.name, c.cid"""
        found = self.run(sql).rows
        indexed = any(row[1] == "shadow" for row in found)
        tables = []
        for (name, kind, without_rowid), group in groupby(found, key=lambda row: row[:3]):
            columns = {column: (place, type_) for *_, column, place, type_ in group}
            key = tuple(sorted((column for column in columns if columns[column][0]), key=columns.__getitem__))
            # A full-text index names rows by their rowid, so a row that is put back must get its old one.
            if indexed and not without_rowid and [columns[column][1] for column in key] != ["INTEGER"]:
                columns.setdefault("rowid", (0, "INTEGER"))
            virtual, _, part = name.rpartition("_")
            aliases = (virtual,) if kind == "shadow" else ()
            derived = bool(aliases) and part != "content"
            first = self.quote(next(iter(columns)))
            writes = (
                f"INSERT INTO {self.quote(name)} ({first}) SELECT 1 WHERE 0",
                f"DELETE FROM {self.quote(name)} WHERE 0",
            )
            tables.append(Table(name, tuple(columns), key, {}, aliases, derived, all(map(self.can_run, writes))))
        return tables

    def can_run(self, sql: str) -> bool:
        self.run("SAVEPOINT trial")  # Even an INSERT of no row starts a table's counter.
        try:
            _run(self._writer, sql, None)
        except DatabaseError:
            return False
        finally:
            self.run("ROLLBACK TO trial")
            self.run("RELEASE trial")
        return True

    def digest(self, table: Table) -> str:
        sql = f"SELECT {', '.join(map(self.quote, table.columns))} FROM {self.own_rows(table)}"
        with translated(sqlite3.Error):
            rows = self._writer.execute(sql) if table.writable else self.run(sql).rows
            return str(sum(zlib.crc32(ascii(row).encode()) for row in rows))

    def revived(self, table: Table, column: str, parameter: str, value: Any) -> str:
        return f"CAST({parameter} AS TEXT)" if _is_not_utf8(value) else parameter

    def is_stored_as(self, table: Table, column: str, parameter: str, value: Any) -> str:
        return f"{self.quote(column)} COLLATE BINARY = {self.revived(table, column, parameter, value)}"

    def image(self) -> bytes:
        """All pages of the file, as this transaction sees them."""
        with translated(sqlite3.Error):
            pages = self._writer.serialize()
        # These two bytes ask for a write-ahead log, which a database in memory cannot have.
        return pages[:18] + b"\x01\x01" + pages[20:]

    def rewind(self, image: bytes) -> None:
        """Put all pages back, under the application's open connections. Id counters stay where they are."""

        def give_up_if_busy(status: int, *_: int) -> None:
            if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise DatabaseError("database is locked")

        with translated(sqlite3.Error), closing(sqlite3.connect(":memory:", isolation_level=None)) as earlier:
            earlier.deserialize(image)
            if earlier.execute("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence'").fetchall():
                earlier.execute("DELETE FROM sqlite_sequence")
                earlier.executemany(
                    "INSERT INTO sqlite_sequence VALUES (?, ?)", self.run("SELECT * FROM sqlite_sequence").rows
                )
            earlier.backup(self._writer, progress=give_up_if_busy)

    def just_one(self, table: Table, condition: str) -> str:
        return f"rowid = (SELECT rowid FROM {self.table_name(table.name)} WHERE {condition} LIMIT 1)"

    def quieten(self) -> None:
        # FTS5 notices only what other connections write to its shadow tables, so this one must be replaced.
        self._stale = bool(self.run("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND rootpage = 0").rows)

    def foreign_keys(self) -> list[Link]:
        sql = f"""SELECT t.name, k.id, k."table", k."from", k."to"
                  FROM ({_TABLES}) t, pragma_foreign_key_list(t.name) k ORDER BY t.name, k.id, k.seq"""
        tables = {table.name.lower(): table for table in self.tables()}
        links = []
        for (child, _, named), group in groupby(self.run(sql).rows, key=lambda row: row[:3]):
            columns, targets = zip(*(row[3:] for row in group), strict=True)
            if parent := tables.get(named.lower()):
                spelled = {column.lower(): column for column in parent.columns}
                targets = tuple(spelled.get(one.lower(), one) for one in targets) if all(targets) else parent.key
                links.append(Link(child, columns, parent.name, targets))
        return links

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
    errors = "replace" if mode == "ro" else "surrogateescape"
    connection.text_factory = lambda text: text.decode(errors=errors)
    return connection


def _run(connection: sqlite3.Connection, sql: str, params: Params | None) -> Result:
    with translated(sqlite3.Error, OverflowError):
        cursor = connection.execute(sql, {name: _storable(value) for name, value in (params or {}).items()})
        rows = cursor.fetchall()
        return Result([column[0] for column in cursor.description or ()], rows, max(cursor.rowcount, 0))


def _is_not_utf8(value: Any) -> bool:
    return isinstance(value, str) and bool(re.search("[\udc80-\udcff]", value))


def _storable(value: Any) -> Any:
    if _is_not_utf8(value):
        return value.encode(errors="surrogateescape")
    if isinstance(value, dict | list):
        return json.dumps(value)
    return str(value) if isinstance(value, date | time | Decimal | UUID) else value
