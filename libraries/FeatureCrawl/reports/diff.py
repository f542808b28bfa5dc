"""What changed between two runs."""

from collections import defaultdict

from FeatureCrawl.reports.console import clipped
from FeatureCrawl.reports.grid import target_of
from FeatureCrawl.reports.json_report import SavedReport

_STATES = ("wrongly served", "crash", "undecided", "read-only", "served", "refused")
_RIGHTS = {"refused": 0, "not seen": 0, "read-only": 1, "served": 2, "wrongly served": 2}


def differences(old: SavedReport, new: SavedReport) -> list[str]:
    before, after = ({finding.id: clipped(finding.detail) for finding in run.findings} for run in (old, new))
    sections = {
        "Findings that came": [f"+ {key}  {after[key]}" for key in sorted(after.keys() - before)],
        "Findings that went": [f"- {key}  {before[key]}" for key in sorted(before.keys() - after)],
        **_access(old, new),
    }
    lines = [line for title, items in sections.items() if items for line in (f"{title}:", *items)]
    doubts = [
        f"The {name} run is partial or incomplete: what it lacks may not have been checked."
        for name, run in (("old", old), ("new", new))
        if run.partial or run.verdict == "incomplete"
    ]
    return [f"Verdict: {old.verdict} -> {new.verdict}", *doubts, *(lines or ["No finding and no access changed."])]


def _access(old: SavedReport, new: SavedReport) -> dict[str, list[str]]:
    before, after = _states(old), _states(new)
    gained, lost, other = [], [], []
    for cell in sorted({*before, *after}):
        was, now = before.get(cell, "not seen"), after.get(cell, "not seen")
        kind, target, persona = cell
        line = f"{persona}  {kind} {target}  {was} -> {now}"
        if now in _RIGHTS and _RIGHTS[now] > _RIGHTS.get(was, 2):
            gained.append(f"+ {line}")
        elif was in _RIGHTS and _RIGHTS[was] > _RIGHTS.get(now, 2):
            lost.append(f"- {line}")
        elif was != now and {was, now} != {"refused", "not seen"}:
            other.append(f"~ {line}")
    return {"Access gained": gained, "Access lost": lost, "Other changes of access": other}


def _states(run: SavedReport) -> dict[tuple[str, str, str], str]:
    """By kind, target and persona. Of several, the worst counts."""
    states: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for reached in run.reach:
        states[reached.kind, reached.target, reached.persona].add("read-only" if reached.read_only else "served")
    for probe in run.access:
        states[*target_of(probe), probe.persona].add("wrongly served" if probe.outcome == "served" else probe.outcome)
    return {cell: next((state for state in _STATES if state in seen), "undecided") for cell, seen in states.items()}
