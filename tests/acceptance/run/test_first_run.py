"""`init` on a terminal leaves a config that works."""

import os
import subprocess
import tomllib

import pytest
from support.crawling import environment, run
from support.site import PASSWORD, Reply, Site, as_json, document

pty = pytest.importorskip("pty")

QUERY = """<div id="rows">Loading…</div><script>
fetch('/api/query', {method: 'POST'}).then(r => r.json()).then(d => rows.textContent = d.text)</script>"""
DENIED = Reply(document('<div class="died"><p>Sorry, you are not allowed to access this page.</p></div>'), 500)


def on_a_terminal(command, folder, answers):
    """Each answer is typed when its question shows. Gives the exit code and the screen."""
    ours, theirs = pty.openpty()
    how = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    with subprocess.Popen(command, cwd=folder, env=environment(CRAWL_PASSWORD=""), **how) as process:
        os.close(theirs)
        screen, answered = b"", 0
        try:
            while chunk := os.read(ours, 4096):
                screen += chunk
                if screen.endswith(b": ") and len(screen) > answered:
                    question, answer = answers.pop(0) if answers else ("no further question", "")
                    assert question in screen[answered:].decode(), screen.decode()
                    os.write(ours, f"{answer}\n".encode())
                    answered = len(screen)
        except OSError:  # Linux ends a terminal's output so.
            pass
        finally:
            os.close(ours)
    return process.returncode, screen.decode()


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with Site(users=("Ada@shop.test", "member")) as site:
        site.page("/totals", QUERY)
        site.route("/api/query", as_json({"text": "Forty lamps"}))
        site.route("/users", lambda asked: DENIED if asked.user == "member" else "<h1>Users</h1><p>The accounts</p>")
        site.link("/users", users=["Ada@shop.test"])
        site.link("/logout", "Log out")
        answers = [("widest", "Ada@shop.test"), ("Password", PASSWORD), ("fewer", "member"), ("Password", PASSWORD)]
        answers += [("fewer", ""), ("data change?", "n"), ("only read?", "y")]
        yield folder, *on_a_terminal(["featurecrawl", "init", site.url], folder, answers)


def test_it_asks_for_the_users_and_puts_what_it_learned_in_place(first):
    folder, code, screen = first
    assert code == 0, screen
    config = tomllib.loads((folder / "featurecrawl.toml").read_text())
    assert {name: one["username"] for name, one in config["personas"].items()} == {
        "ada": "Ada@shop.test",
        "member": "member",
    }
    assert config["login"]["logout"] == ['a[href$="/logout"]']
    assert (config["walk"], config["signals"]) == ({"reads": ["POST /api/query"]}, {"refusal": ".died"})


def test_the_password_is_neither_shown_nor_saved(first):
    folder, _, screen = first
    assert PASSWORD not in screen + "".join(path.read_text() for path in folder.rglob("*.*") if path.is_file())


def test_bare_robot_then_walks_one_persona_by_its_tag(first):
    done = run(
        "robot",
        "-i",
        "persona:member",
        "-e",
        "journey",
        "-e",
        "oracle",
        "-d",
        "out",
        "suites",
        cwd=first[0],
        out=first[0] / "out",
    )
    assert (done.code, done.pages, done.report["partial"]) == (0, {"member:/totals:area"}, True), done.said
