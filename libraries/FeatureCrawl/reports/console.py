"""The verdict as plain text for a terminal or a CI log."""

import re
import shlex

from FeatureCrawl.model.entries import About
from FeatureCrawl.reports.causes import Cause
from FeatureCrawl.reports.diff import Changes
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import project_options, reproduce
from FeatureCrawl.reports.wording import clipped, where, who
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.ratchet import Judged

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CI_COMMAND = re.compile(r"(?<=#)(?=#\w*\[)|(?<=(?<![\w\[:]):)(?=:[a-zA-Z])")
_MOST_BLOCKED = 10
MOST_PLACES = 10
MOST_CHANGES = 20


def plain(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command."""
    text = _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), re.sub(r"[\r\n\t]+", " ", text))
    return _CI_COMMAND.sub(" ", text)


def at_most(lines: list[str], most: int) -> list[str]:
    return [*lines[:most], f"and {len(lines) - most:,} more, in crawl_report.html"] if len(lines) > most else lines


def console_text(report: Report, changes: Changes | None = None) -> str:
    about = report.run.about
    reasons = (*report.reasons, *report.stale_reasons)
    blocks = [
        _changes(changes) if changes else [],
        *(_cause(cause, about) for cause in sorted(report.causes, key=lambda cause: cause.status == "red")),
        _how_to_settle(report),
        [f"{'FAIL ' if rule.red else 'note '} {rule.headline}: {rule.extent} [{rule.rule}]" for rule in report.rules],
        _blocked(report),
        [f"{label}: {text}" for label, text in report.totals.items() if label != "Verdict"],
        _titled("What was done for each user, and what was not", [f"{who(row.persona)}: {row}" for row in report.work]),
        [*report.caveats, *report.notices, *report.banked],
        [f"Verdict: {report.headline}", *(f"- {reason}" for reason in reasons), *report.left_alone],
        _titled("What to do next", report.next_steps),
    ]
    return "\n\n".join("\n".join(map(plain, block)) for block in blocks if block) + "\n"


def _titled(title: str, items: list[str]) -> list[str]:
    return [f"{title}:", *(f"- {item}" for item in items)] if items else []


def _changes(changes: Changes) -> list[str]:
    lines = [f"What this change did: {changes.summary}"]
    for title, items in changes.lists.items():
        lines += _titled(title, at_most(items, MOST_CHANGES))
    return lines


def _cause(cause: Cause, about: About) -> list[str]:
    red = cause.status == "red"
    lines = [clipped(cause.first.detail)]
    for place in cause.places[:MOST_PLACES]:
        lines += _place(place, cause)
    if len(cause.places) > MOST_PLACES:
        lines.append(f"and {len(cause.places) - MOST_PLACES:,} more, in crawl_report.html")
    if not red:
        lines += dict.fromkeys(f"reason: {place.note}" for place in cause.places)
    lines.append(f"cause: {cause.text}")
    if red:
        lines.append(f"repeat: {reproduce(cause.first, about)}")
    return [f"{'FAIL ' if red else 'known'} {clipped(cause.headline)}", *(f"      {line}" for line in lines)]


def _place(place: Judged, cause: Cause) -> list[str]:
    finding = place.finding
    lines = [f"{'id' if place.status == cause.status else place.status}: {finding.id}"]
    if finding.detail != cause.first.detail:
        lines.append(f"  {clipped(finding.detail)}")
    if finding.offered_on:
        lines.append(f"  offered on: {where(finding)}")
    if finding.steps:
        lines.append(f"  steps: {clipped(', '.join(finding.steps))}")
    if place.note and cause.status == "red":
        lines.append(f"  {'note' if place.status == 'red' else 'reason'}: {place.note}")
    return lines


def _how_to_settle(report: Report) -> list[str]:
    about = report.run.about
    if about.audit or about.strict or about.shard or not report.red_causes:
        return []
    options = "".join(f" {shlex.quote(word)}" for word in project_options(about, report.out))
    lines = []
    if questions := sum(cause.first.question and not cause.first.is_of_a_write for cause in report.red_causes):
        lines.append(f"To answer {counted(questions, 'question')} of access: featurecrawl answer{options}")
    if questions < len(report.red_causes):
        lines.append(f"To tolerate them for now: featurecrawl accept --all --reason TEXT{options} (or name a cause)")
    if about.full and report.verdict.result == "red":
        lines.append(f"To save this run after that, with no new crawl: featurecrawl bank{options}")
    return lines


def _blocked(report: Report) -> list[str]:
    rules = sorted({each.rule for each in report.run.blocked if each.rule})
    title = "The write guard stopped requests. Add to walk.reads only those that change nothing"
    return _titled(title, at_most(rules, _MOST_BLOCKED))
