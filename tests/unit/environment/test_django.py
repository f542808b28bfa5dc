import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from FeatureCrawl.config import load_config
from FeatureCrawl.environment.database.setup import set_up
from FeatureCrawl.environment.http import get
from FeatureCrawl.model.errors import CrawlError

HERE = Path(__file__).parent


@pytest.fixture
def example(looking):
    ignore = shutil.ignore_patterns("var", "results")
    shutil.copytree(HERE.parents[2] / "examples/django", looking.folder / "site", ignore=ignore)
    return looking.folder / "site"


def test_the_first_config_serves_fresh_data_or_names_the_variable(looking, example, monkeypatch):
    looking.config = load_config(example / "featurecrawl.toml")
    monkeypatch.delenv("CRAWL_PASSWORD", raising=False)
    with pytest.raises(CrawlError, match="CRAWL_PASSWORD is not set"):
        looking.join()
    monkeypatch.setenv("CRAWL_PASSWORD", "for this test")
    assert b'name="password"' in get(looking.config, f"{looking.join().url}/admin/login/").body


def test_the_adapter_says_what_the_site_does_and_only_on_the_marked_database(looking, example, monkeypatch):
    path = example / "with_adapter/featurecrawl.toml"
    looking.url = set_up(load_config(path)).url
    before = looking.dump()
    said = json.loads(subprocess.check_output([sys.executable, HERE / "django_worker.py", path, looking.out]))
    denied = ["archive.project", "auth.group", "auth.user"]
    assert said["log in"] == ["root", "admin", "editor"]
    assert [entry["name"] for entry in said["menu"]] == ["archive", "archive.delivery", "archive.record"]
    assert said["levels"] == {"archive.record": 2, "archive.delivery": 1, **dict.fromkeys(denied, 0)}
    assert said["sections"] == {"archive.record": 200, "archive.delivery": 200, **dict.fromkeys(denied, 403)}
    assert said["fields"] == {"id": 0, "project": 2, "title": 2, "notes": 2, "shelfmark": 1, "valuation": 0}
    assert said["records"] == [[True, 200]] * 3 + [[False, 302]] * 2
    assert (said["static"], said["after the session"]) == (200, 302)
    assert {"/admin/", "/admin/archive/record/{object_id}/history/", "/admin/autocomplete/"} <= set(said["routes"])
    assert "/admin/{url}" not in said["routes"]
    run = looking.recorded()
    assert (run.findings, run.problems, looking.dump()) == ((), (), before)

    copy = shutil.copy(looking.url.removeprefix("sqlite:///"), looking.folder)
    monkeypatch.setenv("SITE_DATABASE_URL", f"sqlite:///{copy}")
    path.write_text(path.read_text().replace(', database_url_env = "SITE_DATABASE_URL"', ""))
    looking.config = load_config(path)
    with pytest.raises(CrawlError, match="is not the marked suite database"):
        looking.join(url=looking.serve())


@pytest.mark.parametrize("server", ["postgres_url", "mariadb_url"])
def test_the_example_is_built_and_served_on_a_database_server(looking, example, server, request, monkeypatch):
    monkeypatch.setenv("CRAWL_DATABASE_URL", f"{request.getfixturevalue(server)}_django")
    path = example / "with_adapter/featurecrawl.toml"
    looking.url = set_up(load_config(path)).url
    before = looking.dump()
    said = json.loads(subprocess.check_output([sys.executable, HERE / "django_worker.py", path, looking.out]))
    assert (said["log in"], said["sections"]["archive.record"]) == (["root", "admin", "editor"], 200)
    assert looking.dump() == before
