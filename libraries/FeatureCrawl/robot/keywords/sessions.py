"""Keywords for journeys about logging in and out."""

import json
import secrets
from typing import Any

from robot.api import SkipExecution, logger
from robot.api.types import Secret

from FeatureCrawl.browser.link import BrowserGone
from FeatureCrawl.checks.canary import found_in
from FeatureCrawl.checks.danger import SESSION_ENDS, address_danger
from FeatureCrawl.checks.reads import SAFE_METHODS
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.robot.keywords.base import crawl_keyword
from FeatureCrawl.robot.keywords.journeys import JourneyKeywords

PAGES_TRIED = 5


class SessionKeywords(JourneyKeywords):
    @crawl_keyword("session")
    def log_in_by_form(self, password: Secret | str | None = None) -> bool:
        """Logs the current persona in through the form, by default with its own password. Returns whether that worked.

        If the page shows the login form, that one is used.

        Example:
        | ${accepted}=   | `Log In By Form` |
        | Should Be True | $accepted        |
        """
        journey = self._frame
        session = journey.session
        here = session.signs.shows_login(session.tab.seen)
        journey.take_stock()
        try:
            self._parts.logins.submit(session, password.value if isinstance(password, Secret) else password, here)
        except CrawlError as error:
            # Explicit steps, or a keyword, fail at the step that a wrong password never leads to.
            if password is None or isinstance(error, BrowserGone):
                raise
        if (accepted := self._parts.logins.confirm(session)) and password is not None:
            self._skip_if_strangers_look_logged_in()
        session.tab.observe_anew()
        return accepted

    @crawl_keyword("session")
    def log_out(self) -> None:
        """Logs the current persona out, by clicking what ``login.logout`` names.

        Example:
        | `Log Out` |
        """
        journey = self._frame
        journey.take_stock()
        if not self._parts.logins.log_out(journey.session):
            raise AssertionError("Nothing to log out with shows on the home page: check login.logout.")
        blocked = [stop for stop in journey.seat.tab.seen.stopped if stop.rule and stop.type != "Ping"]
        if blocked and not any(map(_may_end_a_session, journey.seat.tab.seen.exchanges)) and journey.session.alive():
            rules = quoted(sorted({stop.rule for stop in blocked}))
            raise AssertionError(f"The write guard blocked {rules}: if that is the logout, add it to login.upkeep.")
        journey.seat.tab.observe_anew()

    @crawl_keyword("session")
    def is_logged_in(self) -> bool:
        """Opens the home page in the current tab, and returns whether it shows a logged-in user.

        Example:
        | ${logged_in}= | `Is Logged In` |
        """
        self._frame.take_stock()
        if alive := self._frame.session.alive():
            self._skip_if_strangers_look_logged_in()
        self._frame.seat.tab.observe_anew()
        return alive

    @crawl_keyword("session")
    def copy_session(self) -> Secret:
        """Returns a copy of the current session's cookies and storage, as a thief would take it.

        Example:
        | ${copy}= | `Copy Session` |
        """
        return Secret(json.dumps(self._frame.session.saved()))

    @crawl_keyword("session")
    def copied_session_works(self, copy: Secret) -> bool:
        """Puts a copy from `Copy Session` into a fresh context, and returns whether it is logged in there.

        Example:
        | ${works}= | `Copied Session Works` | ${copy} |
        """
        if works := self._looks_logged_in(json.loads(copy.value)):
            self._skip_if_strangers_look_logged_in()
        return works

    @crawl_keyword("session")
    def lose_the_session(self) -> None:
        """Takes the session's cookies and storage out of the browser, as when they expire.

        Example:
        | `Lose The Session` |
        """
        journey = self._frame
        journey.take_stock()
        # The server still holds the session, and it is ours to end.
        journey.lost_sessions.append((journey.session.name, journey.session.saved()))
        self._parts.logins.forget(journey.session)

    @crawl_keyword("session", "assertion")
    def private_page_should_ask_for_login(self) -> str:
        """Opens a page that needs a login, and fails unless it shows the login form or a link to it.

        Returns its address. The page is ``journeys.private_page``, or else the first of the persona's menu that asks.

        Example:
        | `Lose The Session` |
        | ${page}=           | `Private Page Should Ask For Login` |
        """
        parts, session = self._parts, self._frame.session
        named = parts.config.journeys.private_page
        sections = [] if named else parts.menus.of(session.name).sections
        parts.driver().activate(session.tab)
        pages = [parts.site.url(named)] if named else [one.url for one in sections if not one.steps][:PAGES_TRIED]
        for url in [*pages, *([] if named else [session.home_url])]:
            visit = session.tab.open(url)
            session.tab.observe_anew()
            refused = visit.status in (401, 403, 404) and any(
                session.signs.is_login_url(link.url) for link in visit.view.links
            )
            if session.signs.shows_login(visit) or refused:
                return url
        if named:
            raise AssertionError(f"With the session gone, '{named}' does not ask for a login.")
        raise SkipExecution(
            "Skipped: no page that was tried asks for a login; set journeys.private_page to one that should."
        )

    @crawl_keyword("session", "assertion")
    def page_should_open(self, address: str) -> None:
        """Opens an address, and fails if the login form comes instead.

        Example:
        | `Page Should Open` | ${page} |
        """
        session = self._frame.session
        self._frame.take_stock()
        visit = session.tab.open(self._parts.site.url(address))
        session.tab.observe_anew()
        if visit.status == 401 or session.signs.shows_login(visit):
            raise AssertionError("After the login, the page asks for a login again.")
        logger.info("The page opened.")

    @crawl_keyword("session", "assertion")
    def page_should_hold_no_credentials(self) -> None:
        """Fails if the page, its inputs or its storage hold the persona's password or a token of its session.

        Example:
        | `Log Out`                         |
        | `Page Should Hold No Credentials` |
        """
        session = self._frame.session
        wanted = dict.fromkeys(session.credentials.tokens(), "a session token")
        if (password := self._parts.accounts.password(session.name)) != session.persona.username and len(password) >= 8:
            wanted[password] = "the password"
        stores = session.tab.storage.of_page()
        places = {
            "sessionStorage": json.dumps(stores["session"]),
            "localStorage or IndexedDB": json.dumps(session.tab.storage.state()["origins"]),
            "the page": session.tab.source(),
        }
        for place, content in places.items():
            if found := found_in(content.encode(), wanted):
                raise AssertionError(f"After the logout, {place} still holds {wanted[min(found)]}.")
        logger.info(f"None of {len(wanted)} credentials is left.")

    @crawl_keyword("session")
    def persona_username(self) -> str:
        """Returns the current persona's username.

        Example:
        | ${name}= | `Persona Username` |
        """
        return self._frame.seat.session.persona.username or ""

    @crawl_keyword("session")
    def persona_password(self) -> Secret:
        """Returns the current persona's password, as a ``Secret``.

        Example:
        | ${password}= | `Persona Password` |
        | Type Secret  | id=current         | $password |
        """
        return Secret(self._parts.accounts.password(self._frame.seat.session.name))

    @crawl_keyword("session")
    def new_password(self) -> Secret:
        """Returns a random password, as a ``Secret``.

        Example:
        | ${password}= | `New Password` |
        """
        keep_secret(password := f"Fc7-{secrets.token_urlsafe(14)}")
        return Secret(password)

    def _looks_logged_in(self, saved: dict[str, Any] | None) -> bool:
        """Open the home page in a fresh context, which holds this session or none."""
        journey = self._frame
        other = self._parts.logins.new_session(journey.seat.session.name)
        try:
            other.home = journey.seat.session.home
            if saved:
                other.restore(saved)
            return other.alive()
        finally:
            self._parts.logins.close(other)
            self._parts.driver().activate(journey.seat.tab)

    def _skip_if_strangers_look_logged_in(self) -> None:
        """The control of each "logged in": with no session at all, the home page must give another answer."""
        parts, name = self._parts, self._frame.seat.session.name
        if not parts.config.login.logged_in and parts.done.once(lambda: self._looks_logged_in(None), "stranger", name):
            raise SkipExecution("Skipped: the home page does not show whether one is logged in; set login.logged_in.")


def _may_end_a_session(answer: Exchange) -> bool:
    return answer.request.method not in SAFE_METHODS or address_danger(answer.request.url) == SESSION_ENDS
