"""A budget that was measured with another axe-core."""

import json
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest
from FeatureCrawl.browser import executable
from FeatureCrawl.model.entries import About, Posture, Run
from FeatureCrawl.verdict.axe_versions import DIFFERING_RULES, minor_version
from FeatureCrawl.verdict.bank import tightened
from FeatureCrawl.verdict.files import PostureBudget
from FeatureCrawl.verdict.measures import posture_counts
from FeatureCrawl.verdict.ratchet import Ratchet
from support.recorded import concluded, walked
from support.released import RELEASED

# Sets axe up as a page does, and prints the impact of each rule that can run.
IMPACTS = """
const [axeFile, postureFile] = process.argv.slice(1);
const probe = {};
const loadAxe = () => (globalThis.axe = require(axeFile));
eval(`${fs.readFileSync(postureFile, 'utf8')}; setUpAxe()`);
const rules = axe._audit.rules.filter((rule) => rule.enabled !== false && !rule.tags.includes('experimental'));
console.log(JSON.stringify(Object.fromEntries(rules.map((rule) => [rule.id, rule.impact]))));
"""


def broken(rule, section="/new"):
    return Posture("editor", section, "area", f"a11y:{rule}", "It is broken")


def test_every_rule_has_the_impact_that_it_has_in_4_12():
    assert minor_version(executable.axe_version()) == "4.10"
    posture = Path(executable.__file__).with_name("js") / "page/posture.js"
    node = files("BrowserBatteries") / "bin/node"
    impacts = json.loads(subprocess.check_output([node, "-e", IMPACTS, executable.find_axe(), posture]))
    released = json.loads((RELEASED / "axe-4.12/impacts.json").read_text())
    assert impacts | {"aria-tab-name": "serious"} == released
    assert {f"a11y:{rule}" for rule in impacts} >= DIFFERING_RULES


@pytest.mark.parametrize(
    ("banked", "rule", "over"),
    [
        ("4.12.1", "color-contrast", False),
        ("", "color-contrast", False),
        ("4.12.1", "button-name", True),
        ("4.10", "color-contrast", True),
        ("4.10.3", "color-contrast", True),
    ],
)
def test_only_a_rule_that_differs_is_let_pass_and_only_until_it_is_banked(banked, rule, over):
    old = broken(rule, "/old")
    ratchet = Ratchet(budget=PostureBudget(budgets={old.rule: 1}, pages={old.rule: (old.page_id,)}, axe=banked))
    run = Run(About(axe="4.10.2"), posture=(old, broken(rule)))
    assert bool(posture_counts(run, ratchet)[0].overruns) == over
    ratchet = tightened(run, ratchet)
    assert (ratchet.budget.axe, ratchet.budget.budgets) == ("4.10", {old.rule: 1 if over else 2})
    assert ratchet.overruns(broken(rule, "/newer"), run.about)


@pytest.mark.parametrize(("banked", "is_said"), [("4.12.1", True), ("4.10", False)])
def test_a_run_says_when_the_minor_version_is_another(tmp_path, banked, is_said):
    concluded(
        tmp_path, About(axe="4.10.2"), *walked(1), files={"crawl_posture_budget.json": json.dumps({"axe": banked})}
    )
    assert ("was measured with axe-core" in (tmp_path / "out/crawl_summary.md").read_text()) == is_said
