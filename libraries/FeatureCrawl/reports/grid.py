"""The access grid: who can reach what."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from FeatureCrawl.model.entries import Access, Reach

if TYPE_CHECKING:
    from FeatureCrawl.reports.json_report import SavedAccess, SavedReach

STATES = ("wrongly served", "crash", "undecided", "read-only", "served", "refused")
"""Where a cell has several, the earliest shows."""

Cell = tuple[str, str, str]
"""Kind, target and persona."""


def access_cells(reach: "Iterable[Reach | SavedReach]", access: "Iterable[Access | SavedAccess]") -> dict[Cell, str]:
    states: dict[Cell, set[str]] = defaultdict(set)
    for reached in reach:
        states[reached.kind, reached.target, reached.persona].add("read-only" if reached.read_only else "served")
    for probe in access:
        state = "wrongly served" if probe.outcome == "served" else probe.outcome
        states[probe.kind or "address", _target(probe), probe.persona].add(state)
    return {cell: next((state for state in STATES if state in seen), "undecided") for cell, seen in states.items()}


def _target(probe: "Access | SavedAccess") -> str:
    if probe.kind == "section":
        return probe.section
    if probe.check.startswith("tool_deeplink:"):
        return probe.check.removeprefix("tool_deeplink:")
    return (probe.address or probe.url) + (" (write)" if probe.check == "api_write" else "")
