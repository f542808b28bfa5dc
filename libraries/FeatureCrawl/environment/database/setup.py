"""Building the suite database: create it, fill it by the application's own command, and mark it."""

import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from FeatureCrawl.config import Config
from FeatureCrawl.environment.database.engine import DatabaseError, quote
from FeatureCrawl.environment.database.location import locate, settings_of
from FeatureCrawl.environment.database.suite import connect, read_token
from FeatureCrawl.environment.leftovers import clear_dead_runs
from FeatureCrawl.environment.lock import hold_alone
from FeatureCrawl.environment.processes import Identity, end_trees, exit_on_sigterm, fill_command
from FeatureCrawl.model.database import MARKER, Location
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact

# Until the marker is written, this says that the database is ours, also if the set-up is killed.
_UNFINISHED = "featurecrawl db setup has not finished"


def set_up(config: Config) -> Location:
    location = locate(config)
    if not settings_of(config).setup:
        raise CrawlError("Nothing says how to fill the suite database: set database.setup to the command that does.")
    with exit_on_sigterm(), hold_alone(config, "featurecrawl db setup", Identity.of(os.getpid())):
        clear_dead_runs("")
        try:
            on_server = _new_mysql_database if location.on_mysql else _new_database
            with _new_file(location, location.path) if location.path else on_server(location):
                _fill(config, location)
                _mark(location)
        except DatabaseError as error:
            raise CrawlError(
                f"Cannot build the suite database {location.label} ({error.cause}): check that its server runs,"
                " that nothing else uses it, and that this user may create databases."
            ) from None
    return location


@contextmanager
def _new_file(location: Location, path: Path) -> Iterator[None]:
    def remove() -> None:
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)

    unfinished = path.with_name(f".{path.name}.unfinished")
    if path.exists() and not unfinished.exists():
        _must_be_marked(location)
    unfinished.write_text(_UNFINISHED)
    try:
        remove()
        path.touch()
        yield
    except BaseException:
        remove()
        raise
    finally:
        unfinished.unlink()


@contextmanager
def _new_database(location: Location) -> Iterator[None]:
    from FeatureCrawl.environment.database.engine_postgresql import PostgreSQL

    name = quote(location.name)
    with closing(PostgreSQL(location.url, "postgres")) as server:
        sql = "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = :name"
        if found := server.run(sql, {"name": location.name}).rows:
            if found[0][0] != _UNFINISHED:
                _must_be_marked(location)
            server.run_script(f"DROP DATABASE {name}")
        server.run_script(f"CREATE DATABASE {name}")
        try:
            server.run_script(f"COMMENT ON DATABASE {name} IS '{_UNFINISHED}'")
            yield
            server.run_script(f"COMMENT ON DATABASE {name} IS NULL")
        except BaseException:
            with suppress(DatabaseError):
                server.run_script(f"DROP DATABASE {name} WITH (FORCE)")
            raise


@contextmanager
def _new_mysql_database(location: Location) -> Iterator[None]:
    """MySQL keeps no comment on a database, and a table would be in the set-up's way. A procedure is the sign."""
    from FeatureCrawl.environment.database.engine_mysql import MySQL

    with closing(MySQL(location.url, in_database=False)) as server:
        name, named = server.quote(location.name), {"name": location.name, "sign": "featurecrawl_unfinished"}
        if server.run("SELECT 1 FROM information_schema.schemata WHERE schema_name = :name", named).rows:
            sql = "SELECT 1 FROM information_schema.routines WHERE routine_schema = :name AND routine_name = :sign"
            if not server.run(sql, named).rows:
                _must_be_marked(location)
            server.run(f"DROP DATABASE {name}")
        server.run(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        try:
            server.run(f"CREATE PROCEDURE {name}.{named['sign']}() BEGIN END")
            yield
            server.run(f"DROP PROCEDURE IF EXISTS {name}.{named['sign']}")
        except BaseException:
            with suppress(DatabaseError):
                server.run(f"DROP DATABASE {name}")
            raise


def _must_be_marked(location: Location) -> None:
    with closing(connect(location)) as engine:
        if not read_token(engine, location):
            raise CrawlError(
                f"The database {location.label} exists and has no marker of its own, so it is left alone:"
                " remove it yourself if it holds nothing of value, or configure another name."
            )


def _fill(config: Config, location: Location) -> None:
    settings = settings_of(config)
    command, env = fill_command(settings.setup, settings.env, database_url=location.url)
    try:
        process = subprocess.Popen(
            command,
            cwd=config.folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise CrawlError(f"Cannot start '{command[0]}' ({error.strerror}): mend database.setup.") from None
    last, identity = "no output", Identity.of(process.pid)
    with process:
        try:
            for line in map(redact, process.stdout or ()):
                print(line, end="", flush=True)
                last = line.strip().rstrip(".")[:300] or last
        except BaseException:
            end_trees([identity.process()], grace=2)
            raise
    if process.returncode:
        raise CrawlError(f"The set-up command exited with code {process.returncode} ({last}): mend database.setup.")


def _mark(location: Location) -> None:
    with closing(connect(location)) as engine, engine.transaction():
        if not engine.tables():
            raise CrawlError(
                f"The set-up command made no table in {location.label}:"
                " hand it {database_url} in database.setup or database.env."
            )
        engine.run(f"DROP TABLE IF EXISTS {MARKER}")  # The command may have loaded a dump that holds one.
        engine.run(f"CREATE TABLE {MARKER} ({engine.quote('database')} TEXT NOT NULL, token TEXT NOT NULL)")
        marker = {"name": location.name, "token": secrets.token_hex(16)}
        engine.run(f"INSERT INTO {MARKER} VALUES (:name, :token)", marker)
