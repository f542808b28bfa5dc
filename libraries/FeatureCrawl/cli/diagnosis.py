"""What `featurecrawl doctor` prints: each persona's view, and config lines to review."""

from collections import defaultdict
from collections.abc import Iterator

from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.errors import quoted
from FeatureCrawl.model.examination import Examined
from FeatureCrawl.model.urls import address, origin
from FeatureCrawl.reports.console import clipped
from FeatureCrawl.verdict.measures import counted

PASTE = "# Review these lines, and merge those that are right into the config."
_WIDEST_COLUMN = 60


def examined_of(run: Run) -> list[Examined]:
    return sorted(run.examined, key=lambda one: run.about.personas.index(one.persona))


def diagnosis(config: Config, run: Run, examined: list[Examined]) -> Iterator[str]:
    for seen in examined:
        yield from (*_view(seen), "")
    if run.skipped:
        yield "Left out (walk.safe lets a harmless address through):"
        for each in run.skipped:
            yield f"  {address(each.url) if origin(each.url) == origin(run.about.url) else each.url}  {each.reason}"
        yield ""
    if run.blocked:
        yield from (
            "Stopped by the write guard:",
            *dict.fromkeys(f"  {one.method} {one.url}" for one in run.blocked),
            "",
        )
    if lines := [*_logout(config, examined), *_walk(config, run, examined), *_ignores(examined)]:
        yield from (PASTE, *lines)
    elif examined:
        yield "There is no config line to suggest."


def _view(seen: Examined) -> Iterator[str]:
    if seen.entries or not seen.stopped:
        fewer = f", of which {len(seen.sections)} were opened" if len(seen.sections) < seen.entries else ""
        yield f"{seen.persona}: {counted(seen.entries, 'section')} in the menu{fewer}"
    width = max((len(one.name) for one in seen.sections if len(one.name) <= _WIDEST_COLUMN), default=1)
    for section in seen.sections:
        found = {"": "left out", "area": "no records"}.get(section.mode, "no record was opened")
        found = f"first record {section.record}" if section.record else found
        yield f"  {section.name:{width}}  '{section.title}'  {found}"
        yield from (f"      {clipped(fault)}" for fault in dict.fromkeys(section.faults))
    if seen.stopped:
        yield f"{seen.persona}: {seen.stopped}"


def _logout(config: Config, examined: list[Examined]) -> Iterator[str]:
    if selector := next((seen.logout for seen in examined if seen.logout), ""):
        yield from ("", "[login]", "# It turns the logout journeys on.", f"logout = [{quoted([selector])}]")
    elif not config.login.logout and any(config.personas[one.persona].logs_in and one.entries for one in examined):
        yield from ("", "# No logout control shows on the home page. Set login.logout to the selectors to click.")


def _walk(config: Config, run: Run, examined: list[Examined]) -> Iterator[str]:
    rules = sorted({each.rule for each in run.blocked if each.rule})
    creating = sorted({one.creates for seen in examined for one in seen.sections if one.creates})
    if rules or creating:
        yield from ("", "[walk]")
    if creating:
        yield "# These led straight to a record, so opening them may have created one."
        yield f"skip = [{quoted([*config.walk.skip, *creating])}]"
    if rules:
        yield from ("# Keep only the requests that change nothing.", "reads = [")
        yield from (f"    {quoted([rule])}," for rule in dict.fromkeys([*config.walk.reads, *rules]))
        yield "]"


def _ignores(examined: list[Examined]) -> Iterator[str]:
    """A request that fails in one section is that section's fault. One that fails in several may be noise."""
    sections: dict[tuple[str, str], set[str]] = defaultdict(set)
    for noise in (noise for seen in examined for noise in seen.noise):
        sections[noise.check, noise.path].add(noise.section)
    for (check, path), where in sorted(sections.items()):
        if len(where) > 1:
            yield from ("", "[[ignore]]", f"check = {quoted([check])}", f"url = {quoted([path])}")
            yield f'reason = ""  # It fails in {len(where)} sections. If it is harmless, say why.'
