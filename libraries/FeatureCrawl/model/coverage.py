"""How much of the application a run used."""

from dataclasses import dataclass
from typing import Literal

Depth = Literal["menu", "controls", "writes"]
"""The values of `walk.reach`."""
DEPTHS: tuple[Depth, ...] = ("menu", "controls", "writes")
Kind = Literal["routes", "controls", "forms", "probes"]


@dataclass(frozen=True)
class Tally:
    """A route, control, form or probe of a persona. Each has up to three entries, and the last of these states holds.

    `reason` says why it is not done: for `found`, unless another entry says more.
    """

    kind: Kind
    persona: str
    name: str
    state: Literal["found", "left", "done"]
    url: str = ""
    reason: str = ""

    @property
    def key(self) -> str:
        return f"{self.kind} {self.persona} {self.name} {self.state}"
