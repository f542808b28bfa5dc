"""`crawl_report.html`: one file that loads nothing."""

import base64
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from FeatureCrawl.model import __version__
from FeatureCrawl.reports.grid import STATES, access_cells
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import reproduce
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.ratchet import Judged

PAGE = Path(__file__).parent / "page"
SCREENSHOT_BYTES = 8_000_000
_KINDS = {"section": "Sections", "record": "Records", "tool": "Tools", "api": "API requests"}


@dataclass(frozen=True)
class Grid:
    title: str
    rows: list[tuple[str, list[str]]]
    faults: int


def html_text(report: Report, out: Path) -> str:
    run = report.run
    templates = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["counted"] = counted
    script = (PAGE / "filter.js").read_text(encoding="utf-8")
    groups = _groups(report.findings)
    personas, grids = _grids(report)
    return templates.get_template("frame.html").render(
        report=report,
        run=run,
        verdict=report.verdict,
        version=__version__,
        style=(PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        groups=groups,
        screenshots=_screenshots(groups, out),
        traces={} if run.about.private else {one.page_id: f"./{quote(one.file)}" for one in run.traces},
        reproduce=lambda finding: reproduce(finding, run.about),
        personas=personas,
        grids=grids,
        states=STATES,
        slowest=sorted(run.pages, key=lambda page: -page.seconds)[:10],
        sampling=run.about.sampling,
        ignored=Counter((each.check, each.reason) for each in run.ignored).most_common(),
    )


def _groups(findings: list[Judged]) -> list[list[Judged]]:
    """One fault on many pages is one group."""
    groups: dict[tuple[str, str, str], list[Judged]] = defaultdict(list)
    for each in findings:
        groups[each.status, each.finding.check, each.finding.detail].append(each)
    return list(groups.values())


def _screenshots(groups: list[list[Judged]], out: Path) -> dict[str, str]:
    """Data addresses by finding id. Each group gets one picture before any gets a second."""
    ordered = [group[0] for group in groups] + [each for group in groups for each in group[1:]]
    room, pictures = SCREENSHOT_BYTES, {}
    for finding in (each.finding for each in ordered if each.finding.screenshot):
        path = (out / finding.screenshot).resolve()
        if path.is_relative_to(out.resolve()) and path.is_file() and path.stat().st_size <= room:
            room -= path.stat().st_size
            pictures[finding.id] = "data:image/jpeg;base64," + base64.b64encode(path.read_bytes()).decode()
    return pictures


def _grids(report: Report) -> tuple[list[str], list[Grid]]:
    cells = access_cells(report.run.reach, report.run.access)
    present = {persona for _, _, persona in cells}
    personas = [name for name in dict.fromkeys([*report.run.about.personas, *sorted(present)]) if name in present]
    faulty = set(STATES[:3])
    grids = []
    for kind, title in _KINDS.items():
        targets = sorted({target for each, target, _ in cells if each == kind})
        rows = [(target, [cells.get((kind, target, persona), "") for persona in personas]) for target in targets]
        rows.sort(key=lambda row: faulty.isdisjoint(row[1]))
        if rows:
            grids.append(Grid(title, rows, sum(not faulty.isdisjoint(states) for _, states in rows)))
    return personas, grids
