"""Single sign-on by redirect and PKCE, with node's oidc-provider and the client library oidc-client-ts."""

import json
import shutil
import subprocess
import urllib.error
import urllib.request
from functools import cache
from pathlib import Path

import pytest
from support.crawling import crawl, write_config
from support.live import javascript
from support.site import PASSWORD, Reply, Site, as_json

ROWS = {
    "/orders": ["Harbour Bakery", "Linden School"],
    "/pay": ["Foreman 51840", "Driver 38215"],
    "/keys": ["Vault 7731"],
}
MENUS = {"root": list(ROWS), "editor": ["/orders"]}
SHELL = """<!doctype html><html lang="en"><title>Desk</title><meta name="viewport" content="width=device-width">
<body data-issuer="{}"><script src="/client.js"></script><script src="/app.js"></script></body></html>"""


def add_application(site, issuer, folder):
    """Its API asks the provider whose token it got. It forgets to guard /pay."""

    @cache
    def user_of(authorization):
        try:
            with urllib.request.urlopen(
                urllib.request.Request(f"{issuer}/me", headers={"Authorization": authorization})
            ) as me:
                return json.load(me)["sub"]
        except urllib.error.HTTPError:
            return None

    def api(asked):
        if not (user := user_of(asked.headers.get("authorization", ""))):
            return as_json({"error": "unauthenticated"}, 401)
        if (path := asked.path.removeprefix("/api")) == "/me":
            return as_json({"menu": MENUS[user]})
        return as_json({"rows": ROWS[path]}) if path in (*MENUS[user], "/pay") else as_json({}, 403)

    for path in ("/", "/callback", *ROWS):
        site.route(path, Reply(SHELL.format(issuer)), public=True)
    for path in ("/me", *ROWS):
        site.route(f"/api{path}", api, public=True)
    scripts = {"/client.js": "node_modules/oidc-client-ts/dist/browser/oidc-client-ts.min.js", "/app.js": "app.js"}
    for path, file in scripts.items():
        site.route(path, javascript((folder / file).read_text(encoding="utf-8")), public=True)


@pytest.fixture(scope="module")
def signed_on(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("provider"), tmp_path_factory.mktemp("sso") / "provider")
    subprocess.run(
        ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"], cwd=folder, check=True
    )
    with (
        Site() as site,
        subprocess.Popen(
            ["node", "provider.js", site.url, PASSWORD], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as provider,
    ):
        try:
            add_application(site, next(line for line in provider.stdout if line.startswith("http")).strip(), folder)
            yield site, crawl(write_config(folder.parent, site, login={"url": "/"}), "--reach", "menu")
        finally:
            provider.kill()


def test_each_persona_walks_its_own_menu_and_the_one_fault_is_found(signed_on):
    _, crawled = signed_on
    assert {page.rpartition(":")[0] for page in crawled.pages} >= {
        f"{user}:{path}" for user in MENUS for path in MENUS[user]
    }, crawled.said
    assert (crawled.code, {found.partition(":oracle:")[0] for found in crawled.ids}) == (1, {"editor:/pay"}), (
        crawled.said
    )


def test_a_wrong_password_is_refused_at_the_provider(signed_on):
    _, crawled = signed_on
    assert {one["name"]: one["status"] for one in crawled.report["journeys"]}["login_form"] == "passed"


def test_a_code_that_the_provider_did_not_issue_opens_nothing(signed_on):
    site, crawled = signed_on
    assert [one for one in crawled.report["auditBlocked"] if one["url"].endswith("/api/redeem")]
    assert not site.requested("/api/redeem")
