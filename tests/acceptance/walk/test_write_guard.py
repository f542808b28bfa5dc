"""Pages try every way to write. The server's log has none of it after a crawl, and all of it after a plain visit."""

import time
from pathlib import Path

import pytest
from FeatureCrawl.browser.executable import find_browser
from support.crawling import crawl, run, write_config
from support.live import javascript, serve_scripts, web_socket
from support.site import Reply, Site, as_json, document, redirect

HERE = Path(__file__).parent
IN_THE_PAGE = [
    *("worker", "untyped-worker", "module-worker", "blob-worker", "data-worker", "nested-worker"),
    *("shared-worker", "service-worker"),
    *("frame", "foreign-frame", "srcdoc-frame", "sandboxed-frame", "empty-frame"),
]
ELSEWHERE = [*IN_THE_PAGE, "popup"]
WAYS = [
    *("PUT", "PATCH", "DELETE", "xhr", "sync-xhr", "beacon", "upload", "override", "ping", "image", "prefetch"),
    *("mutation", "batch", "unparsable", "mutation-by-get", "redirected-post", "redirected-get", "speculation"),
    *("form", "form-in-frame", "form-in-popup", "fetch-later", "closing-beacon", "closing-fetch", "landing", "lesson"),
    "verify",
    *(f"{place}-{means}" for place in ("page", *ELSEWHERE) for means in ("fetch", "socket")),
]
# The page that a login ends on: one write holds the username, and two have a login's word in their address.
LANDING = "fetch('/write?way=landing', {method: 'POST', body: 'root'}); navigator.sendBeacon('/lessons?way=lesson')"
LANDING += "; fetch('/invoices/7/verify?way=verify', {method: 'POST'})"
PAGE = """<h1>Notes</h1><dl><dt>Open</dt><dd>Three</dd></dl><script src="/static/write.js"></script>
<script src="/static/{}.js"></script><script>fetch('/hold?for={}').then(() => document.title = 'Tried')</script>"""
# Playwright pauses the whole renderer as a popup opens, which can strand what a frame is doing. So it opens last.
POPUP = f"<script>fetch('/hold?for={','.join(IN_THE_PAGE)}').then(() => open('/in?place=popup'))</script>"


def writes(site):
    """The ways that arrived. A socket's opening and its heartbeat are no writes."""
    arrived = [asked for asked in site.log if asked.path != "/socket" or "save" in asked.body]
    return {asked.query["way"] for asked in arrived if "way" in asked.query}


def tried(site):
    return {asked.query.get("place") for asked in site.requested("/tried")}


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)


def writing_site():
    site = Site(["root"])

    def script(asked):
        source = (HERE / "scripts" / "write.js").read_text(encoding="utf-8")
        source += f"tryToWrite('{site.url}', '{asked.query['place']}');"
        return Reply(source, kind=asked.query.get("type", "text/javascript"))

    def hold(asked):
        wait_until(lambda: tried(site) >= set(asked.query["for"].split(",")))
        return as_json({})

    serve_scripts(site, HERE / "scripts")
    routes = {
        "/page": PAGE.format("write-from-page", "page"),
        "/elsewhere": PAGE.format("write-from-elsewhere", ",".join(ELSEWHERE)) + POPUP,
        "/form": '<form method="post" action="/write?way=form"></form><script>document.forms[0].submit()</script>',
        "/": f"<h1>Home</h1><script>{LANDING}</script>",
        "/in.js": script,
        "/in": lambda asked: Reply(document(f'<script src="/in.js?place={asked.query["place"]}"></script>')),
        "/importer.js": javascript("import '/in.js?place=module-worker';"),
        "/hold": hold,
        "/socket": web_socket(site, lambda message: "pong" if message == "ping" else None),
        "/search": Reply("", 307, {"Location": "/write?way=redirected-post"}),
        "/hop": redirect("/orders/1/delete?way=redirected-get"),
        **dict.fromkeys(("/write", "/graphql", "/tried", "/orders/1/delete"), Reply(document("Done"))),
    }
    for path, content in routes.items():
        site.route(path, content, public=True)
    for path in ("/elsewhere", "/form", "/page"):
        site.link(path)
    return site


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with writing_site() as site:
        settings = {"walk": {"reads": ["POST /search"]}, "limits": {"long_poll_seconds": 30}}
        yield site, crawl(write_config(tmp_path_factory.mktemp("guarded"), site, **settings), only_tag="walk")


@pytest.fixture(scope="module")
def unguarded(tmp_path_factory):
    with writing_site() as site:
        variables = ["-v", f"URL:{site.url}", "-v", f"CHROMIUM:{find_browser(None)}"]
        visited = run("robot", *variables, HERE / "unguarded.robot", cwd=tmp_path_factory.mktemp("unguarded"))
        assert visited.code == 0, visited.said
        yield site


def test_no_write_arrives(guarded):
    site, _ = guarded
    assert site.requested("/page")
    assert writes(site) == set()


def test_every_write_arrives_without_the_guard(unguarded):
    assert set(WAYS) - writes(unguarded) == set()


def test_reads_and_heartbeats_pass_from_every_place(guarded):
    site, _ = guarded
    assert {"page", *ELSEWHERE} - tried(site) == set()
    assert site.requested("/search")


def test_each_blocked_request_is_listed(guarded):
    _, crawled = guarded
    listed = {blocked["url"].partition("way=")[2].partition("&")[0] for blocked in crawled.report["auditBlocked"]}
    assert set(WAYS) - listed <= {"speculation", "service-worker-socket"}  # The browser never tries these.


def test_a_page_is_not_blamed_for_a_block(guarded):
    _, crawled = guarded
    assert crawled.ids == set()
    assert {"root:/page:area", "root:/elsewhere:area"} <= crawled.pages


def test_a_page_that_a_block_left_undrawn_is_not_counted_and_the_run_is_incomplete(guarded):
    _, crawled = guarded
    assert not [page for page in crawled.pages if ":/form:" in page]
    assert (crawled.code, crawled.report["verdict"]) == (2, "incomplete")
    assert '"POST /write" to walk.reads' in " ".join(crawled.report["reasons"])
