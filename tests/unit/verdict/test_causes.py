"""Which findings share a cause, and what an entry for a cause or an id tolerates."""

import json
import tomllib
from dataclasses import replace

import pytest
from FeatureCrawl.model.entries import About, Finding, PageId, Unchecked
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.store.record import Record
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.verdict.accept import match_for
from FeatureCrawl.verdict.causes import cause_of
from support.recorded import cli, concluded, walked

SITE = "http://127.0.0.1:4001"


def on_page(check, detail, page="/a", persona="editor", **more):
    return Finding(persona, page, "area", check, detail, SITE + page, **more)


def of_request(check, request, status, page="/a", persona="editor", detail="", **proof):
    method, place, *operation = request.split()
    detail = detail or " ".join([method, place, *operation, "answered", str(status)])
    return on_page(check, detail, page, persona, proof=Proof(method, SITE + place, status, **proof))


def leak(canary, status=200, **where):
    return of_request("leak", "GET /pay", status, detail=f"'{canary}' is in the answer to GET /pay", **where)


SCRIPT = on_page("js_error", "TypeError: x is null")
SAME = {
    "a script on any page": (SCRIPT, on_page("js_error", SCRIPT.detail, "/b", "root")),
    "a script on any record": (
        on_page("js_error", f"Error: no row 17 at {SITE}/rows/17?page=2, 10:02:11"),
        on_page("js_error", "Error: no row 8 at http://127.0.0.1:5/rows/8, 11:30:00"),
    ),
    "a request from any page": (
        of_request("http:500", "GET /api/rows/1?sort=a", 500),
        of_request("http:500", "GET /api/rows/2/", 500, "/b"),
    ),
    "a crash by any check": (of_request("http:500", "GET /audit", 500), of_request("crash", "GET /audit", 500)),
    "served and leaking": (of_request("no_grant", "GET /pay/", 200, persona="root"), leak("Ada")),
    "a route that the crawl names": (
        of_request("api_read", "GET /shops/bakery", 200, route="/shops/{id}"),
        of_request("other_project_record", "GET /shops/dairy", 200, route="/shops/{id}"),
    ),
    "a page that fails, from any link": (
        on_page("request_failed", "no answer came", failed_url=f"{SITE}/slow"),
        on_page("load", "waiting for /x", "/slow"),
    ),
}
OTHER = {
    "two scripts": (SCRIPT, on_page("js_error", "TypeError: y is null")),
    "two statuses in a message": (on_page("js_error", "Error: status 403"), on_page("js_error", "Error: status 500")),
    "two statuses": (of_request("http:500", "GET /x", 500), of_request("http:404", "GET /x", 404)),
    "two operations": (
        of_request("http:500", "POST /rpc method=read", 500),
        of_request("http:500", "POST /rpc method=list", 500),
    ),
    "two reports": (of_request("no_grant", "GET /r?of=pay", 200), of_request("no_grant", "GET /r?of=lunch", 200)),
    "in a refusal, and served": (leak("Ada", 403), leak("Ada", 200)),
    "a question, and a fault": (
        replace(of_request("undecided", "GET /pay", 200), question=True),
        of_request("no_grant", "GET /pay", 200),
    ),
    "two empty pages": (on_page("blank", "nothing is drawn"), on_page("blank", "nothing is drawn", "/b")),
}


@pytest.mark.parametrize(("first", "second"), SAME.values(), ids=SAME)
def test_one_change_would_mend_both(first, second):
    assert cause_of(first) == cause_of(second)


@pytest.mark.parametrize(("first", "second"), OTHER.values(), ids=OTHER)
def test_each_needs_its_own_change(first, second):
    assert cause_of(first) != cause_of(second)


def test_every_report_counts_causes_and_has_the_worst_first(tmp_path):
    worst_first = [
        of_request("api_write", "POST /save", 200),
        leak("Ada"),
        of_request("no_grant", "GET /plans", 200, passage="Merger"),
        of_request("no_grant", "GET /empty", 200, "/b"),
        SCRIPT,
        of_request("offered_refused", "GET /admin", 403),
        of_request("undecided", "GET /busy", 429),
        replace(of_request("undecided", "GET /about", 200, "/about"), question=True),
    ]
    again = [replace(SCRIPT, section=f"/s{number}") for number in range(6)]
    report = concluded(tmp_path, *walked(1), *worst_first, *again)
    assert [cause["cause"] for cause in report["causes"]] == list(map(cause_of, worst_first))
    assert {finding["cause"] for finding in report["findings"]} == set(map(cause_of, worst_first))
    console, summary, page, sarif = (
        (tmp_path / "out" / name).read_text()
        for name in ("crawl_report.txt", "crawl_summary.md", "crawl_report.html", "crawl_report.sarif")
    )
    assert all("8 causes, seen in 14 findings," in text for text in (console, summary, page, sarif))
    listed = console.count("\n      cause: "), summary.count("\n- **"), page.count('class="group red"')
    assert (*listed, len(json.loads(sarif)["runs"][0]["results"])) == (8, 8, 8, 8)


def entries(folder):
    return tomllib.loads((folder / "engineering/known_findings.toml").read_text())["known"]


def verdict(folder, *found):
    return concluded(folder, *walked(1), *found)["verdict"]


def test_one_entry_holds_wherever_its_cause_shows(tmp_path):
    verdict(tmp_path, SCRIPT, replace(SCRIPT, section="/b"), leak("Ada"))
    said = cli(tmp_path, "accept", cause_of(SCRIPT), "--reason", "Old").output
    assert "Added 2 findings" in said
    assert entries(tmp_path) == [{"cause": "js_error: TypeError: x is null", "reason": "Old", "seen_at": SCRIPT.id}]
    assert verdict(tmp_path, replace(SCRIPT, section="/new", persona="root")) == "green"
    assert verdict(tmp_path, SCRIPT, replace(SCRIPT, detail="Other")) == "red"
    assert verdict(tmp_path, Unchecked("the page did not load", "editor", "/a")) == "green"
    mended = concluded(tmp_path, *walked(1))
    assert (mended["verdict"], mended["stale"], mended["stale_causes"]) == ("red", [], [cause_of(SCRIPT)])


def test_a_private_run_keeps_causes_apart_and_knows_an_accepted_one(tmp_path):
    verdict(tmp_path, SCRIPT)
    cli(tmp_path, "accept", "--all", "--reason", "Old")
    with Record(":memory:") as record:
        for page, said in (("/a", SCRIPT.detail), ("/b", "Error: Ada")):
            Recorder(record, tmp_path, True).faults(PageId("editor", page, "area"), [Fault("js_error", said)], page)
        found = record.read().findings
    report = concluded(tmp_path, About(private=True), *walked(1), *found)
    assert [finding["status"] for finding in report["findings"]] == ["known", "red"]
    assert "Ada" not in json.dumps(report)


@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize("worse", [leak("Ada", 200), leak("Ada", 403, persona="anonymous"), leak("Grace", 403)])
def test_an_accepted_leak_excuses_no_other_status_user_or_text(tmp_path, by_id, worse):
    verdict(tmp_path, known := leak("Ada", 403))
    cli(tmp_path, "accept", known.id if by_id else "--all", "--reason", "Old")
    assert verdict(tmp_path, known) == "green"
    assert [finding["status"] for finding in concluded(tmp_path, *walked(1), worse)["findings"]] == ["red"]


@pytest.mark.parametrize(
    ("detail", "match"),
    [
        ("GET /reports/20310504 answered 403: it is refused", "GET /reports/*** answered 403: it is refused"),
        (f"GET /{'x' * 300} answered 403", f"GET /{'x' * 79}*** answered 403"),
        (f"{SITE}/a failed at 10:02:11 with 500\nstack", "/a failed at *** with 500"),
        ("/a: served what 'root' gets, such as 'Monday'; if that is meant, add it", "/a: served what 'root' gets"),
    ],
)
def test_a_match_keeps_all_that_does_not_change(detail, match):
    assert match_for(detail) == match


def test_an_accepted_403_does_not_excuse_a_200(tmp_path):
    refused = on_page("own_check", "GET /reports/2031-05-04/by-region/totals?at=1759283746 answered 403: no")
    verdict(tmp_path, refused)
    cli(tmp_path, "accept", refused.id, "--reason", "Old")
    assert verdict(tmp_path, replace(refused, detail=refused.detail.replace("1759", "1760"))) == "green"
    assert verdict(tmp_path, replace(refused, detail=refused.detail.replace("403", "200"))) == "red"


def test_new_findings_come_before_stale_entries(tmp_path):
    known = "".join(f'[[known]]\nid = "editor:/old{number}:area:blank"\nreason = "Old"\n' for number in range(30))
    concluded(tmp_path, *walked(1), SCRIPT, files={"known_findings.toml": known})
    for name in ("crawl_report.txt", "crawl_summary.md", "crawl_report.html"):
        text = (tmp_path / "out" / name).read_text()
        assert text.index("A script crashed") < text.index("no longer fail"), name
    assert (tmp_path / "out/crawl_report.txt").read_text().count("no longer fail") == 1


@pytest.mark.parametrize(
    ("match", "result"),
    [
        ("/pay: served what 'root' gets, such as 'Grace'; if that is meant, add it", "green"),
        ("GET /pay serves what 'root' gets, such as 'Grace'", "green"),
        ("/pay/2: served what 'root' gets, such as 'Grace'", "red"),
    ],
)
def test_a_probe_is_matched_by_its_request_and_not_by_its_sample(tmp_path, match, result):
    detail = "GET /pay answered 200: serves what 'root' gets, such as 'Ada'"
    served = Finding("editor", "/pay", "oracle", "no_grant", detail, f"{SITE}/pay")
    known = f'[[known]]\nid = "{served.id}"\nreason = "Old"\nmatch = {json.dumps(match)}\n'
    assert concluded(tmp_path, *walked(1), served, files={"known_findings.toml": known})["verdict"] == result
