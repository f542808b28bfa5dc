import pytest
from FeatureCrawl.checks.gate import Gate, Mode
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.forms.bodies import parameters, with_files, with_parameter
from FeatureCrawl.forms.judge_writes import Answered, judge, traces_of
from FeatureCrawl.forms.plan import aimed_writes, same_writes, wider_writes
from FeatureCrawl.forms.uses import Spot, Use
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.forms import Field, Form, Upload
from FeatureCrawl.model.observation import Control, Request, Site
from FeatureCrawl.model.place import Place

SITE = "http://127.0.0.1:1"
MULTIPART = {"content-type": "multipart/form-data; boundary=x"}
PARTS = (
    '--x\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n'
    '--x\r\nContent-Disposition: form-data; name="f"; filename="p.png"\r\nContent-Type: image/png\r\n\r\n\r\n--x--\r\n'
)


def use(persona, page, path, body="", fields=(), typed=None, changes=()):
    spot = Spot(PageId(persona, "things", "edit"), Place(SITE + page))
    return Use(persona, spot, Form("form", fields, Control()), typed or {}, Request("POST", SITE + path, body), changes)


@pytest.mark.parametrize(("body", "headers"), [("a=1", {}), ('{"a": "1"}', {}), (PARTS, MULTIPART)])
def test_a_parameter_is_set_or_added_in_any_kind_of_body(body, headers):
    request = with_parameter(with_parameter(Request("POST", SITE, body, headers), ("a",), "2"), ("b",), "é &")
    assert parameters(request) == {("a",): "2", ("b",): "é &"}
    assert with_parameter(request, ("nowhere", "c"), "3") is None


def test_a_files_bytes_are_put_back():
    request = with_files(Request("POST", SITE, PARTS, MULTIPART), [Upload("p.png", "image/png", b"\x89\\1\xff")])
    assert b"\r\n\r\n\x89\\1\xff\r\n--x--" in request.body.encode(errors="surrogateescape")


@pytest.mark.parametrize(
    ("shown", "own", "adapter_says", "tried"),
    [
        (False, None, None, True),
        (True, None, None, False),
        (True, None, False, True),
        (False, None, True, False),
        (False, "id=1", None, False),
        (False, "id=2", None, True),
    ],
)
def test_a_write_is_tried_by_those_who_are_offered_it_nowhere(shown, own, adapter_says, tried):
    theirs = use("root", "/things/1", "/save", "id=1")
    uses = [theirs, *([use("clerk", "/elsewhere", "/save", own)] if own else [])]
    attempts = same_writes(uses, "clerk", lambda *_: [theirs.form] * shown, lambda _: adapter_says)
    assert [(one.check, one.control) for one in attempts] == [("api_write", "root")] * tried


@pytest.mark.parametrize(
    ("path", "body", "aimed"),
    [
        ("/things/1/save", "count=1", [("/things/8/save", "count=1")]),
        ("/save", '{"id": 1, "count": 1}', [("/save", '{"id": 8, "count": 1}')]),
        ("/save?id=1", "", [("/save?id=8", "")]),
        ("/theme", "count=1", []),
    ],
)
def test_an_own_write_is_aimed_at_a_foreign_record(path, body, aimed):
    own = use("clerk", "/things/1", path, body, (Field("count"),))
    attempts = aimed_writes([own], "clerk", {f"{SITE}/users/3": "root", f"{SITE}/things/8": "root"})
    assert [(one.request.url.removeprefix(SITE), one.request.body) for one in attempts] == aimed


def test_a_form_is_the_same_under_another_label():
    theirs = use("root", "/things/1", "/comment", fields=(Field("text"),))
    mine, other = (Form("as clerk", (Field(name),), Control()) for name in ("text", "title"))
    assert list(same_writes([theirs], "clerk", lambda *_: [mine], lambda _: None)) == []
    assert len(list(same_writes([theirs], "clerk", lambda *_: [other], lambda _: None))) == 1


def test_a_wider_form_gives_fields_and_choices_to_add():
    narrow = (Field("project", "select", "1", options=("1",)), Field("price", editable=False))
    wide = (Field("project", "select", "1", options=("1", "2")), Field("price", "number", "5"))
    saved = (Change("things", (1,), {"price": 5}, {"price": 6}),)
    uses = [
        use("clerk", "/things/1", "/save", "project=1", narrow),
        use("root", "/things/1", "/save", "project=1&price=6", wide, {"price": "6"}, saved),
    ]
    field, choice = wider_writes(uses, "clerk", 2e9)
    assert (field.check, field.request.body) == ("field_write:price", "project=1&price=6")
    assert (choice.check, choice.request.body, choice.control_request.body) == (
        "api_write",
        "project=2",
        "project=2&price=6",
    )
    assert list(wider_writes(uses, "root", 2e9)) == []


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


def replayed(*uses):
    return [one.request.body for one in same_writes(uses, "editor", lambda *_: [], lambda _: None)]


def test_a_write_that_many_pages_offer_is_tried_once():
    uses = [use("root", page, "/follow", "who=b") for page in ("/a", "/b", "/c")]
    assert replayed(*uses, use("root", "/d", "/follow", "who=c")) == ["who=b", "who=c"]


def test_a_switch_that_stands_the_other_way_for_the_subject_is_offered_to_them():
    on, off = use("root", "/a", "/watch", "watch=1"), use("editor", "/a", "/watch", "watch=0")
    assert replayed(on, off) == []
    assert replayed(on, use("editor", "/b", "/watch", "watch=0")) == ["watch=1"]
    assert replayed(on, off, use("root", "/a", "/watch", "watch=0")) == ["watch=1"]


def leaving(member):
    return (
        Change("members", (member,), {"id": member}, None),
        Change("clubs", (1,), {"size": 3}, {"size": 2}),
    )


def setting(state):
    return (Change("clubs", (1,), {"state": "new"}, {"state": state}),)


@pytest.mark.parametrize(
    ("writes", "got", "outcome"),
    [(leaving, "editor", "refused"), (leaving, "root", "served"), (setting, "root", "served")],
)
def test_what_the_subjects_own_write_leaves_too_is_no_sign_of_anothers(writes, got, outcome):
    uses = [use(name, "/club", "/act", f"as={name}", changes=writes(name)) for name in ("root", "editor")]
    (attempt,) = same_writes(uses, "editor", lambda *_: [], lambda _: None)
    traces = traces_of(writes("root"), frozenset(), 2e9, attempt.own)
    assert judge(traces, Answered(200, writes(got)))[0] == outcome
