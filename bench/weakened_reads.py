"""Takes checks of reads out of a copy of a Rails application, drawn by a seed, and says which the crawl names.

Each is taken out of one action, and only for GET. No two share an action, so one run judges them all. A check counts
if its loss changes an answer: each route of its action is asked of both copies, as each persona, with made-up ids.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, OpenerDirector, Request, build_opener

from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.listed import ListedRoute, routes_in
from FeatureCrawl.reading.page import read_page

from bench.weakened_writes import FILTER, METHOD, action_of, controller_of, drawn

GUARDS = re.compile(r"\w*authorize\w*|require_admin\w*|require_login")
VISIBLE = re.compile(r"(?<=unless )(?=[@\w.]+\.visible\?$)|\.visible(?![\w?(])", re.M)
VARIABLE = re.compile(r"\{(\w+)\}")
FOUND = ("no_grant", "other_project_record", "project_filter", "api_read", "leak")
MOST_ADDRESSES = 40


class Check(NamedTuple):
    """A filter of this `name`, or else what begins at `place` in the `file`."""

    action: str
    name: str
    file: Path
    place: int = 0


def checks_of(folder: Path, action: str) -> Iterator[Check]:
    path, name = controller_of(folder, action), action.partition("#")[2]
    filters = []
    for line in FILTER.findall(path.read_text(encoding="utf-8") if path.exists() else ""):
        called, limit, names = re.split(r":?(only|except)(?::| =>)|$", line, maxsplit=1)
        if not limit or (name in re.findall(r"\w+", names)) == (limit == "only"):
            filters += re.findall(r":(\w+)", called)
    yield from (Check(action, word, path.relative_to(folder)) for word in filters if GUARDS.fullmatch(word))
    for file in filter(Path.exists, (path, controller_of(folder, "application"))):
        code = file.read_text(encoding="utf-8")
        for method in (method for method in METHOD.finditer(code) if method[1] in (name, *filters)):
            for found in VISIBLE.finditer(code, method.start(), method.end()):
                line = code[code.rfind("\n", 0, found.start()) : code.find("\n", found.start())].strip()
                if not line.startswith("#"):
                    yield Check(action, line, file.relative_to(folder), found.start())


def take_out(folder: Path, checks: list[Check]) -> None:
    """From the end of each file, so that the other places stay where they are."""
    for check in sorted(checks, key=lambda check: -check.place):
        code = (folder / check.file).read_text(encoding="utf-8")
        here = f"(request.get? && controller_path + '#' + action_name == '{check.action}')"
        before, after = code[: check.place], code[check.place :]
        if not check.place:
            controller = re.findall(r"^class (\w+)", code, re.M)[0]
            code += f"\n{controller}.prepend(Module.new {{ def {check.name}(*); {here} || super; end }})\n"
        elif after.startswith("."):
            code = f"{before}.then {{ |rows| {here} ? rows.all : rows.visible }}{after.removeprefix('.visible')}"
        else:
            code = f"{before}{here} || {after}"
        (folder / check.file).write_text(code, encoding="utf-8")


@contextmanager
def serving(start: Path, url: str, env: dict[str, str]) -> Iterator[None]:
    with subprocess.Popen([start, str(urlsplit(url).port)], env=os.environ | env, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(URLError), build_opener().open(url):
                    break
                time.sleep(0.5)
            yield
        finally:
            server.terminate()


def logins(config: dict[str, Any]) -> list[OpenerDirector]:
    """The visitor's, and each restricted persona's."""
    sessions, url = [build_opener()], f"{config['app']['url']}/login"
    for persona in (persona for persona in config["personas"].values() if not persona.get("unrestricted")):
        sessions.append(session := build_opener(HTTPCookieProcessor()))
        token = re.findall(r'name="authenticity_token" value="([^"]+)', session.open(url).read().decode())[0]
        form = {"username": persona["username"], "password": os.environ[persona["password_env"]]}
        session.open(url, urlencode({"authenticity_token": token, **form}).encode()).close()
    return sessions


def addresses(route: ListedRoute, names: list[str]) -> Iterator[str]:
    """A variable that is called `project_id` is given the names alone."""
    numbers = [str(number) for number in range(1, 9)]
    choices = [names if name == "project_id" else [*names, *numbers] for name in VARIABLE.findall(route.template)]
    for values in islice(product(*choices), MOST_ADDRESSES):
        yield VARIABLE.sub("{}", route.template).format(*values)


def answer(session: OpenerDirector, url: str) -> frozenset[str] | None:
    """The texts that are served, if any are."""
    with suppress(HTTPError), session.open(Request(url, headers={"Accept": "text/html"})) as page:
        return evidence(read_page(page.read().decode(errors="replace"), url).texts.visible)
    return None


def answers(config: dict[str, Any], paths: set[str]) -> dict[tuple[str, int], frozenset[str] | None]:
    asked = product(sorted(paths), enumerate(logins(config)))
    return {(path, number): answer(session, config["app"]["url"] + path) for path, (number, session) in asked}


def report(checks: list[Check], changed: set[str], findings: list[dict[str, Any]], routes: list[ListedRoute]) -> None:
    named = {action_of(finding, routes) for finding in findings if finding["check"].startswith(FOUND)}
    asked = {action_of(finding, routes) for finding in findings if finding["check"] == "undecided"}
    for check in checks:
        missed = "a question" if check.action in asked else "not named" if check.action in changed else "no change"
        print(f"{'named' if check.action in named else missed:11} {check.action}: {check.name}")
    counted = {check.action for check in checks} & (changed | named)
    print(f"{len(counted & named)} of the {len(counted)} checks whose loss changes an answer are named.")
    for action in sorted(named - {check.action for check in checks}):
        print(f"Also named, with its checks in place: {action or 'an unknown action'}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the application's folder")
    parser.add_argument("routes", type=Path, help="a file with the output of 'rails routes'")
    parser.add_argument("config", type=Path, help="a config of logins")
    parser.add_argument("start", type=Path, help="a program that serves fresh data on the port that it is given")
    parser.add_argument("--variable", default="REDMINE_APP", help="tells that program which folder to serve")
    parser.add_argument("--names", nargs="*", default=[], help="the records that are not addressed by a number")
    parser.add_argument("--since", type=Path, help="the output of a run on the sound application")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--checks", type=int, default=30)
    parser.add_argument("--out", type=Path, default=Path("results/bench/weakened-reads"))
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    config = tomllib.loads(options.config.read_text(encoding="utf-8"))
    routes = [route for route in routes_in(options.routes.read_bytes(), str(options.routes)) if route.method == "GET"]
    actions = sorted({route.action for route in routes})
    every = [check for action in actions for check in checks_of(options.source, action)]
    checks = drawn(every, options.seed, options.checks)
    print(f"{len(checks)} of {len(every)} checks of reads are taken out.", flush=True)
    weakened = [route for route in routes if route.action in {check.action for check in checks}]
    paths = {path: route.action for route in weakened for path in addresses(route, options.names)}
    run = ["run", "--config", options.config, "--out", options.out, "--reach", "controls"]
    run += ["--since", options.since] if options.since else []
    with tempfile.TemporaryDirectory() as scratch:
        take_out(copy := shutil.copytree(options.source, Path(scratch) / "weak", symlinks=True), checks)
        with serving(options.start, config["app"]["url"], {}):
            sound = answers(config, set(paths))
        with serving(options.start, config["app"]["url"], {options.variable: str(copy)}):
            weak = answers(config, set(paths))
            subprocess.run([sys.executable, "-m", "FeatureCrawl", *run], capture_output=True, check=False)
    changed = {paths[path] for path, persona in sound if sound[path, persona] != weak[path, persona]}
    findings = json.loads((options.out / "crawl_report.json").read_text(encoding="utf-8"))["findings"]
    report(checks, changed, findings, routes)


if __name__ == "__main__":
    main()
