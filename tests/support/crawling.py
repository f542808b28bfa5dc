"""Running the real command, and reading what it left."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import lxml.etree
import tomlkit
from support.site import PASSWORD

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def environment(**more):
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("ROBOT_OPTIONS", "CRAWL_DATABASE_URL")
    }
    return {**inherited, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "CRAWL_PASSWORD": PASSWORD, **more}


def write_config(folder, site, **tables):
    """A config for a `Site`: each user is a persona, and `root` is unrestricted. `tables` are merged into it.

    The reach is `menu`, the quickest, unless `tables` name another.
    """
    personas = {user: {"username": user, "password_env": "CRAWL_PASSWORD"} for user in site.users}
    personas.get("root", {})["unrestricted"] = True
    config = {"app": {"url": site.url}, "login": {"url": "/login"}, "walk": {"reach": "menu"}, "personas": personas}
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / "featurecrawl.toml").write_text(tomlkit.dumps(_merged(config, tables)), encoding="utf-8")
    return path


def _merged(base, more):
    both = (key for key in more if isinstance(more[key], dict) and isinstance(base.get(key), dict))
    return {**base, **more, **{key: _merged(base[key], more[key]) for key in both}}


@dataclass
class Crawled:
    code: int
    said: str
    out: Path

    @cached_property
    def report(self):
        path = self.out / "crawl_report.json"
        assert path.exists(), self.said
        return json.loads(path.read_text(encoding="utf-8"))

    @property
    def ids(self):
        return {finding["id"] for finding in self.report["findings"]}

    @property
    def pages(self):
        return {f"{page['persona']}:{page['section']}:{page['mode']}" for page in self.report["pages"]}

    def checks(self, section, persona=None):
        """The checks that gave a finding in a section."""
        found = self.report["findings"]
        return {one["check"] for one in found if one["section"] == section and persona in (None, one["persona"])}

    def skipped(self, ending):
        """The reasons given for addresses that end like this."""
        return " | ".join(one["reason"] for one in self.report["skipped"] if one["url"].endswith(ending))


def run(*command, cwd, out=None, **env):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment(**env), capture_output=True, text=True, timeout=600
    )
    return Crawled(done.returncode, done.stdout + done.stderr, Path(out or cwd))


def crawl(config, *options, out=None, only_tag=None, **env):
    """`featurecrawl run` with one worker. `only_tag` is walk, oracle or journey: the other phases are left out."""
    out = out or config.parent / "out"
    if only_tag:
        env["ROBOT_OPTIONS"] = f"--include {only_tag} --include verdict {env.get('ROBOT_OPTIONS', '')}"
    workers = () if "--concurrency" in options else ("--concurrency", "1")
    return run(
        "featurecrawl", "run", "--config", config, "--out", out, *workers, *options, cwd=config.parent, out=out, **env
    )


def assert_right_screenshots(done, reference):
    """Each page has a colour of its own, and a picture of one page is the same file in every run."""
    expected = {one["id"]: one["screenshot"] for one in reference.report["findings"] if one["mode"] == "area"}
    logged = [message.text or "" for message in lxml.etree.parse(done.out / "output.xml").iter("msg")]
    shown = dict(pair for text in logged for pair in re.findall(r'">(\S+:area:\w+)</a>.*<img src="(.*?)"', text))
    pictures = {finding: (done.out / path).read_bytes() for finding, path in shown.items()}
    assert pictures == {finding: (reference.out / path).read_bytes() for finding, path in expected.items()}
    assert pictures["root:/red:area:js_error"] != pictures["root:/blue:area:js_error"]
