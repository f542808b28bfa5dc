"""Adopting findings into `known_findings.toml`, keeping what people wrote there."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import tomlkit

from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.entries import About, Finding
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.text import visible
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.ratchet import load_ratchet

_LONGEST_MATCH = 160
_VOLATILE = re.compile(r"\w+://[^/\s]+|\b(?=[a-f-]*\d)[0-9a-f-]{8,}\b|\d[\d:.T-]{3,}|\*\*\*")


def match_for(detail: str) -> str:
    """The longest part of a detail's first line that holds no origin, time, long number or token: these change."""
    parts = _VOLATILE.split(detail.strip().partition("\n")[0])
    return max(parts, key=len)[:_LONGEST_MATCH].strip()


def choose(ids: Iterable[str], checks: Sequence[str], sections: Sequence[str]) -> tuple[str, ...]:
    """The ids of one of these checks in one of these sections. Naming none means any, and `http` takes `http:500`."""
    parts = {one: one.split(":", 3) for one in ids}
    checks_of = {one: {check, check.partition(":")[0]} for one, (*_, check) in parts.items()}
    sections_of = {one: {section} for one, (_, section, *_) in parts.items()}
    chosen = list(parts)
    for what, wanted, names in (("check", checks, checks_of), ("section", sections, sections_of)):
        known = set[str]().union(*names.values())
        if unknown := [name for name in wanted if name not in known]:
            raise CrawlError(f"No finding has the {what} '{unknown[0]}'; {suggest(unknown[0], known)}")
        chosen = [one for one in chosen if not wanted or names[one].intersection(wanted)]
    if (checks or sections) and not chosen:
        raise CrawlError("No finding has both that check and that section: leave one out.")
    return tuple(chosen)


def accept(
    engineering: Path, findings: Sequence[Finding], reason: str, today: date, *, kind: str, expires: date | None
) -> list[str]:
    """Add each finding that is not yet tolerated to the list `kind`, and return the ids that were added."""
    if not reason.strip():
        raise CrawlError("--reason is empty: say why these findings are tolerated.")
    if expires and expires < today:
        raise CrawlError(f"--expires {expires} is in the past: give a later date.")
    ratchet, path = load_ratchet(engineering), engineering / files.KNOWN
    other_list = {entry.id for entry in (ratchet.intermittent if kind == "known" else ratchet.known)}
    red = [finding for finding in findings if ratchet.status_of(finding, About(), today) == "red"]
    new = sorted({(finding.id, match_for(finding.detail)) for finding in red})
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for finding_id, match in new:
        if finding_id in other_list:
            raise CrawlError(f"'{finding_id}' is already in the other list of {path}: change its entry there.")
        entries = document.setdefault(kind, tomlkit.aot())
        fields = {"id": finding_id, "reason": reason.strip(), "match": match, "expires": expires}
        entry = tomlkit.inline_table() if isinstance(entries, tomlkit.items.Array) else tomlkit.table()
        entry.update({key: _written(value) for key, value in fields.items() if value})
        # Inserting in order would part a comment from the entry below it.
        entries.append(entry)
    if new:
        files.write_files(engineering, {files.KNOWN: tomlkit.dumps(document)})
    return sorted({finding_id for finding_id, _ in new})


def _written(value: str | date) -> object:
    return tomlkit.value(visible(tomlkit.item(value).as_string()))
