"""Showing findings and the verdict in Robot's log, and in the statuses of its tests."""

import html
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from robot.api import logger

from FeatureCrawl.model.entries import Finding, Posture, RobotTest
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.links import REPORT, link_to_finding
from FeatureCrawl.reports.wording import headline, meaning
from FeatureCrawl.robot.crawl import Crawl
from FeatureCrawl.robot.suite_tree import VERDICT_TAG


def log_findings(crawl: Crawl) -> str:
    """Show the findings that are not in the log yet, each with its screenshot. Gives the red ones as a message."""
    news, crawl.recorder.unlogged = crawl.recorder.unlogged, []
    for entry in news:
        status, note = _standing(crawl, entry)
        title, name = _named(entry)
        lines = [f"<b>{'FAIL' if status == 'red' else status}: {html.escape(title)}</b>"]
        steps = entry.steps if isinstance(entry, Finding) else ()
        lines += [html.escape(line) for line in (entry.detail, *steps, note) if line]
        lines.append(f'<a href="{REPORT}{link_to_finding(name)}">{html.escape(name)}</a>')
        if entry.screenshot:
            lines.append(f'<a href="{entry.screenshot}"><img src="{entry.screenshot}" width="700"></a>')
        logger.info("<br>".join(lines), html=True)
    return "\n".join(_red_lines(crawl, news))


def _standing(crawl: Crawl, entry: Finding | Posture) -> tuple[str, str]:
    if isinstance(entry, Posture):
        return ("red", "It is over budget.") if crawl.ratchet.overruns(entry, crawl.about) else ("note", "")
    judged = crawl.ratchet.weigh(entry, crawl.about, date.today())
    return judged.status, judged.note


def _named(entry: Finding | Posture) -> tuple[str, str]:
    """Plain words, and the id."""
    return (headline([entry]), entry.id) if isinstance(entry, Finding) else (meaning(entry.rule), entry.key)


def _red_lines(crawl: Crawl, entries: Iterable[Finding | Posture]) -> Iterator[str]:
    for entry in (entry for entry in entries if _standing(crawl, entry)[0] == "red"):
        title, name = _named(entry)
        yield visible(f"{title}\n    {name}{' is over budget' if isinstance(entry, Posture) else ''}: {entry.detail}")


def with_findings(crawl: Crawl, test: RobotTest, test_id: str) -> RobotTest:
    """What the report needs to link to the test. Merging the workers' outputs gives each test another id."""
    seen = crawl.recorder.test
    found = (*(one.id for one in seen.findings.values()), *seen.posture)
    return replace(test, id="" if crawl.runner.parallel else test_id, found=found, stopped=bool(seen.problem))


def set_status(crawl: Crawl, result: Any, added: bool) -> bool:
    """Fail a test that has a finding which is not tolerated. Gives whether it failed for some other reason.

    A test that the listener `added` is skipped if it checked nothing.
    """
    recorder = crawl.recorder.test
    over = [one for one in recorder.posture.values() if crawl.ratchet.overruns(one, crawl.about)]
    lines = list(_red_lines(crawl, [*recorder.findings.values(), *over]))
    outcome = any(one.check == "outcome" for one in recorder.findings.values())
    unexplained = bool(result.failed and not (outcome or recorder.problem or crawl.stopped))
    result.message = redact(result.message)
    if lines or (recorder.problem and not result.skipped):
        own = [result.message] if unexplained else []
        result.status, result.message = "FAIL", "\n".join(filter(None, [*own, *lines, recorder.problem]))
    elif outcome:
        result.status, result.message = "SKIP", f"A known finding: {result.message}"
    elif added and result.passed and not recorder.looked:
        nothing = "no form here to send" if "forms" in result.tags else "nothing here that this persona must not reach"
        why = recorder.left_out or f"there is {nothing}"
        result.status, result.message = "SKIP", visible(f"Nothing was checked: {why}.")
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
    verdict, said = conclusion.verdict, conclusion.summary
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
