"""The write guard. The browser asks it about every request, and so do we before a request of our own."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from FeatureCrawl.checks.canary import found_in
from FeatureCrawl.checks.gate import Gate, Mode
from FeatureCrawl.checks.issued import IssuedCodes
from FeatureCrawl.checks.reads import SAFE_METHODS
from FeatureCrawl.checks.upkeep import could_be_an_order, ends_in_a_login
from FeatureCrawl.model.observation import Request, Stopped
from FeatureCrawl.model.urls import origin
from FeatureCrawl.net.client import Client


class Guard:
    """`scope` stands for a browser context."""

    def __init__(self, rules: Gate, client: Client) -> None:
        self.rules, self.client = rules, client
        self._stopped: dict[int | None, list[Stopped]] = defaultdict(list)
        self._unlisted: list[Stopped] = []
        self._issued: dict[int | None, IssuedCodes] = defaultdict(lambda: IssuedCodes(rules.site))
        self._lock = threading.Lock()
        self.modes: dict[int | None, Mode] = {}
        self.credentials: set[str] = set()
        """Passwords. A request that carries one is a login."""
        self.typed: set[str] = set()
        """What the login has typed. It marks a request only until the password is sent: later pages know it too."""
        self.pressing: set[int | None] = set()
        """The contexts in which something was pressed since a page was opened."""
        self._heartbeats: set[str] = set()
        self.broken = ""

    def answer(self, asked: dict[str, Any]) -> bool:
        """Decide on a request that the browser has paused. An error of our own blocks it, and ends the run."""
        if "handed" in asked:
            self._issued[asked.get("scope")].note(**asked["handed"])
            return True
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
            self.rules.login_origins.add(origin(request.url))
        carries_login = mode is Mode.SESSION and request.method not in SAFE_METHODS and self._carries_login(request)
        stop = self.rules.stops(request, mode, top, carries_login) or self._after_a_press(request, mode, scope)
        if stop and not (stop.rule and self._issued[scope].redeems(request, self.rules.login_origins)):
            with self._lock:
                self._stopped[scope].append(stop := replace(stop, type=kind, stale=stale))
                self._unlisted.append(stop)
            return False
        return True

    def _after_a_press(self, request: Request, mode: Mode, scope: int | None) -> Stopped | None:
        """A short message is a heartbeat only if the page also sends it by itself."""
        if mode is not Mode.LOOK or not could_be_an_order(request) or self.rules.is_declared(request):
            return None
        if scope not in self.pressing:
            self._heartbeats.add(request.body)
        return None if request.body in self._heartbeats else self.rules.as_a_write(request)

    def _carries_login(self, request: Request) -> bool:
        found = found_in(request.body.encode(errors="replace"), self.credentials | self.typed)
        if self.credentials.intersection(found):
            self.typed.clear()
        # A page may hash or encrypt what was typed.
        return bool(found) or (bool(self.typed) and ends_in_a_login(request))

    @contextmanager
    def allowing(self, scope: int, mode: Mode) -> Iterator[None]:
        before = self.modes.get(scope, Mode.LOOK)
        self.modes[scope] = before if before is Mode.WRITE else mode
        try:
            yield
        finally:
            self.modes[scope] = before
            self.typed.clear()

    def take_unlisted(self) -> list[Stopped]:
        """All that was stopped since the last call, also on pages that nobody kept and as pages closed."""
        with self._lock:
            unlisted, self._unlisted = self._unlisted, []
        return unlisted

    def take_stopped(self, scope: int) -> list[Stopped]:
        """What was stopped in this context since the last call, and what no context could be found for."""
        with self._lock:
            return self._stopped.pop(scope, []) + self._stopped.pop(None, [])
