"""A request as its parts, and the calls of a batch."""

import json

import pytest
from FeatureCrawl.discovery.sights import slots_of
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.parts import key_of, parts_of, with_part

FORM = {"content-type": "application/x-www-form-urlencoded"}


@pytest.mark.parametrize(
    ("sent", "part"),
    [
        (Request("GET", "http://app/jobs/7.json?page=2"), "/1"),
        (Request("GET", "http://app/jobs?a=1&job=7"), "?job"),
        (Request("GET", "http://app/#/jobs/7"), "#1"),
        (Request("GET", "http://app/api?input=%7B%22job%22%3A7%7D"), "?input$.job"),
        (Request("POST", "http://app/rpc", '{"id": 7, "method": "read", "params": [[7], 17]}'), "$.params.0.0"),
        (Request("POST", "http://app/find", "job=7&q=a", FORM), "=job"),
        (Request("GET", "http://app/jobs", headers={"x-tenant-id": "7", "x-request-id": "7"}), "@x-tenant-id"),
    ],
)
def test_one_part_is_exchanged_and_no_other(sent, part):
    assert [name for name, value in parts_of(sent).items() if value == "7"] == [part]
    assert parts_of(with_part(sent, part, "9")) == parts_of(sent) | {part: "9"}


def test_the_number_of_a_call_is_no_part_of_it():
    first, second = (Request("POST", "http://app/rpc", json.dumps({"id": n, "method": "read"})) for n in (7, 8))
    assert key_of(first) == key_of(second)


@pytest.mark.parametrize(
    "sent",
    [
        Request("POST", "http://app/rpc", '[{"method": "me"}, {"method": "pay"}]'),
        Request("GET", "http://app/trpc/me,pay?batch=1&input=%7B%220%22%3A1%2C%221%22%3A2%7D"),
    ],
)
def test_each_slot_of_a_batch_is_a_call_of_its_own(sent):
    slots = list(slots_of(Exchange(sent, 200, body=b'[{"result": "Ann"}, {"result": "Wages"}]')))
    assert [slot.json for slot in slots] == [[{"result": "Ann"}], [{"result": "Wages"}]]
    assert ["pay" in slot.request.url + slot.request.body for slot in slots] == [False, True]
