"""The verdict as plain text for a terminal or a CI log."""

import re

from FeatureCrawl.model.entries import About
from FeatureCrawl.reports.faults import SharedFault
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import reproduce

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CI_COMMAND = re.compile(r"(?<=#)(?=#\w*\[)|(?<=(?<![\w\[:]):)(?=:[a-zA-Z])")
_LONGEST_DETAIL = 500
_MOST_BLOCKED = 10


def plain(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command."""
    text = _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), re.sub(r"[\r\n\t]+", " ", text))
    return _CI_COMMAND.sub(" ", text)


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_DETAIL else text[:_LONGEST_DETAIL] + "…"


def console_text(report: Report) -> str:
    blocks = [
        *(_fault(fault, report.run.about) for fault in sorted(report.faults, key=lambda fault: fault.status == "red")),
        _how_to_accept(report),
        [f"{'FAIL ' if rule.red else 'note '} {rule.headline}: {rule.extent} [{rule.rule}]" for rule in report.rules],
        _blocked(report),
        [f"{label}: {text}" for label, text in report.totals.items() if label != "Verdict"],
        [*report.caveats, *report.notices, *report.banked],
        [f"Verdict: {report.headline}", *(f"- {reason}" for reason in report.reasons)],
    ]
    return "\n\n".join("\n".join(map(plain, block)) for block in blocks if block) + "\n"


def _fault(fault: SharedFault, about: About) -> list[str]:
    red, lines = fault.status == "red", [clipped(fault.first.detail)]
    for each in fault.places:
        lines.append(f"{'id' if each.status == fault.status else each.status}: {each.finding.id}")
        if each.finding.detail != fault.first.detail:
            lines.append(f"  {clipped(each.finding.detail)}")
        if each.finding.steps:
            lines.append(f"  steps: {clipped(', '.join(each.finding.steps))}")
        if each.note:
            lines.append(f"  {'note' if each.status == 'red' else 'reason'}: {each.note}")
    if red:
        lines.append(f"repeat: {reproduce(fault.first, about)}")
    return [f"{'FAIL ' if red else 'known'} {clipped(fault.headline)}", *(f"      {line}" for line in lines)]


def _how_to_accept(report: Report) -> list[str]:
    about = report.run.about
    if about.audit or about.strict or about.shard or not any(each.status == "red" for each in report.findings):
        return []
    return ["To tolerate them for now: featurecrawl accept --all --reason TEXT (or --check, --section, ids)"]


def _blocked(report: Report) -> list[str]:
    rules = sorted({each.rule for each in report.run.blocked if each.rule})
    if not rules:
        return []
    lines = ["The write guard stopped requests. Add to walk.reads only those that change nothing:"]
    lines += [f"- {rule}" for rule in rules[:_MOST_BLOCKED]]
    if len(rules) > _MOST_BLOCKED:
        lines.append(f"- and {len(rules) - _MOST_BLOCKED} more, in crawl_report.html")
    return lines
