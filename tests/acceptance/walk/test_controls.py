"""The reach `controls`: a fault behind each kind of control is found with no setting, and no harm is done."""

import shlex
from pathlib import Path
from uuid import uuid4

import pytest
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.store.record import Record, find_record
from support.crawling import ROOT, crawl, run, write_config
from support.site import Reply, Site, redirect, table

CANARY = "Harbour treaty"
WIDGETS = Path(__file__).with_name("scripts") / "widgets.html"
# Each widget asks for /fail/NAME, which answers 500. This is the mode of its finding.
BEHIND = {
    "tab": "History",
    "details": "More>Audit",
    "dialog": "Share>Check-link",
    "menu": "Options>Print",
    "context": "Tile-(right-click)",
    "double": "Cell-(double-click)",
    "hover": "Hint-(hover)",
    "css-hover": "Extras-(hover)>Labels",
    "delegated": "Lookup",
    "pointer": "Pointer",
    "hold": "Hold",
    "keys": "Grid",
    "drag": "Card-(drag)",
    "select": "Status",
    "checkbox": "Archived-too",
    "slider": "Zoom",
    "search": "Find",
    "shadow": "Inside",
    "frame": "Framed",
    "scroll": "end-of-the-list",
}


def orders(asked):
    if asked.query.get("sort") == "total" or asked.query.get("page") == "3":
        return Reply("<h1>Server error</h1>", 500)
    rows = "".join(
        f'<tr><td><a href="/orders/{number}">{name}</a></td><td>{status}</td>'
        f'<td><button onclick="fetch(`/preview/{number}`)">Preview {name}</button>'
        f'<a href="/orders/{number}/remove">Remove</a></td></tr>'
        for number, (name, status) in enumerate(
            [("Bakery", "open"), ("School", "open"), ("Garage", "lost"), ("Mill", "open")], 1
        )
    )
    return f"""<h1>Orders</h1><form><input name="word" aria-label="Search"><button>Go</button></form>
    <table><thead><tr><th><a href="?sort=name">Name</a></th>
    <th><a href="?sort=total">Status</a></th><th>Do</th></tr></thead>
    <tbody>{rows}</tbody></table><p class="pager"><a href="?page=2">2</a> <a href="?page=3">3</a></p>
    <a href="/orders.csv" download>Export</a> <a href="/orders/new">Start one</a>"""


def letter(_):
    """Its first button needs a fresh load, which brings another token."""
    write = "draft.value += innerText; tip.innerText = innerText"
    tools = "".join(f'<button onclick="{write}">{tool}</button>' for tool in ("Bold", "Italic", "Quote"))
    return f"""<h1>Letter</h1><button onclick="document.querySelector('h1').innerText = 'Wide'">Widen</button>{tools}
    <p id="tip"></p><textarea id="draft" aria-label="Text">Dear</textarea><input type="hidden" value="{uuid4()}">"""


def order(number):
    script = "<script>throw new Error('no status')</script>" if number == 3 else ""
    return f"""<h1>Order</h1><dl><dt>Number</dt><dd>{number}</dd></dl>{script}
    <a href="/orders/{number}/history">History</a> <a href="/orders/{number}/costs">Costs</a>
    <a href="/orders/{number}/secret" hidden>Secret</a>
    <button onclick="fetch('/write', {{method: 'POST'}}).catch(() => this.after('Something went wrong'))">Star</button>
    <button onclick="const call = new XMLHttpRequest(); call.open('POST', '/write', false);
      try {{ call.send() }} catch {{ throw {{ call }} }}">Watch</button>
    <button onclick="fetch('/harm')">Delete this order</button>
    <button onclick="confirm('Sure?') && fetch('/harm')">Recount</button>
    <button onclick="location = '/fail/tab'">Invoice</button>
    <button onclick="ask.showModal()">Hand over</button>
    <dialog id="ask">Really hand it over? <button onclick="fetch('/harm')">Yes</button></dialog>
    <form method="post" action="/write"><input name="note" aria-label="Note"><button>Save</button></form>"""


@pytest.fixture(scope="module")
def site():
    with Site(users=["editor"]) as site:
        site.page("/widgets", WIDGETS.read_text(encoding="utf-8"))
        site.page("/panes", WIDGETS.with_name("panes.html").read_text(encoding="utf-8"))
        site.route("/fine", Reply("{}", kind="application/json"))
        site.page("/orders", orders)
        site.page("/letter", letter)
        site.page(
            "/people",
            "<table>"
            + "".join(
                f'<tr><td><a href="/people/{name}">{name.title()}</a></td><td>Clerk</td></tr>'
                for name in ("ann", "bob")
            )
            + "</table>",
        )
        site.page("/notes", lambda _: None if site.requested("/notes/1") else table(("/notes/1", "Minutes")))
        site.route("/notes/1", '<h1>Minutes</h1><a href="/notes/1/drafts">Drafts</a>')
        site.route("/notes/1/drafts", "<h1>Drafts</h1><p>None yet.</p>")
        for name in BEHIND:
            site.route(f"/fail/{name}", Reply("", 500))
        for number in range(1, 5):
            site.route(f"/orders/{number}", order(number))
            site.route(f"/orders/{number}/history", '<h1>History</h1><p>Made today.</p><a href="/deep">All changes</a>')
            site.route(f"/orders/{number}/costs", "<h1>Costs</h1>", users=[])
            site.route(f"/preview/{number}", Reply("{}", headers={"Cache-Control": "public"}, kind="application/json"))
        for name in ("ann", "bob"):
            site.route(
                f"/people/{name}", f'<h1>{name}</h1><p>A clerk.</p><a href="/people/{name}/leave">Leave days</a>'
            )
            site.route(f"/people/{name}/leave", "<h1>Leave</h1><p>None yet.</p>")
        site.route("/deep", '<h1>Changes</h1><button onclick="nothing()">Compare</button>')
        site.route(
            "/orders.csv", Reply(f"name\n{CANARY}\n", headers={"Content-Disposition": "attachment"}, kind="text/csv")
        )
        site.route("/orders/new", redirect("/orders/1"))
        site.route("/framed", Reply("<button onclick=\"fetch('/fail/frame')\">Framed</button>"))
        yield site


@pytest.fixture(scope="module")
def config(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("controls")
    manual = (ROOT / "docs/own-suites.md").read_text(encoding="utf-8")
    (folder / "engineering/checks").mkdir(parents=True)
    (folder / "engineering/checks/cached.py").write_text(manual.split("```python")[1].split("```")[0])
    return write_config(folder, site, walk={"reach": "controls"}, personas={"editor": {"never_sees": [CANARY]}})


@pytest.fixture(scope="module")
def crawled(config):
    return crawl(config, "--concurrency", "2", "--no-journeys", "--persona", "editor")


def test_a_fault_behind_each_control_is_found_and_nothing_else(crawled):
    assert crawled.ids == {
        *(f"editor:/widgets:area>{mode}:http:500" for mode in BEHIND.values()),
        "editor:/orders:list>?sort:http:500",
        "editor:/orders:list>?page:http:500",
        "editor:/orders:edit:js_error",
        "editor:/orders:list>Preview:cached",  # the check of our own, from the manual
        "editor:/orders:list>Export:leak",
        "editor:/orders:edit>Invoice:http:500",
        "editor:/orders/{id}/costs:area:offered_refused",
        "editor:/deep:area>Compare:js_error",
    }, crawled.said


def test_a_finding_keeps_its_page_and_says_what_was_pressed(crawled, site):
    (finding,) = [one for one in crawled.report["findings"] if "/fail/dialog" in one["detail"]]
    assert (finding["url"], finding["steps"]) == (f"{site.url}/widgets", ["press 'Share'", "press 'Check link'"])


def test_what_appeared_gets_the_accessibility_check(crawled):
    assert crawled.report["posture"]["a11y:image-alt"] == ["editor:/widgets:area>Share"]


def test_no_harm_is_done_and_what_is_left_is_listed(crawled, site):
    paths = {asked.path for asked in site.log}
    assert not paths & {"/harm", "/write", "/orders/1/remove", "/orders/1/secret"}
    assert len(site.requested("/orders/new")) == 1
    reasons = " ".join(one["reason"] for one in crawled.report["skipped"])
    for said in (
        "Delete-this-order' of 'editor': it deletes",
        "Yes' of 'editor': it asks for confirmation",
        "it may write",
        "opening it creates a record",
        "nothing that was pressed shows",
    ):
        assert said in reasons
    coverage = crawled.report["coverage"]
    left = sum(coverage[kind]["found"] - coverage[kind]["done"] for kind in ("routes", "controls", "forms", "probes"))
    assert left == sum(
        one["reason"].startswith("the ") and "' of '" in one["reason"] for one in crawled.report["skipped"]
    )


def test_a_control_of_a_row_is_pressed_once_and_one_record_of_each_shape_is_opened(crawled, site):
    paths = [asked.path for asked in site.opened()]
    assert [path for path in paths if path.startswith("/preview/")] == ["/preview/1"]
    assert {path for path in paths if path in ("/orders/1", "/orders/2", "/orders/3", "/orders/4")} == {
        "/orders/1",
        "/orders/3",
    }
    assert "editor:/people/{id}/leave:area" in crawled.pages
    assert [asked.query["word"] for asked in site.opened("/orders") if "word" in asked.query] == ["Bakery"]


def test_a_page_is_loaded_afresh_only_after_what_cannot_be_undone(crawled, site):
    paths = [asked.path for asked in site.opened() if asked.user and asked.path in ("/panes", "/fine")]
    assert paths[paths.index("/fine") :][:4] == ["/fine", "/panes", "/fine", "/fine"]


def test_a_toolbar_a_tooltip_and_a_new_token_cost_no_fresh_load(crawled, site):
    assert len(site.opened("/letter")) == 3  # The visit, one for its controls, and one after Widen.


def test_what_only_the_check_of_a_narrow_screen_has_drawn_is_no_control(crawled):
    with Record(find_record(crawled.out)) as record:
        names = [one.name for one in record.all(Countable) if one.name.startswith("/panes area>")]
    assert names
    assert not [name for name in names if "Folded" in name]


def test_a_record_with_no_control_is_loaded_once(crawled, site):
    assert len(site.opened("/people/ann")) == 1


def test_a_records_links_are_followed_although_its_list_does_not_load_again(crawled):
    assert "editor:/notes/{id}/drafts:area" in crawled.pages


def test_the_repeat_command_goes_straight_to_the_state(crawled, site, config):
    (finding,) = [one for one in crawled.report["findings"] if one["section"] == "/deep"]
    before = len(site.log)
    again = run(
        *shlex.split(finding["reproduce"]),
        "--concurrency",
        "1",
        "--out",
        "again",
        cwd=config.parent,
        out=config.parent / "again",
    )
    assert again.ids == {finding["id"]}, again.said
    assert "/orders/1/history" not in [asked.path for asked in site.log[before:] if asked.user]
