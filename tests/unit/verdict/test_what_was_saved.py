"""A saved run against a later one: which page quality is worse, and which routes went."""

from dataclasses import replace
from datetime import date

import pytest
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import About, Page, Posture, Run
from FeatureCrawl.verdict.bank import tightened
from FeatureCrawl.verdict.judge import judge
from FeatureCrawl.verdict.ratchet import Ratchet

TODAY = date(2030, 1, 1)
HOME = (Page("editor", "/", "area", "/"),)
OF_THE_MENU = Posture("editor", "/orders", "list", "a11y:label", "")
LINKED = Posture("editor", "/orders/{id}/history", "area", "a11y:label", "", deep=True)
DIALOG = replace(OF_THE_MENU, mode="list>New-order", deep=True)


def run_with(*broken, reach="controls"):
    return Run(About(reach=reach), HOME, posture=broken)


@pytest.mark.parametrize(
    ("later", "result"),
    [
        ([OF_THE_MENU, LINKED, replace(DIALOG, mode="list>Add-an-order")], "green"),
        ([OF_THE_MENU, replace(LINKED, persona="root"), replace(DIALOG, persona="root")], "green"),
        ([replace(OF_THE_MENU, persona="root")], "red"),
        ([replace(LINKED, section="/other")], "red"),
        ([replace(LINKED, mode="area>Export")], "red"),
        ([DIALOG, replace(DIALOG, mode="list>Export")], "red"),
    ],
)
def test_neither_a_label_nor_the_persona_makes_page_quality_worse(later, result):
    saved = tightened(run_with(OF_THE_MENU, LINKED, DIALOG), Ratchet())
    assert judge(run_with(*later), saved, TODAY).result == result


@pytest.mark.parametrize(("reach", "result"), [("controls", "green"), ("browse", "red")])
def test_a_budget_saved_at_browse_says_nothing_of_what_controls_adds(reach, result):
    saved = tightened(run_with(LINKED, reach="browse"), Ratchet())
    assert judge(run_with(LINKED, DIALOG, reach=reach), saved, TODAY).result == result


def test_a_missed_floor_names_the_routes_that_went():
    pages = tuple(Page("editor", name, mode, "/") for name in ("/a", "/b", "/c") for mode in ("list", "edit"))
    saved = tightened(Run(pages=pages, countables=(Countable("routes", "editor", "/c/{id}/log", "done"),)), Ratchet())
    reasons = judge(Run(pages=pages[:3]), saved, TODAY).reasons
    went = " No longer opened: /b (a record), /c, /c (a record), /c/{id}/log."
    assert [reason.endswith(went) for reason in reasons] == [True, True]
    older = replace(saved, inventory=saved.inventory.model_copy(update={"routes": {}}))
    assert judge(Run(pages=pages[:3]), older, TODAY).reasons == tuple(reason.removesuffix(went) for reason in reasons)
