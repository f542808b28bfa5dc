"""A project and its reports, as release 0.1.0 wrote them, work unchanged."""

import shutil
import tomllib

import pytest
from support.crawling import Crawled, crawl, run
from support.released import RELEASED, shop

RED, GREEN = (Crawled(0, "", RELEASED / verdict) for verdict in ("red", "green"))


@pytest.fixture(scope="module")
def site():
    with shop() as site:
        yield site


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(RELEASED / "project", tmp_path / "project")


def test_the_run_is_green_with_the_same_pages_and_findings(project, site):
    done = crawl(project / "featurecrawl.toml", "--url", site.url)
    assert done.code == 0, done.said
    assert (done.pages, done.ids) == (GREEN.pages, GREEN.ids)
    for key in ("format", "partial", "posture", "stale", "journeys"):
        assert done.report[key] == GREEN.report[key]
    for key, old in GREEN.report.items():
        assert type(done.report[key]) is type(old)
        if old and isinstance(old, list) and isinstance(old[0], dict):
            assert old[0].keys() <= done.report[key][0].keys()
    compared = run("featurecrawl", "diff", GREEN.out, done.out, cwd=project)
    assert (compared.code, "No finding and no access changed." in compared.said) == (0, True), compared.said


def test_check_is_content(project):
    done = run("featurecrawl", "check", cwd=project)
    assert (done.code, "3 listed findings" in done.said) == (0, True), done.said


def test_failed_repeats_what_was_red_in_the_old_report(project, site):
    done = crawl(project / "featurecrawl.toml", "--url", site.url, "--failed", RED.out, "--strict")
    assert (done.code, done.ids) == (1, RED.ids), done.said
    assert done.pages < GREEN.pages


def test_accept_takes_the_findings_of_the_old_report(project):
    (known := project / "engineering/known_findings.toml").unlink()
    done = run("featurecrawl", "accept", *RED.ids, "--reason", "Old debt", "--out", RED.out, cwd=project)
    assert done.code == 0, done.said
    released = RELEASED / "project/engineering/known_findings.toml"
    new, old = (tomllib.loads(path.read_text())["known"] for path in (known, released))
    # A match leaves out the sample of the page's text, and the advice.
    assert new == [entry | {"match": entry["match"].partition(", such as")[0]} for entry in old]
