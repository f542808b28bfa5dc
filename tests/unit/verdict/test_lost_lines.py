"""No line of a file in engineering/ is lost without a word, in a run or in `check`."""

import json

import pytest
from click.testing import CliRunner
from FeatureCrawl.cli import main
from FeatureCrawl.model.entries import About
from support.recorded import concluded, walked


def refusals(persona):
    entry = {"persona": persona, "section": "users", "check": "no_grant", "kind": "section", "address": "/users"}
    return json.dumps({"refusals": [entry]})


def listed(kind):
    return f'[[{kind}]]\nid = "Editor:s0:list:blank"\nreason = "Old"'


def check(folder):
    return CliRunner().invoke(main, ["check", "--config", str(folder / "featurecrawl.toml")], catch_exceptions=False)


UNKNOWN = "names the persona 'Editor', which the config does not have"
TABLE = "| Id | Point |\n|---|---|\n| C1 | Saves |\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("crawl_access.json", refusals("Editor"), UNKNOWN),
        ("crawl_inventory.json", '{"personas": {"Editor": {}}}', UNKNOWN),
        ("crawl_posture_budget.json", '{"pages": {"keyboard": ["Editor:s0:list"]}}', UNKNOWN),
        ("known_findings.toml", listed("known"), UNKNOWN),
        ("known_findings.toml", listed("intermittent"), UNKNOWN),
        ("crawl_access.json", refusals("editor")[:-1] + ', "refusals": []}', "'refusals' is given twice"),
        ("crawl_inventory.json", '{"personas": {"editor": {}, "editor": {}}}', "'editor' is given twice"),
        ("test_points.md", f"{TABLE}\n| C2 | Prints |\n", "line 5: the row 'C2' is in no table"),
        ("test_points.md", f"{TABLE}\nMore:\n**C2** | Prints\n", "line 6: the row 'C2' is in no table"),
    ],
)
def test_the_cause_is_named(tmp_path, name, text, cause):
    report = concluded(tmp_path, About(personas=("editor",)), *walked(1), files={name: text})
    assert report["verdict"] != "green"
    assert name in report["reasons"][0]
    assert cause in report["reasons"][0]
    assert "no longer fails" not in " ".join(report["reasons"])
    checked = check(tmp_path)
    assert (checked.exit_code > 0, cause in checked.output) == (True, True), checked.output


def test_known_personas_and_those_of_own_suites_are_green(tmp_path):
    files = {"crawl_access.json": refusals("anonymous"), "crawl_inventory.json": '{"personas": {"guest": {}}}'}
    about = About(personas=("editor",))
    assert concluded(tmp_path, about, *walked(1), *walked(1, "guest"), files=files)["verdict"] == "green"
    assert concluded(tmp_path, About(personas=("editor",), narrowed=("--only",)), *walked(1))["verdict"] == "green"


def test_check_names_a_mutants_unknown_persona(tmp_path):
    mutant = '[[mutant]]\nname = "m"\nurl = "/a"\nfind = "a"\nreplace = "b"\ncaught_by = "Editor:s0:list:blank"'
    concluded(tmp_path, files={"mutants.toml": mutant})
    assert f"mutants.toml {UNKNOWN}; did you mean 'editor'?" in check(tmp_path).output
