import json
import os
import signal
import ssl
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from FeatureCrawl.adapters import Minted
from FeatureCrawl.config import Options
from FeatureCrawl.environment.client import join_stage
from FeatureCrawl.environment.http import get
from FeatureCrawl.environment.lock import hold_lock
from FeatureCrawl.environment.processes import Identity
from FeatureCrawl.environment.server import check_trusted
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.robot.workers import STAGE_OWNER
from support.crawling import ROOT, run

on_sqlite = pytest.mark.parametrize("unbuilt", ["sqlite"], indirect=True)

ADAPTER = """
from FeatureCrawl.adapters import Adapter

class Tiny(Adapter):
    def cast(self, passwords):
        return [("users", {"id": 9002, "name": "guest", "seen": str(len(dict(passwords)))})]

    def end_session(self, session):
        self.database.execute("DELETE FROM sessions WHERE token = :id", session.cookies)
"""


def server_of(project, url):
    return Identity.of(json.loads(get(project.config, f"{url}/health").body)["pid"])


def owner_of(project):
    return Identity(**json.loads((project.out / "stage_started.json").read_text())["owner"])


def test_workers_share_one_stage_and_leave_the_database_as_it_was(project):
    before = project.dump()
    project.new_record(project.out)
    workers = [project.spawn(runner=os.getpid()) for _ in range(2)]
    first, second = (worker.said() for worker in workers)
    assert (first["url"], first["passwords"]) == (second["url"], second["passwords"])
    assert list(first["passwords"]) == ["editor"]
    password, server = first["passwords"]["editor"], server_of(project, first["url"])
    assert project.sql("SELECT password FROM users WHERE id = 9001") == [(password,)]
    assert Path(first["private"]).stat().st_mode & 0o777 == 0o700
    get(project.config, f"{first['url']}/?password={password}")
    project.sql("INSERT INTO sessions VALUES ('a', 9001), ('b', 1)", "UPDATE users SET seen = 'now'")
    for worker in workers:
        worker.communicate()
    run, log = project.recorded(), (project.out / "server.log").read_text()
    assert (run.findings, run.problems, project.dump()) == ((), (), before)
    assert not server.alive() and not Path(first["private"]).exists()
    assert "password=***" in log and (project.url.startswith("sqlite") or "***@127.0.0.1" in log)
    assert project.sql("INSERT INTO users (name) VALUES ('next')", "SELECT max(id) FROM users") == [(9002,)]


def test_a_lost_cast_row_and_a_write_by_the_walk_are_each_found_once(project):
    before, stage = project.dump(), project.join()
    assert stage.proven and stage.owns_server and stage.server_alive()
    project.sql(
        "DELETE FROM notes WHERE id = 9001", "UPDATE tags SET id = 'n'", "UPDATE users SET name = 'x' WHERE id = 1"
    )
    stage.release()
    stage.release()
    findings = project.recorded().findings
    assert [one.id for one in findings] == [
        "stage:cast:teardown:sweep",
        "stage:tags:teardown:walk_wrote",
        "stage:users:teardown:walk_wrote",
    ]
    assert [one.detail.split()[0] for one in findings[1:]] == ['"tags"', '"users.name"']
    assert "notes 9001" in findings[0].detail
    assert project.dump() == before


def test_on_a_running_server_only_the_cast_and_minted_sessions_go(project):
    (project.folder / "tiny_adapter.py").write_text(ADAPTER)
    (project.folder / "cast.sql").write_bytes(
        "\ufeffBEGIN;\r\nINSERT INTO users (name, password, seen) VALUES ('editor', '{hash:editor}', 'é; :a 5%');\r\n"
        "INSERT INTO notes (body) VALUES ('cast');\r\nCOMMIT;\r\n-- the end".encode()
    )
    (project.folder / "hashing").mkdir()
    (project.folder / "hashing/own.py").write_text("from string import capwords")
    database = {"cast": "cast.sql", "fingerprint": None, "password_hasher": "hashing/own.py:capwords"}
    project.configure(app={"adapter": "tiny_adapter.py:Tiny"}, database=database)
    before, stage = project.dump(), project.join(url=project.serve())
    assert (stage.proven, stage.owns_server, list(stage.passwords)) == (False, False, ["editor"])
    assert stage.database.select("users", {"password": stage.passwords["editor"]})[0]["seen"] == "é; :a 5%"
    project.sql(
        "INSERT INTO sessions VALUES ('minted', 1), ('of the cast', 9002)",
        "INSERT INTO history (note_id) VALUES (2)",
        "INSERT INTO tags VALUES ('theirs', 1)",
    )
    stage.keep_session(Minted(cookies={"id": "minted"}))
    stage.release()
    run = project.recorded()
    assert (run.findings, run.problems, [one.url for one in run.skipped]) == ((), (), ["table tags"])
    assert project.dump() != before
    project.sql("DELETE FROM tags WHERE id = 'theirs'")
    assert project.dump() == before


def test_a_server_on_another_database_is_refused_before_any_write(project):
    before = project.dump()
    with pytest.raises(CrawlError, match="does not use the suite database"):
        project.join(url=project.serve("another token"))
    assert project.dump() == before
    assert project.sql("INSERT INTO users (name) VALUES ('next')", "SELECT max(id) FROM users") == [(3,)]


@on_sqlite
@pytest.mark.parametrize(
    ("cast", "message"),
    [
        ("[[users]]\nname = 'a'", "Nothing can prove"),
        ("[[users]]\nid = 1\nname = 'a'", "row in 'users' was refused"),
        ("[[users]]\nname = '{password:editr}'", "did you mean 'editor'"),
    ],
)
def test_a_cast_that_cannot_be_used_leaves_nothing(project, cast, message):
    (project.folder / "cast.toml").write_text(cast)
    project.configure(database={"fingerprint": None})
    before = project.dump()
    with pytest.raises(CrawlError, match=message):
        project.join(url=project.serve())
    assert project.dump() == before


def test_of_two_runs_started_together_exactly_one_goes_on(project):
    runners = [project.spawn("one"), project.spawn("two")]
    errors = [runner.said().get("error") for runner in runners]
    assert errors.count(None) == 1
    assert f"pid {runners[errors.index(None)].pid}" in next(filter(None, errors))


@on_sqlite
@pytest.mark.parametrize("under_one_lock", [False, True])
def test_the_command_refuses_a_database_in_use_before_it_starts_a_worker(project, under_one_lock):
    with hold_lock(project.config) if under_one_lock else nullcontext():
        stage = project.join()
        second = run("featurecrawl", "run", "--out", "second", cwd=project.folder)
        stage.release()
    assert (second.code, second.said.count("\n"), "in use by a crawl" in second.said) == (2, 1, True), second.said
    assert [path.name for path in (project.folder / "second").iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize(
    ("unbuilt", "holder"),
    [("postgresql", "on another machine"), ("mariadb", "that connects from")],
    indirect=["unbuilt"],
)
def test_a_run_on_another_machine_holds_the_database_too(project, holder):
    with project.open().door() as engine:
        assert engine.claim("a crawl on another machine") is None
    with pytest.raises(CrawlError, match=f"in use by a crawl {holder}"):
        project.join()


@on_sqlite
def test_the_lock_is_inherited_but_runs_under_it_do_not_overlap(project):
    project.configure(app={"url": project.serve(project.open().token)}, server=None)
    lock = [sys.executable, "-m", "FeatureCrawl", "lock", "--config", project.config.path, "--"]
    with hold_lock(project.config, "the other suite"):
        stranger = project.spawn("stranger", prefix=["env", "-u", "FEATURECRAWL_LOCK"])
        assert "in use by the other suite" in stranger.said()["error"]
        stage = project.join()
        assert "in use by a crawl" in project.spawn("second").said()["error"]
        stage.release()
    under = project.spawn(prefix=lock)
    assert "url" in under.said()
    under.communicate()
    assert subprocess.run([*lock, "sh", "-c", "exit 7"]).returncode == 7


@pytest.mark.parametrize(
    ("unbuilt", "victim"), [("sqlite", "runner"), ("postgresql", "runner"), ("sqlite", "owner")], indirect=["unbuilt"]
)
def test_when_the_run_is_stopped_the_stage_is_cleaned_and_the_report_written(project, victim):
    before, runner = project.dump(), project.spawn()
    said = runner.said()
    owner, ours = owner_of(project), [server_of(project, said["url"]), Identity.of(said["browser"])]
    project.sql("UPDATE notes SET body = 'half a journey'")
    os.kill(*((runner.pid, signal.SIGKILL) if victim == "runner" else (owner.pid, signal.SIGTERM)))
    assert owner.wait(30)
    report = json.loads((project.out / "crawl_report.json").read_text())
    assert (report["verdict"], report["findings"], project.dump()) == ("incomplete", [], before)
    assert "stopped" in " ".join(report["reasons"])
    assert not any(process.alive() for process in ours)


@pytest.mark.parametrize(
    ("unbuilt", "owner_too"),
    [("sqlite", True), ("postgresql", True), ("mariadb", True), ("sqlite", False)],
    indirect=["unbuilt"],
)
def test_after_kill_9_the_next_run_just_works(project, owner_too):
    before, runner = project.dump(), project.spawn()
    said = runner.said()
    left = [server_of(project, said["url"]), Identity.of(said["browser"])]
    project.sql("UPDATE notes SET body = 'half a journey', file = NULL", "INSERT INTO sessions VALUES ('a', 9001)")
    if owner_too:
        os.kill(owner_of(project).pid, signal.SIGKILL)
    runner.kill()
    runner.wait()
    stage = project.join()
    assert not any(process.alive() for process in left) and not Path(said["private"]).exists()
    stage.release()
    run = project.recorded()
    assert (run.findings, run.problems, project.dump()) == ((), (), before)


@pytest.mark.parametrize(("victim", "reason"), [("server", "ended by signal 9"), ("owner", "the database died")])
def test_a_death_in_mid_run_is_one_fatal_problem(looking, victim, reason):
    stage = looking.join()
    dying = server_of(looking, stage.url) if victim == "server" else owner_of(looking)
    os.kill(dying.pid, signal.SIGKILL)
    assert dying.wait(10)
    stage.release()
    (problem,) = looking.recorded().problems
    assert problem.fatal and reason in problem.reason
    assert not stage.server_alive()


def test_a_worker_does_other_work_while_the_stage_comes_up(looking):
    app = looking.tables["server"]["command"]
    gate = 'while [ ! -e go ]; do sleep 0.02; done; exec "$@"'
    config = looking.configure(server={"command": ["sh", "-c", gate, "sh", *app], "start_seconds": 20})
    looking.new_record(out := looking.out)
    stage = join_stage(config, Options(), out, out, os.getpid(), STAGE_OWNER, (looking.folder / "go").touch)
    assert stage.server_alive()
    stage.release()


def test_every_worker_hears_why_the_server_did_not_start(looking):
    looking.configure(server={"command": ["sh", "-c", "echo x >> starts; echo no licence; exit 3", "{port}"]})
    looking.new_record(looking.out)
    first, second = (looking.spawn(runner=os.getpid()).said()["error"] for _ in range(2))
    assert first == second and "code 3 (no licence)" in first
    assert (looking.folder / "starts").read_text() == "x\n"


def test_a_silent_application_is_refused_but_an_audit_asks_and_opens_nothing(looking):
    url = looking.serve()
    looking.stack.close()
    with pytest.raises(CrawlError, match="does not answer"):
        looking.join(url=url)
    looking.configure(database={"url": "sqlite:///missing"})
    stage = looking.join(url=url, audit=True)
    assert (stage.url, stage.database, stage.owns_server) == (url, None, False)


def test_only_loopback_and_trusted_hosts_are_crawled(looking):
    with pytest.raises(CrawlError, match=r"app\.trusted_hosts"):
        check_trusted(looking.config, "http://127.0.0.1.example.test")
    check_trusted(looking.configure(app={"trusted_hosts": ["Web.test"]}), "http://web.test:8000")


def test_get_follows_nothing_and_keeps_credentials_to_the_application(looking, monkeypatch):
    url, other = looking.serve(), looking.serve("the proxy")
    for name, value in {"STAGE_KEY": "a key", "STAGE_LOGIN": "me:secret", "http_proxy": other, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
    config = looking.configure(app={"headers_env": {"X-Key": "STAGE_KEY"}, "basic_auth_env": "STAGE_LOGIN"})
    answer = get(config, f"{url}/")
    said = json.loads(answer.body)
    assert (answer.status, answer.headers["location"], said["fingerprint"]) == (302, "/elsewhere", "")
    assert (said["headers"]["X-Key"], said["headers"]["Authorization"]) == ("a key", "Basic bWU6c2VjcmV0")
    assert not {"X-Key", "Authorization"} & json.loads(get(config, other, base=url).body)["headers"].keys()


def test_a_self_signed_certificate_names_the_setting(looking):
    pem = looking.folder / "self.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", pem]
    subprocess.run(["openssl", "req", "-x509", *key, "-subj", "/CN=x", "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    url = looking.serve(tls=tls)
    with pytest.raises(CrawlError, match=r"app\.insecure_tls"):
        looking.join(url=url)
    assert get(looking.configure(app={"insecure_tls": True}), f"{url}/health").status == 200


def test_a_reused_pid_is_not_the_same_process():
    me = Identity.of(os.getpid())
    assert me.alive() and not Identity(me.pid, me.started - 0.02).alive()


def test_a_private_cluster_stops_on_sigterm():
    code = (
        "import psutil, time; from support.private_cluster import private_cluster\n"
        "with private_cluster():\n print(psutil.Process().children()[0].pid, flush=True)\n"
        " while True: time.sleep(0.05)"  # signal.pause() would miss a signal that comes just before it.
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT / "tests", stdout=subprocess.PIPE) as owner:
        cluster = Identity.of(int(owner.stdout.readline()))
        assert cluster.process().name() == "postgres"
        owner.terminate()
    assert not cluster.alive()
