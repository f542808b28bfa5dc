"""The ratchet's files in `engineering/`: their shapes, and writing them safely."""

import errno
import json
import os
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, NonNegativeInt, model_validator

from FeatureCrawl.config.base import Table
from FeatureCrawl.model.coverage import Depth
from FeatureCrawl.model.entries import Finding, TargetKind
from FeatureCrawl.model.errors import CrawlError, disk_full
from FeatureCrawl.model.text import visible

KNOWN = "known_findings.toml"
INVENTORY = "crawl_inventory.json"
BUDGET = "crawl_posture_budget.json"
ACCESS = "crawl_access.json"


def _well_formed(finding_id: str) -> str:
    if not re.fullmatch(r"([^:\n]+:){3}[^:\n].*", finding_id):
        raise ValueError(f"'{finding_id}' is not a finding's id; write it as persona:section:mode:check")
    return finding_id


class Listed(Table):
    """A finding that is tolerated."""

    id: Annotated[str, AfterValidator(_well_formed)]
    reason: str = ""
    expires: date | None = None
    """The last day on which it is tolerated."""
    match: str = ""
    """Text that the finding's detail must contain."""

    @model_validator(mode="after")
    def _has_reason(self) -> Self:
        if not self.reason:
            raise ValueError(f"'{self.id}' has no reason; add a reason that says why it is tolerated")
        return self

    def describes(self, finding: Finding) -> bool:
        return self.id == finding.id and self.match in finding.detail

    def expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today


class KnownFindings(Table):
    known: tuple[Listed, ...] = ()
    intermittent: tuple[Listed, ...] = ()

    @model_validator(mode="after")
    def _in_one_list(self) -> Self:
        if both := {entry.id for entry in self.known} & {entry.id for entry in self.intermittent}:
            raise ValueError(f"'{min(both)}' is both known and intermittent; keep it in one list")
        return self


class Floors(Table):
    page_floor: NonNegativeInt = 0
    check_floor: NonNegativeInt = 0


class Inventory(Floors):
    personas: dict[str, Floors] = {}  # noqa: RUF012
    journeys: tuple[str, ...] = ()
    automated_points: NonNegativeInt = 0
    reach: Depth = "menu"


class PostureBudget(Table):
    """A rule with no entry in `pages` is judged by its count alone."""

    budgets: dict[str, NonNegativeInt] = {}  # noqa: RUF012
    pages: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    axe: str = ""
    """The minor version of axe-core that these were measured with."""


class Refusal(Table):
    persona: str
    section: str
    check: str
    kind: TargetKind
    address: str


class Refusals(Table):
    refusals: tuple[Refusal, ...] = ()


def as_json(table: Table) -> str:
    return visible(json.dumps(table.model_dump(mode="json"), indent=2, sort_keys=True, ensure_ascii=False)) + "\n"


def write_files(folder: Path, texts: Mapping[str, str]) -> None:
    """Write every draft before replacing any file, so that a full disk or a kill leaves no file half written."""
    drafts = {name: folder / f".{name}.{os.getpid()}" for name in texts}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, draft in drafts.items():
                draft.write_text(texts[name], encoding="utf-8", errors="replace")
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise disk_full(folder) from None
        raise CrawlError(f"Cannot write to {folder} ({error.strerror}): make it a writable folder.") from None
