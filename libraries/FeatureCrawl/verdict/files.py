"""The ratchet's files in `engineering/`: their shapes, and writing them safely."""

import errno
import json
import os
import re
import shutil
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from FeatureCrawl.config.base import Table
from FeatureCrawl.model.coverage import Depth
from FeatureCrawl.model.entries import Finding, SavedRequest, TargetKind
from FeatureCrawl.model.errors import CrawlError, disk_full
from FeatureCrawl.model.redaction import MASK, redact_url
from FeatureCrawl.model.text import visible
from FeatureCrawl.verdict.causes import canary_in, cause_of, without_page_text

KNOWN = "known_findings.toml"
INVENTORY = "crawl_inventory.json"
BUDGET = "crawl_posture_budget.json"
ACCESS = "crawl_access.json"


def _well_formed(finding_id: str) -> str:
    if not re.fullmatch(r"([^:\n]+:){3}[^:\n].*", finding_id):
        raise ValueError(f"'{finding_id}' is not a finding's id; write it as persona:section:mode:check")
    return finding_id


FindingId = Annotated[str, AfterValidator(_well_formed)]


_A_PROBE = re.compile(r"(?P<page>/\S*): \S|(?P<call>[A-Z]+ /.*?) (?:answered \d+: .*|serves what .*), such as ")


class Listed(Table):
    """A finding, or all findings of a cause, that are tolerated. Each key that is given must fit."""

    id: FindingId = ""
    cause: str = ""
    reason: str = ""
    expires: date | None = None
    """The last day on which it is tolerated."""
    match: str = ""
    """Text that the finding's detail must contain. `***` stands for any text."""
    personas: tuple[str, ...] | None = None
    canaries: tuple[str, ...] | None = None
    """The `never_sees` texts that may leak."""
    seen_at: FindingId = ""
    """A finding of the cause. While that one cannot be checked, the entry is not stale."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.name:
            raise ValueError("the entry names nothing; give it an id or a cause")
        if not self.reason:
            raise ValueError(f"'{self.name}' has no reason; add a reason that says why it is tolerated")
        return self

    @property
    def name(self) -> str:
        return self.id or self.cause

    def names(self, finding: Finding) -> bool:
        return finding.id in spellings(self.id) if self.id else self._has_cause_of(finding)

    def why_not(self, finding: Finding) -> str:
        """Why it does not tolerate a finding that it names, or ""."""
        if self.cause and not self._has_cause_of(finding):
            return f"Its entry tolerates only the cause '{redact_url(self.cause)}'."
        if not _holds_in_order(finding.detail, redact_url(self._match_for(finding)).split(MASK)):
            return f"Its entry tolerates only a detail that holds '{redact_url(self.match)}'."
        if self.personas is not None and finding.persona not in self.personas:
            return f"Its entry tolerates it only for {', '.join(self.personas) or 'nobody'}."
        if self.canaries is not None and canary_in(finding) not in ("", *self.canaries):
            return "Its entry tolerates only the leak of other texts."
        return ""

    def expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today

    def _match_for(self, finding: Finding) -> str:
        """A probe is known by its request. The words for what it got, and the sample, differ between releases."""
        found = _A_PROBE.match(self.match) if finding.mode == "oracle" and finding.check != "leak" else None
        return f"{found['page'] or found['call']} answered" if found else self.match

    def _has_cause_of(self, finding: Finding) -> bool:
        return without_page_text(cause_of(finding)) in map(without_page_text, spellings(self.cause))


def spellings(saved: str) -> tuple[str, str]:
    """A name in these files may hold a key, which a run masks."""
    return saved, redact_url(saved)


def _holds_in_order(text: str, parts: list[str]) -> bool:
    for part in filter(None, parts):
        _, found, text = text.partition(part)
        if not found:
            return False
    return True


class KnownFindings(Table):
    known: tuple[Listed, ...] = ()
    intermittent: tuple[Listed, ...] = ()

    @model_validator(mode="after")
    def _in_one_list(self) -> Self:
        if both := {entry.name for entry in self.known} & {entry.name for entry in self.intermittent}:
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
    routes: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """What each persona opened, so that a run under a floor can name what went."""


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
    requests: tuple[SavedRequest, ...] = Field(default=(), exclude_if=lambda requests: not requests)
    """Of a route, those that were refused."""

    @property
    def key(self) -> tuple[str, ...]:
        return self.persona, self.section, self.check, self.kind, self.address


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
                if (folder / name).is_file():
                    shutil.copymode(folder / name, draft)
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise disk_full(folder) from None
        raise CrawlError(f"Cannot write to {folder} ({error.strerror}): make it a writable folder.") from None
