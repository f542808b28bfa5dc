"""Audit mode: its guards, its manners, and its report."""

import time
from itertools import pairwise

import pytest
from FeatureCrawl.config import Options, load_config
from FeatureCrawl.environment.audit import confirm_entity
from FeatureCrawl.model.errors import CrawlError
from support.crawling import crawl, write_config
from support.site import Reply, Site, as_json, document, table

PERSON = "Ada Quillfeather"
PACE = 20


@pytest.fixture(scope="module")
def site():
    with Site(users=("root", "editor", "bystander")) as site:
        site.route("/health", as_json({"ok": True, "site": {"name": "north-staging"}}), public=True)
        about = document("<p>Welcome to south</p><b id=name> north-staging </b>")
        site.route("/about", Reply(about, headers={"X-Site": "north-staging"}), public=True)
        site.page("/people", table(("/people/1", PERSON)) + "<script>fetch('/api/seen', {method: 'POST'})</script>")
        site.route("/people/1", f"<h1>{PERSON}</h1><input value='{PERSON}'><script>throw Error('{PERSON}')</script>")
        busy = iter([Reply("Slow down", 429, {"Retry-After": "1"})])
        site.page("/busy", lambda _: next(busy, "<p>Ready now</p>"), users=["root"])
        site.link("/logout", "Log out")
        answer = site.answer
        site.answer = lambda asked: (setattr(asked, "time", time.monotonic()), answer(asked))[1]
        yield site


@pytest.fixture(scope="module")
def config(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    (folder / "engineering").mkdir()
    (folder / "engineering/known_findings.toml").write_text(
        '[[known]]\nid = "root:/people:edit:js_error"\nreason = "An audit does not read this"\n'
    )
    more = {"database": {"url": "sqlite:///never.sqlite"}, "audit": {"requests_per_second": PACE}}
    return write_config(folder, site, app={"health": "/health"}, **more)


def flags(site, **changes):
    given = {"--i-know-this-is-staging": "", "--url": site.url, "--entity": "north-staging", "--as": "root,editor"}
    pairs = ((flag, value) for flag, value in (given | changes).items() if value is not None)
    return ["--audit", *(word for pair in pairs for word in pair if word)]


@pytest.fixture(scope="module")
def audit(site, config):
    site.log.clear()
    done = crawl(config, *flags(site), "--update", "--page-content")
    done.requests, done.sessions = list(site.log), dict(site.sessions)
    return done


@pytest.mark.parametrize("flag", ["--i-know-this-is-staging", "--url", "--entity", "--as"])
def test_without_a_flag_nothing_is_requested(site, config, tmp_path, flag):
    site.log.clear()
    done = crawl(config, *flags(site, **{flag: None}), out=tmp_path)
    assert (done.code, done.said, site.log) == (2, f"An audit needs {flag}: add what is missing.\n", [])


def test_another_installation_gets_no_login(site, config, tmp_path):
    site.log.clear()
    done = crawl(config, *flags(site, **{"--entity": "north"}), out=tmp_path)
    assert (done.code, [asked.path for asked in site.log]) == (2, ["/health"])
    assert "does not name 'north' as a whole value" in done.said


@pytest.mark.parametrize("setting", [{"entity_selector": "#name"}, {"entity_header": "X-Site"}])
def test_any_page_can_name_the_entity(site, tmp_path, setting):
    config = load_config(write_config(tmp_path, site, audit={"entity_url": "/about", **setting}))
    confirm_entity(config, Options(url=site.url, entity="north-staging"))
    with pytest.raises(CrawlError, match="does not name 'staging'"):
        confirm_entity(config, Options(url=site.url, entity="staging"))


def test_findings_are_red_and_the_ratchet_is_left_alone(audit, config):
    assert (audit.code, audit.report["audit"]) == (1, True), audit.said
    statuses = {one["id"]: one["status"] for one in audit.report["findings"]}
    assert statuses == {"root:/people:edit:js_error": "red", "editor:/people:edit:js_error": "red"}
    assert [path.name for path in config.parent.glob("engineering/*")] == ["known_findings.toml"]
    assert not list(config.parent.glob("*.sqlite"))
    assert "can hold real people's data" in audit.said


def test_only_the_named_users_log_in_and_nothing_else_is_sent(audit, site):
    sent = [(asked.path, asked.body.partition("&")[0]) for asked in audit.requests if asked.method != "GET"]
    assert sent == [("/login", "username=root"), ("/login", "username=editor")]
    assert audit.report["auditBlocked"] == [{"method": "POST", "url": f"{site.url}/api/seen"}]


def test_the_sessions_are_ended(audit):
    assert audit.sessions == {}


def test_requests_are_paced(audit):
    times = [asked.time for asked in audit.requests if asked.path != "/health"]
    # The server sees each a little late, so runs of five are measured.
    assert min(late - early for early, late in pairwise(times[::5])) > 4 / PACE


def test_retry_after_is_honoured(audit):
    first = next(at for at, asked in enumerate(audit.requests) if asked.path == "/busy")
    assert audit.requests[first + 1].time - audit.requests[first].time >= 1
    assert "root:/busy:area" in audit.pages


def test_page_text_and_pictures_are_left_out_unless_asked_for(site, config, audit, tmp_path):
    done = crawl(config, *flags(site), "--trace", out=tmp_path, ROBOT_OPTIONS="--loglevel TRACE")
    assert (done.code, done.ids) == (1, audit.ids)
    assert PERSON in audit.said
    assert PERSON not in done.said
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [
        path.name for path in files if PERSON.encode() in path.read_bytes() or path.suffix in (".jpg", ".zip")
    ] == []
