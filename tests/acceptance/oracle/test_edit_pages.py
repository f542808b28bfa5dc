"""Components, panels, tools and menus against grants, from selectors, a config and a small adapter."""

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, as_json, table

ADAPTER = """
from FeatureCrawl.adapters import Adapter, KnownRecord, MenuEntry

class SiteAdapter(Adapter):
    def sections(self):
        names = ["sound", "faulty", "bare"]
        return [MenuEntry(name, f"/{name}", parent="lost" if name == "bare" else "") for name in names]

    def menu(self, username):
        return self.sections()

    def levels(self, username):
        return {"sound": 2, "faulty": 2, "bare": 2}

    def records(self, username):
        return [KnownRecord(name, f"/{name}/{n}", n == 1) for name in ("sound", "faulty") for n in (1, 2)]
"""


def component(name, kind="text", level=2, inside="<input aria-label='Field'>"):
    return (
        f'<div class="c" data-name="{name}" data-kind="{kind}" data-level="{level}"><label>{name}</label>{inside}</div>'
    )


def panel(name, on_open):
    return f"""<details class="panel" ontoggle="{on_open}"><summary>{name}</summary><div></div></details>"""


def tool(name, on_click):
    return f"""<button data-tool="{name}" onclick="{on_click}">{name}</button>"""


SOUND = (
    component("title")
    + component("code", level=1, inside="<input aria-label='Code' readonly value='A1'>")
    + panel("History", "this.lastChild.textContent = 'Made today'")
    + tool("print", "box.showModal()")
    + tool("chart", "window.open('/tool/chart')")
    + "<dialog id='box'>Choose a printer</dialog>"
)
FAULTY = (
    component("title")
    + component("price")
    + component("code")
    + component("state", level=1)
    + component("map", kind="map", inside="")
    + component("date", kind="date", inside="<p class='error'>No calendar</p>")
    + panel("History", "fetch('/api/broken')")
    + tool("merge", "")
    + tool("dead", "")
    + tool("sick", "fetch('/api/broken'); box.showModal()")
    + "<dialog id='box'>Working</dialog>"
)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edit")
    with Site() as site:
        for name, content in {"sound": SOUND, "faulty": FAULTY, "bare": "<p>Nothing to edit</p>"}.items():
            rows = [(f"/{name}/{n}", f"{name} number {n}") for n in (1, 2)]
            site.page(
                f"/{name}",
                lambda asked, rows=rows, name=name: (
                    "<h1>List</h1>" + table(*rows[: 2 if asked.user == "root" or name == "faulty" else 1])
                ),
            )
            site.route(f"/{name}/1", f"<h1>Edit</h1>{content}")
            site.route(f"/{name}/2", f"<h1>Edit</h1><pre>The second of {name}</pre>", users=["root"])
        site.route("/api/broken", as_json({"ok": False, "error": {"code": "broken"}}))
        site.route("/tool/chart", "<h1>Chart</h1><p>Sales by month.</p>")
        site.route("/tool/merge", "<h1>Merge</h1><p>Join two records for good.</p>")
        site.route(
            "/tool/purse", lambda asked: "<h1>Purse</h1><p>What we own.</p>" if asked.user == "root" else Reply("", 403)
        )
        grants = {"code": 1, "state": 1, "price": 0}
        editor = {
            "fields": {"sound": grants, "faulty": grants},
            "sections": {"bare": 1},
            "tools": ["print", "chart", "dead", "sick"],
        }
        config = write_config(
            folder,
            site,
            app={"adapter": "adapter.py:SiteAdapter"},
            components={"selector": ".c", "error": ".error"},
            inspector={"panel": ".panel"},
            tools={"selector": "[data-tool]", "links": {"merge": "/tool/merge", "purse": "/tool/purse"}},
            personas={"editor": editor},
        )
        (folder / "adapter.py").write_text(ADAPTER)
        yield crawl(config, "--persona", "editor", "--no-journeys")


def test_a_sound_edit_page_gives_no_finding(crawled):
    assert "editor:sound:edit" in crawled.pages
    assert crawled.checks("sound") == set()


@pytest.mark.parametrize(
    "check",
    [
        "component_leak:price",
        "component_level:code",
        "component_readonly:state",
        "component_render:map",
        "component_error:date",
        "inspector",
    ],
)
def test_each_fault_of_an_edit_page_is_found(crawled, check):
    assert f"editor:faulty:edit:{check}" in crawled.ids


def test_nothing_else_is_found_on_the_faulty_page(crawled):
    assert len([one for one in crawled.ids if one.startswith("editor:faulty:edit")]) == 6


def test_an_edit_page_without_components_is_found(crawled):
    assert "editor:bare:edit:components" in crawled.ids


def test_tools_must_be_granted_and_must_open(crawled):
    assert crawled.checks("tools@edit") == {"tool_offered:merge", "tool_open:dead", "tool_error:sick"}


def test_an_ungranted_tool_is_tried_by_its_deep_link(crawled):
    assert crawled.checks("tools@link") == {"tool_deeplink:merge"}
    assert [one["outcome"] for one in crawled.report["access"] if one["check"] == "tool_deeplink:purse"] == ["refused"]


def test_a_list_must_hold_no_foreign_record(crawled):
    assert {one for one in crawled.ids if one.endswith("project_filter")} == {"editor:faulty:oracle:project_filter"}


def test_an_entry_whose_parent_is_hidden_is_an_orphan(crawled):
    assert {one for one in crawled.ids if one.endswith("orphan")} == {"editor:bare:menu:orphan"}


def test_the_adapter_and_the_config_must_agree(crawled):
    assert {one for one in crawled.ids if one.endswith("grants_disagree")} == {"editor:bare:oracle:grants_disagree"}
