import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest
from FeatureCrawl.model.entries import (
    About,
    Access,
    Canary,
    Checked,
    Finding,
    Journey,
    Page,
    Posture,
    Problem,
    Rights,
    RobotTest,
    Run,
    Unchecked,
)
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.verdict.bank import tightened
from FeatureCrawl.verdict.files import ACCESS, BUDGET, INVENTORY, KNOWN
from FeatureCrawl.verdict.judge import judge
from FeatureCrawl.verdict.ratchet import Ratchet, load_ratchet
from hypothesis import given, settings
from hypothesis import strategies as st
from support.recorded import concluded, walked

TODAY = date(2030, 1, 1)
FAULT = Finding("editor", "s0", "list", "http:500", "boom at /a")
ENTRY = f'id = "{FAULT.id}"\nreason = "déjà vu"\n'
LISTED = {KNOWN: f"[[known]]\n{ENTRY}"}
KEYBOARD = Posture("editor", "s0", "list", "keyboard", "stuck")
NARROWED = About(narrowed=("--only",))
REFUSED = Access("editor", "users", "no_grant", "section", "http://127.0.0.1/u", "/u", "refused")
FLOOR = {INVENTORY: '{"page_floor": 10}'}
ELSEWHERE = {BUDGET: '{"budgets": {"keyboard": 1}, "pages": {"keyboard": ["editor:s1:list"]}}'}
CANARY = Canary("editor", 1, "Budget")
TWO = [About(personas=("root", "editor")), Rights()]

CASES = {
    "clean": ([], {}, "green", ""),
    "new finding": ([FAULT], {}, "red", FAULT.id),
    "known": ([FAULT], LISTED, "green", ""),
    "known, with BOM and CRLF": ([FAULT], {KNOWN: "\ufeff" + LISTED[KNOWN].replace("\n", "\r\n")}, "green", ""),
    "strict": ([FAULT, About(strict=True)], LISTED, "red", FAULT.id),
    "audit": ([FAULT, About(audit=True)], LISTED, "red", FAULT.id),
    "expired": ([FAULT], {KNOWN: LISTED[KNOWN] + "expires = 2001-01-01"}, "red", FAULT.id),
    "match": ([FAULT], {KNOWN: LISTED[KNOWN] + 'match = "boom"'}, "green", ""),
    "second detail": ([FAULT, replace(FAULT, detail="x")], {KNOWN: LISTED[KNOWN] + 'match = "boom"'}, "red", FAULT.id),
    "stale": ([], LISTED, "red", "no longer fails"),
    "stale, narrowed": ([NARROWED], LISTED, "green", ""),
    "stale, strict": ([About(strict=True)], LISTED, "green", ""),
    "stale, unchecked": ([Unchecked("off", check="http")], LISTED, "green", ""),
    "intermittent": ([], {KNOWN: f"[[intermittent]]\n{ENTRY}"}, "green", ""),
    "page floor": ([], FLOOR, "red", "floor of 10"),
    "check floor": ([], {INVENTORY: '{"personas": {"editor": {"check_floor": 4}}}'}, "red", "floor of 4"),
    "floor, strict": ([About(strict=True)], FLOOR, "red", "floor of 10"),
    "floor, shard": ([About(shard=(1, 2))], FLOOR, "green", ""),
    "persona gone": ([], {INVENTORY: '{"personas": {"root": {}}}'}, "red", "'root' walked no page"),
    "journey skipped": ([Journey("j", "", "skipped")], {INVENTORY: '{"journeys": ["j"]}'}, "red", "'j' did not run"),
    "no budget yet": ([KEYBOARD], {}, "green", ""),
    "within count": ([KEYBOARD], {BUDGET: '{"budgets": {"keyboard": 1}}'}, "green", ""),
    "over count": (
        [KEYBOARD, replace(KEYBOARD, section="s1")],
        {BUDGET: '{"budgets": {"keyboard": 1}}'},
        "red",
        "over",
    ),
    "new rule": ([KEYBOARD], {BUDGET: '{"budgets": {}}'}, "red", "is new"),
    "new page": ([KEYBOARD, NARROWED], ELSEWHERE, "red", "editor:s0:list"),
    "posture, audit": ([KEYBOARD, About(audit=True)], ELSEWHERE, "green", ""),
    "failed test": ([RobotTest("T", "s", "FAIL", unexplained=True)], {}, "red", "without a finding"),
    "fatal": ([Problem("Died.", fatal=True), Problem("Noise.")], FLOOR | LISTED, "incomplete", "Died."),
    "bad ratchet": ([], {INVENTORY: "{"}, "incomplete", "not valid JSON"),
    "canary unseen": ([CANARY], {}, "red", "editor:canary-1:oracle:undecided"),
    "canary seen": ([CANARY, Canary("editor", 1, seen=True)], {}, "green", ""),
    "same rights": ([*TWO, replace(REFUSED, persona="anonymous")], {}, "incomplete", "proved nothing"),
    "other rights": ([*TWO, REFUSED], {}, "green", ""),
}


@pytest.mark.parametrize(("entries", "files", "verdict", "reason"), CASES.values(), ids=CASES)
def test_each_rule(tmp_path, entries, files, verdict, reason):
    report = concluded(tmp_path, *walked(3), *entries, files=files)
    assert report["verdict"] == verdict
    assert [reason in each for each in report["reasons"]] == ([True] if reason else [])


@pytest.mark.parametrize(
    ("run", "code"),
    [
        (Run(), 2),
        (Run(about=NARROWED), 2),
        (Run(about=NARROWED, access=(REFUSED,)), 0),
        (Run(about=About(shard=(1, 9))), 0),
        (Run(pages=(Page("a", "b", "list", "/"),), findings=(FAULT,), unfinished=("walk",)), 2),
    ],
)
def test_lost_work(run, code):
    assert judge(run, Ratchet(), TODAY).exit_code == code


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[known]]\nid = "a:b:c:d"', "no reason"),
        ('[[known]]\nid = "a:b"\nreason = "r"', "not a finding's id"),
        (f"[[known]]\n{ENTRY}[[intermittent]]\n{ENTRY}", "both known and intermittent"),
        (f"[[knwon]]\n{ENTRY}", "did you mean 'known'"),
    ],
)
def test_a_malformed_list_names_its_cause(tmp_path, text, cause):
    (tmp_path / KNOWN).write_text(text, encoding="utf-8")
    with pytest.raises(CrawlError, match=cause):
        load_ratchet(tmp_path)


def test_a_green_full_run_banks(tmp_path):
    concluded(tmp_path, About(update=True), *walked(199), KEYBOARD, REFUSED, Journey("j", "editor", "passed"))
    ratchet = load_ratchet(tmp_path / "engineering")
    assert (ratchet.inventory.page_floor, ratchet.inventory.personas["editor"].check_floor) == (195, 193)
    assert (ratchet.inventory.journeys, ratchet.refusals[0].address) == (("j",), "/u")
    assert ratchet.budget.pages == {"keyboard": ("editor:s0:list",)}
    assert {path.name for path in (tmp_path / "engineering").iterdir()} == {ACCESS, BUDGET, INVENTORY}


@pytest.mark.parametrize("about", [{"strict": True}, {"audit": True}, {"shard": (1, 2)}, {"narrowed": ("--max",)}, {}])
def test_no_other_run_banks(tmp_path, about):
    report = concluded(tmp_path, About(update=True, **about), *walked(3), *([] if about else [FAULT]))
    assert report["banked"][0].startswith("Nothing was saved: this")
    assert not list((tmp_path / "engineering").iterdir())


@st.composite
def runs(draw):
    places = sorted(draw(st.sets(st.tuples(st.sampled_from("ab"), st.sampled_from("stu")), min_size=3)))
    broken = draw(st.sets(st.tuples(st.sampled_from(places), st.sampled_from(["keyboard", "a11y:label"])), max_size=2))
    return Run(
        pages=tuple(Page(*place, "list", "/") for place in places),
        checked=tuple(Checked(*place, "list", "blank") for place in places),
        posture=tuple(Posture(*place, "list", rule, "") for place, rule in broken),
        access=tuple(replace(REFUSED, address=address) for address in draw(st.sets(st.sampled_from("xyz")))),
        journeys=tuple(Journey(name, "a", "passed") for name in draw(st.sets(st.just("j")))),
    )


@settings(deadline=None, max_examples=150, database=None)
@given(runs(), runs(), runs())
def test_no_update_loosens_the_ratchet(first, second, later):
    old = tightened(first, Ratchet())
    assert judge(first, old, TODAY).result == "green"
    assert tightened(first, old) == old
    new = tightened(second, old)
    assert set(new.refusals) >= set(old.refusals)
    assert new.inventory.page_floor >= old.inventory.page_floor
    assert new.inventory.check_floor >= old.inventory.check_floor
    assert all(budget <= old.budget.budgets.get(rule, 0) for rule, budget in new.budget.budgets.items())
    if judge(second, old, TODAY).result == "green" and judge(later, old, TODAY).result == "red":
        assert judge(later, new, TODAY).result == "red"


def test_the_verdict_needs_no_robot_browser_or_database():
    code = "import sys, FeatureCrawl.verdict.bank; print({'robot', 'Browser', 'psycopg', 'sqlite3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
