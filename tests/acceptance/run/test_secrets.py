"""No password, cookie or token reaches any output, at any log level."""

import base64
import hashlib
import re
import zipfile
import zlib

import pytest
from support.crawling import crawl, write_config
from support.site import PASSWORD, Site, as_json

API_KEY, TOKEN, WRONG = "key-51d0c6e2b7aa", "tok3n9f8e7d6c5b4a39281706", "wrong pass&7731"
TELLS_ALL = f"""<p>Some text</p><script>localStorage.token = '{TOKEN}';
fetch('/api/me?token={TOKEN}', {{headers: {{Authorization: 'Bearer {TOKEN}'}}}}).then(r => r.text())
  .then(text => {{ console.error(text); throw Error(text) }})</script>"""
CARELESS = """*** Settings ***
Library    FeatureCrawl

*** Test Cases ***
Careless
    Log    %{CRAWL_PASSWORD}
    Run Keyword And Ignore Error    Fail    It is %{CRAWL_PASSWORD}
    Fail    It is %{CRAWL_PASSWORD}
"""
LATE = "b7e2c94a1f"
LEARNS_LATE = """*** Settings ***
Library    FeatureCrawl

*** Test Cases ***
Learns A Key
    [Tags]    walk
    Pick Section    root    /name
    Evaluate    FeatureCrawl.model.redaction.keep_secret(os.environ["LATE"])
"""


def contents(folder):
    """Every output, unpacked: zip members, and the compressed strings of Robot's log."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield path.name, (content := path.read_bytes())
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from ((f"{path.name}/{name}", archive.read(name)) for name in archive.namelist())
        if path.name == "log.html":
            for packed in re.findall(rb'"(eN[\w+/]{20,}=*)"', content):
                yield "log.html, unpacked", zlib.decompress(base64.b64decode(packed))


def leaks(done, secrets):
    outputs = [("the console", done.said.encode()), *contents(done.out)]
    return {(name, secret) for name, content in outputs for secret in secrets if secret.encode() in content}


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.page("/tells", TELLS_ALL)
        site.page("/users", "<p>All the accounts</p>", users=["root"])
        site.link("/logout", "Log out")
        site.route("/api/me", lambda asked: as_json({"sent": asked.headers, "password": PASSWORD}))
        yield site


def test_a_traced_run_at_trace_level(site, tmp_path, with_suites):
    config = write_config(
        with_suites(tmp_path), site, app={"headers_env": {"X-Key": "KEY"}}, login={"logout": "text=Log out"}
    )
    (tmp_path / "suites/0_careless.robot").write_text(CARELESS)
    done = crawl(config, "--trace", KEY=API_KEY, ROBOT_OPTIONS="--loglevel TRACE --xunit x.xml")
    assert done.code == 1, done.said
    assert "js_error" in done.checks("/tells", "editor")
    traces = list(done.out.glob("crawl_files/*.zip"))
    assert len(traces) == 2
    assert b"/api/me" in zipfile.ZipFile(traces[0]).read("trace.network")
    cookies = {asked.session for asked in site.log} - {""}
    assert leaks(done, {PASSWORD, API_KEY, TOKEN, *cookies}) == set()


def test_a_failing_login(site, tmp_path):
    done = crawl(write_config(tmp_path, site), CRAWL_PASSWORD=WRONG, ROBOT_OPTIONS="--loglevel TRACE")
    assert (done.code, len(done.report["reasons"])) == (2, 1)
    assert "The persona 'root' could not log in" in done.said
    assert leaks(done, {WRONG, "wrong+pass%267731", "wrong pass&amp;7731"}) == set()


def test_a_database_url_with_a_password(site, tmp_path):
    config = write_config(tmp_path, site, database={"url_env": "DATABASE"})
    # The site's own port, where no PostgreSQL answers.
    url = f"postgresql://crawl:db-pass-4410@127.0.0.1:{site.server.server_port}/shop?connect_timeout=2"
    done = crawl(config, DATABASE=url, ROBOT_OPTIONS="--loglevel TRACE")
    assert (done.code, done.report["verdict"]) == (2, "incomplete")
    assert leaks(done, {"db-pass-4410"}) == set()


def test_keys_that_a_page_shows_and_one_that_a_worker_learns_late(tmp_path, with_suites):
    def key_of(user):
        return hashlib.sha1(user.encode()).hexdigest()

    def account(asked):
        key = key_of(asked.user)
        shown = f"<pre>{key}</pre><input size=50 value={key}><p><b>{key[:20]}</b><b>{key[20:]}</b></p>"
        return f"<h1>Account</h1>{shown}<script>fetch('/api/plan?v={LATE}&of={key}')</script>"

    with Site() as site:
        site.page("/account", account)
        site.page("/name", lambda asked: f"<h1>{asked.user}</h1><script>throw Error('no name')</script>")
        site.route("/api/plan", as_json({"error": "no plan"}, 500))
        config = write_config(with_suites(tmp_path), site)
        (tmp_path / "suites/3_journeys/sessions.robot").write_text(LEARNS_LATE)
        done = crawl(config, "--concurrency", "2", "--only", "/account,/name", only_tag="walk", LATE=LATE)
    assert "/api/plan?v=***&of=*** answered 500" in done.said
    assert leaks(done, {LATE, *map(key_of, site.users)}) == set()
    pictures = {
        section: {(done.out / each["screenshot"]).read_bytes() for each in found}
        for section in ("/account", "/name")
        if (found := [each for each in done.report["findings"] if each["section"] == section])
    }
    assert (len(done.ids), len(pictures["/account"]), len(pictures["/name"])) == (4, 1, 2)
