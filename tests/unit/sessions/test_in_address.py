import pytest
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.sessions.in_address import AddressSession, candidates

SITE = Site("http://app.test")
THEIRS, MINE = "0123456789abcdef", "fedcba9876543210"


def test_a_parameter_that_names_the_page_is_no_candidate():
    urls = [f"{SITE.base}/a;jsessionid={MINE}?order={THEIRS}", f"{SITE.base}/?a=1&PHPSESSID={MINE}"]
    assert candidates(urls) == [(";jsessionid", MINE), ("?PHPSESSID", MINE)]


@pytest.mark.parametrize(
    ("parameter", "value", "given", "asked"),
    [
        (";jsessionid", MINE, f"/a;jsessionid={THEIRS}?b=1#c", f"/a;jsessionid={MINE}?b=1#c"),
        (";jsessionid", "", f"/a;jsessionid={THEIRS}?b=1", "/a?b=1"),
        ("?sid", MINE, f"/a?sid={THEIRS}&b=1", f"/a?b=1&sid={MINE}"),
        ("?sid", "", f"/a?sid={THEIRS}", "/a"),
        ("", "", f"/a?sid={THEIRS}", f"/a?sid={THEIRS}"),
    ],
)
def test_an_address_gets_this_personas_session_or_none(parameter, value, given, asked):
    session = AddressSession(SITE, lambda: parameter, value=value)
    assert session.as_mine(SITE.base + given) == SITE.base + asked
    assert session.as_mine("http://other.test/a") == "http://other.test/a"


def test_a_token_in_an_address_is_masked():
    assert redact("/wiki?do=out&sectok=7f3a9c0b1d2e4f5a6b7c&id=start") == "/wiki?do=out&sectok=***&id=start"
