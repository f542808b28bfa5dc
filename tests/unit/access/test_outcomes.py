"""The outcome of a probe, from evidence that is written out here."""

import json

import pytest
from FeatureCrawl.access.judge import Need, PageEvidence, PageJudge, ReadEvidence, judge_read
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config import Config
from FeatureCrawl.model.observation import Exchange, Observation, Request, Signal, Site, Texts, View
from FeatureCrawl.sessions.signs import LoginSigns

SITE = Site("http://app")
JUDGE = PageJudge(
    PageChecks(Config(app={"url": SITE.base}, personas={"guest": {}}), SITE), LoginSigns(SITE, SITE.url("/"))
)
PAY = ["Ada Byron", "Bo Diddley", "Cy Young"]


def page(values=(), prose=(), status=200, at="/pay", before=(), **view):
    markup = "".join(f"<p>{text}</p>" for text in (*values, *prose)).encode()
    document = Exchange(Request("GET", SITE.url(at)), status, body=markup, type="Document", top=True)
    texts = Texts(frozenset(values), frozenset([*prose, "The shop's own footer"]))
    return Observation(SITE.url("/pay"), View(SITE.url(at), texts=texts, **view), exchanges=[*before, document])


def redirect(body):
    headers = {"location": "/", "content-type": "text/html"}
    return Exchange(Request("GET", SITE.url("/pay")), 302, headers, body.encode(), "Document", top=True)


def judged(got, control=None, **more):
    control = control or page(PAY)
    more = {"control_again": control, "usual_texts": set()} | more
    return JUDGE.judge(PageEvidence(SITE.url("/pay"), "root", control, got, page(at="/"), **more))


@pytest.mark.parametrize(
    ("got", "outcome"),
    [
        (page(PAY), "served"),
        (page(PAY[:1]), "served"),
        (page(PAY, status=403), "served"),
        (page(PAY[:1], status=403), "refused"),
        (page(prose=["Nothing here"], status=404), "refused"),
        (page(prose=["Nothing here"]), "refused"),
        (page(at="/"), "refused"),
        (page(at="/login", login_shape="text:user password:pass"), "refused"),
        (page(refusal=Signal("No")), "refused"),
        (page(at="/", before=[redirect("<p>Moved</p>")]), "refused"),
        (page(at="/", before=[redirect("<td>Ada Byron</td><td>Cy Young</td>")]), "served"),
        (page(status=500), "crash"),
        (Observation(SITE.url("/pay"), failure="net::ERR_EMPTY_RESPONSE"), "undecided"),
    ],
)
def test_the_outcome_of_a_page(got, outcome):
    assert judged(got).outcome == outcome


def test_data_in_an_error_answer_is_smuggled():
    assert (judged(page(PAY, status=403)).smuggled, judged(page(PAY)).smuggled) == (True, False)


def test_a_page_with_nothing_of_its_own_is_undecided():
    assert judged(page(), control=page()).outcome == "undecided"


def test_a_part_counts_only_if_the_subject_does_not_get_it_anywhere():
    assert judged(page(PAY[:1]), usual_texts=None) is Need.USUAL_TEXTS
    assert judged(page(PAY[:1]), usual_texts={PAY[0]}).outcome == "refused"


def test_a_clock_does_not_hide_that_a_page_is_served():
    first, second, got = (page([f"12:00:0{n}"], ["The vault's opening hours"]) for n in range(3))
    assert judged(got, first, control_again=None) is Need.CONTROL_AGAIN
    assert judged(got, first, control_again=second).outcome == "served"


@pytest.mark.parametrize(
    ("seen", "why"),
    [
        (page(PAY), ""),
        (page(status=404), "status 404"),
        (page(refusal=Signal("No")), "a refusal"),
        (page(blank=True), "nothing is drawn"),
        (page(at="/"), "it leads elsewhere"),
    ],
)
def test_what_is_no_control(seen, why):
    assert JUDGE.why_no_control(SITE.url("/pay"), seen) == why


def read(status, body, **more):
    answer = Exchange(Request("GET", SITE.url("/api/pay")), status, body=json.dumps(body).encode())
    wanted = Texts(frozenset(PAY))
    return judge_read(ReadEvidence("root", wanted, answer, **{"control_again": wanted, "usual_texts": set()} | more))


@pytest.mark.parametrize(
    ("status", "body", "outcome"),
    [
        (200, PAY, "served"),
        (200, {"rows": PAY[:1]}, "served"),
        (403, PAY, "served"),
        (403, {"error": "no"}, "refused"),
        (200, [], "refused"),
        (500, {}, "crash"),
    ],
)
def test_the_outcome_of_a_read(status, body, outcome):
    assert read(status, body).outcome == outcome


def test_a_read_of_what_the_subject_gets_anyway_is_no_probe():
    assert read(200, PAY, usual_texts=None) is Need.USUAL_TEXTS
    assert read(200, PAY, usual_texts=set(PAY)) is None


def test_a_refusal_counts_only_if_the_replay_works_for_the_owner():
    assert read(403, {}, control_again=None) is Need.CONTROL_AGAIN
    assert (read(403, {}, control_again=Texts()).empty, read(403, {}).empty) == (True, False)


@pytest.mark.parametrize("status", [408, 429, 431, 502, 503])
def test_an_answer_that_says_nothing_about_rights_is_undecided(status):
    assert (judged(page(status=status)).outcome, read(status, {}).outcome) == ("undecided", "undecided")


def test_a_matching_refusal_signal_wins_over_the_status():
    assert judged(page(status=500, refusal=Signal("Not allowed"))).outcome == "refused"


@pytest.mark.parametrize(
    ("owners", "got", "outcome"),
    [
        ("张三", "张三", "served"),
        ("张三", "李四", "refused"),
        ("1,234.50", "1.234,50", "served"),
        ("$91,000.00", "91\u202f000 $", "served"),
        ("12345", "١٢٣٤٥", "served"),
        ("2031-05-04", "04.05.2031", "served"),
        ("1,234.50", "12.345,00", "refused"),
        ("2031-05-04", "04.06.2031", "refused"),
    ],
)
def test_script_and_number_format_make_no_difference(owners, got, outcome):
    assert judged(page([got]), page([owners])).outcome == outcome


@pytest.mark.parametrize(
    ("prose", "outcome"),
    [(["Wir schließen das Werk.", "Im Frühling."], "undecided"), (["Fragen Sie die Leitung."], "refused")],
)
def test_a_translation_is_no_refusal(prose, outcome):
    control, got = page(prose=["We close the plant.", "In the spring."]), page(prose=prose)
    control.document.headers["content-language"], got.document.headers["content-language"] = "en", "de"
    assert judged(got, control).outcome == outcome
