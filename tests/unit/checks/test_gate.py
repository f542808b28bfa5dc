"""The write guard's decision."""

import pytest
from FeatureCrawl.checks.gate import Gate, Mode
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.model.observation import Request, Site

BASE = "http://127.0.0.1"
WALK = Walk(skip=["/reset*"], safe=["/help/delete"], reads=["POST /search"])
WRITES = "it may write"


@pytest.mark.parametrize(
    ("asked", "mode", "facts", "reason"),
    [
        ("GET /orders", Mode.LOOK, {}, ""),
        ("POST /orders", Mode.LOOK, {}, WRITES),
        ("POST /search", Mode.LOOK, {}, ""),
        ("POST /ping", Mode.LOOK, {}, ""),
        ("GET /orders/3/delete", Mode.LOOK, {}, "it deletes"),
        ("GET /help/delete", Mode.LOOK, {}, ""),
        ("GET /logout", Mode.LOOK, {}, "it logs out"),
        ("GET /logout", Mode.SESSION, {}, ""),
        ("POST /enter", Mode.SESSION, {"carries_login": True}, ""),
        ("POST /orders", Mode.SESSION, {}, WRITES),
        ("POST /orders", Mode.WRITE, {}, ""),
        ("GET /orders/3/delete", Mode.WRITE, {}, ""),
        ("GET /reset", Mode.WRITE, {}, "it matches walk.skip"),
        ("GET :81/picture", Mode.LOOK, {}, ""),
        ("GET :81/page", Mode.LOOK, {"top": True}, "it leaves the application"),
    ],
)
def test_a_request_passes_or_is_stopped_with_its_reason(asked, mode, facts, reason):
    method, path = asked.split()
    rules = Gate(Site(BASE), WALK, Login(upkeep=["POST /ping"]), lambda _: None)
    stopped = rules.stops(Request(method, BASE + path), mode, **facts)
    assert (stopped.reason if stopped else "") == reason


@pytest.mark.parametrize(("method", "is_read"), [("POST", True), ("GET", False)])
def test_the_adapter_has_the_last_word_on_what_reads(method, is_read):
    rules = Gate(Site(BASE), Walk(), Login(), lambda _: is_read)
    assert (rules.stops(Request(method, f"{BASE}/orders"), Mode.LOOK) is None) == is_read
