"""Whatever is written, and wherever a run is killed, the next run leaves the dump as it was.

TEST_EXAMPLES=1000 tries so many new examples on each database, in place of the usual few.
"""

import os
import sqlite3
from collections import Counter
from contextlib import suppress

import psycopg
import pymysql
import pytest
from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.clean_up import clean_up
from FeatureCrawl.environment.database.installed import InstalledRows
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import open_suite_database
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import random_databases
from support.dumps import dump

EXAMPLES = os.environ.get("TEST_EXAMPLES")
SETTINGS = settings(
    max_examples=int(EXAMPLES or 8),
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
CAST = Cast("", [("audit", {"line": "cast"})])
KILLED = 9


class Application:
    def __init__(self, project):
        self.url, self.connection = project.url, project.connect(project.url)
        self.dialect = project.url.partition(":")[0]
        if self.dialect == "sqlite":
            self.connection.execute("PRAGMA foreign_keys = ON")

    def write(self, statement):
        """Many random writes break a constraint."""
        with suppress(sqlite3.Error, psycopg.Error, pymysql.Error):
            self.connection.execute(statement)

    def build(self, tables):
        self.write("DROP FUNCTION kept CASCADE")
        for name in ("t3", "t2", "t1", "t0", "audit"):
            self.write(f"DELETE FROM {name}")
            self.connection.execute(f"DROP TABLE IF EXISTS {name}")
            for moment in ("INSERT", "UPDATE", "DELETE"):
                self.write(f"DROP FUNCTION {name}_{moment}")
        for statement in random_databases.schema(self.dialect, tables):
            self.connection.execute(statement)
        for table in tables:
            for statement in random_databases.seed(table):
                self.write(statement)

    def dump(self):
        return dump(self.url, self.connection)


def a_run(project, steps, before_each=lambda: None):
    """Each step is a write, `take` or `undo`. An undo must give the rows that its snapshot saw."""
    application = Application(project)
    with open_suite_database(project.config) as database:
        _count_statements(database, before_each)
        clean_up(database)
        with InstalledRows.begin(database, CAST, alone=True) as installed:
            assert installed.notices == []
        taken = [(Snapshot.take(database), _rows(application))]
        for step in steps:
            if step == "take":
                taken.append((taken[-1][0].again(), _rows(application)))
            elif step == "undo":
                snapshot, then = taken.pop() if len(taken) > 1 else taken[0]
                assert bool(snapshot.changes()) == (_rows(application) != then)
                snapshot.restore()
                assert _rows(application) == then
            else:
                application.write(step)
        assert installed.end() == []
    application.connection.close()


def _rows(application):
    return [line for line in application.dump() if not line.startswith("('featurecrawl_log'")]


def _count_statements(database, before_each):
    """Calls `before_each` before each statement of the library's."""
    with database.door() as engine:
        pass

    def counting(method):
        return lambda *args: (before_each(), method(*args))[1]

    engine.run = counting(engine.run)
    alter = counting(engine.alter)
    engine.alter = lambda statements: [alter([statement]) for statement in statements]
    for name in {"alter_as", "rewind", "run_script"} & set(dir(engine)):
        setattr(engine, name, counting(getattr(engine, name)))


def killed_run(project, steps, statements):
    """In a process of its own, which ends without a word to the database after so many statements."""
    if not (child := os.fork()):
        left = iter(range(statements))
        try:
            a_run(project, steps, lambda: next(left, None) is None and os._exit(KILLED))
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.parametrize(
    ("unbuilt", "variant"),
    [("sqlite", ""), ("sqlite", "WAL"), ("postgresql", ""), ("postgresql", "no superuser"), ("mariadb", "")],
    indirect=["unbuilt"],
)
def test_the_dump_is_as_it_was(project, variant):
    project.sql(*(f'DROP TABLE "{name}"' for name in ("sessions", "tags", "history", "notes", "users", 'odd ""%:log')))
    project.configure(database={"dependents": None, "expected_changes": None})
    if variant == "WAL":
        project.sql("PRAGMA journal_mode = WAL")
    if variant == "no superuser":
        project.as_plain_owner()

    @SETTINGS
    @given(st.data())
    def holds(data):
        application = Application(project)
        tables = data.draw(random_databases.shapes(application.dialect))
        writes = random_databases.writes(application.dialect, tables)
        step = st.integers(0, 5).flatmap(lambda kind: writes if kind < 4 else st.just(("undo", "take")[kind - 4]))
        steps = data.draw(st.lists(step, min_size=4, max_size=14))
        application.build(tables)
        before, counted = application.dump(), Counter()
        a_run(project, steps, lambda: counted.update(["statements"]))
        assert application.dump() == before
        application.connection.close()  # An SQLite connection must not cross a fork.
        # The second run has to clean up after the first, and is killed too.
        for share in data.draw(st.randoms(use_true_random=True)).sample(range(1000), 2):
            ending = killed_run(project, steps, counted["statements"] * share // 1000)
            assert ending in (0, KILLED)
        with open_suite_database(project.config) as database:
            assert clean_up(database) == []
        assert project.dump() == before

    holds()
