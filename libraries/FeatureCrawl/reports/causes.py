"""One entry for each cause, with the personas and pages that have it, the worst first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from FeatureCrawl.checks.registry import Harm
from FeatureCrawl.model.entries import ANONYMOUS, Finding
from FeatureCrawl.reports.wording import harm_of, headline
from FeatureCrawl.verdict.causes import cause_of
from FeatureCrawl.verdict.ratchet import Judged, Status

QUESTIONS = "Questions of access"
_LEADS_NOWHERE = ("offered_refused", "bounced", "dead_link", "http:404")


@dataclass(frozen=True)
class Cause:
    """`places` are its findings: the red ones first, and of those the worst."""

    text: str
    places: tuple[Judged, ...]

    @property
    def first(self) -> Finding:
        return self.places[0].finding

    @property
    def status(self) -> Status:
        return self.places[0].status

    @property
    def title(self) -> str:
        """Of the kind of cause that it is."""
        if self.status != "red":
            return "Tolerated for now"
        return QUESTIONS if self.first.question else harm_of(self.first.check).value

    @cached_property
    def headline(self) -> str:
        return headline(place.finding for place in self.places if place.status == self.status)

    @property
    def personas(self) -> list[str]:
        return sorted({place.finding.persona for place in self.places})

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(place.finding.id for place in self.places))


def by_cause(findings: Iterable[Judged]) -> list[Cause]:
    """Red causes come before tolerated ones."""
    places: dict[str, list[Judged]] = defaultdict(list)
    for judged in sorted(findings, key=lambda judged: (_rank(judged), judged.finding.key)):
        places[cause_of(judged.finding)].append(judged)
    causes = (Cause(text, tuple(found)) for text, found in places.items())
    return sorted(causes, key=lambda cause: (_rank(cause.places[0]), -len(cause.ids), cause.text))


def _rank(judged: Judged) -> tuple[bool, int, bool, int, bool]:
    finding, harm = judged.finding, harm_of(judged.finding.check)
    open_to_anyone = harm in (Harm.WRITE, Harm.LEAK) and finding.persona == ANONYMOUS
    return judged.status != "red", list(Harm).index(harm), finding.question, -_exposure(finding), not open_to_anyone


def _exposure(finding: Finding) -> int:
    """Data that is known to be secret, then any data, then the rest. A link that only leads nowhere shows least."""
    if finding.check == "leak":
        return 3
    if finding.proof and finding.proof.passage:
        return 2
    return 0 if finding.check in _LEADS_NOWHERE else 1
