"""A persona's browser context, and whether its session lives."""

from dataclasses import dataclass, field
from typing import Any

from FeatureCrawl.adapters.base import Minted
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.sessions.credentials import Credentials
from FeatureCrawl.sessions.failure import Aftermath
from FeatureCrawl.sessions.in_address import AddressSession, candidates
from FeatureCrawl.sessions.signs import LoginSigns, must_load
from FeatureCrawl.store.shared import SharedValues

MOST_PARAMETERS = 3


@dataclass(eq=False)
class Session:
    """`home` is the visit that confirmed the login. `last_page` is the suspect if the session turns out to be gone.

    `bare_home` holds the personas whose home page is a menu beside an empty desk: no more is awaited there.
    """

    name: str
    persona: Persona
    tab: Tab
    signs: LoginSigns
    bare_home: SharedValues[bool]
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    credentials: Credentials = field(default_factory=Credentials)
    in_address: AddressSession = field(kw_only=True)
    after_login: Aftermath | None = None
    minted: Minted | None = None
    own_login: bool = False
    knows_menu: bool = False
    last_page: tuple[str, PageId | None] | None = None

    def __post_init__(self) -> None:
        self.home_url = self.signs.home_url
        self.home = Observation(self.home_url)
        self.tab.own_address = self.in_address.as_mine

    def arrived(self, landed: Observation) -> bool:
        """Whether the login that ended on this page worked. If no cookie holds the session, its addresses may."""
        if self.alive(first=True):
            return True
        urls = (landed.url, *(link.url for link in landed.view.links))
        for parameter, value in candidates(filter(self.signs.site.owns, urls))[:MOST_PARAMETERS]:
            self.in_address.hold(parameter, value)
            if self.alive(first=True):
                return True
            self.in_address.hold()
        return False

    def open(self, url: str) -> Observation:
        return self.tab.open(url, may_be_empty=url == self.home_url and bool(self.bare_home.get(self.name)))

    def alive(self, first: bool = False) -> bool:
        """Open the home page and see."""
        seen = self.open(self.home_url)
        if first and seen.view.blank and seen.view.has_menu:
            self.bare_home.put(True, self.name)
        if not self.persona.logs_in or not (seen.status in (401, 403) or _was_stopped(seen)):
            must_load(seen)
        if seen.status == 500 and not self.signs.shows_login(seen):
            return True  # Nothing says otherwise, and the error is that page's finding.
        if not self.persona.logs_in or seen.view.logged_in is not None:
            return not self.persona.logs_in or bool(seen.view.logged_in)
        # A call that was refused although the login was good proves nothing later on.
        all_refused = bool(seen.api_calls) and all(map(self.signs.asks_for_login, seen.api_calls))
        shut_out = seen.status in (401, 403) or seen.failure or (all_refused if first else self._newly_refused(seen))
        return not (shut_out or self.signs.shows_login(seen) or self._offers_login(seen) or self._shows_opener())

    def seems_logged_out(self, seen: Observation, menu_is_found: bool = True) -> bool:
        """Whether anything in a visit gives reason to ask if the session lives."""
        refused = seen.status in (401, 403) or self._newly_refused(seen) or seen.failure.startswith("net::")
        sent_away = path_of(seen.asked) != path_of(seen.url) == path_of(self.home_url) or _was_stopped(seen)
        menu_gone = menu_is_found and self.home.view.has_menu and not (seen.view.has_menu or seen.is_download)
        cookies = " ".join(answer.headers.get("set-cookie", "") for answer in seen.exchanges).lower()
        cleared = any(sign in cookies for sign in ("max-age=0", "1970", "=;", '="";'))
        suspect = refused or sent_away or menu_gone or cleared
        return self.persona.logs_in and (suspect or self.signs.shows_login(seen) or self._offers_login(seen))

    def was_alive_in(self, seen: Observation) -> bool:
        """Whether a visit was as good as `alive`: a single-page application made all of its home page's calls again."""
        usual = self._served_calls(self.home)
        as_at_home = bool(usual) and usual <= self._served_calls(seen) and seen.view.has_menu
        return as_at_home and seen.view.logged_in is not False and not self.seems_logged_out(seen)

    def is_shut_out(self, seen: Observation) -> bool:
        """Whether a visit was turned away as a stranger's would be."""
        return (self.persona.logs_in and (seen.status == 401 or self._newly_refused(seen))) or self.is_sent_to_login(
            seen
        )

    def is_sent_to_login(self, seen: Observation) -> bool:
        return self.persona.logs_in and self.signs.shows_login(seen)

    def is_home(self, url: str) -> bool:
        return identity(url) in (identity(self.home_url), identity(self.home.url))

    def saved(self) -> dict[str, Any]:
        """All that another context needs to be this session."""
        storage, address = self.tab.storage, (self.in_address.parameter, self.in_address.value)
        return {"state": storage.state(), "session": storage.of_page()["session"], "address": address}

    def restore(self, saved: dict[str, Any]) -> None:
        self.tab.storage.set_state(saved["state"])
        self.in_address.hold(*saved.get("address", ()))
        if saved.get("session"):
            self.tab.storage.seed_session(self.signs.site.origins[0], saved["session"])

    def _served_calls(self, seen: Observation) -> set[tuple[str, ...]]:
        served = (one for one in seen.api_calls if one.status < 300 and not api_error(one, self.signs.api_error))
        return {(one.request.method, identity(one.request.url), *call_names(one.request)) for one in served}

    def _newly_refused(self, seen: Observation) -> bool:
        return bool(self.signs.refused_calls(seen) - self.signs.refused_calls(self.home))

    def _shows_opener(self) -> bool:
        """Whether the open page shows what a stranger clicks to log in, and no way out."""
        opener = self.signs.login_page().opener
        shown = [control for control in self.tab.exits() if control.shown] if opener else []
        return any(control.label == opener for control in shown) and not any(map(logs_out, shown))

    def _offers_login(self, seen: Observation) -> bool:
        """A public page links to the login where a user's has a way out. Some link to it for everyone."""
        view = seen.view
        if self.signs.has_way_in(self.home.view) or not self.signs.has_way_in(view) or any(map(logs_out, view.links)):
            return False
        return seen is not self.tab.seen or not any(map(logs_out, self.tab.exits()))


def _was_stopped(seen: Observation) -> bool:
    return any(stop.type == "Document" for stop in seen.stopped)
