"""Editing a write, giving it a login's own tokens, and letting it pass the gate."""

import json
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote

import pytest
from FeatureCrawl.checks.gate import Gate, Mode
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.model.forms import Upload
from FeatureCrawl.model.observation import Request, Site
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.sessions.tokens import with_csrf_token
from FeatureCrawl.writes.bodies import FORM, packed, unpacked, with_field, with_field_of, with_one_more
from FeatureCrawl.writes.write import call_route
from support.writing.guards import GUARDS

SITE = "http://127.0.0.1:1"
AS_A_FORM, AS_JSON = {"content-type": FORM}, {"content-type": "application/json"}
MULTIPART = Request(
    "POST",
    SITE,
    '--x\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n'
    '--x\r\nContent-Disposition: form-data; name="f"; filename="p.png"\r\nContent-Type: image/png\r\n\r\n\r\n--x--\r\n',
    {"content-type": "multipart/form-data; boundary=x"},
)


@pytest.mark.parametrize(
    ("own", "wide", "mark"),
    [
        (Request("POST", SITE, "a=1", AS_A_FORM), Request("POST", SITE, "b=%C3%A9+%26", AS_A_FORM), "="),
        (Request("POST", SITE, '{"a": 1}', AS_JSON), Request("POST", SITE, '{"b": "é &"}', AS_JSON), "$."),
        (unpacked(MULTIPART)[0], Request("POST", SITE, "b=%C3%A9+%26", AS_A_FORM), "="),
    ],
)
def test_a_field_is_set_or_added_in_any_kind_of_body(own, wide, mark):
    request = with_field_of(with_field(own, "a", ["2"]), "b", wide)
    assert parts_of(request) == {f"{mark}a": "2", f"{mark}b": "é &"}
    assert with_field_of(own, "nowhere", wide) is None


def test_a_multipart_body_is_packed_again_with_its_files_bytes():
    flat, files = unpacked(MULTIPART, [Upload("p.png", "image/png", b"\x89\\1\xff")])
    request = packed(with_field(flat, "a", ["two\r\nlines"]), files)
    assert b"\r\n\r\n\x89\\1\xff\r\n--" in request.body.encode(errors="surrogateescape")
    assert parts_of(unpacked(request)[0]) == {"=a": "two\r\nlines"}


def test_a_list_of_ids_gets_one_more_of_the_same_type():
    assert with_one_more(Request("POST", SITE, "ids%5B%5D=1", AS_A_FORM), "=ids[]", "8").body.endswith("&ids%5B%5D=8")
    assert json.loads(with_one_more(Request("POST", SITE, '{"ids": [1]}'), "$.ids.0", "8").body) == {"ids": [1, 8]}
    assert with_one_more(Request("POST", SITE, "id=1", AS_A_FORM), "=id", "8") is None


def test_a_writes_name_holds_the_operation_in_its_header_and_no_new_records_mark():
    request = Request("POST", f"{SITE}/boards/fcqabcdef-o-neil/cards/7", "", {"x-operation": "approve"})
    assert call_route(request) == "POST /boards/{id}/cards/{id} x-operation=approve"


@pytest.mark.parametrize("kind", [AS_A_FORM, AS_JSON])
@pytest.mark.parametrize(
    ("scheme", "has_a_form"),
    [
        *((name, True) for name in ("rails", "laravel", "spring", "aspnet", "django")),
        ("laravel", False),
        ("django", False),
    ],
)
def test_a_call_of_our_own_making_carries_the_token_that_its_framework_takes(scheme, has_a_form, kind):
    guard, visit = GUARDS[scheme](), SimpleNamespace(secret="s", user="ann")
    issued = guard.issue(visit)
    visit.cookies = issued.cookies
    on_the_page = issued.metas | ({guard.name: guard.of_a_form(visit, "other", "/other")} if has_a_form else {})
    stores = {f"cookie {name}": unquote(value) for name, value in issued.cookies.items()}
    stores |= {f"page {name}": value for name, value in on_the_page.items()}
    request = with_csrf_token(Request("POST", f"{SITE}/save", "a=1" if kind is AS_A_FORM else "{}", kind), stores)
    assert guard.accepts(visit, "save", "/save", dict(parse_qsl(request.body)).get(guard.name, ""), request.headers)


@pytest.mark.parametrize(
    ("method", "url", "body", "passes"),
    [
        ("POST", f"{SITE}/things/1/delete", "", True),
        ("GET", f"{SITE}/things/1/delete", "", True),
        ("POST", f"{SITE}/logout", "", False),
        ("POST", f"{SITE}/never", "", False),
        ("POST", f"{SITE}/mail/send", "", False),
        ("GET", f"{SITE}/mail/drafts", "", True),
        ("POST", f"{SITE}/rpc", '[{"method": "save"}, {"method": "pay"}]', False),
        ("POST", f"{SITE}/rpc", '{"method": "save"}', True),
        ("POST", "http://127.0.0.1:2/pay", "", False),
    ],
)
def test_the_guard_passes_the_applications_writes_that_are_not_kept_out(method, url, body, passes):
    rules = Gate(Site(SITE), Walk(skip=["/never"]), Login(), lambda _: None)
    rules.kept_out = ["/mail/*", "POST /rpc method=pay"]
    assert (rules.stops(Request(method, url, body), Mode.FORMS) is None) == passes
