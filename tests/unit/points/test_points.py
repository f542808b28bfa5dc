import json
import re
from datetime import date

import pytest
from click.testing import CliRunner
from FeatureCrawl.cli import main
from FeatureCrawl.model.entries import About, Finding, RobotTest
from FeatureCrawl.verdict.points import check_points
from support.recorded import concluded, walked

MARKDOWN = """# Editor

Prose that names C1.

| ID | Point | Expected |
|---|---|---|
| **C1** | Café saves | yes |
| `FC3` | Prints | yes |

## Known gaps

- FC3: no printer in CI
"""
PASTED = (
    'Editor\nID\tPoint\tHow\tExpected\nC1\tCafé saves\t"Type\nand leave"\tyes\n\nSome prose.\n\n'
    "Output\n#\tPoint\nFC3\tPrints\n\nKnown gaps\nFC3\tno printer in CI\n"
)
TESTED = RobotTest("Saves", "a.robot", "PASS", ("point:C1",))


def report(folder, links, *entries):
    return concluded(folder, *walked(2), *entries, files={"test_points.md": MARKDOWN, "test_points.toml": links})


@pytest.mark.parametrize("text", [MARKDOWN, PASTED, "\ufeff" + PASTED.replace("\n", "\r\n")])
def test_a_checklist_is_read_as_it_is(tmp_path, text):
    (tmp_path / "list.md").write_bytes(text.encode())
    result = CliRunner().invoke(main, ["points", "--file", str(tmp_path / "list.md"), "--json"])
    first, second = json.loads(result.output)
    assert [first[key] for key in ("id", "point", "component", "state")] == ["C1", "Café saves", "Editor", "not run"]
    assert (second["id"], second["state"], "no printer" in second["note"]) == ("FC3", "gap", True)


@pytest.mark.parametrize(
    ("link", "entries", "state", "verdict"),
    [
        ("", [], "not run", "red"),
        ("", [About(narrowed=("--only",))], "not run", "green"),
        ("", [TESTED], "verified", "green"),
        ("", [TESTED, RobotTest("X", "a", "PASS", ("point:C9",))], "verified", "red"),
        ('checks = ["js_error"]', [], "verified", "green"),
        ('checks = ["js_eror"]', [], "not run", "red"),
        ('checks = ["editor:*:list:js_error"]', [Finding("editor", "s0", "list", "js_error", "x")], "failing", "red"),
        ('junit = ["api.saves"]', [], "verified", "green"),
        ('junit = ["api.*"]', [], "failing", "green"),
        ('gap = "later"', [], "gap", "green"),
        (f'manual = {{date = {date.today()}, note = "seen"}}', [], "manual", "green"),
        ('manual = {date = 2001-01-01, note = "seen"}', [], "not run", "red"),
    ],
)
def test_states(tmp_path, link, entries, state, verdict):
    cases = '<testcase classname="api" name="saves"/><testcase classname="api" name="x"><failure/></testcase>'
    (tmp_path / "junit.xml").write_text(f"<testsuite>{cases}</testsuite>")
    result = report(tmp_path, f'junit_files = ["junit.xml"]\n[points.C1]\n{link}', *entries)
    assert (result["points"][0]["state"], result["verdict"]) == (state, verdict)


def test_a_manual_mark_expires_with_the_infrastructure(tmp_path):
    (tmp_path / "app.lock").write_text("1")
    links = f'infrastructure = ["app.lock"]\n[points.C1.manual]\ndate = {date.today()}\nnote = "seen"\n'
    links += re.search(r'infrastructure = "\w+"', report(tmp_path, links)["reasons"][0])[0]
    assert report(tmp_path, links)["verdict"] == "green"
    (tmp_path / "app.lock").write_text("2")
    assert report(tmp_path, links)["verdict"] == "red"


def test_automated_points_only_rise(tmp_path):
    report(tmp_path, "", TESTED, About(update=True))
    assert "under the floor of 1" in report(tmp_path, '[points.C1]\ngap = "dropped"')["reasons"][0]


def test_only_a_killed_mutant_shows_that_a_point_can_fail(tmp_path):
    (tmp_path / "out/mutants").mkdir(parents=True)
    mutants = [{"name": name, "caughtBy": "Saves", "outcome": name} for name in ("killed", "survived")]
    (tmp_path / "out/mutants/mutation_report.json").write_text(json.dumps({"mutants": mutants}))
    assert [point["mutants"] for point in report(tmp_path, "", TESTED)["points"]] == [["killed"], []]


def test_problems_are_found_without_a_run(tmp_path):
    assert check_points(tmp_path, []) == []
    (tmp_path / "test_points.md").write_text(MARKDOWN, encoding="utf-8")
    assert check_points(tmp_path, ["point:C1"]) == []
    stray, bare = check_points(tmp_path, ["point:C11"])
    assert "did you mean 'C1'" in stray
    assert "neither evidence nor a reason" in bare
    (tmp_path / "test_points.md").write_text(MARKDOWN.replace("`FC3`", "C1"), encoding="utf-8")
    assert "duplicate id, 'C1'" in check_points(tmp_path, [])[0]
