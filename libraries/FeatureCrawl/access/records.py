"""Which rows are records, what each is called, and which other rows are about them. Read from a filled table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from FeatureCrawl.access.likeness import as_evidence, evidence, is_name
from FeatureCrawl.access.routes import Routes, is_distinctive, kind_of, may_be_bound
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.urls import origin, path_of

_ENOUGH_SAMPLES = 3


class Records:
    """`offers_of` holds, for each row, how it is offered on the pages that each persona is led to."""

    def __init__(self, table: Table, routes: Routes) -> None:
        self._table, self._routes = table, routes
        self.led_to = {persona: table.led_to(persona) for persona in table.personas}
        self.offers_of: dict[Row, list[Offer]] = defaultdict(list)
        self._leaders: dict[tuple[Row | None, tuple[str, ...]], Row] = {}
        self.rows_of: dict[str, list[Row]] = defaultdict(list)
        for offer in table.roots:
            self.offers_of[offer.row].append(offer)
        for row in (row for row in table.rows.values() if row.is_sent):
            self.rows_of[routes.name(row.request)].append(row)
            for persona, offers in row.offers.items():
                if row.serves(persona) and (row in self.led_to[persona] or row.source == "listed"):
                    for offer in filter(table.counts, offers):
                        self._take(offer)

    def value_of(self, row: Row) -> tuple[str, str]:
        """The part that names the row's own record, and its value. A tenant's header only narrows it."""
        parts = self._routes.records_in(row.request)
        inner = [part for part in parts if not part.startswith("@")] or list(parts)
        return (inner[-1], parts[inner[-1]]) if inner else ("", "")

    def leader_of(self, offer: Offer) -> Row | None:
        """The record in whose row of a list this is offered."""
        return self._leaders.get((offer.by, offer.texts)) if offer.texts else None

    @cached_property
    def listed(self) -> list[Row]:
        """The rows that open an item of some list."""
        rows = (row for row, offers in self.offers_of.items() if any(offer.leads for offer in offers))
        return [
            row
            for row in rows
            if row.is_sent and not (row.is_section or self.is_a_filter(row)) and self.value_of(row)[1]
        ]

    def above(self, row: Row) -> Iterator[Row]:
        """The records below whose address this one lies."""
        path = origin(row.request.url) + path_of(row.request.url)
        for end in (end for end, sign in enumerate(path) if sign in "/."):
            if (record := self._by_path.get(path[:end])) and record is not row:
                yield record

    def named_by(self, row: Row) -> Iterator[Row]:
        """The records whose value it carries, where that can be no chance."""
        yield from [row.about] if row.about else ()
        for offer in self.offers_of.get(row, ()):
            for record in filter(None, (offer.by, self.leader_of(offer))):
                if not self.is_a_filter(record) and self.carries(offer, record):
                    same = (above for above in self.above(record) if self.value_of(above) == self.value_of(record))
                    yield from {next(same, record)} - {row}

    def without_parameters(self, row: Row) -> Row:
        """The same page as it is offered with none, or else the row itself."""
        return self._bare.get(self._routes.place_of(row.request), row)

    def is_a_filter(self, row: Row) -> bool:
        """It only narrows a page that is offered without its parameters too."""
        bare = self.without_parameters(row)
        opens_a_record = any(offer.role == "record" for offer in row.wanted_by) and not row.is_variant
        return bare is not row and row.request.method == "GET" and not opens_a_record

    def carries(self, offer: Offer, record: Row) -> bool:
        part, value = self.value_of(record)
        request = offer.row.request
        same = [name for name, text in parts_of(request).items() if text == value and may_be_bound(name)]
        if not value or not same:
            return False
        kinds = frozenset[str]().union(*(kind_of(request, name) for name in same))
        if is_distinctive(value) or not value.isdecimal() or kinds & kind_of(record.request, part):
            return True
        agree, disagree = self._agreement[self._routes.name(record.request), self._routes.name(request)]
        return not (disagree or kinds & self._kinds) and (offer.link is None or len(agree) >= _ENOUGH_SAMPLES)

    def own_texts(self, row: Row) -> frozenset[str]:
        """Those that its answer has and no sibling's has."""
        counts = self._counts(self._routes.name(row.request))
        return frozenset(text for text in self._texts(row) if counts[text] == 1)

    def name_of(self, record: Row) -> str:
        """Of the texts in its row that no other row of the list has, the one that links to it, or else the longest."""
        offers = [offer for offer in self.offers_of.get(record, ()) if offer.texts]
        labels = [offer.link.label for offer in offers if offer.link and offer.link.label in offer.texts]
        others = {other.link.label for offer in offers[:3] for other in self._beside(offer) if other.link}
        in_its_row = [text for offer in offers for text in offer.texts if text not in others]
        own = self.own_texts(record)
        for texts in (labels, in_its_row):
            names = [text for text in texts if is_name(text) and text != self.value_of(record)[1]]
            if names := [name for name in names if any(as_evidence(name) in text for text in own)]:
                return max(names, key=len)
        return ""

    def _take(self, offer: Offer) -> None:
        self.offers_of[offer.row].append(offer)
        if offer.leads and offer.texts:
            self._leaders.setdefault((offer.by, offer.texts), offer.row)

    def _beside(self, offer: Offer) -> list[Offer]:
        offers = offer.by.offers.get(offer.persona, ()) if offer.by else ()
        return [other for other in offers if other.texts == offer.texts and other.row is not offer.row]

    def _texts(self, row: Row) -> frozenset[str]:
        """Its owners' answers, and those of the calls that fill it."""
        calls = (call for persona in row.offered_to for call in self._table.calls_of(row, persona))
        readings = (reading for each in (row, *calls) for _, reading in self._table.served(each))
        return evidence(text for reading in readings for text in reading.texts.visible)

    def _counts(self, route: str) -> Counter[str]:
        if route not in self._text_counts:
            by_record: dict[object, set[str]] = defaultdict(set)
            for row in (row for row in self.rows_of[route] if row.source != "made"):
                by_record[tuple(self._routes.records_in(row.request).values())] |= self._texts(row)
            self._text_counts[route] = Counter(text for texts in by_record.values() for text in texts)
        return self._text_counts[route]

    @cached_property
    def _text_counts(self) -> dict[str, Counter[str]]:
        return {}

    @cached_property
    def _by_path(self) -> dict[str, Row]:
        found: dict[str, Row] = {}
        for row in (row for rows in self.rows_of.values() for row in rows):
            path, value = path_of(row.request.url), self.value_of(row)[1]
            if value and path.endswith(f"/{value}") and row.source != "made" and not self.is_a_filter(row):
                found.setdefault(origin(row.request.url) + path, row)
        return found

    @cached_property
    def _bare(self) -> dict[tuple[str, ...], Row]:
        """For each place, the row that asks least, if that names no record by a parameter."""
        rows = (row for rows in self.rows_of.values() for row in rows if row.offered_to)
        plain = (row for row in rows if not any("?" in part for part in self._routes.records_in(row.request)))
        shortest_last = sorted(plain, key=lambda row: -len(row.key))
        return {self._routes.place_of(row.request): row for row in shortest_last}

    @cached_property
    def _kinds(self) -> frozenset[str]:
        return frozenset[str]().union(*(kind_of(row.request, self.value_of(row)[0]) for row in self.listed))

    @cached_property
    def _agreement(self) -> dict[tuple[str, str], tuple[set[str], set[Row]]]:
        """For a record's route and one that its page offers: the values that they shared, and where they did not."""
        shared: dict[tuple[Row, str], bool] = defaultdict(bool)
        for row, offers in self.offers_of.items():
            seen = (offer for offer in offers if not offer.inferred)
            records = {record for offer in seen for record in (offer.by, self.leader_of(offer)) if record}
            values = set(parts_of(row.request).values()) if records else ()
            for record in records:
                shared[record, self._routes.name(row.request)] |= self.value_of(record)[1] in values
        found: dict[tuple[str, str], tuple[set[str], set[Row]]] = defaultdict(lambda: (set(), set()))
        for (record, route), agrees in shared.items():
            agree, disagree = found[self._routes.name(record.request), route]
            agree.add(self.value_of(record)[1]) if agrees else disagree.add(record)
        return found
