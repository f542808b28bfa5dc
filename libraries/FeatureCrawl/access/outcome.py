"""Whether a cell was served: does it hold what its owner got, or is it built like that and unlike a refusal?"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from FeatureCrawl.access.likeness import as_evidence, built_alike, evidence
from FeatureCrawl.access.table import Cell
from FeatureCrawl.model.observation import Texts
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import path_of

State = Literal["refused", "served", "open", "crash", "undecided", "left"]
"""An `open` cell holds nothing that is withheld. One that is `left` could not be tried."""

_ENOUGH_WORDING = {"prose": 0.5, "labels": 0.8}
_SMUGGLED = 0.5


@dataclass(frozen=True)
class Outcome:
    """`arrived` holds the owner's texts that came, and `tier` says whether they are values, prose or labels.

    What was `smuggled` came in a redirect or a refusal.
    """

    state: State
    detail: str = ""
    arrived: tuple[str, ...] = ()
    tier: str = ""
    smuggled: bool = False

    @property
    def proof(self) -> str:
        """The least that proves the point: a short text, in words where there is one."""
        return min(self.arrived, key=lambda text: (" " not in text, bool(re.search(r"\d", text)), len(text), text))[:80]


@dataclass(frozen=True)
class Usual:
    """What a persona gets anyway: `texts`, as evidence, and the `frame` that every page is built of.

    `refusals` holds the texts of answers that came for several requests which are not theirs.
    """

    texts: frozenset[str] = frozenset()
    frame: frozenset[str] = frozenset()
    refusals: frozenset[frozenset[str]] = frozenset()


def outcome_of(cell: Cell, control: Reading, usual: Usual) -> Outcome:
    """`control` is what the owner got."""
    if not (got := cell.reading):
        return Outcome("undecided", cell.doubt)
    echoes = evidence([*parts_of(cell.sent).values(), path_of(cell.sent.url)])

    def news(texts: Iterable[str]) -> set[str]:
        return {
            text for text in texts if (said := as_evidence(text)) and said not in usual.texts and said not in echoes
        }

    withheld = {"values": news(control.texts.values), "prose": news(control.texts.prose)}
    if cell.failure:
        return _smuggled(withheld, got.texts, cell.in_redirect) or _turned_away(cell, got)
    if got.location:
        return Outcome("served", arrived=(path_of(got.location),), tier="values")
    withheld["labels"] = news(control.texts.labels)
    received = evidence(got.texts.visible)
    alike = built_alike(got, control, usual.frame)
    for tier, texts in withheld.items():
        arrived = tuple(text for text in texts if as_evidence(text) in received)
        is_all_there_is = tier != "labels" or not (withheld["values"] or withheld["prose"])
        enough = arrived and len(arrived) >= _ENOUGH_WORDING.get(tier, 0) * len(texts)
        if enough and is_all_there_is and (tier == "values" or alike or not withheld["values"]):
            return Outcome("served", arrived=arrived, tier=tier)
    if got.cut:
        return Outcome("undecided", "its answer did not end")
    if alike and received not in usual.refusals:
        if not any(withheld.values()):
            return Outcome("open", "it holds nothing that they do not get anyway")
        is_a_translation = got.build == control.build and got.workings == control.workings and _same_sizes(got, control)
        if others := news(got.texts.visible if is_a_translation else got.texts.values if withheld["values"] else ()):
            return Outcome("served", arrived=tuple(others))
    return Outcome("refused", "what its owner received did not arrive")


def _same_sizes(first: Reading, second: Reading) -> bool:
    return len(first.texts.visible) == len(second.texts.visible) and len(first.texts.labels) > 2


def _smuggled(withheld: dict[str, set[str]], *bodies: Texts) -> Outcome | None:
    tier = "values" if withheld["values"] else "prose"
    received = evidence(text for body in bodies for text in body.visible)
    arrived = tuple(text for text in withheld[tier] if as_evidence(text) in received)
    enough = arrived and len(arrived) >= _SMUGGLED * len(withheld[tier])
    return Outcome("served", arrived=arrived, tier=tier, smuggled=True) if enough else None


def _turned_away(cell: Cell, got: Reading) -> Outcome:
    if got.status >= 500 and not got.refuses:
        return Outcome("crash", f"the server answered {got.status}")
    return Outcome("refused", cell.failure)
