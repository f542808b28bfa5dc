"""What one run shows, and that more workers show the same."""

import lxml.etree
from robot.api import ExecutionResult
from support.crawling import assert_right_screenshots, crawl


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


def test_three_workers_equal_one(faulty_project, reference, essence):
    done = crawl(faulty_project / "featurecrawl.toml", "--concurrency", "3", out=faulty_project / "three")
    assert (done.code, essence(done)) == (1, essence(reference))
    assert_right_screenshots(done, reference)
    assert not (faulty_project / ".pabotsuitenames").exists()
    names = {test.id: test.name for test in ExecutionResult(done.out / "output.xml").suite.all_tests}
    report = lxml.etree.HTML((done.out / "crawl_report.html").read_bytes())
    [link] = report.xpath("//*[@data-id='root:/blue:area:js_error']//a[@data-test]/@href")
    assert names[link.removeprefix("log.html#")] == "root: /blue"
