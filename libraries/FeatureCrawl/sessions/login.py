"""Logging in through a form, on the page or in a frame or popup: one that is found by itself, or by explicit steps."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from FeatureCrawl.browser.link import BrowserGone, PageTrouble
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.browser.windows import Window
from FeatureCrawl.config.schema import Login
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.model.urls import origin

MOST_ROUNDS = 8
STEP_SECONDS = 10
HANDOVER_SECONDS = 5
LOOK_AGAIN_SECONDS = 0.1
FIELDS = ("username", "password", "totp")
Form = dict[str, Any]


class Stuck(CrawlError):
    """The login cannot go on. The message is a clause that says why, and what to do."""


@dataclass(frozen=True)
class Account:
    """`code`, for an account with TOTP, gives a code that has not been used yet."""

    persona: str
    username: str
    password: str
    code: Callable[[], str] | None

    def __repr__(self) -> str:
        return f"Account({self.persona!r})"


@dataclass(frozen=True)
class LoginPage:
    """What the login is known again by: its first form's address and shape, and the label of what opened it.

    `beside`: the form is not on the page at `url`, but in its popup or in its frame of the address `frame`.
    """

    url: str = ""
    shape: str = ""
    opener: str = ""
    origins: frozenset[str] = frozenset()
    beside: bool = False
    frame: str = ""


class Attempt:
    """One way through the login that a tab shows.

    `before` holds the texts that showed before the last press, and `sent_from` counts the exchanges up to then.
    """

    def __init__(self, tab: Tab, login: Login, account: Account) -> None:
        self.tab, self._login, self._account = tab, login, account
        self.page = LoginPage(tab.seen.url, tab.seen.view.login_shape)
        self.typed: set[str] = set()
        self.before: set[str] = set()
        self.sent_from = len(tab.seen.exchanges)
        self._main = Window(tab, tab.number)
        self._used: set[int] = set()
        self._opened = False
        self._values: dict[str, Callable[[], str]] = {
            "username": lambda: account.username,
            "password": lambda: account.password,
            **({"totp": account.code} if account.code else {}),
        }

    def fill(self) -> None:
        if self._login.steps:
            self._follow_steps()
        else:
            for _ in range(MOST_ROUNDS):
                if not self._go_on():
                    break
        if self._used - {self._main.number}:
            self._await_handover()
        if "password" not in self.typed and not self._login.steps:
            found = "no password field came after the username" if self.typed else "there is no login form"
            mend = "set login.url, or login.username_field and login.password_field"
            if rules := sorted({stop.rule for stop in self.tab.seen.stopped if stop.rule}):
                mend = f"the write guard blocked requests, so if they only read, add {quoted(rules)} to walk.reads"
            raise Stuck(f"{found}; {mend}")

    def leave_to_a_keyword(self) -> None:
        self.tab.guard.typed.add(self._account.username)
        self.typed |= {"username", "password"}
        self._note(self._main)

    def front(self) -> Window:
        """The window in which the login stands: the popup or frame that it went into, while that is there."""
        top = (self._used - {self._main.number} and self._main.popup_in_front()) or self._main
        frames = top.frames() if self._used - {top.number} else []
        return next((frame for frame in frames if frame.number in self._used), top)

    def form_in(self, window: Window) -> Form:
        login = self._login
        chosen = zip(
            (*FIELDS, "submit"),
            (login.username_field, login.password_field, login.totp_field, login.submit),
            strict=True,
        )
        return window.login_form() | {name: window.find(selector) for name, selector in chosen if selector}

    def _go_on(self) -> bool:
        """Do the next thing that the login asks for. False if there is none."""
        window = self._main
        try:
            if "password" in self.typed:
                window = self.front()
            elif self._opened:
                window = window.popup_in_front() or window
            form = self.form_in(window)
            if "password" not in self.typed and not self._due(form) and (self._opened or form["opener"] is None):
                window, form = self._in_a_frame(window) or (window, form)
            if not self._answer(window, form):
                return False
        except PageTrouble:
            if window is self._main:
                raise
        self._opened = True
        self._settle(window, may_be_empty=False)
        return True

    def _answer(self, window: Window, form: Form) -> bool:
        if due := self._due(form):
            self._enter(window, form["url"])
            for name in due:
                self._type(window, form[name], self._values[name]())
            self.typed.update(due)
            self._note(window)
            if not window.act(self.form_in(window)["submit"]):
                window.key("Enter")
            return True
        if "password" in self.typed:
            # A provider may ask whether the application is to know who this is.
            return not self.tab.guard.rules.site.owns(form["url"]) and window.act(form["consent"])
        if self.typed or not window.act(form["opener"]):
            return False
        self.page = replace(self.page, opener=self.page.opener or form["openerLabel"])
        return True

    def _due(self, form: Form) -> list[str]:
        if not self._opened and form["password"] is None and form["opener"] not in (None, form["submit"]):
            return []  # a page with some field of its own, and a way to the login
        # After the password the page may be the application's own, where only a code can still be the login's.
        done = self.typed | ({"username"} if "password" in self.typed else set())
        return [name for name in self._values if name not in done and form[name] is not None]

    def _in_a_frame(self, window: Window) -> tuple[Window, Form] | None:
        """A lone field may be a newsletter's. So a password field is wanted, or a button that a login would have."""
        found = []
        for frame in window.frames():
            with suppress(PageTrouble):
                if self._due(form := self.form_in(frame)):
                    found.append((frame, form))
        with_password = (one for one in found if one[1]["password"] is not None)
        return next(with_password, None) or next((one for one in found if one[1]["goesOn"]), None)

    def _enter(self, window: Window, url: str) -> None:
        """The login goes through this window, and so through its origin."""
        if not self._used:
            seen, beside = self.tab.seen, window is not self._main
            shape = "" if beside else seen.view.login_shape
            self.page = replace(self.page, url=seen.url, shape=shape, beside=beside, frame=window.address)
        self._used.add(window.number)
        self.tab.guard.rules.login_origins.add(origin(url))

    def _type(self, window: Window, handle: int | None, text: str) -> None:
        self.tab.guard.typed.add(text)
        window.act(handle, "type", text)

    def _note(self, window: Window) -> None:
        said = window.says()
        self.before, self.sent_from = {*said.alerts, *said.lines}, len(self.tab.drain().exchanges)

    def _settle(self, window: Window, may_be_empty: bool = True) -> None:
        if window is not self._main:
            window.rest()
        self.tab.settle(patient=True, may_be_empty=may_be_empty)

    def _await_handover(self) -> None:
        """The page may learn only by a timer that its popup or frame is done."""
        deadline = time.monotonic() + HANDOVER_SECONDS
        while time.monotonic() < deadline:
            seen, window = self.tab.settle(patient=True), self.front()
            with suppress(PageTrouble):
                form = window.login_form()
                waits = window is not self._main or (form["openerLabel"] == self.page.opener != "")
                if seen.url != self.page.url or not waits or any(form[name] is not None for name in FIELDS[1:]):
                    return
            time.sleep(LOOK_AGAIN_SECONDS)

    def _follow_steps(self) -> None:
        def filled_in(match: re.Match[str]) -> str:
            if match[1] not in self._values:
                raise CrawlError(f"login.steps uses {{totp}}: set personas.{self._account.persona}.totp_env.")
            self.typed.add(match[1])
            return self._values[match[1]]()

        for number, step in enumerate(self._login.steps, 1):
            selector = step.fill or step.click or step.wait_for or ""
            if not (found := self._find(selector)):
                raise Stuck(f"nothing shows for '{selector}' in login.steps[{number}]; mend that step")
            window, handle = found
            if step.fill:
                if window is self._main:
                    self._used.add(window.number)
                else:
                    self._enter(window, window.login_form()["url"])
                self._type(window, handle, re.sub(r"\{(username|password|totp)\}", filled_in, step.value))
            elif step.click:
                self._note(window)
                try:
                    window.act(handle)
                except PageTrouble:
                    if window is self._main:
                        raise
                self._settle(window)

    def _find(self, selector: str) -> tuple[Window, int] | None:
        """Look in the popup, the page, and their frames. What follows Browser's `>>>` is looked for in frames only."""
        _, framed, selector = (part.strip() for part in selector.rpartition(">>>"))
        deadline = time.monotonic() + STEP_SECONDS
        while time.monotonic() < deadline:
            for top in filter(None, (self._main.popup_in_front(), self._main)):
                if not framed and (handle := self._look(top, selector)) is not None:
                    return top, handle
                for frame in top.frames():
                    if (handle := self._look(frame, selector)) is not None:
                        return frame, handle
            time.sleep(LOOK_AGAIN_SECONDS)
        return None

    def _look(self, window: Window, selector: str) -> int | None:
        """The page itself reports a bad selector. A popup or frame may just have gone."""
        try:
            return window.find(selector)
        except CrawlError as error:
            if window is self._main or isinstance(error, BrowserGone):
                raise
            return None
