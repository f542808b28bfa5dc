"""The reach of a run, and its coverage."""

import pytest
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import About, Access, Posture, Run
from FeatureCrawl.store.record import Record
from FeatureCrawl.verdict.bank import tightened
from FeatureCrawl.verdict.coverage import as_skipped, covered
from FeatureCrawl.verdict.files import Inventory, PostureBudget
from FeatureCrawl.verdict.measures import posture_counts
from FeatureCrawl.verdict.ratchet import Ratchet
from FeatureCrawl.verdict.reach import banked_reach, choose_reach
from hypothesis import given, seed
from hypothesis import strategies as st

COUNTABLES = st.builds(
    Countable,
    st.sampled_from(["routes", "controls", "forms", "probes"]),
    st.sampled_from(["root", "editor"]),
    st.sampled_from("abc"),
    st.sampled_from(["found", "left", "done"]),
    st.sampled_from(["/1", "/2"]),
    st.sampled_from(["too deep", "it deletes"]),
)


def coverage_of(countables, *more):
    with Record(":memory:") as record:
        for one in countables:
            record.add_least(one)
        record.add(*more)
        return covered(record.read())


@seed(14)
@given(st.lists(COUNTABLES))
def test_all_that_was_found_is_done_or_listed_with_its_reason_in_any_order(countables):
    result = coverage_of(countables)
    things = {(one.kind, one.persona, one.name) for one in countables}
    done = {(one.kind, one.persona, one.name) for one in countables if one.state == "done"}
    left = [one for kind in result for one in kind.left]
    assert {(one.kind, one.persona, one.name) for one in left} == things - done
    assert sum(kind.found for kind in result) == len(things)
    assert len(set(map(as_skipped, left))) == len(left)
    for one in left:
        own = [
            other
            for other in countables
            if (other.kind, other.persona, other.name) == (one.kind, one.persona, one.name)
        ]
        assert one in ([other for other in own if other.state == "left"] or own)
    assert coverage_of(reversed(countables)) == result


@pytest.mark.parametrize(
    ("outcomes", "said"),
    [
        ([], "no permission was tested"),
        (["undecided"], "no permission was tested"),
        (["refused", "undecided"], "1 of 2 probes decided"),
    ],
)
def test_only_a_decided_probe_tests_a_permission(outcomes, said):
    probes = [Access("editor", "s", "no_grant", "section", f"/{one}", f"/{one}", one) for one in outcomes]
    assert str(coverage_of([], *probes)[-1]) == said


@pytest.mark.parametrize(
    ("asked", "inventory", "reach", "shallower"),
    [
        (None, None, "browse", False),
        (None, '{"page_floor": 3}', "menu", False),
        (None, '{"reach": "controls"}', "controls", False),
        (None, '{"reach": "writes"}', "controls", True),
        ("menu", '{"reach": "controls"}', "menu", True),
        ("writes", '{"page_floor": 3}', "writes", False),
    ],
)
def test_the_reach_is_what_was_asked_or_else_the_banks(tmp_path, asked, inventory, reach, shallower):
    if inventory:
        (tmp_path / "crawl_inventory.json").write_text(inventory)
    assert choose_reach(asked, banked_reach(tmp_path), on_test_data=False) == (reach, shallower)


def test_on_test_data_the_reach_is_controls_until_another_is_saved():
    assert [choose_reach(None, saved, on_test_data=True)[0] for saved in (None, "browse")] == ["controls", "browse"]


@pytest.mark.parametrize(
    ("banked", "deep", "over"), [("menu", True, False), ("menu", False, True), ("controls", True, True)]
)
def test_raising_the_reach_budgets_only_the_pages_that_it_adds(banked, deep, over):
    broken = Posture("editor", "/deep", "area", "keyboard", "no Tab", deep=deep)
    ratchet = Ratchet(inventory=Inventory(reach=banked), budget=PostureBudget())
    run = Run(About(reach="controls"), posture=(broken,))
    assert bool(posture_counts(run, ratchet)[0].overruns) == over
    assert tightened(run, ratchet).budget.budgets == {"keyboard": 0 if over else 1}
