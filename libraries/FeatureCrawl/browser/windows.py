"""A tab, its popup and their frames, as a login needs them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.tab import Tab


class Window(Tab):
    """A popup or a frame can be searched, pressed and typed in. What happens there is observed by its page's tab.

    `address` is a frame's address as its page gave it, without parameters.
    """

    def __init__(self, beside: Tab, number: int, address: str = "") -> None:
        super().__init__(beside._link, beside.guard, number, beside.scope)
        self.address = address

    def popup_in_front(self) -> "Window | None":
        number = self._call("loginPopup")
        return Window(self, number) if number else None

    def frames(self) -> list["Window"]:
        return [Window(self, number, address) for number, address in self._call("frames")]

    def rest(self) -> None:
        """Wait until it has settled or gone."""
        self._call("rest")

    def says(self) -> "Said":
        found: dict[str, Any] = self._probe("loginTexts")
        return Said(tuple(found["alerts"]), tuple(found["lines"]), found["lacking"])

    def picture(self, path: Path) -> bool:
        """Save a screenshot with the fields covered. A window that is frozen or gone gives none."""
        try:
            return bool(self._call("picture", path=str(path)))
        except PageTrouble:
            return False


@dataclass(frozen=True)
class Said:
    """A window's text. `lacking` names a field for which the browser does not send the login form."""

    alerts: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    lacking: str = ""
