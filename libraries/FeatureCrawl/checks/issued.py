"""The one-time codes that an identity provider has just issued. A request that redeems one is part of a login."""

import html
import time
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

from FeatureCrawl.checks import reads
from FeatureCrawl.model.observation import Request, Site
from FeatureCrawl.model.urls import origin

LIFE_SECONDS = 60
SHORTEST_CODE = 8
# What OAuth, OpenID Connect, SAML, WS-Federation and CAS call it.
_FIELDS = ("code", "id_token", "SAMLResponse", "wresult", "ticket")


@dataclass
class IssuedCodes:
    """What one browser context was handed: by a redirect, or in a page that posts it on or sends it to its parent."""

    site: Site
    _handed: deque[tuple[float, str, str]] = field(default_factory=lambda: deque(maxlen=8))
    _spent: set[str] = field(default_factory=set)

    def note(self, url: str, location: str, body: str) -> None:
        """Take in a document's answer. On the application's own origin only an OAuth authorization issues codes."""
        if (
            origin(url) != self.site.origins[0]
            or {"response_type", "client_id"} <= parse_qs(urlsplit(url).query).keys()
        ):
            self._handed.append((time.monotonic(), origin(url), _compact(f"{unquote(location)},{html.unescape(body)}")))

    def redeems(self, request: Request, login_origins: Container[str]) -> bool:
        """Whether it posts such a code, for the first time, to the application or to the origin that issued it."""
        if reads.method_of(request) != "POST" or not self._handed:
            return False
        fields, *others = reads.items(request)
        if not isinstance(fields, dict) or any(other != fields for other in others):
            return False
        codes = {_compact(value) for name in _FIELDS if isinstance(value := fields.get(name), str)} - self._spent
        for when, issuer, text in self._handed:
            addressed = self.site.owns(request.url) or origin(request.url) == issuer
            fresh = issuer in login_origins and time.monotonic() - when < LIFE_SECONDS
            if addressed and fresh and any(len(code) >= SHORTEST_CODE and code in text for code in codes):
                self._spent |= codes
                return True
        return False


def _compact(text: str) -> str:
    return "".join(text.split())
