"""The command that repeats one finding and as little else as it can."""

import os
import re
import shlex
from pathlib import Path
from urllib.parse import quote

from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.model.entries import ANONYMOUS, About, Finding, PageId
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.text import DIRECTION_OVERRIDES
from FeatureCrawl.model.urls import address


def portable(config: Path) -> str:
    """The config's path from the working directory, which is the same in every clone."""
    here = Path.cwd().resolve()
    return Path(os.path.relpath(config, here)).as_posix() if config.anchor == here.anchor else config.name


def work_of(place: PageId) -> str:
    """The work that showed a fault: a section, or `journey:NAME`."""
    if place.section == "journey" and place.mode not in ("list", "edit", "area", "tool", "menu", "oracle"):
        return f"journey:{place.mode}"
    return (place.origin if isinstance(place, Finding) else "") or place.section


def reproduce(finding: Finding, about: About) -> str:
    return shlex.join([*run_command(about, finding.persona), *_narrowing(finding), *_way_there(finding, about)])


def project_options(about: About, out: str = ".") -> list[str]:
    """What a command needs to find the config and the output folder."""
    config = [] if about.config in ("", FILE_NAME) else ["--config", about.config]
    return config if out == "." else [*config, "--out", out]


def run_command(about: About, persona: str = ANONYMOUS) -> list[str]:
    """A run on the same installation. `persona` is that of an audit in which nobody logs in."""
    words = ["featurecrawl", "run", *project_options(about)]
    if about.audit:
        users = ",".join(name for name in about.personas if name != ANONYMOUS) or persona
        words += ["--audit", "--i-know-this-is-staging", "--url", about.url, "--entity", about.entity, "--as", users]
        words += [] if about.private else ["--page-content"]
    elif about.given_url:
        words += ["--url", about.url]
    return words


def _way_there(finding: Finding, about: About) -> list[str]:
    """Straight to the page and the state, with no search for either."""
    page, _, presses = finding.mode.partition(">")
    if about.reach == "menu" or page not in ("list", "edit", "area", "menu") or finding.section == "journey":
        return ["--reach", about.reach]
    words = ["--reach", "browse" if about.reach == "browse" else "controls"]
    # What was masked cannot be typed. The run then finds the page, or presses each control, by itself.
    if page == "area" and MASK not in address(finding.url):
        words += ["--at", address(finding.url)]
    if presses and MASK not in presses:
        words.append(f"--press={presses}")
    return words


def only(finding: Finding) -> str:
    """The finding's section, as `--only` takes it and a terminal can show it."""
    return DIRECTION_OVERRIDES.sub(lambda found: quote(found[0]), work_of(finding))


def needs_a_whole_run(finding: Finding) -> bool:
    return finding.persona == "stage" or (
        finding.mode == "oracle" and bool(re.fullmatch(r"canary-\d+", finding.section))
    )


def _narrowing(finding: Finding) -> list[str]:
    if needs_a_whole_run(finding):
        return []
    work = work_of(finding)
    if work.startswith("journey:"):
        return ["--persona", finding.persona, "--journey", work.removeprefix("journey:")]
    scope = ["--max", "1"] if finding.mode == "menu" else ["--only", only(finding)]
    return ["--persona", finding.persona, *scope, "--no-journeys"]
