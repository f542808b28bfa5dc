"""`crawl_report.sarif`, version 2.1.0, as GitHub's code scanning reads it."""

import hashlib
import json
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from FeatureCrawl.checks.registry import Harm
from FeatureCrawl.model import __version__
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import reproduce
from FeatureCrawl.reports.wording import advice, clipped, harm_of, meaning
from FeatureCrawl.verdict.measures import some

_SECURITY_SEVERITY = {Harm.WRITE: "8.5", Harm.LEAK: "7.5"}
_LONGEST_DESCRIPTION = 1024
_MOST_IDS = 20


def sarif_text(report: Report) -> str:
    """Tolerated findings are left out: GitHub ignores `suppressions`, and would show each as an open alert."""
    about = report.run.about
    # Code scanning wants a file for each result. A page has none, so results point at the config.
    config = PurePosixPath(about.config or "featurecrawl.toml")
    uri = quote(config.name if config.is_absolute() or ".." in config.parts else str(config))
    results = []
    for cause in report.red_causes:
        said = f"{cause.headline}. {clipped(cause.first.detail)}\nRepeat it: {reproduce(cause.first, about)}"
        results.append(_result(cause.text, cause.ids, cause.first.check, said, uri))
    for count in (count for count in report.verdict.posture if count.overruns):
        said = f"{meaning(count.rule)} {clipped(count.overruns[0].detail)}"
        results.append(_result(count.rule, [page.key for page in count.overruns], count.rule, said, uri))
    notices = (*report.left_alone, *report.caveats, *report.notices)
    invocation = {
        "executionSuccessful": report.verdict.result != "incomplete",
        "toolExecutionNotifications": [
            *({"level": "error", "message": _message(reason)} for reason in (*report.reasons, *report.stale_reasons)),
            *({"level": "note", "message": _message(notice)} for notice in notices),
        ],
    }
    rules = [_rule(check) for check in sorted({each["ruleId"] for each in results})]
    driver = {"name": "FeatureCrawl", "version": __version__, "rules": rules}
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }
    return visible(json.dumps(document, indent=2, ensure_ascii=False)) + "\n"


def _rule(check: str) -> dict[str, Any]:
    severity = _SECURITY_SEVERITY.get(harm_of(check))
    return {
        "id": check,
        "shortDescription": _description(meaning(check)),
        "fullDescription": _description(f"{meaning(check)} {advice(check)}"),
        "help": {"text": _braces_doubled(f"{advice(check)} crawl_report.html has the proof.")},
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": ["security"], "security-severity": severity} if severity else {},
    }


def _result(cause: str, ids: list[str], check: str, said: str, uri: str) -> dict[str, Any]:
    """GitHub tells results apart by `primaryLocationLineHash` alone. Both fingerprints depend only on the cause."""
    digest = hashlib.sha256(cause.encode(errors="replace")).hexdigest()
    region = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2}
    return {
        "ruleId": check,
        "level": "error",
        "message": _message(f"{said}\nCause: {cause}\nIds: {some(ids, _MOST_IDS)}"),
        "locations": [
            {
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": region},
                "logicalLocations": [{"fullyQualifiedName": finding_id} for finding_id in ids[:_MOST_IDS]],
            }
        ],
        "partialFingerprints": {"primaryLocationLineHash": f"{digest[:16]}:1", "cause/v1": digest},
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", _braces_doubled(text))}


def _description(text: str) -> dict[str, str]:
    """Cut to GitHub's limit, but not between two braces."""
    cut = _braces_doubled(text)[:_LONGEST_DESCRIPTION]
    is_halved = (cut.count("{") + cut.count("}")) % 2
    return {"text": cut[:-1] if is_halved else cut}


def _braces_doubled(text: str) -> str:
    """A single one belongs to a placeholder."""
    return visible(text).replace("{", "{{").replace("}", "}}")
