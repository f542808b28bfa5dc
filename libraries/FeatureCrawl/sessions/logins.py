"""Making sessions, logging them in, and ending them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from robot.api.types import Secret
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import escape

from FeatureCrawl.adapters.base import Adapter, Minted
from FeatureCrawl.browser.driver import Driver
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.checks.guard_rules import Mode
from FeatureCrawl.config import Config
from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Site, parse_json
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.model.urls import address, path_of
from FeatureCrawl.sessions.accounts import Accounts
from FeatureCrawl.sessions.credentials import standing_headers
from FeatureCrawl.sessions.login import Account, LoginPage, fill_form, fresh_code
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.signs import LoginSigns, must_load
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
        self._known: LoginPage | None = None
        self.signs = LoginSigns(
            self.site, self.site.url(self.config.app.home), self._login_page, self.config.signals.api_error
        )

    def new_session(self, name: str) -> Session:
        """A fresh context. Nothing is requested until `log_in`."""
        persona = self.accounts[name]
        headers = standing_headers(self.config, persona, self.accounts.password(name) if persona.basic_auth else "")
        bare_home = SharedValues(self.private, bool, "bare home")
        return Session(name, persona, self.driver().new_tab(headers), self.signs, bare_home, headers)

    def alone(self, session: Session) -> AbstractContextManager[object]:
        """Held while logging in. Some applications end an account's other sessions then."""
        return self._saved.locked(session.name)

    def log_in(self, session: Session, by_form: bool = False, own: bool = False) -> None:
        """Log in and confirm it. `own`: the session is shared with no other worker, even if a code must be awaited."""
        persona = session.persona
        if persona.storage_state and not by_form:
            session.restore({"state": _saved_state(self.config.folder / persona.storage_state)})
        elif persona.username and not persona.basic_auth and (by_form or not self._mint(session, persona.username)):
            (self._share_a_login if persona.totp_env and not own else self.submit)(session)
        landed = session.tab.seen
        if not self.confirm(session):
            mend = (
                "save it again" if persona.storage_state else "check the username and password, or set login.logged_in"
            )
            if landed.view.has_menu and not landed.view.login_shape and not session.is_home(landed.url):
                mend += f"; if {self.recorder.url(address(landed.url))} is the page with the menu, set app.home to it"
            raise CrawlError(f"The persona '{session.name}' could not log in at {self.site.base}: {mend}.")

    def submit(self, session: Session, password: str | None = None, here: bool = False) -> None:
        """Go through the login, with no look at the result. `here`: the tab shows the form already."""
        login, tab, name, variable = self.config.login, session.tab, session.name, session.persona.totp_env
        code = partial(fresh_code, name, variable, SharedValues(self.private, int, "totp")) if variable else None
        account = Account(name, session.persona.username or "", password or self.accounts.password(name), code)
        keep_secret(account.password)
        tab.guard.credentials.add(account.password)
        with tab.guard.allowing(tab.scope, Mode.SESSION):
            if not here:
                must_load(tab.open(self.site.url(login.url or self.config.app.home), scroll=False))
            page = LoginPage(tab.seen.url, tab.seen.view.login_shape)
            if login.keyword:
                tab.guard.typed.add(account.username)
                self._run(session, login.keyword, account.username, Secret(account.password))
                tab.settle(patient=True)
            else:
                found = fill_form(tab, login, account)
                # A public home page is not the login page, although the way there starts on it.
                page = found if path_of(page.url) == path_of(session.home_url) else replace(found, url=page.url)
        session.own_login = True
        session.credentials.learn(tab.seen.exchanges, self.site)
        self.recorder.stopped(tab.seen.stopped)
        self._login_pages.once(lambda: replace(page, origins=frozenset(tab.guard.rules.login_origins)))

    def confirm(self, session: Session) -> bool:
        """Whether the home page shows a logged-in user. If so, it becomes the session's `home`."""
        tab = session.tab
        if not session.alive(first=True):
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
        return self._known or LoginPage(self.site.url(self.config.login.url) if self.config.login.url else "")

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
        if session.alive(first=True):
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


def _saved_state(path: Path) -> dict[str, Any]:
    state = parse_json(read_text(path))
    if not isinstance(state, dict) or not {"cookies", "origins"} & state.keys():
        raise CrawlError(f"{path} is not a storage state: save one with Browser's Save Storage State.")
    return {"cookies": [], "origins": [], **state}
