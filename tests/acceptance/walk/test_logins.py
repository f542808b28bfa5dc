"""Every way to log in, and the message when one fails."""

import base64
import json
import shutil
import ssl
import subprocess
from pathlib import Path
from urllib.parse import parse_qsl

import pyotp
import pytest
from support.crawling import ROOT, crawl, run, write_config
from support.site import PASSWORD, Reply, Site, document, redirect

TOTP_SECRET = pyotp.random_base32()
API_KEY = "key-5521-9083-7714"
SEARCH = '<form action="/find"><input name="q" placeholder="Search"><button>Go</button></form>'
ASKS_NAME = f"""{SEARCH}<form method="post"><input name="identifier" aria-label="Account">
<button type="button">Sign in with Passkey</button><button>Weiter</button></form>"""
ASKS_PASSWORD = """<form method="post"><input type="hidden" name="identifier" value="{}">
<input type="password" name="secret" aria-label="Secret"><input type="submit" value="Enter"></form>"""
ASKS_CODE = """<form method="post"><input type="hidden" name="identifier" value="{}">
<label>Six digits <input name="pin" inputmode="numeric" maxlength="6"></label><button>Confirm</button></form>"""
WAYS = ["two-steps", "provider", "totp", "state", "header", "basic"]


class ManyLogins(Site):
    """It asks for the name first. What comes next depends on the user."""

    def __init__(self, provider):
        super().__init__([])
        self.provider, self.codes = provider, []
        self.route("/login", self.log_in, public=True)
        self.route("/callback", lambda asked: self.start_session(asked.query["ticket"]), public=True)
        self.page("/desk", f'<h1>Desk</h1><img alt="" src="{provider.url}/logo.png"><img alt="" src="/avatar">')
        self.route("/avatar", redirect(f"{provider.url}/logo.png?redirected=1"))
        provider.route("/authorize", self.authorize, public=True)

    def answer(self, asked):
        if asked.headers.get("x-api-key") == API_KEY:
            asked.user = "header"
        if asked.headers.get("authorization") == "Basic " + base64.b64encode(f"basic:{PASSWORD}".encode()).decode():
            asked.user = "basic"
        return super().answer(asked)

    def log_in(self, asked):
        form = dict(parse_qsl(asked.body))
        if not (name := form.get("identifier")):
            return Reply(document(ASKS_NAME))
        if name == "provider":
            return redirect(f"{self.provider.url}/authorize")
        if code := form.get("pin"):
            self.codes.append(code)
            if self.codes.count(code) == 1 and pyotp.TOTP(TOTP_SECRET).verify(code, valid_window=1):
                return self.start_session(name)
        if form.get("secret") != PASSWORD:
            return Reply(document(ASKS_PASSWORD.format(name)))
        return Reply(document(ASKS_CODE.format(name))) if name == "totp" else self.start_session(name)

    def authorize(self, asked):
        if dict(parse_qsl(asked.body)).get("secret") == PASSWORD:
            return redirect(f"{self.url}/callback?ticket=provider")
        return Reply(document(ASKS_PASSWORD.format("provider"), '<nav><a href="/about">About</a></nav>'))


def with_password(name, **more):
    return {"username": name, "password_env": "CRAWL_PASSWORD", **more}


@pytest.fixture(scope="module")
def logins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logins")
    with Site() as provider, ManyLogins(provider) as site:
        site.sessions["saved-0123456789"] = "state"
        cookie = {"name": "sid", "value": "saved-0123456789", "domain": "127.0.0.1", "path": "/"}
        (folder / "state.json").write_text(json.dumps({"cookies": [cookie]}), encoding="utf-8-sig")
        personas = {
            "two-steps": with_password("two-steps"),
            "provider": with_password("provider"),
            "totp": with_password("totp", totp_env="TOTP"),
            "state": {"storage_state": "state.json"},
            "header": {"headers_env": {"X-Api-Key": "KEY"}},
            "basic": with_password("basic", basic_auth=True),
        }
        config = write_config(folder, site, personas=personas)
        yield site, crawl(config, "--concurrency", "2", only_tag="walk", TOTP=TOTP_SECRET, KEY=API_KEY)


@pytest.mark.parametrize("way", WAYS)
def test_the_persona_walks_as_its_own_user(logins, way):
    site, crawled = logins
    assert f"{way}:/desk:area" in crawled.pages, crawled.said
    assert way in {asked.user for asked in site.requested("/desk")}


def test_logging_in_gives_no_finding(logins):
    _, crawled = logins
    assert (crawled.code, crawled.ids) == (0, set()), crawled.said


def test_two_workers_use_one_code_once(logins):
    site, _ = logins
    assert len(site.codes) == 1


def test_another_origin_is_not_walked_and_gets_no_credential_header(logins):
    site, _ = logins
    assert {asked.path for asked in site.provider.log} - {"/favicon.ico"} == {"/authorize", "/logo.png"}
    assert not [asked for asked in site.provider.log if {"authorization", "x-api-key"} & asked.headers.keys()]


def test_a_second_run_does_not_reuse_a_code(tmp_path):
    totp = pyotp.TOTP(pyotp.random_base32(), digits=8, digest="sha256", interval=60)
    script = "from FeatureCrawl.sessions.totp import *; time.sleep = id; print(fresh_code(generator('', 'T'), 'ada'))"
    uri = f"otpauth://totp/ada?secret={totp.secret}&digits=8&algorithm=SHA256&period=60"
    codes = [run("python", "-c", script, cwd=tmp_path, T=uri, TMPDIR=str(tmp_path)).said.strip() for _ in range(2)]
    assert codes[0] != codes[1]
    assert all(totp.verify(code, valid_window=2) for code in codes)


class Challenging(Site):
    def answer(self, asked):
        if asked.headers.get("authorization") != "Basic " + base64.b64encode(f"root:{PASSWORD}".encode()).decode():
            return Reply("", 401, {"WWW-Authenticate": 'Basic realm="Site"'})
        asked.user = "root"
        return super().answer(asked)


def test_a_basic_auth_challenge_is_a_refusal(tmp_path):
    with Challenging(["root"]) as site:
        site.page("/desk", "<h1>Desk</h1><p>Three letters wait.</p>")
        crawled = crawl(write_config(tmp_path, site, personas={"root": {"basic_auth": True}}))
    assert crawled.code == 0, crawled.said
    assert {(probe["persona"], probe["outcome"]) for probe in crawled.report["access"]} == {("anonymous", "refused")}


def odd_site():
    """No form finder would guess this login: the terms must be accepted, and the password comes first."""
    site = Site(["root"])
    form = """<form method="post">
    <input id="b" name="password" aria-label="B"><input id="a" name="username" aria-label="A">
    <input id="terms" type="checkbox" required aria-label="Terms"><button id="go">→</button></form>"""
    site.route("/login", lambda asked: site._login(asked) if asked.body else Reply(document(form)), public=True)
    site.page("/desk", "<h1>Desk</h1>")
    return site


def test_explicit_steps_log_in(tmp_path):
    steps = [{"fill": "#a", "value": "{username}"}, {"fill": "#b", "value": "{password}"}]
    steps += [{"click": "#terms"}, {"click": "text=→"}, {"wait_for": "nav"}]
    with odd_site() as site:
        crawled = crawl(write_config(tmp_path, site, login={"steps": steps}), only_tag="walk")
    assert (crawled.code, crawled.pages) == (0, {"root:/desk:area"}), crawled.said


def test_keywords_of_the_users_own_log_in_and_clear_a_notice(tmp_path):
    shutil.copytree(ROOT / "resources" / "featurecrawl", tmp_path / "resources" / "featurecrawl")
    shutil.copytree(ROOT / "suites", tmp_path / "suites", ignore=shutil.ignore_patterns("[23]_*"))
    shutil.copy(Path(__file__).with_name("own_login.resource"), tmp_path / "resources")
    walk = tmp_path / "suites" / "1_walk" / "walk.robot"
    imports = "*** Settings ***\nResource    ../../resources/own_login.resource"
    walk.write_text(walk.read_text(encoding="utf-8").replace("*** Settings ***", imports), encoding="utf-8")
    notice = """<button id="read" onclick="document.cookie = 'read=1'">I have read it</button>"""
    with odd_site() as site:
        site.route("/", notice)
        crawled = crawl(write_config(tmp_path, site, login={"keyword": "Log In Oddly", "after": "Accept The Notice"}))
    assert (crawled.code, crawled.pages) == (0, {"root:/desk:area"}), crawled.said
    assert "read=1" in site.requested("/desk")[0].headers["cookie"]
    assert PASSWORD not in (crawled.out / "output.xml").read_text(encoding="utf-8")


def test_a_wrong_password_is_tried_once_and_names_the_persona(tmp_path):
    with Site(["editor"]) as site:
        crawled = crawl(write_config(tmp_path, site), CRAWL_PASSWORD="not-the-password")
    assert crawled.code == 2
    assert "'editor' could not log in" in crawled.said
    assert [asked.method for asked in site.requested("/login")].count("POST") == 1


def test_two_personas_on_one_account_are_refused_before_any_request(tmp_path):
    with Site(["editor"]) as site:
        crawled = crawl(write_config(tmp_path, site, personas={"clerk": with_password("Editor")}))
    assert (crawled.code, site.log) == (2, [])
    assert "'editor' and 'clerk' share one account" in crawled.said


@pytest.fixture
def self_signed(tmp_path):
    pem = tmp_path / "site.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    site = Site(["root"])
    site.server.socket = context.wrap_socket(site.server.socket, server_side=True, do_handshake_on_connect=False)
    site.url = site.url.replace("http:", "https:")
    site.page("/desk", "<h1>Desk</h1>")
    with site:
        yield site


def test_a_self_signed_certificate_names_the_setting_that_allows_it(self_signed, tmp_path):
    refused = crawl(write_config(tmp_path, self_signed), only_tag="walk")
    assert refused.code == 2
    assert "app.insecure_tls" in refused.said
    allowed = crawl(write_config(tmp_path, self_signed, app={"insecure_tls": True}), only_tag="walk")
    assert (allowed.code, allowed.pages) == (0, {"root:/desk:area"}), allowed.said
