import shutil

import pytest
from click.testing import CliRunner
from FeatureCrawl.cli import main
from support.crawling import ROOT

CONFIG = """[app]
url = "http://127.0.0.1:8000"
[personas.root]
username = "root"
unrestricted = true
[personas.editor]
username = "editor"
tools = ["export"]
"""
SUITE = """*** Test Cases ***
Export
    [Tags]    journey
    Start Journey    editor
Print
    [Tags]    journey    pending
    Journey Is Pending    No printer.
Verdict
    [Tags]    verdict
    Await The Verdict
"""
KNOWN = '[[known]]\nid = "editor:orders:list:blank"\nreason = "Old"\n'
FILES = {
    "featurecrawl.toml": CONFIG,
    "suites/all.robot": SUITE,
    "engineering/tools.toml": '[tools.export]\njourney = "export"\n',
    "engineering/known_findings.toml": KNOWN,
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return CliRunner().invoke(main, ["check", "--config", str(folder / "featurecrawl.toml")], catch_exceptions=False)


def test_a_sound_project_passes(tmp_path):
    done = check(tmp_path, FILES)
    assert done.exit_code == 0
    assert "2 personas, 1 journey and 1 pending, 1 listed finding, 1 tool" in done.output


def test_the_demo_passes_with_no_database_browser_or_password(tmp_path, monkeypatch):
    for name in ("suites", "engineering", "examples/archive"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("var"))
    monkeypatch.setenv("FEATURECRAWL_BROWSER", "none")
    done = check(tmp_path, {"featurecrawl.toml": (ROOT / "featurecrawl.toml").read_text()})
    assert done.exit_code == 0, done.output
    assert not (tmp_path / "examples/archive/var").exists()

    ledger = (ROOT / "engineering/tools.toml").read_text().replace("tools.integrity", "tools.integrty")
    said = check(tmp_path, {"engineering/tools.toml": ledger}).output
    assert "The tool 'integrity' is not in tools.toml" in said
    assert "'integrty', which is no tool of the application; did you mean 'integrity'?" in said


@pytest.mark.parametrize(
    ("name", "old", "new", "code", "words"),
    [
        ("featurecrawl.toml", '["export"]', '["export", "scan"]', 1, "The tool 'scan' is not in tools.toml"),
        ("featurecrawl.toml", "tools =", "unrestricted = true\ntools =", 1, "No persona is really restricted"),
        ("featurecrawl.toml", "tools =", "sections = {a = 2}\ntools =", 1, "No persona is really restricted"),
        ("featurecrawl.toml", "username", "usernam", 2, "did you mean 'username'?"),
        ("engineering/tools.toml", '"export"', '"exprt"', 1, "which does not exist; did you mean 'export'?"),
        ("engineering/tools.toml", '"export"', '"print"', 1, "'print', which is pending"),
        ("engineering/tools.toml", 'journey = "export"', 'pending = ""', 2, "exactly one of"),
        ("suites/all.robot", "    pending", "    pending    export", 1, "'export' is both built and pending"),
        ("suites/all.robot", "    No printer.", "", 1, "'Print' has no reason"),
        ("suites/all.robot", "    pending", "", 1, "tag it pending"),
        ("suites/all.robot", "verdict", "last", 1, "No test is tagged verdict"),
        ("suites/all.robot", "verdict", "verdict    point:C7", 1, "'point:C7' names no point"),
        ("engineering/known_findings.toml", "editor", "editr", 1, "did you mean 'editor'?"),
        ("engineering/known_findings.toml", "[[known]]", KNOWN + "[[known]]", 1, "2 times"),
        ("engineering/known_findings.toml", "[[known]]", KNOWN + "[[intermittent]]", 2, "keep it in one list"),
        ("engineering/known_findings.toml", ":list", "", 2, "is not a finding's id"),
        ("engineering/known_findings.toml", "Old", "", 2, "has no reason"),
    ],
)
def test_each_fault_trips_it(tmp_path, name, old, new, code, words):
    done = check(tmp_path, FILES | {name: FILES[name].replace(old, new)})
    assert (done.exit_code, words in done.output) == (code, True), done.output
