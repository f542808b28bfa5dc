"""`crawl_summary.md`, for a pull request or a CI summary. Untrusted text appears only in code spans."""

import re

from FeatureCrawl.reports.causes import Cause
from FeatureCrawl.reports.console import MOST_CHANGES, MOST_PLACES, at_most, plain
from FeatureCrawl.reports.diff import Changes
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.wording import at_fault, clipped, meaning_of, where, who


def markdown_text(report: Report, changes: Changes | None = None) -> str:
    notices = (*report.left_alone, *report.caveats, *report.notices, *report.banked)
    blocks = [
        f"## FeatureCrawl: {report.totals['Verdict']}",
        *(_changes(changes) if changes else ()),
        f"Coverage: {report.extent}.",
        _list([_code(plain(reason)) for reason in report.reasons]),
        *(f"> {_with_addresses(notice)}" for notice in notices),
        " · ".join(f"**{label}** {text}" for label, text in report.totals.items() if label != "Verdict"),
    ]
    sections = {
        "What was done for each user": [_escaped(f"{who(row.persona)}: {row}") for row in report.work],
        "What to do next": list(map(_escaped, report.next_steps)),
        "Red findings, by cause": list(map(_cause, report.red_causes)),
        "Tolerated findings": [_cause(cause) for cause in report.causes if cause.status != "red"],
        "Known findings that no longer fail": list(map(_code, report.stale)),
        "Page quality": [f"{_escaped(rule.headline)}: {rule.extent} {_code(rule.rule)}" for rule in report.rules],
    }
    for title, items in sections.items():
        if items:
            blocks += [f"### {title}", _list(items)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _changes(changes: Changes) -> list[str]:
    blocks = [f"**What this change did:** {_escaped(changes.summary)}"]
    for title, items in changes.lists.items():
        blocks += [f"**{title}**", _list(at_most(list(map(_code, items)), MOST_CHANGES))]
    return blocks


def _cause(cause: Cause) -> str:
    first, places = cause.first, []
    for place in cause.places:
        finding, note = place.finding, f" ({_code(plain(place.note))})" if place.note else ""
        places.append(f"{_escaped(who(finding.persona))} at {_code(where(finding))}: {_code(finding.id)}{note}")
    lead = f"**{_escaped(meaning_of(first))}** {_code(at_fault(first))}: {_code(plain(clipped(first.detail)))}"
    return "\n  - ".join([lead, *at_most(places, MOST_PLACES)])


def _list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _with_addresses(notice: str) -> str:
    """A notice may name the application's addresses and quote its labels, which must not become links."""
    parts = re.split(r"((?<!\S)(?:\w+:/)?/\S+|(?<!\S)'.*': )", plain(notice))
    return "".join(_code(part) if number % 2 else _escaped(part) for number, part in enumerate(parts))


def _code(text: str) -> str:
    text = text if text.isprintable() else plain(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$@#!]", r"\\\g<0>", plain(text))
