"""Sessions that expire again and again, told in each of the ways that applications tell it."""

from collections import Counter

import pytest
from support.crawling import crawl, write_config
from support.site import LOGIN_FORM, Reply, Site, as_json, document, redirect, table

PAGES_PER_SESSION = 5
DRAWS = """<script>fetch('/api/{}').then(answer => answer.json())
.then(body => document.querySelector('main').append(body.data.text))</script>"""
TELLINGS = {
    "401": as_json({}, 401),
    "403": as_json({"detail": "Authentication credentials were not provided."}, 403),
    "inside-200": as_json({"ok": False, "error": {"code": "session_expired"}}),
    "redirect": redirect("/login"),
}


class ShortSessions(Site):
    def __init__(self):
        super().__init__(["root"])
        self.served = Counter()

    def framed(self, asked, content):
        self.served[asked.session] += 1
        if self.served[asked.session] == PAGES_PER_SESSION:
            self.sessions.pop(asked.session, None)
        return super().framed(asked, content)

    def expires_once_at(self, path, telling, content):
        def route(asked):
            if len(self.requested(path)) == 1:
                self.sessions.clear()
            return content if asked.session in self.sessions else telling

        self.route(path, route, public=True)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with ShortSessions() as site:
        for name, telling in TELLINGS.items():
            site.page(f"/told-by-{name}", DRAWS.format(name))
            site.expires_once_at(f"/api/{name}", telling, as_json({"data": {"text": "Drawn"}}))
        site.page("/rows", """<table><tr onclick="location = '/rows/1'"><td>One</td></tr></table>""")
        site.expires_once_at("/rows/1", redirect("/login"), "<h1>One</h1>")
        site.page("/links", table(("/links/1", "One")))
        site.expires_once_at("/links/1", Reply(document(LOGIN_FORM)), "<h1>One</h1>")
        return crawl(write_config(tmp_path_factory.mktemp("expiring"), site), only_tag="walk")


def test_every_page_is_walked(crawled):
    lists = {f"root:/{name}:{mode}" for name in ("rows", "links") for mode in ("list", "edit")}
    assert crawled.pages == lists | {f"root:/told-by-{name}:area" for name in TELLINGS}


def test_no_page_is_blamed_or_left_out(crawled):
    skipped = [one for one in crawled.report["skipped"] if not one["reason"].endswith("the reach is 'menu'")]
    assert (crawled.code, crawled.ids, skipped) == (0, set(), []), crawled.said
