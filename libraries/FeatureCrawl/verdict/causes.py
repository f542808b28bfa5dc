"""A finding's cause: a text that is equal for findings that one change would mend, whoever met them and where.

It is written into `known_findings.toml`, so it holds nothing that changes from run to run.
"""

import hashlib
import re
from functools import cache

from FeatureCrawl.checks.registry import Harm, Needs, check_named
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.urls import address, family, identity, route

_LONGEST_TEXT = 160
_OF_A_REQUEST = ("http", "api", "request_failed", "crash", "offered_refused")
_NO_ANSWER = "does not load"
_OF_A_PAGE = {"load": _NO_ANSWER, "bounced": "leads elsewhere", "dead_link": "does not exist"}
_OF_ACCESS = {
    "project_filter": "lists other users' records",
    "api_write": "accepts a forbidden write",
    "rights_kept": "works after the right was taken away",
}
_SAME_ON_ANY_PAGE = re.compile(r"js_error |component_(?:render|error):|error_text the (?:server warns|page shows)")
_VALUE_WITH_A_LABEL = re.compile(r"the page shows '\S+ \S")
_ORIGIN = re.compile(r"\w+://[^/\s]+")
_ADDRESS = re.compile(r"(?<![\w/<])/[^\s'\")]*[^\s'\"):,.]")
_CHANGING = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{8,}\b|(?<![A-Za-z\d#])(?![1-5]\d\d\b)\d+(?:[:.T-]\d+)*")


def cause_of(finding: Finding) -> str:
    if finding.cause:
        return finding.cause
    name = finding.check.partition(":")[0]
    if name in _OF_A_REQUEST and (finding.proof or finding.failed_url):
        return f"{_request(finding, by_family=True)} {_failure(finding, name)}"
    if name in _OF_A_PAGE and finding.url:
        return f"{_request(finding, by_family=True)} {_OF_A_PAGE[name]}"
    if _is_of_a_route(finding):
        return f"{_request(finding, by_family=False)} {_exposure(finding, name)}"
    text = _steady(finding.detail)
    anywhere = _SAME_ON_ANY_PAGE.match(f"{finding.check} {finding.detail}") or _VALUE_WITH_A_LABEL.match(finding.detail)
    return f"{finding.check}: {text}" if anywhere else f"{finding.check} at {_place(finding)}: {text}"


@cache
def without_page_text(cause: str) -> str:
    """The cause as a private run gives it, with a digest for what the page said. Causes are compared in this form."""
    what, _, text = cause.partition(": ")
    if not text or re.fullmatch(r"#[0-9a-f]{8}", text):
        return cause
    return f"{what}: #{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def is_about_rights(finding: Finding) -> bool:
    """Whether it matters who met it: what is open to one user is another fault when it is open to the next."""
    check = check_named(finding.check)
    return check is not None and check.harm in (Harm.WRITE, Harm.LEAK, Harm.DOUBT)


def canary_in(finding: Finding) -> str:
    found = re.match(r"'(.+)' is (?:in the answer to|drawn on) ", finding.detail) if finding.check == "leak" else None
    return found[1] if found else ""


def _is_of_a_route(finding: Finding) -> bool:
    check = check_named(finding.check)
    judges_a_request = check is not None and check.needs is Needs.ACCESS and check.name != "grants_disagree"
    return judges_a_request and is_about_rights(finding) and bool(finding.proof or finding.url)


def _request(finding: Finding, by_family: bool) -> str:
    """A request fails alike whatever its filter is. But a parameter may choose what is served."""
    proof = finding.proof
    method, url = (proof.method, proof.url) if proof else ("GET", finding.failed_url or finding.url)
    name = proof.route if proof and proof.route else (family(url) or "/") if by_family else route(identity(url))
    operation = re.match(rf"{re.escape(f'{method} {address(url)}')} (\S+) (?:answered|serves) ", finding.detail)
    return f"{method} {name} {operation[1]}" if operation else f"{method} {name}"


def _failure(finding: Finding, name: str) -> str:
    status = finding.proof.status if finding.proof else 0
    if name == "offered_refused":
        return f"is offered, and refused with {status}"
    if name == "request_failed":
        return _NO_ANSWER
    if name == "api" and status < 400:
        return f"answers {finding.check.removeprefix('api:')}"
    return f"answers {status}" if status >= 400 else "crashes"


def _exposure(finding: Finding, name: str) -> str:
    status = finding.proof.status if finding.proof else 0
    if finding.question and not finding.is_of_a_write:
        return "is open, which may be meant"
    if name == "undecided":
        return f"proves nothing with {status}" if status else "proves nothing"
    if name == "field_write":
        return f"accepts a forbidden field {finding.check.partition(':')[2]}".rstrip()
    if name in _OF_ACCESS:
        return _OF_ACCESS[name]
    return f"gives data away in a {status}" if status >= 300 else "is open to the wrong user"


def _place(finding: Finding) -> str:
    if finding.section == "journey":
        return finding.mode
    return family(finding.url) or "/" if finding.url and finding.mode != "menu" else finding.section


def _steady(detail: str) -> str:
    """Its first line, without origins, ids, times and counts. A number that may be a status stays."""
    text = _ORIGIN.sub("", detail.strip().partition("\n")[0])
    text = _ADDRESS.sub(lambda found: family(re.sub(r"(?::\d+)+$", "", found[0])) or "/", text)
    return " ".join(_CHANGING.sub("N", text).split())[:_LONGEST_TEXT].strip()
