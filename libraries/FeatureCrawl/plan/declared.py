"""What the config, the adapter and earlier runs add to the table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from FeatureCrawl.access.expected import Expected, Granted, expected_of, request_of
from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.listed import Listed
from FeatureCrawl.access.results import Name, Result
from FeatureCrawl.access.table import Row
from FeatureCrawl.adapters.base import KnownRecord
from FeatureCrawl.checks.reads import SAFE_METHODS
from FeatureCrawl.listed import ListedRoute, routes_in
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Fault, Request
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.urls import address, as_name
from FeatureCrawl.plan.memory import SavedTable
from FeatureCrawl.plan.probes import Asked, Probes
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.verdict.files import Refusal


@dataclass
class Declared:
    """`sections` and `tool_links` hold addresses by name, and `entries` those at which a visitor may begin.

    `known_routes` gives those of the adapter and of files, and `route_addresses` where the application lists more.
    """

    exploration: Exploration
    scope: Scope
    asked: Mapping[str, Asked]
    granted: Mapping[str, Granted]
    saved: Sequence[Refusal]
    sections: Mapping[str, str]
    tool_links: Mapping[str, str]
    entries: Sequence[str]
    known_routes: Callable[[], list[ListedRoute]]
    route_addresses: Sequence[str]
    most_of_a_route: int
    listed_writes: Sequence[ListedRoute] = ()

    def __post_init__(self) -> None:
        self._site = self.exploration.cells.gate.site

    def begin(self) -> None:
        """Saved refusals are the first to be sent."""
        exploration = self.exploration
        if ANONYMOUS in exploration.table.personas and ANONYMOUS not in exploration.homes:
            exploration.begin(ANONYMOUS, self.entries[0], ())
            for url in self.entries[1:]:
                exploration.offer(ANONYMOUS, exploration.page(ANONYMOUS, url)).is_entry = True
        for name, asked in self.asked.items():
            saved = [_without_masked(refusal) for refusal in self.saved if refusal.persona == name]
            asked.saved_routes = [refusal for refusal in saved if refusal.kind == "route"]
            for expected in expected_of(self.granted[name], saved, self._site, self.sections, self.tool_links):
                if self.scope.reports(name, expected.section, expected.request.url, ""):
                    asked.expected[exploration.named(expected.request)] = expected

    def listed(self) -> Listed | None:
        routes = [*self.known_routes(), *(route for source in self.route_addresses for route in self._fetched(source))]
        self.listed_writes = [route for route in routes if route.method not in SAFE_METHODS]
        templates = list(dict.fromkeys(route.template for route in routes if route.method == "GET"))
        table = self.exploration.table
        return (
            Listed(templates, self._site, table, self.exploration.routes, self.most_of_a_route) if templates else None
        )

    def send_again(self, earlier: SavedTable) -> None:
        """Each read of an earlier run that no page offers now. It is judged only for those who were refused it."""
        for saved, refused in earlier.rows:
            row = self.exploration.table.row(request := request_of(saved, self._site), "named")
            if not row.is_sent:
                self.exploration.named(request)
                route = self.exploration.routes.name(request)
                for name, asked in self.asked.items():
                    if name not in refused or asked.subject.is_exempt(row):
                        asked.served_before.add(row)
                    elif name not in row.offered_to:
                        asked.expected.setdefault(row, Expected(request, route, "no_grant", "route"))
        self.exploration.fill()

    def turn_lists(self, probes: Probes) -> None:
        for name, _, page, _ in self._lists():
            probes.turn(name, page)
        self.exploration.fill()
        self._unread = probes.visits.pagers

    def filters(self) -> Iterator[Result]:
        """A list must hold the records that are named as the persona's, and none that is named as foreign."""
        for name, section, page, records in self._lists():
            held = self._rows_of(name, page)
            listed = {record: self.exploration.page(name, self._site.url(record.url)) in held for record in records}
            foreign = next((record for record, there in listed.items() if there and not record.own), None)
            lacking = next((record for record, there in listed.items() if record.own and not there), None)
            url = page.request.url
            result = Result(name, Name(section, "project_filter", "api"), address(url), url, "refused")
            if foreign:
                result.state, result.detail = "served", f"the list holds another project's record {foreign.url}"
            elif (name, page) in self._unread or any("limits.list_pages" in row.why_not for row in held):
                result.state, result.detail = "left", "the list is longer than limits.list_pages"
            elif lacking and not any(row.source == "link" for row in held):
                result.state, result.detail = "left", "the rows have no links"
            elif lacking:
                result.state, result.detail = "undecided", f"the list lacks the persona's own record {lacking.url}"
            result.faults = [Fault("project_filter", result.detail)] if result.state in ("served", "undecided") else []
            yield result

    def _lists(self) -> Iterator[tuple[str, str, Row, list[KnownRecord]]]:
        for name in self.asked:
            records = self.granted[name].records
            for section in dict.fromkeys(as_name(record.section) for record in records):
                page = self.exploration.page(name, self.sections[section]) if section in self.sections else None
                if not (page and page.is_sent and name in page.offered_to):
                    continue
                if self.scope.reports(name, section, page.request.url, ""):
                    yield name, section, page, [record for record in records if as_name(record.section) == section]

    def _rows_of(self, name: str, page: Row) -> set[Row]:
        """What a list offers, on all its pages and through the calls that fill it."""
        found, pages = set[Row](), [page]
        for each in pages:
            for offer in each.offers.get(name, ()):
                is_part_of_it = offer.link.role == "paging" if offer.link else each.source != "call"
                pages += [offer.row] if is_part_of_it and offer.row not in found else []
                found |= {offer.row} if is_part_of_it or offer.leads or offer.texts else set()
        return found

    def _fetched(self, source: str) -> list[ListedRoute]:
        if not self._site.owns(url := self._site.url(source)):
            raise CrawlError(
                f"{source} is outside the application, and is not fetched: save it as a file for walk.routes."
            )
        widest = self.exploration.table.personas[-1]
        (sent,) = self.exploration.cells.line.send(widest, [Request("GET", url)], {})
        if not sent.answer or sent.answer.status >= 300:
            why = f"status {sent.answer.status}" if sent.answer else sent.why_none
            raise CrawlError(
                f"Cannot take routes from {source}, as '{widest}' is not served it ({why}): mend walk.routes."
            )
        return routes_in(sent.answer.body, source)


def _without_masked(refusal: Refusal) -> Refusal:
    """A request that was saved without its key cannot be sent. Its route must be refused all the same."""
    whole = tuple(request for request in refusal.requests if MASK not in request.address + request.body)
    return refusal.model_copy(update={"requests": whole}) if refusal.kind == "route" else refusal
