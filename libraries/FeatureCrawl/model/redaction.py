"""Keeping secrets out of every output. Each process registers the secrets that it handles."""

from __future__ import annotations

import html
import json
import os
import re
from typing import TYPE_CHECKING
from urllib.parse import quote, quote_plus

from FeatureCrawl.model.errors import CrawlError

if TYPE_CHECKING:
    from FeatureCrawl.config import Config

MASK = "***"
_SHORTEST = 4
_SHORTEST_IN_A_PATH = 16
_secrets: set[str] = set()


def keep_secret(*values: str) -> None:
    """Mask these values from now on, also where they are escaped for a URL, JSON or HTML."""
    for value in values:
        if len(value) >= _SHORTEST:
            _secrets.update(
                {value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1], html.escape(value)}
            )


def keep_secrets_of(config: Config) -> None:
    """Mask every secret that the config names from the start, whether or not this process comes to use it."""
    variables = [config.app.basic_auth_env, config.browser.remote_env, *config.app.headers_env.values()]
    for persona in config.personas.values():
        variables += [persona.password_env, persona.totp_env, *persona.headers_env.values()]
    keep_secret(*(os.environ.get(variable, "") for variable in variables if variable))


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
    return text


def redact_url(url: str) -> str:
    """Mask an address's parameter values. A short secret stays in the path: a password "admin" is not `/admin/`."""
    return re.sub(r"(?<==)[^&#;]+", lambda value: redact(value[0]), redact(url, _SHORTEST_IN_A_PATH))
