"""A home page that strangers may open: the crawl must still know whether a persona is logged in."""

import pytest
from support.crawling import crawl, write_config
from support.site import LOGIN_FORM, Reply, Site, document

BOXES = "".join(f'<label>Column {n} <input type="checkbox"></label>' for n in range(14))
WAYS_IN = {
    "link": '<a href="/login">Sign in</a>',
    "dialog": f'<button onclick="this.nextElementSibling.showModal()">Sign in</button><dialog>{LOGIN_FORM}</dialog>',
    "box": f"{LOGIN_FORM}<form>{BOXES}</form>",
}
FOLDED_WAY_OUT = '<details><summary>Me</summary><a id="out" href="/bye">Log out</a></details>'
JOURNEYS = ("--journey", "login_form", "--journey", "two_tabs_logout")


def public_site(way_in):
    site = Site(["editor"])
    site.route("/", lambda asked: f"<h1>News</h1>{'' if asked.user else way_in}", public=True)
    site.route("/bye", site.routes["/logout"][0])
    site.page("/orders", "<h1>Orders</h1>")
    site.item(FOLDED_WAY_OUT)
    return site


def statuses(crawled):
    return {one["name"]: one["status"] for one in crawled.report["journeys"]}


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_wrong_password_and_a_logout_are_noticed(tmp_path, way):
    with public_site(WAYS_IN[way]) as site:
        crawled = crawl(write_config(tmp_path, site, login={"url": "/", "logout": "#out"}), *JOURNEYS)
    assert statuses(crawled) == {"login_form": "passed", "two_tabs_logout": "passed"}, crawled.said


def test_a_wrong_password_does_not_walk_the_public_pages(tmp_path):
    with public_site(f"<nav>{WAYS_IN['link']}<a href=/>Home</a></nav>") as site:
        crawled = crawl(write_config(tmp_path, site, login={"url": "/"}), CRAWL_PASSWORD="not-the-password")
    assert (crawled.code, crawled.pages) == (2, set())
    assert "'editor' could not log in" in crawled.said


def test_a_home_page_that_gives_no_sign_skips_what_rests_on_it(tmp_path):
    with public_site("") as site:
        crawled = crawl(write_config(tmp_path, site, login={"logout": "#out"}), *JOURNEYS)
    assert (crawled.ids, set(statuses(crawled).values())) == (set(), {"skipped"})
    assert all("login.logged_in" in one["reason"] for one in crawled.report["journeys"])


def test_a_logout_that_the_guard_blocks_is_not_blamed_on_the_application(tmp_path):
    with public_site(WAYS_IN["link"]) as site:
        site.item("""<button id="leave" onclick="fetch('/api/leave', {method: 'POST'})">Log out</button>""")
        site.route("/api/leave", lambda asked: site.sessions.clear() or Reply(document("Bye")))
        crawled = crawl(write_config(tmp_path, site, login={"logout": "#leave"}), "--journey", "two_tabs_logout")
    [finding] = crawled.report["findings"]
    assert '"POST /api/leave": if that is the logout, add it to login.upkeep' in finding["detail"]
