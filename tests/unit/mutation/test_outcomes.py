"""What counts as killed."""

from datetime import date

import pytest
from FeatureCrawl.model.entries import About, Checked, Finding, Posture, Problem, Run
from FeatureCrawl.mutation.builtin import elements_matching
from FeatureCrawl.mutation.outcomes import NO_BUDGET, already_there, judge_mutant, observe, why_baseline_fails
from FeatureCrawl.verdict.files import Listed, PostureBudget
from FeatureCrawl.verdict.ratchet import Ratchet

NAMED = "ed:a:list:js_error"


def seen(*findings, ratchet=None, **more):
    found = tuple(Finding(*name.split(":", 3), detail) for name, detail in findings)
    run = Run(About(narrowed=("--only",)), checked=(Checked("ed", "a", "list", "load"),), findings=found, **more)
    return observe(run, ratchet or Ratchet(), date(2030, 1, 1))


@pytest.mark.parametrize(
    ("observed", "state", "outcome"),
    [
        (seen((NAMED, "boom")), "injected", "killed"),
        (seen((NAMED, "boom"), ("ed:a:list:leak", "too")), "injected", "killed"),
        (seen(), "injected", "survived"),
        (seen((NAMED, "boom"), ratchet=Ratchet(intermittent=(Listed(id=NAMED, reason="r"),))), "injected", "survived"),
        (seen((NAMED, "boom")), "reached", "not_injected"),
        (seen((NAMED, "boom")), "", "not_reached"),
        (seen((NAMED, "another error")), "injected", "invalid"),
        (seen(("ed:a:list:blank", "boom")), "injected", "invalid"),
        (seen((NAMED, "SyntaxError: boom")), "injected", "invalid"),
        (seen((NAMED, "boom"), problems=(Problem("The server died."),)), "injected", "invalid"),
    ],
)
def test_outcome(observed, state, outcome):
    assert judge_mutant(NAMED, "boom", observed, state).outcome == outcome


def test_a_page_that_the_case_never_checks_is_not_reached():
    assert judge_mutant("ed:a:edit:inspector", "", seen(), "injected").outcome == "not_reached"


def test_only_a_star_is_a_wildcard_and_the_real_id_is_reported():
    observed = seen(("ed:a:list:http:500", ""))
    assert judge_mutant("ed:a:*:http:*", "", observed, "injected").caught_by == "ed:a:list:http:500"
    assert judge_mutant("ed:a:list:http:5..", "", observed, "injected").outcome == "invalid"


def test_posture_kills_unless_its_budget_allows_the_page():
    def judged(budget):
        observed = seen(posture=(Posture("ed", "a", "list", "keyboard", ""),), ratchet=Ratchet(budget=budget))
        return judge_mutant("ed:a:list:keyboard", "", observed, "injected")

    assert (judged(PostureBudget()).outcome, judged(PostureBudget()).detail) == ("killed", "")
    assert (judged(None).outcome, judged(None).detail) == ("killed", NO_BUDGET)
    assert judged(PostureBudget(budgets={"keyboard": 1}, pages={"keyboard": ("ed:a:list",)})).outcome == "survived"


def test_a_known_finding_cannot_kill():
    baseline = seen((NAMED, "old"), ratchet=Ratchet(known=(Listed(id=NAMED, reason="r"),)))
    assert not why_baseline_fails(baseline, {"a"}, {"a"})
    assert "without the mutant too" in already_there(NAMED, "", baseline)


def test_a_shared_baseline_fails_the_case_at_fault_or_else_all():
    assert why_baseline_fails(seen((NAMED, "boom")), {"a"}, {"a", "b"})
    assert not why_baseline_fails(seen((NAMED, "boom")), {"b"}, {"a", "b"})
    assert why_baseline_fails(seen(("stage:cast:teardown:sweep", "")), {"b"}, {"a", "b"})


def test_a_skipped_journey_is_no_baseline():
    assert "was skipped" in why_baseline_fails(seen(), {"journey:save"}, {"journey:save"})


def test_an_error_panel_is_built_from_its_selector():
    assert elements_matching("#app > p.a.b[role=alert]:not(.c), .other") == [
        {"tag": "div", "attributes": {"id": "app"}},
        {"tag": "p", "attributes": {"role": "alert", "class": "a b"}},
    ]
    assert elements_matching(">>") == []
