"""A persona's login as writes need it: for requests outside the browser, with its own cookies and nobody else's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.discovery.sender import Sender
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.urls import origin
from FeatureCrawl.net.client import Unreachable
from FeatureCrawl.net.cookies import cookie_header, cookies_set_by
from FeatureCrawl.sessions.caller import Caller, documents_of, without_keys
from FeatureCrawl.sessions.credentials import SET_BY_THE_BROWSER
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.standing import Change


class Login(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def entrances(self) -> Sequence[str]:
        """The pages on which it is likely to be given a token."""

    def read(self, requests: Sequence[Request]) -> list[Exchange | None]:
        """Each has a mark in the place of any credential. Cookies that the answers set are kept."""

    def write(self, request: Request) -> Exchange | str:
        """The answer, or why none came. Cookies that it sets are dropped: no database puts those back."""

    def stores(self) -> dict[str, str]:
        """Its cookies and stored values, and the tokens that its pages hold or have sent, by where each is kept."""

    def as_a_call(self, request: Request) -> Request:
        """A request of our own making, with what its pages would put on it."""


class Logins(Protocol):
    revivals: Counter[str]
    """How often each persona's login has been found ended."""

    def of(self, persona: str) -> Login: ...

    def revive(self, persona: str) -> bool:
        """Log in again if the login has ended or become another's. Gives whether it had."""

    def renew(self, persona: str) -> None: ...

    def settle(self) -> None:
        """What the home pages show now is how each login stands."""

    def can_repeat(self, persona: str) -> bool:
        """Whether a second login can be made beside the first."""

    def second(self, persona: str) -> AbstractContextManager[Login | None]:
        """A fresh login, or None if the persona is not let in."""


@dataclass(frozen=True)
class BrowserLogin:
    """`keys` are the credentials that the walk saw in the persona's links."""

    session: Session
    sender: Sender
    keys: Mapping[str, str]
    mode: Mode

    @property
    def name(self) -> str:
        return self.session.name

    @property
    def entrances(self) -> Sequence[str]:
        login_page = "" if self.session.persona.logs_in else self.session.signs.login_page().url
        return [url for url in (self.session.home.url, login_page) if self.session.signs.site.owns(url)]

    def read(self, requests: Sequence[Request]) -> list[Exchange | None]:
        gate, caller = self.sender.visitor.rules, Caller(self.session, self.sender.client)
        allowed = [request for request in requests if gate.site.owns(request.url) and self._only_reads(request)]
        keys = caller.own_keys(self.keys, self.sender.key_sources)
        answers = dict(zip(map(id, allowed), caller.send(allowed, keys), strict=True))
        if len(requests) == 1 and (answer := answers.get(id(requests[0]))) and (cookies := cookies_set_by(answer)):
            self.session.tab.storage.add_cookies(cookies)
        return [answers.get(id(request)) for request in requests]

    def write(self, request: Request) -> Exchange | str:
        gate, tab = self.sender.visitor.rules, self.session.tab
        request = replace(request, url=self.session.in_address.as_mine(request.url))
        if not gate.site.owns(request.url):
            return "its origin is not in app.origins"
        if stop := gate.stops(request, self.mode):
            return stop.reason
        standing = tab.headers if origin(request.url) == gate.site.origins[0] else {}
        headers = {**request.headers, **standing, **cookie_header(tab.storage.cookies(), request.url)}
        try:
            return self.sender.client.send(replace(request, headers=headers))
        except Unreachable:
            return "no answer came"

    def stores(self) -> dict[str, str]:
        return self.session.credentials.stores(self.session.tab.storage.cookies())

    def as_a_call(self, request: Request) -> Request:
        return self.session.credentials.on_a_write(request, self.session.tab.storage.cookies())

    def _only_reads(self, request: Request) -> bool:
        gate = self.sender.visitor.rules
        return gate.is_read(request) and not gate.stops(request, Mode.LOOK, top=True)


@dataclass
class BrowserLogins:
    sender: Sender
    mode: Mode
    keys: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    revivals: Counter[str] = field(default_factory=Counter)

    def of(self, persona: str) -> BrowserLogin:
        return self._login(self.sender.watch(persona)[0].session)

    def revive(self, persona: str) -> bool:
        caller, standing = self.sender.watch(persona)
        if standing.tells or not caller.session.persona.logs_in:
            has_ended = self.sender.put_back(persona) >= Change.LARGE
        elif has_ended := not caller.session.alive():
            self.renew(persona)
        self.revivals[persona] += has_ended
        return has_ended

    def renew(self, persona: str) -> None:
        self.sender.forget(persona)

    def settle(self) -> None:
        for persona in list(self.sender.visitor.sessions):
            if (standing := self.sender.watch(persona)[1]).change() is not Change.LOGGED_OUT:
                standing.adopt()

    def can_repeat(self, persona: str) -> bool:
        account = self.sender.visitor.logins.accounts[persona]
        return bool(account.username) and not (account.storage_state or account.totp_env)

    @contextmanager
    def second(self, persona: str) -> Iterator[BrowserLogin | None]:
        logins = self.sender.visitor.logins
        session, login = logins.new_session(persona), None
        try:
            with suppress(CrawlError):
                logins.log_in(session)
                login = self._login(session)
            yield login
        finally:
            session.own_login = False  # Logging out may end the persona's other login too.
            logins.close(session)

    def _login(self, session: Session) -> BrowserLogin:
        return BrowserLogin(session, self.sender, self.keys.get(session.name, {}), self.mode)


def as_sent_by_a_page(request: Request, session: Session) -> Request:
    """Without what the browser and the config add to it."""
    added = [name for name in request.headers if SET_BY_THE_BROWSER.fullmatch(name) or name in session.tab.headers]
    return replace(request, headers={name: value for name, value in request.headers.items() if name not in added})


def keyless_reads(
    sender: Sender, session: Session, answers: Iterable[Exchange], page: Exchange | None = None
) -> Iterator[Exchange]:
    """The documents and calls among these, with no credential in their requests. Only the `page` stays on top."""
    gate = sender.visitor.rules
    for answer in answers:
        request, is_whole = answer.request, answer.status < 300 and not answer.stale
        if (answer.top or answer.is_api) and is_whole and gate.site.owns(request.url) and gate.is_read(request):
            asked = as_sent_by_a_page(request, session) if answer.is_api else Request("GET", request.url)
            keyless = without_keys(asked, session.credentials, documents_of(session.home))
            sender.key_sources |= keyless.key_sources
            yield replace(answer, request=keyless.request, top=answer is page)
