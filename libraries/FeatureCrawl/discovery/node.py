"""A state of a page while it is worked through, and where a press has led."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.discovery.choice import Press
from FeatureCrawl.model.observation import Observation, Request, Site
from FeatureCrawl.model.offers import Offers, Pressable
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.model.urls import family, identity, path_of


@dataclass
class Node:
    """`page` is the address of the page, and `said` the steps from it in words. `before` is the state before the last.

    `known` holds the keys of the controls that were there on the way. One that is `passing` is another route's page.
    """

    place: Place
    page: str
    mode: str
    seen: Observation
    offers: Offers = field(default_factory=Offers)
    known: frozenset[str] = frozenset()
    said: tuple[str, ...] = ()
    before: "Node | None" = None
    passing: bool = False

    @property
    def controls(self) -> tuple[Pressable, ...]:
        return self.offers.controls

    @property
    def first_step(self) -> Step | None:
        """The press on the page itself that led here."""
        return next((step for step in self.place.steps if step.key), None)

    @cached_property
    def keys(self) -> set[str]:
        return {one.key for one in (*self.controls, *self.offers.forms)}

    @cached_property
    def look(self) -> object:
        """What must be the same for the page to be in this state again.

        Clocks and counters may differ, and so may a tooltip that repeats the name of its control.
        """
        view = self.seen.view
        texts = _without_numbers(view.texts.visible) - _without_numbers(control.label for control in self.controls)
        return (
            identity(view.url),
            texts,
            bool(view.dialog),
            view.typed,
            {control.key for control in self.controls},
        )

    @property
    def effect(self) -> str:
        """A digest of what the last step asked for, or else of what it showed."""
        seen, before = self.seen, self.before.seen if self.before else self.seen
        asked = (exchange.request for exchange in seen.exchanges if exchange.top or exchange.is_api)
        requests = [*asked, *(stop.request for stop in seen.stopped)]
        calls = {" ".join([family(request.url), *call_names(request)]) for request in requests}
        shown = _without_numbers(seen.view.texts.visible - before.view.texts.visible)
        signs = sorted([*(calls or shown), *(self.keys - self.known if not calls else ())])
        signs += [error.message for error in seen.errors]
        return str(zlib.crc32(ascii(signs).encode())) if signs else ""

    def write(self, site: Site) -> Request | None:
        """What the guard blocked of the last step. A third party's count of clicks is no part of that."""
        blocked = (stop.request for stop in self.seen.stopped if self.before and stop.rule and stop.type != "Ping")
        return next((request for request in blocked if site.owns(request.url)), None)

    def after(self, press: Press, seen: Observation, mode: str) -> "Node":
        place = Place(self.place.url, (*self.place.steps, press.step))
        return Node(place, self.page, mode, seen, Offers(), self.known | self.keys, (*self.said, press.said), self)


def _without_numbers(texts: Iterable[str]) -> set[str]:
    return {re.sub(r"\d+", "", text) for text in texts}


class Landing(Enum):
    HERE = "the same page in another state, or a file"
    RESULTS = "another route's page, which answers what was asked"
    ELSEWHERE = "another route's page, or a new window"


def landing(before: str, control: Pressable, seen: Observation) -> tuple[Landing, str]:
    """Where a press on the page at `before` has led, and the address that it asked for by GET, if any."""
    document = next((one for one in seen.exchanges if one.top), None)
    if document and document.request.method != "GET":
        return Landing.HERE, ""
    # A script may keep its tab or its filter in the query. Where a document comes, the query may name a page.
    url, part = (document.request.url, family) if document else (seen.url, path_of)
    if seen.url.partition("#")[0] == url:  # No request carries a hash route.
        url = seen.url
    if seen.popups and seen.status < 400:
        return Landing.ELSEWHERE, url if document else ""
    if part(url) == part(before) or not seen.loaded:
        return Landing.HERE, url if document else ""
    if not document and url.endswith("#"):  # A link to "#" has emptied the hash route. It names no page.
        return Landing.ELSEWHERE, ""
    return Landing.RESULTS if control.sends else Landing.ELSEWHERE, url
