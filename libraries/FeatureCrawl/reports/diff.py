"""What changed between two runs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.redaction import redact_url
from FeatureCrawl.reports.grid import same_address, target_of
from FeatureCrawl.reports.saved_report import SavedFinding, SavedReport
from FeatureCrawl.reports.wording import clipped, who
from FeatureCrawl.verdict.measures import counted

_STATES = ("wrongly served", "crash", "undecided", "read-only", "served", "refused")
_RIGHTS = {"refused": 0, "not seen": 0, "read-only": 1, "served": 2, "wrongly served": 2}
_PLAINLY = {"wrongly served": "got in", "crash": "broken", "served": "allowed"}
CAME, WENT, GAINED, LOST = "Findings that came", "Findings that went", "Access gained", "Access lost"
_OTHER = "Other changes of access"


@dataclass(frozen=True)
class Changes:
    """What a change to the application did. `lists` has the lines under each title that has any."""

    summary: str
    lists: dict[str, list[str]]


@dataclass(frozen=True)
class AccessChange:
    kind: str
    target: str
    persona: str
    was: str
    now: str

    @property
    def is_news(self) -> bool:
        """What was not looked at has not changed, and records come and go with the data."""
        is_a_new_record = self.kind == "record" and self.was == "not seen" and self.now in ("served", "read-only")
        return self.now != "not seen" and not is_a_new_record

    @property
    def title(self) -> str:
        if self.now in _RIGHTS and _RIGHTS[self.now] > _RIGHTS.get(self.was, 2):
            return GAINED
        if self.was in _RIGHTS and _RIGHTS[self.was] > _RIGHTS.get(self.now, 2):
            return LOST
        return _OTHER


def differences(old: SavedReport, new: SavedReport) -> list[str]:
    """Of two whole runs, finding by finding."""
    before, after = _findings(old), _findings(new)
    sections = {
        CAME: [f"+ {key}  {redact_url(clipped(after[key].detail))}" for key in sorted(after.keys() - before)],
        WENT: [f"- {key}  {redact_url(clipped(before[key].detail))}" for key in sorted(before.keys() - after)],
    }
    changes = _access_changes(old, new)
    for title, sign in ((GAINED, "+"), (LOST, "-"), (_OTHER, "~")):
        sections[title] = [
            f"{sign} {change.persona}  {change.kind} {change.target}  {change.was} -> {change.now}"
            for change in changes
            if change.title == title
        ]
    lines = [line for title, items in sections.items() if items for line in (f"{title}:", *items)]
    doubts = [
        f"The {name} run is partial or incomplete: what it lacks may not have been checked."
        for name, run in (("old", old), ("new", new))
        if run.partial or run.verdict == "incomplete"
    ]
    return [f"Verdict: {old.verdict} -> {new.verdict}", *doubts, *(lines or ["No finding and no access changed."])]


def changes_since(old: SavedReport, new: SavedReport, run: Run) -> Changes:
    """`run`, which `new` reports, did not look at everything again. What it did not look at has not gone."""
    checked = {each.page_id for each in run.checked}

    def was_checked(finding: SavedFinding) -> bool:
        return ":".join(redact_url(finding.id).split(":")[:3]) in checked

    came = _only_in(new, old, lambda _: True)
    went = _only_in(old, new, was_checked)
    unknown = len(_only_in(old, new, lambda finding: not was_checked(finding)))
    lists = {CAME: came, WENT: went, GAINED: [], LOST: [], _OTHER: []}
    for change in (change for change in _access_changes(old, new) if change.is_news):
        was, now = (_PLAINLY.get(state, state) for state in (change.was, change.now))
        lists[change.title].append(f"{who(change.persona)} at {change.target}: {was} → {now}")
    parts = {
        f"{counted(len(came), 'cause')} came": came,
        f"{counted(len(went), 'cause')} went": went,
        f"access was gained in {counted(len(lists[GAINED]), 'place')}": lists[GAINED],
        f"access was lost in {counted(len(lists[LOST]), 'place')}": lists[LOST],
        f"{counted(len(lists[_OTHER]), 'answer')} changed in another way": lists[_OTHER],
    }
    summary = ("; ".join(part for part, items in parts.items() if items) or "no finding and no access changed") + "."
    if unknown:
        summary += f" Not checked again: {counted(unknown, 'cause')} of the earlier run."
    return Changes(summary, {title: items for title, items in lists.items() if items})


def _findings(report: SavedReport) -> dict[str, SavedFinding]:
    """An older release's report may hold keys."""
    return {redact_url(finding.id): finding for finding in report.findings}


def _only_in(report: SavedReport, other: SavedReport, counts: Callable[[SavedFinding], bool]) -> list[str]:
    """A line for each cause that shows for a persona in `report`, and not for that persona in `other`."""
    by_cause = all(finding.cause for finding in (*report.findings, *other.findings))

    def names(finding: SavedFinding) -> tuple[str, ...]:
        return (finding.causes or (finding.cause,)) if by_cause else (redact_url(finding.id),)

    there = {(name, finding.persona) for finding in other.findings for name in names(finding)}
    personas: dict[str, set[str]] = defaultdict(set)
    for finding in filter(counts, report.findings):
        for name in (name for name in names(finding) if (name, finding.persona) not in there):
            personas[name].add(who(finding.persona))
    worst_first = {cause.cause: rank for rank, cause in enumerate(report.causes)}
    in_order = sorted(personas, key=lambda name: (worst_first.get(name, 0), name))
    return [f"{name} (as {', '.join(sorted(personas[name]))})" for name in in_order]


def _access_changes(old: SavedReport, new: SavedReport) -> list[AccessChange]:
    before, after = _states(old), _states(new)
    changes = []
    for cell in sorted({*before, *after}):
        (kind, was), (new_kind, now) = before.get(cell, ("", "not seen")), after.get(cell, ("", "not seen"))
        if was != now and {was, now} != {"refused", "not seen"}:
            changes.append(AccessChange(new_kind or kind, cell[0], cell[1], was, now))
    return changes


def _states(run: SavedReport) -> dict[tuple[str, str, bool], tuple[str, str]]:
    """The kind and the state, by target, persona and whether it is a tool. Of several states, the worst counts."""
    seen = [((each.kind, each.target), each.persona, "read-only" if each.read_only else "served") for each in run.reach]
    for probe in run.access:
        seen.append((target_of(probe), probe.persona, "wrongly served" if probe.outcome == "served" else probe.outcome))
    states = {}
    for (kind, target), persona, state in sorted(seen, key=lambda each: -_rank(each[2])):
        states[same_address(redact_url(target)), persona, kind == "tool"] = kind, state
    return states


def _rank(state: str) -> int:
    return _STATES.index(state if state in _STATES else "undecided")
