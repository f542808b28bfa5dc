"""Logging in through a form: one that is found by itself, or by explicit steps."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pyotp

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.config.schema import Login
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.model.redaction import keep_secret, secret_from_env
from FeatureCrawl.store.shared import SharedValues

MOST_ROUNDS = 6
STEP_SECONDS = 10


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
    """What the login is known again by: its first form's address and shape, and the label of what opened it."""

    url: str = ""
    shape: str = ""
    opener: str = ""
    origins: frozenset[str] = frozenset()


def fresh_code(persona: str, variable: str, used: SharedValues[int]) -> str:
    """A code of a time step in which no worker has used one. If need be, wait for the next step."""
    totp = pyotp.TOTP(secret_from_env(variable, f"the TOTP secret of '{persona}'").replace(" ", ""))
    with used.locked(persona):
        # A code with under two seconds to live may be dead on arrival.
        step = max(int((time.time() + 2) // totp.interval), (used.get(persona) or 0) + 1)
        used.put(step, persona)
    time.sleep(max(0, step * totp.interval - time.time()))
    try:
        keep_secret(code := totp.at(step * totp.interval))
    except ValueError:
        raise CrawlError(f"{variable} is not a TOTP secret: set it to the base32 text behind the QR code.") from None
    return code


def fill_form(tab: Tab, login: Login, account: Account) -> LoginPage:
    """Work through the login that the tab shows."""
    page = LoginPage(tab.seen.url, tab.seen.view.login_shape)
    if login.steps:
        _follow_steps(tab, login, account)
        return page
    values = _values(account)
    typed, opened = set[str](), False
    for _ in range(MOST_ROUNDS):
        form = _find_form(tab, login)
        # After the password the page may be the application's own, where only a code can still be the login's.
        awaited = values.keys() - typed - ({"username"} if "password" in typed else set())
        due = [name for name in values if name in awaited and form[name] is not None]
        if not (typed or opened) and form["password"] is None and form["opener"] not in (None, form["submit"]):
            due = []  # a page with some field of its own, and a way to the login
        if due:
            if not typed:
                page = replace(page, url=tab.seen.url, shape=tab.seen.view.login_shape)
            for name in due:
                _type(tab, form[name], values[name]())
            typed.update(due)
            if not tab.act(_find_form(tab, login)["submit"]):
                tab.key("Enter")
        elif typed or not tab.act(form["opener"]):
            break
        else:
            page = replace(page, opener=page.opener or form["openerLabel"])
        opened = True
        tab.settle(patient=True, may_be_empty=False)
    if "password" not in typed:
        found = "no password field came after the username" if typed else "there is no login form"
        mend = "set login.url, or login.username_field and login.password_field"
        if rules := sorted({stop.rule for stop in tab.seen.stopped if stop.rule}):
            mend = f"the write guard blocked requests, so if they only read, add {quoted(rules)} to walk.reads"
        raise CrawlError(f"Cannot log '{account.persona}' in: at {tab.seen.url} {found}; {mend}.")
    return page


def _values(account: Account) -> dict[str, Callable[[], str]]:
    values: dict[str, Callable[[], str]] = {"username": lambda: account.username, "password": lambda: account.password}
    return {**values, "totp": account.code} if account.code else values


def _find_form(tab: Tab, login: Login) -> dict[str, Any]:
    chosen = {
        "username": login.username_field,
        "password": login.password_field,
        "totp": login.totp_field,
        "submit": login.submit,
    }
    return tab.login_form() | {name: tab.find(selector) for name, selector in chosen.items() if selector}


def _type(tab: Tab, handle: int | None, text: str) -> None:
    tab.guard.typed.add(text)
    tab.act(handle, "type", text)


def _follow_steps(tab: Tab, login: Login, account: Account) -> None:
    values = _values(account)

    def filled_in(match: re.Match[str]) -> str:
        if match[1] not in values:
            raise CrawlError(f"login.steps uses {{totp}}: set personas.{account.persona}.totp_env.")
        return values[match[1]]()

    for number, step in enumerate(login.steps, 1):
        selector = step.fill or step.click or step.wait_for or ""
        if (handle := tab.find(selector, STEP_SECONDS)) is None:
            raise CrawlError(
                f"Cannot log '{account.persona}' in: nothing shows for '{selector}' in login.steps[{number}]; "
                "mend that step, or check the password."
            )
        if step.fill:
            _type(tab, handle, re.sub(r"\{(username|password|totp)\}", filled_in, step.value))
        elif step.click:
            tab.act(handle)
            tab.settle(patient=True)
