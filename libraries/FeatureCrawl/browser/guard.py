"""The write guard. The browser asks it about every request, and so do we before a request of our own."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any
from urllib.parse import urlsplit

from FeatureCrawl.adapters.base import Adapter
from FeatureCrawl.checks import reads
from FeatureCrawl.checks.canary import found_in
from FeatureCrawl.checks.danger import SESSION_ENDS, address_danger
from FeatureCrawl.config import Config
from FeatureCrawl.config.rules import RequestRule
from FeatureCrawl.model.observation import Request, Site, Stopped
from FeatureCrawl.model.urls import identity, matches, origin

LEAVES = "it leaves the application"


class Mode(Enum):
    """What a browser context may send beyond reads and its session's upkeep."""

    LOOK = "nothing"
    SESSION = "a login or a logout"
    WRITE = "anything"


class Guard:
    def __init__(self, config: Config, site: Site, adapter: Adapter) -> None:
        self._config, self._site, self._adapter = config, site, adapter
        self._reads = [RequestRule.parse(line) for line in config.walk.reads]
        self._upkeep = [RequestRule.parse(line) for line in config.login.upkeep]
        self._stopped: dict[int | None, list[Stopped]] = defaultdict(list)
        self._unlisted: list[Stopped] = []
        self._lock = threading.Lock()
        self.modes: dict[int | None, Mode] = {}
        self.credentials: set[str] = set()
        """Passwords. A request that carries one is a login."""
        self.typed: set[str] = set()
        """What the login has typed. It marks a request only until the password is sent: later pages know it too."""
        self.destructive: dict[str, str] = {}
        """The identities of links that a page showed to be harmful, with the reason."""
        self.login_origins: set[str] = set()
        self.broken = ""

    def answer(self, asked: dict[str, Any]) -> bool:
        """Decide on a request that the browser has paused. An error of our own blocks it, and ends the run."""
        body = "" if asked.get("opaque") else asked["body"]
        request = Request(asked["method"], asked["url"], body, asked["headers"])
        try:
            return self.allows(request, asked.get("scope"), asked["type"], asked.get("top", False), asked["stale"])
        except Exception as error:
            self.broken = f"The write guard failed ({type(error).__name__}: {error}): mend the adapter's is_read."
            return False

    def allows(
        self, request: Request, scope: int | None, kind: str = "XHR", top: bool = False, stale: bool = False
    ) -> bool:
        mode = self.modes.get(scope, Mode.LOOK)
        if mode is Mode.SESSION and top:
            self.login_origins.add(origin(request.url))
        if mode is Mode.SESSION and self._is_session_work(request, top):
            return True
        rule = ""
        if not (reason := self.forbids(request.url, top, mode)):
            if mode is Mode.WRITE or self.is_read(request) or self.is_upkeep(request):
                return True
            reason, rule = "it may write", reads.rule_for(request, self._reads, self._site.base)
        with self._lock:
            self._stopped[scope].append(stop := Stopped(request, reason, rule, kind, stale))
            self._unlisted.append(stop)
        return False

    def forbids(self, url: str, top: bool = False, mode: Mode = Mode.LOOK) -> str:
        """Why this address is never requested, by any method, or ""."""
        if not self._site.owns(url):
            return LEAVES if top and mode is Mode.LOOK and origin(url) not in self.login_origins else ""
        if matches(self._config.walk.skip, url, self._site.base):
            return "it matches walk.skip"
        if mode is Mode.WRITE or matches(self._config.walk.safe, url, self._site.base):
            return ""
        return self.destructive.get(identity(url)) or address_danger(url)

    def is_read(self, request: Request) -> bool:
        said = self._adapter.is_read(request) if self._site.owns(request.url) else None
        return reads.is_read(request, self._reads, self._site.base) if said is None else said

    def is_upkeep(self, request: Request) -> bool:
        declared = reads.matches_rules(self._upkeep, request, self._site.base)
        at_home = self._site.owns(request.url) or origin(request.url) in self.login_origins
        return declared or (at_home and reads.is_upkeep(request))

    def _is_session_work(self, request: Request, top: bool) -> bool:
        """The page that a login ends on may write as it loads, so being in a login is not enough."""
        if not self._site.owns(request.url):
            logs_in = request.method == "POST" and self._carries_login(request)
            return logs_in or origin(request.url) in self.login_origins
        names = " ".join(reads.call_names(request)).lower()
        if (
            SESSION_ENDS in (address_danger(request.url), self.destructive.get(identity(request.url)))
            or "logout" in names
        ):
            return True
        if request.method in reads.SAFE_METHODS:
            return top and reads.names_a_login(request)
        login_page = urlsplit(self._config.login.url or "").path
        returns = top and not self._site.owns(request.headers.get("origin", request.url))
        on_login_page = top and bool(login_page) and matches([login_page], request.url, self._site.base)
        return self._carries_login(request) or returns or on_login_page or reads.names_a_login(request)

    def _carries_login(self, request: Request) -> bool:
        found = found_in(request.body.encode(errors="replace"), self.credentials | self.typed)
        if self.credentials.intersection(found):
            self.typed.clear()
        return bool(found)

    @contextmanager
    def session_work(self, scope: int) -> Iterator[None]:
        before = self.modes.get(scope, Mode.LOOK)
        self.modes[scope] = before if before is Mode.WRITE else Mode.SESSION
        try:
            yield
        finally:
            self.modes[scope] = before
            self.typed.clear()

    def take_unlisted(self) -> list[Stopped]:
        """All that was stopped since the last call, also in visits that nobody kept and as pages closed."""
        with self._lock:
            unlisted, self._unlisted = self._unlisted, []
        return unlisted

    def take_stopped(self, scope: int) -> list[Stopped]:
        """What was stopped in this context since the last call, and what no context could be found for."""
        with self._lock:
            return self._stopped.pop(scope, []) + self._stopped.pop(None, [])
