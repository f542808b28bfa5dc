"""One browser tab, and what has been observed in it. Nothing outside this package names a command of the page."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from FeatureCrawl.browser.forms import Forms
from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import Link, PageHalted, PageTrouble
from FeatureCrawl.browser.reading import absorb, controls_from, pressable_from
from FeatureCrawl.browser.storage import Storage
from FeatureCrawl.checks.blocked import guard_excuse
from FeatureCrawl.checks.builtin.components import Component
from FeatureCrawl.config.schema import Components, Inspector, Tools
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Exchange, Observation, Request, View
from FeatureCrawl.model.offers import Offers, Pressable
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.model.urls import identity, origin
from FeatureCrawl.net.client import Unreachable
from FeatureCrawl.net.cookies import cookie_header, cookies_set_by

RETRIES_AFTER_A_PAUSE = 3
_MOST_FIRST_ASSETS = 200
_HOVER_EVENTS = ("mouseenter", "mouseover", "pointerenter", "pointerover", "mousemove")
_CLICK_EVENTS = ("click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup")


class Tab:
    """`context` and `page` are the Browser library's ids; `number` and `scope` are the extension's."""

    def __init__(self, link: Link, guard: Guard, number: int, scope: int, context: str = "", page: str = "") -> None:
        self._link, self.guard = link, guard
        self.number, self.scope, self.context, self.page = number, scope, context, page
        self.seen = Observation("about:blank")
        self._first_assets: dict[str, Exchange] | None = {}
        self._stuck: set[tuple[str, str]] = set()
        self.storage = Storage(self._call, self._probe)
        self.own_address: Callable[[str], str] = str
        """What is requested for an address, where the session is part of it."""
        self.forms = Forms(self._probe)
        self.headers: dict[str, str] = {}
        """What each request to the application's origin gets."""
        self.touched = False
        """Whether anything was pressed or typed since a page was last opened."""

    def open(self, url: str, *, scroll: bool = True, may_be_empty: bool = False) -> Observation:
        """Load a page afresh and wait until it has settled. After a Retry-After, wait and load it again."""
        for _ in range(RETRIES_AFTER_A_PAUSE + 1):
            self.seen, self.touched = Observation(url), False
            self.guard.pressing.discard(self.scope)
            self._read("open", url=self.own_address(url), scroll=scroll, mayBeEmpty=may_be_empty)
            if not any(exchange.retry for exchange in self.seen.exchanges):
                break
        return self.seen

    def settle(self, *, scroll: bool = False, patient: bool = False, may_be_empty: bool = True) -> Observation:
        """Wait, and read the page again into the open observation."""
        return self._read("settle", scroll=scroll, patient=patient, mayBeEmpty=may_be_empty)

    def drain(self) -> Observation:
        return self._read("drain")

    def take_first_assets(self) -> list[Exchange]:
        """The scripts and styles so far, once. One that a login page loaded has no body on later pages."""
        assets, self._first_assets = self._first_assets or {}, None
        return list(assets.values())

    def observe_anew(self) -> Observation:
        """What happens from now on is another observation's, although no page is loaded."""
        self.seen = Observation(self.seen.url, self.seen.view)
        return self.seen

    @contextmanager
    def aside(self) -> Iterator[Observation]:
        """Observe a press apart from its page, so that their faults are told apart."""
        page = self.drain()
        try:
            yield self.observe_anew()
        finally:
            self.seen = page

    def forget_earlier_pages(self) -> None:
        """The user's suite goes where it likes. Keep the events since the last page was checked, if this is another."""
        if self._call("moved"):
            self.seen = Observation("about:blank")

    def leave(self) -> Observation:
        """Empty every tab of this context. The observation holds what the pages sent as they closed."""
        self.seen = Observation("about:blank")
        return self._read("leave")

    def measure_posture(self, impacts: tuple[str, ...], widths: list[int]) -> dict[str, Any]:
        measured: dict[str, Any] = self._call("posture", impacts=impacts, widths=widths)
        self._absorb(measured)
        return {name: value for name, value in measured.items() if name != "events"}

    def measure_what_appeared(self, impacts: tuple[str, ...]) -> dict[str, Any]:
        """The accessibility of what the last `use` brought. Keyboard and phone are measured for whole pages."""
        return {"keyboard": True, "phones": [], **self._probe("accessibility", impacts, True)}

    def find(self, selector: str, wait_seconds: float = 0, hidden: bool = False) -> int | None:
        """The handle of the first visible match or, with `hidden`, of the first match."""
        try:
            handle: int | None = self._call("find", selector=selector, waitMs=wait_seconds * 1000, hidden=hidden)
        except PageTrouble as trouble:
            raise CrawlError(f"Cannot use the selector '{selector}' ({trouble}): mend it.") from None
        return handle

    def act(self, handle: int | None, action: str = "click", text: str = "") -> bool:
        """`click`, `dblclick`, `hover`, `type`, or `trigger` for a click on what is hidden. False if it is gone."""
        return handle is not None and self._act(handle=handle, action=action, text=text)

    def press(self, handle: int | None, action: str = "click", text: str = "") -> bool:
        """`act`, and wait until the page has settled."""
        if acted := self.act(handle, action, text):
            self.settle()
        return acted

    def offers(self, links: Literal["all", "new", "none"] = "all") -> Offers:
        """The page's controls and forms as they are now. `new` counts the links that the last `use` has shown."""
        found = self._probe("controls", links)
        controls, forms = (tuple(map(pressable_from, found[kind])) for kind in ("controls", "forms"))
        return Offers(controls, forms, found["newLinks"])

    def use(self, control: Pressable, text: str = "") -> bool:
        """Use a control with its own gesture, and wait until the page has settled. False if it is gone."""
        self._probe("noteShown", control.handle)
        acted = self._act(handle=control.handle, action=control.gesture, text=text, sends=control.sends)
        self.settle()
        return acted

    def dismiss(self, typed: tuple[str, ...]) -> None:
        """`typed` is what the fields held before. A toolbar may have written into one since."""
        self._probe("forgetDrafts", typed)
        self._call("dismiss")
        self.settle()

    def key(self, key: str) -> None:
        self._call("key", key=key)

    def shows(self, handle: int | None) -> bool:
        return bool(self._probe("point", handle))

    def listens_for(self, action: Literal["click", "hover"]) -> bool:
        return self._call("listens", kinds=_CLICK_EVENTS if action == "click" else _HOVER_EVENTS) is not False

    def menu_items(self) -> tuple[Control, ...]:
        return controls_from(self._probe("menuItems"))

    def menu_choices(self) -> tuple[Control, ...]:
        return controls_from(self._probe("menuChoices"))

    def next_page(self, number: int) -> Control | None:
        """What turns the open list to this page, unless the list has ended."""
        return next(iter(controls_from(self._probe("nextPage", number))), None)

    def exits(self) -> list[Control]:
        """Whatever could be a way to log out, those that show first."""
        return sorted(controls_from(self._probe("exits")), key=lambda control: not control.shown)

    def login_form(self) -> dict[str, Any]:
        return dict(self._probe("loginForm"))

    def source(self) -> str:
        return str(self._probe("source"))

    def as_markup(self) -> str:
        """The page as it is drawn, as markup."""
        return str(self._probe("asMarkup"))

    def components(self, settings: Components) -> list[Component]:
        return [Component(**found) for found in self._probe("components", settings.model_dump())]

    def pickers(self, more: str | None) -> list[dict[str, Any]]:
        return list(self._probe("pickers", more))

    def panels(self, settings: Inspector) -> list[dict[str, Any]]:
        return list(self._probe("panels", settings.model_dump()))

    def tools(self, settings: Tools) -> tuple[Control, ...]:
        return controls_from(self._probe("tools", settings.model_dump()))

    def tool_dialog(self, settings: Tools) -> dict[str, Any]:
        return dict(self._probe("toolDialog", settings.dialog) or {})

    def know_menu(self, links: list[str]) -> None:
        """By its links the menu is told from other content that `walk.menu` matches."""
        self._call("configure", look={"menuLinks": links})

    def send_headers(self, headers: dict[str, str]) -> None:
        self.headers = headers
        self._call("configure", headers=headers)

    def answer_dialogs(self, accept: bool | None) -> None:
        """With None, as at first: only a warning about leaving the page is accepted."""
        self._call("configure", acceptDialogs=accept)

    def set_offline(self, offline: bool) -> None:
        self._call("offline", offline=offline)

    def forbid_windows(self) -> None:
        self._call("forbidWindows")

    def close_windows(self) -> None:
        self._call("tidy")

    def popup(self, wait_seconds: float = 0) -> "Tab | None":
        number = self._call("popup", waitMs=wait_seconds * 1000)
        return Tab(self._link, self.guard, number, self.scope) if number else None

    def fetch(self, request: Request) -> Exchange | None:
        """Send a request from outside the page, with its cookies and no redirect. None if the guard stops it."""
        request = replace(request, url=self.own_address(request.url))
        if not self.guard.allows(request, self.scope):
            self.seen.stopped += self.guard.take_stopped(self.scope)
            return None
        standing = self.headers if origin(request.url) == self.guard.rules.site.origins[0] else {}
        headers = {**standing, **cookie_header(self.storage.cookies(), request.url), **request.headers}
        try:
            answer = self.guard.client.send(replace(request, headers=headers))
        except Unreachable as error:
            raise PageTrouble(str(error)) from None
        self.storage.add_cookies(cookies_set_by(answer))
        return replace(answer, request=request)

    def download(self, selector: str) -> tuple[str, Exchange]:
        got = self._call("download", selector=selector)
        return got["name"], Exchange(Request("GET", got["url"]), 200, body=base64.b64decode(got["body"]))

    def screenshot(self, path: Path, handle: int | tuple[int, ...] | None) -> str:
        """Take one with these elements outlined and every key covered. Gives the address that it shows.

        A page that is frozen or gone gives none.
        """
        try:
            texts = self._probe("textsToCover")
            keys = [number for number, text in enumerate(texts) if redact(text) != text]
            return str(self._call("screenshot", path=str(path), handle=handle, cover=keys))
        except PageTrouble:
            return ""

    def start_trace(self) -> None:
        self._call("startTrace")

    def stop_trace(self, path: Path | None) -> bool:
        return bool(self._call("stopTrace", path=path and str(path)))

    def _call(self, command: str, **args: Any) -> Any:
        result = self._link.call(command, tab=self.number, **args)
        if self.guard.broken:
            raise CrawlError(self.guard.broken)
        return result

    def _act(self, **how: Any) -> bool:
        """What freezes the page has been done, and the next reading says so."""
        self.touched = True
        self.guard.pressing.add(self.scope)
        try:
            return bool(self._call("act", **how))
        except PageHalted:
            self.seen.view = View()
            return True

    def _probe(self, name: str, *args: Any) -> Any:
        """Call a function of `js/page/`."""
        return self._call("probe", name=name, args=args)

    def _read(self, command: str, **args: Any) -> Observation:
        try:
            self._absorb(self._call(command, **args))
            if command in ("open", "settle"):
                self._outlast_spinner()
        except PageTrouble as trouble:
            self._absorb({**self._call("drain"), "failure": str(trouble)})
            if isinstance(trouble, PageHalted):
                self.seen.view = View()
        return self.seen

    def _outlast_spinner(self) -> None:
        """Give it longer than settling does, once for each page. A failed or blocked call explains it without that."""
        seen = self.seen
        failed = seen.errors or any(
            one.status >= 400 and self.guard.rules.site.owns(one.request.url) for one in seen.api_calls
        )
        if not (spinner := seen.view.spinner) or not seen.loaded or seen.view.blank or failed:
            return
        known = (identity(seen.url), spinner.text)
        if known not in self._stuck and not guard_excuse(seen, self.guard.rules.site):
            self._absorb(
                self._call("settle", outlast=True, unanswered=bool(seen.unanswered), scroll=False, mayBeEmpty=True)
            )
            self._stuck |= {known} if seen.view.spinner else set()
        if seen.view.spinner:
            seen.view = replace(seen.view, stuck=True)

    def _absorb(self, reading: dict[str, Any]) -> None:
        known = len(self.seen.exchanges)
        absorb(self.seen, reading)
        assets = (one for one in self.seen.exchanges[known:] if one.body and one.type in ("Script", "Stylesheet"))
        if self._first_assets is not None and len(self._first_assets) < _MOST_FIRST_ASSETS:
            self._first_assets |= {one.request.url: one for one in assets}
        self.seen.stopped += self.guard.take_stopped(self.scope)
