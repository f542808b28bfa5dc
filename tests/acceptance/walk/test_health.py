"""Each health and posture check fires alone on a faulty page, and none fires on a sound one."""

from pathlib import Path

import pytest
from support.crawling import crawl, write_config
from support.live import event_stream, javascript, never_answers, serve_scripts, web_socket
from support.site import Reply, Site, as_json, document, redirect

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
PANEL = "document.querySelector('main').innerHTML = '<div class=alert-danger>It went wrong</div>'"
STRICT = {"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"}


def running(script, text="<h1>Orders</h1><p>Three are open.</p>"):
    return f"{text}<script>{script}</script>"


def posting(path, body):
    return running(f"fetch('{path}', {{method: 'POST', body: JSON.stringify({body})}})")


def rejecting(method, path, reason):
    """A client library that answers a failed request with a rejection of its own making."""
    script = f"""function Z(message) {{ this.message = message }}
        Z.prototype = Object.create(Error.prototype, {{constructor: {{value: Z}}}});
        x = new XMLHttpRequest; x.open('{method}', '{path}');
        new Promise((_, reject) => {{ x.onloadend = () => reject({reason}) }}); x.send()"""
    return running(script, "<h1>Inbox</h1><p>No new mail.</p>")


CLIENT_ERROR = "Object.assign(new Z('It failed'), {name: 'ClientError'})"
ROWS = "<table><tr><th>Name</th><th>Owner</th></tr><tr><td>Import</td><td>Ada</td></tr></table>"
TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 9, in view\nKeyError: 7'
PHP_WARNING = "<b>Warning</b>:  Undefined variable $owner in <b>/srv/list.php</b> on line <b>12</b>"
SPIN = "<style>@keyframes s{to{rotate:1turn}}.loader{width:20px;height:20px;animation:s 1s infinite}</style>"
FAULTY = {
    "uncaught-error": (running("null.total"), "js_error"),
    "rejection-with-no-error-object": (running("Promise.reject({reason: 'no'})"), "js_error"),
    "syntax-error": (running("let = = 1"), "js_error"),
    "error-a-moment-after-load": (running("setTimeout(() => missing(), 700)"), "js_error"),
    "error-in-a-frame": ('<h1>Frame</h1><iframe title="Part" src="/throws"></iframe>', "js_error"),
    "error-that-leaves-it-blank": (running("null.draw()", ""), "js_error"),
    "request-a-moment-after-load": (running("setTimeout(() => fetch('/api/crash'), 700)"), "http:500"),
    "request-on-scrolling": ('<h1>Long</h1><script src="/static/on-scrolling.js"></script>', "http:500"),
    "slow-request": (running("fetch('/api/slow')"), "http:502"),
    "not-ok": (running("fetch('/api/not-ok')"), "api:no_quota"),
    "status-with-a-code": (running("x = new XMLHttpRequest; x.open('GET', '/api/coded'); x.send()"), "api:conflict"),
    "graphql-error": (posting("/graphql", "{query: '{ orders { id } }'}"), "api:INTERNAL"),
    "rpc-error": (posting("/rpc", "{jsonrpc: '2.0', id: 1, method: 'orders.list'}"), "api:-32601"),
    "api-error-and-its-panel": (running(f"fetch('/api/not-ok').then(() => {PANEL})"), "api:no_quota"),
    "api-error-and-its-exception": (running("fetch('/api/crash').then(r => r.json())"), "http:500"),
    "api-error-thrown-on": (
        running("fetch('/api/not-ok').then(r => r.json()).then(b => { throw new Error(b.error.message) })"),
        "api:no_quota",
    ),
    "api-error-that-leaves-no-data": (
        running("fetch('/api/not-ok').then(r => r.json()).then(b => b.items.map(String))"),
        "api:no_quota",
    ),
    "api-error-as-a-client-error": (rejecting("GET", "/api/crash", CLIENT_ERROR), "http:500"),
    "own-error-beside-a-blocked-write": (
        rejecting("POST", "/api/seen", "'total'") + running("setTimeout(() => null.total, 300)", ""),
        "js_error",
    ),
    "api-error-that-is-logged": (
        running("fetch('/api/crash').then(r => console.error('Status', r.status))"),
        "http:500",
    ),
    "missing-script": ('<script src="/gone.js"></script>' + running("Chart.draw()"), "http:404"),
    "missing-plugin": ('<script src="/gone.js"></script>' + running("window.charts.draw()"), "http:404"),
    "missing-chunk": (running("import('/chunk-7.js')", ""), "http:404"),
    "missing-style": ('<link rel="stylesheet" href="/gone.css"><h1>Plain</h1>', "http:404"),
    "dropped-request": (running("fetch('/api/dropped')"), "request_failed"),
    "panel": ('<h1>Orders</h1><div class="alert-danger">The report failed.</div>', "error_panel"),
    "nothing-drawn": ('<div id="root"></div>', "blank"),
    "spinner-for-ever": ('<div class="spinner">Loading…</div>', "blank"),
    "error-page-with-more-faults": (Reply(document(running("null.x", f'<img src="{PIXEL}">')), 500), "http:500"),
    "empty-404": (Reply("", 404), "http:404"),
    "empty-403": (Reply("", 403), "http:403"),
    "dropped-page": (lambda _: None, "load"),
    "redirect-loop": (redirect("/redirect-loop"), "load"),
    "error-under-a-strict-policy": (
        Reply(document('<a href="/">Home</a><script src="/throws.js"></script>'), headers=STRICT),
        "js_error",
    ),
    "success-false": (running("fetch('/api/success-false')"), "api:error"),
    "api-on-another-origin": (running("fetch('{other}/api/own', {headers: {Authorization: 'Bearer 7'}})"), "http:500"),
    "apology": ('<h1>Orders</h1><div role="alert">Oops! Something went wrong. Try again later.</div>', "error_text"),
    "apology-in-a-widget": (f"{ROWS}<div><h2>出错了</h2><button>重试</button></div>", "error_text"),
    "traceback": (f"<h1>Orders</h1><pre>{TRACEBACK}</pre>", "error_text"),
    "php-warning": (ROWS.replace("Ada", PHP_WARNING), "error_text"),
    "spinner-beside-content": (f'<h1>Orders</h1>{SPIN}<div class="loader"></div>', "stuck"),
    "leads-nowhere": (redirect("/"), "bounced"),
    "undefined-value": (ROWS.replace("Ada", "undefined"), "broken_text"),
    "object-in-a-sentence": (running("document.querySelector('p').textContent = 'Owned by ' + {}"), "broken_text"),
    "unfilled-greeting": ("<h1>Orders</h1><p>Hello {{ user.name }}</p>", "broken_text"),
    "error-that-a-rule-does-not-match": (running("throw new Error('another widget')"), "js_error"),
}
SOUND = {
    "folds-a-frame-later": """<p id="bar" style="width: 900px">Tools</p><script>new ResizeObserver(() =>
        requestAnimationFrame(() => setTimeout(() => (bar.style.width = innerWidth < 500 ? '' : '900px'), 100))
        ).observe(document.body)</script>""",
    "article-about-errors": "<h1>Error 500</h1><p>Access denied. Something went wrong.</p>",
    "records-of-mishaps": "<h1>Today</h1>"
    + "".join(
        ROWS.replace("Ada", said) for said in ("Something went wrong.", f"<pre>{TRACEBACK}</pre>", "Fix undefined name")
    )
    + f"<pre>12:00:01 ERROR\n{TRACEBACK}</pre>"
    "<article><h2>Internal Server Error</h2><p>It is <b>undefined</b>.</p></article>"
    + "<p>A sum of no numbers at all is shown as <b>NaN</b> here.</p><p>Write <code>{{ name }}</code></p>",
    "bars-and-idle-spinners": f'<h1>Quota</h1>{SPIN}<div role="progressbar" style="width:40%;height:9px"></div>'
    '<progress value="4" max="9"></progress><div class="loader" style="opacity:0"></div><p>Loading dock 3</p>'
    + ROWS.replace("Ada", '<div class="loader"></div>'),
    "spinner-that-ends": running(
        "setTimeout(() => l.remove(), 2000)", f'<h1>Orders</h1>{SPIN}<div id="l" class="loader"></div>'
    ),
    "unused-panels": '<h1>Form</h1><div class="alert-danger" hidden>Failed</div><div class="alert-danger"></div>',
    "only-a-canvas": '<canvas width="200" height="200"></canvas>',
    "only-a-shadow-root": "<x-card><template shadowrootmode=open><p>Inside</p></template></x-card>",
    "only-a-frame": '<iframe title="Part" srcdoc="<p>Inside</p>"></iframe>',
    "frame-that-never-loads": '<h1>Top</h1><iframe title="Lazy" hidden loading="lazy" src="/never"></iframe>',
    "drawn-late": running("setTimeout(() => document.querySelector('main').append('Here'), 600)", ""),
    "caught-error": running("try { null.x } catch {} Promise.reject(1).catch(() => {}); console.warn('old')"),
    "data-about-errors": running("fetch('/api/jobs')"),
    "polling": running("setInterval(() => fetch('/api/jobs?t=' + Date.now()), 100)"),
    "clock": running("setInterval(() => document.querySelector('p').textContent = Date.now(), 30)"),
    "animation": running("(function next() { requestAnimationFrame(next) })()"),
    "event-stream": running("new EventSource('/events').onmessage = e => document.title = e.data"),
    "open-socket": running("s = new WebSocket('/socket'); s.onopen = s.onmessage = () => s.send('ping')"),
    "dialogs": running("alert('Hi'); if (confirm('Sure?')) fetch('/confirmed'); onbeforeunload = () => 'Stay'"),
    "popup": running("open('/')"),
    "wide-table-that-scrolls": '<div style="overflow:auto"><p style="width:900px">Wide</p></div>',
    "menu-behind-a-toggle": "<style>#b{display:none}@media(max-width:600px){nav{display:none}#b{display:block}}</style>"
    '<button id="b" aria-label="Open menu" style="width:40px;height:40px">☰</button><h1>Phone</h1>',
}
NOISY = {
    "resize-observer": '<h1>Grid</h1><script src="/static/resize-loop.js"></script>',
    "cancelled-request": running("c = new AbortController; fetch('/never', {signal: c.signal}); c.abort()"),
    "third-party-error": '<h1>Ads</h1><script src="{other}/throws.js"></script>',
    "third-party-missing": '<h1>Ads</h1><script src="{other}/gone.js"></script>',
    "third-party-call": running("fetch('{other}/api/own')"),
    "blocked-write": running("fetch('/api/seen', {method: 'POST'})", "<h1>Inbox</h1><p>No new mail.</p>"),
    "blocked-write-as-a-client-error": rejecting("POST", "/api/seen", CLIENT_ERROR),
    "blocked-write-as-a-plain-object": rejecting("POST", "/api/seen", "{status: 0}"),
    "blocked-write-as-its-request": rejecting("POST", "/api/seen", "x"),
    "ignored-status": running("fetch('/locale/de.json')"),
    "ignored-message": running("throw new Error('legacy widget')"),
}
CAUGHT = running("try { null.x } catch (error) { console.error(error) }", f"{ROWS}<p>Unexpected error</p>")
POOR_POSTURE = {
    "image-with-no-text": (f'<h1>Logo</h1><img src="{PIXEL}" width="30" height="30">', "a11y:image-alt"),
    "axe-under-a-strict-policy": (Reply(document("<h1>Go</h1><button></button>"), headers=STRICT), "a11y:button-name"),
    "tab-is-swallowed": (running("onkeydown = event => event.preventDefault()"), "keyboard"),
    "too-wide": ('<p style="width:900px">Wide</p>', "phone_overflow"),
    "menu-lost": ("<style>@media(max-width:600px){nav{display:none}}</style><h1>Phone</h1>", "phone_navigation"),
    "logged-error": (running("console.error('Each child needs a key')"), "console_error"),
    "missing-image": ('<h1>Logo</h1><img alt="Logo" src="/gone.png">', "console_error"),
}


def add_backend(site):
    def slow(_):
        site.closing.wait(1)
        return Reply("Bad gateway", 502)

    serve_scripts(site, Path(__file__).with_name("scripts"))
    site.route("/throws", Reply(document(running("null.x"))))
    site.route("/throws.js", javascript("null.x"), public=True)
    site.route("/api/crash", Reply("<h1>Server error</h1>", 500))
    site.route("/api/slow", slow)
    site.route("/api/success-false", Reply('\ufeff{"success": false}', kind="application/json"))
    cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "Authorization"}
    site.route("/api/own", lambda asked: Reply("", 204 if asked.method == "OPTIONS" else 500, cors), public=True)
    site.route("/api/not-ok", as_json({"ok": False, "error": {"code": "no_quota", "message": "The quota is used up"}}))
    site.route("/api/coded", as_json({"error": {"code": "conflict"}}, 409))
    site.route("/api/dropped", lambda _: None)
    site.route("/api/jobs", as_json({"errors": ["disk full"], "error": "disk full", "status": 500}))
    site.route("/graphql", as_json({"errors": [{"message": "Boom", "extensions": {"code": "INTERNAL"}}]}))
    site.route("/rpc", as_json({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "No such method"}}))
    site.route("/never", never_answers(site))
    site.route("/events", event_stream(site, "tick"))
    site.route("/socket", web_socket(site, lambda _: "pong"))
    site.route("/locale/de.json", Reply("", 405))


@pytest.fixture(scope="module")
def site():
    with Site(["root"]) as site, Site() as other:
        add_backend(site)
        add_backend(other)
        site.page("/caught", CAUGHT)
        site.page("/dashboard", redirect("/"))
        faulty = {name: page for name, (page, _) in (FAULTY | POOR_POSTURE).items()}
        for name, page in (faulty | SOUND | NOISY).items():
            site.page(f"/{name}", page.replace("{other}", other.url) if isinstance(page, str) else page)
        yield site


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    config = write_config(
        tmp_path_factory.mktemp("health"),
        site,
        walk={"reads": ["POST /rpc method=*.list"]},
        signals={"error_panel": ".alert-danger"},
        ignore=[
            {"check": "http:405", "url": "/locale/*", "reason": "optional translations"},
            {"check": "js_error", "match": "legacy widget", "reason": "it goes next year"},
        ],
    )
    return crawl(config, only_tag="walk")


def posture_of(crawled, name):
    return {rule for rule, pages in crawled.report["posture"].items() if any(f":/{name}:" in page for page in pages)}


@pytest.mark.parametrize("name", FAULTY)
def test_one_fault_gives_one_finding(crawled, name):
    assert (crawled.checks(f"/{name}"), posture_of(crawled, name)) == ({FAULTY[name][1]}, set())


@pytest.mark.parametrize("name", POOR_POSTURE)
def test_poor_posture_breaks_one_rule_and_is_no_finding(crawled, name):
    assert (crawled.checks(f"/{name}"), posture_of(crawled, name)) == (set(), {POOR_POSTURE[name][1]})


@pytest.mark.parametrize("name", SOUND | NOISY)
def test_a_sound_page_is_walked_and_gives_nothing(crawled, name):
    assert {f"root:/{name}:area", f"root:/{name}:list"} & crawled.pages
    assert (crawled.checks(f"/{name}"), posture_of(crawled, name)) == (set(), set())


@pytest.mark.parametrize("name", NOISY)
def test_noise_is_counted(crawled, name):
    assert f"/{name}" in {noise["section"] for noise in crawled.report["ignored"]}


def test_findings_make_the_run_red_and_not_incomplete(crawled):
    assert (crawled.code, crawled.report["verdict"]) == (1, "red"), crawled.report["reasons"]


def test_a_third_partys_failure_is_named_beside_the_verdict(crawled):
    assert "were taken for a third party's" in crawled.said


def test_an_error_that_a_framework_caught_and_apologises_for_is_a_finding(crawled):
    assert crawled.checks("/caught") == {"error_text"}


def test_another_name_of_the_home_page_may_lead_there(crawled):
    assert ("root:/dashboard:area" in crawled.pages, crawled.checks("/dashboard")) == (True, set())


def test_a_link_that_leads_nowhere_is_no_walked_page(crawled):
    assert not [page for page in crawled.pages if ":/leads-nowhere:" in page]


def test_dialogs_are_declined_and_listed(crawled, site):
    assert "(alert)" in crawled.skipped("/dialogs")
    assert "(confirm)" in crawled.skipped("/dialogs")
    assert not site.requested("/confirmed")


def test_a_popup_is_closed_and_listed(crawled):
    assert "a popup was closed" in crawled.skipped("")


def test_a_page_is_loaded_once(crawled, site):
    assert {name: count for name in SOUND | NOISY if (count := len(site.requested(f"/{name}"))) != 1} == {}
