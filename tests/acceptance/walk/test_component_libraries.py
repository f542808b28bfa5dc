"""Faults behind the tabs, dialogs and menus of real component libraries, and menus that are no links."""

from pathlib import Path

import pytest
from support.crawling import crawl, write_config
from support.npm import packaged
from support.site import Reply, Site, redirect

SCRIPTS = Path(__file__).with_name("scripts")
LIBRARIES = {
    "bootstrap": [
        ("bootstrap@5.3.3", "dist/css/bootstrap.min.css"),
        ("bootstrap@5.3.3", "dist/js/bootstrap.bundle.min.js"),
        ("jquery@3.7.1", "dist/jquery.min.js"),
    ],
    "htmx": [("htmx.org@2.0.3", "dist/htmx.min.js")],
    "mui": [
        ("react@18.3.1", "umd/react.production.min.js"),
        ("react-dom@18.3.1", "umd/react-dom.production.min.js"),
        ("@mui/material@5.16.7", "umd/material-ui.production.min.js"),
    ],
    "vuetify": [
        ("vuetify@3.7.3", "dist/vuetify.min.css"),
        ("vue@3.5.12", "dist/vue.global.prod.js"),
        ("vuetify@3.7.3", "dist/vuetify.min.js"),
    ],
}
BEHIND = {
    "bootstrap": {"History", "Share>Check-link", "Options>Print", "Lookup"},
    "htmx": {"Details>Audit", "Find"},
    "mui": {"History", "Share>Check-link", "Options>Print", "Status>option", "Lookup"},
    "vuetify": {"History", "Share>Check-link", "Options>Print", "More>Audit"},
}
MANUAL = """<h1>Manual</h1>
<button onclick="history.pushState(null, '', '#part/first')">First part</button>
<h2 id="part/first">First</h2>
<form role="search" onsubmit="event.preventDefault(); location = '/lookup/' + elements[0].value">
<input type="search" aria-label="Address"></form>"""


def serve(site, name):
    tags = ""
    for package, path in LIBRARIES[name]:
        is_style = path.endswith(".css")
        site.route(
            url := f"/lib/{Path(path).name}",
            Reply(packaged(package, path), kind="text/css" if is_style else "text/javascript"),
        )
        tags += f'<link rel="stylesheet" href="{url}">' if is_style else f'<script src="{url}"></script>'
    site.page(f"/{name}", f"<h1>{name}</h1>{tags}{(SCRIPTS / f'{name}.html').read_text(encoding='utf-8')}")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Site(users=["editor"]) as site:
        site.route("/fail", Reply("", 500))
        site.route("/details", Reply('<button hx-get="/fail">Audit</button>'))
        site.route("/stock", "<h1>Stock</h1><script>throw new Error('no stock')</script>")
        site.route("/post", redirect("/stock"))
        for name in LIBRARIES:
            serve(site, name)
        site.item(
            '<select aria-label="Go to" onchange="location = this.value">'
            '<option value="/">Go to<option value="/stock">Stock</select>'
        )
        site.item('<form id="back" method="post" action="/post"></form><a href="javascript:back.submit()">Reports</a>')
        site.route("/", '<h1>Home</h1><p id="noon">12:00</p>')
        site.page("/manual", MANUAL)
        site.route("/lookup/", Reply("Nothing was asked.", kind="text/plain"))
        choose = "zones.hidden = true; clock.innerText = noon.innerText = Math.random(); chosen.innerText = innerText"
        zones = "".join(f'<button onclick="{choose}">Zone {number}</button>' for number in range(200))
        site.item('<button id="clock">0</button><button id="chosen">At home</button>')
        site.item(f'<button onclick="zones.hidden = false">Time zone</button><div id="zones" hidden>{zones}</div>')
        config = write_config(tmp_path_factory.mktemp("libraries"), site, walk={"reach": "controls"})
        crawled = crawl(config, "--concurrency", "2", only_tag="walk")
        crawled.home_visits = len(site.opened("/"))
        yield crawled


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_fault_behind_each_component_is_found_and_nothing_else(crawled, name):
    found = {one for one in crawled.ids if one.startswith(f"editor:/{name}:")}
    assert found == {f"editor:/{name}:area>{mode}:http:500" for mode in BEHIND[name]}, crawled.said


def test_a_drop_down_list_of_addresses_is_a_menu(crawled):
    assert crawled.checks("/stock") == {"js_error"}


def test_a_menu_entry_that_posts_makes_the_run_incomplete_and_names_the_line(crawled):
    assert crawled.code == 2
    assert any('"POST /post"' in reason and "walk.reads" in reason for reason in crawled.report["reasons"])


def test_few_options_of_a_long_picker_are_tried_though_each_renames_other_items(crawled):
    assert "196 more like it" in crawled.skipped("/")
    assert crawled.home_visits < 20
    assert not [page for page in crawled.report["pages"] if "Zone" in page["section"]]


def test_a_heading_that_a_script_writes_into_the_address_is_no_page(crawled):
    assert {page["url"].rpartition("/manual")[2] for page in crawled.report["pages"] if "/manual" in page["url"]} == {
        ""
    }


def test_a_field_that_takes_an_address_may_not_know_the_typed_word(crawled):
    assert not crawled.checks("/manual")
    assert any("may not suit" in ignored["reason"] for ignored in crawled.report["ignored"])
