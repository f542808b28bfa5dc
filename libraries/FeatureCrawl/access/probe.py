"""One probe of a page: its control, the attempt, and the outcome."""

from dataclasses import dataclass, field

from FeatureCrawl.access.own import own_pages
from FeatureCrawl.access.plan import Target
from FeatureCrawl.checks.canary import leaked_by
from FeatureCrawl.checks.health import check_health, left_undrawn
from FeatureCrawl.checks.served import Comparison, compare, says_denied, shown_part, steady, texts_of
from FeatureCrawl.discovery.visitor import Sight, receive, sight_of, with_live_session
from FeatureCrawl.model.entries import Outcome
from FeatureCrawl.model.observation import Fault, Observation, Texts
from FeatureCrawl.model.urls import absolute, identity, is_catalogue, path_of, with_unused_id
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.sessions.session import Session

NO_SUCH_PAGE = "featurecrawl-no-such-page"


@dataclass(frozen=True)
class Control:
    owner: str
    sight: Sight

    @property
    def texts(self) -> Texts:
        return content_of(self.sight.visit)


@dataclass
class Result:
    """`smuggled`: the owner's data came in a redirect or an error answer. `faults` are findings of their own."""

    outcome: Outcome
    detail: str
    faults: list[Fault] = field(default_factory=list)
    smuggled: bool = False
    empty: bool = False
    status: int = 0


def content_of(visit: Observation) -> Texts:
    return (
        texts_of(visit.document)
        if visit.document and (visit.is_download or not visit.document.is_html)
        else visit.view.texts
    )


def find_control(worker: Worker, target: Target) -> Control | str:
    """The first owner who is served the target, or why there is none."""
    why = "no other persona is entitled to it"
    for owner in target.owners:
        if not (sight := sight_of(worker, owner, target.url)):
            why = "opening it ends the session"
        elif reason := _why_not_served(worker, owner, target, sight.visit):
            why = f"the control '{owner}' was not served either ({reason})"
        else:
            return Control(owner, sight)
    return why


def _why_not_served(worker: Worker, owner: str, target: Target, visit: Observation) -> str:
    if visit.is_download:
        return ""
    if not visit.loaded:
        return f"status {visit.status}" if visit.status >= 400 else "it did not load"
    view, home = visit.view, worker.url(worker.config.app.home)
    if view.refusal or view.blank or view.empty_main or left_undrawn(visit, worker.site):
        return "a refusal" if view.refusal else "nothing is drawn"
    if identity(visit.url) == identity(home) != identity(target.url) or (
        view.login_shape and worker.session(owner).shows_login(visit)
    ):
        return "it leads elsewhere"
    if _api_faults(worker, visit) and not view.texts.values:
        return "an API error"
    if target.source != "inferred" and (says_denied(view.texts, Texts()) or view.error_panel):
        # A page that says "not found" with status 200 is the same at any address.
        missing = sight_of(worker, owner, _unused_address(target.url))
        if (
            missing
            and compare(view.texts, missing.visit.view.texts, worker.session(owner).home.view.texts.visible).share
            >= 0.5
        ):
            return "it is the page for a missing address"
    return ""


def _unused_address(url: str) -> str:
    last = path_of(url).rpartition("/")[2]
    return with_unused_id(url) or (
        NO_SUCH_PAGE.join(url.rsplit(last, 1)) if last and last in url else absolute(url, NO_SUCH_PAGE)
    )


def _api_faults(worker: Worker, visit: Observation) -> set[str]:
    faults = check_health(visit, worker.config, worker.site).faults
    return {fault.detail for fault in faults if fault.check.startswith(("api:", "http:"))}


class Probe:
    def __init__(self, worker: Worker, subject: str, target: Target, control: Control) -> None:
        self._worker, self._subject, self._target, self._control = worker, subject, target, control
        self._names = (worker.persona(control.owner).username or "", worker.persona(subject).username or "")

    def run(self) -> Result:
        session = self._worker.session(self._subject)
        return with_live_session(session, lambda: self._attempt(session), lambda result: result.outcome == "served")

    def _attempt(self, session: Session) -> Result:
        worker = self._worker
        session.last_page = None
        visit = session.tab.open(self._target.url, may_be_empty=self._control.sight.visit.view.blank)
        worker.recorder.stopped(visit.stopped)
        leaks = receive(session, visit, visit.exchanges + visit.messages, always_reread=True)
        # What the home page leaks or raises, it does wherever a refusal leads to it. The walk reports that.
        known = {fault.detail for fault in worker.canaries.in_answers(session.name, session.home.exchanges)}
        for other in (session.home, self._control.sight.visit):
            known |= {fault.detail for fault in check_health(other, worker.config, worker.site).faults}
        errors = [
            fault for fault in check_health(visit, worker.config, worker.site).faults if fault.check == "js_error"
        ]
        faults = [
            fault for fault in leaks + (errors if not session.shows_login(visit) else []) if fault.detail not in known
        ]
        result = self._judge(session, visit)
        result.faults = faults
        return result

    def _judge(self, session: Session, visit: Observation) -> Result:
        owner = self._control.texts
        is_home = session.is_home(self._target.url) and not session.shows_login(session.home)
        frame = set() if is_home else set(session.home.view.texts.visible)
        for answer in visit.exchanges:
            if answer.top and answer.redirects:
                carried = compare(Texts(values=owner.values or owner.prose), texts_of(answer), frame, self._names)
                if carried.served(signalled=True):
                    return Result("served", f"the redirect's body holds {_quoted(carried)}", smuggled=True)
        crashed = next(
            (
                one
                for one in visit.exchanges
                if one.status >= 500 and (one.top or one.is_api) and self._is_new(one.request.url, session)
            ),
            None,
        )
        if visit.failure and not visit.document and not visit.stopped:
            return Result("undecided", f"the page did not load: {visit.failure}")
        signal, got = self._signal(session, visit), content_of(visit)
        if self._landed_on_own_page(session, visit):
            return Result("refused", signal)
        found = compare(owner, got, frame, self._names)
        if not signal and not found.served(False) and found.kind:
            # Perhaps all that the owner saw changes by itself, like a clock.
            again = sight_of(self._worker, self._control.owner, self._target.url, afresh=True)
            owner = steady(owner, content_of(again.visit)) if again else owner
            found = compare(owner, got, frame, self._names)
        if found.served(bool(signal)) and (signal or found.share < 1):
            # Part of it arrived. That counts only if the subject would not get it anywhere.
            missing = self._worker.session(self._subject).tab.open(_unused_address(self._target.url), may_be_empty=True)
            frame |= own_pages(self._worker, self._subject).drawn | missing.view.texts.visible
            found = compare(owner, got, frame, self._names)
        if found.served(bool(signal)) and not self._empty_shell(visit, frame, found):
            detail = f"served what '{self._control.owner}' gets, such as {_quoted(found)}"
            return Result("served", detail, smuggled=visit.status >= 400)
        if crashed:
            return Result("crash", f"the server answered {crashed.status}")
        if not found.kind and visit.is_download and self._control.sight.visit.is_download:
            return Result("served", f"served a file, as '{self._control.owner}' is")
        if not found.kind and not signal:
            return Result(
                "undecided", f"'{self._control.owner}' gets nothing there that other pages do not show", empty=True
            )
        return Result("refused", signal or "what the control received did not arrive")

    def _empty_shell(self, visit: Observation, frame: set[str], found: Comparison) -> bool:
        """Whether the page's API refused, and all that is drawn is the client's own wording, such as "No rows yet"."""
        if not _api_faults(self._worker, visit) - _api_faults(self._worker, self._control.sight.visit):
            return False
        sent = [one for one in visit.api_calls if not is_catalogue(one.request.url)]
        sent += [*visit.messages, *(one for one in visit.exchanges if one.type == "Document")]
        # The matched text may stand in any of them. Other drawn text counts too, unless it is the refusal's own.
        return not any(
            leaked_by(one, found.proof)
            or (one.status < 300 and shown_part(texts_of(one), visit.view.texts).values - frame)
            for one in sent
        )

    def _is_new(self, url: str, session: Session) -> bool:
        """Whether this request fails only here, and only for the subject."""
        elsewhere = (*session.home.exchanges, *self._control.sight.visit.exchanges)
        return self._worker.site.owns(url) and not any(
            one.status >= 500 and one.request.url == url for one in elsewhere
        )

    def _landed_on_own_page(self, session: Session, visit: Observation) -> bool:
        if identity(visit.url) in (identity(self._control.sight.visit.url), identity(self._target.url)):
            return False
        menu = self._worker.menus.get(self._subject)
        return (
            session.is_home(visit.url)
            or session.shows_login(visit)
            or bool(menu and identity(visit.url) in menu.identities)
        )

    def _signal(self, session: Session, visit: Observation) -> str:
        """How the answer looks like a refusal, or ""."""
        worker, view, control = self._worker, visit.view, self._control.sight.visit
        if visit.status >= 400:
            return f"status {visit.status}"
        if session.shows_login(visit):
            return "sent to log in"
        if visit.is_download:
            return ""
        if path_of(visit.url) != path_of(control.url):
            return f"sent to {path_of(visit.url)}"
        if view.refusal or (view.error_panel and not control.view.error_panel):
            return "a refusal panel"
        if _api_faults(worker, visit) - _api_faults(worker, control):
            return "an API error"
        return "the page says so" if says_denied(view.texts, control.view.texts) else ""


def _quoted(found: Comparison) -> str:
    return f"'{found.proof[0][:80]}'"
