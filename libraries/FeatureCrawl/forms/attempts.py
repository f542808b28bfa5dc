"""Sending a write as someone who must be refused it, with their own session and tokens, and as its control."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.forms.bodies import parameters, with_parameter
from FeatureCrawl.forms.judge_writes import Answered, Trace, judge, traces_holding, traces_of
from FeatureCrawl.forms.ledger import Ledger
from FeatureCrawl.forms.places import Places
from FeatureCrawl.forms.plan import Attempt
from FeatureCrawl.forms.save import marks_shown
from FeatureCrawl.forms.uses import Use, call_route, page_of
from FeatureCrawl.forms.values import MARK, mark_for, marks_in
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import Outcome
from FeatureCrawl.model.observation import Fault, Observation, Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import route
from FeatureCrawl.sessions.credentials import NAMES_A_CSRF_TOKEN, Credentials
from FeatureCrawl.sessions.session import Session

OWN_TOKEN = "{csrf}"


@dataclass
class Attempts:
    """`token_pages` are pages where a persona was shown a form, and so may be given a CSRF token.

    A narrowed run may have met none. The pages of the persona's `menu` are then searched, once.
    """

    places: Places
    ledger: Ledger
    api_error: str | None
    token_pages: dict[str, Place]
    menu: Callable[[str], Iterable[Place]]
    _searched: set[str] = field(default_factory=set)
    _controls: dict[tuple[str, str, str], Answered] = field(default_factory=dict)
    _credentials: dict[str, tuple[Observation, Credentials]] = field(default_factory=dict)

    def run(self, subject: str, attempts: Sequence[Attempt]) -> None:
        """A dead session is refused everything. If it has died by the end, each is tried again with care."""
        visitor = self.places.visitor
        planned = [(one, traces) for one in attempts if (traces := one.traces or self._control(one))]
        for attempt in (one for one in attempts if all(one is not other for other, _ in planned)):
            why = f"a refusal would prove nothing: sent again by '{attempt.control}', it does not write either"
            name = f"{attempt.check} {_name(attempt)}"
            visitor.recorder.tally(Tally("probes", subject, name, "left", attempt.request.url, why))

        def tried(attempt: Attempt, traces: tuple[Trace, ...]) -> tuple[Outcome, str]:
            return judge(traces, self._send(subject, attempt, attempt.request))

        results = [tried(*one) for one in planned]
        session = visitor.session(subject)
        if session.persona.logs_in and not session.alive():
            visitor.logins.renew(session)
            results = [
                result if _served(result) else visitor.with_live_session(session, partial(tried, *one), _served)
                for one, result in zip(planned, results, strict=True)
            ]
        for (attempt, _), (outcome, detail) in zip(planned, results, strict=True):
            self._record(attempt, outcome, f"{call_route(attempt.request)}, {attempt.how}, {detail}")

    def _record(self, attempt: Attempt, outcome: Outcome, detail: str) -> None:
        recorder, spot = self.places.visitor.recorder, attempt.use.spot
        page = page_of(attempt.subject, spot.page.section, attempt.request)
        proof = Proof(attempt.request.method, attempt.request.url, owner=attempt.control)
        recorder.access(page, attempt.check, "api", attempt.request.url, _name(attempt), outcome, detail, proof)
        if outcome != "refused":
            fault = Fault(attempt.check if outcome == "served" else outcome, detail, proof=proof)
            recorder.faults(page, [fault], spot.place.url, steps=attempt.use.steps)

    def _control(self, attempt: Attempt) -> tuple[Trace, ...]:
        request, visitor = attempt.control_request or attempt.request, self.places.visitor
        if (key := (attempt.control, f"{request.method} {request.url}", request.body)) not in self._controls:
            self._controls[key] = visitor.with_live_session(
                visitor.session(attempt.control),
                lambda: self._send(attempt.control, attempt, request),
                lambda answered: bool(answered.changes),
            )
        answered = self._controls[key]
        if answered.failure:
            return ()
        if attempt.needs:
            return traces_holding(attempt.needs, answered.changes, attempt.use.changes, time.time())
        return traces_of(answered.changes, marks_in(*attempt.use.typed.values()), time.time(), attempt.own)

    def _send(self, persona: str, attempt: Attempt, theirs: Request) -> Answered:
        session = self.places.visitor.session(persona)
        if not (request := self._as_own(session, attempt.use, theirs)):
            return Answered(0, failure=f"no CSRF token of '{persona}' was found to send")
        # Where nothing is undone, each request needs marks of its own.
        salt = secrets.token_hex(8)
        fresh = {} if self.ledger.sees else {mark: mark_for(salt, mark) for mark in marks_in(request.body)}
        request = replace(request, body=MARK.sub(lambda mark: fresh.get(mark[0], mark[0]), request.body))
        with self.ledger.undone():
            watch = self.ledger.watch()
            with session.tab.guard.allowing(session.tab.scope, Mode.FORMS):
                answer = session.tab.fetch(request)
            if not answer:
                return Answered(0, failure="it matches walk.skip or forms.skip")
            changes = watch.changes() if self.ledger.sees else self._read_again(attempt.use, fresh)
        return Answered(answer.status, changes, api_error(answer, self.api_error))

    def _read_again(self, use: Use, fresh: dict[str, str]) -> list[Change]:
        session = self.places.visitor.session(use.persona)
        source = session.tab.source() if self.places.visitor.visit(session, use.spot.place) else ""
        return marks_shown(" ".join(old for old, new in fresh.items() if new in marks_in(source)), frozenset(fresh))

    def _as_own(self, session: Session, use: Use, request: Request) -> Request | None:
        """The request with this session's tokens. None if it needs a CSRF token, and a logged-in user has none."""
        mine = self._credentials_of(session)
        fields = [
            path for path, value in parameters(request).items() if value and NAMES_A_CSRF_TOKEN.search(str(path[-1]))
        ]
        headers = [name for name in request.headers if NAMES_A_CSRF_TOKEN.search(name)]
        declared = OWN_TOKEN in f"{request.body} {request.headers}"
        if (fields or headers or declared) and not mine.csrf_token():
            for place in filter(None, (self.token_pages.get(session.name), use.spot.place)):
                if not mine.csrf_token() and self.places.visitor.visit(session, place):
                    mine.collect(session.tab)
            if not mine.csrf_token() and session.persona.logs_in and not self._search_menu(session, mine):
                return None
        token = mine.csrf_token()
        filled = {name: value.replace(OWN_TOKEN, token) for name, value in request.headers.items()}
        if not use.form.key:
            return mine.on_a_call(replace(request, body=request.body.replace(OWN_TOKEN, token), headers=filled))
        own = mine.as_mine(request, Credentials(dict(use.tokens)))
        for path in fields:
            if not parameters(own).get(path):
                own = with_parameter(own, path, token) or own
        return own

    def _search_menu(self, session: Session, mine: Credentials) -> bool:
        if session.name in self._searched:
            return False
        self._searched.add(session.name)
        for place in self.menu(session.name):
            if self.places.visitor.visit(session, place):
                mine.collect(session.tab)
            if mine.csrf_token():
                self.token_pages[session.name] = place
                return True
        return False

    def _credentials_of(self, session: Session) -> Credentials:
        """Read afresh from the home page, for the control as for the subject.

        A token that is good for one form only then fails both, and is not taken for a refusal.
        """
        login, credentials = self._credentials.get(session.name, (None, Credentials()))
        if login is not session.home:
            credentials = Credentials()
            if seen := self.places.visitor.visit(session, Place(session.home_url)):
                credentials.learn(seen.exchanges, self.places.visitor.rules.site)
                credentials.collect(session.tab)
            self._credentials[session.name] = (session.home, credentials)
        return credentials


def _served(result: tuple[Outcome, str]) -> bool:
    return result[0] == "served"


def _name(attempt: Attempt) -> str:
    aimed = ", aimed at another record" if attempt.needs else ""
    return f"{call_route(attempt.request)} on {route(attempt.use.spot.place.url)}{aimed}"
