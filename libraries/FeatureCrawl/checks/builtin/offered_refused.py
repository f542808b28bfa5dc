"""A link or a button that a user is offered, and then refused."""

from collections.abc import Iterable
from dataclasses import replace

from FeatureCrawl.checks.registry import Harm, Needs, check
from FeatureCrawl.model.observation import Fault, Observation

check(
    "offered_refused",
    needs=Needs.ACCESS,
    means="A user is offered a link or button, and is refused when they use it.",
    advice="Hide it from those who may not use it, or grant it.",
    harm=Harm.BROKEN,
)


def as_offered(faults: Iterable[Fault], seen: Observation, offered_on: str = "") -> list[Fault]:
    """The faults of something that was offered, with each refusal named as that."""
    refused = {one.request.url for one in seen.exchanges if one.status in (401, 403)}

    def named(fault: Fault) -> Fault:
        by_status = fault.check.partition(":")[0] in ("http", "api") and fault.url in refused
        by_signal = fault.check == "error_panel" and seen.view.refusal is not None
        return replace(fault, check="offered_refused", offered_on=offered_on) if by_status or by_signal else fault

    return [fault if fault.excuse else named(fault) for fault in faults]
