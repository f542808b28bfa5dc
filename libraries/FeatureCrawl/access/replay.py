"""Replaying the API reads that a forbidden page made for its owner, with the subject's own session."""

from FeatureCrawl.access.own import own_pages
from FeatureCrawl.access.probe import Control, Result
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.checks.served import compare, shown_part, texts_of
from FeatureCrawl.discovery.visitor import open_page, with_live_session
from FeatureCrawl.model.observation import Exchange, Request, Texts
from FeatureCrawl.model.urls import address, identity, is_catalogue
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.sessions.credentials import Credentials
from FeatureCrawl.sessions.session import Session


def replay_reads(worker: Worker, subject: str, control: Control) -> list[tuple[Request, Result]]:
    """Only the reads whose data the page drew: the rest is layout and look-ups that everyone shares."""
    visit, session = control.sight.visit, worker.session(subject)
    reads: dict[object, tuple[Request, Texts]] = {}
    # What the subject's own home page asks for, such as who is logged in, is theirs to ask.
    frame = set() if session.is_home(visit.url) else set(map(_call_and_body, session.home.api_calls))
    for answer in (answer for answer in visit.api_calls if _call_and_body(answer) not in frame):
        request = answer.request
        if is_catalogue(request.url):
            continue
        if answer.status < 300 and worker.site.owns(request.url) and worker.guard.is_read(request):
            values = shown_part(texts_of(answer), visit.view.texts).values - session.home.view.texts.visible
            if values:
                reads.setdefault((identity(request.url), values), (request, Texts(values=values)))

    def attempt() -> list[tuple[Request, Result]]:
        results = ((request, _replay(worker, subject, control, request, wanted)) for request, wanted in reads.values())
        return [(request, result) for request, result in results if result]

    # The page's own probe has just shown the session alive. Ask again only where an answer may say that it is not.
    return with_live_session(session, attempt, lambda results: not any(300 <= one.status <= 403 for _, one in results))


def _call_and_body(answer: Exchange) -> tuple[str, str]:
    return call_of(answer.request), answer.request.body


def send_as(session: Session, request: Request, theirs: Credentials) -> Exchange | None:
    """Send another's request as this persona. A token may have expired, so after a 401 take a fresh one and repeat."""
    answer = session.tab.fetch(session.credentials.as_mine(request, theirs))
    if answer and answer.status == 401 and session.persona.logs_in:
        refresh_credentials(session, session.home_url)
        answer = session.tab.fetch(session.credentials.as_mine(request, theirs))
    return answer


def refresh_credentials(session: Session, url: str) -> None:
    if visit := open_page(session, url):
        session.credentials.learn(visit.exchanges, session.worker.site)
        session.credentials.collect(session.tab)


def call_of(request: Request) -> str:
    return " ".join([request.method, address(request.url), *call_names(request)[:1]])


def _replay(worker: Worker, subject: str, control: Control, request: Request, wanted: Texts) -> Result | None:
    session, theirs = worker.session(subject), control.sight.credentials
    if not (answer := send_as(session, request, theirs)):
        return None
    known = {fault.detail for fault in worker.canaries.in_answers(subject, session.home.exchanges)}
    leaks = [fault for fault in worker.canaries.in_answers(subject, [answer]) if fault.detail not in known]
    got = texts_of(answer)
    if compare(wanted, got, ()).served(signalled=False):
        own = own_pages(worker, subject)
        if not (found := compare(wanted, got, own.drawn | own.received)).kind:
            return Result("refused", "", leaks) if leaks else None
        if found.served(signalled=answer.status >= 400):
            return Result(
                "served",
                f"{call_of(request)} serves what '{control.owner}' gets, such as '{found.proof[0][:80]}'",
                leaks,
            )
    if answer.status >= 500:
        return Result("crash", f"{call_of(request)} answered {answer.status}", leaks)
    # The control: the same replay must work for the owner, or the refusal may be of the replay and not of the user.
    owners = send_as(worker.session(control.owner), request, theirs)
    if not leaks and not (owners and compare(wanted, texts_of(owners), ()).served(signalled=False)):
        worker.recorder.skipped(
            request.url, f"api_read cannot be probed: a replay does not work for '{control.owner}' either"
        )
        return None
    return Result("refused", f"status {answer.status}", leaks, status=answer.status)
