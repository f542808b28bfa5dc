"""Opening a page as a persona whose session may be lost, and keeping what was seen for the oracle."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import TypeVar

from FeatureCrawl.checks.danger import SESSION_ENDS, danger
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Exchange, Fault, Observation, Request
from FeatureCrawl.model.urls import identity, matches, route
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.sessions.credentials import Credentials
from FeatureCrawl.sessions.session import Session

T = TypeVar("T")


@dataclass(frozen=True)
class Sight:
    """A persona's visit of a page, with the tokens that its requests carried and the canaries that leaked in it."""

    visit: Observation
    credentials: Credentials
    leaks: tuple[Fault, ...] = ()


def open_page(session: Session, url: str, place: PageId | None = None) -> Observation | None:
    """Open a page with a session that lives. None if the page ends the session: it is then listed as skipped."""
    if not session.knows_menu and (menu := session.worker.menus.get(session.name)):
        # By its links the menu is told from other content that `walk.menu` matches.
        session.tab.call("configure", look={"menuLinks": menu.links})
        session.knows_menu = True
    visit = session.tab.open(url)
    if session.seems_logged_out(visit):
        if not session.alive():
            with session.account_lock():
                _log_in_again(session)
                if _ends_session(session, url, place):
                    return None
                visit = session.tab.open(url)
                if session.is_shut_out(visit):
                    # These trials may have used up a short-lived session.
                    session.renew()
                    visit = session.tab.open(url)
        elif visit.failure.startswith("net::ERR_BLOCKED"):
            session.tab.seen = visit
        else:
            was_shut_out, visit = session.is_shut_out(visit), session.tab.open(url)
            if session.is_shut_out(visit) and not was_shut_out:
                with session.account_lock():
                    session.renew()
                visit = session.tab.open(url)
    session.last_page = (url, place)
    return visit


def with_live_session(session: Session, attempt: Callable[[], T], served: Callable[[T], bool]) -> T:
    """A dead session is refused everything. So a refusal counts only if the session lives after it, or else was
    new just before a second attempt: some refusals log the user out.
    """
    result = attempt()
    if served(result) or not session.persona.logs_in or session.alive():
        return result
    with session.account_lock():
        session.renew()
    result = attempt()
    if not session.alive():
        with session.account_lock():
            session.renew()
    return result


def clear_last_page(session: Session) -> None:
    """No page follows that would notice it, so ask whether the last one ended the session."""
    if session.last_page and not session.alive():
        with session.account_lock():
            _log_in_again(session)
    session.last_page = None


def _log_in_again(session: Session) -> None:
    suspect, session.last_page = session.last_page, None
    session.renew()
    if suspect:
        _ends_session(session, *suspect)


def _ends_session(session: Session, url: str, place: PageId | None) -> bool:
    """Try a page with a new session. It must end two, since one may expire by chance."""
    for _ in range(2):
        session.tab.open(url)
        if session.alive():
            return False
        session.renew()
    worker = session.worker
    worker.recorder.skipped(url, "opening it ends the session")
    worker.guard.destructive[identity(url)] = SESSION_ENDS
    if place:
        worker.recorder.forget_page(place)
    return True


def receive(
    session: Session, visit: Observation, answers: list[Exchange], always_reread: bool = False, drawn: bool = True
) -> list[Fault]:
    """Take in answers that a persona received, and give the leaks among them and, with `drawn`, on the page."""
    worker = session.worker
    session.credentials.learn(answers, worker.site)
    for answer in answers:
        if answer.oversize:
            limit = worker.config.limits.answer_mb
            url = worker.recorder.url(answer.request.url)
            raise CrawlError(
                f"The answer from {url} is over {limit:g} MB: add it to walk.skip, or raise limits.answer_mb."
            )
        wanted = always_reread or worker.canaries.of(session.name)
        if answer.unread and wanted and answer.request.method == "GET" and worker.site.owns(answer.request.url):
            again = session.tab.fetch(session.credentials.as_mine(Request("GET", answer.request.url), Credentials()))
            answer.unread, answer.body = False, again.body if again and again.redirects else b""
    return worker.canaries.in_answers(session.name, answers) + (
        worker.canaries.in_page(session.name, visit) if drawn else []
    )


def keep_sight(session: Session, url: str, visit: Observation, leaks: Iterable[Fault]) -> Sight:
    if session.credentials.may_be_outdated(visit.api_calls):
        session.credentials.collect(session.tab)
    answers = [answer for answer in visit.exchanges if answer.is_api or answer.top]
    sight = Sight(replace(visit, exchanges=answers, messages=[]), session.credentials, tuple(leaks))
    session.worker.shared.put(f"sight {session.name} {identity(url)}", sight)
    return sight


def sight_of(worker: Worker, persona: str, url: str, afresh: bool = False) -> Sight | None:
    """What a persona gets at an address: as some worker saw it already, or else seen now."""
    known: Sight | None = None if afresh else worker.shared.get(f"sight {persona} {identity(url)}")
    if known:
        return known
    session = worker.session(persona)
    if (visit := open_page(session, url)) is None:
        return None
    worker.recorder.stopped(visit.stopped)
    return keep_sight(session, url, visit, receive(session, visit, visit.exchanges + visit.messages))


def why_not(worker: Worker, control: Control) -> str:
    """Why a link or button is left alone, or ""."""
    if control.url and not worker.site.owns(control.url):
        return "it leaves the application"
    if control.url and (reason := worker.guard.forbids(control.url)):
        return reason
    if control.url and matches(worker.config.walk.safe, control.url, worker.site.base):
        return ""
    if matches_label(worker.config.walk.skip_labels, control.label):
        return "it matches walk.skip_labels"
    return danger(control)


def matches_label(globs: Iterable[str], label: str) -> bool:
    return any(fnmatchcase(label.casefold(), glob.casefold()) for glob in globs)


def safe_links(worker: Worker, links: Iterable[Control], listed: bool = False) -> list[Control]:
    """The links that may be followed. With `listed`, the first of each other kind is listed as skipped."""
    safe, kinds = [], set()
    for link in links:
        if not (reason := why_not(worker, link)):
            safe.append(link)
        elif listed and (kind := (reason, route(link.url) if worker.site.owns(link.url) else link.url)) not in kinds:
            kinds.add(kind)
            worker.recorder.skipped(link.url, reason)
    return safe
