"""What a script asked for on one record's page or row, carried over to its siblings and to personas with that page."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.access.routes import Routes, is_distinctive, kind_of, kinds_in, may_be_bound
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.model.reading import Item, Reading

_LINKS = "links like "
_IDS = ("id", "pk", "uuid", "_id", "slug", "key", "*")


@dataclass(eq=False)
class Pattern:
    """`example` was offered on `page`, behind `control`. Its parts come from the parts of `source`, or from a field
    of each item at a `place` in the answer to that.
    """

    example: Offer
    page: Row
    control: str
    source: Row
    from_parts: dict[str, str]
    place: str = ""
    from_fields: dict[str, str] = field(default_factory=dict)
    leads: bool = False
    is_general: bool = True
    """It holds for all who have its control: no part of it is its persona's own, and it is no link of the page."""


class Patterns:
    """`has` holds each persona, route and control that the browser has seen together."""

    def __init__(self, table: Table, routes: Routes) -> None:
        self._table, self._routes = table, routes
        self._patterns: dict[object, Pattern] = {}
        self._applied: set[tuple[Pattern, str, Row]] = set()
        self._has: set[tuple[str, Row, str]] = set()

    def share(self, persona: str, page: Row, controls: Sequence[str]) -> None:
        """What these controls do on pages of this route, they do for this persona too."""
        self._has |= {(persona, page, control) for control in controls}

    def learn(self, offers: Sequence[Offer], lists: Sequence[Row], control: str) -> bool:
        """`offers` came on one page, whose calls for data are `lists`. Gives whether all hold for any persona."""
        general = True
        for offer in {_column_of(offer): offer for offer in reversed(offers)}.values():
            assert offer.by
            pattern = self._from_a_list(offer, [*lists, offer.by], control) or self._from_the_page(offer, control)
            bound = pattern.from_parts.keys() | pattern.from_fields.keys()
            is_bound = self._routes.records_in(offer.row.request).keys() <= bound
            pattern.is_general = is_bound and bool(offer.way or not offer.link)
            general &= is_bound or offer.link is not None
            listed = self._routes.name(pattern.source.request), pattern.place
            leaders = (other for other in self._patterns.values() if other.leads)
            leader = next((other for other in leaders if self._is_the_same_list(pattern, other)), None)
            route = self._routes.name(offer.row.request)
            opens = not leader or self._routes.name(leader.example.row.request) == route
            pattern.leads = opens and not pattern.place.startswith(_LINKS) and _is_by_its_own_id(pattern)
            is_of_this_list_alone = offer.role == "record" and offer.leads and not pattern.place
            may_hold_elsewhere = (bound or (is_bound and not offer.by.is_variant)) and not is_of_this_list_alone
            if may_hold_elsewhere and offer.role != "sorting":
                self._patterns.setdefault((offer.persona, listed, route, control, offer.row.key * (not bound)), pattern)
        return general

    def apply(self) -> None:
        """Offer what each pattern gives on the pages and lists that have come since."""
        if not self._patterns:
            return
        name = self._routes.name
        rows: dict[str, list[Row]] = defaultdict(list)
        for row in (row for row in self._table.rows.values() if row.is_sent and row.offered_to):
            rows[name(row.request)].append(row)
        has = {(persona, name(page.request), control) for persona, page, control in self._has}
        for pattern in self._patterns.values():
            sharing = (who for who in self._heirs(pattern) if (who, name(pattern.page.request), pattern.control) in has)
            for persona in dict.fromkeys([pattern.example.persona, *(sharing if pattern.is_general else ())]):
                for source in rows[name(pattern.source.request)]:
                    is_new = (pattern, persona, source) not in self._applied
                    if is_new and persona in source.offered_to and source.serves(persona):
                        self._applied.add((pattern, persona, source))
                        self._offer(pattern, persona, source)

    def _is_the_same_list(self, pattern: Pattern, other: Pattern) -> bool:
        """One address may fill the lists of many pages."""
        name = self._routes.name
        is_alike = name(pattern.source.request) == name(other.source.request)
        is_on_its_page = pattern.source is other.source or name(pattern.page.request) == name(other.page.request)
        return pattern.place == other.place and is_alike and is_on_its_page

    def _heirs(self, pattern: Pattern) -> list[str]:
        """A link that one persona is shown says nothing of those who have fewer rights."""
        personas = self._table.personas
        return personas[personas.index(pattern.example.persona) :] if pattern.example.link else personas

    def _offer(self, pattern: Pattern, persona: str, source: Row) -> None:
        example, given = pattern.example, parts_of(source.request)
        if not set(pattern.from_parts.values()) <= given.keys():
            return
        request = _filled(example.row.request, {part: given[name] for part, name in pattern.from_parts.items()})
        items = _items(source.reading_of(persona), pattern.place) if pattern.place else [{}]
        for item in (item for item in items if set(pattern.from_fields.values()) <= item.keys()):
            made = _filled(request, {part: item[name] for part, name in pattern.from_fields.items()})
            row = self._table.row(made, example.row.source)
            texts = tuple(text for name, text in item.items() if not name.startswith(("/", "?", "#")))
            link = example.link and replace(example.link, url=made.url, texts=texts, traits=())
            offer = replace(example, persona=persona, row=row, by=source, link=link, texts=texts, leads=pattern.leads)
            offer.inferred = row is not example.row or persona != example.persona
            if not (offer.inferred and link and row.is_section):  # Their menu says which sections they are offered.
                self._table.add(offer)

    def _from_the_page(self, offer: Offer, control: str) -> Pattern:
        assert offer.by
        return Pattern(offer, offer.by, control, offer.by, self._shared_parts(offer.row.request, offer.by, ()))

    def _from_a_list(self, offer: Offer, lists: Sequence[Row], control: str) -> Pattern | None:
        """The list whose item it is most plainly about. A value that the page's own address has is the page's."""
        assert offer.by
        request = offer.row.request
        of_the_page = self._shared_parts(request, offer.by, ())
        parts = reversed(parts_of(request).items())
        wanted = {value: part for part, value in parts if may_be_bound(part) and not part.startswith("@")}
        answers = (
            row.reading_of(offer.persona) for row in (offer.row, *self._table.calls_of(offer.row, offer.persona))
        )
        shown = evidence([*(text for answer in answers if answer for text in answer.texts.visible), *offer.texts])
        best: tuple[int, Pattern] | None = None
        for source in (source for source in lists if source is not offer.row):
            for place, items in _lists(source.reading_of(offer.persona)):
                for item, name in _fields_with(items, wanted):
                    part, value = wanted[item[name]], item[name]
                    kinds = kinds_in(name if name not in _IDS else f"{place} {self._routes.name(source.request)}")
                    fits = bool(kind_of(request, part) & kinds)
                    is_its_id = name in _IDS or place.startswith(_LINKS)
                    shares_a_text = is_its_id and bool(shown & evidence(set(item.values()) - {value}))
                    is_a_record = part in self._routes.records_in(request) or (is_its_id and (fits or shares_a_text))
                    score = (
                        2 * fits
                        + shares_a_text
                        + is_distinctive(value)
                        + (place.startswith(_LINKS) and bool(offer.way))
                    )
                    is_listed = "*" in place + name or place.startswith(_LINKS)
                    stays_the_pages = (is_its_id or not fits) if part in of_the_page else of_the_page and not is_listed
                    if is_a_record and not stays_the_pages and score > (best[0] if best else 0):
                        from_parts = self._shared_parts(request, source, [part])
                        best = score, Pattern(offer, offer.by, control, source, from_parts, place, {part: name})
        return best[1] if best else None

    def _shared_parts(self, request: Request, source: Row, taken: Sequence[str]) -> dict[str, str]:
        """For each record that the source names, the part of the request that names it too.

        One that is not yet known as a record counts if both call it the same, as `/orders/X` and `order=X` do.
        """
        parts = {part: value for part, value in parts_of(request).items() if may_be_bound(part) and part not in taken}
        records, shared = self._routes.records_in(source.request), dict[str, str]()
        others = {name: value for name, value in parts_of(source.request).items() if name not in records}
        for name, value in (*records.items(), *others.items()):
            same = [part for part in parts if parts[part] == value and part not in shared]
            alike = [part for part in same if kind_of(source.request, name) & kind_of(request, part)]
            if name in records and same:
                shared[max(same, key=lambda part: (part == name, part in alike))] = name
            elif elsewhere := [part for part in alike if part[0] != name[0] and "/" in (part[0], name[0])]:
                shared[elsewhere[0]] = name
        return shared


def _column_of(offer: Offer) -> object:
    """Equal for the links that each row of a list has."""
    if not (link := offer.link):
        return offer
    return link.like, link.label if link.role != "record" and len(link.texts) < 2 else ""


def _is_by_its_own_id(pattern: Pattern) -> bool:
    """It opens the item itself, and not another record to which the item points."""
    return "*" in pattern.place + "".join(pattern.from_fields.values()) and any(
        name in _IDS or not kinds_in(name) - kinds_in(f"{pattern.place} {pattern.source.request.url} name number code")
        for name in pattern.from_fields.values()
    )


def _lists(reading: Reading | None) -> Iterator[tuple[str, list[Item]]]:
    if reading and reading.kind == "data":
        yield from reading.lists.items()
    for like in dict.fromkeys(link.like for link in reading.links if link.leads) if reading else ():
        yield _LINKS + like, _items(reading, _LINKS + like)[:5]


def _items(reading: Reading | None, place: str) -> list[Item]:
    """A row of a page is an item too: the parts of its link, and its texts."""
    if not reading or not place.startswith(_LINKS):
        return reading.lists.get(place, []) if reading else []
    links = (link for link in reading.links if link.leads and _LINKS + link.like == place)
    return [
        parts_of(Request("GET", link.url)) | {f"text {n}": text for n, text in enumerate(link.texts)} for link in links
    ]


def _fields_with(items: Sequence[Item], values: Collection[str]) -> Iterator[tuple[Item, str]]:
    return ((item, name) for item in items for name in item if item[name] in values)


def _filled(request: Request, values: dict[str, str]) -> Request:
    for part, value in values.items():
        request = with_part(request, part, value)
    return request
