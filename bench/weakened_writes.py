"""Takes checks of writes out of a copy of a Rails application, drawn by a seed, and says which the crawl names.

Each is taken out of one action, and only for requests that are no GET. No two share an action and every write is
undone, so one run judges them all. The config's server must serve the folder that the variable `--variable` names.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from FeatureCrawl.listed import ListedRoute, routes_in
from FeatureCrawl.model.urls import matches

GUARDS = re.compile(r"\w*authorize\w*|require_admin|require_login|check_editability")
FILTER = re.compile(r"^ *before_action (.*(?:,\n.*)*)", re.M)
INLINE = re.compile(r"^.*(?:raise (?:::)?Unauthorized|render_403\b.*?) unless (?P<test>.*)$", re.M)
METHOD = re.compile(r"^  def (\w+)\n.*?^  end$", re.M | re.S)
FOUND = ("api_write", "field_write", "rights_kept")


class Check(NamedTuple):
    """A filter of this `name`, or else the test that begins at `place` in the controller's file."""

    action: str
    name: str
    place: int = 0


def controller_of(folder: Path, action: str) -> Path:
    return folder / "app" / "controllers" / f"{action.partition('#')[0]}_controller.rb"


def checks_of(folder: Path, action: str) -> Iterator[Check]:
    path, name = controller_of(folder, action), action.partition("#")[2]
    code = path.read_text(encoding="utf-8") if path.exists() else ""
    for line in FILTER.findall(code):
        filters, limit, names = re.split(r":?(only|except)(?::| =>)|$", line, maxsplit=1)
        if not limit or (name in re.findall(r"\w+", names)) == (limit == "only"):
            yield from (Check(action, word) for word in re.findall(r":(\w+)", filters) if GUARDS.fullmatch(word))
    for method in (method for method in METHOD.finditer(code) if method[1] == name):
        for test in INLINE.finditer(code, method.start(), method.end()):
            yield Check(action, test["test"], test.start("test"))


def drawn(checks: list[Check], seed: int, count: int) -> list[Check]:
    random.Random(seed).shuffle(checks)
    return list({check.action: check for check in reversed(checks)}.values())[::-1][:count]


def take_out(folder: Path, checks: list[Check]) -> None:
    for check in sorted(checks, key=lambda check: -check.place):
        path, name = controller_of(folder, check.action), check.action.partition("#")[2]
        code = path.read_text(encoding="utf-8")
        if check.place:
            code = f"{code[: check.place]}!request.get? || {code[check.place :]}"
        else:
            override = f"def {check.name}(*); (!request.get? && action_name == '{name}') || super; end"
            controller = re.findall(r"^class (\w+)", code, re.M)[0]
            code += f"\n{controller}.prepend(Module.new {{ {override} }})\n"
        path.write_text(code, encoding="utf-8")


def action_of(finding: dict[str, Any], routes: list[ListedRoute]) -> str:
    proof = finding.get("proof") or {}
    for route in routes:
        glob = re.sub(r"\{\w+\}", "{id}", route.template)
        if route.method == proof.get("method") and matches([glob], proof["url"], proof["url"].partition("/")[0]):
            return route.action
    return ""


def report(checks: list[Check], findings: list[dict[str, Any]], routes: list[ListedRoute]) -> None:
    served = [finding for finding in findings if finding["check"].startswith(FOUND)]
    named = {action_of(finding, routes) for finding in served}
    other = {action_of(finding, routes): finding["check"] for finding in findings if finding not in served}
    for check in checks:
        verdict = "named" if check.action in named else other.get(check.action, "not named")
        print(f"{verdict:10} {check.action}: {check.name}")
    print(f"{sum(check.action in named for check in checks)} of {len(checks)} are named.")
    for action in sorted(named - {check.action for check in checks}):
        print(f"Also named, with its checks in place: {action or 'an unknown action'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the application's folder")
    parser.add_argument("routes", type=Path, help="a file with the output of 'rails routes'")
    parser.add_argument("config", type=Path, help="a config for the reach 'writes'")
    parser.add_argument("--variable", default="REDMINE_APP")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--checks", type=int, default=20)
    parser.add_argument("--out", type=Path, default=Path("results/bench/weakened-writes"))
    options = parser.parse_args()
    routes = routes_in(options.routes.read_bytes(), str(options.routes))
    actions = sorted({route.action for route in routes if route.method != "GET"})
    every = [check for action in actions for check in checks_of(options.source, action)]
    checks = drawn(every, options.seed, options.checks)
    print(f"{len(checks)} of {len(every)} checks of writes are taken out.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        take_out(copy := shutil.copytree(options.source, Path(scratch) / "weak", symlinks=True), checks)
        env, command = os.environ | {options.variable: str(copy)}, [sys.executable, "-m", "FeatureCrawl"]
        subprocess.run([*command, "db", "setup", "--config", options.config], env=env, check=True)
        run = ["run", "--config", options.config, "--out", options.out, "--reach", "writes", "--no-journeys"]
        subprocess.run([*command, *run], env=env, capture_output=True, check=False)
    findings = json.loads((options.out / "crawl_report.json").read_text(encoding="utf-8"))["findings"]
    report(checks, findings, routes)


if __name__ == "__main__":
    main()
