"""The suite database, and the one door that every write goes through."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from FeatureCrawl.config import Config
from FeatureCrawl.config.stage import Database
from FeatureCrawl.environment.database.engine import DatabaseError, Engine
from FeatureCrawl.environment.database.location import locate, settings_of
from FeatureCrawl.environment.database.stored_files import StoredFiles
from FeatureCrawl.model.database import MARKER, Location, Params
from FeatureCrawl.model.errors import CrawlError


class SuiteDatabase:
    """A marked database. SQL takes `:name` parameters, and no transaction outlasts a call."""

    def __init__(self, location: Location, settings: Database, engine: Engine, token: str, folder: Path) -> None:
        self.location, self.settings, self.token = location, settings, token
        self.url = location.url
        self.files = StoredFiles(folder, settings.files, token)
        self._engine = engine

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    def query(self, sql: str, params: Params | None = None) -> list[dict[str, Any]]:
        """The rows of one statement, which cannot write. A column name that repeats gains an underscore."""
        result = self._engine.read(sql, params)
        names: list[str] = []
        for name in result.columns:
            while name in names:
                name += "_"
            names.append(name)
        return [dict(zip(names, row, strict=True)) for row in result.rows]

    def select(self, table: str, where: Params | None = None) -> list[dict[str, Any]]:
        """The rows whose columns have these values. None matches NULL."""
        condition, params = _matching(self._engine, where or {})
        return self.query(f"SELECT * FROM {self._engine.table_name(table)} AS t WHERE {condition}", params)

    def execute(self, sql: str, params: Params | None = None) -> int:
        """Run one statement that writes, and give the number of rows that it touched."""
        with self.door() as engine:
            return engine.run(sql, params).count

    def insert(self, table: str, columns: Params) -> None:
        """Add a row, and keep the table's id counters above it."""
        with self.door() as engine:
            insert_row(engine, table, columns)
            engine.raise_counters(table)

    @contextmanager
    def door(self, *, steady: bool = False, reading: bool = False) -> Iterator[Engine]:
        """One transaction, which opens only while the marker is the one that this run began with."""
        with self._engine.transaction(steady=steady, reading=reading):
            if read_token(self._engine, self.location) != self.token:
                raise _unmarked(self.location)
            yield self._engine


def open_suite_database(config: Config) -> SuiteDatabase:
    location = locate(config)
    try:
        engine = connect(location)
    except DatabaseError as error:
        raise CrawlError(
            f"Cannot open the suite database {location.label} ({error.cause}):"
            " check its URL, and build it with 'featurecrawl db setup'."
        ) from None
    if not (token := read_token(engine, location)):
        engine.close()
        raise _unmarked(location)
    return SuiteDatabase(location, settings_of(config), engine, token, config.folder)


def connect(location: Location) -> Engine:
    # Each driver loads only when it is used: psycopg takes a tenth of a second.
    if location.path:
        from FeatureCrawl.environment.database.engine_sqlite import SQLite

        return SQLite(location.path)
    if location.on_mysql:
        from FeatureCrawl.environment.database.engine_mysql import MySQL

        return MySQL(location.url)
    from FeatureCrawl.environment.database.engine_postgresql import PostgreSQL

    return PostgreSQL(location.url)


def read_token(engine: Engine, location: Location) -> str | None:
    """The marker's token, if there is a marker and it names this database."""
    try:
        rows = engine.run(f"SELECT {engine.quote('database')}, token FROM {MARKER}").rows
    except DatabaseError:
        return None
    return str(rows[0][1]) if len(rows) == 1 and rows[0][0] == location.name else None


def _matching(engine: Engine, values: Params) -> tuple[str, dict[str, Any]]:
    """A condition on the table called `t`. Unqualified, SQLite would read a mistyped column as a string."""
    tests = [
        f"t.{engine.quote(column)} " + ("IS NULL" if value is None else f"= :w{place}")
        for place, (column, value) in enumerate(values.items())
    ]
    return " AND ".join(tests) or "1 = 1", {f"w{place}": value for place, value in enumerate(values.values())}


def insert_row(engine: Engine, table: str, columns: Params) -> None:
    params = {f"v{place}": value for place, value in enumerate(engine.for_columns(table, columns).values())}
    names, places = ", ".join(map(engine.quote, columns)), ", ".join(f":{name}" for name in params)
    values = f"({names}) {engine.overriding} VALUES ({places})" if columns else engine.no_values
    engine.run(f"INSERT INTO {engine.table_name(table)} {values}", params)


def _unmarked(location: Location) -> CrawlError:
    return CrawlError(
        f"The database {location.label} has no marker of its own, so nothing may be written to it:"
        " build it with 'featurecrawl db setup'."
    )
