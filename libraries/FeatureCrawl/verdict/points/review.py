"""Giving each point its state, from a run and the other evidence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.points.checklist import read_checklist
from FeatureCrawl.verdict.points.links import Link, Links, Manual, Mutant, killed_mutants, read_links
from FeatureCrawl.verdict.points.state import Point, PointState, State

TAG = "point:"
_BARE = "It has neither evidence nor a reason: tag a test, link a check, or give it a gap."


@dataclass(frozen=True)
class Review:
    """`errors` are tags and links that name no point."""

    states: tuple[PointState, ...] = ()
    errors: tuple[str, ...] = ()

    @property
    def automated(self) -> int:
        return sum(each.automated for each in self.states)

    def reasons(self, floor: int = 0) -> list[str]:
        reasons = [
            *self.errors,
            *(f"Test point {each.point.id}: {each.problem}" for each in self.states if each.problem),
        ]
        if self.automated < floor:
            reasons.append(
                f"The checklist has {counted(self.automated, 'automated point')}, under the floor of {floor}:"
                f" restore their tests, or change {files.INVENTORY} on purpose."
            )
        return reasons


def review(checklist: Path, run: Run | None, out: Path | None, today: date) -> Review:
    points, links, root = read_checklist(checklist), read_links(checklist), checklist.resolve().parent.parent
    by_id = {name.casefold(): link for name, link in links.points.items()}
    evidence = _Evidence(run, links.junit_cases(root), killed_mutants(out) if out else [])
    fingerprint = links.fingerprint(root)
    states = []
    for point in points:
        link = by_id.get(point.id.casefold(), Link())
        state = evidence.state_of(point, link)
        if state.state == "not run":
            state = _excused(state, link, _expiry(link.manual, links, fingerprint, today) if link.manual else "")
        states.append(state)
    tags = [tag for test in run.tests for tag in test.tags] if run else []
    return Review(tuple(states), _strays(points, links, tags))


def static_problems(checklist: Path, tags: Iterable[str]) -> list[str]:
    tags = list(tags)
    if not checklist.exists():
        return [f"The tag '{TAG}{name}' names no point: {checklist} does not exist." for name in _tagged(tags)]
    try:
        reviewed = review(checklist, None, None, date.today())
        strays = _strays([each.point for each in reviewed.states], read_links(checklist), tags)
    except CrawlError as error:
        return [str(error)]
    tagged = {name.casefold() for name in _tagged(tags)}
    untagged = tuple(each for each in reviewed.states if each.point.id.casefold() not in tagged)
    return Review(untagged, strays).reasons()


class _Evidence:
    def __init__(self, run: Run | None, cases: list[tuple[str, str, str]], mutants: list[Mutant]) -> None:
        self.full = bool(run and run.about.full)
        self.run, self.cases, self.mutants = run or Run(), cases, mutants
        self.checked = [each.key for each in self.run.checked]
        self.faults = [each.id for each in self.run.findings] + [each.key for each in self.run.posture]
        self.tests = [(test, {name.casefold() for name in _tagged(test.tags)}) for test in self.run.tests]

    def state_of(self, point: Point, link: Link) -> PointState:
        tests = [test for test, names in self.tests if point.id.casefold() in names]
        results: list[tuple[str, str]] = []
        for test in tests:
            # A journey's test passes when its failure is a known finding, which verifies nothing.
            failed = any(each.status == "failed" and each.name in test.tags for each in self.run.journeys)
            results.append((test.name, "FAIL" if failed else test.status))
        checks = {glob: _check_pattern(glob) for glob in link.checks}
        for glob, pattern in checks.items():
            ran = any(map(pattern.fullmatch, self.checked))
            results.append((glob, "FAIL" if any(map(pattern.fullmatch, self.faults)) else "PASS" if ran else "SKIP"))
        automated = bool(link.junit) or any(status != "SKIP" for _, status in results)
        automated = automated or (bool(link.checks) and not self.full)
        for glob in link.junit:
            pattern = re.compile(_regex(glob))
            found = [each for group, name, each in self.cases if any(map(pattern.fullmatch, (name, f"{group}.{name}")))]
            results += [(glob, status) for status in found or ["SKIP"]]

        names = tuple(dict.fromkeys(name for name, _ in results))
        journeys = {tag for test in tests for tag in test.tags} & {each.name for each in self.run.journeys}
        catchers = [*checks.values(), *(_check_pattern(f"*:journey:{name}:*") for name in journeys)]
        mutants = [
            each.name
            for each in self.mutants
            if each.caught_by
            and (each.caught_by in (*names, *journeys) or any(p.fullmatch(each.caught_by) for p in catchers))
        ]
        statuses = {status for _, status in results}
        state: State = "failing" if "FAIL" in statuses else "verified" if statuses == {"PASS"} else "not run"
        idle = ", ".join(dict.fromkeys(name for name, status in results if status == "SKIP"))
        note = f"Did not run: {idle}." if idle else ""
        return PointState(point, state, names, note, automated, tuple(dict.fromkeys(mutants)))


def _excused(state: PointState, link: Link, expiry: str) -> PointState:
    """The state of a point that no automated evidence settled."""
    if link.manual and not expiry:
        return replace(state, state="manual", note=f"{link.manual.date}: {link.manual.note}")
    if gap := link.gap or state.point.gap:
        return replace(state, state="gap", note=gap)
    if state.automated:
        return state
    idle = f"Its evidence did not run ({', '.join(state.evidence)}): mend the link, or give it a gap."
    return replace(state, note=expiry or state.note, problem=expiry or (idle if state.evidence else _BARE))


def _expiry(mark: Manual, links: Links, fingerprint: str, today: date) -> str:
    if mark.date > today:
        return f"Its manual mark is dated {mark.date}, in the future: mend the date."
    if (today - mark.date).days > links.manual_days:
        return f"Its manual mark of {mark.date} expired after {links.manual_days} days: verify it again."
    if fingerprint and mark.infrastructure != fingerprint:
        return (
            f"Its manual mark of {mark.date} expired, as it was not made on today's infrastructure files:"
            f' verify it again, and set infrastructure = "{fingerprint}" in the mark.'
        )
    return ""


def _strays(points: list[Point], links: Links, tags: Iterable[str]) -> tuple[str, ...]:
    ids = [point.id for point in points]
    known = {name.casefold() for name in ids}
    named = [(f"The tag '{TAG}{name}'", name) for name in _tagged(tags)]
    named += [(f"The link [points.{name}]", name) for name in links.points]
    return tuple(f"{what} names no point; {suggest(name, ids)}" for what, name in named if name.casefold() not in known)


def _tagged(tags: Iterable[str]) -> list[str]:
    return sorted({tag[len(TAG) :].strip() for tag in tags if tag.lower().startswith(TAG)})


def _regex(glob: str) -> str:
    return ".*".join(map(re.escape, glob.split("*")))


def _check_pattern(glob: str) -> re.Pattern[str]:
    """A check's name stands for it on every page, and `http` for `http:500` too."""
    anywhere = "" if glob.count(":") >= 3 else "([^:]*:){3}"
    return re.compile(f"{anywhere}{_regex(glob)}(:.*)?")
