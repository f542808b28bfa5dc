"""`crawl_report.sarif`, version 2.1.0. A fingerprint depends on the finding's id alone."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from FeatureCrawl.model import __version__
from FeatureCrawl.reports.report import Report


def sarif_text(report: Report) -> str:
    # Code scanning wants a file for each result. A page has none, so results point at the config.
    config = Path(report.run.about.config or "featurecrawl.toml").absolute()
    uri = quote(config.relative_to(Path.cwd()).as_posix() if config.is_relative_to(Path.cwd()) else config.name)
    results = []
    for each in report.findings:
        result = _result(each.finding.id, each.finding.check, each.finding.detail, uri)
        if each.status != "red":
            result |= {"level": "note", "suppressions": [{"kind": "external", "justification": each.note}]}
        results.append(result)
    results += [
        _result(page.key, page.rule, page.detail, uri) for count in report.verdict.posture for page in count.overruns
    ]
    rules = [{"id": rule, "shortDescription": {"text": rule}} for rule in sorted({each["ruleId"] for each in results})]
    invocation = {
        "executionSuccessful": report.verdict.result != "incomplete",
        "toolExecutionNotifications": [
            *({"level": "error", "message": _message(reason)} for reason in report.verdict.reasons),
            *({"level": "note", "message": _message(notice)} for notice in report.notices),
        ],
    }
    driver = {"name": "FeatureCrawl", "version": __version__, "rules": rules}
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _result(finding_id: str, check: str, detail: str, uri: str) -> dict[str, Any]:
    return {
        "ruleId": check,
        "level": "error",
        "message": _message(f"{finding_id}: {detail}"),
        "locations": [
            {
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
                "logicalLocations": [{"fullyQualifiedName": finding_id}],
            }
        ],
        "partialFingerprints": {"findingId/v1": hashlib.sha256(finding_id.encode(errors="replace")).hexdigest()},
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text)}
