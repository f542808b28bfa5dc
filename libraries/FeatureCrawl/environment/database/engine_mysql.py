"""MySQL and MariaDB, through PyMySQL."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from FeatureCrawl.environment.database import mysql_values
from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Link, Result, Table
from FeatureCrawl.model.database import Params
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact

try:
    import pymysql
except ImportError:
    raise CrawlError("MySQL and MariaDB need a driver: run pip install 'robotframework-featurecrawl[mysql]'.") from None

_PARTS = re.compile(
    r"""'(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*` | (?:--\s|\#)[^\n]* | /\*.*?\*/
        | (?<!\w):(?P<name>[^\W\d]\w*) | (?P<end>;)""",
    re.VERBOSE | re.DOTALL,
)
_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
_HERE = "table_schema = DATABASE()"


class MySQL(Engine):
    no_values = "() VALUES ()"
    long_text = "LONGTEXT CHARACTER SET utf8mb4"

    def __init__(self, url: str, *, in_database: bool = True) -> None:
        self._url, self._depth, self._quiet = url, 0, False
        self._writer = _connect(url, in_database)
        self._reader: Any = None

    def run(self, sql: str, params: Params | None = None) -> Result:
        return _run(self._writer, sql, params)

    def read(self, sql: str, params: Params | None = None) -> Result:
        # In a transaction that is read-only by itself, DROP TABLE would commit and go on.
        self._reader = self._reader or _connect(self._url, True)
        _run(self._reader, "SET SESSION TRANSACTION READ ONLY", None)
        try:
            return _run(self._reader, sql, params)
        finally:
            _run(self._reader, "ROLLBACK", None)

    def run_script(self, script: str) -> None:
        ends = [part.end() for part in _PARTS.finditer(script) if part["end"]]
        statements = (script[start:end] for start, end in zip([0, *ends], [*ends, len(script)], strict=True))
        self.alter(statement for statement in statements if statement.strip("; \t\r\n"))

    def alter(self, statements: Iterable[str]) -> None:
        with _translated(), self._writer.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)

    @contextmanager
    def transaction(self, *, steady: bool = False, reading: bool = False) -> Iterator[None]:
        nested, name = self._depth > 0, f"step{self._depth}"
        if not nested:
            self.run(f"SET TRANSACTION ISOLATION LEVEL {'REPEATABLE READ' if steady else 'READ COMMITTED'}")
        self.run(f"SAVEPOINT {name}" if nested else "START TRANSACTION")
        self._depth += 1
        try:
            yield
            if not nested:
                self.run("COMMIT")
        except BaseException:
            with suppress(DatabaseError):  # A deadlock or a change of schema has ended the transaction already.
                self.run(f"ROLLBACK TO {name}" if nested else "ROLLBACK")
            raise
        finally:
            self._depth -= 1
            if self._quiet and not nested:
                self._quiet = False
                self.run("SET foreign_key_checks = 1, sql_mode = DEFAULT")

    def tables(self) -> list[Table]:
        # Joins within information_schema are slow, so its three tables are read apart.
        sql = (
            f"SELECT table_name FROM information_schema.tables WHERE {_HERE} AND table_type NOT IN ('VIEW', 'SEQUENCE')"
        )
        types: dict[str, dict[str, str]] = {name: {} for (name,) in sorted(self.run(sql).rows)}
        sql = f"""SELECT table_name, column_name, CAST(data_type AS CHAR) FROM information_schema.columns
                  WHERE {_HERE} AND COALESCE(generation_expression, '') = '' ORDER BY ordinal_position"""
        for name, column, type_ in self.run(sql).rows:
            types.get(name, {})[column] = type_
        sql = f"""SELECT table_name, column_name FROM information_schema.statistics
                  WHERE {_HERE} AND index_name = 'PRIMARY' ORDER BY seq_in_index"""
        keys: dict[str, tuple[str, ...]] = {}
        for name, column in self.run(sql).rows:
            keys[name] = (*keys.get(name, ()), column)
        return [
            Table(name, tuple(held), keys.get(name, ()) if set(keys.get(name, ())) <= held.keys() else (), held)
            for name, held in types.items()
        ]

    def foreign_keys(self) -> list[Link]:
        return list(self.named_keys().values())

    def named_keys(self) -> dict[tuple[str, str], Link]:
        """The foreign keys, by their table and their name."""
        sql = f"""SELECT table_name, constraint_name, referenced_table_name, column_name, referenced_column_name
                  FROM information_schema.key_column_usage WHERE {_HERE} AND referenced_table_schema = DATABASE()
                  ORDER BY table_name, constraint_name, ordinal_position"""
        links = {}
        for (child, name, parent), group in groupby(self.run(sql).rows, key=lambda row: row[:3]):
            columns, targets = zip(*(row[3:] for row in group), strict=True)
            links[child, name] = Link(child, columns, parent, targets)
        return links

    def close(self) -> None:
        for connection in (self._reader, self._writer):
            if connection and connection.open:
                connection.close()

    def quote(self, identifier: str) -> str:
        return "`" + identifier.replace("`", "``") + "`"

    def stored(self, table: Table, column: str, row: str) -> str:
        return mysql_values.stored(table.types[column], f"{row}.{self.quote(column)}")

    def revived(self, table: Table, column: str, parameter: str, value: Any) -> str:
        return mysql_values.revived(table.types[column], parameter, value)

    def is_stored_as(self, table: Table, column: str, parameter: str, value: Any) -> str:
        return f"CAST({self.stored(table, column, self.table_name(table.name))} AS BINARY) = {parameter}"

    def digest(self, table: Table) -> str:
        sums = (mysql_values.checksum(type_, self.quote(column)) for column, type_ in table.types.items())
        sql = f"SELECT count(*), sum(CRC32(CONCAT_WS(' ', {', '.join(sums)}))) FROM {self.own_rows(table)}"
        return str(self.run(sql).rows[0])

    def obstacles(self, tables: Iterable[Table]) -> list[str]:
        found = []
        for table in tables:
            long = [self.quote(column) for column, type_ in table.types.items() if mysql_values.is_long(type_)]
            size = " + ".join(f"IFNULL(LENGTH({column}), 0)" for column in long)
            sql = f"SELECT 1 FROM {self.own_rows(table)} WHERE 2 * ({size}) > @@max_allowed_packet LIMIT 1"
            if long and self.run(sql).rows:
                found.append(
                    f"A row of '{table.name}' is too large to be put back: raise max_allowed_packet to twice its size."
                )
        return found

    def alter_as(self, statement: str, mode: str, charset: str, collation: str) -> None:
        """A trigger keeps the settings of the session that made it."""
        settings = "SET sql_mode = :mode, character_set_client = :charset, collation_connection = :collation"
        earlier = self.run("SELECT @@sql_mode, @@character_set_client, @@collation_connection").rows[0]
        names = ("mode", "charset", "collation")
        self.run(settings, dict(zip(names, (mode, charset, collation), strict=True)))
        try:
            with _translated(), self._writer.cursor() as cursor:
                known = pymysql.charset.charset_by_name(charset)
                cursor.execute(statement.encode(known.encoding if known else "utf-8"))
        finally:
            self.run(settings, dict(zip(names, earlier, strict=True)))

    def just_one(self, table: Table, condition: str) -> str:
        return f"{condition} LIMIT 1"

    def quieten(self) -> None:
        self._quiet = True
        self.run("SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'")

    def claim(self, holder: str) -> str | None:
        database = self.run("SELECT DATABASE()").rows[0][0]
        lock = {"name": f"featurecrawl {hashlib.sha256(database.encode()).hexdigest()[:32]}"}
        # The server needs a moment to notice that a killed holder is gone.
        if self.run("SELECT GET_LOCK(:name, 1)", lock).rows[0][0]:
            return None
        sql = "SELECT host FROM information_schema.processlist WHERE id = IS_USED_LOCK(:name)"
        return next((f"a crawl that connects from {host}" for (host,) in self.run(sql, lock).rows), "another run")


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except pymysql.Error as error:
        cause = str(error.args[-1]) if error.args else ""
        raise DatabaseError(redact(cause).partition("\n")[0].rstrip(".") or "the connection is closed") from None


def _connect(url: str, in_database: bool) -> Any:
    parts = urlsplit(url)
    options: dict[str, Any] = {name: value for name, value in parse_qsl(parts.query) if name in _OPTIONS}
    with _translated():
        return pymysql.connect(
            host=parts.hostname or "localhost",
            port=parts.port or 3306,
            user=unquote(parts.username or "") or None,
            password=unquote(parts.password or "").encode(),
            database=unquote(parts.path[1:]) if in_database else None,
            charset="utf8mb4",
            autocommit=True,
            connect_timeout=10,
            client_flag=pymysql.constants.CLIENT.FOUND_ROWS,
            init_command="SET lock_wait_timeout = 30, innodb_lock_wait_timeout = 30",
            **options,
        )


def _run(connection: Any, sql: str, params: Params | None) -> Result:
    values = {name: json.dumps(one) if isinstance(one, dict | list) else one for name, one in (params or {}).items()}

    def placeholder(part: re.Match[str]) -> str:
        if part["name"] and part["name"] not in values:
            raise DatabaseError(f"no value is given for :{part['name']}")
        return f"%({part['name']})s" if part["name"] else part[0]

    with _translated(), connection.cursor() as cursor:
        cursor.execute(_PARTS.sub(placeholder, sql.replace("%", "%%")), values)
        columns = [column[0] for column in cursor.description or ()]
        return Result(columns, list(cursor.fetchall()), max(cursor.rowcount, 0))
