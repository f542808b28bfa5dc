import json

import pytest
from FeatureCrawl.checks.reads import is_read, is_upkeep, names_a_login, rule_for
from FeatureCrawl.config.rules import RequestRule
from FeatureCrawl.model.observation import Request

SITE = "http://127.0.0.1"
RULES = [RequestRule.parse("POST /rpc method=*.read|*.search")]
FORM = {"content-type": "application/x-www-form-urlencoded"}
BOTH = "query A { a } mutation B { b }"


def post(path, body, headers=None, method="POST"):
    return Request(method, SITE + path, body if isinstance(body, str) else json.dumps(body), headers or {})


READS = {
    "query": post("/gql", {"query": "{ mutationLog { id } }"}),
    "chosen query": post("/gql", {"query": BOTH, "operationName": "A"}),
    "raw query": post("/gql", "{ a }", {"content-type": "application/graphql"}),
    "subscription": post("/gql", {"type": "subscribe", "payload": {"query": "subscription { a }"}}, method="WS"),
    "rule": post("/rpc", {"method": "party.read"}),
    "batch": post("/rpc", [{"method": "party.read"}, {"method": "party.search"}]),
    "form": post("/rpc", "method=party.read", FORM),
}
WRITES = {
    "mutation after a comment": post("/gql", {"query": "# query\nmutation { a }"}),
    "chosen mutation": post("/gql", {"query": BOTH, "operationName": "B"}),
    "nothing chosen": post("/gql", {"query": BOTH}),
    "persisted query": post("/gql", {"extensions": {"persistedQuery": {"sha256Hash": "ab"}}}),
    "saving a query": post("/saved", {"query": "{ a }", "name": "Mine"}),
    "batch with a write": post("/rpc", [{"method": "party.read"}, {"method": "party.write"}]),
    "empty batch": post("/rpc", []),
    "unparsable": post("/rpc", '{"method": "party.read"'),
    "name given twice": post("/rpc", "method=party.write&method=party.read", FORM),
    "override in the query": post("/orders/1?_method=delete", "", method="GET"),
    "another origin": Request("POST", "http://localhost/rpc", '{"method": "party.read"}'),
}


@pytest.mark.parametrize("name", READS | WRITES)
def test_only_what_is_known_to_read_is_a_read(name):
    assert is_read((READS | WRITES)[name], RULES, SITE) is (name in READS)


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (post("/api/token/refresh/", {}), True),
        (post("/oauth/token", "grant_type=refresh_token&refresh_token=a", FORM), True),
        (post("/live", "ping", method="WS"), True),
        (post("/feeds/3/refresh", {}), False),
        (post("/orders", [{"grant_type": "refresh_token"}, {"method": "save"}]), False),
        (post("/live", '42["save"]', method="WS"), False),
    ],
)
def test_upkeep_is_a_refresh_or_a_heartbeat(sent, expected):
    assert is_upkeep(sent) is expected


def test_the_suggested_line_lets_that_call_pass_and_no_other():
    asked = post("/db/7/rpc", {"method": "party.count"})
    rules = [RequestRule.parse(rule_for(asked, [], SITE))]
    assert is_read(asked, rules, SITE)
    assert not is_read(post("/db/7/rpc", {"method": "party.write"}), rules, SITE)


def test_no_line_is_suggested_for_a_mutation():
    assert rule_for(post("/gql", {"query": "mutation { a }"}), [], SITE) == ""
    assert rule_for(post("/gql?query=mutation{a}", "", method="GET"), [], SITE) == ""


@pytest.mark.parametrize("path", ["/api/login", "/users/sign_in", "/doLogin", "/oauth2/token", "/api/authenticate"])
def test_a_login_is_known_by_a_word_of_its_address(path):
    assert names_a_login(post(path, {}))


@pytest.mark.parametrize("path", ["/lessons", "/authors", "/catalog-index", "/hotpot"])
def test_a_part_of_a_word_names_no_login(path):
    assert not names_a_login(post(path, {}))
