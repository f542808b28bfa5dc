import json

import pytest
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.blocked import left_undrawn
from FeatureCrawl.checks.canary import leaked_by
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config import Config
from FeatureCrawl.model.observation import Exchange, Message, Notice, Observation, Request, Site, Stopped, Texts, View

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
        (answer(200, {"success": False, "message": "db down", "data": None}), "api:error"),
        (answer(200, {"error": "db down", "requestId": "a7"}), "api:error"),
        (answer(200, {"error": {"code": "db_down"}}), "api:db_down"),
        (answer(200, {"status": "error", "message": "db down"}), "api:error"),
        (answer(200, {"id": 7, "success": False}), ""),
        (answer(200, {"name": "Import", "error": "disk full"}), ""),
        (answer(200, {"status": "failed", "error": "disk full"}), ""),
        (answer(200, {"error": {"code": 0, "message": "fine"}}), ""),
        (answer(200, {"error": "0"}), ""),
        (answer(200, {"data": None, "errors": [{"message": "Boom"}]}), "api:graphql"),
        (answer(200, {"data": {"a": None}, "errors": [{"message": "Boom", "path": ["a"]}]}), "api:graphql"),
        (answer(200, {"data": [1], "errors": [{"message": "Row 2 is empty"}]}), ""),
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


USUAL = "POST /api/notices/list"


@pytest.mark.parametrize(
    ("view", "rule", "undrawn"),
    [
        (View(blank=True), "POST /track", True),
        (View(blank=True), "", True),
        (View(has_table=True), "POST /api/search", True),
        (View(texts=Texts(values=frozenset({"Ada"}))), "POST /track", False),
        (View(texts=Texts(prose=frozenset({"Hello"}))), "", False),
        (View(texts=Texts(prose=frozenset({"All orders"}))), "POST /api/search", True),
        (View(texts=Texts(prose=frozenset({"Hello"}))), USUAL, False),
        (View(texts=Texts(prose=frozenset({"Could not load"}))), USUAL, True),
        (View(loading=True, texts=Texts(frozenset({"Ada", "Bob"}), frozenset({"Error"}))), "POST /news/get", False),
        (View(loading=True, texts=Texts(prose=frozenset({"Welcome. " * 40, "Error"}))), "POST /news/get", False),
        (View(loading=True, has_table=True, texts=Texts(prose=frozenset({"Help. " * 60}))), "POST /rows", True),
        (View(loading=True, has_table=True, typed=("1", "2"), texts=Texts(frozenset("12"))), "POST /rows", True),
    ],
)
def test_a_page_is_undrawn_only_if_it_needed_what_was_blocked(view, rule, undrawn):
    stopped = Stopped(Request("POST", f"{SITE.base}/api"), "it may write", rule)
    assert left_undrawn(Observation(SITE.base, view, stopped=[stopped]), SITE, usual=[USUAL]) is undrawn


@pytest.mark.parametrize(("logged", "rules"), [("Request failed with status 500", []), ("No key", ["console_error"])])
def test_a_console_error_counts_unless_it_repeats_a_failed_call(logged, rules):
    visit = Observation(SITE.base, exchanges=[answer(500, {})], console=[Message(logged)], posture=SOUND_POSTURE)
    assert [fault.check for fault in page_checks().posture(visit)] == rules


def test_an_unknown_persisted_query_is_a_fault_only_if_the_query_does_not_follow():
    unknown = answer(200, {"errors": [{"message": "PersistedQueryNotFound"}]}, '{"extensions": {}}')
    again = answer(200, {"data": {}}, '{"query": "{ a }", "extensions": {}}')
    assert checks(Observation(SITE.base, exchanges=[unknown, again])) == []
    assert checks(Observation(SITE.base, exchanges=[unknown])) == ["api:graphql"]


@pytest.mark.parametrize(("drawn", "found"), [("Harbour Bakery", ["http:500"]), ("Linden School", [])])
def test_another_origin_is_the_applications_if_the_page_draws_its_data(drawn, found):
    calls = [
        Exchange(Request("GET", "http://127.0.0.1:9/a"), status, body=b'["Harbour Bakery"]') for status in (200, 500)
    ]
    assert checks(Observation(SITE.base, View(texts=Texts(values=frozenset({drawn}))), exchanges=calls)) == found


@pytest.mark.parametrize(
    ("canary", "charset", "kind", "before"),
    [
        ("董事会机密预算", "gbk", "application/json; charset=GB2312", ""),
        ("役員の給与", "shift_jis", "text/html", '<meta charset="Shift_JIS">'),
        ("Оклад директора", "cp1251", 'text/csv; charset="windows-1251"', ""),
        ("Оклад директора", "utf-8", "text/plain; charset=no-such-set", ""),
    ],
)
def test_a_canary_is_found_in_the_declared_character_set(canary, charset, kind, before):
    got = Exchange(Request("GET", SITE.base), 200, {"content-type": kind}, (before + canary).encode(charset))
    assert leaked_by(got, [canary, "别的"]) == {canary}
    assert got.text == before + canary


def showing(text, headline="Orders", others=(), **where):
    texts = Texts(prose=frozenset({text, *others}))
    return checks(Observation(SITE.base, View(headline=headline, texts=texts, notices=(Notice(text, text, **where),))))


@pytest.mark.parametrize(
    "text",
    [
        "java.lang.NullPointerException\n\tat com.acme.Orders.list(Orders.java:41)",
        "System.NullReferenceException: Not set\n   at Acme.Orders.List() in C:\\src\\Orders.cs:line 41",
        "NoMethodError\napp/models/order.rb:4:in `total'",
        "Warning: Undefined variable $a in /srv/list.php on line 12",
        "TypeError: a is not a function\n    at list (/srv/orders.js:4:11)",
        "We're sorry, but something went wrong.",
        "Es ist ein Fehler aufgetreten.",
        "Une erreur est survenue",
        "Algo salió mal",
        "Ocorreu um erro inesperado.",
        "Что-то пошло не так",
        "抱歉，系统错误",
        "エラーが発生しました。",
    ],
)
def test_a_failure_is_a_fault_unless_it_is_what_the_page_is_about(text):
    assert showing(text) == ["error_text"]
    assert showing(text, data=True) == showing(text, written=True) == showing(text, "Failed jobs") == []


def test_a_title_that_begins_like_an_apology_is_none():
    assert showing("Server error rates", heading=True) == []
    assert showing("Something went wrong", others=["and this is what we learnt " * 20], heading=True) == []


@pytest.mark.parametrize(
    "text", ["Total: $NaN", "NaN kg", "Hello, undefined undefined!", "${order.total}", "Invalid Date"]
)
def test_a_missing_value_is_a_fault_unless_it_is_quoted(text):
    assert (showing(text), showing(text, code=True)) == (["broken_text"], [])


def test_a_page_about_templates_may_show_one():
    assert showing("{{ name }}", others=["Placeholders"]) == []


def test_a_jobs_page_may_show_its_error_but_not_an_error_alone():
    trace = "Traceback (most recent call last):"
    assert showing(trace, "Jobs", code=True) == ["error_text"]
    assert showing(trace, "Job 7", ["Import of orders", "Ended at noon"], code=True) == []


@pytest.mark.parametrize(
    ("asked", "start", "news", "bounced"),
    [
        ("/reports/index", "/", (), True),
        ("/index.php?page=reports", "/index.php", (), True),
        ("/#/reports", "/", (), True),
        ("/reports", "/", ("Access denied",), True),
        ("/reports", "/", ("The report is on its way",), False),
        ("/index.html", "/", (), False),
        ("/?ref=logo", "/", (), False),
        ("/language/de", "/", (), False),
        ("/orders", "/orders/open", (), False),
    ],
)
def test_a_link_is_bounced_if_it_gives_the_home_page_for_no_reason(asked, start, news, bounced):
    def visit(path, *more):
        view = View(SITE.base + start, texts=Texts(prose=frozenset({"Welcome", *more})))
        document = Exchange(Request("GET", SITE.base + path.partition("#")[0]), 200, type="Document", top=True)
        return Observation(SITE.base + path, view, exchanges=[document])

    found = page_checks().health(visit(asked, *news), home=visit(start))
    assert [fault.check for fault in found] == ["bounced"] * bounced
