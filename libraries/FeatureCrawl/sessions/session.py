"""A persona's browser context: logging in, and ending the session."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from robot.api.types import Secret
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import escape

from FeatureCrawl.adapters.base import Minted
from FeatureCrawl.browser.reading import controls_from
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Observation, parse_json
from FeatureCrawl.model.redaction import keep_secret, secret_from_env
from FeatureCrawl.model.urls import address, path_of
from FeatureCrawl.sessions.credentials import Credentials, standing_headers
from FeatureCrawl.sessions.liveness import LOGIN_PAGE, Liveness
from FeatureCrawl.sessions.login import Account, LoginPage, fill_form, fresh_code

if TYPE_CHECKING:
    from FeatureCrawl.robot.parts import Worker


class Session(Liveness):
    """`home` is the visit that confirmed the login. Nothing is requested until `log_in`."""

    def __init__(self, worker: Worker, name: str) -> None:
        self.worker, self.name = worker, name
        self.persona = worker.persona(name)
        self.home_url = worker.url(worker.config.app.home)
        self.credentials = Credentials()
        self._headers = standing_headers(
            worker.config, self.persona, self.password() if self.persona.basic_auth else ""
        )
        self._driver = worker.driver
        self.tab = self._driver.new_tab(self._headers)
        self.home = Observation(self.home_url)
        self._minted: Minted | None = None
        self.own_login = False
        self.knows_menu = False
        self.last_page: tuple[str, PageId | None] | None = None
        """The page opened last, which is the suspect if the session turns out to be gone."""

    def account_lock(self) -> AbstractContextManager[None]:
        """Held while logging in. Some applications end an account's other sessions then."""
        return self.worker.shared.locked(f"account {self.name}")

    def password(self) -> str:
        if cast := self.worker.stage.passwords.get(self.persona.username or ""):
            return cast
        if not self.persona.password_env:
            raise CrawlError(f"The persona '{self.name}' has no password: set personas.{self.name}.password_env.")
        return secret_from_env(self.persona.password_env, f"the password of '{self.name}'")

    def log_in(self, by_form: bool = False, own: bool = False) -> None:
        """Log in and confirm it. `own`: the session is shared with no other worker, even if a code must be awaited."""
        persona = self.persona
        if persona.storage_state and not by_form:
            self.restore({"state": self._saved_state(persona.storage_state)})
        elif persona.username and not persona.basic_auth and (by_form or not self._mint(persona.username)):
            if persona.totp_env and not own:
                self._share_a_login()
            else:
                self.submit_login()
        landed = self.tab.seen
        if not self.confirm():
            mend = (
                "save it again" if persona.storage_state else "check the username and password, or set login.logged_in"
            )
            if landed.view.has_menu and not landed.view.login_shape and not self.is_home(landed.url):
                mend += f"; if {self.worker.recorder.url(address(landed.url))} is the page with the menu, set app.home to it"
            raise CrawlError(f"The persona '{self.name}' could not log in at {self.worker.site.base}: {mend}.")

    def submit_login(self, password: str | None = None, here: bool = False) -> None:
        """Go through the login, with no look at the result. `here`: the tab shows the form already."""
        worker, login = self.worker, self.worker.config.login
        variable = self.persona.totp_env
        code = partial(fresh_code, self.name, variable, worker.shared) if variable else None
        account = Account(self.name, self.persona.username or "", password or self.password(), code)
        keep_secret(account.password)
        worker.guard.credentials.add(account.password)
        with worker.guard.session_work(self.tab.scope):
            if not here:
                self._must_load(self.tab.open(worker.url(login.url or worker.config.app.home), scroll=False))
            page = LoginPage(self.tab.seen.url, self.tab.seen.view.login_shape)
            if login.keyword:
                worker.guard.typed.add(account.username)
                self._run(login.keyword, account.username, Secret(account.password))
                self.tab.settle(patient=True)
            else:
                found = fill_form(self.tab, login, account)
                # A public home page is not the login page, although the way there starts on it.
                page = found if path_of(page.url) == path_of(self.home_url) else replace(found, url=page.url)
        self.own_login = True
        self.credentials.learn(self.tab.seen.exchanges, worker.site)
        worker.recorder.stopped(self.tab.seen.stopped)
        if not worker.shared.get(LOGIN_PAGE):
            worker.shared.put(LOGIN_PAGE, replace(page, origins=frozenset(worker.guard.login_origins)))

    def confirm(self) -> bool:
        """Whether the home page shows a logged-in user. If so, it becomes `home`."""
        if not self.alive(first=True):
            return False
        if after := self.worker.config.login.after if self.persona.logs_in else None:
            with self.worker.guard.session_work(self.tab.scope):
                self._run(after)
            self.tab.open(self.home_url)
        self.home = self.tab.seen
        self.credentials.learn(self.home.exchanges, self.worker.site)
        self.credentials.collect(self.tab)
        return True

    def log_out(self) -> bool:
        """Log out as a user does. False if there is no control to do it with."""
        with self.worker.guard.session_work(self.tab.scope):
            self.tab.open(self.home_url, scroll=False)
            for selector in self.worker.config.login.logout:
                if not self.tab.act(self.tab.find(selector, wait_seconds=2)) and not self._press_folded(selector):
                    return False
                self.tab.settle()
            if not self.worker.config.login.logout:
                exits = sorted(filter(logs_out, controls_from(self.tab.probe("exits"))), key=lambda one: not one.shown)
                if not exits:
                    return False
                self.tab.probe("press", exits[0].handle)
                self.tab.settle()
        self.own_login = False
        return True

    def renew(self) -> None:
        self.forget()
        self.log_in()

    def forget(self) -> None:
        """Drop the session from the browser, as when it expires."""
        if self.worker.site.owns(self.tab.seen.url):
            self.tab.probe("forgetStorage")
        self.rest()
        self.tab.call("clearCookies")

    def rest(self) -> None:
        if self.tab.seen.asked != "about:blank":
            self.tab.leave()
        self.worker.recorder.stopped(self.worker.guard.take_unlisted())

    def close(self) -> None:
        """End the session on the server too, where we made it and know how."""
        worker = self.worker
        try:
            can_log_out = worker.config.login.logout or worker.options.audit or worker.stage.database is not None
            if self.own_login and can_log_out and not self.log_out():
                worker.recorder.skipped(self.home_url, f"the session of '{self.name}' was not ended: set login.logout")
            self.rest()
        finally:
            if self._minted:
                worker.adapter.end_session(self._minted)
            self._driver.close_context(self.tab)
            worker.recorder.stopped(worker.guard.take_unlisted())

    def saved(self) -> dict[str, Any]:
        """All that another context needs to be this session."""
        return {"state": self.tab.call("state"), "session": self.tab.probe("storage")["session"]}

    def restore(self, saved: dict[str, Any]) -> None:
        self.tab.call("setState", state=saved["state"])
        if saved.get("session"):
            self.tab.call("seedSession", origin=self.worker.site.origins[0], items=saved["session"])

    def _press_folded(self, selector: str) -> bool:
        """Click a control that is in the page although its menu is closed."""
        handle = self.tab.find(selector, hidden=True)
        if handle is not None:
            self.tab.probe("press", handle)
        return handle is not None

    def _mint(self, username: str) -> bool:
        worker = self.worker
        if not (minted := worker.adapter.mint_session(username)):
            return False
        keep_secret(*minted.cookies.values(), *minted.local_storage.values(), *minted.headers.values())
        worker.stage.keep_session(minted)
        self._minted = minted
        site = worker.site.origins[0]
        if items := [{"name": name, "value": value} for name, value in minted.local_storage.items()]:
            self.tab.call("setState", state={"cookies": [], "origins": [{"origin": site, "localStorage": items}]})
        self.tab.call(
            "addCookies",
            cookies=[{"name": name, "value": value, "url": site} for name, value in minted.cookies.items()],
        )
        self.tab.call(
            "configure", headers=self._headers | {name.lower(): value for name, value in minted.headers.items()}
        )
        return True

    def _share_a_login(self) -> None:
        """A code works once, and the next is half a minute away. So the workers share one session while it lives."""
        shared, key = self.worker.shared, f"login {self.name}"
        if saved := shared.get(key):
            self.restore(saved)
            if self.alive(first=True):
                return
        self.submit_login()
        if self.alive(first=True):
            self.own_login = not self.worker.parallel
            shared.put(key, self.saved())

    def _saved_state(self, name: str) -> Any:
        path = self.worker.config.folder / name
        state = parse_json(read_text(path))
        if not isinstance(state, dict) or not {"cookies", "origins"} & state.keys():
            raise CrawlError(f"{path} is not a storage state: save one with Browser's Save Storage State.")
        return {"cookies": [], "origins": [], **state}

    def _run(self, keyword: str, *args: object) -> None:
        """Run one of the user's keywords on this tab."""
        self._driver.activate(self.tab)
        values = [escape(value) if isinstance(value, str) else value for value in (self.name, *args)]
        status, message = BuiltIn().run_keyword_and_ignore_error(escape(keyword), *values)
        if status != "PASS":
            raise CrawlError(f"The keyword '{keyword}' failed for '{self.name}' ({message.splitlines()[0]}): mend it.")
