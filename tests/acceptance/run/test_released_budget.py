"""The budget that release 0.1.0 banked with axe-core 4.12, at the least impact, holds with 4.10 on every Python."""

import json
import shutil

import pytest
from support.crawling import crawl, write_config
from support.poor_pages import poor_site
from support.released import RELEASED

BUDGET = "crawl_posture_budget.json"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget")
    shutil.copytree(RELEASED / "axe-4.12", folder / "engineering")
    with poor_site() as site:
        return crawl(write_config(folder, site, posture={"impact": "minor"}), only_tag="walk")


def test_the_run_is_green_and_names_the_rules_that_it_let_pass(crawled):
    assert crawled.code == 0, crawled.said
    rules = "a11y:aria-valid-attr-value, a11y:autocomplete-valid, a11y:scrollable-region-focusable"
    assert f"new places under {rules} are only reported" in " ".join(crawled.said.split())


def test_every_other_rule_is_broken_where_it_was(crawled):
    banked = json.loads((RELEASED / "axe-4.12" / BUDGET).read_text())["pages"]
    assert {rule: sorted(crawled.report["posture"].get(rule, ())) for rule in banked} == banked
