"""Recording a subject's probes: one outcome, and at most one finding, for each route."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from FeatureCrawl.access.map.judge import Judged
from FeatureCrawl.access.map.plan import Claim, Probe
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.entries import PageId, TargetKind
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import address
from FeatureCrawl.store.recorder import Recorder

_WORST_FIRST = ("served", "crash", "undecided", "left", "refused", "open")


@dataclass(frozen=True)
class Tried:
    """`leaks` are the canaries that came. `section` is that of the finding, where it is not the route."""

    probe: Probe
    judged: Judged
    check: str
    status: int = 0
    leaks: list[Fault] = field(default_factory=list)
    section: str = ""


def record(recorder: Recorder, subject: str, mend: str, tried: Iterable[Tried]) -> None:
    """`mend` is the setting in which an address is declared to be the subject's."""
    routes: dict[str, list[Tried]] = defaultdict(list)
    for one in tried:
        routes[one.probe.route].append(one)
    for route, all_ in routes.items():
        # An address with no control says nothing of a route of which another was decided.
        all_.sort(
            key=lambda one: (
                not one.leaks,
                _WORST_FIRST.index(one.judged.outcome) if one.status or one.judged.outcome != "left" else 9,
            )
        )
        worst = all_[0]
        probe, judged, url = worst.probe, worst.judged, worst.probe.offer.request.url
        page = PageId(subject, worst.section or route, "oracle")
        outcome = "served" if worst.leaks else judged.outcome
        if outcome in ("left", "open"):
            recorder.tally(
                Tally(
                    "probes",
                    subject,
                    f"{worst.check} {route}",
                    "left" if outcome == "left" else "done",
                    url,
                    judged.detail,
                )
            )
            if outcome == "left":
                recorder.unchecked(judged.detail, subject, route, "oracle")
            continue
        owner = (judged.holds.offer if judged.holds else probe.control or probe.offer).owner
        proof = Proof(probe.offer.request.method, url, worst.status, judged.passage, owner)
        detail = f"{probe.offer.request.method} {address(url)} answered {worst.status}: {judged.detail}"
        if outcome == "served" and worst.check == "access_gained":
            detail += "; it was refused at the last banking: if that is meant, take it out of crawl_access.json"
        elif outcome == "served" and probe.claim is Claim.ROUTE:
            detail += f'; if that is meant, add "{route.replace("{id}", "*")}" to {mend}'
        banks = worst.status >= 300 and probe.claim is not Claim.ANY
        kind: TargetKind = "route" if banks or outcome != "refused" else "api"
        recorder.access(page, worst.check, kind, url, route, outcome, detail, proof)
        if outcome != "refused":
            places = dict.fromkeys(
                address(one.probe.offer.request.url) for one in all_ if one.judged.outcome == outcome
            )
            fault = Fault(
                worst.check if outcome == "served" else outcome, detail, evidence="\n".join(places), proof=proof
            )
            origin = (judged.holds.offer.section if judged.holds else "") or probe.offer.section
            origin = origin or (probe.record.offer.section if probe.record else "")
            recorder.faults(page, worst.leaks[:1] or [fault], url, origin=origin)
