"""`crawl_summary.md`, for a pull request or a CI summary. Untrusted text appears only in code spans."""

import re

from FeatureCrawl.reports.console import clipped, plain
from FeatureCrawl.reports.report import Report


def markdown_text(report: Report) -> str:
    blocks = [
        f"## FeatureCrawl: {report.totals['Verdict']}",
        f"Coverage: {', '.join(map(str, report.covered))}.",
        "\n".join(f"- {_code(plain(reason))}" for reason in report.verdict.reasons),
        *(f"> {_escaped(notice)}" for notice in (*report.notices, *report.banked)),
        " · ".join(f"**{label}** {text}" for label, text in report.totals.items() if label != "Verdict"),
    ]
    sections = {
        "Red findings": _findings(report, red=True),
        "Tolerated findings": _findings(report, red=False),
        "Stale entries": [_code(each) for each in report.verdict.stale],
        "Posture": [f"{_code(rule)}: {text}" for rule, text in report.posture_lines.items()],
    }
    for title, items in sections.items():
        if items:
            blocks += [f"### {title}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _findings(report: Report, *, red: bool) -> list[str]:
    return [
        _code(each.finding.id)
        + (f": {_code(plain(clipped(each.finding.detail)))}" if each.finding.detail else "")
        + (f" ({_escaped(each.note) if not red else _code(plain(each.note))})" if each.note else "")
        for each in report.findings
        if (each.status == "red") == red
    ]


def _code(text: str) -> str:
    text = text if text.isprintable() else plain(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$@#!]", r"\\\g<0>", plain(text))
