"""Scripts, dialogs and answers without end cost one page each, and a service worker hides no status."""

import threading

import pytest
from support.crawling import crawl, write_config
from support.live import javascript
from support.site import LOGIN_FORM, Reply, Site, document

CANARY = "Project Borealis"
FROZEN = {
    "loop": "for (;;);",
    "loop-in-a-timer": "setInterval(() => { for (;;); }, 50)",
    "alerts": "for (;;) alert('Again')",
    "loop-on-a-key": "onkeydown = () => { for (;;); }",
}
SERVICE_WORKER = """oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.respondWith(fetch(event.request, {redirect: event.request.redirect}));"""
REGISTER = "navigator.serviceWorker.register('/worker.js'); fetch('/until-active'); "
REGISTER += "navigator.serviceWorker.ready.then(() => fetch('/active'))"


def running(script):
    return f"<h1>Orders</h1><p>Three are open.</p><script>{script}</script>"


def flowing(site, kind, pieces, pause=0.1, ends=False, headers=""):
    def route(asked):
        asked.handler.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\n{headers}\r\n".encode())
        for piece in pieces:
            asked.handler.wfile.write(piece.encode())
            site.closing.wait(pause)
        if not ends:
            site.closing.wait()

    return route


def limited(folder, site, **limits):
    personas = {"editor": {"never_sees": [CANARY]}}
    return crawl(write_config(folder, site, personas=personas, limits=limits), only_tag="walk")


@pytest.fixture(scope="module")
def site():
    with Site(["editor"]) as site:
        for name, script in FROZEN.items():
            site.page(f"/{name}", running(script))
        site.route("/api/endless", flowing(site, "application/json", [f'["{CANARY}", ']))
        site.route("/api/lines", flowing(site, "application/x-ndjson", [CANARY[:7], CANARY[7:]]))
        cookie = "Set-Cookie: seen=1; Path=/\r\n"
        site.route("/api/unsized", flowing(site, "application/json", ['["Har', 'bour"]'], ends=True, headers=cookie))
        site.page("/endless", running("fetch('/api/endless').then(r => r.json())"))
        site.page("/lines", running("fetch('/api/lines').then(r => r.body.pipeTo(new WritableStream))"))
        site.page("/unsized", running("fetch('/api/unsized').then(r => r.json()).then(b => fetch('/got?is=' + b))"))
        chunked = "Transfer-Encoding: chunked\r\n"
        site.route("/api/half", flowing(site, "application/json", ['4\r\n["Ha\r\n'], ends=True, headers=chunked))
        site.page("/half", running("fetch('/api/half').then(r => r.text())"))
        bundle = Reply(f"var plan = '{CANARY}'", headers={"ETag": '"1"'}, kind="text/javascript")
        site.route("/bundle.js", bundle, public=True)
        log_in, form = site.routes["/login"][0], Reply(document(f'{LOGIN_FORM}<script src="/bundle.js"></script>'))
        site.route("/login", lambda asked: log_in(asked) if asked.body else form, public=True)
        site.route("/got", "Done")
        site.route("/worker.js", javascript(SERVICE_WORKER))
        site.route("/active", lambda _: active.set() or "Done")
        site.route("/until-active", lambda _: active.wait(20) and "Done")
        active = threading.Event()
        site.page("/with-a-worker", running(REGISTER))
        site.page("/x-crash", Reply(document("<h1>Orders</h1><p>None.</p>"), 500))
        sandbox = {"Content-Security-Policy": "default-src 'none'; sandbox"}
        site.page("/sandboxed", Reply(document("<h1>Notes</h1><p>As uploaded.</p><input>"), headers=sandbox))
        picture = '<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>'
        site.page("/sandboxed-picture", Reply(picture, headers=sandbox, kind="image/svg+xml"))
        site.page("/x-sound", '<h1>Orders</h1><img alt="" src="/gone.png">')
        yield site


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    return limited(tmp_path_factory.mktemp("endless"), site, load_seconds=6, long_poll_seconds=1.5)


@pytest.mark.parametrize("name", FROZEN)
def test_a_frozen_page_is_a_finding_and_the_crawl_goes_on(crawled, name):
    assert (crawled.checks(f"/{name}"), crawled.code) == ({"load"}, 1), crawled.said


@pytest.mark.parametrize("name", ["endless", "lines"])
def test_an_answer_without_end_is_searched_as_far_as_it_came(crawled, name):
    assert crawled.checks(f"/{name}") == {"leak"}


def test_an_answer_of_unknown_length_reaches_the_page_with_its_cookie(crawled, site):
    (got,) = site.requested("/got")
    assert (got.query, "seen=1" in got.headers["cookie"], crawled.checks("/unsized")) == (
        {"is": "Harbour"},
        True,
        set(),
    )


def test_an_answer_that_breaks_off_is_a_failed_request(crawled):
    assert crawled.checks("/half") == {"request_failed"}


def test_a_script_that_the_login_page_loaded_is_searched(crawled):
    assert "editor:/:menu:leak" in crawled.ids


def test_a_service_worker_hides_no_status_and_adds_none(crawled, site):
    assert site.requested("/x-crash")[0].headers["sec-fetch-dest"] == "empty"
    assert (crawled.checks("/x-crash"), crawled.checks("/x-sound")) == ({"http:500"}, set())
    assert "editor:/x-crash:list" in crawled.pages


def test_a_document_that_may_run_no_script_is_not_waited_for(crawled):
    assert crawled.checks("/sandboxed") | crawled.checks("/sandboxed-picture") == set()
    assert crawled.report["posture"]["a11y:label"] == ["editor:/sandboxed:area"]
    assert crawled.report["durations"]["walk editor: /sandboxed-picture"] < 6


def test_a_button_that_freezes_its_page_is_a_finding_and_the_next_is_pressed(tmp_path):
    with Site(["editor"]) as site:
        site.page("/desk", """<button onclick="for (;;);">Sum</button><button onclick="fetch('/got')">Show</button>""")
        site.route("/got", "Done")
        settings = {"walk": {"reach": "controls"}, "limits": {"load_seconds": 6}}
        done = crawl(write_config(tmp_path, site, **settings), only_tag="walk")
    assert [(one["check"], "Sum" in one["steps"][0]) for one in done.report["findings"]] == [("load", True)]
    assert site.requested("/got")


def test_an_answer_is_stopped_as_it_passes_the_limit(tmp_path):
    sent = []

    def pieces():
        for _ in range(200):
            sent.append(1)
            yield "7," * 500_000

    with Site(["editor"]) as site:
        site.route("/api/huge", flowing(site, "application/json", pieces(), pause=0, ends=True))
        site.page("/huge", running("fetch('/api/huge')"))
        done = limited(tmp_path, site, answer_mb=2)
    assert (done.code, "limits.answer_mb" in done.said) == (2, True)
    assert len(sent) < 50


def test_a_server_that_starts_to_answer_502_is_named_once(tmp_path):
    with Site(["editor"]) as site:

        def breaks(_):
            site.answer = lambda _: Reply("<h1>Bad Gateway</h1>", 502)
            return site.answer(_)

        for path, content in {"/a": "<h1>Orders</h1>", "/b": breaks, "/c": "<h1>Stock</h1>"}.items():
            site.page(path, content)
        done = crawl(write_config(tmp_path, site))
    assert (done.code, done.ids) == (2, set())
    assert ["answers 502" in reason for reason in done.report["reasons"]] == [True]
