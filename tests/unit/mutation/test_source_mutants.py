"""Source mutants through the real command, in a git repository, with a test command that needs no browser."""

import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
import tomlkit
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation.source import Store
from support.crawling import PASSWORD, environment, run

SOURCE = "\ufeff# Größe\r\nLIMIT = 1\r\nSPARE = 1\r\n".encode()
CHECK = """import os, sys, time, app
print(os.environ["CRAWL_PASSWORD"])
if app.LIMIT == 3:
    with open("waiting.tmp", "w") as note:
        note.write(str(os.getpid()))
    os.rename("waiting.tmp", "waiting")
    time.sleep(60)
sys.exit({1: 0, 2: "wrong limit"}.get(app.LIMIT, "something else"))
"""
MUTANTS = {
    "killed": ("LIMIT = 1", "LIMIT = 2"),
    "lines": ("LIMIT = 1\nSPARE", "LIMIT = 2\nSPARE"),
    "survives": ("SPARE = 1", "SPARE = 2"),
    "moved": ("MAXIMUM", "x"),
    "twice": ("= 1", "= 2"),
    "syntax": ("LIMIT = 1", "LIMIT = ("),
    "other": ("LIMIT = 1", "LIMIT = 4"),
}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


def make_project(folder):
    def mutant(name, find, replace, case="check"):
        return {"name": name, "file": "app.py", "find": find, "replace": replace, "case": case, "shows": "wrong limit"}

    check = ["{python}", "-S", "check.py"]
    cases = {"check": {"command": check}, "patient": {"command": check}, "hasty": {"command": check, "seconds": 2}}
    cases["failing"] = {"command": ["{python}", "-S", "-c", "raise SystemExit('wrong limit')"]}
    mutants = [mutant(name, *change) for name, change in MUTANTS.items()]
    mutants += [mutant(case, "LIMIT = 1", "LIMIT = 3", case) for case in ("patient", "hasty", "failing")]
    (folder / "engineering").mkdir()
    (folder / "engineering/mutants.toml").write_text(tomlkit.dumps({"cases": cases, "mutant": mutants}))
    (folder / "featurecrawl.toml").write_text(
        '[app]\nurl = "http://127.0.0.1:1"\n[personas.ed]\nusername = "ed"\npassword_env = "CRAWL_PASSWORD"\n'
    )
    (folder / "app.py").write_bytes(SOURCE)
    (folder / "app.py").chmod(0o755)
    (folder / "check.py").write_text(CHECK)
    (folder / ".gitignore").write_text("out/\nwaiting*\n__pycache__/\n")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(folder, *command)
    return folder


def mutate(*cases):
    return [sys.executable, "-m", "FeatureCrawl", "mutate", "--out", "out", *(f"--case={case}" for case in cases)]


def report_in(folder):
    return json.loads((folder / "out/mutation_report.json").read_text())


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path)


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("campaign"))
    return folder, run(*mutate("check", "hasty", "failing"), cwd=folder)


@contextmanager
def waiting_campaign(project):
    """A campaign whose mutant is in the file, and its test command."""
    with subprocess.Popen(mutate("patient"), cwd=project, env=environment(), stderr=subprocess.PIPE) as process:
        while not (project / "waiting").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        assert b"LIMIT = 3" in (project / "app.py").read_bytes()
        command = psutil.Process(int((project / "waiting").read_text()))
        try:
            yield process, command
        finally:
            process.kill()
            if command.is_running():
                command.kill()


@pytest.mark.parametrize(
    ("name", "outcome", "detail"),
    [
        ("killed", "killed", ""),
        ("lines", "killed", ""),
        ("survives", "survived", "nothing noticed"),
        ("moved", "not_injected", "0 times, not 1"),
        ("twice", "not_injected", "2 times, not 1"),
        ("syntax", "invalid", "a syntax error"),
        ("other", "invalid", "something else"),
        ("hasty", "invalid", "a time-out"),
        ("failing", "invalid", "its baseline failed"),
    ],
)
def test_outcome(campaign, name, outcome, detail):
    mutant = next(one for one in report_in(campaign[0])["mutants"] if one["name"] == name)
    assert (mutant["kind"], mutant["outcome"]) == ("source", outcome)
    assert detail in mutant["detail"]


def test_a_miss_fails_the_campaign_and_the_tree_is_clean(campaign):
    folder, done = campaign
    assert done.code == 1
    assert "2 of 9 killed" in done.said
    assert (folder / "app.py").read_bytes() == SOURCE
    assert git(folder, "status", "--porcelain") == b""
    assert [one["passed"] for one in report_in(folder)["baselines"]] == [True, True, False]


def test_a_commands_log_is_kept_without_secrets(campaign):
    log = (campaign[0] / "out" / report_in(campaign[0])["mutants"][0]["log"]).read_text()
    assert "wrong limit" in log
    assert PASSWORD not in log


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_restores_the_file_and_ends_the_command(project, number):
    with waiting_campaign(project) as (process, command):
        process.send_signal(number)
        assert process.wait(20) == 2
        assert not command.is_running()
    assert (project / "app.py").read_bytes() == SOURCE
    assert (report_in(project)["complete"], report_in(project)["passed"]) == (False, False)


def test_the_next_campaign_restores_what_a_killed_one_left(project):
    with waiting_campaign(project):
        assert Store(project).recover() is None
        with pytest.raises(CrawlError, match="Another campaign"), Store(project).held():
            pass
    assert b"LIMIT = 3" in (project / "app.py").read_bytes()
    done = run(*mutate("killed"), cwd=project)
    assert done.code == 0, done.said
    assert "Restored" in done.said
    assert git(project, "status", "--porcelain") == b""


def test_an_exception_restores_the_file(project):
    store = Store(project)
    with pytest.raises(ZeroDivisionError), store.held(), store.changed(project / "app.py", b"changed"):
        assert (project / "app.py").read_bytes() == b"changed"
        raise ZeroDivisionError
    assert git(project, "status", "--porcelain") == b""


def test_a_file_that_was_edited_meanwhile_is_left_and_its_original_named(project):
    store = Store(project)
    with pytest.raises(CrawlError, match="was edited") as error, store.held(), store.changed(project / "app.py", b"x"):
        (project / "app.py").write_bytes(b"my work")
    assert (project / "app.py").read_bytes() == b"my work"
    assert (project / str(error.value).rpartition("original, ")[2].removesuffix(".")).read_bytes() == SOURCE


def test_a_dirty_file_is_refused_before_any_run(project):
    (project / "app.py").write_bytes(SOURCE + b"# my work")
    done = run(*mutate(), cwd=project)
    assert (done.code, done.said.count("\n")) == (2, 1)
    assert "uncommitted changes" in done.said
    assert (project / "app.py").read_bytes().endswith(b"# my work")


def test_an_untracked_or_only_staged_file_is_refused(project):
    (project / "new.py").touch()
    with pytest.raises(CrawlError, match="not tracked"):
        Store(project).require_clean(project / "new.py")
    (project / "app.py").write_text("x = 1")
    git(project, "add", "app.py")
    with pytest.raises(CrawlError, match="uncommitted"):
        Store(project).require_clean(project / "app.py")
