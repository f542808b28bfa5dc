"""Response mutants and built-in faults, in a real browser."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import tomlkit
from FeatureCrawl.browser.executable import find_browser
from FeatureCrawl.runner.packaged_files import generic_files
from robot.api import ExecutionResult
from support.crawling import ROOT, run, write_config
from support.site import Reply, Site, document

POLICY = {"Content-Security-Policy": "default-src 'none'; script-src 'self'"}
DRAW = """const page = document.createElement("main");
page.textContent = "Größe " + location.hash;
setTimeout(() => document.body.replaceChildren(...document.querySelectorAll("nav"), page), 20);
"""
SUITE = """*** Settings ***
Library    Browser
Library    FeatureCrawl

*** Test Cases ***
Shows The Size
    New Browser    executablePath=%{BROWSER}
    New Page    %{SITE}/open
    Check Page Health
    Get Text    main    contains    Größe
"""


def mutate(config, *options, **env):
    done = run("featurecrawl", "mutate", "--out", "out", *options, cwd=config.parent, **env)
    path = config.parent / "out/mutation_report.json"
    assert path.exists(), done.said
    report = json.loads(path.read_text(encoding="utf-8"))
    return done, report, {mutant["name"]: mutant for mutant in report["mutants"]}


@pytest.fixture(scope="module")
def site():
    """Pages that a cached script draws under a strict policy. Three of them are hash routes."""
    with Site(users=["editor"]) as site:
        script = '<script src="/draw.js"></script>'
        cached = {"Cache-Control": "max-age=600"}
        site.route("/draw.js", Reply(DRAW, headers=cached, kind="text/javascript; charset=utf-8"), public=True)
        site.route("/app", lambda asked: Reply(site.framed(asked, script), headers=POLICY))
        site.route("/open", Reply(document(script), headers=POLICY), public=True)
        for name in "abc":
            site.link(f"/app#/{name}")
        yield site


@pytest.fixture(scope="module")
def listed(site, tmp_path_factory):
    def mutant(name, url, find, replace, **more):
        catcher = {"caught_by": "editor:*:*:js_error", "case": "page"}
        return {"name": name, "url": url, "find": find, "replace": replace, **catcher, **more}

    config = write_config(tmp_path_factory.mktemp("listed"), site)
    own = {"case": "own", "caught_by": "Shows The Size", "shows": "should contain 'Größe'"}
    mutants = [
        mutant("killed", "/dr*.js", ", 20);", ", 20); missing();"),
        mutant("moved", "/draw.js", "no such text", ""),
        mutant("elsewhere", "/other.js", "page", ""),
        mutant("syntax", "/draw.js", ", 20);", ", 20"),
        mutant("own suite", "/draw.js", "Größe", "Size", **own),
    ]
    cases = {"page": {"persona": "editor", "only": "/app#/a"}, "own": {"suite": "own.robot"}}
    (config.parent / "own.robot").write_text(SUITE, encoding="utf-8")
    (config.parent / "engineering").mkdir()
    text = tomlkit.dumps({"cases": cases, "mutant": mutants})
    (config.parent / "engineering/mutants.toml").write_text(text, encoding="utf-8")
    return config.parent / "out", *mutate(config, SITE=site.url, BROWSER=find_browser() or "")


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("killed", "killed"),
        ("moved", "not_injected"),
        ("elsewhere", "not_reached"),
        ("syntax", "invalid"),
        ("own suite", "killed"),
    ],
)
def test_outcome_of_a_response_mutant(listed, name, outcome):
    _, done, _, mutants = listed
    assert (mutants[name]["kind"], mutants[name]["outcome"]) == ("response", outcome), done.said


def test_the_campaign_goes_on_after_a_miss_and_keeps_each_runs_files(listed):
    out, done, report, mutants = listed
    assert (done.code, report["complete"], report["passed"]) == (1, True, False)
    assert [baseline["passed"] for baseline in report["baselines"]] == [True, True]
    assert mutants["killed"]["caughtBy"].endswith(":js_error")
    assert "*" not in mutants["killed"]["caughtBy"]
    assert (out / mutants["killed"]["log"]).name == "log.html"
    assert (out / mutants["killed"]["screenshots"][0]).is_file()


@pytest.fixture(scope="module")
def builtin(site, tmp_path_factory):
    config = write_config(
        tmp_path_factory.mktemp("builtin"),
        site,
        personas={"editor": {"never_sees": ["Project Borealis"]}},
        signals={"error_panel": "#app .alert[role=alert]"},
        ignore=[{"check": "request_failed", "reason": "the network is poor"}],
    )
    return mutate(config, "--builtin")


def test_builtin_faults_are_caught_unless_the_config_ignores_them(builtin):
    done, _, mutants = builtin
    assert len(mutants) == 17
    missed = {name: (one["outcome"], one["detail"]) for name, one in mutants.items() if one["outcome"] != "killed"}
    assert missed == {"request_failed": ("survived", "it is ignored: the network is poor")}
    assert done.code == 1


def test_builtin_faults_share_runs_and_send_the_server_nothing_new(builtin, site):
    assert len({mutant["log"] for mutant in builtin[2].values()}) == 3
    assert {asked.path for asked in site.log if asked.method != "GET"} == {"/login"}
    assert not [asked for asked in site.log if asked.path == "/app" and asked.query]


def test_each_occurrence_of_a_pattern_is_taken_out_and_judged_by_since(tmp_path):
    source = shutil.copyfile(Path(__file__).with_name("guarded.py"), tmp_path / "app.py").read_text()
    server = {"command": ["{python}", "app.py", "{port}", str(ROOT / "tests")]}
    config = write_config(tmp_path, SimpleNamespace(url="http://127.0.0.1:1", users=["root", "editor"]), server=server)
    for name, path in generic_files().items():
        if "3_journeys" not in name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, tmp_path / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        assert run("git", *identity, *command, cwd=tmp_path).code == 0
    done, report, mutants = mutate(config, "--pattern", "@root_only")
    noticed, unnoticed = (f"app.py:{at}" for at, line in enumerate(source.split("\n"), 1) if line.startswith("@root"))
    assert (mutants[noticed]["outcome"], mutants[noticed]["caughtBy"]) == ("killed", "editor:/users:oracle:no_grant")
    assert (done.code, report["unnoticed"]) == (1, [unnoticed]), done.said
    assert f"Nothing would notice the loss of these checks:\n- {unnoticed}\n" in done.said
    assert (tmp_path / "app.py").read_text() == source
    tests = ExecutionResult((tmp_path / "out" / mutants[unnoticed]["log"]).with_name("output.xml")).suite.all_tests
    assert {test.name for test in tests if test.tags.match("walkANDpersona:*")} == {"root: /orders", "editor: /orders"}
