import csv
import json
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner
from FeatureCrawl.cli import main
from FeatureCrawl.model.entries import About, Access, Canary, Finding, Posture, Problem, Reach, RobotTest, Run
from FeatureCrawl.model.urls import as_name, section_names
from FeatureCrawl.reports.access_table import csv_text
from FeatureCrawl.reports.conclude import conclude
from FeatureCrawl.reports.grid import access_grid
from FeatureCrawl.reports.reproduce import reproduce
from FeatureCrawl.reports.robot_test import robot_test
from markdown_it import MarkdownIt
from robot.api import ExecutionResult
from robot.result import Result
from robot.result import TestSuite as Suite
from robot.running import TestSuite as RunningSuite
from robot.variables import Variables
from support.recorded import HOSTILE, concluded, project, recorded, walked

FAULT = Finding("editor", "s0", "list", "js_error", "TypeError: x is null at http://127.0.0.1:4001/app.js")


def cli(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_hostile_text_stays_text(tmp_path):
    finding = replace(FAULT, section="`a`|<b>", detail=HOSTILE + "\ud800")
    concluded(tmp_path, *walked(1), finding)
    console = (tmp_path / "out/crawl_report.txt").read_text()
    assert "${{6*7}}" in console
    assert not any(command in console for command in ("\x1b", "::error", "##["))
    tokens = [
        each
        for token in MarkdownIt().parse((tmp_path / "out/crawl_summary.md").read_text())
        for each in token.children or ()
    ]
    assert finding.id in [token.content for token in tokens if token.type == "code_inline"]
    assert not {"html_inline", "link_open", "image"} & {token.type for token in tokens}


def test_sarif_fingerprints_depend_on_the_cause_alone(tmp_path):
    prints = []
    for finding in (FAULT, replace(FAULT, section="s1"), replace(FAULT, detail="other")):
        concluded(tmp_path, *walked(1), finding)
        [result] = json.loads((tmp_path / "out/crawl_report.sarif").read_text())["runs"][0]["results"]
        prints.append(result["partialFingerprints"])
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        ({"section": "a b;$x"}, ["--only", "a b;$x", "--no-journeys"]),
        ({"origin": "s9"}, ["--only", "s9", "--no-journeys"]),
        ({"mode": "menu"}, ["--max", "1", "--no-journeys"]),
        ({"section": "journey", "mode": "j"}, ["--journey", "j"]),
        ({"origin": "journey:j"}, ["--journey", "j"]),
    ],
)
def test_reproduce(change, flags):
    words = shlex.split(reproduce(replace(FAULT, **change), About(config="my app.toml")))
    assert words == ["featurecrawl", "run", "--config", "my app.toml", "--persona", "editor", *flags, "--reach", "menu"]


@pytest.mark.parametrize("private", [False, True])
def test_an_audit_warns_and_a_private_one_holds_no_picture(tmp_path, private):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.jpg").write_bytes(b"jpeg")
    concluded(tmp_path, About(audit=True, private=private), *walked(1), replace(FAULT, screenshot="a.jpg"))
    assert ("image/jpeg" in (tmp_path / "out/crawl_report.html").read_text()) != private
    assert ("real people" in (tmp_path / "out/crawl_report.txt").read_text()) != private


@pytest.mark.parametrize(("update", "faults", "banks"), [(False, [], False), (True, [], True), (True, [FAULT], False)])
def test_only_a_run_that_leaves_posture_without_a_budget_says_so(tmp_path, update, faults, banks):
    concluded(tmp_path, About(update=update), *walked(1), Posture("editor", "s0", "list", "keyboard", "stuck"), *faults)
    console = (tmp_path / "out/crawl_report.txt").read_text()
    assert ("Saved budgets" in console, "no budget yet" in console) == (banks, not banks)


def test_without_a_config_the_reports_are_still_written(tmp_path):
    assert conclude(None, recorded(tmp_path, *walked(1)), tmp_path).verdict.exit_code == 2
    assert len(list(tmp_path.glob("crawl_report.*"))) == 4


def test_accept_keeps_comments_and_tolerates_only_that_fault(tmp_path):
    comment = '# Ours\n[[intermittent]]\nid = "a:b:c:d"  # slow\nreason = "r"'
    concluded(tmp_path, *walked(1), FAULT, files={"known_findings.toml": comment})
    where = ("--reason", 'old "debt"', "--config", tmp_path / "featurecrawl.toml", "--out", tmp_path / "out")
    typo = cli("accept", FAULT.id, "editor:s0:list:js_eror", *where)
    assert (typo.exit_code, f"did you mean '{FAULT.id}'" in typo.output) == (2, True)
    assert "Accepted" in cli("accept", FAULT.id, *where).output
    assert "Already" in cli("accept", FAULT.id, *where).output
    assert comment in (tmp_path / "engineering/known_findings.toml").read_text()
    other_port = replace(FAULT, detail=FAULT.detail.replace("4001", "5002"))
    assert concluded(tmp_path, *walked(1), other_port)["verdict"] == "green"
    report = concluded(tmp_path, *walked(1), FAULT, replace(FAULT, detail="Zero"))
    assert [(each["status"], each["detail"]) for each in report["findings"]] == [("red", f"Zero | {FAULT.detail}")]
    assert report["red_work"] == [{"persona": "editor", "section": "s0"}]


def test_diff(tmp_path):
    refused = Access("editor", "users", "no_grant", "section", "http://127.0.0.1/u", "/u", "refused")
    concluded(tmp_path, *walked(1), FAULT, refused, Reach("editor", "tool", "export"), out="old")
    concluded(tmp_path, *walked(1), replace(FAULT, check="blank"), Reach("editor", "section", "users"), out="new")
    text = cli("diff", tmp_path / "old", tmp_path / "new/crawl_report.json").output
    assert "came:\n+ editor:s0:list:blank" in text
    assert f"went:\n- {FAULT.id}" in text
    assert "gained:\n+ editor  section users  refused -> served" in text
    assert "lost:\n- editor  tool export" in text
    assert cli("diff", tmp_path / "old", tmp_path / "featurecrawl.toml").exit_code == 2


def shard(folder, number, *entries, digest="d"):
    mine = number == 2
    tags, status = (("point:C1",), "PASS") if mine else (("other-shard",), "SKIP")
    recorded(folder, About(shard=(number, 3), digest=digest), RobotTest("Journey", "j", status, tags), *entries)
    top = Suite(name="Suites")
    walk = top.suites.create(name="Walk")
    walk.tests.create(name=f"Section {number}", status="PASS")
    walk.tests.create(name="Journey", status=status, tags=tags)
    top.suites.create(name="Verdict").tests.create(name="Verdict", status="PASS", tags=["verdict"])
    Result(suite=top).save(folder / "output.xml")
    (folder / "crawl_files").mkdir()
    (folder / f"crawl_files/{number}.jpg").write_bytes(b"jpeg")
    return folder


def test_three_merged_shards_equal_one_run(tmp_path):
    entries = [*walked(9), FAULT, Canary("editor", 1, "x"), Canary("editor", 1, seen=True)]
    files = {"test_points.md": "C1\tA journey works\n", "crawl_inventory.json": '{"page_floor": 9}'}
    whole = concluded(tmp_path, *entries, RobotTest("Journey", "j", "PASS", ("point:C1",)), files=files)
    shards = [shard(tmp_path / str(n), n, *entries[n - 1 :: 3]) for n in (3, 1, 2)]
    out = tmp_path / "merged"
    assert cli("merge", *shards, "--config", tmp_path / "featurecrawl.toml", "--out", out).exit_code == 1
    assert json.loads((out / "crawl_report.json").read_text()) == whole
    suite = ExecutionResult(out / "output.xml").suite
    assert {test.name: test.status for test in suite.all_tests} == {
        **dict.fromkeys(["Section 1", "Section 2", "Section 3", "Journey"], "PASS"),
        "Verdict": "FAIL",
    }
    assert (suite.test_count, suite.metadata["Pages"], len(list(out.glob("crawl_files/*")))) == (5, "9", 3)
    assert (out / "log.html").is_file()


@pytest.mark.parametrize(
    ("shards", "code", "said"),
    [
        ("1d 2d 3d", 0, "Saved floors"),
        ("1d 3d", 1, "2/3 is missing"),
        ("1d 2d 2d 3d", 1, "repeated"),
        ("1x 2d 3d", 1, "another config"),
    ],
)
def test_only_a_whole_set_of_shards_is_green_and_banks(tmp_path, shards, code, said):
    folders = [shard(tmp_path / str(at), int(n), *walked(2), digest=d) for at, (n, d) in enumerate(shards.split())]
    result = cli("merge", *folders, "--config", project(tmp_path).path, "--out", tmp_path / "merged", "--update")
    assert (result.exit_code, said in result.output) == (code, True)
    assert (tmp_path / "engineering/crawl_inventory.json").exists() == (code == 0)


def test_sarif_has_what_github_requires_and_no_tolerated_finding(tmp_path):
    leak, known = replace(FAULT, check="leak"), f'[[known]]\nid = "{FAULT.id}"\nreason = "Old"'
    concluded(tmp_path, *walked(1), FAULT, leak, replace(leak, section="s1"), files={"known_findings.toml": known})
    [run] = json.loads((tmp_path / "out/crawl_report.sarif").read_text())["runs"]
    [rule] = run["tool"]["driver"]["rules"]
    assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
    assert (rule["id"], rule["properties"]["tags"]) == ("leak", ["security"])
    assert len({each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]}) == 2
    assert run["results"][0]["message"]["text"].startswith("editor receives data that is not theirs")
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["region"].keys() == {"startLine", "startColumn", "endLine", "endColumn"}
    assert place["artifactLocation"]["uri"] == "featurecrawl.toml"


def test_sarif_doubles_the_braces_of_every_text_but_not_of_an_id(tmp_path, monkeypatch):
    monkeypatch.setattr("FeatureCrawl.reports.sarif.meaning", lambda _: "x" + "{}" * 600)
    monkeypatch.setattr("FeatureCrawl.reports.sarif.advice", lambda _: "Mend {0}.")
    finding = replace(FAULT, section="/jobs/{id}", detail='It gave {"a": {0}}')
    concluded(tmp_path, *walked(1), finding, Problem("No {1} here."))
    [run] = json.loads((tmp_path / "out/crawl_report.sarif").read_text())["runs"]
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    notes = [note["message"]["text"] for note in run["invocations"][0]["toolExecutionNotifications"]]
    texts = [rule[part]["text"] for part in ("shortDescription", "fullDescription", "help")]
    assert [len(text.format()) for text in texts[:2]] == [512, 512]
    assert texts[2].format().startswith("Mend {0}.")
    assert "No {1} here." in [note.format() for note in notes]
    assert finding.detail in result["message"]["text"].format()
    assert result["locations"][0]["logicalLocations"] == [{"fullyQualifiedName": finding.id}]


def test_a_green_run_explains_its_failing_test_points(tmp_path):
    files = {
        "test_points.md": "C1\tNo script crashes\n",
        "test_points.toml": '[points.C1]\nchecks = ["js_error"]',
        "known_findings.toml": f'[[known]]\nid = "{FAULT.id}"\nreason = "Old"',
    }
    assert concluded(tmp_path, *walked(1), FAULT, files=files)["verdict"] == "green"
    assert "is failing, on faults that are tolerated" in (tmp_path / "out/crawl_report.txt").read_text()


@pytest.mark.parametrize("name", ["${{6*7}} %{HOME} a=1", "#a  b\\", "*x\u202e\n\tFail", "..."])
def test_robot_reads_a_pasted_test_back_as_text(name):
    finding = replace(FAULT, section=name, mode=f"list>{name}", steps=(name,))
    [test] = RunningSuite.from_string(robot_test(finding, About(), None, None)).tests
    assert [step.name for step in test.body] == ["Pick Section", "Use Controls Of"]
    assert [Variables().replace_string(step.args[-1]) for step in test.body] == [name, f"only={name}"]


def test_a_long_name_is_cut_and_stays_apart_from_its_twin():
    assert as_name("/" + "a" * 199) == "/" + "a" * 199
    first, second = section_names(f"http://127.0.0.1/{'x' * 5000}{end}" for end in "yz")
    assert (len(first), first != second, as_name(first)) == (200, True, first)


def test_accept_takes_an_id_as_it_is_printed_and_writes_no_direction_override(tmp_path):
    concluded(tmp_path, *walked(1), finding := replace(FAULT, section="a\u202eb", detail="c\u202ed"))
    where = ("--reason", "Old", "--config", tmp_path / "featurecrawl.toml", "--out", tmp_path / "out")
    assert cli("accept", "editor:a\\u202eb:list:js_error", *where).exit_code == 0
    assert "\u202e" not in (tmp_path / "engineering/known_findings.toml").read_text(encoding="utf-8")
    assert concluded(tmp_path, *walked(1), finding)["verdict"] == "green"


def test_a_cell_of_the_table_stays_text():
    run = Run(access=(Access("ann", "x", "no_grant", "route", "http://app/x", "=1+1", "refused"),))
    rows = list(csv.reader(csv_text(access_grid(run, ()), run).removeprefix("\ufeff").splitlines()))
    assert rows == [["kind", "name", "ann"], ["route", "'=1+1", "refused"]]
