"""Gathering the evidence of a probe: the owner's control, the subject's attempt, and what else the judge asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from FeatureCrawl.access.judge import BUSY, Need, PageEvidence, PageJudge, ReadEvidence, Result, judge_read
from FeatureCrawl.access.own import OwnPages
from FeatureCrawl.access.plan import Target
from FeatureCrawl.access.replay import Replay, patiently, sources
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.served import compare, says_denied, shown_part, texts_of
from FeatureCrawl.discovery.menu import Menus
from FeatureCrawl.discovery.visitor import SeenPage, Visitor
from FeatureCrawl.model.observation import Fault, Observation, Request, Texts
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import absolute, identity, is_catalogue, path_of, with_unused_id
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.tokens import carried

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
            if not (page := self._page_of(owner, target)):
                why = "opening it ends the session"
            elif reason := self.judge.why_no_control(target.url, page.seen) or self._is_missing(
                owner, target, page.seen
            ):
                why = f"the control '{owner}' was not served either ({reason})"
            else:
                return Served(owner, page)
        return why

    def _page_of(self, owner: str, target: Target) -> SeenPage | None:
        visitor = self.visitor
        if target.steps:
            seen = visitor.visit(session := visitor.session(owner), Place(target.url, target.steps))
            leaks = visitor.receive(session, seen, seen.received) if seen else []
            return SeenPage(seen, session.credentials, tuple(leaks)) if seen else None
        tries = count()
        return patiently(
            lambda: visitor.page(owner, target.url, afresh=bool(next(tries))),
            lambda page: bool(page and page.seen.status in BUSY),
        )

    def probe_page(self, subject: str, url: str, control: Served) -> Result:
        session = self.visitor.session(subject)
        attempt = partial(patiently, partial(self._open, session, url, control), lambda result: result.busy)
        return self.visitor.with_live_session(
            session, attempt, lambda result: result.outcome == "served" or session.was_alive_in(session.tab.seen)
        )

    def probe_call(self, subject: str, target: Target) -> Result | None:
        """For a declared address that is no page, and answers only a call with the tokens that pages send."""
        for owner in target.owners:
            pages = (self.visitor.page(owner, one.url) for one in self.menus.of(owner).sections)
            if calling := next(
                (one for one in pages if one and any(carried(call.request) for call in one.seen.api_calls)), None
            ):
                self.visitor.page(owner, calling.seen.asked, afresh=True)
            session = self.visitor.session(owner)
            request = session.credentials.on_a_call(Request("GET", target.url))
            replay = Replay(self.visitor, request, session.credentials, sources(session.tab.seen, session.home))
            if carried(request) and (answer := replay.send(owner)) and answer.status < 300 and answer.json is not None:
                attempt = partial(self._replay, subject, owner, replay, texts_of(answer))
                return self.visitor.with_live_session(
                    self.visitor.session(subject), attempt, lambda result: not result or result.outcome == "served"
                )
        return None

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
            replay = partial(Replay, self.visitor, theirs=control.page.credentials, documents=sources(seen))
            results = (
                (request, self._replay(subject, control.owner, replay(request), wanted))
                for request, wanted in reads.values()
            )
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
        own_address = Replay(visitor, Request("GET", url), control.page.credentials, []).request_of(session.name).url
        seen = session.tab.open(own_address, may_be_empty=theirs.view.blank)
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
                missing = visitor.session(session.name).tab.open(_unused_address(own_address), may_be_empty=True)
                evidence.usual_texts = self.own.of(session.name).drawn | missing.view.texts.visible
        result.faults = self._new(session, faults, [*checks.faults(session.home), *checks.faults(theirs)])
        status = next((one.status for one in seen.exchanges if one.top), seen.status)
        return replace(result, proof=Proof("GET", url, status, result.passage, control.owner))

    def _replay(self, subject: str, owner: str, replay: Replay, wanted: Texts) -> Result | None:
        """A wrong token proves nothing. So where the subject's own is refused, the call is also sent with none."""
        attempt = partial(self._read, subject, owner, replay, wanted)
        result = patiently(attempt, lambda one: bool(one and one.busy))
        doubtful = carried(replay.request_of(subject)).keys() - {"authorization"}
        if result and result.outcome == "refused" and not result.faults and doubtful:
            bare = attempt(doubtful)
            result = bare if bare and (bare.outcome == "served" or bare.faults) else result
        return result

    def _read(
        self, subject: str, owner: str, replay: Replay, wanted: Texts, without: Iterable[str] = ()
    ) -> Result | None:
        if not (answer := replay.send(subject, without)):
            return Result("undecided", f"{call_of(replay.request)} got no answer")
        session = self.visitor.session(subject)
        leaks = self._new(session, self.visitor.canaries.in_answers(subject, [answer]))
        # A visitor has no token at all. A user may have one that was not found, so the owner goes without it too.
        lacks = replay.lacks(answer.request) if session.persona.logs_in else set()
        evidence = ReadEvidence(owner, wanted, answer)
        while isinstance(result := judge_read(evidence), Need):
            if result is Need.CONTROL_AGAIN:
                again = replay.send(owner, lacks)
                evidence.control_again = texts_of(again) if again else Texts()
            else:
                evidence.usual_texts = (own := self.own.of(subject)).drawn | own.received
        if result:
            result.proof = Proof(replay.request.method, replay.request.url, answer.status, result.passage, owner)
        if leaks:
            return replace(result or Result("refused", ""), faults=leaks, empty=False)
        if result and result.empty:
            result.detail = f"a replay does not work for '{owner}' either"
            if lacks:
                result.detail = f"it needs a token in {', '.join(sorted(lacks))}, and none of '{subject}' was found"
        return result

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
