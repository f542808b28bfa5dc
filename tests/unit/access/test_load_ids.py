"""An id that a client makes up for each load must not make each of its calls a new row."""

import json

import pytest
from FeatureCrawl.access.load_ids import LoadIds
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.sight import Call, Sight

HEADERS = {"content-type": "application/json"}


def load(client, made_up=True):
    bodies = (json.dumps({"method": name, "client": client}) for name in ("menu", "orders", "stock"))
    calls = [Call(Request("POST", "http://app/rpc", headers=HEADERS, body=body)) for body in bodies]
    return Sight("http://app/", calls=calls, made_up=[client] * made_up)


@pytest.mark.parametrize(
    ("loads", "sent"),
    [
        ([("ann", load("first")), ("ann", load("second")), ("bob", load("third"))], "first"),
        ([("ann", load("anns-tenant")), ("bob", load("bobs-tenant"))], "bobs-tenant"),
        ([("ann", load("a-record", False)), ("ann", load("another", False))], "another"),
    ],
)
def test_only_what_one_persona_makes_up_anew_is_replaced(loads, sent):
    ids = LoadIds()
    *_, calls = (ids.calls_of(persona, sight) for persona, sight in loads)
    assert {json.loads(call.request.body)["client"] for call in calls} == {sent}
