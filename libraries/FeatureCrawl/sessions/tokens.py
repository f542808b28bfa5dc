"""The tokens that a request carries in its headers and its address."""

import re
from collections.abc import Mapping
from dataclasses import replace

from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import NAMES_A_CREDENTIAL, says_what_is_meant
from FeatureCrawl.model.urls import address_tokens

_STANDARD = re.compile(r"accept.*|content-.*|cookie|host|origin|referer|user-agent|if-.*|range|sec-.*|hx-.*|turbo-.*")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:|~-]{8,}")


def carried(request: Request) -> dict[str, str]:
    """Each token by its carrier: a header's name, or `?` and a parameter's name."""
    headers = {
        name: value
        for name, value in request.headers.items()
        if NAMES_A_CREDENTIAL.search(name) or _holds_a_token(name, value)
    }
    return headers | {f"?{name}": value for name, value in address_tokens(request.url).items()}


def carrying(request: Request, tokens: Mapping[str, str]) -> Request:
    """The request with other tokens in these carriers. An empty one takes its carrier out."""
    url, headers = request.url, dict(request.headers)
    for carrier, token in tokens.items():
        if not carrier.startswith("?"):
            headers[carrier] = token
        elif old := re.search(rf"([?&;])({re.escape(carrier[1:])}=)[^&#;?]*(&?)", url):
            new = old[1] + old[2] + token + old[3] if token else old[1] if old[3] else ""
            url = url[: old.start()] + new + url[old.end() :]
    return replace(request, url=url, headers={name: value for name, value in headers.items() if value})


def _holds_a_token(header: str, value: str) -> bool:
    is_random = _RANDOM.fullmatch(value) and not value.startswith(("/", "http"))
    return bool(is_random) and not (_STANDARD.fullmatch(header) or says_what_is_meant(header, value))
