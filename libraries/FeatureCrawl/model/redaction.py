"""Keeping credentials out of every output: those that a process of the run has named, and those that look like one."""

import html
import json
import os
import re
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import quote, quote_plus

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.key_shapes import MASK, mask_by_shape
from FeatureCrawl.model.learned import Learned
from FeatureCrawl.model.randomness import looks_random

__all__ = [
    "MASK",
    "keep_readable",
    "keep_secret",
    "known_readable",
    "known_secrets",
    "looks_random",
    "redact",
    "redact_url",
    "secret_from_env",
    "share_through",
    "unmistakable_secrets",
]

_SHORTEST = 4
_LONGEST_REMEMBERED = 2000
_known: dict[str, set[str]] = {"secret": set(), "readable": set()}
_shared: Learned | None = None


def keep_secret(*values: str) -> None:
    """Mask these values from now on, also where they are escaped for a URL, JSON or HTML."""
    _keep("secret", [value for value in values if len(value) >= _SHORTEST])


def keep_readable(*values: str) -> None:
    """These values name records, however random they look. Say so before recording them. A secret stays masked."""
    _keep("readable", [value for value in values if len(value) >= _SHORTEST])


def share_through(private: Path) -> None:
    """From now on, learn what the run's other processes learn, and tell them."""
    global _shared
    _shared = Learned(private)
    _catch_up()


def known_readable() -> list[str]:
    """Those that could otherwise be taken for a key."""
    _catch_up()
    return [value for value in _known["readable"] if mask_by_shape(f"?token={value}").endswith(MASK)]


def known_secrets() -> list[str]:
    """Each in every spelling. Longest first, so that one that holds another is masked whole."""
    _catch_up()
    return _spellings()


def unmistakable_secrets() -> list[str]:
    """Those that cannot be a word of an address or a name: a password "admin" is not `/admin/`."""
    _catch_up()
    return _unmistakable()


def secret_from_env(variable: str, needed_for: str) -> str:
    if not (value := os.environ.get(variable)):
        raise CrawlError(f"The environment variable {variable} is not set: set it to {needed_for}.")
    keep_secret(value)
    return value


def redact(text: str) -> str:
    """Mask any text."""
    _catch_up()
    return _masked(text, False) if len(text) > _LONGEST_REMEMBERED else _masked_once(text, False)


def redact_url(url: str) -> str:
    """Mask an address or a name. A secret that could be a word is masked only as a parameter's value."""
    _catch_up()
    return _masked(url, True) if len(url) > _LONGEST_REMEMBERED else _masked_once(url, True)


def _masked(text: str, is_name: bool) -> str:
    if is_name:
        text = _without(_unmistakable(), text)
        text = re.sub(r"(?<==)[^&#;]+", lambda value: _without(_spellings(), value[0]), text)
    else:
        text = _without(_spellings(), text)
    return mask_by_shape(text, _known["readable"])


_masked_once = lru_cache(maxsize=16384)(_masked)


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


@cache
def _spellings() -> list[str]:
    spellings = set[str]().union(*map(_spellings_of, _known["secret"]))
    return sorted(sorted(spellings), key=len, reverse=True)


@cache
def _spellings_of(secret: str) -> set[str]:
    in_url = quote(secret, safe="", errors="replace")
    in_markup = {html.escape(secret), html.escape(secret, quote=False), json.dumps(secret)[1:-1]}
    return {secret, in_url, quote(in_url), quote_plus(secret, errors="replace"), *in_markup}


@cache
def _unmistakable() -> list[str]:
    return [secret for secret in _spellings() if len(secret) >= 16 or looks_random(secret)]


def _keep(kind: str, values: list[str]) -> None:
    if (news := _learn(kind, values)) and _shared:
        _shared.tell(kind, news)


def _catch_up() -> None:
    for kind, value in _shared.news() if _shared else ():
        _learn(kind, [value])


def _learn(kind: str, values: list[str]) -> list[str]:
    news = [value for value in values if value not in _known[kind]]
    if news:
        _known[kind].update(news)
        _masked_once.cache_clear()
    if news and kind == "secret":
        _spellings.cache_clear()
        _unmistakable.cache_clear()
    return news
