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
from FeatureCrawl.reports.console import clipped
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import reproduce
from FeatureCrawl.reports.wording import advice, harm_of, headline, meaning

_SECURITY_SEVERITY = {Harm.WRITE: "8.5", Harm.LEAK: "7.5"}
_LONGEST_DESCRIPTION = 1024


def sarif_text(report: Report) -> str:
    """Tolerated findings are left out: GitHub ignores `suppressions`, and would show each as an open alert."""
    about = report.run.about
    # Code scanning wants a file for each result. A page has none, so results point at the config.
    config = PurePosixPath(about.config or "featurecrawl.toml")
    uri = quote(config.name if config.is_absolute() or ".." in config.parts else str(config))
    results = []
    for finding in (each.finding for each in report.findings if each.status == "red"):
        said = f"{headline([finding])}. {clipped(finding.detail)}\nRepeat it: {reproduce(finding, about)}"
        results.append(_result(finding.id, finding.check, said, uri))
    for page in (page for count in report.verdict.posture for page in count.overruns):
        results.append(_result(page.key, page.rule, f"{meaning(page.rule)} {clipped(page.detail)}", uri))
    invocation = {
        "executionSuccessful": report.verdict.result != "incomplete",
        "toolExecutionNotifications": [
            *({"level": "error", "message": _message(reason)} for reason in report.reasons),
            *({"level": "note", "message": _message(notice)} for notice in (*report.caveats, *report.notices)),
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


def _result(finding_id: str, check: str, said: str, uri: str) -> dict[str, Any]:
    """GitHub tells results apart by `primaryLocationLineHash` alone. Both fingerprints depend only on the id."""
    digest = hashlib.sha256(finding_id.encode(errors="replace")).hexdigest()
    region = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2}
    return {
        "ruleId": check,
        "level": "error",
        "message": _message(f"{said}\nId: {finding_id}"),
        "locations": [
            {
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": region},
                "logicalLocations": [{"fullyQualifiedName": finding_id}],
            }
        ],
        "partialFingerprints": {"primaryLocationLineHash": f"{digest[:16]}:1", "findingId/v1": digest},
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
