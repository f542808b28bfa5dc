import json

import pytest
from FeatureCrawl.checks.reads import is_read, rule_for
from FeatureCrawl.checks.upkeep import is_login_step, is_upkeep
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
        (post("/identity/api/token/refresh", {"refresh": "a"}), True),
        (post("/backend/auth/refresh-token", ""), True),
        (post("/api/session/keep-alive", ""), True),
        (post("/socket.io/?EIO=4&transport=polling", "40"), True),
        (post("/socket.io/?EIO=3&transport=polling", "1:2"), True),
        (post("/socket.io/?EIO=4&transport=polling", '3\x1e42["save"]'), False),
        (post("/hub/negotiate?negotiateVersion=1", ""), True),
        (post("/deals/negotiate", ""), False),
        (post("/hub?id=a", '{"type":6}\x1e'), True),
        (post("/hub", '{"protocol":"json","version":1}\x1e{"type":6}\x1e', method="WS"), True),
        (post("/hub", '{"type":6}\x1e{"type":1,"target":"Save"}\x1e', method="WS"), False),
        (post("/stomp", "CONNECT\naccept-version:1.2\n\n\0", method="WS"), True),
        (post("/stomp", ["SUBSCRIBE\nid:0\ndestination:/news\n\n\0", "\n"], method="WS"), True),
        (post("/stomp", "CONNECT\n\n\0SEND\ndestination:/save\n\n7\0", method="WS"), False),
        (post("/live", [None, "3", "phoenix", "heartbeat", {}], method="WS"), True),
        (post("/live", ["1", "1", "lv:a", "phx_join", {}], method="WS"), True),
        (post("/live", ["1", "2", "lv:a", "event", {"event": "save"}], method="WS"), False),
        (post("/training/sessions/renew", {}), False),
        (post("/devices/7/token/refresh", {}), False),
        (post("/api/refresh", {"feed": "all"}), False),
        (post("/feeds/3", {"refresh": "hourly"}), False),
        (post("/feeds/3/refresh", {}), False),
        (post("/orders", [{"grant_type": "refresh_token"}, {"method": "save"}]), False),
        (post("/live", '42["save"]', method="WS"), False),
    ],
)
def test_upkeep_is_a_refresh_or_a_heartbeat(sent, expected):
    assert is_upkeep(sent) is expected


@pytest.mark.parametrize("key", ["method", "call", "__EVENTTARGET"])
def test_the_suggested_line_lets_that_call_pass_and_no_other(key):
    asked = post("/db/7/rpc", {key: "party.count"})
    rules = [RequestRule.parse(rule_for(asked, [], SITE))]
    assert is_read(asked, rules, SITE)
    assert not is_read(post("/db/7/rpc", {key: "party.write"}), rules, SITE)


def test_an_empty_value_names_no_operation():
    assert rule_for(post("/edit.aspx", {"__EVENTTARGET": ""}), [], SITE) == "POST /edit.aspx FIELD=VALUE"


def test_no_line_is_suggested_for_a_mutation():
    assert rule_for(post("/gql", {"query": "mutation { a }"}), [], SITE) == ""
    assert rule_for(post("/gql?query=mutation{a}", "", method="GET"), [], SITE) == ""


SECRET = {"token": "c2VjcmV0LXRva2VuLTc3MzE"}


@pytest.mark.parametrize(
    "sent",
    [
        *(post(path, {}) for path in ("/api/login", "/users/sign_in", "/doLogin", "/oauth2/token", "/api/auth/csrf")),
        post("/api/v1/sessions", SECRET),
        post("/api/sessions/current", "", method="DELETE"),
        post("/realms/a/token", "grant_type=authorization_code&code=a", FORM),
        post("/oauth/consent", "csrf_token=a&allow=yes", FORM),
    ],
)
def test_a_step_of_a_login_names_and_holds_nothing_else(sent):
    assert is_login_step(sent, SITE)


@pytest.mark.parametrize(
    "sent",
    [
        *(post(path, SECRET) for path in ("/invoices/7/verify", "/invoices/verify", "/training/sessions", "/lessons")),
        *(post(path, {}) for path in ("/admin/auth/user/", "/admin/auth/user/1/change", "/api/token/3", "/api/tokens")),
        post("/verify", "state=done", FORM),
        *(post(path, "", method="DELETE") for path in ("/api/users/current", "/api/auth/2fa", "/sessions/5")),
        post("/api/session", {"room": "Blue", "csrf_token": SECRET["token"]}),
        post("/rpc", {"method": "invoice.verify", "params": [7]}),
    ],
)
def test_a_word_in_an_address_makes_no_login(sent):
    assert not is_login_step(sent, SITE)
