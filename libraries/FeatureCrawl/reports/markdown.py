"""`crawl_summary.md`, for a pull request or a CI summary. Untrusted text appears only in code spans."""

import re

from FeatureCrawl.reports.console import clipped, plain
from FeatureCrawl.reports.faults import SharedFault
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.wording import meaning, where, who


def markdown_text(report: Report) -> str:
    blocks = [
        f"## FeatureCrawl: {report.totals['Verdict']}",
        f"Coverage: {', '.join(map(str, report.covered))}.",
        "\n".join(f"- {_code(plain(reason))}" for reason in report.reasons),
        *(f"> {_escaped(notice)}" for notice in (*report.caveats, *report.notices, *report.banked)),
        " · ".join(f"**{label}** {text}" for label, text in report.totals.items() if label != "Verdict"),
    ]
    sections = {
        "Red findings": _findings(report, red=True),
        "Tolerated findings": _findings(report, red=False),
        "Known findings that no longer fail": [_code(each) for each in report.verdict.stale],
        "Page quality": [f"{_escaped(rule.headline)}: {rule.extent} {_code(rule.rule)}" for rule in report.rules],
    }
    for title, items in sections.items():
        if items:
            blocks += [f"### {title}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _findings(report: Report, *, red: bool) -> list[str]:
    return [_fault(fault) for fault in report.faults if (fault.status == "red") == red]


def _fault(fault: SharedFault) -> str:
    lines = [f"**{_escaped(meaning(fault.first.check))}** {_code(plain(clipped(fault.first.detail)))}"]
    for each in fault.places:
        note = f" ({_code(plain(each.note))})" if each.note else ""
        lines.append(
            f"{_escaped(who(each.finding.persona))} at {_code(where(each.finding))}: {_code(each.finding.id)}{note}"
        )
    return "\n  - ".join(lines)


def _code(text: str) -> str:
    text = text if text.isprintable() else plain(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$@#!]", r"\\\g<0>", plain(text))
