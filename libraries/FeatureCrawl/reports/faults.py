"""One fault once, with the personas and pages that have it, the worst first."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from FeatureCrawl.checks.registry import Harm
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.urls import route
from FeatureCrawl.reports.wording import harm_of, headline
from FeatureCrawl.verdict.ratchet import Judged, Status

_RECORD_NUMBER = re.compile(r"(?<=[/=])\d+\b")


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
    for each in sorted(findings, key=lambda each: (each.status != "red", each.finding.key)):
        places[each.finding.check, _cause(each.finding)].append(each)
    faults = (SharedFault(tuple(each)) for each in places.values())
    return sorted(faults, key=lambda fault: (fault.status != "red", list(Harm).index(fault.harm), fault.first.key))


def _cause(finding: Finding) -> str:
    """A request that is not refused is one fault, whoever sent it and whatever each of them got."""
    if finding.proof and harm_of(finding.check) in (Harm.WRITE, Harm.LEAK):
        return f"{finding.proof.method} {route(finding.proof.url)}"
    return _RECORD_NUMBER.sub("", finding.detail)
