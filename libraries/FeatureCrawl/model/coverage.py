"""How much of the application a run used."""

from dataclasses import dataclass
from typing import Literal

Depth = Literal["menu", "browse", "controls", "writes"]
"""The values of `walk.reach`."""
DEPTHS: tuple[Depth, ...] = ("menu", "browse", "controls", "writes")
Kind = Literal["routes", "controls", "forms", "probes"]

NOT_KNOWN_TO_READ = "nothing shows that it only reads"
"""Why the reach `browse` leaves a link or a control alone."""
ACTED = "it answered as an action does, and is not sent again"
CHANGED_THE_LOGIN = "it changed who or where the persona is, and is not sent again"


@dataclass(frozen=True)
class Countable:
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
