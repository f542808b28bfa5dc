"""Making sessions, logging them in, and ending them."""

import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from robot.api.types import Secret
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import escape

from FeatureCrawl.adapters.base import Adapter, Minted
from FeatureCrawl.browser.driver import Driver
from FeatureCrawl.browser.windows import Window
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.config import Config
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.model.urls import address
from FeatureCrawl.sessions.accounts import Accounts
from FeatureCrawl.sessions.credentials import standing_headers
from FeatureCrawl.sessions.failure import LONGEST_MESSAGE, PICTURE, aftermath, why_refused
from FeatureCrawl.sessions.in_address import AddressSession
from FeatureCrawl.sessions.login import Account, Attempt, LoginPage, Stuck
from FeatureCrawl.sessions.saved import how_to_save, read_state
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.signs import LoginSigns, must_load, which_page
from FeatureCrawl.sessions.totp import fresh_code, generator
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.store.shared import SharedValues


@dataclass
class Logins:
    """`private` is the run's private folder. `keep` has a minted session ended even if the run is killed.

    With `always_log_out` a session is ended on the server although `login.logout` is not set.
    """

    config: Config
    site: Site
    accounts: Accounts
    adapter: Adapter
    driver: Callable[[], Driver]
    recorder: Recorder
    private: Path
    keep: Callable[[Minted], None]
    always_log_out: bool
    parallel: bool

    def __post_init__(self) -> None:
        self._login_pages = SharedValues(self.private, LoginPage)
        self._saved = SharedValues(self.private, dict[str, Any], "logins")
        self._by_hand = SharedValues(self.private, LoginPage, "by hand")
        self._parameter = SharedValues(self.private, str, "session parameter")
        self._known: LoginPage | None = None
        self._saved_origins: frozenset[str] = frozenset()
        self.signs = LoginSigns(
            self.site, self.site.url(self.config.app.home), self._login_page, self.config.signals.api_error
        )

    def new_session(self, name: str) -> Session:
        """A fresh context. Nothing is requested until `log_in`."""
        persona = self.accounts[name]
        headers = standing_headers(self.config, persona, self.accounts.password(name) if persona.basic_auth else "")
        bare_home = SharedValues(self.private, bool, "bare home")
        tab, in_address = self.driver().new_tab(headers), AddressSession(self.site, lambda: self._parameter.get() or "")
        self._login_page()  # A session that is a copy may pass through the origins of the login.
        return Session(name, persona, tab, self.signs, bare_home, headers, in_address=in_address)

    def alone(self, session: Session) -> AbstractContextManager[object]:
        """Held while logging in. Some applications end an account's other sessions then."""
        return self._saved.locked(session.name)

    def log_in(self, session: Session, by_form: bool = False, own: bool = False) -> None:
        """Log in and confirm it. `own`: the session is shared with no other worker, even if a code must be awaited."""
        persona, session.after_login = session.persona, None
        if persona.storage_state and not by_form:
            self._restore(session, self.config.folder / persona.storage_state)
        elif persona.username and not persona.basic_auth and (by_form or not self._mint(session, persona.username)):
            (self._share_a_login if persona.totp_env and not own else self.submit)(session)
        if not self.confirm(session):
            raise self._failure(session, self._why_not_in(session))

    def submit(self, session: Session, password: str | None = None, here: bool = False) -> None:
        """Go through the login, with no look at the result. `here`: the tab shows the form already."""
        login, tab, name, variable = self.config.login, session.tab, session.name, session.persona.totp_env
        # The port may be new in each run, and the account is the same.
        whose = f"{session.persona.username} at {urlsplit(self.site.base).hostname}"
        code = partial(fresh_code, generator(name, variable), whose) if variable else None
        account = Account(name, session.persona.username or "", password or self.accounts.password(name), code)
        keep_secret(account.password)
        tab.guard.credentials.add(account.password)
        with tab.guard.allowing(tab.scope, Mode.SESSION):
            if not here:
                must_load(tab.open(self.site.url(login.url or self.config.app.home), scroll=False))
            start, attempt = tab.seen.url, Attempt(tab, login, account)
            try:
                if login.keyword:
                    attempt.leave_to_a_keyword()
                    self._run(session, login.keyword, account.username, Secret(account.password))
                    tab.settle(patient=True)
                else:
                    attempt.fill()
            except Stuck as stuck:
                after = session.after_login = aftermath(attempt, self._picture(session))
                refused = "password" in after.typed and after.message and why_refused(after, after.seen, name)
                raise self._failure(session, f"{stuck}" + (f". Before that, {refused}" if refused else "")) from None
            session.after_login = aftermath(attempt, self._picture(session))
        # A public home page is not the login page, although the way there starts on it.
        page = attempt.page if which_page(start) == which_page(session.home_url) else replace(attempt.page, url=start)
        session.own_login = True
        session.credentials.learn(tab.seen.exchanges, self.site)
        self.recorder.stopped(tab.seen.stopped)
        self._login_pages.once(lambda: replace(page, origins=frozenset(tab.guard.rules.login_origins)))

    def confirm(self, session: Session) -> bool:
        """Whether the home page shows a logged-in user. If so, it becomes the session's `home`."""
        tab = session.tab
        if not self._arrived(session):
            return False
        if session.persona.logs_in and self.config.login.after:
            with tab.guard.allowing(tab.scope, Mode.SESSION):
                self._run(session, self.config.login.after)
            tab.open(session.home_url)
        session.home = tab.seen
        session.credentials.learn(tab.seen.exchanges, self.site)
        session.credentials.collect(tab)
        return True

    def log_out(self, session: Session) -> bool:
        """Log out as a user does. False if there is no control to do it with."""
        tab = session.tab
        with tab.guard.allowing(tab.scope, Mode.SESSION):
            tab.open(session.home_url, scroll=False)
            for selector in self.config.login.logout:
                if not (tab.press(tab.find(selector, 2)) or tab.press(tab.find(selector, hidden=True), "trigger")):
                    return False
            if not self.config.login.logout:
                if not (way_out := next(filter(logs_out, tab.exits()), None)):
                    return False
                tab.press(way_out.handle, "trigger")
        session.own_login = False
        return True

    def renew(self, session: Session) -> None:
        with self.alone(session):
            self.forget(session)
            self.log_in(session)

    def forget(self, session: Session) -> None:
        """Drop the session from the browser, as when it expires."""
        if self.site.owns(session.tab.seen.url):
            session.tab.storage.clear_page()
        self.rest(session)
        session.tab.storage.clear_cookies()
        session.in_address.hold()

    def rest(self, session: Session) -> None:
        if session.tab.seen.asked != "about:blank":
            session.tab.leave()
        self.recorder.stopped(session.tab.guard.take_unlisted())

    def close(self, session: Session) -> None:
        """End the session on the server too, where we made it and know how."""
        try:
            if session.own_login and (self.config.login.logout or self.always_log_out) and not self.log_out(session):
                self.recorder.skipped(
                    session.home_url, f"the session of '{session.name}' was not ended: set login.logout"
                )
            self.rest(session)
        finally:
            if session.minted:
                self.adapter.end_session(session.minted)
            self.driver().close_context(session.tab)
            self.recorder.stopped(session.tab.guard.take_unlisted())

    def _login_page(self) -> LoginPage:
        if not self._known and (known := self._login_pages.get()):
            self._known = known
            self.driver().guard.rules.login_origins |= known.origins
        url = self.config.login.url
        page = self._known or self._by_hand.get() or LoginPage(self.site.url(url) if url else "")
        return replace(page, origins=page.origins | self._saved_origins)

    def _arrived(self, session: Session) -> bool:
        if (arrived := session.arrived(session.tab.seen)) and session.in_address.value:
            self._parameter.put(session.in_address.parameter)
        return arrived

    def _restore(self, session: Session, path: Path) -> None:
        saved, login = read_state(path, session.name)
        if login:
            self._by_hand.put(login)
            self._saved_origins |= login.origins
            self.driver().guard.rules.login_origins |= login.origins
        session.restore(saved)

    def _why_not_in(self, session: Session) -> str:
        persona, home, after = session.persona, session.tab.seen, session.after_login
        if not after and home.status >= 500:
            return f"the home page answers {home.status}; see the application's log"
        if not after and persona.storage_state:
            return f"the login that is saved in {persona.storage_state} has expired; {how_to_save(session.name)}"
        if not after and home.status in (401, 403) and not session.minted:
            what = "the username and password" if persona.basic_auth else "the values of headers_env"
            return f"the home page answers {home.status}; check {what}"
        if after and (why := why_refused(after, home, session.name)):
            return why
        why = f"the home page does not show a logged-in user{f' (it answers {home.status})' * (home.status >= 400)}"
        if after and after.looks_done and not session.is_home(after.seen.url):
            landed = self.recorder.url(address(after.seen.url))
            return f"{why}; if {landed} is the page with the menu, set app.home to it"
        return f"{why}; set login.logged_in if it does, or else login.steps, or {how_to_save(session.name)}"

    def _failure(self, session: Session, why: str) -> CrawlError:
        """The error, with what the application said and a screenshot."""
        after, picture = session.after_login, self._picture(session)
        text = f"The persona '{session.name}' could not log in at {self.site.base}: {why}."
        if after and after.message and picture:
            text += f" The application says {quoted([self.recorder.text(after.message)[:LONGEST_MESSAGE]])}."
        if picture and ((after and after.picture) or Window(session.tab, session.tab.number).picture(picture)):
            text += f" See {shutil.copyfile(picture, self.recorder.file(f'login of {session.name}', PICTURE)[0])}"
        return CrawlError(text)

    def _picture(self, session: Session) -> Path | None:
        """Where this worker keeps a screenshot until it knows that the login failed. None in a private run."""
        return None if self.recorder.private else self.private / f"login-{os.getpid()}-{session.tab.number}.jpg"

    def _mint(self, session: Session, username: str) -> bool:
        if not (minted := self.adapter.mint_session(username)):
            return False
        self.keep(minted)
        session.minted, site, storage = minted, self.site.origins[0], session.tab.storage
        if items := [{"name": name, "value": value} for name, value in minted.local_storage.items()]:
            storage.set_state({"cookies": [], "origins": [{"origin": site, "localStorage": items}]})
        storage.add_cookies([{"name": name, "value": value, "url": site} for name, value in minted.cookies.items()])
        session.tab.send_headers(session.headers | {name.lower(): value for name, value in minted.headers.items()})
        return True

    def _share_a_login(self, session: Session) -> None:
        """A code works once, and the next is half a minute away. So the workers share one session while it lives."""
        if saved := self._saved.get(session.name):
            session.restore(saved)
            if session.alive(first=True):
                return
        self.submit(session)
        if self._arrived(session):
            session.own_login = not self.parallel
            self._saved.put(session.saved(), session.name)

    def _run(self, session: Session, keyword: str, *args: object) -> None:
        """Run one of the user's keywords on this session's tab."""
        self.driver().activate(session.tab)
        values = [escape(value) if isinstance(value, str) else value for value in (session.name, *args)]
        status, message = BuiltIn().run_keyword_and_ignore_error(escape(keyword), *values)
        if status != "PASS":
            raise CrawlError(
                f"The keyword '{keyword}' failed for '{session.name}' ({message.splitlines()[0]}): mend it."
            )
