"""Gathering the evidence of a probe: the owner's control, the subject's attempt, and what else the judge asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from FeatureCrawl.access.judge import Need, PageEvidence, PageJudge, ReadEvidence, Result, judge_read
from FeatureCrawl.access.own import OwnPages
from FeatureCrawl.access.plan import Target
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.served import compare, says_denied, shown_part, texts_of
from FeatureCrawl.discovery.menu import Menus
from FeatureCrawl.discovery.visitor import SeenPage, Visitor
from FeatureCrawl.model.observation import Exchange, Fault, Observation, Request, Texts
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import absolute, identity, is_catalogue, path_of, with_unused_id
from FeatureCrawl.sessions.credentials import Credentials
from FeatureCrawl.sessions.session import Session

NO_SUCH_PAGE = "featurecrawl-no-such-page"


@dataclass(frozen=True)
class Served:
    """A probe's control: the page as someone entitled gets it."""

    owner: str
    page: SeenPage


@dataclass(frozen=True)
class Gatherer:
    visitor: Visitor
    menus: Menus
    own: OwnPages
    judge: PageJudge

    def control(self, target: Target) -> Served | str:
        """The first owner who is served the target, or why there is none."""
        why = "no other persona is entitled to it"
        for owner in target.owners:
            if not (page := self.visitor.page(owner, target.url)):
                why = "opening it ends the session"
            elif reason := self.judge.why_no_control(target.url, page.seen) or self._is_missing(
                owner, target, page.seen
            ):
                why = f"the control '{owner}' was not served either ({reason})"
            else:
                return Served(owner, page)
        return why

    def probe_page(self, subject: str, url: str, control: Served) -> Result:
        session = self.visitor.session(subject)
        attempt = partial(self._open, session, url, control)
        return self.visitor.with_live_session(session, attempt, lambda result: result.outcome == "served")

    def probe_reads(self, subject: str, control: Served) -> list[tuple[Request, Result]]:
        """Only the reads whose data the page drew: the rest is layout and look-ups that everyone shares."""
        seen, session, rules = control.page.seen, self.visitor.session(subject), self.visitor.rules
        reads: dict[object, tuple[Request, Texts]] = {}
        # What the subject's own home page asks for, such as who is logged in, is theirs to ask.
        usual = (
            []
            if session.is_home(seen.url)
            else [(call_of(one.request), one.request.body) for one in session.home.api_calls]
        )
        for answer in (one for one in seen.api_calls if one.status < 300 and not is_catalogue(one.request.url)):
            request = answer.request
            if (call_of(request), request.body) in usual or not (
                rules.site.owns(request.url) and rules.is_read(request)
            ):
                continue
            if values := shown_part(texts_of(answer), seen.view.texts).values - session.home.view.texts.visible:
                reads.setdefault((identity(request.url), values), (request, Texts(values=values)))

        def attempt() -> list[tuple[Request, Result]]:
            results = ((request, self._replay(subject, control, request, wanted)) for request, wanted in reads.values())
            return [(request, result) for request, result in results if result]

        # The page's own probe has just shown the session alive. Ask again only where an answer may say that it is not.
        return self.visitor.with_live_session(
            session, attempt, lambda all_: not any(300 <= one.status <= 403 for _, one in all_)
        )

    def _is_missing(self, owner: str, target: Target, seen: Observation) -> str:
        """A page that says "not found" with status 200 is the same at any address."""
        view = seen.view
        if (
            target.source == "inferred"
            or seen.is_download
            or not (says_denied(view.texts, Texts()) or view.error_panel)
        ):
            return ""
        missing, frame = (
            self.visitor.page(owner, _unused_address(target.url)),
            self.visitor.session(owner).home.view.texts,
        )
        same = missing and compare(view.texts, missing.seen.view.texts, frame.visible).share >= 0.5
        return "it is the page for a missing address" if same else ""

    def _open(self, session: Session, url: str, control: Served) -> Result:
        visitor, checks, theirs = self.visitor, self.judge.checks, control.page.seen
        session.last_page = None
        seen = session.tab.open(url, may_be_empty=theirs.view.blank)
        visitor.recorder.stopped(seen.stopped)
        faults = visitor.receive(session, seen, seen.received, always_reread=True)
        faults += [
            one for one in checks.faults(seen) if one.check == "js_error" and not session.signs.shows_login(seen)
        ]
        names = (visitor.logins.accounts[control.owner].username or "", session.persona.username or "")
        evidence = PageEvidence(
            url, control.owner, theirs, seen, session.home, self.menus.pages_of(session.name), names
        )
        while isinstance(result := self.judge.judge(evidence), Need):
            if result is Need.CONTROL_AGAIN:
                evidence.control_again = (visitor.page(control.owner, url, afresh=True) or control.page).seen
            else:
                missing = visitor.session(session.name).tab.open(_unused_address(url), may_be_empty=True)
                evidence.usual_texts = self.own.of(session.name).drawn | missing.view.texts.visible
        result.faults = self._new(session, faults, [*checks.faults(session.home), *checks.faults(theirs)])
        status = next((one.status for one in seen.exchanges if one.top), seen.status)
        return replace(result, proof=Proof("GET", url, status, result.passage, control.owner))

    def _replay(self, subject: str, control: Served, request: Request, wanted: Texts) -> Result | None:
        if not (answer := self._send(subject, request, control.page.credentials)):
            return None
        leaks = self._new(self.visitor.session(subject), self.visitor.canaries.in_answers(subject, [answer]))
        evidence = ReadEvidence(control.owner, wanted, answer)
        while isinstance(result := judge_read(evidence), Need):
            if result is Need.CONTROL_AGAIN:
                again = self._send(control.owner, request, control.page.credentials)
                evidence.control_again = texts_of(again) if again else Texts()
            else:
                evidence.usual_texts = (own := self.own.of(subject)).drawn | own.received
        if result:
            result.proof = Proof(request.method, request.url, answer.status, result.passage, control.owner)
        if leaks:
            return replace(result or Result("refused", ""), faults=leaks)
        if result and result.empty:
            why = f"api_read cannot be probed: a replay does not work for '{control.owner}' either"
            self.visitor.recorder.skipped(request.url, why)
            return None
        return result

    def _send(self, persona: str, request: Request, theirs: Credentials) -> Exchange | None:
        """Send another's request as this persona. After a 401 their token may have expired: take a fresh one."""
        session = self.visitor.session(persona)
        answer = session.tab.fetch(session.credentials.as_mine(request, theirs))
        if answer and answer.status == 401 and session.persona.logs_in:
            self.visitor.refresh_credentials(session, session.home_url)
            answer = session.tab.fetch(session.credentials.as_mine(request, theirs))
        return answer

    def _new(self, session: Session, faults: list[Fault], known: Iterable[Fault] = ()) -> list[Fault]:
        """What the home page leaks or raises, it does wherever a refusal leads to it. The walk reports that."""
        details = {
            one.detail for one in (*known, *self.visitor.canaries.in_answers(session.name, session.home.exchanges))
        }
        return [fault for fault in faults if fault.detail not in details]


def _unused_address(url: str) -> str:
    last = path_of(url).rpartition("/")[2]
    return with_unused_id(url) or (
        NO_SUCH_PAGE.join(url.rsplit(last, 1)) if last and last in url else absolute(url, NO_SUCH_PAGE)
    )
