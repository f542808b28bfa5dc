"""A test point, and its state in one run."""

from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal["verified", "failing", "not run", "manual", "gap"]


@dataclass(frozen=True)
class Point:
    """A row of the checklist. `gap` is what the checklist's own list of known gaps says of it."""

    id: str
    text: str
    component: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    gap: str = ""


@dataclass(frozen=True)
class PointState:
    """`mutants` have shown that its test can fail. `problem` says why it turns a full run red."""

    point: Point
    state: State
    evidence: tuple[str, ...] = ()
    note: str = ""
    automated: bool = False
    mutants: tuple[str, ...] = ()
    problem: str = ""

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.point.id,
            "state": self.state,
            "component": self.point.component,
            "point": self.point.text,
            "columns": self.point.columns,
            "evidence": self.evidence,
            "note": self.note,
            "automated": self.automated,
            "canFail": bool(self.mutants),
            "mutants": self.mutants,
            "problem": self.problem,
        }
