"""Visiting a place as a persona whose session may be lost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.api import only_acknowledges
from FeatureCrawl.checks.danger import CREATES, SESSION_ENDS, made_a_record
from FeatureCrawl.checks.gate import Gate, kind_of_action
from FeatureCrawl.model.coverage import ACTED, CHANGED_THE_LOGIN
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Exchange, Fault, Observation, Request
from FeatureCrawl.model.offers import Offers, Pressable
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.model.urls import identity, route
from FeatureCrawl.sessions.canaries import Canaries
from FeatureCrawl.sessions.logins import Logins
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.store.shared import SharedValues

T = TypeVar("T")


@dataclass
class Visitor:
    """It keeps one lasting session for each persona. `menu_is_found`: no `walk.menu` says where the menu is.

    `harmful` holds the addresses that some worker has found to be harmful, each with the reason.
    """

    logins: Logins
    rules: Gate
    canaries: Canaries
    recorder: Recorder
    pages: SharedValues[Observation]
    harmful: SharedValues[dict[str, str]]
    answer_mb: float
    menu_is_found: bool
    sessions: dict[str, Session] = field(default_factory=dict)
    menu_links: dict[str, list[str]] = field(default_factory=dict)

    def session(self, name: str) -> Session:
        """The persona's session, logged in. Browser's keywords now act on its tab."""
        driver = self.logins.driver()
        if name not in self.sessions:
            session = self.sessions[name] = self.logins.new_session(name)
            with self.logins.alone(session):
                self.logins.log_in(session)
        driver.activate(self.sessions[name].tab)
        return self.sessions[name]

    def visit(
        self, session: Session, place: Place, page: PageId | None = None, *, logs_in: bool = True
    ) -> Observation | None:
        """Go to a place. None if its page ends the session or creates a record: it is then listed as skipped.

        Without `logs_in`, a session that has ended is not renewed.
        """
        self.rules.harmful |= self.harmful.get() or {}
        if logs_in and (reason := self.rules.has_learnt(place.url)) in (CREATES, ACTED, CHANGED_THE_LOGIN):
            self.recorder.skipped(place.url, reason)
            return None
        seen = self._open(session, place.url, page) if logs_in else session.open(place.url)
        if seen and place.steps:
            *path, last = place.steps
            reached = all(take(session.tab, step) for step in path)
            seen = session.tab.observe_anew()
            if reached and take(session.tab, last):
                session.tab.settle(scroll=True, may_be_empty=False)
            else:
                seen.failure = f"its {'control' if last.key else 'menu item'} '{last.label}' is gone"
        return seen

    def forbid(self, url: str, reason: str) -> None:
        """Nobody requests this address again, nor one that differs from it only in a record."""
        kind = kind_of_action(url)
        with self.harmful.locked():
            self.harmful.put((self.harmful.get() or {}) | {kind: reason})
        self.rules.harmful[kind] = reason
        self.recorder.skipped(url, reason)

    def learn_actions(self, seen: Observation, page: str, asks: bool = False) -> bool:
        """Forbid each GET of a press on `page` that answered as an action does. Gives whether there was one.

        A form that `asks` may rightly come back to its page.
        """
        gets = [answer for answer in seen.exchanges if answer.request.method == "GET" and not answer.stale]
        gets = [answer for answer in gets if self.rules.site.owns(answer.request.url)]
        acted = {answer.request.url: ACTED for answer in gets if answer.is_api and only_acknowledges(answer)}
        if first := next((answer for answer in gets if answer.top), None):
            url = first.request.url
            if made_a_record(url, seen.url):
                acted[url] = CREATES
            elif only_acknowledges(first) or (first.redirects and not asks and identity(seen.url) == identity(page)):
                acted[url] = ACTED
        for url, reason in acted.items():
            if not self.rules.site.matches(self.rules.walk.safe, url) and identity(url) != identity(page):
                self.forbid(url, reason)
        return bool(acted)

    def page(self, persona: str, url: str) -> Observation | None:
        """What a persona gets at an address: as some worker saw it already, or else seen now."""
        if known := self.pages.get(persona, identity(url)):
            return known
        if seen := self.visit(session := self.session(persona), Place(url)):
            self.recorder.stopped(seen.stopped)
            self.receive(session, seen, seen.received)
            answers = [answer for answer in seen.exchanges if answer.is_api or answer.top]
            self.pages.put(replace(seen, exchanges=answers, messages=[]), persona, identity(url))
        return seen

    def receive(
        self, session: Session, seen: Observation | None, answers: list[Exchange], always_reread: bool = False
    ) -> list[Fault]:
        """Take in answers that a persona received, and give the leaks among them and on the page that was `seen`."""
        site, name = self.rules.site, session.name
        session.credentials.learn(answers, site)
        for answer in answers:
            request = answer.request
            if answer.oversize:
                raise CrawlError(
                    f"The answer from {self.recorder.url(request.url)} is over {self.answer_mb:g} MB: "
                    "add it to walk.skip, or raise limits.answer_mb."
                )
            wanted = always_reread or self.canaries.of(name)
            if answer.unread and wanted and request.method == "GET" and site.owns(request.url):
                again = session.tab.fetch(Request("GET", request.url))
                answer.unread, answer.body = False, again.body if again and again.redirects else b""
        return self.canaries.in_answers(name, answers) + (self.canaries.in_page(name, seen) if seen else [])

    def with_live_session(self, session: Session, attempt: Callable[[], T], holds: Callable[[T], bool]) -> T:
        """A dead session is refused everything. So a refusal counts only if the session lives after it, or else was
        new just before a second attempt: some refusals log the user out. A result that `holds` needs no such proof.
        """
        result = attempt()
        if holds(result) or not session.persona.logs_in or session.alive():
            return result
        self.logins.renew(session)
        result = attempt()
        if not session.alive():
            self.logins.renew(session)
        return result

    def refresh_credentials(self, session: Session, url: str) -> None:
        if seen := self.visit(session, Place(url)):
            session.credentials.learn(seen.exchanges, self.rules.site)
            session.credentials.collect(session.tab)

    def rest(self, but: str = "") -> None:
        """Leave each persona's page. No page follows that would notice it, so ask whether it ended the session."""
        for session in (one for one in list(self.sessions.values()) if one.name != but):
            if session.last_page and not session.alive():
                self._log_in_again(session)
            session.last_page = None
            self.logins.rest(session)

    def safe_links(self, links: Iterable[Control]) -> list[Control]:
        """The links that may be followed. The first of each other kind is listed as skipped."""
        safe, kinds = [], set()
        for link in links:
            if not (reason := self.rules.why_not(link)):
                safe.append(link)
            elif (kind := (reason, route(link.url) if self.rules.site.owns(link.url) else link.url)) not in kinds:
                kinds.add(kind)
                self.recorder.skipped(link.url, reason)
        return safe

    def _open(self, session: Session, url: str, page: PageId | None) -> Observation | None:
        tab = session.tab
        if not session.knows_menu and session.name in self.menu_links:
            tab.know_menu(self.menu_links[session.name])
            session.knows_menu = True
        seen = session.open(url)
        if session.seems_logged_out(seen, self.menu_is_found):
            may_have_expired = True
            if not session.alive():
                with self.logins.alone(session):
                    self._log_in_again(session)
                    if self._ends_session(session, url, page):
                        return None
                    seen = tab.open(url)
            elif seen.failure.startswith("net::ERR_BLOCKED"):
                tab.seen, may_have_expired = seen, False
            else:
                may_have_expired, seen = not session.is_shut_out(seen), tab.open(url)
            # These trials may have used up a short-lived session.
            if may_have_expired and session.is_shut_out(seen):
                self.logins.renew(session)
                seen = tab.open(url)
        session.last_page = (url, page)
        return seen

    def _log_in_again(self, session: Session) -> None:
        suspect, session.last_page = session.last_page, None
        with self.logins.alone(session):
            self.logins.renew(session)
            if suspect:
                self._ends_session(session, *suspect)

    def _ends_session(self, session: Session, url: str, page: PageId | None) -> bool:
        """Try a page with a new session. It must end two, since one may expire by chance."""
        for _ in range(2):
            session.tab.open(url)
            if session.alive():
                return False
            self.logins.renew(session)
        self.recorder.skipped(url, "opening it ends the session")
        self.rules.harmful[identity(url)] = SESSION_ENDS
        if page:
            self.recorder.forget_page(page)
        return True


def find_control(offers: Offers, step: Step) -> Pressable | None:
    return next(islice((control for control in offers.controls if control.key == step.key), step.nth, None), None)


def take(tab: Tab, step: Step) -> bool:
    if step.key:
        control = find_control(tab.offers("none"), step) if tab.seen.loaded else None
        return control is not None and tab.use(control, step.text)
    same = [item for item in tab.menu_items() if item.label == step.label]
    return step.nth < len(same) and tab.press(same[step.nth].handle, step.action)
