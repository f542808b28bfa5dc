import json

import pytest
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.blocked import left_undrawn
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config import Config
from FeatureCrawl.model.observation import Exchange, Message, Observation, Request, Site, Stopped, Texts, View

SITE = Site("http://127.0.0.1")
SOUND_POSTURE = {"violations": [], "keyboard": True, "phones": []}


def answer(status, body, asked=""):
    return Exchange(Request("POST", f"{SITE.base}/api", asked), status, body=json.dumps(body).encode())


def page_checks(**tables):
    return PageChecks(Config.model_validate({"app": {"url": SITE.base}, "personas": {"guest": {}}, **tables}), SITE)


def checks(visit, **tables):
    return [fault.check for fault in page_checks(**tables).faults(visit)]


@pytest.mark.parametrize(
    ("given", "check"),
    [
        (answer(200, {"ok": True, "errors": ["a job's own"]}), ""),
        (answer(200, {"ok": False}), "api:error"),
        (answer(403, {"error": "You may not: request 8812"}), "http:403"),
        (answer(200, {"errors": [{}]}, '{"query": "{ a }"}'), "api:graphql"),
        (answer(200, [{"result": 1}, {"error": {"code": 7}}], '[{"method": "a"}, {"method": "b"}]'), "api:7"),
        (answer(200, {"error": None}, '{"method": "a"}'), ""),
    ],
)
def test_an_api_error_has_a_code_that_is_the_same_on_every_run(given, check):
    assert api_error(given, None) == check


def test_an_unrelated_exception_beside_a_failed_call_is_a_finding_of_its_own():
    visit = Observation(
        SITE.base, exchanges=[answer(500, {})], errors=[Message("TypeError: chart.draw is not a function")]
    )
    assert checks(visit) == ["http:500", "js_error"]


def test_an_ignored_call_does_not_excuse_a_blank_page():
    visit = Observation(SITE.base, View(blank=True), exchanges=[answer(405, {})])
    assert checks(visit, ignore=[{"check": "http:405", "reason": "noise"}]) == ["blank"]


def test_a_rule_for_another_address_ignores_nothing():
    visit = Observation(SITE.base, exchanges=[answer(405, {})])
    assert checks(visit, ignore=[{"check": "http:405", "url": "/locale/*", "reason": "noise"}]) == ["http:405"]


@pytest.mark.parametrize(
    ("view", "rule", "undrawn"),
    [
        (View(blank=True), "POST /track", True),
        (View(blank=True), "", True),
        (View(has_table=True), "POST /api/search", True),
        (View(texts=Texts(values=frozenset({"Ada"}))), "POST /track", False),
        (View(texts=Texts(prose=frozenset({"Hello"}))), "", False),
    ],
)
def test_a_page_is_undrawn_only_if_it_needed_what_was_blocked(view, rule, undrawn):
    stopped = Stopped(Request("POST", f"{SITE.base}/api"), "it may write", rule)
    assert left_undrawn(Observation(SITE.base, view, stopped=[stopped]), SITE) is undrawn


@pytest.mark.parametrize(("logged", "rules"), [("Request failed with status 500", []), ("No key", ["console_error"])])
def test_a_console_error_counts_unless_it_repeats_a_failed_call(logged, rules):
    visit = Observation(SITE.base, exchanges=[answer(500, {})], console=[Message(logged)], posture=SOUND_POSTURE)
    assert [fault.check for fault in page_checks().posture(visit)] == rules
