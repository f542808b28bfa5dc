"""Adopting findings into `known_findings.toml`, keeping what people wrote there."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import tomlkit

from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.entries import About, Finding
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.text import visible
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.causes import canary_in, is_about_rights
from FeatureCrawl.verdict.files import Listed
from FeatureCrawl.verdict.ratchet import load_ratchet

_ADVICE = re.compile(r"(?:, such as '|[;:] if that is meant).*")
_VOLATILE = re.compile(r"\w+://[^/\s]+|\b(?=[a-f-]*\d)[0-9a-f-]{8,}\b|\d+(?:[:.T-]\d+)+|\d{4,}|(?<=\S{80})\S+")


def match_for(detail: str) -> str:
    """A detail's first line, with `***` for what changes: an origin, a time, a long number, a token, a sample."""
    line = _ADVICE.sub("", detail.strip().partition("\n")[0])
    return re.sub(r"(?:\*{3})+", MASK, _VOLATILE.sub(MASK, line)).removeprefix(MASK).removesuffix(MASK).strip()


def choose(ids: Iterable[str], checks: Sequence[str], sections: Sequence[str]) -> tuple[str, ...]:
    """The ids of one of these checks in one of these sections. Naming none means any, and `http` takes `http:500`."""
    parts = {finding_id: finding_id.split(":", 3) for finding_id in ids}
    checks_of = {finding_id: {check, check.partition(":")[0]} for finding_id, (*_, check) in parts.items()}
    sections_of = {finding_id: {section} for finding_id, (_, section, *_) in parts.items()}
    chosen = list(parts)
    for what, wanted, names in (("check", checks, checks_of), ("section", sections, sections_of)):
        known = set[str]().union(*names.values())
        if unknown := [name for name in wanted if name not in known]:
            raise CrawlError(f"No finding has the {what} '{unknown[0]}'; {suggest(unknown[0], known)}")
        chosen = [finding_id for finding_id in chosen if not wanted or names[finding_id].intersection(wanted)]
    if (checks or sections) and not chosen:
        raise CrawlError("No finding has both that check and that section: leave one out.")
    return tuple(chosen)


def accept(
    engineering: Path,
    findings: Sequence[Finding],
    causes: Collection[str],
    reason: str,
    today: date,
    *,
    kind: str,
    expires: date | None,
) -> list[Listed]:
    """Add entries to the list `kind` for the findings that are not yet tolerated, and return them.

    Each of `causes` gets one entry. Every other finding gets its own, by id.
    """
    if not reason.strip():
        raise CrawlError("--reason is empty: say why these findings are tolerated.")
    if expires and expires < today:
        raise CrawlError(f"--expires {expires} is in the past: give a later date.")
    ratchet, path = load_ratchet(engineering), engineering / files.KNOWN
    other_list = {entry.name for entry in (ratchet.intermittent if kind == "known" else ratchet.known)}
    red = [finding for finding in findings if ratchet.status_of(finding, About(), today) == "red"]
    distinct = {Listed(**keys, reason=reason, expires=expires) for keys in _entries(red, causes)}
    new = sorted(distinct, key=lambda entry: (entry.name, entry.match, entry.cause))
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for entry in new:
        if entry.name in other_list:
            raise CrawlError(f"'{entry.name}' is already in the other list of {path}: change its entry there.")
        entries = document.setdefault(kind, tomlkit.aot())
        table = tomlkit.inline_table() if isinstance(entries, tomlkit.items.Array) else tomlkit.table()
        table.update({key: as_toml(value) for key, value in entry.model_dump().items() if value})
        # Inserting in order would part a comment from the entry below it.
        entries.append(table)
    if new:
        files.write_files(engineering, {files.KNOWN: tomlkit.dumps(document)})
    return new


def _entries(findings: list[Finding], causes: Collection[str]) -> Iterator[dict[str, Any]]:
    by_cause: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.cause in causes:
            by_cause[finding.cause].append(finding)
        else:
            # The detail of a leak need not give the status, and the cause does.
            cause = finding.cause if is_about_rights(finding) else ""
            yield {"id": finding.id, "match": match_for(finding.detail), "cause": cause}
    for cause, found in by_cause.items():
        keys: dict[str, Any] = {"cause": cause, "seen_at": min(finding.id for finding in found)}
        if any(map(is_about_rights, found)):
            keys["personas"] = sorted({finding.persona for finding in found})
            keys["canaries"] = sorted(set(map(canary_in, found)) - {""}) or None
        yield keys


def as_toml(value: Any) -> object:
    return tomlkit.value(visible(tomlkit.item(value).as_string()))
