"""The demo as a whole, on a database of the test's own."""

import shutil
import socket
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing, suppress

import pytest
from support.crawling import ROOT, crawl, environment, run

KNOWN = {"editor:photographs:edit:component_readonly:condition"}


@pytest.fixture
def demo(tmp_path):
    for name in ("examples/archive", "suites", "resources", "engineering"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("var", "__pycache__"))
    shutil.copy(ROOT / "featurecrawl.toml", tmp_path)
    return tmp_path


def rows(path, but=()):
    with closing(sqlite3.connect(path)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        kept = set(tables) - {"sqlite_sequence", *but}
        return {name: sorted(map(repr, database.execute(f'SELECT * FROM "{name}"'))) for name in kept}


def test_bare_robot_is_green_and_leaves_the_database_as_it_was(demo):
    assert run("featurecrawl", "db", "setup", cwd=demo).code == 0
    before = rows(database := demo / "examples/archive/var/archive_test.sqlite")
    done = run("robot", "suites/", cwd=demo)
    assert done.code == 0, done.said
    assert done.ids == KNOWN
    assert "27 passed" in done.said
    assert rows(database) == before


def test_a_write_that_the_server_accepts_from_anyone_is_caught_and_undone(demo):
    web = demo / "examples/archive/archive/web.py"
    web.write_text(web.read_text().replace("if not access.may_write(action, body):", "if False:"))
    assert run("featurecrawl", "db", "setup", cwd=demo).code == 0
    before = rows(database := demo / "examples/archive/var/archive_test.sqlite")
    done = crawl(demo / "featurecrawl.toml", "--journey", "admin_grant_propagates")
    assert done.ids == {"editor:journey:admin_grant_propagates:api_write"}
    assert rows(database) == before


def test_an_audit_reaches_every_section_and_changes_only_sessions(demo):
    database = demo / "staging.sqlite"
    secrets = {"ARCHIVE_DATABASE_URL": f"sqlite:///{database}", "ARCHIVE_PASSWORD": "audit-pass-5512"}
    assert run(sys.executable, "examples/archive/seed.py", "--with-users", cwd=demo, **secrets).code == 0
    before = rows(database)
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{(port := free.getsockname()[1])}"
    with (demo / "featurecrawl.toml").open("a") as config:
        config.write("\n[audit]\nrequests_per_second = 500\n")
    command = [sys.executable, "examples/archive/server.py", "--port", str(port)]
    with subprocess.Popen(command, cwd=demo, env=environment(**secrets), stderr=subprocess.DEVNULL) as server:
        try:
            wait_until_up(server, url)
            audit = [
                "--audit",
                "--i-know-this-is-staging",
                "--url",
                url,
                "--entity",
                "archive-demo",
                "--as",
                "admin,editor",
            ]
            done = crawl(demo / "featurecrawl.toml", *audit, **secrets)
        finally:
            server.terminate()
    assert done.code == 1, done.said
    assert {one["check"] for one in done.report["findings"]} == {"component_readonly:condition"}
    assert {one["url"].split("/")[4] for one in done.report["pages"] if one["persona"] == "editor"} >= {
        "letters",
        "photographs",
        "maps",
        "accessions",
        "recovery",
        "account",
    }
    assert rows(database) == before
    assert not (demo / "examples/archive/var").exists()


def wait_until_up(server, url):
    while server.poll() is None:
        with suppress(OSError), urllib.request.urlopen(f"{url}/health"):
            return
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.05)
    pytest.fail("The demo's server did not start.")
