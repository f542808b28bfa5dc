"""What changed between two runs."""

from FeatureCrawl.reports.console import clipped
from FeatureCrawl.reports.grid import access_cells
from FeatureCrawl.reports.json_report import SavedReport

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
    before, after = (access_cells(run.reach, run.access) for run in (old, new))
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
