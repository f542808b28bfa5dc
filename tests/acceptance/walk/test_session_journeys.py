"""The five session journeys pass on a sound site, and each fails on a site with its fault."""

from urllib.parse import parse_qsl

import pytest
from support.crawling import crawl, write_config
from support.site import LOGIN_FORM, Reply, Site, document

FAILURES = {
    "login_form": "A wrong password is accepted.",
    "logout_ends_session": "The old session still works after the logout.",
    "two_tabs_logout": "The second tab is still logged in.",
    "session_expiry_relogin": "'/orders' does not ask for a login.",
    "logout_clears_credentials": "localStorage or IndexedDB still holds a session token.",
}


def journeys_on(site, folder, **tables):
    site.item('<form method="post" action="/logout"><button id="out">Log out</button></form>')
    return crawl(write_config(folder, site, login={"logout": "#out"}, **tables), only_tag="journey")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    with Site(["editor"]) as site:
        site.page("/orders", "<h1>Orders</h1>")
        yield site, journeys_on(site, tmp_path_factory.mktemp("sound"))


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    def takes_any_password(asked):
        name = dict(parse_qsl(asked.body)).get("username")
        return site.start_session(name) if name else Reply(document(LOGIN_FORM))

    with Site(["editor"]) as site:
        site.route("/", lambda asked: f"<h1>Home</h1><script>localStorage.token = '{asked.session}'</script>")
        site.route("/login", takes_any_password, public=True)
        site.route("/logout", Reply(document(LOGIN_FORM)))
        site.route("/orders", "<h1>Orders</h1>", public=True)
        return journeys_on(site, tmp_path_factory.mktemp("faulty"), journeys={"private_page": "/orders"})


def test_all_pass_on_a_sound_site(sound):
    _, crawled = sound
    assert {one["name"]: one["status"] for one in crawled.report["journeys"]} == dict.fromkeys(FAILURES, "passed")
    assert (crawled.code, crawled.ids) == (0, set()), crawled.said


def test_no_session_is_left_on_the_server(sound):
    site, _ = sound
    assert site.sessions == {}


@pytest.mark.parametrize("name", FAILURES)
def test_each_fails_on_its_fault(faulty, name):
    details = {finding["id"]: finding["detail"] for finding in faulty.report["findings"]}
    assert FAILURES[name] in details[f"editor:journey:{name}:outcome"]
