"""From a start command and a seed command to a run that writes, with no cast and no fingerprint."""

import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from FeatureCrawl.config import load_config
from support.crawling import crawl, run

MEMBERS = shlex.join([sys.executable, str(Path(__file__).with_name("members.py"))])


def test_init_writes_a_config_that_sends_forms(tmp_path):
    commands = ["--start", f"{MEMBERS} serve", "--seed", f"{MEMBERS} seed"]
    made = run("featurecrawl", "init", "http://127.0.0.1:8000/", *commands, "--user", "root", cwd=tmp_path)
    assert made.code == 0, made.said
    config = load_config(tmp_path / "featurecrawl.toml")
    assert (config.walk.reach, config.database.expected_changes) == ("writes", ["users.seen"])
    done = crawl(config.path, "--no-journeys", STRIPE_SECRET_KEY="hush-hush")
    assert done.code == 0, done.said
    assert done.report["coverage"]["forms"]["done"] == 1
    assert done.said.count("STRIPE_SECRET_KEY") == 2, "as the run begins, and in its report"
    assert "hush-hush" not in done.said
    with closing(sqlite3.connect(tmp_path / "var/app_test.sqlite3")) as database:
        assert database.execute("SELECT name, seen, motto FROM users").fetchall() == [("root", None, "Onward")]
