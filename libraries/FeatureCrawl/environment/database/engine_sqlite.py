"""SQLite, through the standard library."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

from FeatureCrawl.environment.database.engine import Engine, Link, Result, Table, translated
from FeatureCrawl.model.database import Params

_TABLES = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'"
# A read-only connection could still write to another file, or hold a lock.
_NOT_FOR_READERS = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT)


class SQLite(Engine):
    row_id = "rowid"

    def __init__(self, path: Path) -> None:
        with translated(sqlite3.Error):
            self._writer, self._reader = _connect(path, "rw"), _connect(path, "ro")
        self._reader.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY if action in _NOT_FOR_READERS else 0)

    def run(self, sql: str, params: Params | None = None) -> Result:
        return _run(self._writer, sql, params)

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
    def transaction(self, *, steady: bool = False) -> Iterator[None]:
        nested = self._writer.in_transaction
        self.run("SAVEPOINT step" if nested else "BEGIN IMMEDIATE")
        try:
            yield
            self.run("RELEASE step" if nested else "COMMIT")
        except BaseException:
            if self._writer.in_transaction:
                for statement in ("ROLLBACK TO step", "RELEASE step") if nested else ("ROLLBACK",):
                    self.run(statement)
            raise

    def tables(self) -> list[Table]:
        sql = f"SELECT t.name, c.name, c.pk FROM ({_TABLES}) t, pragma_table_info(t.name) c ORDER BY t.name, c.cid"
        tables = []
        for name, group in groupby(self.run(sql).rows, key=lambda row: row[0]):
            places = {column: place for _, column, place in group}
            key = sorted((column for column in places if places[column]), key=places.__getitem__)
            tables.append(Table(name, tuple(places), tuple(key)))
        return tables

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
    return sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)


def _run(connection: sqlite3.Connection, sql: str, params: Params | None) -> Result:
    with translated(sqlite3.Error, OverflowError):
        cursor = connection.execute(sql, {name: _storable(value) for name, value in (params or {}).items()})
        rows = cursor.fetchall()
        return Result([column[0] for column in cursor.description or ()], rows, max(cursor.rowcount, 0))


def _storable(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value)
    return str(value) if isinstance(value, date | time | Decimal | UUID) else value
