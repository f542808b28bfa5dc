"""What a browser context keeps: cookies, local and session storage, and IndexedDB."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preferences:
    stored: dict[str, str]
    cookies: list[dict[str, Any]]


class Storage:
    """`call` and `probe` are its tab's ways to the extension and to the page."""

    def __init__(self, call: Callable[..., Any], probe: Callable[..., Any]) -> None:
        self._call, self._probe = call, probe

    def of_page(self) -> dict[str, dict[str, str]]:
        """`local` and `session` storage, and the tokens that the `page` holds."""
        return dict(self._probe("storage"))

    def cookies(self) -> list[dict[str, Any]]:
        return list(self._call("cookies"))

    def add_cookies(self, cookies: list[dict[str, Any]]) -> None:
        self._call("addCookies", cookies=cookies)

    def clear_cookies(self) -> None:
        self._call("clearCookies")

    def clear_page(self) -> None:
        self._probe("forgetStorage")

    def state(self) -> dict[str, Any]:
        """Playwright's storage state."""
        return dict(self._call("state"))

    def set_state(self, state: dict[str, Any]) -> None:
        self._call("setState", state=state)

    def seed_session(self, origin: str, items: dict[str, str]) -> None:
        self._call("seedSession", origin=origin, items=items)

    def preferences(self) -> Preferences:
        return Preferences(dict(self._probe("preferences")), self._short_cookies())

    def restore_preferences(self, saved: Preferences) -> None:
        """A toggle, a sort or a theme may be remembered in the browser. No later page must depend on it."""
        self._probe("restorePreferences", saved.stored)
        if changed := [cookie | {"expires": 1} for cookie in self._short_cookies() if cookie not in saved.cookies]:
            self.add_cookies(changed)
            self.add_cookies(saved.cookies)

    def _short_cookies(self) -> list[dict[str, Any]]:
        """Those that are too short to be a session's."""
        return [one for one in self.cookies() if len(one["value"]) < 16 and not one["httpOnly"]]
