"""What `featurecrawl doctor` prints: what needs a decision, what was seen, and config lines to review."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import urlsplit

from FeatureCrawl.checks.shared_address import UNNAMED
from FeatureCrawl.cli.suggestions import blocked_rules, ignore_rules, suggestions
from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.examination import Examined
from FeatureCrawl.model.urls import address, origin
from FeatureCrawl.reports.wording import clipped
from FeatureCrawl.verdict.measures import counted, some

PASTE = "# Review these lines, and merge those that are right into the config."
_WIDEST_COLUMN = 60
_MOST_SECTIONS, _MOST_ADDRESSES = 8, 3


def diagnosis(config: Config, run: Run, unfolded: bool = False) -> Iterator[str]:
    """The config lines come last, so that all from `PASTE` on is TOML."""
    lines = []
    for table, group in groupby(suggested := list(suggestions(config, run)), lambda one: one.table):
        lines += ["", f"[{table}]", *(line for one in group for line in one.lines())]
    lines += (ignores := list(ignore_rules(run)))
    keys = [f"{one.table}.{one.key}" for one in suggested] + ["[[ignore]]"] * bool(ignores)
    if asked := [*decisions(config, run), *[f"Review the lines at the end: {', '.join(keys)}."] * bool(keys)]:
        yield from ("To decide:", *(f"- {line}" for line in asked), "")
    for seen in run.examined:
        if seen.entries or not seen.stopped:
            yield from (*_view(seen, unfolded), "")
    yield from _left_out(run, unfolded)
    if lines:
        yield from (PASTE, *lines)
    elif run.examined:
        yield "There is no config line to suggest."


def decisions(config: Config, run: Run) -> Iterator[str]:
    """What no suggested line settles."""
    yield from (f"{seen.persona}: {seen.stopped}" for seen in run.examined if seen.stopped)
    if undrawn := sorted({address(each.url) for each in run.skipped if "undrawn" in each.reason}):
        yield f"The write guard left {counted(len(undrawn), 'page')} undrawn: {some(undrawn, 3)}."
    for rule in blocked_rules(run, named=False):
        yield (
            f"{rule.removesuffix(UNNAMED)}was blocked. That address may carry writes too, and the request names no"
            f" operation, so no line is suggested. If it only reads, add it to walk.reads with a {UNNAMED} of its body."
        )
    path, outside = _outside(config, run)
    if outside:
        yield (
            f"The menu leaves {path} by {counted(len(outside), 'link')}: {some(outside, 3)}."
            " If that is another application, leave it out by walk.menu or walk.skip."
        )
    logged_in = any(config.personas[one.persona].logs_in and one.entries for one in run.examined)
    if logged_in and not config.login.logout and not any(seen.logout for seen in run.examined):
        yield "No logout control shows on the home page. Set login.logout to the selectors to click."


def _outside(config: Config, run: Run) -> tuple[str, list[str]]:
    """The application's path is that of `app.url`, or else the home page's folder if most of the menu is in it."""
    links = sorted({link for seen in run.examined for link in seen.links})
    given = urlsplit(run.about.url).path.rstrip("/")
    path = f"{given or urlsplit(config.app.home).path.rpartition('/')[0]}/"
    outside = [link for link in links if not f"{urlsplit(link).path}/".startswith(path)]
    return path, outside if given or len(outside) * 2 < len(links) else []


def _view(seen: Examined, unfolded: bool) -> Iterator[str]:
    fewer = f", of which {len(seen.sections)} were opened" if len(seen.sections) < seen.entries else ""
    yield f"{seen.persona}: {counted(seen.entries, 'section')} in the menu{fewer}"
    shown = seen.sections
    if not unfolded and len(shown) > _MOST_SECTIONS:
        faulty = [one for one in shown if one.faults]
        records, left = sum(bool(one.record) for one in shown), sum(not one.mode for one in shown)
        yield f"  {records} with a first record, {len(faulty)} with faults, {left} left out; --all lists them"
        shown = faulty[:_MOST_ADDRESSES]
    width = max((len(one.name) for one in shown if len(one.name) <= _WIDEST_COLUMN), default=1)
    for section in shown:
        found = {"": "left out", "area": "no records"}.get(section.mode, "no record was opened")
        found = f"first record {section.record}" if section.record else found
        yield f"  {section.name:{width}}  '{section.title}'  {found}"
        yield from (f"      {clipped(fault)}" for fault in dict.fromkeys(section.faults))


def _left_out(run: Run, unfolded: bool) -> Iterator[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for each in run.skipped:
        by_reason[each.reason].append(address(each.url) if origin(each.url) == origin(run.about.url) else each.url)
    if by_reason:
        yield "Left out (walk.safe lets a harmless address through):"
        for reason, places in by_reason.items():
            yield from (f"  {place}  {reason}" for place in _folded(places, unfolded))
        yield ""
    if blocked := list(dict.fromkeys(f"{one.method} {one.url}" for one in run.blocked)):
        yield from ("Stopped by the write guard:", *(f"  {one}" for one in _folded(blocked, unfolded)), "")


def _folded(places: list[str], unfolded: bool) -> list[str]:
    return places if unfolded or len(places) <= _MOST_ADDRESSES else [f"{places[0]} and {len(places) - 1} more"]
