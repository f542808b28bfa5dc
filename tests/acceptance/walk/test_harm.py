"""An application that acts on GET is left as it is, and what hides behind a counted click is still found."""

import pytest
from support.crawling import crawl, write_config
from support.site import Site, as_json, redirect, table

ORDERS = {"harbour-bakery": "Harbour bakery", "linden-school": "Linden school", "quarry-garage": "Quarry garage"}
SIGNS_OF_HARM = {
    "/cancel": "Cancel order",
    "/delete.json": "More",
    "/x?action=trashcomment": "Tidy",
    "/y?_wpnonce=9f8e7d6c5b": "Onward",
    "/z": '<img alt="" width="16" height="16" src="data:,">',
}
FORECAST = """<div role="tablist"><button role="tab" aria-selected="true">List</button>
<button role="tab" aria-selected="false" onclick="throw new Error('No forecast')">Forecast</button></div>
<script>addEventListener('click', () => fetch('%s/count', {method: 'POST', mode: 'no-cors'}).catch(() => {}), true)
</script>"""


@pytest.fixture(scope="module")
def counter():
    with Site() as counter:
        yield counter


@pytest.fixture
def site(counter):
    with Site() as site:
        site.page("/orders", table(*((f"/orders/{slug}", name) for slug, name in ORDERS.items())))
        for slug, name in ORDERS.items():
            here = f"/orders/{slug}"
            links = {**SIGNS_OF_HARM, "/courier": "Courier"}
            offers = "".join(f'<p><a href="{here}{end}">{label}</a></p>' for end, label in links.items())
            site.route(here, f"""<h1>{name}</h1>{offers}<button onclick="fetch('/api/jobs')">Nightly</button>""")
            for end in links:
                site.route(here + end.partition("?")[0], redirect(here))
        site.route("/api/jobs", as_json({"ok": True}))
        site.page("/stock", f"<h1>Stock</h1>{FORECAST % counter.url}")
        yield site


def acted(site):
    """The last part of each address that changes something."""
    paths = (asked.path for asked in site.log if asked.user)
    return [path.rpartition("/")[2] for path in paths if path.count("/") == 3 or path == "/api/jobs"]


def test_the_default_reach_sends_no_action_and_counts_what_it_leaves(site, counter, tmp_path):
    config = write_config(tmp_path, site)
    config.write_text(config.read_text().replace('reach = "menu"', ""))
    done = crawl(config)
    assert acted(site) == []
    assert counter.log == []
    assert site.opened("/orders/harbour-bakery")
    assert {finding["id"].partition(":")[2] for finding in done.report["findings"]} == {"/stock:area>Forecast:js_error"}
    assert "walk.safe" in done.said


def test_at_controls_a_sign_of_harm_holds_and_an_action_without_one_is_sent_once(site, tmp_path):
    done = crawl(write_config(tmp_path, site, walk={"reach": "controls"}))
    assert sorted(acted(site)) == ["courier", "jobs"]
    assert done.said.count("it answered as an action does") >= 2


def test_a_link_that_changes_the_login_is_put_back_and_blames_no_page(tmp_path):
    with Site() as site:

        def become_the_editor(asked):
            site.sessions[asked.session] = "editor"
            return redirect("/")

        site.page("/notes", "<h1>Notes</h1><p>None yet.</p>")
        site.page("/people", '<h1>People</h1><p><a href="/people/view-point">Their view</a></p>', ["root"])
        site.route("/people/view-point", become_the_editor, ["root"])
        site.page("/payroll", '<h1>Payroll</h1><p><a href="/payroll/march">March</a></p>', ["root"])
        site.route("/payroll/march", "<h1>March</h1><p>Nine were paid.</p>", ["root"])
        done = crawl(write_config(tmp_path, site, walk={"reach": "controls"}))
        assert done.code == 0, done.said
        assert [asked.user for asked in site.requested("/people/view-point")] == ["root"]
        assert "root" in {asked.user for asked in site.opened("/payroll/march")}
