"""The demo's sub-page, attachment, feed and unlinked API, each without its check, from a config of logins alone."""

import shutil
import sys
import tomllib

import tomlkit
from support.crawling import ROOT, crawl, run
from support.site import PASSWORD


def test_each_missing_check_is_named(tmp_path):
    shutil.copytree(ROOT / "examples/archive", tmp_path / "examples/archive", ignore=shutil.ignore_patterns("var"))
    for mutant in tomllib.loads((ROOT / "engineering/mutants.toml").read_text(encoding="utf-8"))["mutant"]:
        if mutant.get("case") == "every_address":
            source = tmp_path / mutant["file"]
            source.write_text(source.read_text().replace(mutant["find"], mutant["replace"]))
    env = {"ARCHIVE_DATABASE_URL": f"sqlite:///{tmp_path / 'archive.sqlite'}"}
    seeded = run(
        sys.executable, "examples/archive/seed.py", "--with-users", cwd=tmp_path, ARCHIVE_PASSWORD=PASSWORD, **env
    )
    assert seeded.code == 0, seeded.said
    config = {
        "app": {"url": "http://127.0.0.1:8000", "health": "/health"},
        "server": {"command": ["{python}", "examples/archive/server.py", "--port", "{port}"], "env": env},
        "walk": {"reach": "controls", "routes": ["examples/archive/routes.txt"]},
        "limits": {"presses": 1},  # the map is what is tested
        "personas": {name: {"username": name, "password_env": "CRAWL_PASSWORD"} for name in ("admin", "editor")},
    }
    (tmp_path / "featurecrawl.toml").write_text(tomlkit.dumps(config))
    done = crawl(tmp_path / "featurecrawl.toml", "--persona", "editor", "--only", "/s/letters", only_tag="oracle")
    assert done.ids == {
        "editor:/s/letters/{id}/sheet:oracle:other_project_record",
        "editor:/api/media?id={id}:oracle:other_project_record",
        "editor:/feeds/letters:oracle:project_filter",
        "editor:/api/v1/records/{id}:oracle:api_read",
    }, done.said
