"""The tokens that a request carries in its headers and its address, and finding another persona's for them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import address_tokens

NAMES_A_CREDENTIAL = re.compile(r"auth|token|[cx]srf|sess|jwt|api-?key|nonce|credential|secret|^sid$", re.I)
_STANDARD = re.compile(r"accept.*|content-.*|cookie|host|origin|referer|user-agent|if-.*|range|sec-.*|hx-.*|turbo-.*")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:|~-]{8,}")
_CONTEXT = 24


def carried(request: Request) -> dict[str, str]:
    """Each token by its carrier: a header's name, or `?` and a parameter's name."""
    headers = {
        name: value
        for name, value in request.headers.items()
        if NAMES_A_CREDENTIAL.search(name)
        or (not _STANDARD.fullmatch(name) and _RANDOM.fullmatch(value) and not value.startswith(("/", "http")))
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


def counterpart(token: str, theirs: Iterable[str], mine: Iterable[str]) -> str:
    """What stands in one persona's documents where the other's have this token, or ""."""
    mine = list(mine)
    for text in theirs if len(token) >= 8 else ():
        if (start := text.find(token)) > 0:
            before = re.escape(text[max(0, start - _CONTEXT) : start])
            if found := next(filter(None, (re.search(rf"{before}([\w+/=.%:|~-]{{8,}})", one) for one in mine)), None):
                return found[1]
    return ""
