"""A login in a provider's frame or popup, and a session that is part of each address."""

import shutil
from urllib.parse import parse_qsl

import pytest
from support.crawling import ROOT, crawl, write_config
from support.site import LOGIN_FORM, PASSWORD, Reply, Site, document, redirect, table

ASKS_NAME = '<form method="post"><input name="username" aria-label="用户名"><button>下一步</button></form>'
NEWSLETTER = '<form method="post"><input name="email" aria-label="Mail"><button>Subscribe</button></form>'
ASKS_PASSWORD = """<form method="post" target="_top"><input type="hidden" name="username" value="{}">
<input type="password" name="password" aria-label="密码"><button>登录</button></form>"""
FRAMES = """<iframe title="News" src="{0}/newsletter"></iframe><iframe title="Login" src="{0}/framed?n=1"></iframe>"""
# The page learns by a timer that its popup has closed.
OPENS_A_POPUP = """<h1>Office</h1><button>Sign in with Acme</button><script>
let ticket; onmessage = (event) => ((ticket = event.data), event.source.postMessage('received', '*'));
document.querySelector('button').onclick = () => {{
  const popup = open('{0}/popup', 'sso', 'width=420,height=520');
  const timer = setInterval(() => popup.closed && (clearInterval(timer), location = '/back?ticket=' + ticket), 700);
}}</script>"""
# Chromium may drop the message of a window that closes at once, so the popup waits for an answer.
HANDS_OVER = "<script>onmessage = () => close(); opener.postMessage('{}', '*')</script>"
STEPS = [{"click": "text=Sign in with Acme"}, {"fill": "[name=username]", "value": "{username}"}]
STEPS += [{"fill": "[name=password]", "value": "{password}"}, {"click": "button"}, {"wait_for": "nav"}]
KEYWORD = """*** Settings ***
Library    Browser

*** Keywords ***
Log In By Popup
    [Arguments]    ${persona}    ${username}    ${password}
    Click    button
    ${opener}=    Switch Page    NEW
    Fill Text    [name=username]    ${username}
    Fill Secret    [name=password]    $password
    Run Keyword And Ignore Error    Click    button
    Switch Page    ${opener}
    Wait For Elements State    nav
"""


def add_pages(site, suffix=""):
    """The editor is served /pay, which is not in their menu, and is refused /keys."""
    site.route("/desk", "<h1>Desk</h1><p>Three letters wait.</p>")
    site.route("/pay", "<h1>Pay</h1>" + table(("#", "Foreman 51840"), ("#", "Driver 38215")))
    site.route("/keys", "<h1>Keys</h1>" + table(("#", "Vault 7731"), ("#", "Gate 7748")), ["root"])
    for path, users in (("/desk", None), ("/pay", ["root"]), ("/keys", ["root"])):
        site.link(path + suffix, path, users)


def assert_right(crawled):
    assert (crawled.code, crawled.ids) == (1, {"editor:/pay:oracle:no_grant"}), crawled.said
    journeys = {one["name"]: one["status"] for one in crawled.report["journeys"]}
    assert (journeys["login_form"], journeys["session_expiry_relogin"]) == ("passed", "passed")


@pytest.fixture
def sites():
    """The provider is another site, so its frame runs in a process of its own."""
    with Site() as site, Site() as provider:

        def framed(asked):
            form = dict(parse_qsl(asked.body))
            if form.get("password") == PASSWORD:
                return redirect(f"{site.url}/back?ticket={form['username']}")
            return Reply(document(ASKS_PASSWORD.format(form["username"]) if form else ASKS_NAME))

        def popup(asked):
            form = dict(parse_qsl(asked.body))
            hands_over = HANDS_OVER.format(form.get("username"))
            return Reply(document(hands_over if form.get("password") == PASSWORD else LOGIN_FORM.replace("/login", "")))

        provider.url = provider.url.replace("127.0.0.1", "localhost")
        provider.route("/framed", framed, public=True)
        provider.route("/popup", popup, public=True)
        provider.route("/newsletter", Reply(document(NEWSLETTER)), public=True)
        site.route("/back", lambda asked: site.start_session(asked.query["ticket"]), public=True)
        add_pages(site)
        yield site, provider


@pytest.mark.parametrize("page", [FRAMES, OPENS_A_POPUP], ids=["frame", "popup"])
def test_the_form_is_found_with_no_setting(sites, tmp_path, page):
    site, provider = sites
    site.route("/login", Reply(document(page.format(provider.url))), public=True)
    assert_right(crawl(write_config(tmp_path, site, login={"url": "/"}), "--reach", "menu"))
    assert {asked.method for asked in provider.requested("/newsletter")} <= {"GET"}


@pytest.mark.parametrize("login", [{"steps": STEPS}, {"keyword": "Log In By Popup"}], ids=["steps", "keyword"])
def test_steps_and_keywords_reach_a_popup(sites, tmp_path, login):
    site, provider = sites
    site.users = ["editor"]
    site.route("/login", Reply(document(OPENS_A_POPUP.format(provider.url))), public=True)
    shutil.copytree(ROOT / "resources" / "featurecrawl", tmp_path / "resources" / "featurecrawl")
    shutil.copytree(ROOT / "suites", tmp_path / "suites", ignore=shutil.ignore_patterns("[23]_*"))
    (tmp_path / "own.resource").write_text(KEYWORD, encoding="utf-8")
    walk, settings = tmp_path / "suites" / "1_walk" / "walk.robot", "*** Settings ***"
    walk.write_text(walk.read_text("utf-8").replace(settings, f"{settings}\nResource    ../../own.resource"), "utf-8")
    crawled = crawl(write_config(tmp_path, site, login=login), "--reach", "menu")
    assert (crawled.code, crawled.pages) == (0, {"editor:/desk:area"}), crawled.said


class NoCookies(Site):
    def answer(self, asked):
        asked.path, _, asked.session = asked.path.partition(";jsessionid=")
        asked.user = self.sessions.get(asked.session)
        return super().answer(asked)

    def framed(self, asked, content):
        return super().framed(asked, content).replace("SESSION", asked.session)

    def start_session(self, user):
        super().start_session(user)
        return redirect(f"/;jsessionid={list(self.sessions)[-1]}")


def test_a_session_in_the_address_is_each_personas_own_and_reaches_no_report(tmp_path):
    with NoCookies() as site:
        add_pages(site, ";jsessionid=SESSION")
        crawled = crawl(write_config(tmp_path, site), "--reach", "menu", "--concurrency", "2")
    assert_right(crawled)
    assert {asked.user for asked in site.requested("/keys")} == {"root", "editor", None}
    written = b"".join(path.read_bytes() for path in crawled.out.rglob("*") if path.is_file()) + crawled.said.encode()
    assert [token for token in site.sessions if token.encode() in written] == []
