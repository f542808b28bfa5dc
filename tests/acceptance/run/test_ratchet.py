"""A project's life: red, accepted, banked, and then red by each rule. The stages build on each other."""

import json
import shlex
import shutil
from types import SimpleNamespace

import pytest
from support.crawling import crawl, run, write_config
from support.site import Site

BROKEN = "<p>Some text</p><script>throw Error('{}')</script>"
UNLABELLED = "<p>A form</p><input>"
OWN_TESTS = """*** Test Cases ***
Plain Failure
    Fail    It just fails.
"""


def engineering(folder):
    return {path.name: path.read_text() for path in folder.glob("engineering/*")}


@pytest.fixture(scope="module")
def life(tmp_path_factory, with_suites):
    folder, seen = with_suites(tmp_path_factory.mktemp("life")), SimpleNamespace()
    (folder / "suites/3_journeys/sessions.robot").unlink()
    with Site() as site:
        for name in ("mended", "changed", "expired", "flaky"):
            site.page(f"/{name}", BROKEN.format(f"{name} broke"), users=["root"])
        site.page("/form", UNLABELLED, users=["editor"])
        site.page("/plain", "<p>Plain text</p>", users=["editor"])
        for name in ("one", "two", "three"):
            site.page(f"/{name}", f"<p>Page {name}</p>", users=["editor"])
        config = write_config(folder, site)

        def stage(name, *options):
            before = engineering(folder)
            setattr(seen, name, done := crawl(config, *options, out=folder / name))
            done.banked = engineering(folder) != before

        def accept(*words):
            done = run("featurecrawl", "accept", *words, "--reason", "Old debt", "--out", "first", cwd=folder)
            assert done.code == 0, done.said

        stage("first", "--update")
        shutil.copytree(folder / "first", folder / "failed")
        stage("failed", "--failed", "failed")
        seen.repeated = run(*shlex.split(seen.first.report["findings"][0]["reproduce"]), cwd=folder)
        accept("root:/mended:area:js_error", "root:/changed:area:js_error")
        accept("root:/expired:area:js_error", "--expires", "2999-01-01")
        accept("root:/flaky:area:js_error", "--intermittent")
        stage("narrowed", "--update", "--only", "/changed")
        stage("strict", "--strict", "--only", "/changed")
        stage("green", "--update")
        seen.files = engineering(folder)

        for name in ("mended", "flaky"):
            site.route(f"/{name}", "<p>All is well</p>", users=["root"])
        site.route("/changed", BROKEN.format("something else"), users=["root"])
        site.route("/form", "<p>No form</p>", users=["editor"])
        site.route("/plain", UNLABELLED + "<img src='data:,'>", users=["editor"])
        del site.menu[-3:]
        known = folder / "engineering/known_findings.toml"
        known.write_text(known.read_text().replace("2999-01-01", "2001-01-01"))
        (folder / "suites/own.robot").write_text(OWN_TESTS)
        stage("worse", "--update")
    seen.diff = run("featurecrawl", "diff", "green", "worse", cwd=folder)
    return seen


def test_a_finding_is_red_and_nothing_is_banked(life):
    assert (life.first.code, len(life.first.ids), life.first.banked) == (1, 4, False), life.first.said
    assert "Nothing was saved: this run is red" in life.first.said


def test_failed_repeats_only_what_was_red(life):
    assert (life.failed.code, life.failed.ids) == (1, life.first.ids)
    assert life.failed.pages == {one.rpartition(":")[0] for one in life.first.ids}


def test_a_finding_s_command_repeats_only_it(life):
    assert (life.repeated.code, life.repeated.ids) == (1, {"root:/changed:area:js_error"})
    assert life.repeated.pages == {"root:/changed:area"}


def test_a_narrowed_run_tolerates_and_does_not_bank(life):
    assert (life.narrowed.code, life.narrowed.report["stale"], life.narrowed.banked) == (0, [], False)
    assert "Nothing was saved: this run is narrowed by --only" in life.narrowed.said


def test_a_strict_run_tolerates_nothing(life):
    assert (life.strict.code, [one["status"] for one in life.strict.report["findings"]]) == (1, ["red"])


def test_accepted_findings_give_green_which_banks(life):
    assert life.green.code == 0, life.green.said
    assert sorted(one["status"] for one in life.green.report["findings"]) == ["intermittent", *["known"] * 3]
    inventory = json.loads(life.files["crawl_inventory.json"])
    assert (inventory["page_floor"], inventory["personas"]["editor"]["page_floor"]) == (8, 4)
    assert json.loads(life.files["crawl_posture_budget.json"])["pages"] == {"a11y:label": ["editor:/form:area"]}


@pytest.mark.parametrize(
    "reason",
    [
        "2 findings are not tolerated: root:/changed:area:js_error, root:/expired:area:js_error",
        "The known finding root:/mended:area:js_error no longer fails",
        "a11y:label is broken on a page that its budget does not list: editor:/plain:area",
        "a11y:image-alt is new",
        "The run walked 6 pages, under the floor of 8",
        "The persona 'editor' walked 2 pages, under the floor of 4",
        "checks, under the floor of",
        "The test 'Plain Failure' failed without a finding: It just fails.",
    ],
)
def test_each_rule_goes_red(life, reason):
    assert (life.worse.code, life.worse.banked) == (1, False), life.worse.said
    assert any(reason in given for given in life.worse.report["reasons"]), life.worse.report["reasons"]
    # The console leads with plain words, and has the ids further up.
    assert ("2 causes must be mended" if "not tolerated" in reason else reason) in life.worse.said


def test_an_intermittent_entry_is_never_stale(life):
    assert life.worse.report["stale"] == ["root:/mended:area:js_error"]


def test_diff_shows_what_went(life):
    assert life.diff.said.startswith("Verdict: green -> red\nFindings that went:\n- root:/flaky:area:js_error")
    assert "Access lost:\n- editor  section /one" in life.diff.said
