"""Making new records and keeping them a while, to find the pages that they bring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from FeatureCrawl.forms.choice import NEW
from FeatureCrawl.forms.hands import Hands, Look
from FeatureCrawl.forms.unwalked import FormFinder
from FeatureCrawl.model.entries import ANONYMOUS, PageId
from FeatureCrawl.model.forms import Form, FormPage, is_alike
from FeatureCrawl.model.observation import Control, Request
from FeatureCrawl.model.parts import key_of, parts_of
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import identity
from FeatureCrawl.writes.cells import text_of
from FeatureCrawl.writes.effects import Logs, effects_of, holds_a_mark
from FeatureCrawl.writes.marks import marks_in
from FeatureCrawl.writes.new_records import NewPage, NewRecord
from FeatureCrawl.writes.offers import Offers
from FeatureCrawl.writes.write import Write

_MOST_PAGES = 8


def creates(write: Write, logs: Logs) -> bool:
    marked = [effect for effect in logs.without(effects_of(write.changes)) if holds_a_mark(effect, write.marks)]
    return bool(marked) and not any(effect.key for effect in marked)


@dataclass
class Creator:
    """`walked` holds the pages whose controls have been pressed."""

    hands: Hands
    offers: Offers
    walked: Sequence[FormPage]
    pages: list[FormPage] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._known, self._logins = self.offers.known, self.offers.courier.logins
        self._finder = FormFinder(self.hands, self._known, self.walked)
        self._routes = {(page.persona, self._known.route_of(page.place.url)) for page in self.walked}

    def make(self, write: Write) -> Iterator[NewRecord]:
        """As its own persona and as the next, so that each has a record to try against the other's."""
        for persona, place, form in ((write.persona, write.place, write.form), *self._second_maker(write)):
            page = FormPage(PageId(persona, write.section, NEW), place, origin=write.origin)
            result = self.hands.send_least(page, form, keep=True)
            if result.write and result.write.marks:
                yield NewRecord(result.write, list(self._brought(result.write, result.landed)))

    def _second_maker(self, write: Write) -> Iterator[tuple[str, Place, Form]]:
        reads, targets = self._known.by_route.get(self._known.route_of(write.place.url), ()), self.offers.targets
        for persona in (name for name in self._known.personas if name not in (write.persona, ANONYMOUS)):
            theirs = [read for read in reads if persona in read.offered_to]
            theirs.sort(key=lambda read: write.persona in read.offered_to)
            for read in theirs[:1]:
                place = Place(read.place.url, write.place.steps)
                if targets.template(write) and not targets.at(write, place.url, persona):
                    continue
                if form := next(
                    (form for form in self.offers.look(persona, place) if is_alike(write.form, form)), None
                ):
                    yield persona, place, form
                    return

    def _brought(self, write: Write, landed: str) -> Iterator[NewPage]:
        """The pages that show it: where the save led, where the form was, and what those link to for it."""
        values = {text_of(key) for change in write.changes if not change.before for key in change.key}
        cells = (
            text_of(value) for change in write.changes if not change.before for value in (change.after or {}).values()
        )
        values |= {value for value in cells if len(value) >= 8 and " " not in value}
        urls = list({identity(url): url for url in (landed, write.place.url)}.values())
        routes, has_a_page = set(), False
        for url in urls:
            self._learn_route(url, values)
            look = self.hands.look(self._logins.of(write.persona), Place(url))
            route, is_new = self._known.route_of(url), not self._known.page(url)
            shows_it = bool(marks_in(look.source) & write.marks)
            if not shows_it and not (is_new and has_a_page):
                continue
            routes.add(route)
            self._add_forms(write, url, look)
            if is_new:
                reads = [answer.request for answer in look.answers if marks_in(answer.text) & write.marks]
                reads = [request for request in reads if key_of(request) not in self._known.reads]
                has_a_page = has_a_page or shows_it
                yield NewPage(
                    url, reads, by_script=not any(answer.top and marks_in(answer.text) for answer in look.answers)
                )
            for link in (link for link in look.links if self._is_about(link, write, values)):
                self._learn_route(link.url, values)
                other = self._known.route_of(link.url)
                is_wanted = not has_a_page or (write.persona, other) not in self._routes
                if other not in routes and is_wanted and len(urls) < _MOST_PAGES:
                    routes.add(other)
                    urls.append(link.url)

    def _is_about(self, link: Control, write: Write, values: set[str]) -> bool:
        if self._known.page(link.url) or link.download or link.method not in ("", "GET"):
            return False
        in_its_address = parts_of(Request("GET", link.url)).values()
        return bool(marks_in(link.label, link.url) & write.marks or values.intersection(in_its_address))

    def _learn_route(self, url: str, values: set[str]) -> None:
        request = Request("GET", url)
        named = [value for value in parts_of(request).values() if value in values or marks_in(value)]
        self._known.routes.learn_listed(request, named)

    def _add_forms(self, write: Write, url: str, look: Look) -> None:
        route = self._known.route_of(url)
        page = PageId(write.persona, write.section if (write.persona, route) in self._routes else route, NEW)
        self.pages += self._finder.pages_at(FormPage(page, Place(url), origin=write.origin or write.section), look)
        self._routes.add((write.persona, route))
