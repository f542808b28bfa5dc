"""`crawl_report.json`: writing it, and reading it back."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import reproduce, work_of
from FeatureCrawl.reports.saved_report import SavedReport as SavedReport
from FeatureCrawl.reports.wording import headline
from FeatureCrawl.verdict.ratchet import Judged

FILE_NAME = "crawl_report.json"
EARLIER = "crawl_earlier.json"


def json_text(report: Report) -> str:
    run, verdict = report.run, report.verdict
    red: list[PageId] = [each.finding for each in verdict.findings if each.status == "red"]
    red += [page for count in verdict.posture for page in count.overruns]
    durations: dict[str, float] = {}
    for test in (test for test in run.tests if test.work and test.status != "SKIP"):
        durations[test.work] = round(durations.get(test.work, 0) + test.seconds, 2)
    failed = (
        f"{test.work} (as {test.copy_for})" if test.copy_for else test.work or test.key
        for test in run.tests
        if test.status == "FAIL"
    )
    document = {
        "format": 1,
        "verdict": verdict.result,
        "reasons": verdict.reasons,
        "notices": [*report.left_alone, *report.notices],
        "audit": run.about.audit,
        "partial": bool(run.about.narrowed or run.about.shard),
        "axeVersion": run.about.axe,
        "pagesVisited": len(run.pages),
        "checksRun": len(run.checked),
        "pages": [_pick(page, "persona section mode url") for page in run.pages],
        "findings": [_finding(each, report) for each in sorted(report.findings, key=lambda each: each.finding.id)],
        "causes": [{"cause": cause.text} | _pick(cause, "status headline ids") for cause in report.causes],
        "posture": {count.rule: [page.page_id for page in count.pages] for count in verdict.posture if count.pages},
        "access": [_pick(each, "persona url check outcome section kind address") for each in run.access],
        "reach": [_pick(each, "persona kind target read_only") for each in run.reach],
        "stale": verdict.stale,
        "stale_causes": verdict.stale_causes,
        "auditBlocked": [_pick(each, "method url") for each in run.blocked],
        "coverage": {"reach": run.about.reach} | {each.kind: _pick(each, "found done") for each in report.covered},
        "skipped": [_pick(each, "url reason") for each in report.skipped],
        "ignored": [_pick(each, "persona section mode check url reason") for each in run.ignored],
        "unchecked": [_pick(each, "persona section mode check reason setting") for each in run.unchecked],
        "journeys": [_pick(each, "name persona status reason") for each in run.journeys],
        "points": [each.as_dict() for each in report.points],
        "banked": report.banked,
        "durations": durations,
        "fingerprints": [each.key for each in run.fingerprints],
        # After a run that stopped, nothing less than everything is known to be enough.
        "failed_work": [] if verdict.result == "incomplete" else sorted(failed),
        "red_work": [
            {"persona": persona, "section": work}
            for persona, work in sorted({(place.persona, work_of(place)) for place in red})
        ],
    }
    return visible(json.dumps(document, indent=2, ensure_ascii=False)) + "\n"


def _finding(judged: Judged, report: Report) -> dict[str, Any]:
    finding = judged.finding
    same_id = [each.finding for each in report.details[finding.id]]
    return _pick(finding, "id detail persona section mode check url origin screenshot steps") | {
        "status": judged.status,
        "details": [each.detail for each in same_id],
        "cause": finding.cause,
        "causes": [each.cause for each in same_id],
        "question": finding.question,
        "offered_on": finding.offered_on,
        "reproduce": reproduce(finding, report.run.about),
        "headline": headline([finding]),
    }


def _pick(entry: object, names: str) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in names.split()}


def last_output(project: Path) -> Path | None:
    """The folder with the newest report, among those that runs write to by default."""
    folders = [base / name for base in (Path.cwd(), project) for name in ("results", ".")]
    reports = [folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()]
    return max(reports, key=lambda path: path.stat().st_mtime).parent if reports else None


def read_report(path: Path) -> SavedReport:
    """Read a report, given the file or its folder. A large run's report is over the limit for hand-written files."""
    path = path / FILE_NAME if path.is_dir() else path
    try:
        return SavedReport.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CrawlError(f"Cannot read {path} ({error.strerror}): name a run's output folder.") from None
    except (ValidationError, UnicodeDecodeError):
        raise CrawlError(f"{path} is not a crawl report: name a run's output folder or its {FILE_NAME}.") from None


def report_in(folder: Path) -> Path:
    return folder if folder.suffix == ".json" else folder / FILE_NAME


def red_work(folder: Path) -> set[tuple[str, str]] | None:
    """The personas and sections that were red in the run whose reports are in `folder`."""
    if not (work := read_report(report_in(folder)).red_work):
        raise CrawlError(f"No page or journey was red in {folder}: run without --failed.")
    red = {(each.persona, each.section) for each in work}
    # An unseen canary, or the stage's own finding, shows only in a run of everything.
    return None if any(persona == "stage" or section.startswith("canary-") for persona, section in red) else red
