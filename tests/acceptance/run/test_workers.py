"""What one run shows, and that more workers or merged shards show the same."""

import re

import lxml.etree
import pytest
from robot.api import ExecutionResult
from support.crawling import crawl, run


def test_the_run_finds_each_fault(reference):
    assert (reference.code, reference.report["partial"]) == (1, False), reference.said
    assert reference.ids == {
        *(f"{persona}:/{colour}:area:js_error" for persona in ("root", "editor") for colour in ("red", "blue")),
        "root:/odd?x=${{6*7}}:area:js_error",
        "editor:/payroll:oracle:no_grant",
    }
    assert reference.report["pagesVisited"] == 11


def test_hostile_text_stays_text(reference):
    tests = {test.name: test for test in ExecutionResult(reference.out / "output.xml").suite.all_tests}
    assert "${{6*7}} <img src=x onerror=alert(1)> a=1 robot:exclude" in tests["root: /odd?x=${{6*7}}"].message
    assert not any("42" in name for name in tests)
    assert "<img src=x" not in (reference.out / "crawl_report.html").read_text()


def test_xunit_has_a_row_for_each_persona_and_section(reference):
    cases = lxml.etree.parse(reference.out / "x.xml").iter("testcase")
    rows = {case.get("name"): case.find("failure") for case in cases if "Oracle" not in case.get("classname")}
    assert rows["editor: /orders"] is None
    assert "editor:/red:area:js_error" in rows["editor: /red"].get("message")
    assert "The verdict is red: " in rows["Verdict"].get("message")


def assert_right_screenshots(done, reference):
    """Each page has a colour of its own, and a picture of one page is the same file in every run."""
    expected = {one["id"]: one["screenshot"] for one in reference.report["findings"] if one["mode"] == "area"}
    logged = [message.text or "" for message in lxml.etree.parse(done.out / "output.xml").iter("msg")]
    shown = dict(pair for text in logged for pair in re.findall(r'">(\S+:area:\w+)</a>.*<img src="(.*?)"', text))
    pictures = {finding: (done.out / path).read_bytes() for finding, path in shown.items()}
    assert pictures == {finding: (reference.out / path).read_bytes() for finding, path in expected.items()}
    assert pictures["root:/red:area:js_error"] != pictures["root:/blue:area:js_error"]


def test_three_workers_equal_one(faulty_project, reference, essence):
    done = crawl(faulty_project / "featurecrawl.toml", "--concurrency", "3", out=faulty_project / "three")
    assert (done.code, essence(done)) == (1, essence(reference))
    assert_right_screenshots(done, reference)
    assert not (faulty_project / ".pabotsuitenames").exists()
    names = {test.id: test.name for test in ExecutionResult(done.out / "output.xml").suite.all_tests}
    report = lxml.etree.HTML((done.out / "crawl_report.html").read_bytes())
    [link] = report.xpath("//*[@data-id='root:/blue:area:js_error']//a[@data-test]/@href")
    assert names[link.removeprefix("log.html#")] == "root: /blue"


@pytest.fixture(scope="module")
def shards(faulty_project, reference):
    config, timed = faulty_project / "featurecrawl.toml", ("--balance", reference.out)
    return [crawl(config, "--shard", f"{n}/3", *timed, out=faulty_project / f"shard{n}") for n in (1, 2, 3)]


def merge(project, shards):
    return run("featurecrawl", "merge", *(shard.out for shard in shards), cwd=project, out=project / "merged")


def test_shards_share_the_pages_and_say_that_they_are_partial(shards, reference):
    assert sum(len(shard.pages) for shard in shards) == len(reference.pages)
    assert all("its verdict is partial" in shard.said and shard.code in (0, 1) for shard in shards)


def test_shards_are_even_by_the_earlier_durations(shards, reference):
    timed = reference.report["durations"]
    loads = [sum(timed[work] for work in shard.report["durations"]) for shard in shards]
    assert sorted(work for shard in shards for work in shard.report["durations"]) == sorted(timed)
    assert max(loads) - min(loads) <= max(timed.values())


def test_a_shard_that_was_dealt_otherwise_is_refused(faulty_project, shards):
    config = faulty_project / "featurecrawl.toml"
    other = crawl(config, "--shard", "3/3", out=faulty_project / "unbalanced", only_tag="verdict")
    assert "another split" in merge(faulty_project, [*shards[:2], other]).said


def test_three_shards_merged_equal_one_run(faulty_project, shards, reference, essence):
    merged = merge(faulty_project, shards)
    assert (merged.code, essence(merged)) == (1, essence(reference))
    assert_right_screenshots(merged, reference)
    rows = [
        sorted((test.name, test.status) for test in ExecutionResult(done.out / "output.xml").suite.all_tests)
        for done in (merged, reference)
    ]
    assert rows[0] == rows[1]


def test_a_missing_shard_is_named(faulty_project, shards):
    merged = merge(faulty_project, shards[:2])
    assert merged.code == 1
    assert "Shard 3/3 is missing" in merged.said
