"""`featurecrawl login`, on a site at app.localhost whose login has no form, behind a gate that wants headers."""

import base64
import json
import shlex
import subprocess
import threading
import tomllib

import pytest
from FeatureCrawl.browser.executable import find_browser
from support.crawling import crawl, environment, run, write_config
from support.live import web_socket
from support.site import Reply, Site, as_json, document, redirect

SECRETS = {"GATE": "gate:open-4471", "KEY": "key-5521-9083-7714"}
BASIC = "Basic " + base64.b64encode(SECRETS["GATE"].encode()).decode()
AWAITS_THE_PHONE = "<p>Confirm on your phone.</p><script>fetch('/phone').then(() => (location = '{}/back'))</script>"
HOME = """<h1>Home</h1><script>sessionStorage.tab ??= crypto.randomUUID();
fetch('/arrived?tab=' + sessionStorage.tab)</script>"""
LIVE = """<h1>Live</h1><p id="news"></p><script>new WebSocket('{}/socket');
const socket = new WebSocket(location.origin + '/socket');
socket.onopen = () => {{ socket.send('save'); socket.send('ping') }};
socket.onmessage = (event) => (news.textContent = event.data)</script>"""
ROWS = """<h1>Rows</h1><table><tr><td id="row"></td></tr></table>
<script>fetch('/api/rows').then((got) => got.json()).then((rows) => (row.textContent = rows[0]))</script>"""


class Gated(Site):
    def __init__(self, provider):
        super().__init__([])
        self.url = self.url.replace("127.0.0.1", "app.localhost")
        self.provider, self.confirmed, self.arrived = provider, threading.Event(), threading.Event()
        self.route("/login", redirect(f"{provider.url}/ask"), public=True)
        self.route("/back", lambda _: self.start_session("boss"), public=True)
        self.route("/", HOME)
        self.route("/arrived", lambda _: self.arrived.set() or as_json({}))
        self.route("/socket", web_socket(self, lambda message: "Salary of Ada" if message == "ping" else None))
        self.page("/live", LIVE.format(provider.url))
        self.page("/rows", ROWS)
        self.route("/api/rows", as_json(["Harbour Bakery"]), public=True)
        provider.route("/ask", Reply(document(AWAITS_THE_PHONE.format(self.url))), public=True)
        provider.route("/phone", lambda _: as_json({}) if self.confirmed.wait(60) else None, public=True)
        provider.route("/socket", web_socket(provider), public=True)

    def answer(self, asked):
        passes = (asked.headers.get("authorization"), asked.headers.get("x-key")) == (BASIC, SECRETS["KEY"])
        return super().answer(asked) if passes else Reply("The gate is shut.", 403)


def log_in(folder, person):
    """The machine may have no screen, so the window is not drawn. `person` acts once it is asked to."""
    (browser := folder / "browser").write_text(f'#!/bin/sh\nexec {shlex.quote(find_browser())} --headless "$@"\n')
    browser.chmod(0o755)
    env = environment(FEATURECRAWL_BROWSER=str(browser), **SECRETS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["featurecrawl", "login", "boss"], cwd=folder, env=env, text=True, **pipes) as command:
        asked = command.stdout.read(len("Sign in as"))
        if asked == "Sign in as":
            person()
        said = asked + command.communicate("\n", timeout=120)[0]
    return command.returncode, said


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("by-hand")
    with Site() as provider, Gated(provider) as site:
        app = {"basic_auth_env": "GATE", "headers_env": {"X-Key": "KEY"}}
        config = write_config(folder, site, app=app, personas={"boss": {"never_sees": ["Salary of"]}})
        config.write_bytes(("\ufeff# Ours.\n" + config.read_text("utf-8")).replace("\n", "\r\n").encode())

        def person():
            site.confirmed.set()
            site.arrived.wait(60)

        code, said = log_in(folder, person)
        assert code == 0, said
        site.confirmed.clear()
        yield site, config, crawl(config, "--reach", "menu", **SECRETS)


def test_a_later_run_is_the_session_that_the_person_made(saved):
    site, _, crawled = saved
    assert {page.split(":")[1] for page in crawled.pages} == {"/live", "/rows"}, crawled.said
    assert len(site.sessions) == len({asked.query["tab"] for asked in site.requested("/arrived") if asked.query}) == 1


def test_the_file_is_private_and_the_config_keeps_its_form(saved):
    _, config, _ = saved
    text = config.read_bytes().decode()
    assert text.startswith("\ufeff# Ours.\r\n") and "\n" not in text.replace("\r\n", "")
    state = config.parent / tomllib.loads(text[1:])["personas"]["boss"]["storage_state"]
    assert (state.stat().st_mode & 0o777, (state.parent / ".gitignore").read_text()) == (0o600, "*\n")
    assert json.loads(state.read_text("utf-8"))["cookies"]


def test_the_headers_reach_the_applications_socket_which_is_guarded_and_read(saved):
    site, _, crawled = saved
    assert {asked.body for asked in site.requested("/socket") if asked.method == "WS"} == {"ping"}
    assert "leak" in crawled.checks("/live", "boss")


def test_another_origins_socket_gets_none_of_them(saved):
    site, _, _ = saved
    assert site.provider.requested("/socket")
    assert [asked for asked in site.provider.log if {"authorization", "x-key"} & asked.headers.keys()] == []


def test_a_request_from_outside_the_browser_reaches_app_localhost(saved):
    _, _, crawled = saved
    assert "api_read" in crawled.checks("/rows", "anonymous")


def test_a_person_who_does_not_sign_in_loses_no_saved_login_and_an_expired_one_names_the_command(saved):
    site, config, _ = saved
    state = config.parent / ".featurecrawl" / "boss.json"
    before = state.read_bytes()
    site.provider.route("/ask", Reply(document("<p>Confirm on your phone.</p>")), public=True)
    code, said = log_in(config.parent, lambda: None)
    assert (code, "nothing was saved" in said, state.read_bytes()) == (2, True, before), said
    site.sessions.clear()
    expired = crawl(config, out=config.parent / "expired", **SECRETS)
    assert (expired.code, "has expired; run `featurecrawl login boss`" in expired.said) == (2, True), expired.said


def test_an_unknown_persona_opens_no_window(tmp_path):
    write_config(tmp_path, Site(["editor"]))
    done = run("featurecrawl", "login", "edtor", cwd=tmp_path)
    assert (done.code, "Unknown persona 'edtor'" in done.said) == (2, True)
