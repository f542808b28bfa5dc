"""What doctor prints, and which reads it may suggest."""

import tomllib

import pytest
from FeatureCrawl.checks.reads import is_read, rule_for
from FeatureCrawl.checks.refusal_signal import refusal_selector
from FeatureCrawl.cli.diagnosis import PASTE, diagnosis
from FeatureCrawl.config import Config
from FeatureCrawl.config.rules import RequestRule
from FeatureCrawl.model.entries import About, Blocked, Run, Skipped
from FeatureCrawl.model.examination import Examined, SeenSection
from FeatureCrawl.model.observation import Request

SITE = "http://127.0.0.1:8000"


def sent(method, path, body=""):
    return Request(method, SITE + path, body, {"content-type": "application/x-www-form-urlencoded"})


def printed(url=SITE, home="/", unfolded=False, links=(), sections=(), **entries):
    config = Config.model_validate({"app": {"url": url, "home": home}, "personas": {"ed": {}}})
    seen = Examined("ed", len(sections), list(sections), links=list(links))
    return list(diagnosis(config, Run(About(url=url), examined=(seen,), **entries), unfolded))


@pytest.mark.parametrize(
    ("asked", "suggested"),
    [
        (sent("POST", "/admin/admin-ajax.php"), None),
        (sent("PUT", "/index.php?id=4"), None),
        (sent("POST", "/", "a=1"), None),
        (sent("POST", "/api/v2/"), None),
        (sent("WS", "/live", "hello"), None),
        (sent("POST", "/admin/admin-ajax.php", "action=list"), "POST /admin/admin-ajax.php action=list"),
        (sent("POST", "/index.php?action=list&page=2"), "POST '/index.php?action=list&page=*'"),
        (sent("POST", "/api/orders/search"), "POST /api/orders/search"),
    ],
)
def test_a_suggested_read_names_its_operation_or_is_not_made(asked, suggested):
    rule = rule_for(asked, [], SITE)
    text = "\n".join(printed(blocked=(Blocked(asked.method, asked.url, rule),)))
    assert tomllib.loads(text.partition(PASTE)[2]) == ({"walk": {"reads": [suggested]}} if suggested else {})
    assert ("no line is suggested" in text) == (not suggested)
    rules = [RequestRule.parse(rule)]
    assert is_read(asked, rules, SITE) == bool(suggested)
    assert not is_read(sent("POST", "/index.php?action=delete&page=2"), rules, SITE)


def test_decisions_come_first_and_long_lists_are_counted():
    away = tuple(Skipped(f"https://elsewhere.test/{number}", "it leaves the application") for number in range(120))
    seen = {
        "sections": [SeenSection(f"/s{number}", "S", "list", "/s/1") for number in range(30)],
        "skipped": (*away, Skipped(f"{SITE}/totals", "the write guard left it undrawn")),
    }
    lines = printed(**seen)
    assert (lines[0], "/totals" in lines[1], len(lines) < 15) == ("To decide:", True, True)
    assert "and 119 more  it leaves" in "".join(lines) and "30 with a first record" in "".join(lines)
    assert len(printed(unfolded=True, **seen)) > 150


@pytest.mark.parametrize(
    ("url", "home", "said"),
    [
        (f"{SITE}/shop", "/", "leaves /shop/ by 1 link: /shopping."),
        (SITE, "/shop/start", "leaves /shop/ by 1 link: /shopping."),
        (SITE, "/", ""),
        (SITE, "/start/", ""),
    ],
)
def test_menu_links_that_leave_the_applications_path_are_pointed_out(url, home, said):
    text = "".join(printed(url, home, links=["/shop?tab=1", "/shop/orders", "/shopping"]))
    assert said in text and ("leaves" in text) == bool(said)


@pytest.mark.parametrize(
    ("page", "selector"),
    [
        ('<div class="box died"><p>Sorry, you are not allowed here.</p></div>', ".died"),
        ('<body id="halt"><p class="box"><b>!</b> Zugriff verweigert</p>', "#halt"),
        ('<p class="died">There has been a critical error.</p>', ""),
        ('<pre class="trace">open(): Permission denied</pre>', ""),
        ("", ""),
    ],
)
def test_a_refusals_selector_is_on_no_served_page(page, selector):
    assert refusal_selector(page, ['<p class="box">Orders</p>']) == selector


def test_another_origin_that_gets_the_credentials_is_suggested():
    config = Config.model_validate({"app": {"url": SITE}, "personas": {"ed": {}}})
    run = Run(About(url=SITE), examined=(Examined("ed", api="http://127.0.0.1:9000"),))
    lines = "\n".join(diagnosis(config, run)).partition(PASTE)[2]
    assert tomllib.loads(lines) == {"app": {"origins": ["http://127.0.0.1:9000"]}}
