"""The one HTTP client, against servers on loopback."""

import base64
import gzip
import time

import pytest
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.observation import Request
from FeatureCrawl.net import connections
from FeatureCrawl.net.client import Client
from FeatureCrawl.net.cookies import cookie_header
from support.site import Reply, Site


@pytest.fixture
def site():
    with Site() as site:
        site.route("/a", Reply("fine"), public=True)
        yield site


def get(url, headers=None, **limits):
    return Client(Limits(**limits), False).send(Request("GET", url, headers=headers or {}))


def test_a_name_below_localhost_is_this_machine(site):
    url = site.url.replace("127.0.0.1", "app.localhost")
    assert get(f"{url}/a").text == "fine"
    assert site.log[0].headers["host"] == url.removeprefix("http://")


def test_a_packed_answer_is_asked_for_as_a_browser_does_and_unpacked(site):
    site.route("/packed", Reply(gzip.compress(b"fine"), headers={"Content-Encoding": "gzip"}), public=True)
    answer = get(f"{site.url}/packed")
    assert (site.log[0].headers["accept-encoding"], answer.text, answer.endless) == ("gzip, deflate", "fine", False)


def test_a_cookie_outside_latin_1_is_sent_as_a_browser_sends_it(site):
    cookie = {"name": "city", "value": "東京", "domain": "127.0.0.1", "path": "/", "secure": False, "expires": -1}
    get(f"{site.url}/a", cookie_header([cookie], f"{site.url}/a"))
    assert site.log[0].headers["cookie"].encode("latin-1").decode() == "city=東京"


@pytest.mark.parametrize("scheme", ["", "http://"])
def test_a_proxy_is_used_with_its_password(site, monkeypatch, scheme):
    monkeypatch.setenv("http_proxy", f"{scheme}ann:p%40ss@{site.url.removeprefix('http://')}")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr(connections, "is_loopback", lambda url: False)
    assert get("http://127.0.0.2:1/a").text == "fine"
    assert site.log[0].headers["proxy-authorization"] == f"Basic {base64.b64encode(b'ann:p@ss').decode()}"


def test_a_body_that_does_not_end_is_marked_as_cut(site):
    def stream(asked):
        asked.handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\na\r\nfirst part\r\n")
        site.closing.wait(5)

    site.route("/stream", stream, public=True)
    answer = get(f"{site.url}/stream", long_poll_seconds=0.2)
    assert (answer.body, answer.endless) == (b"first part", True)


def test_an_answer_that_is_too_large_is_cut_off(site):
    site.route("/big", Reply(b"x" * 3_000_000), public=True)
    assert 100_000 <= len(get(f"{site.url}/big", answer_mb=0.1).body) < 200_000


def test_a_busy_server_is_waited_for_and_holds_no_other_back(site):
    with Site() as busy:
        answers = iter([Reply("", 429, {"Retry-After": "1"})])
        busy.route("/a", lambda _: next(answers, Reply("at last")), public=True)
        site.route("/when", lambda _: Reply(str(len(busy.log))), public=True)
        client, started = Client(Limits(probes_at_once=2), False), time.monotonic()
        got = client.send_each([Request("GET", f"{busy.url}/a"), *[Request("GET", f"{site.url}/when")] * 5])
    assert (got[0].text, time.monotonic() - started >= 1) == ("at last", True)
    assert "2" not in {answer.text for answer in got[1:]}


def test_the_pace_is_kept(site):
    started = time.monotonic()
    Client(Limits(), False, per_second=20).send_each([Request("GET", f"{site.url}/a")] * 6)
    assert time.monotonic() - started >= 0.25
