"""The demo application, through its API, and its adapter."""

import csv
import http.client
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from FeatureCrawl.adapters import Request, load_adapter
from FeatureCrawl.config import load_config

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "examples/archive"
PASSWORD = "only-for-this-test"
OWN, OTHER = 9_000_001, 9_000_002


class User:
    def __init__(self, port, name=None):
        self.port, self.headers = port, {}
        if name:
            assert self.post("login", username=name, password=PASSWORD) == 200
            self.headers["Cookie"] = self.last.headers["Set-Cookie"].split(";")[0]
            self.headers["X-CSRF-Token"] = self.send("GET", "/").split('csrf-token" content="')[1].split('"')[0]

    def send(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)
        connection.request(method, path, body, self.headers)
        self.last = connection.getresponse()
        text = self.last.read().decode()
        connection.close()
        return text

    def get(self, path):
        return json.loads(self.send("GET", f"/api/{path}"))

    def post(self, action, **body):
        self.send("POST", f"/api/{action}", json.dumps(body))
        return self.last.status


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('demo')}/archive.sqlite"
    env = {**os.environ, "ARCHIVE_DATABASE_URL": url, "ARCHIVE_PASSWORD": PASSWORD}
    subprocess.run([sys.executable, DEMO / "seed.py", "--with-users", "--sections", "40"], env=env, check=True)
    return env


@pytest.fixture(scope="module")
def port(env):
    with subprocess.Popen(
        [sys.executable, DEMO / "server.py", "--port", "0"], env=env, stdout=subprocess.PIPE
    ) as server:
        try:
            yield int(server.stdout.readline().rpartition(b":")[2])
        finally:
            server.terminate()


@pytest.fixture
def editor(port):
    return User(port, "editor")


@pytest.fixture
def admin(port):
    return User(port, "admin")


@pytest.fixture
def adapter(env):
    adapter = load_adapter(load_config(ROOT / "featurecrawl.toml"), None)
    assert (adapter.sections(), adapter.menu("editor"), adapter.records("editor")) == (None, None, [])
    adapter.database = sys.modules["archive.database"].Database(env["ARCHIVE_DATABASE_URL"])
    yield adapter
    adapter.database.close()


def test_a_visitor_gets_only_health_and_the_login_page(port):
    visitor = User(port)
    assert json.loads(visitor.send("GET", "/health")) == {"ok": True, "entity": "archive-demo", "fingerprint": None}
    assert visitor.get("me")["error"]["code"] == "not_logged_in"
    visitor.send("GET", "/s/letters")
    assert visitor.last.headers["Location"] == "/login?next=/s/letters"
    assert visitor.post("login", username="editor", password="wrong") == 401


@pytest.mark.parametrize("path", ["section?section=letters", "options?section=letters", "export?section=letters"])
def test_lists_hold_no_record_of_another_project(editor, admin, path):
    assert "Embargoed" in admin.send("GET", f"/api/{path}")
    mine = editor.send("GET", f"/api/{path}")
    assert "Lighthouse" in mine
    assert "Embargoed" not in mine
    assert "Borealis" not in mine


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("section?section=donors", "forbidden"),
        ("section?section=activity", "forbidden"),
        ("export?section=donors", "forbidden"),
        ("tool?tool=statistics", "forbidden"),
        (f"record?record={OTHER}", "not_found"),
        (f"history?record={OTHER}", "not_found"),
        (f"tool?tool=print&record={OTHER}", "not_found"),
    ],
)
def test_the_editor_is_refused_what_the_admin_is_served(editor, admin, path, code):
    admin.send("GET", f"/api/{path}")
    assert admin.last.status == 200
    assert editor.get(path)["error"]["code"] == code


def test_a_save_needs_the_level_the_token_and_the_current_value(editor):
    save = {"record": OWN, "field": "notes", "previous": "", "value": "=1+1"}
    assert editor.post("save", **{**save, "field": "shelfmark", "previous": "MS 1"}) == 403
    assert editor.post("save", **{**save, "field": "dated"}) == 400
    assert editor.post("save", **save) == 200
    assert editor.post("save", **{**save, "value": "lost update"}) == 409
    exported = list(csv.DictReader(io.StringIO(editor.send("GET", "/api/export?section=letters"))))
    assert exported[-1]["notes"] == "'=1+1"
    assert "valuation" not in exported[-1]
    del editor.headers["X-CSRF-Token"]
    assert editor.post("save", **save) == 403


def test_a_form_sent_twice_makes_one_record(editor):
    assert [editor.post("create", section="accessions", title="Twice", key="k") for _ in range(2)] == [200, 200]
    assert [row["project"] for row in editor.get("section?section=accessions&q=twice")["records"]] == ["Project Aurora"]


def test_logout_ends_the_session(editor):
    assert editor.post("logout") == 200
    assert editor.get("me")["error"]["code"] == "not_logged_in"


def test_seeding_twice_is_refused(env):
    again = subprocess.run([sys.executable, DEMO / "seed.py"], env=env, capture_output=True, text=True)
    assert again.returncode == 1
    assert "already holds an archive" in again.stderr


@pytest.mark.parametrize("name", ["admin", "editor"])
def test_the_adapter_agrees_with_the_config_and_the_server(adapter, port, name):
    persona = adapter.config.personas[name]
    assert persona.sections.items() <= adapter.levels(name).items()
    assert persona.fields["letters"].items() <= adapter.field_levels(name, "letters").items()
    assert adapter.tools(name) == set(persona.tools)
    served = [entry["name"] for entry in User(port, name).get("me")["menu"]]
    assert [entry.name for entry in adapter.menu(name) if entry.url] == served
    save = Request("POST", "/api/save", json.dumps({"record": OTHER, "field": "title"}))
    assert adapter.may_write(name, save) is (name == "admin")


def test_a_minted_session_works_until_it_is_ended(adapter, port):
    session, user = adapter.mint_session("root"), User(port)
    user.headers["Cookie"] = "; ".join(map("=".join, session.cookies.items()))
    assert len(user.get("me")["menu"]) == 40
    adapter.end_session(session)
    assert not user.get("me")["ok"]
