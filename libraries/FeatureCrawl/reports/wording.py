"""Plain words for a check and a finding, from the check registry."""

from collections.abc import Iterable

from FeatureCrawl.checks.registry import Harm, check_named
from FeatureCrawl.model.entries import ANONYMOUS, Finding
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports.reproduce import work_of

OUTCOMES = {"served": "got in", "crash": "broken"}
"""What people read for a probe's outcome."""
COUNTED = {
    "routes": "kinds of address, such as /orders/{id}",
    "controls": "buttons, tabs, menus and the like",
    "forms": "searches, filters and forms that save",
    "probes": "tries at what a user must not reach",
}
"""What each figure of the coverage counts."""
_SOMEONE = "A user"


def meaning(check: str) -> str:
    """A check from `Record Check` has no entry in the registry."""
    known = check_named(check)
    return known.means if known else f"Your own check '{check}' failed."


def advice(check: str) -> str:
    known = check_named(check)
    return known.advice if known else "Read its detail, and the step that recorded it in log.html."


def harm_of(check: str) -> Harm:
    known = check_named(check)
    return known.harm if known else Harm.BROKEN


def who(persona: str) -> str:
    return {ANONYMOUS: "a logged-out visitor", "stage": "the whole run"}.get(persona, persona)


def where(finding: Finding) -> str:
    if (work := work_of(finding)).startswith("journey:") and finding.section == "journey":
        return work.removeprefix("journey:")
    return address(finding.url) if finding.url else finding.section


def headline(findings: Iterable[Finding]) -> str:
    """One line for findings of one check, such as "viewer can open someone else's record: /jobs/7"."""
    first, *others = findings
    said = meaning(first.check).removesuffix(".")
    if said.startswith(_SOMEONE) and all(each.persona == first.persona for each in others):
        said = who(first.persona) + said.removeprefix(_SOMEONE)
    more = len({where(each) for each in others} - {where(first)})
    steps = first.steps[-1:] if all(each.steps[-1:] == first.steps[-1:] for each in others) else ()
    return " → ".join([f"{said}: {where(first)}", *steps]) + (f" and {more:,} more" if more else "")
