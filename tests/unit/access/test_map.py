"""Planning and judging the map's probes, and sending them."""

import csv
import json
import time

import pytest
from FeatureCrawl.access.map.addresses import key_of, with_value
from FeatureCrawl.access.map.chart import Chart, Offer
from FeatureCrawl.access.map.judge import MapJudge
from FeatureCrawl.access.map.plan import Claim, MapPlan, Probe, Record
from FeatureCrawl.access.map.pool import Pool
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.routes import Routes
from FeatureCrawl.model.entries import Access, Run
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports.access_table import csv_text
from FeatureCrawl.reports.grid import access_grid
from support.site import Reply, Site


def offer(path, owner="root", **more):
    return Offer(Request("GET", f"http://app{path}"), owner, "http://app/jobs", **more)


def chart(owner, *paths, rows=()):
    offers = [offer(path, owner) for path in paths] + [
        offer(path, owner, row=True, label=f"Job {path}") for path in rows
    ]
    return Chart(owner, {one.key: one for one in offers})


def plan(own, theirs, public=None):
    return MapPlan(own, public or Chart("anonymous"), [theirs], Routes(), (), 3)


def places(probes):
    return [address(one.offer.request.url) for one in probes]


FOREIGN = Record(offer("/jobs/2"), "2", "Harbour treaty", "/jobs/2", own_kind=True, texts=frozenset({"Due in May"}))


def test_only_rows_that_the_subject_is_not_led_to_are_tried():
    rows = ["/jobs/1", "/jobs/2", "/jobs/3"]
    assert places(plan(chart("ann", "/jobs/3/print", rows=rows[:1]), chart("root", rows=rows)).rows()) == ["/jobs/2"]


def test_a_route_is_tried_unless_the_subject_or_a_visitor_is_offered_it():
    theirs = chart("root", "/pay", "/news", "/profile?back=/users")
    assert places(plan(chart("ann", "/profile"), theirs, chart("anonymous", "/news")).routes_of_others([], ())) == [
        "/pay"
    ]


def test_a_foreign_value_goes_into_the_routes_of_its_kind_alone():
    theirs = chart("root", "/jobs/1/history", "/places/1", "/jobs/new")
    assert places(plan(chart("ann"), theirs).around(FOREIGN, Chart("root"))) == ["/jobs/2/history"]


def test_a_foreign_child_is_tried_under_an_own_parent():
    probes = plan(chart("ann", "/jobs/1/notes/5"), chart("root")).around(FOREIGN, chart("root", "/jobs/2/notes/8"))
    assert places(probes) == ["/jobs/2/notes/8", "/jobs/1/notes/8"]


def test_a_value_in_a_body_is_changed_and_the_calls_own_number_is_not():
    call = Request("POST", "http://app/rpc", '{"id": 7, "method": "read", "params": [[7], 17]}')
    assert json.loads(with_value(call, "7", "9").body) == {"id": 7, "method": "read", "params": [[9], 17]}
    assert key_of(call) == key_of(Request("POST", call.url, call.body.replace('"id": 7', '"id": 8')))


def answer(body, status=200, kind="text/html"):
    body, kind = (body, kind) if isinstance(body, str) else (json.dumps(body), "application/json")
    return Exchange(Request("GET", "http://app/there"), status, {"content-type": kind}, body.encode())


CELLS = "<h1>History</h1><table><tr><td>Raised by ten</td><td>Shared currency</td></tr></table>"


@pytest.mark.parametrize(
    ("claim", "control", "got", "outcome"),
    [
        (Claim.FOREIGN, CELLS, answer(CELLS), "served"),
        (Claim.FOREIGN, CELLS, answer(CELLS, 403), "served"),
        (Claim.FOREIGN, CELLS, answer(CELLS.replace("Raised by ten", "")), "refused"),
        (Claim.FOREIGN, "<h1>History of Harbour treaty</h1>", answer("<h1>History of Harbour treaty</h1>"), "served"),
        (Claim.FOREIGN, CELLS, answer("No", 404), "refused"),
        (Claim.FOREIGN, CELLS, answer("Later", 429), "undecided"),
        (Claim.FOREIGN, CELLS, None, "undecided"),
        (Claim.FOREIGN, CELLS, answer("Oops", 500), "crash"),
        (Claim.FOREIGN, CELLS, answer("<p class=die>No</p>", 500), "refused"),
        (Claim.ROUTE, CELLS, answer(CELLS), "served"),
        (Claim.ROUTE, "<p>Shared currency</p>", answer("<p>Shared currency</p>"), "open"),
        (Claim.ROUTE, "<p>How to file a job</p>", answer("<p>How to file a job</p>"), "left"),
        (Claim.BESIDE, CELLS, answer(CELLS), "left"),
        (Claim.ANY, CELLS, answer(CELLS), "open"),
    ],
)
def test_the_outcome_of_a_probe(claim, control, got, outcome):
    judge, probe = MapJudge({"Shared currency"}, refusal=".die"), Probe(offer("/there"), "/there", claim, FOREIGN)
    assert judge.judge(probe, answer(control), got, []).outcome == outcome


@pytest.mark.parametrize(
    ("got", "holds"),
    [
        (answer({"results": [{"id": 2, "text": "Harbour treaty"}]}), True),
        (answer("title;due\nHarbour treaty;Due in May", kind="text/csv"), True),
        (
            answer(
                "<rss><item><title><![CDATA[Harbour treaty]]></title><guid>/jobs/2</guid></item></rss>", kind="text/xml"
            ),
            True,
        ),
        (answer("<select><option value=2>Harbour treaty</option></select>"), True),
        (answer([{"id": 5, "text": "Harbour treaty"}, {"id": 2, "text": "Another"}]), False),
        (answer("<ul><li>We spoke of the Harbour treaty</li></ul>"), False),
    ],
)
def test_a_list_holds_a_record_and_a_mention_does_not(got, holds):
    assert bool(MapJudge(()).held_by(got, [FOREIGN])) is holds


def test_the_pool_waits_as_it_is_told_and_keeps_its_pace():
    with Site() as site:
        busy = iter([Reply("", 429, {"Retry-After": "1"})])
        site.route("/a", lambda _: next(busy, Reply("fine")), public=True)
        pool, request, started = Pool(site.url, Limits(), 10, False), Request("GET", f"{site.url}/a"), time.monotonic()
        assert pool.send(request).text == "fine"
        assert [one.status for one in pool.each(pool.send, [request] * 5)] == [200] * 5
        assert time.monotonic() - started >= 1.5


def test_the_pool_cuts_off_an_answer_that_is_too_large():
    with Site() as site:
        site.route("/big", Reply(b"x" * 3_000_000), public=True)
        got = Pool(site.url, Limits(answer_mb=0.1), 0, False).send(Request("GET", f"{site.url}/big"))
    assert 100_000 <= len(got.body) < 200_000


def test_a_cell_of_the_table_stays_text():
    run = Run(access=(Access("ann", "x", "no_grant", "route", "http://app/x", "=1+1", "refused"),))
    rows = list(csv.reader(csv_text(access_grid(run, ()), run).removeprefix("\ufeff").splitlines()))
    assert rows == [["kind", "name", "ann"], ["route", "'=1+1", "refused"]]


def test_a_record_keeps_its_name_when_a_sorted_list_links_to_it_again():
    rows = [offer(path, row=True, label="Harbour treaty") for path in ("/jobs/2", "/jobs/2?back=sorted")]
    (probe,) = plan(chart("ann"), Chart("root", {one.key: one for one in rows})).rows()
    assert probe.record.name == "Harbour treaty"


def test_a_tab_in_a_list_on_a_records_page_is_no_record():
    tab = Offer(Request("GET", "http://app/jobs/2/history"), "root", "http://app/jobs/2/edit", row=True)
    assert plan(chart("ann"), Chart("root", {tab.key: tab})).rows() == []


@pytest.mark.parametrize(("typed", "outcome"), [("Harbour treaty", "open"), ("Mill lease", "served")])
def test_an_answer_that_repeats_what_was_sent_gives_nothing_away(typed, outcome):
    request = Request("POST", "http://app/rpc", json.dumps({"method": "job.new", "params": [{"name": typed}]}))
    answer = Exchange(request, 200, {"content-type": "application/json"}, b'{"result": {"name": "Harbour treaty"}}')
    call = Offer(request, "root", answer=answer, drawn=frozenset({"Harbour treaty"}))
    assert MapJudge(()).judge(Probe(call, "rpc", Claim.ROUTE), answer, answer, ()).outcome == outcome
