"""The parts of `crawl_report.json` that are read back."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from FeatureCrawl.model.coverage import Depth


class _Saved(BaseModel):
    model_config = ConfigDict(defer_build=True)


class SavedFinding(_Saved):
    id: str
    detail: str = ""
    details: tuple[str, ...] = ()
    cause: str = ""
    causes: tuple[str, ...] = ()
    url: str = ""
    question: bool = False

    @property
    def persona(self) -> str:
        return self.id.partition(":")[0]


class SavedCause(_Saved):
    cause: str


class SavedAccess(_Saved):
    persona: str
    url: str
    check: str
    outcome: str
    section: str = ""
    kind: str = ""
    address: str = ""


class SavedReach(_Saved):
    persona: str
    kind: str
    target: str
    read_only: bool = False


class SavedWork(_Saved):
    persona: str
    section: str


class SavedCoverage(_Saved):
    reach: Depth = "menu"


class SavedReport(_Saved):
    """The parts of a written report that are compared between runs."""

    format: Literal[1]
    verdict: str
    partial: bool = False
    findings: tuple[SavedFinding, ...] = ()
    causes: tuple[SavedCause, ...] = ()
    access: tuple[SavedAccess, ...] = ()
    reach: tuple[SavedReach, ...] = ()
    red_work: tuple[SavedWork, ...] = ()
    failed_work: tuple[str, ...] = ()
    durations: dict[str, float] = {}
    fingerprints: frozenset[str] = frozenset()
    coverage: SavedCoverage = SavedCoverage()
    audit: bool = False
