"""What every run pays for before its first page."""

import subprocess
import sys

import jinja2
import pytest
from FeatureCrawl.robot.listener import _BROWSER_ARGUMENTS
from robot.running import ResourceFile
from support.crawling import ROOT
from support.recorded import concluded, walked


@pytest.mark.parametrize("module", ["FeatureCrawl.cli.commands.run", "FeatureCrawl.robot.stage_owner"])
def test_the_processes_beside_the_workers_load_no_heavy_library(module):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert not {"robot", "Browser", "jinja2", "psycopg", "graphql"} & set(loaded.split())


def test_a_second_report_compiles_no_template(tmp_path, monkeypatch):
    concluded(tmp_path, *walked(1))
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert concluded(tmp_path, *walked(1))["verdict"] == "green"


def test_a_suite_that_imports_no_browser_shares_the_node_of_the_others():
    imports = ResourceFile.from_file_system(ROOT / "resources/featurecrawl/libraries.resource").imports
    assert [one.args for one in imports if one.name == "Browser"] == [_BROWSER_ARGUMENTS]
