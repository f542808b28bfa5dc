"""Reads over HTTP as any persona, through the gate, with a login that is as it was before and after each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.checks.danger import SESSION_ENDS
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.coverage import CHANGED_THE_LOGIN
from FeatureCrawl.model.observation import Exchange, Fault, Request, Sent
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.net.client import Client
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.sessions.caller import Caller
from FeatureCrawl.sessions.standing import Change, Standing

_MOST_WAYS_BACK = 12


@dataclass
class Sender:
    """`key_sources` says, for each part that carries a credential, where a page finds its own."""

    visitor: Visitor
    client: Client
    signals: Signals
    key_sources: dict[str, str] = field(default_factory=dict)
    _standings: dict[str, tuple[Caller, Standing]] = field(default_factory=dict)

    def send(self, persona: str, requests: Sequence[Request], keys: Mapping[str, str]) -> list[Sent]:
        if not requests:
            return []
        self.watch(persona)
        sent = self._exchange(persona, requests, keys)
        if not (change := self._change(persona, sent)):
            return sent
        self._put_back(persona, change)
        standing = self.watch(persona)[1]
        if (len(requests) > 1 or not _is_doubtful(sent[0])) and change is not Change.LOGGED_OUT and standing.change():
            standing.adopt()
            return sent
        if len(requests) > 1:
            return [
                first if change is Change.SMALL and not _is_doubtful(first) else self.send(persona, [request], keys)[0]
                for request, first in zip(requests, sent, strict=True)
            ]
        if change is Change.LOGGED_OUT:  # It may have expired by chance.
            sent = self._exchange(persona, requests, keys)
            self._put_back(persona, change := self._change(persona, sent))
        if change is Change.SMALL and not _is_doubtful(sent[0]):
            return sent
        why = {Change.NONE: "", Change.LOGGED_OUT: SESSION_ENDS}.get(change, CHANGED_THE_LOGIN)
        return [replace(sent[0], changed=why)]

    def go_back(self, persona: str, ways: Sequence[Request]) -> None:
        """What a new login has not put back is stored with the account. One of these ways may lead to it."""
        _, standing = self.watch(persona)
        for way in ways[:_MOST_WAYS_BACK]:
            if standing.change():
                self._exchange(persona, [way], {})
        standing.adopt()

    def forget(self, persona: str) -> None:
        """A new login remembers no filter."""
        if (session := self.visitor.session(persona)).persona.logs_in:
            self.visitor.logins.renew(session)

    def forget_if_changed(self, persona: str, page: Exchange) -> None:
        """`page` is a document as it came before something was pressed or followed."""
        if page.request.method == "GET" and (
            now := self._exchange(persona, [Request("GET", page.request.url)], {})[0].answer
        ):
            before, after = (read_answer(answer, self.signals) for answer in (page, now))
            if not after.is_laid_out_as(before):
                self.forget(persona)

    def put_back(self, persona: str) -> Change:
        """After the browser has used the login. `watch` must have been called before that."""
        self._put_back(persona, change := self._change(persona, ()))
        return change

    def leaks_in(self, persona: str, answer: Exchange) -> list[Fault]:
        return self.visitor.canaries.in_answers(persona, [answer])

    def watch(self, persona: str) -> tuple[Caller, Standing]:
        session = self.visitor.sessions.get(persona) or self.visitor.session(persona)
        if persona not in self._standings or self._standings[persona][0].session is not session:
            caller = Caller(session, self.client)
            self._standings[persona] = caller, Standing(caller, self.signals, self._may_send)
        return self._standings[persona]

    def _exchange(self, persona: str, requests: Sequence[Request], keys: Mapping[str, str]) -> list[Sent]:
        """A wrong token proves nothing, so what is declined with one is also sent with none."""
        caller, _ = self.watch(persona)
        keys = caller.own_keys(keys, self.key_sources)
        allowed = [request for request in requests if self._may_send(request)]
        answers = dict(zip(map(id, allowed), caller.send(allowed, keys), strict=True))
        declined = [
            request
            for request in allowed
            if (answer := answers[id(request)]) and answer.status >= 400 and _has_a_token(request, keys)
        ]
        for request, bare in zip(declined, caller.send(declined, keys, bare=True) if declined else (), strict=True):
            answers[id(request)] = bare if bare and bare.status < 300 else answers[id(request)]
        return [
            Sent(answers[id(request)], "no answer came")
            if id(request) in answers
            else Sent(None, "it is never requested")
            for request in requests
        ]

    def _may_send(self, request: Request) -> bool:
        gate = self.visitor.rules
        return gate.site.owns(request.url) and not gate.stops(request, Mode.LOOK, top=True) and gate.is_read(request)

    def _change(self, persona: str, sent: Sequence[Sent]) -> Change:
        caller, standing = self.watch(persona)
        if not caller.session.persona.logs_in:
            return Change.NONE
        if standing.tells:
            return standing.change()
        return Change.LOGGED_OUT if any(map(_is_doubtful, sent)) and not caller.session.alive() else Change.NONE

    def _put_back(self, persona: str, change: Change) -> None:
        if not change:
            return
        caller, standing = self.watch(persona)
        if change is Change.LOGGED_OUT:  # The page may get a new token by itself.
            self.visitor.refresh_credentials(caller.session, caller.session.home_url)
            if standing.tells and not standing.change():
                return
        self.visitor.logins.renew(caller.session)
        if standing.change() is Change.LOGGED_OUT:
            del self._standings[persona]


def _is_doubtful(sent: Sent) -> bool:
    return not sent.answer or sent.answer.status >= 300 or len(sent.answer.body) < 100


def _has_a_token(request: Request, keys: Mapping[str, str]) -> bool:
    in_headers = any(
        value == KEY and f"@{name}" in keys for name, value in request.headers.items() if name != "authorization"
    )
    return in_headers or (f"={KEY}" in request.url and any(name[0] == "?" for name in keys))
