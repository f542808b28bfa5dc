"""Sending a read as a persona other than the one whose page made it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.observation import Exchange, Observation, Request
from FeatureCrawl.sessions.credentials import Credentials
from FeatureCrawl.sessions.tokens import carried, carrying, counterpart

T = TypeVar("T")
PAUSES = (1, 3)
"""The seconds before each further try, where a busy server names no pause."""


def patiently(attempt: Callable[[], T], busy: Callable[[T], bool]) -> T:
    result = attempt()
    for seconds in PAUSES:
        if not busy(result):
            break
        time.sleep(seconds)
        result = attempt()
    return result


def sources(*pages: Observation) -> list[str]:
    """Where a page can have its tokens from."""
    return [answer.text for seen in pages for answer in seen.exchanges if answer.top or answer.is_api]


@dataclass(frozen=True)
class Replay:
    """A `request` that carried `theirs`. `documents` are what its page had received."""

    visitor: Visitor
    request: Request
    theirs: Credentials
    documents: list[str]

    def request_of(self, persona: str) -> Request:
        session = self.visitor.session(persona)
        tokens = carried(self.request)
        mine = sources(session.tab.seen, session.home) if tokens else []
        found = {carrier: counterpart(token, self.documents, mine) for carrier, token in tokens.items()}
        return session.credentials.read_as_mine(self.request, self.theirs, {c: t for c, t in found.items() if t})

    def lacks(self, sent: Request) -> set[str]:
        """The carriers for which the sender had no token."""
        return carried(self.request).keys() - carried(sent).keys()

    def send(self, persona: str, without: Iterable[str] = ()) -> Exchange | None:
        """None if no answer came. After a 401 their token may have expired: take a fresh one."""
        session, left_out = self.visitor.session(persona), dict.fromkeys(without, "")
        try:
            answer = session.tab.fetch(carrying(self.request_of(persona), left_out))
            if answer and answer.status == 401 and session.persona.logs_in and not left_out:
                self.visitor.refresh_credentials(session, session.home_url)
                answer = session.tab.fetch(self.request_of(persona))
        except PageTrouble:
            return None
        return answer
