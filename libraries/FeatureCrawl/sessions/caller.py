"""Sending reads as a persona outside the browser, with their own cookies and credentials and nobody else's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from FeatureCrawl.model.observation import Exchange, Observation, Request
from FeatureCrawl.model.parts import parts_of, with_keys, with_part
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import origin
from FeatureCrawl.net.client import Client
from FeatureCrawl.net.cookies import cookie_header
from FeatureCrawl.sessions.credentials import SET_BY_THE_BROWSER, Credentials
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.tokens import carried, carrying

_AS_A_BROWSER = ("user-agent", "accept-language")
_ANY_ANSWER = "text/html,application/json;q=0.9,*/*;q=0.8"
_OF_THE_SENDER = ("user-agent", "accept-language", "referer", "origin")
_CONTEXT = 24
_STORED, _WRITTEN = "stored ", "after "


@dataclass(frozen=True)
class Keyless:
    """A request with a mark in the place of each credential. `key_sources` says where a page finds its own."""

    request: Request
    keys: dict[str, str]
    key_sources: dict[str, str]


def without_keys(request: Request, credentials: Credentials, documents: Sequence[str]) -> Keyless:
    """`documents` are what the request's page had received."""
    stored = {value: place for place, value in credentials.secrets().items()}
    headers = {
        name: value
        for name, value in request.headers.items()
        if not SET_BY_THE_BROWSER.fullmatch(name) and name not in _OF_THE_SENDER
    }
    request = replace(request, headers=headers)
    keys = {name if name[0] == "?" else f"@{name}": value for name, value in carried(request).items()}
    keys |= {name: value for name, value in parts_of(request).items() if value in stored and name[0] not in "/#@"}
    key_sources = {}
    for name, value in keys.items():
        request = with_part(request, name, KEY)
        prefix, space, token = value.rpartition(" ")
        if token in stored:
            key_sources[name] = f"{_STORED}{prefix}{space}\n{stored[token]}"
        elif before := _text_before(token, documents):
            key_sources[name] = f"{_WRITTEN}{prefix}{space}\n{before}"
    return Keyless(request, keys, key_sources)


def documents_of(*pages: Observation) -> list[str]:
    """Where a page can have its tokens from."""
    return [answer.text for seen in pages for answer in seen.exchanges if answer.top or answer.is_api]


@dataclass(frozen=True)
class Caller:
    session: Session
    client: Client

    def own_keys(self, seen: Mapping[str, str], key_sources: Mapping[str, str]) -> dict[str, str]:
        """The credentials of this very login, where they can be found. Others stay as they were `seen`."""
        credentials = self.session.credentials
        found = {name: key for name, source in key_sources.items() if (key := self._key_at(source))}
        sent = {name if name[0] == "?" else f"@{name}": key for name, key in credentials.carried.items()}
        return {**seen, **sent, **found}

    def send(self, requests: Sequence[Request], keys: Mapping[str, str], bare: bool = False) -> list[Exchange | None]:
        """None stands for no answer, for another's server, and for an address that needs a key which they lack.

        `bare` leaves out each token but `Authorization`.
        """
        cookies = self.session.tab.storage.cookies()
        own = [self._as_own(request, keys, bare) for request in requests]
        sent = [replace(ask, headers={**ask.headers, **cookie_header(cookies, ask.url)}) for ask in own if ask]
        answers = iter(self.client.send_each(sent))
        return [next(answers) if request else None for request in own]

    def as_a_stranger(self, request: Request) -> Exchange | None:
        bare = carrying(with_keys(request, {}) or request, dict.fromkeys(carried(request), ""))
        return self.client.send_each([replace(bare, headers={"accept": _ANY_ANSWER, **bare.headers})])[0]

    def _as_own(self, request: Request, keys: Mapping[str, str], bare: bool) -> Request | None:
        session = self.session
        if bare:
            keys = {name: key for name, key in keys.items() if name == "@authorization" or name[0] == "/"}
        if not session.signs.site.owns(request.url) or not (own := with_keys(request, keys)):
            return None
        if not request.headers and not bare:
            own = session.credentials.on_a_call(own)
        home = session.home.document
        usual = {name: home.request.headers[name] for name in _AS_A_BROWSER if home and name in home.request.headers}
        standing = session.tab.headers if origin(own.url) == session.signs.site.origins[0] else {}
        headers = {"accept": _ANY_ANSWER, **usual, **own.headers, **standing}
        return replace(own, url=session.in_address.as_mine(own.url), headers=headers)

    def _key_at(self, source: str) -> str:
        where, _, what = source.partition("\n")
        if where.startswith(_STORED):
            key = self.session.credentials.values.get(what, "")
            return key and where.removeprefix(_STORED) + key
        found = (
            re.search(rf"{re.escape(what)}([\w+/=.%:|~-]{{8,}})", text) for text in documents_of(self.session.home)
        )
        return next((where.removeprefix(_WRITTEN) + match[1] for match in found if match), "")


def _text_before(token: str, documents: Iterable[str]) -> str:
    starts = ((text, text.find(token)) for text in documents if len(token) >= 8)
    return next((text[max(0, start - _CONTEXT) : start] for text, start in starts if start > 0), "")
