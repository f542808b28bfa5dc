"""A persona's browser context: logging in, knowing whether the session lives, and ending it."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any

from robot.api.types import Secret
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import escape

from FeatureCrawl.adapters.base import Minted
from FeatureCrawl.browser.reading import controls_from
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.checks.observation import Visit, parse_json
from FeatureCrawl.config.base import read_text
from FeatureCrawl.crawl.credentials import Credentials, standing_headers
from FeatureCrawl.crawl.login import Account, fill_form, fresh_code
from FeatureCrawl.errors import CrawlError
from FeatureCrawl.model import Place
from FeatureCrawl.redaction import keep_secret, secret_from_env
from FeatureCrawl.urls import address, identity, origin, path_of

if TYPE_CHECKING:
    from FeatureCrawl.crawl.worker import Worker

LOGIN_PAGE = "login page"


class Session:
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
        self.home = Visit(self.home_url)
        self._minted: Minted | None = None
        self.own_login = False
        self.last_page: tuple[str, Place | None] | None = None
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
        landed = self.tab.visit
        if not self.confirm():
            mend = (
                "save it again" if persona.storage_state else "check the username and password, or set login.logged_in"
            )
            if landed.view.has_menu and not landed.view.login_shape and not self.is_home(landed.url):
                mend += (
                    f"; if {self.worker.notes.url(address(landed.url))} is the page with the menu, set app.home to it"
                )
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
            form_page, shape = self.tab.visit.url, self.tab.visit.view.login_shape
            if login.keyword:
                self._run(login.keyword, account.username, Secret(account.password))
                self.tab.settle(patient=True)
            else:
                shape = fill_form(self.tab, login, account)
        self.own_login = True
        self.credentials.learn(self.tab.visit.answers, worker.site)
        worker.notes.stopped(self.tab.visit.stopped)
        if not worker.shared.get(LOGIN_PAGE):
            worker.shared.put(LOGIN_PAGE, (form_page, shape, set(worker.guard.login_origins)))

    def confirm(self) -> bool:
        """Whether the home page shows a logged-in user. If so, it becomes `home`."""
        if not self.alive(first=True):
            return False
        if after := self.worker.config.login.after if self.persona.logs_in else None:
            with self.worker.guard.session_work(self.tab.scope):
                self._run(after)
            self.tab.open(self.home_url)
        self.home = self.tab.visit
        self.credentials.learn(self.home.answers, self.worker.site)
        self.credentials.collect(self.tab)
        return True

    def alive(self, first: bool = False) -> bool:
        """Open the home page and see."""
        # Some home pages are a menu beside an empty desk. There is no need to wait for more each time.
        bare = f"bare home {self.name}"
        visit = self.tab.open(self.home_url, may_be_empty=bool(self.worker.shared.get(bare)))
        if first and visit.view.blank and visit.view.has_menu:
            self.worker.shared.put(bare, True)
        if not self.persona.logs_in:
            self._must_load(visit)
            return True
        if visit.status not in (401, 403) and not any(stop.type == "Document" for stop in visit.stopped):
            self._must_load(visit)
        if visit.view.logged_in is not None:
            return visit.view.logged_in
        # A call that was refused although the login was good proves nothing later on.
        refusals = _refused_calls(visit) - (set() if first else _refused_calls(self.home))
        shut_out = refusals and (not first or all(answer.status == 401 for answer in visit.api_answers))
        return not (
            visit.status in (401, 403)
            or visit.failure
            or shut_out
            or self.shows_login(visit)
            or self._offers_login(visit)
        )

    def shows_login(self, visit: Visit) -> bool:
        """Whether a visit ended on the login form."""
        _, shape, origins = self._login_page()
        view = visit.view
        elsewhere = not self.worker.site.owns(visit.url) and origin(visit.url) in origins
        if shape:
            return elsewhere or view.login_shape == shape
        # No worker has seen the form: a password field with at most a username beside it will do.
        fields = [word for word in view.login_shape.split() if ":" in word]
        plain_form = len(fields) <= 2 and view.login_shape.count("password:") == 1 and not view.has_menu
        return elsewhere or plain_form or (bool(view.login_shape) and self.is_login_url(visit.url))

    def seems_logged_out(self, visit: Visit) -> bool:
        """Whether anything in a visit gives reason to ask if the session lives."""
        if not self.persona.logs_in:
            return False
        refused = any(answer.status == 401 or (answer.top and answer.status == 403) for answer in visit.answers)
        left = any(stop.type == "Document" for stop in visit.stopped)
        sent_away = path_of(visit.url) != path_of(visit.asked) and path_of(visit.url) == path_of(self.home_url)
        menu_gone = self.home.view.has_menu and not visit.view.has_menu and not self.worker.config.walk.menu
        cookie_cleared = any(_clears_a_cookie(answer.headers.get("set-cookie", "")) for answer in visit.answers)
        signs = (
            visit.failure.startswith("net::")
            or refused
            or left
            or sent_away
            or cookie_cleared
            or (menu_gone and not visit.is_download)
        )
        return signs or self.shows_login(visit) or self._offers_login(visit)

    def log_out(self) -> bool:
        """Log out as a user does. False if there is no control to do it with."""
        with self.worker.guard.session_work(self.tab.scope):
            self.tab.open(self.home_url, scroll=False)
            for selector in self.worker.config.login.logout:
                if not self.tab.act(self.tab.find(selector, wait_seconds=2)):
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
        if self.worker.site.owns(self.tab.visit.url):
            self.tab.probe("forgetStorage")
        self.rest()
        self.tab.call("clearCookies")

    def rest(self) -> None:
        if self.tab.visit.asked != "about:blank":
            self.worker.notes.stopped(self.tab.leave().stopped)

    def close(self) -> None:
        """End the session on the server too, where we made it and know how."""
        worker = self.worker
        try:
            can_log_out = worker.config.login.logout or worker.options.audit or worker.stage.database is not None
            if self.own_login and can_log_out and not self.log_out():
                worker.notes.skipped(self.home_url, f"the session of '{self.name}' was not ended: set login.logout")
            self.rest()
        finally:
            if self._minted:
                worker.adapter.end_session(self._minted)
            self._driver.close_context(self.tab)

    def saved(self) -> dict[str, Any]:
        """All that another context needs to be this session."""
        return {"state": self.tab.call("state"), "session": self.tab.probe("storage")["session"]}

    def restore(self, saved: dict[str, Any]) -> None:
        self.tab.call("setState", state=saved["state"])
        if saved.get("session"):
            self.tab.call("seedSession", origin=self.worker.site.origins[0], items=saved["session"])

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

    def _login_page(self) -> tuple[str, str, set[str]]:
        url = self.worker.config.login.url
        known: tuple[str, str, set[str]] = self.worker.shared.get(LOGIN_PAGE) or (
            self.worker.url(url) if url else "",
            "",
            set(),
        )
        self.worker.guard.login_origins |= known[2]
        return known

    def is_home(self, url: str) -> bool:
        return identity(url) in (identity(self.home_url), identity(self.home.url))

    def is_login_url(self, url: str) -> bool:
        form_page = self._login_page()[0]
        return bool(form_page) and path_of(url) == path_of(form_page) != path_of(self.home_url)

    def _offers_login(self, visit: Visit) -> bool:
        """A public page links to the login where a user's has a way out. Some link to it for everyone."""
        if any(self.is_login_url(link.url) for link in self.home.view.links):
            return False
        links = visit.view.links
        if not any(self.is_login_url(link.url) for link in links) or any(map(logs_out, links)):
            return False
        return visit is not self.tab.visit or not any(map(logs_out, controls_from(self.tab.probe("exits"))))

    def _must_load(self, visit: Visit) -> None:
        if "ERR_CERT" in visit.failure:
            raise CrawlError(
                f"The certificate of {visit.asked} is not trusted: set app.insecure_tls = true to accept it."
            )
        if visit.failure and not visit.document:
            raise CrawlError(
                f"The application does not answer at {visit.asked} ({visit.failure}): check that it is running."
            )

    def _run(self, keyword: str, *args: object) -> None:
        """Run one of the user's keywords on this tab."""
        self._driver.activate(self.tab)
        values = [escape(value) if isinstance(value, str) else value for value in (self.name, *args)]
        status, message = BuiltIn().run_keyword_and_ignore_error(escape(keyword), *values)
        if status != "PASS":
            raise CrawlError(f"The keyword '{keyword}' failed for '{self.name}' ({message.splitlines()[0]}): mend it.")


def _clears_a_cookie(header: str) -> bool:
    return any(sign in header.lower() for sign in ("max-age=0", "1970", "=;", '="";'))


def _refused_calls(visit: Visit) -> set[str]:
    return {path_of(answer.request.url) for answer in visit.api_answers if answer.status == 401}
