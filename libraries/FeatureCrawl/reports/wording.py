"""Plain words for a check and a finding, from the check registry."""

from collections.abc import Iterable

from FeatureCrawl.checks.registry import Harm, check_named
from FeatureCrawl.model.entries import ANONYMOUS, Finding
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports.reproduce import work_of
from FeatureCrawl.verdict.measures import counted

OUTCOMES = {"served": "got in", "crash": "broken"}
"""What people read for a probe's outcome."""
COUNTED = {
    "routes": "kinds of address, such as /orders/{id}",
    "controls": "buttons, tabs, menus and the like",
    "forms": "searches and filters, and at the reach 'writes' forms that save",
    "probes": "tries at what a user must not reach",
}
"""What each figure of the coverage counts."""
_SOMEONE = "A user"
_QUESTION = "A user can open what they are not offered, which may be meant."
_LONGEST_PLACE = 100
_LONGEST_DETAIL = 500


def meaning(check: str) -> str:
    """A check from `Record Check` has no entry in the registry."""
    known = check_named(check)
    return known.means if known else f"Your own check '{check}' failed."


def meaning_of(finding: Finding) -> str:
    return _QUESTION if finding.question and not finding.is_of_a_write else meaning(finding.check)


def advice(check: str) -> str:
    known = check_named(check)
    return known.advice if known else "Read its detail, and the step that recorded it in log.html."


def advice_for(finding: Finding) -> str:
    if finding.question and not finding.is_of_a_write:
        return "Say whether it is theirs to see: run 'featurecrawl answer'."
    return advice(finding.check)


def harm_of(check: str) -> Harm:
    known = check_named(check)
    return known.harm if known else Harm.BROKEN


def who(persona: str) -> str:
    return {ANONYMOUS: "a logged-out visitor", "stage": "the whole run"}.get(persona, persona)


def where(finding: Finding) -> str:
    """The page on which it showed."""
    if (work := work_of(finding)).startswith("journey:") and finding.section == "journey":
        return work.removeprefix("journey:")
    url = finding.offered_on or finding.url
    return shorter(address(url) if url else finding.section)


def at_fault(finding: Finding) -> str:
    """The request or the page that failed or was open, which another page may have asked for."""
    if proof := finding.proof:
        return shorter(address(proof.url) if proof.method == "GET" else f"{proof.method} {address(proof.url)}")
    return shorter(address(finding.failed_url)) if finding.failed_url else where(finding)


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_DETAIL else text[:_LONGEST_DETAIL] + "…"


def shorter(place: str) -> str:
    """A long address loses its query first, and then its middle."""
    if len(place) > _LONGEST_PLACE and "?" in place:
        place = place.partition("?")[0] + "?…"
    return place if len(place) <= _LONGEST_PLACE else f"{place[: _LONGEST_PLACE - 30]}…{place[-29:]}"


def headline(findings: Iterable[Finding]) -> str:
    """One line for findings of one cause, such as "viewer can open someone else's record: /jobs/7"."""
    first, *others = found = list(findings)
    said = meaning_of(first).removesuffix(".")
    if said.startswith(_SOMEONE) and all(other.persona == first.persona for other in others):
        user = who(first.persona)
        said = (user.capitalize() if first.persona == ANONYMOUS else user) + said.removeprefix(_SOMEONE)
    subject = at_fault(first)
    if more := len({at_fault(other) for other in others} - {subject}):
        return f"{said}: {subject} and {more:,} more"
    pages = {where(finding) for finding in found} - {subject}
    if len(pages) > 1:
        return f"{said}: {subject}, from {counted(len(pages), 'page')}"
    steps = first.steps[-1:] if all(other.steps[-1:] == first.steps[-1:] for other in others) else ()
    return " → ".join([f"{said}: {subject}" + "".join(f", from {page}" for page in pages), *steps])
