from types import SimpleNamespace

from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.journeys.writes import Write, replayable
from FeatureCrawl.model.observation import Exchange, Request, Site
from FeatureCrawl.sessions.credentials import Credentials

SITE = "http://127.0.0.1"
WRITES = ["/admin/auth/user/1/change", "/training/sessions/5", "/api/token/3", "/invoices/8/verify", "/users/7/logout"]


def test_each_write_of_a_journey_is_replayed_or_listed_whatever_words_its_address_has():
    bodies = {SITE + path: "state=done" for path in WRITES}
    left = {f"{SITE}/login": "password=open-sesame", f"{SITE}/logout": "", "http://127.0.0.1:9/notes": "state=done"}
    sent = [Write("root", Credentials(), Exchange(Request("POST", *one), 200), SITE) for one in (bodies | left).items()]
    listed, guard = {}, SimpleNamespace(credentials={"open-sesame"})
    visitor = SimpleNamespace(
        rules=Gate(Site(SITE), Walk(), Login(), lambda _: None),
        logins=SimpleNamespace(driver=lambda: SimpleNamespace(guard=guard)),
        recorder=SimpleNamespace(skipped=listed.__setitem__),
    )
    assert [write.answer.request.url for write in replayable(sent, visitor, None)] == list(bodies)
    assert listed.keys() == left.keys()
