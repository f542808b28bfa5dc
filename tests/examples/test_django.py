"""The Django example, from a config alone and with its adapter. Each test works on a copy."""

import shutil

import pytest
from support.crawling import ROOT, crawl, run

UNSCOPED_RECORD_VIEW = """
    def get_object(self, request, object_id, from_field=None):
        return Record.objects.filter(pk=object_id).first()

    def get_exclude("""


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(ROOT / "examples" / "django", tmp_path / "django", ignore=shutil.ignore_patterns("var"))


def test_the_stock_admin_is_green_from_its_config_alone(example):
    done = crawl(example / "featurecrawl.toml", "--reach", "menu")
    assert done.code == 0, done.said
    assert {"editor:/admin/archive/record/:list", "editor:/admin/archive/record/:edit"} <= done.pages
    assert {one["outcome"] for one in done.report["access"]} == {"refused"}
    assert "Journeys: 5 passed" in done.said


def test_a_record_view_without_its_project_filter_is_caught(example):
    admin = example / "recordsite" / "admin.py"
    admin.write_text(admin.read_text().replace("\n    def get_exclude(", UNSCOPED_RECORD_VIEW))
    done = crawl(
        example / "featurecrawl.toml", "--persona", "editor", "--only", "/admin/archive/record/", "--reach", "menu"
    )
    assert done.code == 1, done.said
    assert "editor:/admin/archive/record/:oracle:other_project_record" in done.ids


def test_the_adapter_gives_the_menu_the_levels_and_the_sessions(example):
    config = example / "with_adapter" / "featurecrawl.toml"
    assert run("featurecrawl", "db", "setup", cwd=config.parent).code == 0
    done = crawl(config, "--persona", "editor", "--reach", "menu")
    assert done.code == 0, done.said
    assert {"editor:archive.record:edit", "editor:archive.delivery:edit"} <= done.pages
    assert {"no_grant", "other_project_record", "project_filter"} <= {one["check"] for one in done.report["access"]}
