"""`--since`: every read is sent again, and the browser opens only what differs from an earlier run."""

import hashlib
import secrets
import time
from types import SimpleNamespace

import pytest
from support.crawling import crawl, write_config
from support.site import PASSWORD, Reply, Site, as_json, document, table

ORDERS = ("Two brass lamps", "Nine copper kettles")
STOCK = """<h1>Stock</h1><p id="left">…</p>
<script>fetch('/api/stock').then(r => r.json()).then(stock => left.textContent = stock.left)</script>"""


def key_of(user):
    return hashlib.sha1(user.encode()).hexdigest()


def page(name, words="Old words", more=""):
    """Its time and its token differ in each answer."""
    return lambda _: (
        f"""<h1>{words}</h1><p>The {name} page, drawn at {time.time()}</p>{more}
        <script>const token = "{secrets.token_urlsafe(24)}"</script><script src="/{name}.js"></script>"""
    )


def button(name):
    return f"""<button onclick="fetch('/api/{name}')">Look up {name}</button>"""


def seed(site, first):
    """The second order is root's alone. Those of an earlier seed are refused to everyone."""
    orders = [(f"/orders/{number}", title) for number, title in enumerate(ORDERS, first)]
    for path in [path for path in site.routes if path.startswith("/orders/")]:
        site.route(path, Reply(document("<h1>Forbidden</h1>"), 403))

    def listing(asked):
        feed = f'<p><a href="/orders/feed?key={key_of(asked.user)}">Feed</a></p>'
        return "<h1>Orders</h1>" + table(*orders[: 2 if asked.user == "root" else 1]) + feed

    site.route("/orders", listing)
    site.route("/orders/feed", Reply("<feed/>", kind="application/atom+xml"))
    for (path, title), users in zip(orders, (None, ["root"]), strict=True):
        site.route(path, f"<h1>{title}</h1><p>Somebody has ordered {title.lower()}.</p>", users)


def first_release(site):
    for name in ("same", "text", "script", "control", "behind"):
        site.page(f"/{name}", page(name, more=button(name) * (name in ("same", "behind"))), users=["editor"])
        site.route(f"/{name}.js", Reply("var one = 1", kind="text/javascript"))
        site.route(f"/api/{name}", as_json({"said": f"All is well with {name}"}))
    site.page("/stock", STOCK, users=["editor"])
    site.route("/api/stock", as_json({"left": "Forty lamps are left"}))
    site.page("/mended", "<p>Some text</p><script>throw Error('old')</script>", users=["editor"])
    site.page("/users", "<h1>Users</h1><p>The accounts of Ada and Grace</p>", users=["root"])
    site.page("/archive", "<h1>Archive</h1><p>The letters of the last century</p>", users=["root"])
    site.page(
        "/plan", lambda asked: f"<h1>Plan</h1><script>fetch('/api/plan?of={key_of(asked.user)}')</script>", ["root"]
    )
    site.route("/api/plan", as_json({"plan": "The golden plan"}), ["root"])
    digest = "<h1>Digest</h1><p>{}</p>".format
    site.route("/digest", lambda asked: digest("Ada has sold nine lamps" if asked.user == "root" else "No entries"))
    site.link("/digest", users=["root"])
    site.link("/orders")
    seed(site, 17)


def second_release(site):
    site.route("/text", page("text", "New words"), ["editor"])
    site.route("/script.js", Reply("throw Error('new')", kind="text/javascript"))
    site.route("/control", page("control", more=button("control")), ["editor"])
    for name in ("control", "behind", "stock"):
        site.route(f"/api/{name}", as_json({}, 500))
    site.route("/mended", "<p>Some text</p>", ["editor"])
    for path in ("/users", "/archive"):
        site.route(path, site.routes[path][0])
    site.menu = [item for item in site.menu if "/archive" not in item[0] and "/digest" not in item[0]]
    seed(site, 27)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each run begins from the one before it."""
    with Site() as site:
        first_release(site)
        config = write_config(tmp_path_factory.mktemp("since"), site, walk={"reach": "controls"})

        def step(name, *options):
            site.log.clear()
            done = crawl(config, "--no-journeys", *options, out=config.parent / name)
            done.opened, done.log = {asked.path for asked in site.opened()} - {"/", "/login"}, list(site.log)
            return done

        first = step("first")
        same = step("same", "--since", first.out, "--update")
        second_release(site)
        return SimpleNamespace(config=config, first=first, same=same, later=step("later", "--since", same.out))


def test_with_no_change_it_gives_the_same_and_opens_only_what_was_red_or_holds_a_key(runs):
    first, same = runs.first, runs.same
    assert (first.code, first.ids) == (1, {"editor:/mended:area:js_error"}), first.said
    for key in ("verdict", "pages", "checksRun", "posture", "access", "coverage"):
        assert same.report[key] == first.report[key], same.said
    assert same.opened - {"/favicon.ico"} == {"/mended", "/plan", "/api/plan"}
    assert "What this change did: no finding and no access changed." in same.said


def test_it_finds_dropped_checks_and_new_faults_behind_unchanged_pages(runs):
    assert runs.later.ids == {
        "editor:/users:oracle:no_grant",
        "editor:/archive:oracle:access_gained",
        "editor:/stock:area:http:500",
        "editor:/behind:area>Look-up-behind:http:500",
        "editor:/control:area>Look-up-control:http:500",
        "editor:/script:area:js_error",
    }, runs.later.said


def test_only_what_is_built_differently_is_opened(runs):
    assert {"/script", "/control", "/stock", "/mended", "/orders/27"} <= runs.later.opened
    assert not {"/same", "/api/same", "/text"} & runs.later.opened
    assert {"editor:/same:area", "editor:/text:area"} <= runs.later.pages
    assert "/api/same" in {asked.path for asked in runs.later.log}


def test_records_of_an_earlier_seed_are_gone_and_not_refused(runs):
    def refused(done):
        probes = (one for one in done.report["access"] if (one["persona"], one["outcome"]) == ("editor", "refused"))
        return {one["url"].rpartition("/")[2] for one in probes if one["kind"] == "record"}

    assert (refused(runs.first), refused(runs.later)) == ({"18"}, {"28"})
    assert "/orders/18" not in (runs.later.out / "crawl_state/table.json").read_text()


def test_the_summary_leads_with_what_changed(runs):
    said = (runs.later.out / "crawl_report.txt").read_text()
    assert said.startswith("What this change did: 6 causes came; 1 cause went; access was gained in 2 places.\n"), said
    assert "- editor at /users: refused → got in" in said
    assert (runs.later.out / "crawl_summary.md").read_text().split("\n\n")[1].startswith("**What this change did:**")


def test_it_says_what_it_left_out_and_banks_nothing(runs):
    assert "were not opened again" in " ".join(runs.same.report["notices"])
    assert runs.same.report["partial"]
    assert not (runs.config.parent / "engineering").exists()


def test_no_credential_is_kept_and_nothing_masked_is_sent(runs):
    kept = "".join(path.read_text() for path in runs.config.parent.glob("*/crawl_state/*"))
    assert "/api/stock" in kept
    cookies = {asked.session for done in (runs.first, runs.same, runs.later) for asked in done.log} - {""}
    assert [secret for secret in (PASSWORD, key_of("root"), *cookies) if secret in kept] == []
    assert [asked for done in (runs.same, runs.later) for asked in done.log if "***" in str(asked.query)] == []
