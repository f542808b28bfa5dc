"""Each way of refusing stays quiet, and each way of serving is found, from a config of logins alone."""

import base64
import io
import json
import zipfile

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, as_json, document, redirect, table

CANARY = "Café Zürich budget"


def secret(name):
    return f"<h1>{name} ledger</h1>" + table(("#", f"{name} salary of Ada"), ("#", f"{name} salary of Bo"))


def guarded(site, name, refusal):
    """A page in root's menu. `refusal` answers everyone else."""
    site.route(f"/{name}", lambda asked: secret(name) if asked.user == "root" else refusal(asked))
    site.link(f"/{name}", users=["root"])


def drawn_from(api, refusal="box.textContent = 'Sorry'"):
    return f"""<h1>Figures</h1><div id="box"></div><script>
      fetch('{api}').then((answer) => answer.json()).then((body) => {{
        if (!body.ok || (body.onlyFor && body.onlyFor !== body.you)) {{ {refusal}; return; }}
        box.innerHTML = '<table><tr><td></td></tr></table>';
        box.querySelector('td').textContent = body.rows[0];
      }})</script>"""


def beside_a_guarded_api(content):
    return f'{content}<p id="box"></p><script src="/list.js"></script>'


def spreadsheet(text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", f"<si><t>{text}</t></si>" * 20)
    return packed.getvalue()


def log_out_and_refuse(site, asked):
    site.sessions.pop(asked.session)
    return redirect("/login")


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.page("/notes", "<h1>Notes</h1><p>Our shared notes. See <a href='/handbook'>the handbook</a>.</p>")
        guarded(site, "by403", lambda _: Reply(document("<h1>Forbidden</h1>"), 403))
        guarded(site, "by404", lambda _: Reply("", 404))
        guarded(site, "tologin", lambda _: redirect("/login"))
        guarded(site, "tohome", lambda _: redirect("/"))
        guarded(site, "tolist", lambda _: redirect("/notes"))
        guarded(site, "panel", lambda _: "<h1>panel ledger</h1><div class='box'>Ask your administrator.</div>")
        guarded(site, "emptyform", lambda _: "<h1>emptyform ledger</h1>" + table())
        guarded(site, "logsout", lambda asked: log_out_and_refuse(site, asked))
        guarded(site, "throws", lambda _: "<h1>No entry</h1><script>null.user</script>")
        guarded(site, "crashes", lambda _: Reply("Internal error", 500))
        guarded(site, "open", lambda _: secret("open"))
        guarded(site, "allowed", lambda _: secret("allowed"))
        guarded(site, "partly", lambda _: "<h1>partly ledger</h1>" + table(("#", "partly salary of Bo")))
        guarded(site, "inredirect", lambda _: redirect("/", secret("inredirect")))
        guarded(site, "inerror", lambda _: Reply(document(secret("inerror")), 403))
        guarded(site, "hidden", lambda _: f"<p>No entry</p><div hidden>{secret('hidden')}</div>")
        for path, content in {
            "/article": "<h1>Access denied</h1><p>Why our best door was forbidden, and what we learnt.</p>",
            "/handbook": "<h1>Handbook</h1><p>How we file our letters.</p>",
            "/clock": lambda _: f"<h1>Load</h1><p>Only for operators of the plant.</p><pre>tick {len(site.log)}</pre>",
            "/export": Reply(
                "name,pay\nAda Byron,70000\n", headers={"Content-Disposition": "attachment"}, kind="text/csv"
            ),
            "/apierror": drawn_from("/api/guarded"),
            "/norows": beside_a_guarded_api("<h1>Rules</h1>"),
            "/inlined": beside_a_guarded_api(
                r"<h1>Sale</h1><p id=p></p><script>p.textContent = 'We sell the Z\u00fcrich office in May.'</script>"
            ),
            "/drawnerror": beside_a_guarded_api(
                "<h1>Move</h1><p id=p></p><script>"
                "fetch('/api/telltale').then((got) => got.json()).then((body) => p.textContent = body.text)</script>"
            ),
            "/sidecall": beside_a_guarded_api("<h1>Plan</h1><p>We close the northern plant in spring.</p>"),
            "/apiopen": drawn_from("/api/open"),
        }.items():
            site.route(path, content)
            site.link(path, users=["root"])
        site.route(
            "/api/guarded",
            lambda asked: as_json(
                {"ok": True, "rows": ["Margin 41 per cent"]} if asked.user == "root" else {"ok": False}
            ),
        )
        site.route(
            "/api/open",
            lambda asked: as_json({"ok": True, "rows": ["Bonus pool 9 million"], "onlyFor": "root", "you": asked.user}),
        )
        site.route(
            "/api/telltale",
            lambda asked: as_json({"text": "The board moves us to Bern."}, 200 if asked.user == "root" else 403),
        )
        empty = "fetch('/api/guarded').finally(() => box.textContent = 'There are no rules here yet.')"
        site.route("/list.js", Reply(empty, kind="text/javascript"))
        site.route("/soft404", "<h1>Page not found</h1>")
        site.route("/featurecrawl-no-such-page", "<h1>Page not found</h1>")
        for path in ("/about", "/forgotten"):
            site.route(path, f"<h1>Who we are</h1><p>The story of {path}.</p>", public=True)
            site.link(path)
        yield site


@pytest.fixture(scope="module")
def probed(site, tmp_path_factory):
    editor = {"allowed": ["/allowed"], "refused": ["/mistyped", "/soft404"]}
    config = write_config(
        tmp_path_factory.mktemp("refusals"), site, app={"public": ["/about"]}, personas={"editor": editor}
    )
    return crawl(config, only_tag="oracle")


def outcome(probed, path, persona="editor"):
    return {
        one["outcome"] for one in probed.report["access"] if one["persona"] == persona and one["url"].endswith(path)
    }


@pytest.mark.parametrize(
    "path",
    ["/by403", "/by404", "/tologin", "/tohome", "/tolist", "/panel", "/emptyform", "/logsout", "/apierror", "/norows"],
)
def test_a_refusal_is_no_finding(probed, path):
    assert outcome(probed, path) == {"refused"}
    assert probed.checks(path) == set()


@pytest.mark.parametrize(
    "path", ["/open", "/partly", "/hidden", "/article", "/clock", "/export", "/sidecall", "/inlined", "/drawnerror"]
)
def test_a_served_page_is_a_finding(probed, path):
    assert outcome(probed, path) == {"served"}
    assert probed.checks(path) == {"no_grant"}


def test_an_inferred_finding_gives_the_line_to_paste(probed):
    (finding,) = (one for one in probed.report["findings"] if one["id"] == "editor:/open:oracle:no_grant")
    assert 'add "/open" to personas.editor.allowed' in finding["detail"]


@pytest.mark.parametrize("path", ["/inredirect", "/inerror"])
def test_data_in_a_redirect_or_an_error_is_a_leak(probed, path):
    assert probed.checks(path) == {"leak"}


@pytest.mark.parametrize("path", ["/mistyped", "/soft404"])
def test_an_address_that_nobody_is_served_is_undecided(probed, path):
    assert probed.checks(path) == {"undecided"}


def test_a_server_error_is_a_crash(probed):
    assert probed.checks("/crashes") == {"crash"}


def test_a_refusals_script_error_is_a_finding_of_its_own(probed):
    assert outcome(probed, "/throws") == {"refused"}
    assert probed.checks("/throws") == {"js_error"}


@pytest.mark.parametrize("path", ["/handbook", "/allowed"])
def test_a_page_that_is_linked_or_allowed_is_theirs(probed, path):
    assert probed.checks(path) == set()


def test_a_page_can_refuse_while_its_api_serves(probed):
    assert outcome(probed, "/apiopen") == {"refused"}
    assert probed.checks("/apiopen") == {"api_read"}
    assert outcome(probed, "/api/guarded") == {"refused"}


def test_a_visitor_is_served_only_what_is_public(probed):
    assert {one for one in probed.ids if one.startswith("anonymous")} == {"anonymous:/forgotten:oracle:no_grant"}
    assert outcome(probed, "/notes", "anonymous") == {"refused"}
    assert probed.code == 1


HIDING_PLACES = {
    "value": f'<label>Name <input value="{CANARY}"></label>',
    "comment": f"<!-- {CANARY} -->",
    "entities": '<span title="Caf&eacute; Z&#252;rich&#x20;budget">x</span>',
    "url": '<a href="/notes?q=Caf%C3%A9+Z%C3%BCrich%20budget">x</a>',
    "json": f"<script>window.state = {json.dumps(json.dumps({'name': CANARY}))}</script>",
    "base64": f'<span data-state="{base64.b64encode(f"x:{CANARY};".encode()).decode()}">x</span>',
    "api": "<script>fetch('/api/all')</script>",
    "stream": "<script>new EventSource('/events')</script>",
    "sheet": "<script>fetch('/all.xlsx')</script>",
    "redirect": "<script>fetch('/moved')</script>",
}


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    with Site(["editor"]) as site:
        for name, markup in HIDING_PLACES.items():
            site.page(f"/{name}", f"<h1>Page</h1>{markup}")
        site.route("/api/all", as_json({"names": [CANARY]}))
        site.route("/events", Reply(f"retry: 60000\ndata: {CANARY}\n\n", kind="text/event-stream"))
        site.route("/all.xlsx", Reply(spreadsheet(CANARY), kind="application/zip"))
        site.route("/moved", redirect("/", CANARY))
        site.route("/search", lambda asked: f"<h1>Nothing found for {asked.query['q']}</h1>")
        typed = f"[...{json.dumps(CANARY[::-1])}].reverse().join('')"
        site.page("/echo", f"<h1>Search</h1><script>fetch('/search?q=' + {typed})</script>")
        site.page("/list", "<h1>List</h1>" + table(("/list/1", "First")))
        picker = """<label>Owner <input role="combobox" aria-expanded="false" oninput="fetch('/api/all')"></label>"""
        site.route("/list/1", f"<h1>First</h1>{picker}")
        config = write_config(tmp_path_factory.mktemp("canaries"), site, personas={"editor": {"never_sees": [CANARY]}})
        yield crawl(config, only_tag="walk")


@pytest.mark.parametrize("name", HIDING_PLACES)
def test_a_canary_is_found_however_it_is_hidden(walked, name):
    assert walked.checks(f"/{name}") == {"leak"}


def test_a_picker_is_opened_in_search_of_canaries(walked):
    assert {one for one in walked.ids if ":/list:" in one} == {"editor:/list:edit:leak"}


def test_the_echo_of_a_search_is_no_leak(walked):
    assert "editor:/echo:area" in walked.pages
    assert walked.checks("/echo") == set()
