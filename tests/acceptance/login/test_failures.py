"""What a failed login says. `doctor` tries every persona, and each of these fails in its own way."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from support.crawling import crawl, run, write_config
from support.site import LOGIN_FORM, Reply, Site, document, redirect

ANSWERS = {
    "refused": Reply(document(f'<p role="alert">Kennwort <b>falsch</b>.</p>{LOGIN_FORM}')),
    "broken": Reply(document("<h1>The database is away</h1>"), 500),
    "throttled": Reply(document(f"<p>Too many attempts.</p>{LOGIN_FORM}"), 429),
    "forgotten": redirect("/", **{"Set-Cookie": "sid=1; Domain=elsewhere.test"}),
    "second-factor": Reply(
        document('<form method="post"><input name="otp" aria-label="Code"><button>Go</button></form>')
    ),
}
SAYS = {
    "refused": ["check the username and password", 'says "Kennwort falsch."'],
    "broken": ["POST /login was answered 500", 'says "The database is away"'],
    "throttled": ["answered 429", 'says "Too many attempts."'],
    "forgotten": ["the login was accepted, and the next page asked for it again"],
    "second-factor": ["it asks for a code; set personas.second-factor.totp_env"],
    "expired": ["saved in old.json has expired; run `featurecrawl login expired`"],
}


def failing_site(users):
    site = Site(users)
    site.route(
        "/login",
        lambda asked: ANSWERS.get(dict(parse_qsl(asked.body)).get("username"), Reply(document(LOGIN_FORM))),
        public=True,
    )
    return site


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failures")
    (folder / "old.json").write_text(json.dumps({"cookies": []}), encoding="utf-8")
    with failing_site(ANSWERS) as site:
        write_config(folder, site, personas={"expired": {"storage_state": "old.json"}})
        return run("featurecrawl", "doctor", cwd=folder, TMPDIR=str(folder)).said


@pytest.mark.parametrize("persona", SAYS)
def test_the_message_gives_the_cause_and_a_screenshot_and_blames_the_password_only_on_evidence(said, persona):
    line = next(line for line in said.splitlines() if f"'{persona}' could not log in" in line)
    assert [part for part in SAYS[persona] if part not in line] == [], line
    assert ("password" in line.partition(" See ")[0]) is (persona == "refused")
    assert Path(re.search(r" See (.+\.jpg)", line)[1]).read_bytes().startswith(b"\xff\xd8")


def test_a_private_run_keeps_neither_the_message_nor_a_screenshot(tmp_path):
    with failing_site(["refused"]) as site:
        crawled = crawl(write_config(tmp_path, site), "--private")
    assert "check the username and password" in crawled.said
    assert "Kennwort" not in crawled.said + json.dumps(crawled.report)
    assert list(crawled.out.rglob("*.jpg")) == []
