"""Sending reads as a persona, outside the browser: through the guard, with their own cookies and tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin, urlsplit

from FeatureCrawl.access.map.chart import Offer
from FeatureCrawl.access.map.pool import Pool
from FeatureCrawl.access.replay import sources
from FeatureCrawl.checks.guard_rules import Mode
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.urls import origin, path_of
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.tokens import carried, carrying, counterpart

MOST_REDIRECTS = 4
_AS_A_BROWSER = ("user-agent", "accept-language")
_ANY_ANSWER = "text/html,application/json;q=0.9,*/*;q=0.8"


@dataclass
class Sender:
    visitor: Visitor
    pool: Pool
    _documents: dict[str, list[str]] = field(default_factory=dict)

    def send(
        self, persona: str, offers: Sequence[Offer], follow_to: Sequence[str] = (), bare: bool = False
    ) -> list[Exchange | None]:
        """The answers, in order. With `follow_to`, a redirect is followed only to the path at that index.

        `bare` leaves out each token but `Authorization`.
        """
        if not offers:
            return []
        requests = self._as(persona, offers, bare)
        answers = self._exchange(persona, requests, follow_to)
        session = self.visitor.session(persona)
        expired = [number for number, answer in enumerate(answers) if answer and answer.status == 401]
        if expired and session.persona.logs_in and not bare:
            self.visitor.refresh_credentials(session, session.home_url)
            fresh = self._as(persona, offers, bare)
            again = [number for number in expired if fresh[number] != requests[number]]
            ends = [follow_to[number] for number in again] if follow_to else ()
            for number, answer in zip(again, self._exchange(persona, [fresh[n] for n in again], ends), strict=True):
                answers[number] = answer
        return answers

    def why_not(self, request: Request) -> str:
        """Why the guard stops it, or ""."""
        rules = self.visitor.rules
        stop = rules.stops(request, Mode.LOOK, top=True)
        return (
            stop.reason if stop else "" if rules.site.owns(request.url) and rules.is_read(request) else "it is no read"
        )

    def _as(self, persona: str, offers: Sequence[Offer], bare: bool) -> list[Request]:
        owners = {name: self.visitor.session(name) for name in {one.owner for one in offers}}
        session = self.visitor.session(persona)
        return [self._request(session, owners[one.owner], one, bare) for one in offers]

    def _request(self, session: Session, owner: Session, offer: Offer, bare: bool) -> Request:
        request, mine = offer.request, session.credentials
        if not offer.page and not offer.on_menu and not offer.answer:
            request = mine.on_a_call(request)
        elif session is owner:
            request = carrying(
                mine.as_mine(request, mine), {c: t for c, t in carried(request).items() if c not in mine.carried}
            )
        else:
            theirs, own = self._sources(owner), self._sources(session)
            found = {carrier: counterpart(token, theirs, own) for carrier, token in carried(request).items()}
            request = mine.read_as_mine(request, owner.credentials, {c: token for c, token in found.items() if token})
        return carrying(request, dict.fromkeys(carried(request).keys() - {"authorization"}, "")) if bare else request

    def _sources(self, session: Session) -> list[str]:
        if session.name not in self._documents:
            self._documents[session.name] = sources(session.home)
        return self._documents[session.name]

    def _exchange(self, persona: str, requests: list[Request], follow_to: Sequence[str]) -> list[Exchange | None]:
        """The guard may ask an adapter, so it is asked here and not on the pool's threads."""
        session = self.visitor.session(persona)
        cookies, home = session.tab.storage.cookies(), session.home.document
        usual = {name: home.request.headers[name] for name in _AS_A_BROWSER if home and name in home.request.headers}
        answers: list[Exchange | None] = [None] * len(requests)
        waiting = dict(enumerate(requests))
        for _ in range(MOST_REDIRECTS + 1):
            sent = {}
            for number, request in waiting.items():
                if not self.why_not(request):
                    standing = session.headers if origin(request.url) == self.visitor.rules.site.origins[0] else {}
                    headers = {"accept": _ANY_ANSWER, **usual, **request.headers, **standing}
                    sent[number] = replace(request, headers=headers | _cookie_header(cookies, request.url))
            waiting = {}
            for number, answer in zip(sent, self.pool.each(self.pool.send, list(sent.values())), strict=True):
                answers[number] = answer
                if answer and answer.redirects and answer.request.method == "GET":
                    url = urljoin(answer.request.url, answer.headers["location"])
                    if origin(url) == origin(answer.request.url) and (
                        not follow_to or follow_to[number] == path_of(url)
                    ):
                        waiting[number] = replace(requests[number], url=url)
        return answers


def _cookie_header(cookies: list[dict[str, Any]], url: str) -> dict[str, str]:
    parts = urlsplit(url)

    def goes(cookie: dict[str, Any]) -> bool:
        domain, path = cookie["domain"], cookie["path"].rstrip("/")
        at_home = f".{parts.hostname}".endswith(domain) if domain.startswith(".") else parts.hostname == domain
        return bool(at_home) and f"{parts.path}/".startswith((f"{path}/", f"{path};"))

    header = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies if goes(cookie))
    return {"cookie": header} if header else {}
