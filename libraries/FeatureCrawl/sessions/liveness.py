"""Telling from what a page shows whether a persona's session lives."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from FeatureCrawl.browser.reading import controls_from
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.api import api_error, error_texts
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Observation, View
from FeatureCrawl.model.urls import identity, origin, path_of
from FeatureCrawl.sessions.login import LoginPage

if TYPE_CHECKING:
    from FeatureCrawl.robot.parts import Worker

LOGIN_PAGE = "login page"
_NO_SESSION = re.compile(
    r"unauthenticated|not.?(?:logged|authenticated|signed)|(?:log.?in|auth\w*).?required"
    r"|(?:session|token).?(?:has )?(?:expired|invalid)|(?:no|invalid|expired).?(?:session|token)",
    re.I,
)


class Liveness:
    """The part of a `Session` that only looks."""

    worker: Worker
    name: str
    persona: Persona
    tab: Tab
    home_url: str
    home: Observation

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
        if first:
            shut_out = bool(visit.api_calls) and all(map(self._asks_for_login, visit.api_calls))
        else:
            shut_out = bool(self._refused_calls(visit) - self._refused_calls(self.home))
        return not (
            visit.status in (401, 403)
            or visit.failure
            or shut_out
            or self.shows_login(visit)
            or self._offers_login(visit)
            or self._shows_opener()
        )

    def shows_login(self, visit: Observation) -> bool:
        """Whether a visit ended on the login form."""
        known, view = self._login_page(), visit.view
        elsewhere = not self.worker.site.owns(visit.url) and origin(visit.url) in known.origins
        if known.shape:
            return elsewhere or view.login_shape == known.shape
        # No worker has seen the form: a password field with at most a username beside it will do.
        fields = [word for word in view.login_shape.split() if ":" in word]
        plain_form = len(fields) <= 2 and view.login_shape.count("password:") == 1 and not view.has_menu
        return elsewhere or plain_form or (bool(view.login_shape) and self.is_login_url(visit.url))

    def seems_logged_out(self, visit: Observation) -> bool:
        """Whether anything in a visit gives reason to ask if the session lives."""
        if not self.persona.logs_in:
            return False
        refused = visit.status in (401, 403) or bool(self._refused_calls(visit) - self._refused_calls(self.home))
        left = any(stop.type == "Document" for stop in visit.stopped)
        sent_away = path_of(visit.url) != path_of(visit.asked) and path_of(visit.url) == path_of(self.home_url)
        menu_gone = self.home.view.has_menu and not visit.view.has_menu and not self.worker.config.walk.menu
        cookie_cleared = any(_clears_a_cookie(answer.headers.get("set-cookie", "")) for answer in visit.exchanges)
        signs = (
            visit.failure.startswith("net::")
            or refused
            or left
            or sent_away
            or cookie_cleared
            or (menu_gone and not visit.is_download)
        )
        return signs or self.shows_login(visit) or self._offers_login(visit)

    def is_shut_out(self, visit: Observation) -> bool:
        """Whether a visit was turned away as a stranger's would be."""
        refused = visit.status == 401 or self._refused_calls(visit) - self._refused_calls(self.home)
        return self.persona.logs_in and (bool(refused) or self.shows_login(visit))

    def _refused_calls(self, visit: Observation) -> set[str]:
        """Some frameworks answer 403 to a call without a session."""
        calls = (
            answer.request
            for answer in visit.api_calls
            if self._asks_for_login(answer) or (answer.status == 403 and self.worker.site.owns(answer.request.url))
        )
        return {" ".join([path_of(call.url), *call_names(call)]) for call in calls}

    def _asks_for_login(self, answer: Exchange) -> bool:
        if answer.redirects:
            return self.is_login_url(urljoin(answer.request.url, answer.headers["location"]))
        check = api_error(answer, self.worker.config.signals.api_error)
        return answer.status == 401 or bool(check and _NO_SESSION.search(" ".join([check, *error_texts(answer)])))

    def is_home(self, url: str) -> bool:
        return identity(url) in (identity(self.home_url), identity(self.home.url))

    def is_login_url(self, url: str) -> bool:
        form_page = self._login_page().url
        return bool(form_page) and path_of(url) == path_of(form_page) != path_of(self.home_url)

    def _login_page(self) -> LoginPage:
        url = self.worker.config.login.url
        known: LoginPage = self.worker.shared.get(LOGIN_PAGE) or LoginPage(self.worker.url(url) if url else "")
        self.worker.guard.login_origins |= known.origins
        return known

    def _shows_opener(self) -> bool:
        """Whether the open page shows what a stranger clicks to log in, and no way out."""
        if not (opener := self._login_page().opener):
            return False
        shown = [control for control in controls_from(self.tab.probe("exits")) if control.shown]
        return any(control.label == opener for control in shown) and not any(map(logs_out, shown))

    def _offers_login(self, visit: Observation) -> bool:
        """A public page links to the login where a user's has a way out. Some link to it for everyone."""
        opener = self._login_page().opener

        def has_way_in(view: View) -> bool:
            return any(
                self.is_login_url(link.url) or (link.shown and link.label == opener != "") for link in view.links
            )

        if has_way_in(self.home.view) or not has_way_in(visit.view) or any(map(logs_out, visit.view.links)):
            return False
        return visit is not self.tab.seen or not any(map(logs_out, controls_from(self.tab.probe("exits"))))

    def _must_load(self, visit: Observation) -> None:
        if "ERR_CERT" in visit.failure:
            raise CrawlError(
                f"The certificate of {visit.asked} is not trusted: set app.insecure_tls = true to accept it."
            )
        if visit.failure and not visit.document:
            raise CrawlError(
                f"The application does not answer at {visit.asked} ({visit.failure}): check that it is running."
            )


def _clears_a_cookie(header: str) -> bool:
    return any(sign in header.lower() for sign in ("max-age=0", "1970", "=;", '="";'))
