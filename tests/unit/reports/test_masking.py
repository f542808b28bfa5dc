"""No credential reaches an output, and a record's id stays readable."""

import base64
import json
import random
import shlex
import string
import subprocess
import sys
from dataclasses import replace
from urllib.parse import quote

import pytest
from FeatureCrawl.checks.excerpts import evidence_of_failure, passage_with
from FeatureCrawl.config import Options
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import About, Access, Finding, PageId, Posture, Reach, RobotTest, Skipped
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Fault, Request
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.redaction import keep_readable, keep_secret, looks_random, redact, redact_url, share_through
from FeatureCrawl.reports.conclude import conclude
from FeatureCrawl.store.record import Record
from FeatureCrawl.store.recorder import Recorder
from hypothesis import given
from hypothesis import strategies as st
from support.crawling import run
from support.recorded import cli, concluded, project, recorded, walked

HEX = "1d38028c0bad0e0f3d43bd69726c19e66013bc0b"
KEY = "Zx8Kq2LmN4pR7sT1vW3yB6dF"
UUID = "3f2b8c1e-9a4d-4e7b-8c21-5d6e7f8a9b0c"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
LEARNING_WORKER = """import pathlib, sys
from FeatureCrawl.model.redaction import keep_secret, share_through
share_through(pathlib.Path())
keep_secret(sys.argv[1])"""

MASKED = [
    ("/news.atom?key={}&page=2", HEX),
    ("/a?api_key={}", "demo-key"),
    ("/a?anything={}", HEX),
    ("/a?k={}", KEY[:16]),
    ("/a?id={}", KEY),
    ("/a?jwt={}", JWT),
    ("/a/{}/b", JWT),
    ("/a#access_token={}", KEY),
    ("/f?X-Amz-Expires=300&X-Amz-Signature={}", HEX),
    ("/f?sig={}&se=2031", "k7Qp%2BZx9%2FvB3nM8wR2tY5uL1aS4dF6gH0jK%3D"),
    ("/course?sesskey={}", "aBcDeFgHiJ"),
    ("/post.php?post=7&amp;_wpnonce={}", "4821937560"),
    ("/a?token={}", UUID),
    ("/a;jsessionid={}?b=1", "0123456789abcdef"),
    ("/login?back_url=%2Fnews.atom%3Fkey%3D{}", HEX),
    ("/calendar/{}.ics", KEY),
    ("/password-reset/{}", HEX),
    ("/reset/MQ/{}/", "c5x9ab-7f3a9c0b1d2e4f5a6b7c8d9e0f1a2b3c"),
    ("/invite/{}", UUID),
    ("/feeds/{}/rss", KEY[:16]),
    ("https://{}@db.test/shop", "ada:hunter2"),
    ("served what 'admin' gets, such as '{}'", HEX),
    ("<pre>{}</pre>", f"sk_live_{KEY}"),
    ("Your secret is {} today", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzX9Qk2LmZ7"),
    ('{{"name": "Ada", "apiKey": "{}"}}', UUID),
    ("Error: token: {}", UUID),
    ("Authorization: Bearer {}", "7f3a9c0b1d2e"),
]
READABLE = [
    "/issues/1234567890123?page=2&sort_key=created_at&key=PROJECT-1234",
    f"/orders/{UUID}/edit?project={UUID}&file={UUID}.pdf",
    f"/webhooks/{UUID}",
    "/orders/507f1f77bcf86cd799439011?parent=507f1f77bcf86cd799439012",
    f"/orders/{HEX[:32]}",
    f"/ada/rss-feed/commit/{HEX}?rev={HEX}&from={HEX}",
    f"/compare/{HEX}...{HEX}",
    f"commit {HEX} broke it",
    "/blog/why-we-moved-to-postgresql-15-in-2031-4f9a1c2b7d3e",
    f"/wiki/Quarterly-Plan-{HEX[:32]}",
    "/watch?v=dQw4w9WgXcQ",
    "/docs/V1StGXR8_Z5jdHi6B-myT",
    "/jobs/01ARZ3NDEKTSV4RRFFQ69G5FAV/cjld2cjxh0000qzrmn831i7rn",
    "/node/" + base64.b64encode(f"PurchaseOrder:{UUID}".encode()).decode(),
    "/graphql?node=" + quote(base64.b64encode(b"PurchaseOrderNode:123456").decode()),
    f"/assets/application-{HEX}.js:1:200",
    "/api/getUserAccountSettingsByOrganisationId?view=Benutzerkontoeinstellungen",
    "TypeError: Cannot read properties of undefined (reading 'csrfToken')",
    "Invalid signature: verification failed",
    "editor:journey:change_own_password:outcome",
]


def outputs(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode(errors="replace")


@pytest.mark.parametrize(("text", "key"), MASKED)
def test_a_key_is_masked_and_nothing_else(text, key):
    assert redact(text.format(key)) == redact_url(text.format(key)) == text.format("***")
    assert redact(text.format("***")) == text.format("***")


@pytest.mark.parametrize("text", READABLE)
def test_what_names_a_record_stays(text):
    assert redact(text) == redact_url(text) == text


@given(st.lists(st.sampled_from([*"/?&=#:;. \"'%-", "%2F", "key", "token", "reset", "Bearer", HEX, KEY, UUID, JWT])))
def test_masking_twice_changes_nothing_more(parts):
    once = redact("".join(parts))
    assert redact(once) == once


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits + "-_", "0123456789abcdef"])
def test_drawn_values_look_random(alphabet):
    draw = random.Random(26)
    assert sum(looks_random("".join(draw.choices(alphabet, k=22))) for _ in range(1000)) >= 995


@pytest.mark.parametrize(
    "value", ["", "12345678901234", "harbour-bakery", "OrderLineItem", "2031-05-04", "a b c d e f"]
)
def test_spelt_values_do_not(value):
    assert not looks_random(value)


def test_a_value_that_names_a_record_stays_unless_it_is_a_secret():
    record = "Qm7Xz2Kp9Lw4Vb8Nc3Rt6Yh1Jd5F"
    assert redact_url(f"/d/{record}") == "/d/***"
    keep_readable(record)
    assert redact_url(f"/d/{record}?token={record}") == f"/d/{record}?token={record}"
    keep_secret(record)
    assert redact_url(f"/d/{record}") == "/d/***"


def test_other_commands_leave_a_learned_id_readable(tmp_path):
    record = "Hd8Wq3Zt6Bn1Xk9Rv4Mc7Jp2Ls5G"
    keep_readable(record)
    finding = Finding("editor", f"/d/{record}", "area", "blank", "empty")
    concluded(tmp_path, *walked(1), finding)
    for words in (["accept", finding.id, "--reason", "Old"], ["bank"]):
        done = run("featurecrawl", *words, "--out", "out", cwd=tmp_path)
        assert done.code == 0, done.said
    merging = "import sys, FeatureCrawl.store.record as store; store.Record(sys.argv[1]).mask_again()"
    subprocess.run([sys.executable, "-c", merging, path := tmp_path / "out/crawl_record.sqlite"], check=True)
    with Record(path) as saved:
        assert saved.read().findings == (finding,)


def with_a_key(key):
    url = f"http://127.0.0.1/feed?k={key}"
    name = url.removeprefix("http://127.0.0.1")
    return [
        Finding("editor", name, f"area>{name}", "js_error", f"no {name}", url, url, steps=(name,), offered_on=url),
        Finding("editor", "s0", "oracle", "no_grant", name, url, proof=Proof("GET", url, 200, name)),
        Posture("editor", name, "area", "keyboard", name, url),
        Access("editor", name, "no_grant", "section", url, name, "refused"),
        Reach("editor", "section", name),
        Countable("routes", "editor", name, "left", url, name),
        Skipped(url, name),
        RobotTest(name, "walk.robot", "FAIL", work=name, found=(name,)),
    ]


def test_no_report_and_nothing_in_engineering_holds_a_key(tmp_path):
    concluded(tmp_path, *walked(1), *with_a_key(KEY))
    assert cli(tmp_path, "accept", "--all", "--reason", "Old").exit_code == 0
    report = concluded(tmp_path, About(update=True), *walked(1), *with_a_key(KEY[::-1]))
    assert report["verdict"] == "green"
    assert "/feed?k=***" in (tmp_path / "engineering/crawl_access.json").read_text()
    assert [key for key in (KEY, KEY[::-1]) if key in outputs(tmp_path)] == []


def test_an_entry_that_was_accepted_with_its_key_still_holds(tmp_path):
    finding = Finding("editor", f"/feed?k={KEY}", "area", "js_error", f"no /feed?k={KEY}")
    files = {"known_findings.toml": f'[[known]]\nid = "{finding.id}"\nreason = "Old"\nmatch = "{finding.detail}"'}
    assert concluded(tmp_path, *walked(1), finding, files=files)["verdict"] == "green"


def test_what_another_worker_learns_later_is_in_no_output(tmp_path):
    (private := tmp_path / "private").mkdir()
    late, config = "b7e2c94a1f", project(tmp_path)
    share_through(private)
    with Record(recorded(tmp_path / "out", *walked(1), *with_a_key(late))) as record:
        record.plan("walk", [(f"walk /feed?k={late}", {"url": f"/feed?k={late}"})], "root", "pages")
        assert late in outputs(tmp_path / "out")
        subprocess.run([sys.executable, "-c", LEARNING_WORKER, late], cwd=private, check=True)
        verdict = conclude(config, record.path, tmp_path / "out").verdict
        assert late not in outputs(tmp_path / "out")
    assert (len(verdict.findings), verdict.reasons[0]) == (2, "Planned work never ended: walk /feed?k=***.")


def test_a_password_that_is_a_word_changes_no_id(tmp_path):
    keep_secret("quillon")
    with Record(":memory:") as record:
        Recorder(record, tmp_path, False).faults(PageId("quillon", "/quillon", "area"), [Fault("blank", "quillon")], "")
        [finding] = record.read().findings
    assert (finding.id, finding.detail) == ("quillon:/quillon:area:blank", "***")


def test_a_masked_section_is_repeated_by_its_printed_name(tmp_path):
    section = f"/feed?k={KEY}"
    finding = Finding("editor", section, "area", "blank", "empty", f"http://127.0.0.1{section}")
    report = concluded(tmp_path, About(reach="browse"), *walked(1), finding)
    words = shlex.split(report["findings"][0]["reproduce"])
    assert words[-5:] == ["--only", "/feed?k=***", "--no-journeys", "--reach", "browse"]
    red = {(work["persona"], work["section"]) for work in report["red_work"]}
    assert Selection(Options(only=(words[-4],)), red).wants("editor", f"/feed?k={KEY[::-1]}")


@pytest.mark.parametrize(("given", "private"), [({}, True), ({"PAGE_CONTENT": "true"}, False)])
def test_an_audit_is_private_unless_asked(given, private):
    options = Options.parse({"AUDIT": "true", **given}.get)
    assert (options.private, Options.parse(options.variables().get)) == (private, options)


def test_page_content_belongs_to_an_audit(tmp_path):
    with pytest.raises(CrawlError, match="belongs to an audit"):
        replace(Options(), page_content=True).check(project(tmp_path))


@pytest.mark.parametrize(
    ("text", "passage"),
    [('{"lead": "Ada", "plans": "Merger", "pay": 5100}', '"plans": "Merger"'), ("<p>Ada: Merger 5100</p>", "Merger")],
)
def test_a_canary_is_quoted_without_its_neighbours(text, passage):
    assert passage_with("Merger", text) == passage


@pytest.mark.parametrize(
    ("kind", "body", "said"),
    [
        ("application/json", json.dumps({"error": {"message": "No sum"}, "user": "Ada"}), 'message: "No sum"'),
        ("text/html", "<title>Oops</title><h1>No sum</h1><p>Ada earns 5100</p>", "Oops\nNo sum"),
        ("text/plain", "No sum\nAda earns 5100", "No sum"),
    ],
)
def test_a_failed_request_is_quoted_without_its_data(kind, body, said):
    answer = Exchange(Request("POST", "/sum", "name=Ada&pay=5100"), 500, {"content-type": kind}, body.encode())
    assert evidence_of_failure(answer) == f"POST /sum\nFields: name, pay\n\n500\n{said}"
