"""Masking the credentials in every field of an entry, whichever fields it has."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from FeatureCrawl.model.entries import Fingerprint, WrittenTestRan
from FeatureCrawl.model.redaction import redact, redact_url

T = TypeVar("T")

_PROSE = frozenset({"detail", "evidence", "passage", "title", "reason", "message", "steps", "html", "text", "stopped"})
"""In these even a password that is a common word is masked. Every other field is taken for a name or an address."""
_OURS = frozenset(
    {"persona", "personas", "owner", "by", "copy_for", "config", "source", "screenshot", "file", "digest", "digests"}
)
"""These never come from the application."""


def masked(value: T, field: str = "") -> T:
    result: Any = value
    if field in _OURS or isinstance(value, Fingerprint | WrittenTestRan):
        return value
    if isinstance(value, str):
        result = redact(value) if field in _PROSE else redact_url(value)
    elif isinstance(value, tuple | list):
        result = type(value)(masked(item, field) for item in value)
    elif isinstance(value, dict):
        result = {name: masked(item, name) for name, item in value.items()}
    elif is_dataclass(value) and not isinstance(value, type):
        parts = {part.name: getattr(value, part.name) for part in fields(value)}
        if (new := masked(parts)) != parts:
            result = replace(value, **new)
    return result  # type: ignore[no-any-return]
