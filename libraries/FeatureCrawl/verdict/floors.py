"""Saying that a run did less than the saved one, and what went."""

from collections.abc import Iterator, Mapping

from FeatureCrawl.model.entries import Run
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.measures import Coverage, counted, routes_opened, some
from FeatureCrawl.verdict.ratchet import Ratchet

_MOST_NAMED = 20


def under_floors(run: Run, ratchet: Ratchet, covered: tuple[Coverage, ...]) -> Iterator[str]:
    mend = f"find what was lost, or change {files.INVENTORY} on purpose."
    opened = routes_opened(run)
    for row in covered:
        who = f"The persona '{row.persona}'" if row.persona else "The run"
        gone = sorted(_routes_of(row.persona, ratchet.inventory.routes) - _routes_of(row.persona, opened))
        went = f" No longer opened: {some(gone, _MOST_NAMED)}." if gone else ""
        if row.persona and not row.pages:
            yield f"{who} walked no page, unlike before, and so is under its floor: {mend}{went}"
            continue
        if row.pages < row.floors.page_floor:
            fewer = f"Less was seen than before. {who} walked {counted(row.pages, 'page')}"
            yield f"{fewer}, under the floor of {row.floors.page_floor}: {mend}{went}"
            went = ""
        if row.checks < row.floors.check_floor:
            fewer = f"Less was checked than before. {who} ran {counted(row.checks, 'check')}"
            yield f"{fewer}, under the floor of {row.floors.check_floor}: {mend}{went}"


def _routes_of(persona: str, routes: Mapping[str, tuple[str, ...]]) -> set[str]:
    """With no persona, those of all."""
    return {route for name, of_persona in routes.items() if persona in ("", name) for route in of_persona}
