"""Keeping secrets out of every output. Each process registers the secrets that it handles."""

import html
import json
import os
import re
from urllib.parse import quote, quote_plus

from FeatureCrawl.model.errors import CrawlError

MASK = "***"
_SHORTEST = 4
_SHORTEST_IN_A_PATH = 16
_secrets: set[str] = set()
# A worker may meet an address that holds the session, or a token, of another worker.
_SESSION_IN_AN_ADDRESS = re.compile(r"([;?&](?:\w*sess(?:ion)?_?id|sid|\w*tok(?:en)?|\w*csrf\w*)=)[\w.!%-]{16,}", re.I)


def keep_secret(*values: str) -> None:
    """Mask these values from now on, also where they are escaped for a URL, JSON or HTML."""
    for value in values:
        if len(value) >= _SHORTEST:
            _secrets.update(
                {value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1], html.escape(value)}
            )


def known_secrets() -> list[str]:
    """Longest first, so that one that holds another is masked whole."""
    return sorted(_secrets, key=len, reverse=True)


def secret_from_env(variable: str, needed_for: str) -> str:
    if not (value := os.environ.get(variable)):
        raise CrawlError(f"The environment variable {variable} is not set: set it to {needed_for}.")
    keep_secret(value)
    return value


def redact(text: str, shortest: int = _SHORTEST) -> str:
    for secret in known_secrets():
        if len(secret) >= shortest:
            text = text.replace(secret, MASK)
    return _SESSION_IN_AN_ADDRESS.sub(rf"\1{MASK}", text)


def redact_url(url: str) -> str:
    """Mask an address's parameter values. A short secret stays in the path: a password "admin" is not `/admin/`."""
    return re.sub(r"(?<==)[^&#;]+", lambda value: redact(value[0]), redact(url, _SHORTEST_IN_A_PATH))
