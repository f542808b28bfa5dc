"""Robot's own ways of choosing tests reach those that the crawl adds."""

import shutil

import pytest
from robot.api import ExecutionResult
from support.crawling import crawl, run


def ran(done, status=None):
    tests = ExecutionResult(done.out / "output.xml").suite.all_tests
    return sorted(test.name for test in tests if test.status != "SKIP" and status in (None, test.status))


@pytest.fixture
def start(faulty_project, tmp_path):
    def start(runner, options):
        if runner == "featurecrawl":
            return crawl(faulty_project / "featurecrawl.toml", out=tmp_path, ROBOT_OPTIONS=options)
        return run(*runner.split(), "-d", tmp_path, *options.split(), faulty_project / "suites", cwd=tmp_path)

    return start


@pytest.mark.parametrize("runner", ["featurecrawl", "pabot --processes 2"])
def test_exit_on_failure_is_red_and_narrowed(start, reference, runner):
    done = start(runner, "--exitonfailure")
    assert (done.report["verdict"], done.report["partial"], bool(done.code)) == ("red", True, True), done.said
    assert "narrowed by --exitonfailure" in done.said
    assert set() < done.ids < reference.ids


@pytest.mark.parametrize("runner", ["featurecrawl", "pabot --processes 2"])
def test_rerun_failed_repeats_what_failed_in_the_same_folder(start, reference, tmp_path, runner):
    for name in ("output.xml", "crawl_report.json"):
        shutil.copy(reference.out / name, tmp_path)
    done = start(runner, f"--rerunfailed {tmp_path / 'output.xml'}")
    assert (done.ids, done.report["partial"]) == (reference.ids, True), done.said
    assert ran(done, "FAIL") == ran(reference, "FAIL")
    assert ran(done, "PASS") == ["Compare The Personas", "Read The Menus"]


@pytest.mark.parametrize(
    ("runner", "options", "phases"),
    [
        ("featurecrawl", "--include persona:editor", {"walk", "oracle", "journey"}),
        ("pabot --processes 2", "--include oracleANDpersona:editor --include verdict", {"oracle"}),
    ],
)
def test_a_persona_is_chosen_by_its_tag(start, reference, runner, options, phases):
    def tagged(done):
        tests = ExecutionResult(done.out / "output.xml").suite.all_tests
        return {(one.name, *one.tags) for one in tests if one.tags.match("persona:*") and one.status != "SKIP"}

    done = start(runner, options)
    assert tagged(done) == {one for one in tagged(reference) if "persona:editor" in one and phases.intersection(one)}
    assert (done.report["verdict"], done.report["partial"]) == ("red", True), done.said


def test_a_tag_of_no_persona_is_refused(start):
    done = start("featurecrawl", "--include persona:editr")
    assert (done.code, "leave no persona: choose from root, editor" in done.said) == (2, True), done.said
