"""Whether one answer was served, by what its owner got."""

import json

import pytest
from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.access.mentions import Secret, held
from FeatureCrawl.access.outcome import Usual, outcome_of
from FeatureCrawl.access.table import Cell
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.reading.answer import read_answer
from support.in_memory import cells

ASKED = Request("GET", "http://app/pay")
PAY = ["Ada Byron", "Bo Diddley", "Cy Young"]


def read(body, status=200, kind="text/html"):
    body, kind = (body, kind) if isinstance(body, str) else (json.dumps(body), "application/json")
    return read_answer(Exchange(ASKED, status, {"content-type": kind}, body.encode()), Signals(refusal=".die"))


def judged(got, owners=None, usual=(), sent=ASKED):
    failure = "refused" if got.status >= 400 or got.refuses else ""
    return outcome_of(Cell(sent, got, failure=failure), owners or read(cells(*PAY)), Usual(evidence(usual)))


@pytest.mark.parametrize(
    ("got", "state"),
    [
        (read(cells(*PAY)), "served"),
        (read(cells(PAY[0])), "served"),
        (read(cells(*PAY), 403), "served"),
        (read(cells(PAY[0]), 403), "refused"),
        (read("<p>Nothing here</p>", 404), "refused"),
        (read("<p>Not in this format</p>", 406), "refused"),
        (read("<p>Nothing here</p>"), "refused"),
        (read(cells("")), "refused"),
        (read("Oops", 500), "crash"),
        (read("<p class=die>No</p>", 500), "refused"),
    ],
)
def test_the_outcome_of_a_page(got, state):
    assert judged(got).state == state


@pytest.mark.parametrize(
    ("got", "state"),
    [
        (read(PAY), "served"),
        (read({"rows": PAY[:1]}), "served"),
        (read({"error": "no"}, 403), "refused"),
        (read([]), "refused"),
    ],
)
def test_the_outcome_of_a_call(got, state):
    assert judged(got, read(PAY)).state == state


def test_data_in_an_error_answer_is_smuggled():
    assert (judged(read(cells(*PAY), 403)).smuggled, judged(read(cells(*PAY))).smuggled) == (True, False)


def test_what_they_get_anyway_proves_nothing():
    assert judged(read(cells(PAY[0])), usual=PAY[:1]).state == "refused"
    assert judged(read(cells(*PAY)), usual=PAY).state == "open"


@pytest.mark.parametrize("text", ["3 minutes ago", "about an hour ago", "12:00:07", "http://localhost/pay?page=2"])
def test_what_changes_by_itself_or_repeats_the_address_proves_nothing(text):
    assert judged(read(cells(text), 403), read(cells(text))).state == "refused"


def test_the_same_heading_over_an_empty_form_is_not_served():
    form = '<h1>Record</h1><label>Title <input value="{}"></label>'
    assert judged(read(form.format("")), read(form.format("Secret title"))).state == "refused"


def test_a_page_whose_data_changes_is_served_if_it_is_built_the_same():
    assert (
        judged(read(cells("Request 7f3a", "Visit 91bc")), read(cells("Request 11d0", "Visit c4e2"))).state == "served"
    )


@pytest.mark.parametrize(
    ("owners", "got", "is_the_same"),
    [
        ("张三", "张三", True),
        ("张三", "李四", False),
        ("1,234.50", "1.234,50", True),
        ("$91,000.00", "91\u202f000 $", True),
        ("12345", "١٢٣٤٥", True),
        ("2031-05-04", "04.05.2031", True),
        ("1,234.50", "12.345,00", False),
        ("2031-05-04", "04.06.2031", False),
    ],
)
def test_script_and_number_format_make_no_difference(owners, got, is_the_same):
    assert (judged(read(cells(got)), read(cells(owners))).tier == "values") is is_the_same


@pytest.mark.parametrize(("typed", "state"), [("Harbour treaty", "open"), ("Mill lease", "served")])
def test_an_answer_that_repeats_what_was_sent_gives_nothing_away(typed, state):
    sent = Request("POST", "http://app/rpc", json.dumps({"method": "job.new", "params": [{"name": typed}]}))
    answer = read({"result": {"name": "Harbour treaty"}})
    assert judged(answer, answer, sent=sent).state == state


@pytest.mark.parametrize(
    ("got", "holds"),
    [
        (read({"results": [{"id": 2, "text": "Harbour treaty"}]}), True),
        (read("title;due\nHarbour treaty;Due in May", kind="text/csv"), True),
        (
            read(
                "<rss><item><title><![CDATA[Harbour treaty]]></title><guid>/jobs/2</guid></item></rss>", kind="text/xml"
            ),
            True,
        ),
        (read("<select><option value=2>Harbour treaty</option></select>"), True),
        (read([{"id": 5, "text": "Harbour treaty"}, {"id": 2, "text": "Another"}]), False),
        (read("<ul><li>We spoke of the Harbour treaty</li></ul>"), False),
    ],
)
def test_a_list_holds_a_record_and_a_mention_does_not(got, holds):
    assert bool(held(got, [Secret(None, "Harbour treaty", "2", evidence(["Due in May"]))])) is holds
