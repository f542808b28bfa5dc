"""Which reads are tried as a subject: pure functions of the charts, and of the records that proved to be foreign."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import TypeVar

from FeatureCrawl.access.map.addresses import (
    key_of,
    kinds_in,
    path_values,
    query_of,
    route_of,
    values_of,
    with_parameter,
    with_value,
)
from FeatureCrawl.access.map.chart import Chart, Offer
from FeatureCrawl.access.map.reading import is_name, rows_of
from FeatureCrawl.checks.served import texts_of
from FeatureCrawl.discovery.routes import Routes
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import has_id, identity, path_of

T = TypeVar("T")
MOST_OWN_ROWS = 25
_SEARCHES = re.compile(r"q|s|term|search|query|keywords?|text|filter", re.I)


class Claim(Enum):
    """Why a read should be refused. It decides what must arrive for a finding."""

    ROW = "only another's list holds this record"
    ROUTE = "only others were offered this route"
    FOREIGN = "it names a record that the subject is refused"
    BESIDE = "a foreign record's page offers it"
    ANY = "it could hold a foreign record"


@dataclass(frozen=True, eq=False)
class Record:
    """A row of `offer.owner`'s list. `stem` is its address up to its `value`; `pair` names it in a query instead.

    `own_kind`: the subject has records of this route. `texts` are those of its page.
    """

    offer: Offer
    value: str
    name: str = ""
    stem: str = ""
    pair: tuple[str, str] | None = None
    own_kind: bool = False
    texts: frozenset[str] = frozenset()
    listed_by: Offer | None = None

    @property
    def kind(self) -> set[str]:
        """What its address calls it."""
        place = self.stem.rpartition("/")[0] if self.stem else path_of(self.offer.request.url)
        return kinds_in(f"{place.rpartition('/')[2]} {self.pair[0] if self.pair else ''}")

    def is_named_by(self, request: Request) -> bool:
        if self.stem:
            return f"{path_of(request.url)}/".startswith((f"{self.stem}/", f"{self.stem}."))
        same_path = self.pair and (self.pair[0] != "id" or path_of(request.url) == path_of(self.offer.request.url))
        return bool(self.pair and same_path and self.pair in query_of(request.url).items())


@dataclass(frozen=True)
class Probe:
    """`control` is what the owner sends, where that is not the same read."""

    offer: Offer
    route: str
    claim: Claim
    record: Record | None = None
    control: Offer | None = None
    banked: bool = False
    derived: bool = False
    """It was made from a sibling's address, and may not exist."""


def ends(things: Sequence[T], most: int) -> list[T]:
    """The ends of a list are the likeliest to differ in whose they are."""
    return list(things) if len(things) <= most else [*things[: most - most // 2], *things[len(things) - most // 2 :]]


@dataclass
class MapPlan:
    """`others` come with the widest first. `menu` holds the identities of their menus' pages, which are tried apart."""

    own: Chart
    public: Chart
    others: Sequence[Chart]
    routes: Routes
    menu: Collection[str]
    most: int
    is_exempt: Callable[[str], bool] = lambda url: False
    _planned: set[str] = field(default_factory=set)

    def route(self, offer: Offer) -> str:
        return route_of(offer.request, self.routes)

    @cached_property
    def own_routes(self) -> dict[str, list[Offer]]:
        return self._by_route([*self.own.offers.values(), *self.public.offers.values()])

    @cached_property
    def _their_routes(self) -> dict[str, list[Offer]]:
        return self._by_route(offer for chart in self.others for offer in chart.offers.values())

    @cached_property
    def _menu_routes(self) -> set[str]:
        return {self.routes.name(page) for page in self.menu if not has_id(page) and "?" not in page}

    @cached_property
    def _own_stems(self) -> set[str]:
        paths = (path_of(offer.request.url).split("/") for offers in self.own_routes.values() for offer in offers)
        return {"/".join(parts[:end]) for parts in paths for end in range(2, len(parts) + 1)}

    def is_theirs(self, request: Request) -> bool:
        key = key_of(request)
        return key in self.own.offers or key in self.public.offers or self.is_exempt(request.url)

    def rows(self) -> list[Probe]:
        """Of each list, a few records that the subject's pages do not lead to."""
        probes = []
        for route, offers in self._their_routes.items():
            for owner in dict.fromkeys(offer.owner for offer in offers):
                records = self._records([one for one in offers if one.row and one.owner == owner], route)
                foreign = [one for one in records if one.stem not in self._own_stems and not self._held(one)]
                probes += [Probe(one.offer, route, Claim.ROW, one) for one in ends(foreign, self.most)]
        return self._new([*probes, *self._rows_of_answers()])

    def routes_of_others(self, foreign: Sequence[Record], banked: Collection[str]) -> list[Probe]:
        """`banked` holds the routes that were refused before. They are tried although they are now offered."""
        probes, gained = [], []
        for route, offers in self._their_routes.items():
            chosen = ends(list({offer.key: offer for offer in reversed(offers)}.values())[::-1], 2)
            if route not in self.own_routes:
                probes += [self._about(offer, foreign) or Probe(offer, route, Claim.ROUTE) for offer in chosen]
            elif route in banked:
                gained += [Probe(offer, route, Claim.ROUTE, banked=True) for offer in chosen]
        return self._new(probes) + gained

    def around(self, record: Record, page: Chart) -> list[Probe]:
        """What a foreign record's `page` offers its owner, and what its siblings' pages offer, with its value."""
        probes = []
        for offer in page.offers.values():
            route = self.route(offer)
            lists_them = any(one.row for one in self.own_routes.get(route, ()))
            # Order 2 may be that of customer 2: in a path, the word before the value must fit too.
            before, in_path, _ = f"{path_of(offer.request.url)}/".rpartition(f"/{record.value}/")
            fits = kinds_in(before.rpartition("/")[2]) & record.kind if in_path else offer.answer
            has_value = fits and not lists_them and record.value in values_of(offer.request, self.routes)
            claim = Claim.FOREIGN if record.is_named_by(offer.request) or has_value else Claim.BESIDE
            if claim is Claim.FOREIGN or route not in self._their_routes or values_of(offer.request, self.routes):
                probes.append(Probe(offer, route, claim, record))
        probes += [
            Probe(one, self.route(one), Claim.FOREIGN, record, derived=True) for one in self._like_siblings(record)
        ]
        counts: Counter[str] = Counter()
        few = []
        for probe in self._new(probes):
            counts[probe.route] += 1
            few += [probe] if counts[probe.route] <= self.most else []
        return few + self._new(mixed for probe in few for mixed in self._under_own_parent(probe))

    def collections(self, foreign: Sequence[Record]) -> list[Probe]:
        """The subject's own routes, as they and others were offered them, and their searches for foreign names."""
        names = [one.name for one in foreign if one.name and one.own_kind][: self.most * 4]
        answered = {offer.key for offer in self.own.answers}
        probes = []
        for route, offers in self.own_routes.items() if self.own.offers and foreign else ():
            mine = [one for one in offers if one.owner == self.own.persona]
            theirs = [one for one in self._their_routes.get(route, ()) if not self.is_theirs(one.request)]
            probes += self._new(self._about(one, foreign) or Probe(one, route, Claim.ANY) for one in ends(theirs, 2))
            unread = ends([one for one in mine if one.key not in answered], 2)
            searches = next(
                ((one, n) for one in mine for n in query_of(one.request.url) if _SEARCHES.fullmatch(n)), None
            )
            if searches:
                search, parameter = searches
                words = dict.fromkeys(max(re.findall(r"[^\W\d]+", name), key=len) for name in names)
                unread += [replace(search, request=with_parameter(search.request, parameter, word)) for word in words]
            probes += [Probe(one, route, Claim.ANY) for one in unread]
        return probes

    def listed(self, offers: Iterable[tuple[Offer, str, Record | None]]) -> list[Probe]:
        """Each offer comes with its route, and with the foreign record that filled it, if one did."""
        return self._new(
            Probe(one, route, Claim.FOREIGN if record else Claim.ANY, record) for one, route, record in offers
        )

    def behind(self, probe: Probe, page: Chart) -> list[Probe]:
        """The calls with which a script fills a probe's page."""
        calls = [one for one in page.answers if one.answer and one.answer.is_api and not self.is_theirs(one.request)]
        if record := probe.record:
            named = [one for one in calls if record.value in values_of(one.request, self.routes)]
            self._planned.update(one.key for one in named)
            return [replace(probe, offer=one, route=self.route(one)) for one in named]
        return self._new(
            replace(probe, offer=one, route=self.route(one)) for one in calls if self.route(one) not in self.own_routes
        )

    def again(self, doubtful: Iterable[Probe], foreign: Sequence[Record]) -> list[Probe]:
        """A row's further links, now that its record has proved to be foreign."""
        return list(filter(None, (self._about(one.offer, foreign) for one in doubtful)))

    def own_rows(self) -> list[Probe]:
        """Records that are in the subject's lists and in another's, with that other as the control."""
        probes = []
        for route, offers in self._their_routes.items():
            rows = {one.key: one for one in reversed(offers) if one.row and self.own.offers.get(one.key, one).row}
            shared = [one for key, one in rows.items() if key in self.own.offers]
            probes += [
                Probe(one.offer, route, Claim.ANY, one) for one in ends(self._records(shared, route), MOST_OWN_ROWS)
            ]
        return probes + list(self._rows_of_answers(shared=True))

    def record_named_by(self, offer: Offer, foreign: Sequence[Record]) -> Record | None:
        return next((one for one in foreign if one.is_named_by(offer.request)), None)

    def _about(self, offer: Offer, foreign: Sequence[Record]) -> Probe | None:
        record = self.record_named_by(offer, foreign)
        return Probe(offer, self.route(offer), Claim.FOREIGN, record) if record else None

    def _held(self, record: Record) -> bool:
        mine = self.own_routes.get(self.route(record.offer), ())
        return bool(record.pair) and any(record.is_named_by(one.request) for one in mine)

    def _records(self, rows: list[Offer], route: str) -> list[Record]:
        """One for each record, although a sorted or filtered list may link to it by other addresses."""
        found = (self._record(row, rows, route) for row in rows)
        records: dict[object, Record] = {}
        # A record's own page may list its tabs and tools. They are not records.
        for one in (one for one in found if one and not one.is_named_by(Request("GET", one.offer.page))):
            records.setdefault((one.stem, one.pair), one)
        labels = Counter(one.offer.label for one in records.values())
        return [
            replace(one, name=label if labels[label := one.offer.label] == 1 and is_name(label) else "")
            for one in records.values()
        ]

    def _record(self, offer: Offer, siblings: Sequence[Offer], route: str, value: str = "") -> Record | None:
        """A row that links to its own list, with other parameters, is a filter and no record."""
        url, own_kind = offer.request.url, route in self.own_routes
        in_path, others = path_values(url, self.routes), [query_of(one.request.url) for one in ends(siblings, 4)]
        if in_path and value in ("", *in_path):
            value, path = value or in_path[-1], path_of(url)
            end = [found.end() for found in re.finditer(rf"/{re.escape(value)}(?=$|[/.])", path)]
            return Record(offer, value, stem=path[: end[-1]] if end else path, own_kind=own_kind)
        for name, given in query_of(url).items():
            differs = len({one.get(name) for one in others}) == len(others) > 1 and path_of(url) != path_of(offer.page)
            if given == value or (
                not value and (has_id(f"/{given}") or differs) and path_of(url) != path_of(offer.page)
            ):
                return Record(offer, given, pair=(name, given), own_kind=own_kind)
        return Record(offer, value, own_kind=own_kind) if value else None

    def _rows_of_answers(self, shared: bool = False) -> Iterator[Probe]:
        """A call opens a record of a JSON list if it carries the record's id and its answer has the record's name."""
        for chart in self.others:
            calls = [one for one in chart.answers if one.answer and one.answer.json is not None]
            by_value: dict[str, list[Offer]] = defaultdict(list)
            for call in calls:
                for value in set(values_of(call.request, self.routes)):
                    by_value[value].append(call)
            done: set[tuple[str, str]] = set()
            for listing in calls:
                assert listing.answer
                rows, route = rows_of(listing.answer), self.route(listing)
                opening = (
                    (value, call)
                    for value, name in rows.items()
                    for call in by_value.get(value, ())
                    if name and call.answer and self.route(call) != route and name in texts_of(call.answer).values
                )
                if not (found := next(opening, None)) or (route, self.route(found[1])) in done:
                    continue
                old, call = found
                done.add((route, self.route(call)))
                mine = {value for one in self.own_routes.get(route, ()) if one.answer for value in rows_of(one.answer)}
                for value in ends(
                    [one for one in rows if (one in mine) == shared], MOST_OWN_ROWS if shared else self.most
                ):
                    offer = replace(call, request=with_value(call.request, old, value), drawn=frozenset({rows[value]}))
                    if record := self._record(offer, (), self.route(call), value):
                        yield Probe(
                            offer,
                            self.route(call),
                            Claim.ANY if shared else Claim.ROW,
                            replace(record, name=rows[value], listed_by=listing),
                        )

    def _like_siblings(self, record: Record) -> Iterator[Offer]:
        if not (record.stem or record.pair):
            return
        parent = record.stem.rpartition("/")[0]
        for route, offers in self._their_routes.items():
            for offer in ends(offers, 4):
                path = path_of(offer.request.url)
                old = query_of(offer.request.url).get(record.pair[0], "") if record.pair else ""
                if record.stem and path.startswith(f"{parent}/"):
                    old = path.removeprefix(f"{parent}/").partition("/")[0]
                    old = old if path_values(offer.request.url, self.routes)[-1:] == (old,) else ""
                request = with_value(offer.request, old, record.value) if old else offer.request
                if old and record.is_named_by(request) and route_of(request, self.routes) == route:
                    yield replace(
                        offer,
                        request=request,
                        owner=record.offer.owner,
                        section=record.offer.section,
                        drawn=frozenset(),
                        on_menu=False,
                    )
                    break

    def _under_own_parent(self, probe: Probe) -> Iterator[Probe]:
        theirs = path_values(probe.offer.request.url, self.routes)
        for offer in (
            self.own_routes.get(probe.route, ())[:1] if len(theirs) > 1 and probe.claim is Claim.FOREIGN else ()
        ):
            if len(mine := path_values(offer.request.url, self.routes)) == len(theirs) and mine[:-1] != theirs[:-1]:
                mixed = replace(
                    offer, request=with_value(offer.request, mine[-1], theirs[-1]), section=probe.offer.section
                )
                yield replace(probe, offer=mixed, control=probe.offer)

    def mixed(self, refused: Iterable[Probe]) -> list[Probe]:
        """Refused records that have a parent, each under a parent of the subject's own."""
        return self._new(
            mixed for one in refused for mixed in self._under_own_parent(replace(one, claim=Claim.FOREIGN))
        )

    def _new(self, probes: Iterable[Probe]) -> list[Probe]:
        new = []
        for probe in probes:
            request = probe.offer.request
            apart = request.method == "GET" and identity(request.url) in self.menu
            apart |= probe.route in self._menu_routes and probe.route not in self.own_routes
            if probe.offer.key not in self._planned and not self.is_theirs(request) and not apart:
                self._planned.add(probe.offer.key)
                new.append(probe)
        return new

    def _by_route(self, offers: Iterable[Offer]) -> dict[str, list[Offer]]:
        found: dict[str, list[Offer]] = defaultdict(list)
        for offer in offers:
            found[self.route(offer)].append(offer)
        return dict(found)
