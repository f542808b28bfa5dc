import json
import os
import runpy
import subprocess
import sys
import threading
import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
import tomlkit
from FeatureCrawl.config import Options, load_config
from FeatureCrawl.environment.client import join_stage
from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.installed import InstalledRows
from FeatureCrawl.environment.database.location import locate
from FeatureCrawl.environment.database.setup import set_up
from FeatureCrawl.environment.database.suite import open_suite_database
from FeatureCrawl.robot.workers import STAGE_OWNER
from FeatureCrawl.store.record import FILE_NAME, Record
from support.dumps import dump
from support.mariadb import mariadb_url  # noqa: F401
from support.postgres import postgres_url  # noqa: F401

HERE = Path(__file__).parent
APP = runpy.run_path(str(HERE / "tiny_app.py"))
CAST = """
[[users]]
id = 9001
name = "editor"
password = "{password:editor}"

[[notes]]
id = 9001
user_id = 9001
data = [1, 2]
"""


class Project:
    """A folder with a config for the tiny application."""

    def __init__(self, folder, url, stack):
        self.folder, self.stack, self.out = folder, stack, folder / "out"
        env, app = {"APP_URL": "{database_url}"}, ["{python}", str(HERE / "tiny_app.py")]
        self.tables = {
            "app": {"url": "http://127.0.0.1:8000", "health": "/health"},
            "server": {"command": [*app, "serve", "{port}"], "env": env},
            "database": {
                "url": url,
                "setup": [*app, "seed"],
                "env": env,
                "fingerprint": "fingerprint",
                "cast": "cast.toml",
                "dependents": {"notes": ["history.note_id"]},
                "expected_changes": ["sessions", "users.seen"],
            },
            "personas": {"root": {"username": "root"}, "editor": {"username": "editor"}},
        }
        (folder / "cast.toml").write_text(CAST)
        self.configure()
        self.url = locate(self.config).url

    def configure(self, **changes):
        """Merge keys into tables. None takes a key or a table out."""
        for name, keys in changes.items():
            merged = {**self.tables.pop(name, {}), **(keys or {})}
            if keys is not None:
                self.tables[name] = {key: value for key, value in merged.items() if value is not None}
        (self.folder / "featurecrawl.toml").write_text(tomlkit.dumps(self.tables))
        self.config = load_config(self.folder / "featurecrawl.toml")
        return self.config

    def open(self):
        return self.stack.enter_context(open_suite_database(self.config))

    def sql(self, *statements, url=None):
        """Statements that do not go through the stage. Gives the last one's rows."""
        with closing(APP["connect"](url or self.url)) as connection:
            cursor = [connection.execute(statement) for statement in statements][-1]
            return list(cursor.fetchall()) if cursor.description else []

    connect = staticmethod(APP["connect"])

    def dump(self):
        with closing(APP["connect"](self.url)) as connection:
            return dump(self.url, connection)

    @contextmanager
    def staying(self):
        """A run's stay, after which the database must be as it was. `installed` and `ending` are what it said."""
        database, before = self.open(), self.dump()
        with InstalledRows.begin(database, Cast("", []), alone=True) as self.installed:
            pass
        yield database
        self.ending = self.installed.end()
        assert self.dump() == before

    def as_plain_owner(self):
        """From now on the run, and `sql`, use a role that has the rights which the docs ask for, and no more."""
        name, scheme = self.url.rpartition("/")[2], self.url.partition(":")[0]
        if scheme == "mysql":
            self.sql(
                f"CREATE USER {name}@'127.0.0.1' IDENTIFIED BY 'plain'", f"GRANT ALL ON {name}.* TO {name}@'127.0.0.1'"
            )
        else:
            tables = self.sql("SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 2200 AND relkind = 'r'")
            self.sql(
                f"CREATE ROLE {name} LOGIN PASSWORD 'plain'",
                f"ALTER DATABASE {name} OWNER TO {name}",
                *(f"ALTER TABLE {table} OWNER TO {name}" for (table,) in tables),
            )
        self.url = f"{scheme}://{name}:plain@{self.url.partition('@')[2]}"
        self.configure(database={"url": self.url})

    def new_record(self, out):
        out.mkdir(exist_ok=True)
        for old in out.glob(f"{FILE_NAME}*"):
            old.unlink()
        Record(out / FILE_NAME).close()

    def recorded(self):
        with Record(self.out / FILE_NAME) as record:
            return record.read()

    def join(self, **options):
        self.new_record(self.out)
        stage = join_stage(self.config, Options(**options), self.out, self.out, os.getpid(), STAGE_OWNER)
        self.stack.callback(stage.release)
        return stage

    def spawn(self, out="out", runner=0, prefix=()):
        """A stand-in runner, or with `runner` one of that process's workers. `said()` waits for its stage."""
        if not runner:
            self.new_record(self.folder / out)
        command = [*prefix, sys.executable, HERE / "runner.py", self.config.path, self.folder / out, str(runner)]
        process = self.stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        process.said = lambda: json.loads(process.stdout.readline())
        return process

    def serve(self, token="", tls=None):
        """A server that the run did not start."""
        server = self.stack.enter_context(APP["server"](0, token))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.stack.callback(server.shutdown)
        return f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"


@pytest.fixture(params=["sqlite", "postgresql", "mariadb"])
def unbuilt(request, tmp_path):
    url = "sqlite:///var/app.sqlite"
    if server := {"postgresql": "postgres_url", "mariadb": "mariadb_url"}.get(request.param):
        url = f"{request.getfixturevalue(server)}{uuid.uuid4().hex[:8]}"
    with ExitStack() as stack:
        yield Project(tmp_path, url, stack)


@pytest.fixture
def project(unbuilt, monkeypatch):
    with monkeypatch.context() as patch:  # Seeding in this process spares a Python start-up for each test.
        patch.setattr("FeatureCrawl.environment.database.setup._fill", lambda _, location: APP["seed"](location.url))
        set_up(unbuilt.config)
    return unbuilt


@pytest.fixture
def looking(tmp_path):
    with ExitStack() as stack:
        made = Project(tmp_path, "sqlite:///unused", stack)
        made.configure(database=None, server={"env": None})
        yield made
