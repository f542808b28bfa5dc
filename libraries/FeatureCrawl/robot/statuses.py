"""Showing findings and the verdict in Robot's log, and in the statuses of its tests."""

import html
from datetime import date
from typing import Any

from robot.api import logger

from FeatureCrawl.model.entries import Finding, RobotTest
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.robot.crawl import Crawl
from FeatureCrawl.robot.suite_tree import VERDICT_TAG


def log_findings(crawl: Crawl) -> None:
    """Show the findings that are not in the log yet, each with its screenshot."""
    news, crawl.recorder.unlogged = crawl.recorder.unlogged, []
    for entry in news:
        if not isinstance(entry, Finding):
            logger.info(f"posture {entry.key}: {entry.detail}")
            continue
        judged = crawl.ratchet.weigh(entry, crawl.about, date.today())
        lines = [f"<b>{'FAIL' if judged.status == 'red' else judged.status} {html.escape(entry.id)}</b>"]
        lines += [html.escape(line) for line in (entry.detail, judged.note) if line]
        if entry.screenshot:
            lines.append(f'<a href="{entry.screenshot}"><img src="{entry.screenshot}" width="700"></a>')
        logger.info("<br>".join(lines), html=True)


def set_status(crawl: Crawl, result: Any) -> bool:
    """Fail a test that has a finding which is not tolerated. Gives whether it failed for some other reason."""
    recorder, today = crawl.recorder.test, date.today()
    red = [one for one in recorder.findings.values() if crawl.ratchet.status_of(one, crawl.about, today) == "red"]
    over = [one for one in recorder.posture.values() if crawl.ratchet.overruns(one, crawl.about)]
    lines = [f"{one.id}: {one.detail}" for one in red] + [f"{one.key} is over budget: {one.detail}" for one in over]
    outcome = any(one.check == "outcome" for one in recorder.findings.values())
    unexplained = bool(result.failed and not (outcome or recorder.problem or crawl.stopped))
    result.message = redact(result.message)
    if lines or (recorder.problem and not result.skipped):
        own = [result.message] if unexplained else []
        result.status, result.message = "FAIL", "\n".join(filter(None, [*lines, recorder.problem, *own]))
    elif outcome:
        result.status, result.message = "SKIP", f"A known finding: {result.message}"
    checks = [*(one.check for one in recorder.findings.values()), *(one.rule for one in over)]
    result.tags.add([f"check:{check.partition(':')[0]}" for check in checks])
    return unexplained


def give_verdict(crawl: Crawl, result: Any) -> None:
    """Conclude the run in its last test. Without a verdict test, that one fails if no other has and it is not green."""
    own, failed = (result.status, result.message), result.failed
    if not failed:
        # If concluding fails, the run must not end green.
        result.status, result.message = "FAIL", "No verdict could be given."
    conclusion = crawl.finish()
    logger.console(f"\n\n{conclusion.text}")
    verdict = conclusion.verdict
    said = "\n".join([f"The verdict is {verdict.result}.", *verdict.reasons])
    if VERDICT_TAG in result.tags:
        result.status, result.message = "FAIL" if verdict.exit_code else "PASS", said
        logger.info(conclusion.text)
    elif not verdict.exit_code or any(test.status == "FAIL" for test in crawl.record.all(RobotTest)):
        result.status, result.message = own
    elif not failed:
        result.message = said
    top = result.parent
    while top.parent:
        top = top.parent
    top.metadata.update(conclusion.totals)
