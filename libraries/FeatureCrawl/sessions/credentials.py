"""What makes a browser context a persona's: cookies, storage, and the headers that its pages send."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.config import Config
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.observation import Exchange, Request, Site, parse_json
from FeatureCrawl.model.parts import NAMES_A_CREDENTIAL, says_what_is_meant
from FeatureCrawl.model.redaction import keep_secret, secret_from_env
from FeatureCrawl.model.urls import path_of
from FeatureCrawl.net.cookies import Cookie
from FeatureCrawl.sessions.tokens import NAMES_A_CSRF_TOKEN, carried, with_csrf_token

SET_BY_THE_BROWSER = re.compile(
    r"cookie|host|content-length|connection|accept-encoding|if-(?:none-match|modified-since|range)|sec-.*"
)
# Long, unbroken and not a word: what a session id or a token looks like.
_LOOKS_SECRET = re.compile(r"(?=.*\d)[\w+/=.%:|~-]{12,}|[\w+/=.%:|~-]{24,}")
_TOKEN = re.compile(r"(?=[a-zA-Z_-]{0,80}\d)[\w-]{12,}|[\w-]{24,}")


def standing_headers(config: Config, persona: Persona, password: str = "") -> dict[str, str]:
    """The headers that the config adds to each request to the application's origin."""
    variables = {**config.app.headers_env, **persona.headers_env}
    headers = {
        header.lower(): secret_from_env(variable, f"the header {header}") for header, variable in variables.items()
    }
    pair = f"{persona.username}:{password}" if persona.basic_auth else ""
    if not pair and config.app.basic_auth_env:
        pair = secret_from_env(config.app.basic_auth_env, "user:password")
    if pair:
        keep_secret(pair.partition(":")[2], encoded := base64.b64encode(pair.encode()).decode())
        headers["authorization"] = f"Basic {encoded}"
    return headers


@dataclass
class Credentials:
    """`values` holds every token of the session by where it is kept; `headers`, those that its pages sent last.

    `carried` holds the last token in each carrier, also in one whose name does not say what it is.
    """

    values: dict[str, str] = field(default_factory=dict, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    carried: dict[str, str] = field(default_factory=dict, repr=False)
    paths: dict[str, set[str]] = field(default_factory=dict, repr=False)
    """Up to two paths whose address carried a parameter's token."""
    tenant: dict[str, str] = field(default_factory=dict)
    """The headers with an id that its pages sent last."""
    _examined: set[str] = field(default_factory=set, repr=False)

    def may_be_outdated(self, answers: Iterable[Exchange]) -> bool:
        """Whether these calls carried something like a token that no earlier call did."""
        found = set()
        for request in (answer.request for answer in answers):
            own = (value for name, value in request.headers.items() if name.startswith(("x-", "authorization")))
            found.update(_TOKEN.findall(" ".join([request.url, request.body, *own])))
        new = found - self._examined
        self._examined |= new
        return bool(new)

    def learn(self, answers: Iterable[Exchange], site: Site) -> None:
        for answer in answers:
            if not site.owns(answer.request.url):
                continue
            sent = {name: value for name, value in answer.request.headers.items() if NAMES_A_CREDENTIAL.search(name)}
            self.headers.update(sent)
            for name, value in answer.request.headers.items():
                self.tenant |= {name: value} if says_what_is_meant(name, "") else {}
            for carrier, token in carried(answer.request).items():
                if carrier.startswith("?") and f";{carrier[1:]}=" not in answer.request.url:
                    earlier = self.paths.get(carrier, set()) if self.carried.get(carrier) == token else set()
                    self.paths[carrier] = earlier if len(earlier) > 1 else earlier | {path_of(answer.request.url)}
                self.carried[carrier] = token
            cookies = (
                f"{answer.request.headers.get('cookie', '')};{answer.headers.get('set-cookie', '').partition(';')[0]}"
            )
            _keep(*(value.rpartition(" ")[2] for value in sent.values()), *re.findall(r"=([^;]+)", cookies))

    def collect(self, tab: Tab) -> None:
        """Read the cookies, the storage and the page's CSRF tokens."""
        try:
            stores = tab.storage.of_page()
        except PageTrouble:
            stores = {}
        stores["cookie"] = {cookie["name"]: unquote(cookie["value"]) for cookie in tab.storage.cookies()}
        for store, items in stores.items():
            for key, value in items.items():
                self.values.update(_flattened(f"{store} {key}", value))
        _keep(*self.values.values())

    def tokens(self) -> set[str]:
        """The values that could let someone in."""
        named = (
            value
            for key, value in self.values.items()
            if NAMES_A_CREDENTIAL.search(key) and not NAMES_A_CSRF_TOKEN.search(key)
        )
        sent = (value.rpartition(" ")[2] for name, value in self.headers.items() if not NAMES_A_CSRF_TOKEN.search(name))
        return {value for value in (*named, *sent) if _LOOKS_SECRET.fullmatch(value)}

    def secrets(self) -> dict[str, str]:
        """What the cookies, the page and the credentials in storage hold, by where it is kept."""
        places = (
            place for place in self.values if place.startswith(("cookie", "page")) or NAMES_A_CREDENTIAL.search(place)
        )
        return {place: self.values[place] for place in places if _LOOKS_SECRET.fullmatch(self.values[place])}

    def stores(self, cookies: Iterable[Cookie]) -> dict[str, str]:
        """`values` with these cookies, which are newer, and with the last token that each carrier was `sent` with."""
        kept = {place: value for place, value in self.values.items() if not place.startswith("cookie ")}
        sent = {f"sent {carrier}": token.rpartition(" ")[2] for carrier, token in self.carried.items()}
        return {f"cookie {cookie['name']}": unquote(cookie["value"]) for cookie in cookies} | kept | sent

    def on_a_write(self, request: Request, cookies: Iterable[Cookie]) -> Request:
        return with_csrf_token(self.on_a_call(request), self.stores(cookies))

    def on_a_call(self, request: Request) -> Request:
        """A request of our own making, with the tokens that this persona's pages put on their calls."""
        headers = {carrier: token for carrier, token in self.carried.items() if not carrier.startswith("?")}
        # A parameter that calls of several routes had in common is the session's.
        shared = [
            carrier for carrier, paths in self.paths.items() if len(paths) > 1 and f"{carrier[1:]}=" not in request.url
        ]
        query = "&".join(f"{carrier[1:]}={self.carried[carrier]}" for carrier in shared)
        url = f"{request.url}{'&' if '?' in request.url else '?'}{query}" if query else request.url
        return replace(request, url=url, headers={**self.tenant, **headers, **self.headers, **request.headers})


def _flattened(key: str, value: Any) -> dict[str, str]:
    """Storage often holds JSON with the token inside."""
    inner = parse_json(value) if isinstance(value, str) else value
    if isinstance(inner, dict):
        return {k: v for name, part in inner.items() for k, v in _flattened(f"{key}.{name}", part).items()}
    return {key: inner if isinstance(inner, str) else value} if isinstance(value, str) else {}


def _keep(*values: str) -> None:
    keep_secret(
        *(
            value
            for value in values
            if len(value) < 4000 and _LOOKS_SECRET.fullmatch(value) and not value.startswith(("/", "http"))
        )
    )
