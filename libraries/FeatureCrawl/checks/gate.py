"""The one gate: what the walk, the probes and the forms may request, and what they may press."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from FeatureCrawl.checks import reads, upkeep
from FeatureCrawl.checks.danger import HAS_A_NONCE, NO_NAME, SESSION_ENDS, address_danger, danger, nonce_in
from FeatureCrawl.config.rules import RequestRule
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.model.observation import Control, Request, Site, Stopped
from FeatureCrawl.model.urls import identity, origin, path_of, route

LEAVES = "it leaves the application"
PICKS_A_LANGUAGE = "it changes the language"
SCRIPTED = "a script completes it, so it is pressed and not opened"


class Mode(Enum):
    """What a browser context may send beyond reads and its session's upkeep."""

    LOOK = "nothing"
    SESSION = "a login or a logout"
    FORMS = "any write to the application that `forms.skip` does not name, but no logout"
    WRITE = "anything"


def kind_of_action(url: str) -> str:
    """Equal for addresses that differ only in the record that they name."""
    return re.sub(r"(?<==)[^&#;]*\d[^&#;]*", "{id}", route(url))


class Gate:
    """`adapter_says` is the adapter's `is_read`."""

    def __init__(self, site: Site, walk: Walk, login: Login, adapter_says: Callable[[Request], bool | None]) -> None:
        self.site, self.walk, self._adapter_says = site, walk, adapter_says
        self._login_path = urlsplit(login.url or "").path
        self._reads = [RequestRule.parse(line) for line in walk.reads]
        self._upkeep = [RequestRule.parse(line) for line in login.upkeep]
        self.harmful: dict[str, str] = {}
        """The identities and the routes of addresses that proved to be harmful, with the reason."""
        self.usual_nonces: set[str] = set()
        """Parameters that the menu's own links carry. They are no sign of an action."""
        self.login_origins: set[str] = set()
        self.kept_out: Sequence[str] = ()
        """The lines of `forms.skip`."""

    def stops(self, request: Request, mode: Mode, top: bool = False, carries_login: bool = False) -> Stopped | None:
        """Why a request is blocked, or None if it passes. `top`: it is for a tab's own document."""
        if mode is Mode.SESSION and self._is_session_work(request, top, carries_login):
            return None
        if mode is Mode.FORMS and self.site.owns(request.url):
            return Stopped(request, reason) if (reason := self._keeps_out(request)) else None
        if reason := self.forbids(request.url, top, Mode.LOOK if mode is Mode.FORMS else mode):
            return Stopped(request, reason)
        if mode is Mode.WRITE or self.is_read(request) or self.is_upkeep(request):
            return None
        return self.as_a_write(request)

    def as_a_write(self, request: Request) -> Stopped:
        return Stopped(request, "it may write", reads.rule_for(request, self._reads, self.site.base))

    def is_declared(self, request: Request) -> bool:
        """Whether the user has said that it only reads, or keeps the session."""
        return self.is_read(request) or reads.matches_rules(self._upkeep, request, self.site.base)

    def forbids(self, url: str, top: bool = False, mode: Mode = Mode.LOOK) -> str:
        """Why this address is never requested, by any method, or ""."""
        if not self.site.owns(url):
            return LEAVES if top and mode is Mode.LOOK and origin(url) not in self.login_origins else ""
        if self.site.matches(self.walk.skip, url):
            return "it matches walk.skip"
        if mode is Mode.WRITE or self.site.matches(self.walk.safe, url):
            return ""
        return self.has_learnt(url) or address_danger(url)

    def has_learnt(self, url: str) -> str:
        """Why this address is known to be harmful, or ""."""
        return (self.harmful.get(identity(url)) or self.harmful.get(kind_of_action(url), "")) if self.harmful else ""

    def why_not(self, control: Control) -> str:
        """Why a link or button is left alone, or ""."""
        if control.url and not self.site.owns(control.url):
            return LEAVES
        if control.url and (reason := self.forbids(control.url)):
            return reason
        if self.is_released(control):
            return ""
        if any(fnmatchcase(control.label.casefold(), glob.casefold()) for glob in self.walk.skip_labels):
            return "it matches walk.skip_labels"
        reason = danger(control)
        if reason == NO_NAME and control.url and identity(control.url) == path_of(self.site.base):
            return ""  # a logo
        if not reason and (nonce := nonce_in(control.url or control.target)) and nonce not in self.usual_nonces:
            return HAS_A_NONCE
        return reason

    def is_released(self, control: Control) -> bool:
        """Whether `walk.safe` vouches for it."""
        return bool(control.url) and self.site.matches(self.walk.safe, control.url)

    def safe(self, controls: Iterable[Control]) -> list[Control]:
        return [control for control in controls if not self.why_not(control)]

    def is_read(self, request: Request) -> bool:
        said = self._adapter_says(request) if self.site.owns(request.url) else None
        return reads.is_read(request, self._reads, self.site.base) if said is None else said

    def is_upkeep(self, request: Request) -> bool:
        at_home = self.site.owns(request.url) or origin(request.url) in self.login_origins
        bases = (self.site.base, origin(request.url)) if at_home else (self.site.base,)
        declared = any(reads.matches_rules(self._upkeep, request, base) for base in bases)
        return declared or (at_home and upkeep.is_upkeep(request, self.site.base))

    def logs_out(self, request: Request) -> bool:
        """Whether it ends the session. `/users/7/logout` ends somebody else's, unless a page showed otherwise."""
        named = address_danger(request.url) == SESSION_ENDS or "logout" in " ".join(reads.call_names(request)).lower()
        shown = self.harmful.get(identity(request.url)) == SESSION_ENDS
        return shown or (named and not upkeep.names_a_record(request.url))

    def _keeps_out(self, request: Request) -> str:
        if reason := self.forbids(request.url, mode=Mode.WRITE):
            return reason
        if self.forbids(request.url) == SESSION_ENDS:
            return SESSION_ENDS
        rules = [RequestRule.parse(line) for line in self.kept_out if " " in line]
        named = self.site.matches(self.kept_out, request.url) or reads.matches_a_rule(rules, request, self.site.base)
        harmless = self.is_read(request) and not self.forbids(request.url)
        return "it matches forms.skip" if named and not harmless else ""

    def _is_session_work(self, request: Request, top: bool, carries_login: bool) -> bool:
        """The page that a login ends on may write as it loads, so being in a login is not enough."""
        if not self.site.owns(request.url):
            return (request.method == "POST" and carries_login) or origin(request.url) in self.login_origins
        if self.logs_out(request):
            return True
        if request.method in reads.SAFE_METHODS:
            return top and upkeep.ends_in_a_login(request)
        returns = top and not self.site.owns(request.headers.get("origin", request.url))
        on_login_page = top and bool(self._login_path) and self.site.matches([self._login_path], request.url)
        return carries_login or returns or on_login_page or upkeep.is_login_step(request, self.site.base)
