"""One connection to SQLite or PostgreSQL, with `:name` parameters and rows as dicts."""

import os
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

Row = dict[str, Any]


def configured_url() -> str:
    url = os.environ.get("ARCHIVE_DATABASE_URL", "")
    if not url.startswith(("sqlite:///", "postgresql://", "postgres://")):
        raise SystemExit("ARCHIVE_DATABASE_URL names no database: set it to sqlite:///path or postgresql://host/name.")
    return url


class Database:
    def __init__(self, url: str) -> None:
        self.sqlite = url.startswith("sqlite:")
        self._connection: Any
        if self.sqlite:
            path = url.removeprefix("sqlite:///")
            self._connection = sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            self._connection.execute("PRAGMA synchronous = OFF")
        else:
            import psycopg

            self._connection = psycopg.connect(url, autocommit=True, row_factory=psycopg.rows.dict_row)

    def query(self, sql: str, params: Mapping[str, Any] | None = None) -> list[Row]:
        return [dict(row) for row in self._connection.execute(self._bind(sql), params or {})]

    def execute(self, sql: str, params: Mapping[str, Any] | None = None) -> None:
        self._connection.execute(self._bind(sql), params or {})

    def insert(self, table: str, row: Row) -> int:
        return int(self.query(f"{_insertion(table, row)} RETURNING id", row)[0]["id"])

    def insert_all(self, table: str, rows: Sequence[Row]) -> None:
        self._connection.cursor().executemany(self._bind(_insertion(table, rows[0])), rows)
        if not self.sqlite and "id" in rows[0]:
            self.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), MAX(id)) FROM {table}")

    def has_table(self, name: str) -> bool:
        sql = (
            "SELECT 1 FROM sqlite_master WHERE name = :name"
            if self.sqlite
            else ("SELECT 1 WHERE to_regclass(:name) IS NOT NULL")
        )
        return bool(self.query(sql, {"name": name}))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE" if self.sqlite else "BEGIN")
        try:
            yield
        except BaseException:
            self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    def close(self) -> None:
        self._connection.close()

    def _bind(self, sql: str) -> str:
        return sql if self.sqlite else re.sub(r":(\w+)", r"%(\1)s", sql)


def _insertion(table: str, row: Row) -> str:
    return f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(f':{column}' for column in row)})"
