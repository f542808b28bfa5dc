"""The library inside a team's existing suite, and suites that go wrong around the crawl."""

import pytest
from FeatureCrawl.browser.executable import find_browser
from robot.api import ExecutionResult
from support.crawling import crawl, run, write_config
from support.site import Site

SUITE = """*** Settings ***
Library        Browser
Library        FeatureCrawl
Suite Setup    New Browser    executablePath=${CHROMIUM}

*** Variables ***
# The suite's own variables are not the crawl's options.
${URL}      SITE/public
${MAX}      plenty

*** Test Cases ***
Healthy
    New Page    ${URL}/good
    Check Page Health
    Check Posture
    ${count}=    Get Element Count    h1
    Record Check    one_heading    ${{ $count == 1 }}    The page has ${count} main headings.

Broken
    New Page    ${URL}/broken
    Check Page Health    persona=editor    section=shop
    Check Posture    persona=editor    section=shop

Moves On
    New Page    ${URL}/broken
    Go To    ${URL}/good
    Check Page Health    section=moved

Own Finding
    New Page    ${URL}/good
    Record Check    has_footer    False    There is no footer.

Fails Too
    New Page    ${URL}/good
    ${nothing}=    Record Finding    has_footer    There is no footer.
    Fail    Its own step failed.

Tolerated
    New Page    ${URL}/good
    Record Finding    old_logo    The old logo is shown.
"""
TEARDOWN = """*** Settings ***
Suite Teardown    Fail    The tidying failed.

*** Test Cases ***
Fine
    No Operation
"""


@pytest.fixture(scope="module")
def site():
    with Site(users=["root"]) as site:
        site.route("/public/good", "<h1>Good</h1><a href='/'>Home</a>", public=True)
        broken = "<h1>Shop</h1><input><script src='/gone.js'></script><script>throw Error('no cart')</script>"
        site.route("/public/broken", broken, public=True)
        site.page("/orders", "<p>No orders</p>")
        yield site


@pytest.fixture(scope="module")
def own(site, tmp_path_factory):
    folder = write_config(tmp_path_factory.mktemp("own"), site).parent
    (folder / "shop.robot").write_text(SUITE.replace("SITE", site.url))
    (folder / "engineering").mkdir()
    (folder / "engineering/known_findings.toml").write_text(
        '[[known]]\nid = "root:/public/good:area:old_logo"\nreason = "The new one is not drawn yet"\n'
    )
    chromium = find_browser() or "${None}"
    return run("robot", "--variable", f"CHROMIUM:{chromium}", "shop.robot", cwd=folder)


def test_findings_fail_their_own_tests(own):
    statuses = {test.name: test.status for test in ExecutionResult(own.out / "output.xml").suite.all_tests}
    expected = {"Healthy": "PASS", "Broken": "FAIL", "Moves On": "PASS", "Own Finding": "FAIL", "Tolerated": "PASS"}
    assert (statuses, own.code) == (expected | {"Fails Too": "FAIL"}, 3), own.said


def test_a_red_step_does_not_hide_a_later_failure_nor_count_as_one(own):
    assert [reason for reason in own.report["reasons"] if reason.startswith("The test ")] == [
        "The test 'Fails Too' also failed in a step of its own: Its own step failed."
    ]


def test_they_go_through_the_ratchet(own):
    assert {one["id"]: one["status"] for one in own.report["findings"]} == {
        "editor:shop:area:js_error": "red",
        "editor:shop:area:http:404": "red",
        "root:/public/good:area:has_footer": "red",
        "root:/public/good:area:old_logo": "known",
    }
    assert own.report["posture"]["a11y:label"] == ["editor:shop:area"]


def test_a_suite_teardown_that_fails_is_red(site, tmp_path, with_suites):
    config = write_config(with_suites(tmp_path), site)
    (tmp_path / "suites/0_own.robot").write_text(TEARDOWN)
    done = crawl(config, ROBOT_OPTIONS="--exclude oracle --exclude journey")
    assert (done.code, done.report["verdict"]) == (1, "red"), done.said
    assert "The tidying failed." in done.report["reasons"][0]


@pytest.mark.parametrize("command", ["robot --dryrun suites", "featurecrawl run"])
def test_a_dry_run_starts_nothing(site, tmp_path, with_suites, command):
    write_config(with_suites(tmp_path), site)
    site.log.clear()
    done = run(*command.split(), cwd=tmp_path, ROBOT_OPTIONS="--dryrun", CRAWL_PASSWORD="", FEATURECRAWL_BROWSER="none")
    assert (done.code, site.log) == (0, []), done.said
    assert not list(tmp_path.glob("crawl_*"))


def test_a_dry_run_finds_a_mistyped_keyword(site, tmp_path):
    write_config(tmp_path, site)
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites/own.robot").write_text("*** Test Cases ***\nTypo\n    Chek Page Health\n")
    assert run("featurecrawl", "run", cwd=tmp_path, ROBOT_OPTIONS="--dryrun").code == 2
