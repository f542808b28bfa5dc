"""The oracle on a client that guards its own routes, over an API that may not."""

import json
import secrets
from pathlib import Path

import pytest
from support.crawling import crawl, write_config
from support.site import PASSWORD, Reply, Site, as_json

SHELL = '<!doctype html><html lang="en"><title>Shop</title><div id="app"></div><script src="/app.js"></script>'
MENUS = {"root": ["orders", "quotes", "wages", "keys"], "editor": ["orders", "quotes"]}


def serve_shop(site):
    def token(asked):
        form = json.loads(asked.body)
        if form["p"] != PASSWORD:
            return as_json({}, 401)
        site.sessions[made := secrets.token_urlsafe(24)] = form["u"]
        return as_json({"token": made})

    def graphql(asked):
        if not (user := site.sessions.get(asked.headers.get("authorization", "").removeprefix("Bearer "))):
            return as_json({}, 401)
        if not (variables := json.loads(asked.body).get("variables")):
            return as_json({"data": {"me": {"menu": MENUS[user]}}})
        name, wanted = variables["name"], variables.get("id")
        # The holes: wages for anyone, and any order by its id.
        if user != "root" and (name == "keys" or (name == "quotes" and wanted == "2")):
            return as_json({"data": None, "errors": [{"message": "No"}]})
        numbers = [wanted] if wanted else ["1", "2"] if user == "root" or name == "wages" else ["1"]
        return as_json({"data": {"rows": [{"id": number, "title": f"{name} item {number}"} for number in numbers]}})

    site.route("/", Reply(SHELL), public=True)
    site.route(
        "/app.js", Reply(Path(__file__).with_name("single_page.js").read_text(), kind="text/javascript"), public=True
    )
    for name in MENUS["root"]:
        site.route(f"/locales/en/{name}.json", as_json({"hint": f"Click one of the {name} to open it."}), public=True)
    site.route("/token", token, public=True)
    site.route("/graphql", graphql, public=True)


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        serve_shop(site)
        yield site


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    return crawl(write_config(tmp_path_factory.mktemp("shop"), site, login={"url": "/"}), "--no-journeys")


def test_both_holes_are_found_and_nothing_else(crawled):
    assert crawled.ids == {"editor:/#/wages:oracle:api_read", "editor:/#/orders:oracle:other_project_record"}
    assert crawled.code == 1, crawled.said


def test_the_guarded_api_is_probed_with_the_personas_own_token(crawled):
    replays = [one for one in crawled.report["access"] if one["check"] == "api_read"]
    assert {(one["persona"], one["outcome"]) for one in replays} == {
        ("editor", "served"),
        ("editor", "refused"),
        ("anonymous", "refused"),
    }


def test_a_row_that_opens_by_a_click_is_probed(crawled):
    assert any(one["url"].endswith("/#/keys/1") and one["outcome"] == "refused" for one in crawled.report["access"])
