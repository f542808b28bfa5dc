"""One browser tab, and the visit that is open in it."""

import base64
from pathlib import Path
from typing import Any

from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import Link, PageTrouble
from FeatureCrawl.browser.reading import absorb, answer_from, controls_from
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Exchange, Observation, Request

RETRIES_AFTER_A_PAUSE = 3


class Tab:
    """`context` and `page` are the Browser library's ids; `number` and `scope` are the extension's."""

    def __init__(self, link: Link, guard: Guard, number: int, scope: int, context: str = "", page: str = "") -> None:
        self._link, self.guard = link, guard
        self.number, self.scope, self.context, self.page = number, scope, context, page
        self.seen = Observation("about:blank")

    def call(self, command: str, **args: Any) -> Any:
        result = self._link.call(command, tab=self.number, **args)
        if self.guard.broken:
            raise CrawlError(self.guard.broken)
        return result

    def probe(self, name: str, *args: Any) -> Any:
        """Call a function of `js/page/`."""
        return self.call("probe", name=name, args=args)

    def controls(self, name: str, *args: Any) -> tuple[Control, ...]:
        return controls_from(self.probe(name, *args))

    def open(self, url: str, *, scroll: bool = True, may_be_empty: bool = False) -> Observation:
        """Load a page afresh and wait until it has settled. After a Retry-After, wait and load it again."""
        for _ in range(RETRIES_AFTER_A_PAUSE + 1):
            self.seen = Observation(url)
            self._read("open", url=url, scroll=scroll, mayBeEmpty=may_be_empty)
            if not any(answer.retry for answer in self.seen.exchanges):
                break
        return self.seen

    def settle(self, *, scroll: bool = False, patient: bool = False, may_be_empty: bool = True) -> Observation:
        """Wait, and read the page again into the open visit."""
        return self._read("settle", scroll=scroll, patient=patient, mayBeEmpty=may_be_empty)

    def drain(self) -> Observation:
        return self._read("drain")

    def observe_anew(self) -> Observation:
        """What happens from now on is another visit's, although no page is loaded."""
        self.seen = Observation(self.seen.url, self.seen.view)
        return self.seen

    def forget_earlier_pages(self) -> None:
        """The user's suite goes where it likes. Keep the events since the last page was checked, if this is another."""
        if self.call("moved"):
            self.seen = Observation("about:blank")

    def leave(self) -> Observation:
        """Empty every tab of this context. The visit holds what the pages sent as they closed."""
        self.seen = Observation("about:blank")
        return self._read("leave")

    def posture(self, impacts: tuple[str, ...], widths: list[int]) -> dict[str, Any]:
        measured: dict[str, Any] = self.call("posture", impacts=impacts, widths=widths)
        self._absorb(measured)
        return measured

    def find(self, selector: str, wait_seconds: float = 0, hidden: bool = False) -> int | None:
        """The handle of the first visible match or, with `hidden`, of the first match."""
        try:
            handle: int | None = self.call("find", selector=selector, waitMs=wait_seconds * 1000, hidden=hidden)
        except PageTrouble as trouble:
            raise CrawlError(f"Cannot use the selector '{selector}' ({trouble}): mend it.") from None
        return handle

    def act(self, handle: int | None, action: str = "click", text: str = "") -> bool:
        """`click`, `dblclick`, `hover` or `type`. False if the element is gone."""
        return handle is not None and bool(self.call("act", handle=handle, action=action, text=text))

    def press(self, key: str) -> None:
        self.call("key", key=key)

    def popup(self, wait_seconds: float = 0) -> "Tab | None":
        number = self.call("popup", waitMs=wait_seconds * 1000)
        return Tab(self._link, self.guard, number, self.scope) if number else None

    def fetch(self, request: Request) -> Exchange | None:
        """Send a request from outside the page, with its cookies and no redirect. None if the guard stops it."""
        if not self.guard.allows(request, self.scope):
            self.seen.stopped += self.guard.take_stopped(self.scope)
            return None
        sent = {"method": request.method, "url": request.url, "headers": dict(request.headers), "body": request.body}
        return answer_from(self.call("fetch", **sent))

    def download(self, selector: str) -> tuple[str, Exchange]:
        got = self.call("download", selector=selector)
        return got["name"], Exchange(Request("GET", got["url"]), 200, body=base64.b64decode(got["body"]))

    def screenshot(self, path: Path, handle: int | None) -> bool:
        """Take one with this element outlined. A page that is frozen or gone gives none."""
        try:
            self.call("screenshot", path=str(path), handle=handle)
        except PageTrouble:
            return False
        return True

    def _read(self, command: str, **args: Any) -> Observation:
        try:
            self._absorb(self.call(command, **args))
        except PageTrouble as trouble:
            self._absorb({**self.call("drain"), "failure": str(trouble)})
        return self.seen

    def _absorb(self, reading: dict[str, Any]) -> None:
        absorb(self.seen, reading)
        self.seen.stopped += self.guard.take_stopped(self.scope)
