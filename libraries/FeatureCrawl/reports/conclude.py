"""The end of every run: read the record, judge it, bank if asked, and write the reports."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from FeatureCrawl.checks.registry import load_own_checks
from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Problem, Run
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.access_table import csv_text
from FeatureCrawl.reports.console import console_text
from FeatureCrawl.reports.diff import Changes, changes_since
from FeatureCrawl.reports.grid import access_grid
from FeatureCrawl.reports.html import html_text
from FeatureCrawl.reports.json_report import EARLIER, json_text, read_report
from FeatureCrawl.reports.links import REPORT
from FeatureCrawl.reports.markdown import markdown_text
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import portable
from FeatureCrawl.reports.sarif import sarif_text
from FeatureCrawl.reports.saved_report import SavedReport
from FeatureCrawl.store.record import Record
from FeatureCrawl.verdict.bank import bank
from FeatureCrawl.verdict.files import write_files
from FeatureCrawl.verdict.judge import Verdict, judge
from FeatureCrawl.verdict.points import CHECKLIST
from FeatureCrawl.verdict.points.state import PointState
from FeatureCrawl.verdict.ratchet import Ratchet, load_ratchet
from FeatureCrawl.verdict.settings import settings_of


@dataclass(frozen=True)
class Conclusion:
    """`text` is for the console, `totals` for the top suite's metadata, and `summary` for the verdict's test."""

    verdict: Verdict
    text: str
    totals: dict[str, str]
    summary: str


def conclude(config: Config | None, record_path: Path, out: Path) -> Conclusion:
    with Record(record_path) as record:
        if config:
            record.add(settings_of(config))
        record.mask_again()
        run = record.read()
    if config:
        run = replace(run, about=replace(run.about, config=portable(config.path)))
    report = replace(assess(run, config, out, date.today()), out=portable(out.resolve()))
    as_json = json_text(report)
    changes = _changes(run, as_json, out) if run.about.since else None
    text = console_text(report, changes)
    reports = {
        "crawl_report.txt": text,
        "crawl_report.html": html_text(report, out, changes),
        "crawl_summary.md": markdown_text(report, changes),
        "crawl_report.sarif": sarif_text(report),
        "crawl_access.csv": csv_text(access_grid(report.run, report.verdict.findings), report.run),
        "crawl_report.json": as_json,
    }
    write_files(out, reports)
    worst = [cause.headline for cause in report.red_causes[:10]]
    summary = [f"The verdict is {report.headline}.", *report.reasons, *worst, *report.stale_reasons]
    totals = report.totals | {"Report": f"[{REPORT}|Findings, access and coverage]"}
    return Conclusion(report.verdict, text, totals, visible("\n".join(summary)))


def assess(run: Run, config: Config | None, out: Path, today: date) -> Report:
    """Judge a run against `engineering/` as it is now, and save it there if it asks for that."""
    if config is None:
        reason = "The config could not be read: run 'featurecrawl check' to see why."
        return _stopped(run, run.problems[0].reason if run.problems else reason, Ratchet(), today)
    with suppress(CrawlError):  # The run itself has reported a check that does not load.
        load_own_checks(config.engineering)
    ratchet = Ratchet()
    try:
        if not run.about.audit:
            ratchet = load_ratchet(config.engineering)
        points, reasons = _review_points(run, config.engineering, ratchet, out, today)
        verdict = judge(run, ratchet, today, reasons)
        automated = sum(each.automated for each in points)
        banked = bank(config.engineering, run, ratchet, verdict, automated) if run.about.update else []
    except CrawlError as error:
        return _stopped(run, str(error), ratchet, today)
    new_to_axe = sorted({page.rule for page in run.posture if ratchet.is_new_to_axe(page, run.about)})
    banked_axe = ratchet.budget.axe if ratchet.budget else ""
    return Report(run, verdict, tuple(banked), points, banked_axe, new_to_axe=tuple(new_to_axe))


def _changes(run: Run, as_json: str, out: Path) -> Changes:
    try:
        earlier = read_report(out / EARLIER)
    except CrawlError:
        return Changes(f"unknown, as {EARLIER} cannot be read.", {})
    return changes_since(earlier, SavedReport.model_validate(json.loads(as_json)), run)


def _review_points(
    run: Run, engineering: Path, ratchet: Ratchet, out: Path, today: date
) -> tuple[tuple[PointState, ...], list[str]]:
    checklist, floor = engineering / CHECKLIST, ratchet.inventory.automated_points
    if run.about.audit or not (floor or checklist.exists()):
        return (), []
    from FeatureCrawl.verdict.points.review import Review, review  # The Markdown parser loads only for a checklist.

    reviewed = review(checklist, run, out, today) if checklist.exists() else Review()
    # Only a full run shows which points have no test.
    states = reviewed.states if run.about.full else tuple(replace(each, problem="") for each in reviewed.states)
    return states, reviewed.reasons(floor)


def _stopped(run: Run, reason: str, ratchet: Ratchet, today: date) -> Report:
    others = (problem for problem in run.problems if problem.reason != reason)
    run = replace(run, problems=(*others, Problem(reason, fatal=True)))
    banked = ("Nothing was saved: this run is incomplete.",) if run.about.update else ()
    return Report(run, judge(run, ratchet, today), banked)
