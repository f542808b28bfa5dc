"""What was found against what was done. All that was found is either done or listed with its reason."""

from dataclasses import dataclass
from typing import get_args

from FeatureCrawl.model.coverage import Kind, Tally
from FeatureCrawl.model.entries import Run, Skipped

_DONE = {"routes": "opened", "controls": "pressed", "forms": "sent", "probes": "decided"}
_STATES = ("found", "left", "done")


@dataclass(frozen=True)
class Covered:
    """`left` holds each thing of this kind that was found and not done."""

    kind: Kind
    done: int
    left: tuple[Tally, ...]

    @property
    def found(self) -> int:
        return self.done + len(self.left)

    def __str__(self) -> str:
        if self.kind == "probes" and not self.done:
            return "no permission was tested"
        return f"{self.done:,} of {self.found:,} {self.kind} {_DONE[self.kind]}"


def covered(run: Run) -> tuple[Covered, ...]:
    probes = (
        Tally(
            "probes",
            one.persona,
            f"{one.check} {one.address}",
            "left" if one.outcome == "undecided" else "done",
            one.url,
            one.detail,
        )
        for one in run.access
    )
    in_order = sorted((*run.tallies, *probes), key=lambda one: _STATES.index(one.state))
    things = sorted({(one.kind, one.persona, one.name): one for one in in_order}.values(), key=lambda one: one.key)
    return tuple(
        Covered(
            kind,
            sum(one.kind == kind and one.state == "done" for one in things),
            tuple(one for one in things if one.kind == kind and one.state != "done"),
        )
        for kind in get_args(Kind)
    )


def as_skipped(left: Tally) -> Skipped:
    return Skipped(left.url, f"the {left.kind.removesuffix('s')} '{left.name}' of '{left.persona}': {left.reason}")
