import pytest
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.journeys.writes import why_not_replayed
from FeatureCrawl.model.observation import Exchange, Request, Site

SITE = "http://127.0.0.1"
WRITES = ["/admin/auth/user/1/change", "/training/sessions/5", "/api/token/3", "/invoices/8/verify", "/users/7/logout"]


def why_not(url, body):
    gate = Gate(Site(SITE), Walk(), Login(), lambda _: None)
    return why_not_replayed(Exchange(Request("POST", url, body), 200), gate, {"open-sesame"}, None)


@pytest.mark.parametrize("path", WRITES)
def test_a_write_of_a_journey_is_replayed_whatever_words_its_address_has(path):
    assert why_not(SITE + path, "state=done") == ""


def test_a_login_a_logout_and_a_write_to_another_origin_are_listed():
    assert "login" in why_not(f"{SITE}/login", "password=open-sesame")
    assert "logout" in why_not(f"{SITE}/logout", "")
    assert "app.origins" in why_not("http://127.0.0.1:9/notes", "state=done")
