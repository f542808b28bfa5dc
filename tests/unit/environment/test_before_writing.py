"""What must hold, and what is said, before the first write."""

import hashlib
import os
import secrets
import signal
from contextlib import contextmanager

import pytest
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.messages import STARTED, Started, receive
from FeatureCrawl.environment.outside_keys import outside_keys
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.errors import CrawlError

on_sqlite = pytest.mark.parametrize("unbuilt", ["sqlite"], indirect=True)


def login(project, knows, *writes):
    """A login that lets in whom the query `knows`, and runs the `writes`."""

    @contextmanager
    def log_in(_, username):
        token = f"a1{secrets.token_hex(15)}"
        values = {"name": username, "token": token, "hash": hashlib.sha256(token.encode()).hexdigest()}
        if not project.sql(knows.format(**values)):
            raise CrawlError("Wrong password.")
        project.sql(*(write.format(**values) for write in writes), "SELECT 1")
        yield str({"cookies": [{"name": "sid", "value": f"s%3A{token}.signature"}]})

    return log_in


def unproven(project, **options):
    project.configure(
        database={"fingerprint": None, "cast": None}, personas={"root": {"username": "root", "password_env": "PW"}}
    )
    return project.join(reach=options.pop("reach", "writes"), **options)


HERE = "SELECT 1 FROM users WHERE name = '{name}'"
ELSEWHERE = "SELECT 1 WHERE '{name}' = 'root'"
STAMP = "UPDATE users SET seen = '{hash} now' WHERE id = 1"
LOGINS = {
    "a session row": (ELSEWHERE, ["INSERT INTO sessions VALUES ('{token}', 1)"], ["sessions"]),
    "a hashed session": (ELSEWHERE, ["UPDATE users SET seen = '{hash}' WHERE id = 1"], ["users.seen"]),
    "only a time": (HERE, [STAMP], ["users.seen"]),
    "no row": (HERE, [], []),
}


@pytest.mark.parametrize(
    ("unbuilt", "kind"),
    [*(("sqlite", kind) for kind in LOGINS), ("postgresql", "only a time"), ("mariadb", "only a time")],
    indirect=["unbuilt"],
)
def test_a_login_proves_the_server_without_a_cast(project, kind):
    knows, writes, written = LOGINS[kind]
    before, stage = project.dump(), unproven(project)
    with pytest.raises(CrawlError, match="no write is sent"):
        stage.begin_writes()
    stage.prove(login(project, knows, *writes))
    assert stage.begin_writes() and project.sql("SELECT name FROM users WHERE id = 1") == [("root",)]
    stage.release()
    run = project.recorded()
    assert (run.findings, run.problems, project.dump()) == ((), (), before)
    assert [entry.key for entry in run.changed_by_looking] == written


@on_sqlite
@pytest.mark.parametrize(
    ("knows", "writes"),
    [(ELSEWHERE, [STAMP]), ("SELECT 1", [])],
    ids=["something else writes the user's row", "any name is let in"],
)
def test_a_server_on_another_database_is_not_proven(project, knows, writes):
    before, stage = project.dump(), unproven(project)
    with pytest.raises(CrawlError, match="did not show that the server"):
        stage.prove(login(project, knows, *writes))
    assert not stage.proven
    stage.release()
    assert project.dump() == before


@on_sqlite
def test_a_run_that_only_looks_renames_no_user_of_a_running_server(project):
    stage = unproven(project, url=project.serve(), reach="menu")
    with pytest.raises(CrawlError, match=r"database\.fingerprint"):
        stage.prove(login(project, HERE))


def test_a_run_that_only_looks_finishes_the_undoing_of_a_killed_one(project):
    before, url = project.dump(), project.serve(project.open().token)
    project.join(url=url, reach="writes")
    project.sql("DELETE FROM notes WHERE id = 1")
    owner = receive(project.out / STARTED, Started).owner
    os.kill(owner.pid, signal.SIGKILL)
    assert owner.wait(10)
    project.join(url=url, reach="menu").release()
    assert project.dump() == before


def test_keys_are_known_by_name_or_by_value():
    named = "AWS_SECRET_ACCESS_KEY EMAIL_HOST_PASSWORD MAILER_DSN S3_ACCESS_KEY STRIPE_SECRET_KEY smtp_host"
    harmless = "SECRET_KEY MAIL GIT_AUTHOR_EMAIL AWS_REGION CRAWL_PASSWORD DATABASE_URL SESSION_KEY WORKSPACES_TOKEN"
    environment = dict.fromkeys(f"{named} {harmless} PAYPAL_SECRET".split(), "x") | {
        "A": "sk_live_1",
        "MAILGUN_KEY": "",
    }
    assert outside_keys(environment, {"PAYPAL_SECRET"}) == ["A", *named.split()]


@on_sqlite
def test_keys_and_a_write_at_start_up_are_announced(project, monkeypatch):
    monkeypatch.setenv("STRIPE_SECRET_KEY", "hush-hush")
    path = project.open().location.path
    writes = f"import sqlite3; sqlite3.connect('{path}').executescript('DELETE FROM tags')"
    command = ["sh", "-c", '"$1" -c "$0" && exec "$@"', writes, *project.tables["server"]["command"]]
    project.configure(server={"command": command})
    keys, start_up = project.join(reach="writes").notices
    assert "STRIPE_SECRET_KEY" in keys and "hush" not in keys
    assert start_up == 'The server changed "tags" as it started, and that stays.'
    assert {notice.text for notice in project.recorded().notices} == {keys, start_up}


@on_sqlite
def test_where_rows_name_files_that_nothing_keeps_only_a_creation_may_upload(project):
    created, edited = Change("notes", (2,), None, {"body": "a"}), Change("notes", (1,), {"body": "a"}, {"body": "b"})
    stage = project.join(reach="writes")
    assert stage.may_upload([edited])
    stage.release()
    project.sql("UPDATE notes SET body = 'scans/deed.pdf'")
    stage = project.join(reach="writes")
    assert [stage.may_upload(changes) for changes in ([], [created], [created, edited])] == [False, True, False]
    assert any('Rows of "notes" name stored files' in notice for notice in stage.notices)


@on_sqlite
def test_a_replaced_upload_comes_back_with_its_row(project):
    (scans := project.folder / "media" / "scans").mkdir(parents=True)
    (scans / "deed.pdf").write_text("the deed")
    project.configure(database={"files": ["media"]})
    with project.staying() as database:
        outer = Snapshot.take(database)
        (scans / "deed.pdf").rename(scans / "made.pdf")
        inner = outer.again()
        (scans / "made.pdf").write_text("overwritten")
        inner.restore()
        assert {path.name: path.read_text() for path in scans.iterdir()} == {"made.pdf": "the deed"}
        outer.restore()
        assert (scans / "deed.pdf").read_text() == "the deed"
        (scans / "deed.pdf").unlink()
    assert (scans / "deed.pdf").read_text() == "the deed"


@on_sqlite
@pytest.mark.parametrize(
    ("folder", "words"), [(".", "holds the config"), ("var", "or the database"), ("x", "no folder")]
)
def test_only_a_folder_of_uploads_is_kept(project, folder, words):
    project.configure(database={"files": [folder]})
    with pytest.raises(CrawlError, match=words), project.staying():
        pass
