"""Seeing and undoing one write on each database, beside a million rows in another table."""

import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import tomlkit
from FeatureCrawl.config import load_config
from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.installed import InstalledRows
from FeatureCrawl.environment.database.location import locate
from FeatureCrawl.environment.database.setup import set_up
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import connect, open_suite_database

from tests.support.mariadb import private_mariadb
from tests.support.private_cluster import private_cluster

TABLES, ROUNDS = 100, 30
DIGITS = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))
NUMBER = " + ".join(f"{10**place} * t{place}.d" for place in range(6))
SCHEMA = [
    *(f"CREATE TABLE small{number} (id INTEGER PRIMARY KEY, title TEXT)" for number in range(TABLES)),
    *(f"INSERT INTO small{number} VALUES (1, 'one'), (2, 'two')" for number in range(TABLES)),
    "CREATE TABLE big (id INTEGER PRIMARY KEY, title TEXT)",
    f"INSERT INTO big SELECT {NUMBER}, 'row' FROM " + ", ".join(f"({DIGITS}) t{place}" for place in range(6)),
]
WRITE = ["UPDATE big SET title = 'new' WHERE id = 7", "INSERT INTO small1 VALUES (3, 'new')", "DELETE FROM small2"]


def measure(name: str, url: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "featurecrawl.toml"
        database = {
            "url": url,
            "setup": ["{python}", "-m", "bench.writes", str(path)],
            "env": {"PYTHONPATH": str(Path.cwd())},
        }
        path.write_text(
            tomlkit.dumps(
                {"app": {"url": "http://127.0.0.1"}, "database": database, "personas": {"a": {"username": "a"}}}
            )
        )
        config = load_config(path)
        with closing(connect(set_up(config))) as application, open_suite_database(config) as suite:
            began = time.perf_counter()
            with InstalledRows.begin(suite, Cast("", []), alone=True) as installed:
                once = time.perf_counter() - began
            snapshot, spent = Snapshot.take(suite), []
            for _ in range(ROUNDS):
                for statement in WRITE:
                    application.run(statement)
                began = time.perf_counter()
                assert len(snapshot.changes()) == 4
                snapshot.restore()
                spent.append((time.perf_counter() - began) * 1000)
            began = time.perf_counter()
            installed.end()
            once += time.perf_counter() - began
    print(f"{name:12}{statistics.median(spent):10.1f}{max(spent):11.1f}{once:14.1f}")


def main() -> None:
    print(f"{'':12}{'median ms':>10}{'slowest ms':>11}{'once a run, s':>14}")
    measure("SQLite", "sqlite:///bench.sqlite")
    for name, server in (("PostgreSQL", private_cluster), ("MariaDB", private_mariadb)):
        with server() as url:
            measure(name, url)


def seed(path: Path) -> None:
    with closing(connect(locate(load_config(path)))) as engine:
        engine.alter(SCHEMA)


if __name__ == "__main__":
    seed(Path(sys.argv[1])) if sys.argv[1:] else main()
