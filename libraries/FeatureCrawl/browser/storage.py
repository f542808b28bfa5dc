"""What a browser context keeps: cookies, local and session storage, and IndexedDB."""

from collections.abc import Callable
from typing import Any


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

    def preferences(self) -> dict[str, str]:
        return dict(self._probe("preferences"))

    def restore_preferences(self, saved: dict[str, str]) -> None:
        self._probe("restorePreferences", saved)
