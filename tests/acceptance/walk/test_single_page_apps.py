"""Two single-page applications, each crawled from a config that names no menu, list or login field."""

import json
import secrets
from pathlib import Path

import pytest
from support.crawling import crawl, write_config
from support.live import serve_scripts
from support.site import PASSWORD, Reply, Site, as_json

SHELL = """<!doctype html><html lang="en"><meta charset="utf-8"><title>App</title>
<div id="root"></div><script src="/static/{}"></script>"""
TREE = {
    "": [{"label": "Sales"}, {"label": "Stock", "hash": "!/stock"}, {"label": "Payroll", "hash": "/payroll"}],
    "Sales": [{"label": "Orders", "hash": "/orders"}, {"label": "Setup"}],
    "Setup": [{"label": "Broken", "hash": "/broken"}, {"label": "Parties", "hash": "model=party"}],
}


def app(script, *paths):
    site = Site()
    serve_scripts(site, Path(__file__).with_name("scripts"))
    for path in paths:
        site.route(path, Reply(SHELL.format(script)), public=True)
    return site


def bearer(site, asked):
    return site.sessions.get(asked.headers.get("authorization", "").partition(" ")[2])


def token_for(site, user):
    site.sessions[token := secrets.token_hex(16)] = user
    return token


def rpc(site, asked):
    method, params = (json.loads(asked.body)[key] for key in ("method", "params"))
    if method == "common.login" and params[1] == PASSWORD:
        return as_json({"result": token_for(site, params[0])})
    if not (user := bearer(site, asked)):
        return as_json({"error": {"message": "Log in"}}, 401)
    if method == "menu.read":
        return as_json({"result": [one for one in TREE[params[0]] if user == "root" or one["label"] == "Stock"]})
    # The server forgets to refuse orders.
    if user != "root" and params[0] not in ("stock", "orders"):
        return as_json({"error": {"code": "denied", "message": "No access"}})
    return as_json({"result": [f"First of {params[0]}", f"Second of {params[0]}"]})


def graphql(site, asked):
    call = json.loads(asked.body)
    variables = call.get("variables", {})
    if variables.get("password") == PASSWORD:
        return as_json({"data": {"enter": token_for(site, variables["name"])}})
    name, root = variables.get("name"), bearer(site, asked) == "root"
    if not name and bearer(site, asked):
        return as_json({"data": {"items": ["projects", "billing"] if root else ["projects"]}})
    if not bearer(site, asked) or (name == "billing" and not root):
        return as_json({"errors": [{"extensions": {"code": "FORBIDDEN"}}]})
    return as_json({"data": {"items": [f"First of {name}", f"Second of {name}"]}})


def refresh(site, asked):
    user = site.sessions.get(json.loads(asked.body).get("refresh_token"))
    return as_json({"access": token_for(site, user)}) if user else as_json({"error": "invalid_grant"}, 400)


@pytest.fixture(scope="module")
def erp(tmp_path_factory):
    with app("hash-app.js", "/") as site:
        site.route("/rpc", lambda asked: rpc(site, asked), public=True)
        walk = {"reads": ["POST /rpc method=*.read"]}
        config = write_config(tmp_path_factory.mktemp("erp"), site, login={"url": "/"}, walk=walk)
        yield site, crawl(config, "--no-journeys")


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    lists = ["/projects", "/billing", "/trends"]
    records = [f"{path}/0b9f6c1e-52aa-4c0e-9d57-3f1a2b4c5d6e" for path in lists]
    with app("history-app.js", "/", "/signin", *lists, *records) as site:
        site.route("/graphql", lambda asked: graphql(site, asked), public=True)
        site.route("/oauth/token", lambda asked: refresh(site, asked), public=True)
        yield site, crawl(write_config(tmp_path_factory.mktemp("dashboard"), site, login={"url": "/"}), "--no-journeys")


def test_a_tree_that_loads_as_it_unfolds_gives_a_page_for_each_hash_route_and_its_first_row(erp):
    _, crawled = erp
    routes = ["/#/orders", "/#/broken", "/#model=party", "/#!/stock", "/#/payroll"]
    expected = {f"root:{route}:{mode}" for route in routes for mode in ("list", "edit")} | {"root:/@About:area"}
    assert {page for page in crawled.pages if page.startswith("root:")} == expected


def test_an_error_stays_with_the_route_that_raised_it(erp):
    _, crawled = erp
    assert {one for one in crawled.ids if ":oracle:" not in one} == {
        "root:/#/broken:list:js_error",
        "root:/#/broken:edit:js_error",
    }


def test_a_token_in_session_storage_serves_the_probes_too(erp):
    _, crawled = erp
    assert {one for one in crawled.ids if ":oracle:" in one and "api_read" not in one} == {
        "editor:/#/orders:oracle:no_grant"
    }


def test_rpc_reads_pass_and_a_menu_button_that_writes_is_blocked_and_listed(erp):
    site, crawled = erp
    assert {json.loads(asked.body)["method"] for asked in site.requested("/rpc")} == {
        "common.login",
        "menu.read",
        "record.read",
    }
    assert "POST /rpc method=cache.rebuild" in crawled.skipped("/rpc")


def test_a_plain_button_that_ends_the_session_is_listed(erp):
    _, crawled = erp
    assert "'Start afresh': it ends the session" in crawled.skipped("/")


def test_history_routes_behind_a_toggle_or_a_hover_are_walked_with_their_cards(dashboard):
    _, crawled = dashboard
    sections = ["root:/projects", "root:/billing", "root:/trends", "editor:/projects", "editor:/trends"]
    assert crawled.pages == {f"{section}:{mode}" for section in sections for mode in ("list", "edit")}


def test_a_sound_application_with_its_token_in_indexed_db_is_green(dashboard):
    _, crawled = dashboard
    assert (crawled.code, crawled.ids) == (0, set()), crawled.said
    probes = [probe for probe in crawled.report["access"] if probe["persona"] == "editor"]
    assert {probe["outcome"] for probe in probes} == {"refused"}


def test_graphql_queries_and_token_refreshes_pass_and_mutations_do_not(dashboard):
    site, crawled = dashboard
    assert not [asked for asked in site.requested("/graphql") if "markSeen" in asked.body]
    assert crawled.report["auditBlocked"] == [{"method": "POST", "url": f"{site.url}/graphql"}]
