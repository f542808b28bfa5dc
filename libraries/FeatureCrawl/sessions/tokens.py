"""The tokens that a request carries in its headers and its address."""

import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import NAMES_A_CREDENTIAL, says_what_is_meant
from FeatureCrawl.model.urls import address_tokens

NAMES_A_CSRF_TOKEN = re.compile(r"[cx]srf|authenticity|verification|(?:^|[=$.?\[])_token\]?$|nonce", re.I)
_STANDARD = re.compile(r"accept.*|content-.*|cookie|host|origin|referer|user-agent|if-.*|range|sec-.*|hx-.*|turbo-.*")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:|~-]{8,}")
_UNBROKEN = re.compile(r"[\w+/=.%:|~-]{8,}")
_CSRF_HEADERS = ("x-csrf-token", "x-csrftoken", "requestverificationtoken")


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


def could_be_a_token(value: str) -> bool:
    """A page may also give the name of a token's header or field, as in `X-CSRF-TOKEN`."""
    is_a_name = re.fullmatch(r"[A-Za-z_-]+", value) and (NAMES_A_CSRF_TOKEN.search(value) or "token" in value.lower())
    return bool(_UNBROKEN.fullmatch(value)) and not is_a_name and not value.startswith(("http:", "https:"))


def csrf_token_in(stores: Mapping[str, str]) -> str:
    """`stores` holds what a login keeps, under such names as `cookie XSRF-TOKEN` and `page csrf-token`.

    Laravel's cookie is encrypted, and good only in its own header. ASP.NET's cookie is never the token.
    """
    tokens = _csrf_tokens(stores)
    kinds = ("page ", "cookie .*csrf", "local |session ", "sent ", "cookie xsrf")
    return next((tokens[place] for kind in kinds for place in tokens if re.match(kind, place, re.I)), "")


def with_csrf_token(request: Request, stores: Mapping[str, str]) -> Request:
    """A write of our own making, with the login's CSRF token wherever its framework looks for it."""
    tokens, token = _csrf_tokens(stores), csrf_token_in(stores)
    on_the_page = {place.removeprefix("page "): value for place, value in tokens.items() if place.startswith("page ")}
    is_only_a_cookie = token == tokens.get("cookie XSRF-TOKEN") and not on_the_page
    headers = dict.fromkeys(_CSRF_HEADERS, "" if is_only_a_cookie else token)
    headers["x-xsrf-token"] = tokens.get("cookie XSRF-TOKEN", token)
    if "page _csrf_header" in stores:
        headers[stores["page _csrf_header"].lower()] = token
    request = carrying(request, {name: value for name, value in headers.items() if name not in request.headers})
    if "urlencoded" not in request.headers.get("content-type", ""):
        return request
    fields = {
        stores.get("page csrf-param", name) if "-" in name else name: value for name, value in on_the_page.items()
    }
    missing = {name: value for name, value in fields.items() if name not in dict(parse_qsl(request.body))}
    return replace(request, body="&".join(filter(None, [request.body, urlencode(missing)])))


def _csrf_tokens(stores: Mapping[str, str]) -> dict[str, str]:
    named = (place for place in stores if NAMES_A_CSRF_TOKEN.search(place.partition(" ")[2]))
    return {place: stores[place] for place in named if could_be_a_token(stores[place])}


def _holds_a_token(header: str, value: str) -> bool:
    is_random = _RANDOM.fullmatch(value) and not value.startswith(("/", "http"))
    return bool(is_random) and not (_STANDARD.fullmatch(header) or says_what_is_meant(header, value))
