"""What was found against what was done. All that was found is either done or listed with its reason."""

from dataclasses import dataclass
from typing import get_args

from FeatureCrawl.model.coverage import Countable, Kind
from FeatureCrawl.model.entries import Access, Run, Skipped

_DONE = {"routes": "opened", "controls": "pressed", "forms": "sent", "probes": "decided"}
_STATES = ("found", "left", "done")


@dataclass(frozen=True)
class Covered:
    """`left` holds each thing of this kind that was found and not done. `why_none` is for when none was found."""

    kind: Kind
    done: int
    left: tuple[Countable, ...]
    verb: str
    why_none: str

    @property
    def found(self) -> int:
        return self.done + len(self.left)

    def __str__(self) -> str:
        if self.kind == "probes" and not self.done:
            return "no permission was tested"
        if not self.found:
            return f"no {self.kind} were {self.why_none}"
        return f"{self.done:,} of {self.found:,} {self.kind} {self.verb}"


def covered(run: Run, stopped: bool = False) -> tuple[Covered, ...]:
    """If the run was `stopped`, finding none says nothing of the application."""
    in_order = sorted((*run.countables, *map(_as_countable, run.access)), key=lambda thing: _STATES.index(thing.state))
    latest = {(thing.kind, thing.persona, thing.name): thing for thing in in_order}
    result = []
    for kind in get_args(Kind):
        things = sorted((thing for thing in latest.values() if thing.kind == kind), key=lambda thing: thing.key)
        left = tuple(thing for thing in things if thing.state != "done")
        verb = "used to search" if kind == "forms" and run.about.reach != "writes" else _DONE[kind]
        result.append(Covered(kind, len(things) - len(left), left, verb, _why_none(run, kind, stopped)))
    return tuple(result)


def as_skipped(left: Countable) -> Skipped:
    return Skipped(left.url, f"the {left.kind.removesuffix('s')} '{left.name}' of '{left.persona}': {left.reason}")


def _as_countable(probe: Access) -> Countable:
    name = f"{probe.check} {probe.address}"
    if probe.outcome == "undecided":
        return Countable("probes", probe.persona, name, "left", probe.url, probe.detail)
    return Countable("probes", probe.persona, name, "done", probe.url, probe.detail)


def _why_none(run: Run, kind: Kind, stopped: bool) -> str:
    if stopped:
        return "counted yet"
    only_the_menu = run.about.reach == "menu" and kind != "routes"
    return "sought" if only_the_menu or not run.pages else "found"
