"""The routes that `walk.routes` and the adapter list, filled with values that each owner is shown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from FeatureCrawl.access.map.chart import Chart, Offer
from FeatureCrawl.access.map.filling import PART, Fillings, filled, kind_of_part
from FeatureCrawl.access.map.plan import Record, ends
from FeatureCrawl.access.map.trial import Trials
from FeatureCrawl.checks.canary import leaked_by
from FeatureCrawl.listed import ListedRoute, routes_in, routes_of_lines
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import as_name

ROUNDS = 4
VALUES_OF_A_ROUTE = 6
Filled = tuple[Offer, str, tuple[str, ...]]
"""An offer, its template, and the values in it."""


def name_of(template: str) -> str:
    return as_name(PART.sub("{id}", template.partition("?")[0]).rstrip("/") or "/")


@dataclass
class Catalogue:
    """`files` holds the routes of those `sources` that are files. `of_adapter` is the adapter's `routes`."""

    trials: Trials
    sources: Sequence[str]
    files: dict[str, list[ListedRoute]]
    of_adapter: Callable[[], list[str] | None]
    _templates: list[str] | None = None
    _filled: dict[str, list[Filled]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._site = self.trials.sender.visitor.rules.site

    def templates(self, reader: str) -> list[str]:
        if self._templates is None:
            routes = routes_of_lines(self.of_adapter() or (), "the adapter")
            for source in self.sources:
                routes += self.files[source] if source in self.files else self._fetched(source, reader)
            self._templates = list(dict.fromkeys(route.template for route in routes if route.method == "GET"))
        return self._templates

    def filled_for(self, chart: Chart) -> list[Filled]:
        """Each round sends what can be filled, and learns more values from the answers."""
        if chart.persona not in self._filled:
            fillings = Fillings(self._site, self.templates(chart.persona))
            for offer in chart.offers.values():
                fillings.learn_address(offer.request.url)
            done: dict[str, list[Filled]] = {template: [] for template in fillings.templates}
            for _ in range(ROUNDS):
                fresh = [
                    (self._offer(template, values, chart.persona), template, values)
                    for template, earlier in done.items()
                    for values in ends(
                        [one for one in fillings.of(template) if one not in [values for *_, values in earlier]],
                        max(VALUES_OF_A_ROUTE - len(earlier), 0),
                    )
                ]
                for one, answer in zip(fresh, self.trials.controls([offer for offer, *_ in fresh]), strict=True):
                    done[one[1]].append(one)
                    if not isinstance(answer, str):
                        fillings.learn_answer(one[1], one[2], answer)
            self._filled[chart.persona] = [one for found in done.values() for one in found]
        return self._filled[chart.persona]

    def filled_with(self, records: Sequence[Record]) -> Iterator[tuple[Offer, str, Record]]:
        """A route of one part takes a record's value if both go by one word, and it then shows that record's name."""
        tried = []
        for template in (one for one in self._templates or () if len(PART.findall(one)) == 1):
            like = [one for one in records if kind_of_part(template) & one.kind]
            for record in ends(sorted(like, key=lambda one: not one.own_kind), VALUES_OF_A_ROUTE):
                tried.append((self._offer(template, (record.value,), record.offer.owner), template, record))
        for (offer, template, record), answer in zip(
            tried, self.trials.controls([one[0] for one in tried]), strict=True
        ):
            if not isinstance(answer, str) and (
                record.is_named_by(offer.request) or (record.name and leaked_by(answer, [record.name]))
            ):
                yield offer, template, record

    def _offer(self, template: str, values: tuple[str, ...], owner: str) -> Offer:
        return Offer(Request("GET", self._site.url(filled(template, values))), owner)

    def _fetched(self, source: str, reader: str) -> list[ListedRoute]:
        if not self._site.owns(url := self._site.url(source)):
            raise CrawlError(
                f"{source} is outside the application, and is not fetched: save it as a file for walk.routes."
            )
        (answer,) = self.trials.controls([Offer(Request("GET", url), reader)])
        if isinstance(answer, str):
            raise CrawlError(f"Cannot take routes from {source}, as {answer.replace(' either', '')}: mend walk.routes.")
        return routes_in(answer.body, source)
