"""One fault once, with the personas and pages that have it, the worst first."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from FeatureCrawl.checks.registry import Harm
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.urls import path_of, route
from FeatureCrawl.reports.wording import harm_of, headline
from FeatureCrawl.verdict.ratchet import Judged, Status

_RECORD_NUMBER = re.compile(r"(?<=[/=])\d+\b")
SIBLINGS_OF_ONE_CAUSE = 5


@dataclass(frozen=True)
class SharedFault:
    """`places` are its findings, the red ones first."""

    places: tuple[Judged, ...]

    @property
    def first(self) -> Finding:
        return self.places[0].finding

    @property
    def status(self) -> Status:
        return self.places[0].status

    @property
    def harm(self) -> Harm:
        return harm_of(self.first.check)

    @property
    def headline(self) -> str:
        return headline(each.finding for each in self.places)

    @property
    def personas(self) -> list[str]:
        return sorted({each.finding.persona for each in self.places})


def shared_faults(findings: Iterable[Judged]) -> list[SharedFault]:
    """Red faults come before tolerated ones."""
    places: dict[tuple[str, str], list[Judged]] = defaultdict(list)
    siblings: dict[tuple[str, str], set[str]] = defaultdict(set)
    findings = sorted(findings, key=lambda each: (each.status != "red", each.finding.key))
    for each in findings:
        siblings[each.finding.check, _parent(each.finding)].add(_cause(each.finding))
    for each in findings:
        check, parent = each.finding.check, _parent(each.finding)
        together = parent and len(siblings[check, parent]) >= SIBLINGS_OF_ONE_CAUSE
        places[check, parent if together else _cause(each.finding)].append(each)
    faults = (SharedFault(tuple(each)) for each in places.values())
    return sorted(faults, key=lambda fault: (fault.status != "red", list(Harm).index(fault.harm), fault.first.key))


def _parent(finding: Finding) -> str:
    """Many pages below one path that are hidden and yet served lack one check: the menu is all that guards them."""
    parent = path_of(finding.url).rpartition("/")[0] if finding.check == "no_grant" and finding.url else ""
    return parent and f"{parent}/*"


def _cause(finding: Finding) -> str:
    """A request that is not refused is one fault, whoever sent it and whatever each of them got."""
    if finding.proof and harm_of(finding.check) in (Harm.WRITE, Harm.LEAK):
        return f"{finding.proof.method} {route(finding.proof.url)}"
    return _RECORD_NUMBER.sub("", finding.detail)
