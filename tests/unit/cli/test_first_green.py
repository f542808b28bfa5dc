"""From a red run to a saved one with no second crawl: `answer`, `accept` and `bank`."""

import json
import tomllib
from dataclasses import replace

import pytest
from FeatureCrawl.config import load_config
from FeatureCrawl.model.entries import About, Access, Checked, Finding, Problem
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.reports.conclude import conclude
from support.recorded import cli, recorded, walked

SITE = "http://127.0.0.1:1"
CONFIG = f"""# Our help desk
[app]
url = "{SITE}"  # staging

[personas]
editor = {{ username = "ed" }}

[personas.viewer]
username = "vi"
allowed = ["/help"]  # for everyone
"""
SCRIPT = Finding("editor", "s0", "list", "js_error", "x is null")
REFUSAL = Access("editor", "/users", "no_grant", "section", f"{SITE}/users", "/users", "refused")


def question(persona, route, place, method="GET"):
    proof = Proof(method, SITE + place, 200, "Lunch is at noon", "root")
    found = Finding(persona, route, "oracle", "undecided", "it is served", proof.url, proof=proof, question=True)
    probe = Access(persona, route, "no_grant", "route", proof.url, route, "undecided")
    return [found, probe, Checked(persona, route, "oracle", "no_grant")]


QUESTIONS = [
    *question("editor", "/notes/{id}", "/notes/7"),
    *question("viewer", "/notes/{id}", "/notes/8"),
    *question("anonymous", "/status", "/status"),
]


@pytest.fixture
def ran(tmp_path):
    def run(*entries):
        (path := tmp_path / "featurecrawl.toml").write_text(CONFIG)
        conclude(load_config(path), recorded(tmp_path / "out", *walked(100), *entries), tmp_path / "out")

    return run


def config(folder):
    return tomllib.loads((folder / "featurecrawl.toml").read_text())


def saved(folder):
    return sorted(path.name for path in folder.glob("engineering/crawl_*"))


def test_it_asks_a_route_at_a_time_with_the_evidence(ran, tmp_path):
    ran(*QUESTIONS)
    assert "2 questions of access: featurecrawl answer" in (tmp_path / "out/crawl_report.txt").read_text()
    said = cli(tmp_path, "answer", typed="e\ny\nn\ny\n").output
    assert said.index("they got: Lunch is at noon") < said.index("May editor and viewer see this?") < said.index("/sta")
    written = config(tmp_path)
    assert written["personas"]["editor"]["allowed"] == ["/notes/*"]
    assert written["personas"]["viewer"] == {"username": "vi", "allowed": ["/help"], "refused": ["/notes/8"]}
    assert written["app"]["public"] == ["/status"]
    text = (tmp_path / "featurecrawl.toml").read_text()
    assert all(comment in text for comment in ("# Our help desk", "# staging", "# for everyone"))
    assert cli(tmp_path, "answer").output == "No question is open.\n"


def test_skipping_quitting_and_listing_write_nothing(ran, tmp_path):
    ran(*QUESTIONS)
    for words, typed in ((["--list"], None), ([], "s\nq\n")):
        assert cli(tmp_path, "answer", *words, typed=typed).output.endswith("Still open: 2 routes.\n")
    assert (tmp_path / "featurecrawl.toml").read_text() == CONFIG


def test_a_script_answers_for_one_persona(ran, tmp_path):
    ran(*QUESTIONS)
    assert cli(tmp_path, "answer", "/notes/{id}", "--allowed", "--persona", "viewer").exit_code == 0
    assert cli(tmp_path, "answer", "/status", "--refused").exit_code == 0
    assert config(tmp_path)["personas"] == {
        "editor": {"username": "ed"},
        "viewer": {"username": "vi", "allowed": ["/help", "/notes/*"]},
        "anonymous": {"refused": ["/status"]},
    }


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("/note/{id} --allowed", "did you mean '/notes/{id}'"),
        ("/status --allowed --persona viewr", "did you mean 'viewer'"),
        ("--allowed", "Name the routes"),
        ("/status --allowed --refused", "contradict"),
        ("/rpc --allowed", "cannot be named by its address alone"),
    ],
)
def test_a_doubtful_answer_writes_nothing(ran, tmp_path, words, said):
    ran(*QUESTIONS, *question("editor", "/rpc", "/rpc", "POST"))
    done = cli(tmp_path, "answer", *words.split())
    assert (done.exit_code, said in done.output) == (2, True)
    assert (tmp_path / "featurecrawl.toml").read_text() == CONFIG


def test_an_answer_does_not_allow_the_routes_below_its_own(ran, tmp_path):
    ran(*QUESTIONS, *question("editor", "/notes/{id}/secrets", "/notes/7/secrets"))
    cli(tmp_path, "answer", "/notes/{id}", "--allowed")
    assert config(tmp_path)["personas"]["editor"]["allowed"] == ["/notes/{id}"]
    still_open = [line for line in cli(tmp_path, "answer", "--list").output.splitlines() if line.startswith("/")]
    assert still_open == ["/notes/{id}/secrets", "/status"]


def test_an_answer_holds_no_key_and_text_stays_text(ran, tmp_path):
    ran(*question("editor", '/feed"\x1b[2J', '/feed"\x1b[2J?key=1d38028c0bad0e0f3d43bd69726c19e6'))
    assert "\x1b" not in cli(tmp_path, "answer", typed="n\n").output
    assert config(tmp_path)["personas"]["editor"]["refused"] == ['/feed"\x1b[2J']


def test_what_is_accepted_or_allowed_is_saved_without_a_crawl(ran, tmp_path):
    ran(*QUESTIONS, SCRIPT, REFUSAL)
    cli(tmp_path, "answer", "/notes/{id}", "/status", "--allowed")
    red = cli(tmp_path, "bank")
    assert (red.exit_code, "1 cause must be mended" in red.output, saved(tmp_path)) == (1, True, [])
    assert "in 1 entry" in cli(tmp_path, "accept", "--all", "--reason", "Old").output
    assert cli(tmp_path, "bank").exit_code == 0
    inventory = json.loads((tmp_path / "engineering/crawl_inventory.json").read_text())
    assert (inventory["page_floor"], inventory["check_floor"], len(saved(tmp_path))) == (98, 97, 3)
    later = recorded(tmp_path / "later", *walked(100), SCRIPT, REFUSAL)
    assert conclude(load_config(tmp_path / "featurecrawl.toml"), later, later.parent).verdict.result == "green"


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (About(narrowed=("--only",)), "narrowed by --only"),
        (About(shard=(1, 2)), "one shard"),
        (About(audit=True), "an audit"),
        (About(strict=True), "strict"),
        (Problem("The browser died.", fatal=True), "this run is incomplete"),
    ],
)
def test_a_run_that_is_not_whole_is_not_saved(ran, tmp_path, entry, said):
    ran(entry)
    done = cli(tmp_path, "bank")
    assert (done.exit_code, said in done.output, saved(tmp_path)) == (2, True, [])


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("# staging", "# ours\n[limits]\nminutes = 5", ""),
        ('"/help"', '"/help", "/more"', ""),
        ('"/help"', "", "personas.viewer.allowed"),
        ("# for everyone", '\nrefused = ["/pay"]', "personas.viewer.refused"),
        ('"vi"', '"other"', "personas.viewer"),
        ("# staging", '\n[walk]\nskip = ["/a"]', "walk.skip"),
    ],
)
def test_only_a_change_of_config_that_matters_needs_a_new_crawl(ran, tmp_path, old, new, key):
    ran()
    (tmp_path / "featurecrawl.toml").write_text(CONFIG.replace(old, new))
    done = cli(tmp_path, "bank")
    assert (done.exit_code, f"in {key}." in done.output, bool(saved(tmp_path))) == (2 * bool(key), bool(key), not key)


def test_an_earlier_shallower_run_cannot_replace_a_deeper_one(ran, tmp_path):
    ran(About(reach="browse"))
    (tmp_path / "engineering").mkdir()
    (tmp_path / "engineering/crawl_inventory.json").write_text('{"reach": "controls"}')
    done = cli(tmp_path, "bank")
    assert (done.exit_code, "had the reach 'browse'" in done.output) == (2, True)


def test_a_run_that_never_ended_or_is_damaged_is_not_saved(ran, tmp_path):
    ran()
    record = recorded(tmp_path / "out", *walked(1), replace(SCRIPT, check="blank"))
    assert "has not ended" in cli(tmp_path, "bank").output
    record.write_text("not a database" * 100)
    assert "is damaged" in cli(tmp_path, "bank").output
