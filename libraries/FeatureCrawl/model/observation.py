"""What the browser saw."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from FeatureCrawl.model.charset import decoded
from FeatureCrawl.model.proof import AxeResult, Proof
from FeatureCrawl.model.urls import absolute, matches, origin

BUSY = (408, 425, 429, 502, 503, 504)
"""The statuses of a server that may answer later."""


@dataclass(frozen=True)
class Fault:
    """A check's result, before it has a persona and a page. With an `excuse` it is noise, and no finding.

    `handle` is the element to outline, or several. `offered_on` and `question` are as in a finding.
    """

    check: str
    detail: str
    url: str = ""
    evidence: str = ""
    handle: int | tuple[int, ...] | None = None
    excuse: str = ""
    proof: Proof | None = None
    axe: AxeResult | None = None
    offered_on: str = ""
    question: bool = False


@dataclass(frozen=True)
class Site:
    """The application's address, and the origins that are its own."""

    base: str
    others: tuple[str, ...] = ()

    @cached_property
    def origins(self) -> list[str]:
        return [origin(url) for url in (self.base, *self.others)]

    def url(self, path: str) -> str:
        return absolute(self.base, path)

    def matches(self, globs: Iterable[str], url: str) -> bool:
        return matches(globs, url, self.base)

    def owns(self, url: str) -> bool:
        return origin(url.removeprefix("blob:")) in self.origins


@dataclass(frozen=True)
class Request:
    """A request, or with the method `WS` a message on a socket. Header names are in lower case."""

    method: str
    url: str
    body: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass
class Exchange:
    """A request with its answer. `top`: it is the tab's own document. `stale`: the last page asked for it."""

    request: Request
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    type: str = "XHR"
    top: bool = False
    stale: bool = False
    retry: bool = False
    unread: bool = False
    oversize: bool = False
    endless: bool = False
    """It was cut off, and the page got none of it. `body` is what had come."""

    @cached_property
    def text(self) -> str:
        return decoded(self.body, self.headers.get("content-type", ""))

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text)

    @property
    def is_api(self) -> bool:
        return self.type in ("XHR", "Fetch")

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("content-type", "html")

    @property
    def redirects(self) -> bool:
        return 300 <= self.status < 400 and "location" in self.headers


@dataclass(frozen=True)
class Sent:
    """What came of a request outside the browser. `changed` says how it changed the persona's login, if it did."""

    answer: Exchange | None
    why_none: str = ""
    changed: str = ""


def parse_json(text: str) -> Any:
    """The value, or None if the text is not JSON."""
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


@dataclass(frozen=True)
class Control:
    """A link, a menu item, a row or a tool's button. `url` is empty if it is not a plain link."""

    url: str = ""
    label: str = ""
    method: str = ""
    target: str = ""
    confirms: bool = False
    looks: str = ""
    download: bool = False
    handle: int | None = None
    shown: bool = True
    menu: bool = False
    around: bool = False
    row: int = -1
    table: bool = False
    pager: bool = False
    chosen: bool = False
    folds: bool = False
    window: bool = False
    name: str = ""
    text: str = ""
    opens: bool = False
    """It opens something in place, as a tab or a fold does."""
    nameless: bool = False
    """It is a picture, and nothing says what it does."""
    titled: bool = False
    """Its label is the name of a record."""
    alone: bool = False
    """Its row holds nothing else."""
    scripted: bool = False
    """A script has a hand in where this link leads."""


@dataclass(frozen=True)
class Texts:
    """What a page says beyond its surroundings: cells and inputs, running text, headings and labels, and the unseen."""

    values: frozenset[str] = frozenset()
    prose: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()

    @cached_property
    def visible(self) -> frozenset[str]:
        return self.values | self.prose | self.labels


@dataclass(frozen=True)
class Signal:
    """An element that a configured selector matched."""

    text: str
    handle: int | None = None


@dataclass(frozen=True)
class Notice:
    """A text that may be a sign of trouble. `block` is the paragraph around it, and the rest says where it stands."""

    text: str
    block: str = ""
    handle: int | None = None
    written: bool = False
    """In what a person wrote, or in a log."""
    code: bool = False
    data: bool = False
    """In a row, a record's field or a link."""
    card: bool = False
    heading: bool = False
    alert: bool = False
    alarming: bool = False
    """In a small box that is styled as an error."""
    retry: bool = False
    """Beside an offer to try again."""
    typed: bool = False


@dataclass(frozen=True)
class View:
    """A page as it is drawn. `stuck`: its `spinner` was waited for in vain."""

    url: str = ""
    title: str = ""
    blank: bool = False
    empty_main: bool = False
    loading: bool = False
    spinner: Signal | None = None
    stuck: bool = False
    notices: tuple[Notice, ...] = ()
    headline: str = ""
    has_menu: bool = False
    has_table: bool = False
    has_pager: bool = False
    editable: bool = False
    dialog: str = ""
    refusal: Signal | None = None
    error_panel: Signal | None = None
    logged_in: bool | None = None
    login_shape: str = ""
    frames: tuple[str, ...] = ()
    typed: tuple[str, ...] = ()
    hidden_values: tuple[str, ...] = ()
    links: tuple[Control, ...] = ()
    rows: tuple[Control, ...] = ()
    texts: Texts = Texts()


@dataclass(frozen=True)
class Message:
    """A script error, a console error, or why a request failed."""

    message: str
    url: str = ""
    stack: str = ""
    kind: str = ""


@dataclass(frozen=True)
class Stopped:
    """A request that the guard stopped. `rule` would let it pass, if it is a write and not a forbidden address."""

    request: Request
    reason: str
    rule: str = ""
    type: str = "XHR"
    stale: bool = False


@dataclass
class Observation:
    """One opening of a page, and all that has happened on it since. `failure` says why it did not load."""

    asked: str
    view: View = field(default_factory=View)
    failure: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    messages: list[Exchange] = field(default_factory=list)
    errors: list[Message] = field(default_factory=list)
    console: list[Message] = field(default_factory=list)
    failures: list[Message] = field(default_factory=list)
    dialogs: list[Message] = field(default_factory=list)
    stopped: list[Stopped] = field(default_factory=list)
    popups: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    fallout: set[str] = field(default_factory=set)
    handled: set[str] = field(default_factory=set)
    """The addresses of failed calls whose status the page's script has looked at."""
    posture: dict[str, Any] = field(default_factory=dict)

    def take_in(self, other: "Observation") -> None:
        """Add what happened in another observation of the same page."""
        for events in ("exchanges", "messages", "errors", "console", "failures", "stopped"):
            getattr(self, events).extend(getattr(other, events))
        self.fallout |= other.fallout

    @property
    def received(self) -> list[Exchange]:
        return self.exchanges + self.messages

    @property
    def document(self) -> Exchange | None:
        """The answer that the tab ended on."""
        return next((answer for answer in reversed(self.exchanges) if answer.top and not answer.redirects), None)

    @property
    def status(self) -> int:
        return self.document.status if self.document else 0

    @property
    def api_calls(self) -> list[Exchange]:
        return [answer for answer in self.exchanges if answer.is_api and not answer.stale]

    @property
    def is_download(self) -> bool:
        """A file came, not a page."""
        if not (document := self.document) or document.status >= 300:
            return False
        return self.failure == "Download is starting" or not document.is_html

    @property
    def loaded(self) -> bool:
        return not self.failure and self.status < 400 and not self.is_download

    @property
    def url(self) -> str:
        return self.view.url if self.view.url.startswith("http") else self.asked
