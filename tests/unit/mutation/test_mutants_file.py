"""Reading mutants.toml, and what the demo's list covers."""

import re

import pytest
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation import load_mutants
from FeatureCrawl.mutation.campaign import sharing_a_baseline
from FeatureCrawl.mutation.mutants import Case
from FeatureCrawl.mutation.source import mutated_content
from robot.api import TestSuite as Suite
from support.crawling import ROOT

MUTANT = '[[mutant]]\nname = "é"\nurl = "/a.js"\nfind = " a\\n"\nreplace = ""\ncaught_by = "ed:/a:list:js_error"\n'
CHECKS = (
    "js_error api http request_failed error_panel blank load a11y keyboard phone_overflow phone_navigation"
    " console_error components component_render component_error component_leak component_level component_readonly"
    " inspector tool_offered tool_open tool_error orphan leak no_grant other_project_record project_filter"
    " tool_deeplink api_read api_write access_gained crash undecided outcome sweep save_lost save_changed field_write"
    " rights_kept"
)


def load(folder, text):
    (folder / "mutants.toml").write_bytes(text.encode())
    return load_mutants(folder)


def test_a_file_saved_on_windows_reads_the_same_and_keeps_its_spaces(tmp_path):
    clean = load(tmp_path, MUTANT)
    assert load(tmp_path, "\ufeff" + MUTANT.replace("\n", "\r\n")) == clean
    assert clean.mutants[0].find == " a\n"


@pytest.mark.parametrize(
    ("caught_by", "case"),
    [
        ("ed:/a:edit:api:x", Case(persona="ed", only="/a")),
        ("ed:/a:oracle:no_grant", Case(persona="ed", only="/a", phase="oracle")),
        ("ed:journey:save:api_write", Case(journey="save")),
    ],
)
def test_the_case_follows_from_the_finding(tmp_path, caught_by, case):
    listed = load(tmp_path, MUTANT.replace("ed:/a:list:js_error", caught_by))
    assert listed.case_of(listed.mutants[0])[1].model_dump() == case.model_dump()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[mutant", "is not valid TOML"),
        (MUTANT.replace("find", "fnd"), "did you mean 'find'?"),
        (MUTANT + 'file = "a.py"', "exactly one of url and file"),
        (MUTANT + "count = 2", "take its count out"),
        (MUTANT.replace('"/a.js"', '"a.js"'), "is not a path"),
        (MUTANT.replace('replace = ""', 'replace = " a\\n"'), "changes nothing"),
        (MUTANT * 2, "2 mutants are named 'é'"),
        (MUTANT + 'case = "smok"\n[cases.smoke]\nonly = "/a"', "did you mean 'smoke'?"),
        (MUTANT.replace(":list:", ":tool:"), "give the mutant a case"),
        (MUTANT.replace("/a:list:js_error", "journey:save:outcome"), "any failure would kill"),
        (MUTANT + 'case = "c"\n[cases.c]\ncommand = ["true"]', "which a command never gets"),
        ('[cases.c]\nonly = "/a"\njourney = "b"', "exactly one of only, journey, since, suite and command"),
        ('[cases.c]\njourney = "b"\ntest = "T"', "'test' belongs to a case with 'suite'"),
    ],
)
def test_a_malformed_file_gets_one_sentence(tmp_path, text, said):
    with pytest.raises(CrawlError, match=re.escape(said)) as error:
        load(tmp_path, text)
    assert "\n" not in str(error.value)


def test_pages_of_one_persona_share_a_baseline_and_journeys_only_on_restored_data():
    cases = {
        "a": Case(persona="ed", only="/a"),
        "b": Case(persona="ed", only="/b"),
        "probe": Case(persona="ed", only="/b", phase="oracle"),
        "x": Case(journey="x"),
        "y": Case(journey="y"),
    }
    assert [list(group) for group in sharing_a_baseline(cases, True)] == [["a", "b"], ["probe"], ["x", "y"]]
    assert [list(group) for group in sharing_a_baseline(cases, False)][2:] == [["x"], ["y"]]


def test_the_demo_has_a_mutant_for_every_check_and_journey():
    ids = [mutant.caught_by.split(":") for mutant in load_mutants(ROOT / "engineering").mutants]
    assert set(CHECKS.split()) <= {parts[3] for parts in ids}
    tests = Suite.from_file_system(ROOT / "suites/3_journeys").all_tests
    journeys = {tag for test in tests if "pending" not in test.tags for tag in test.tags} - {"journey"}
    assert journeys == {parts[2] for parts in ids if parts[3] == "outcome"}


def test_the_demos_source_mutants_still_find_their_text():
    for mutant in load_mutants(ROOT / "engineering").mutants:
        if mutant.file:
            compile(mutated_content(ROOT / mutant.file, mutant), mutant.name, "exec")
