"""What the table of reads has shown: who gets which page, and which records are foreign to whom."""

import pickle
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.judge import Judge
from FeatureCrawl.access.likeness import is_name
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes, kind_of, kinds_in
from FeatureCrawl.access.table import Row
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.listed import ListedRoute
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import key_of, parts_of
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.reading import Reading, Search
from FeatureCrawl.model.urls import identity, path_of

_ID_FIELDS = ("id", "uuid", "pk", "_id", "slug", "key")


@dataclass(eq=False)
class Read:
    """A row of the table. It is `closed_to` those who are refused it, or should be.

    `builds` tells apart the ways in which its page is built for each persona. A `wanted` one is this run's to use.
    """

    request: Request
    place: Place
    route: str
    section: str
    is_page: bool = True
    offered_to: set[str] = field(default_factory=set)
    open_to: set[str] = field(default_factory=set)
    closed_to: set[str] = field(default_factory=set)
    builds: dict[str, int] = field(default_factory=dict)
    by_script: bool = False
    is_section: bool = False
    wanted: bool = True


@dataclass(eq=False)
class KnownRecord:
    """`kinds` are the words that its address or its list is known by, and `group` is equal for its siblings."""

    value: str
    name: str
    kinds: frozenset[str]
    group: str
    url: str
    open_to: set[str]
    closed_to: set[str]


@dataclass
class Known:
    """`personas` come with the narrowest first. `texts` holds all that each of them is shown."""

    personas: list[str] = field(default_factory=list)
    routes: Routes = field(default_factory=Routes)
    texts: dict[str, str] = field(default_factory=dict, repr=False)
    searches: dict[str, list[Search]] = field(default_factory=dict)
    keys: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    key_sources: dict[str, str] = field(default_factory=dict, repr=False)
    listed: list[ListedRoute] = field(default_factory=list)
    unread_menus: dict[str, list[Request]] = field(default_factory=dict)
    """The sections that a narrowed run has left out."""
    reads: dict[str, Read] = field(default_factory=dict)
    by_route: dict[str, list[Read]] = field(default_factory=lambda: defaultdict(list))
    by_value: dict[str, list[KnownRecord]] = field(default_factory=lambda: defaultdict(list))
    by_group: dict[str, list[KnownRecord]] = field(default_factory=lambda: defaultdict(list))
    by_kind: dict[str, list[KnownRecord]] = field(default_factory=lambda: defaultdict(list))

    def packed(self) -> bytes:
        """For the worker that sends the forms. It goes through the run's private folder, and nowhere else."""
        return pickle.dumps(self)

    @staticmethod
    def unpacked(packed: bytes) -> "Known":
        known: Known = pickle.loads(packed) if packed else Known()
        return known

    def add_read(self, read: Read) -> None:
        self.reads[key_of(read.request)] = read
        self.by_route[read.route].append(read)

    def add_record(self, record: KnownRecord) -> None:
        self.by_value[record.value].append(record)
        self.by_group[record.group].append(record)
        for kind in record.kinds:
            self.by_kind[kind].append(record)

    def drop_shared_names(self) -> None:
        """A text that siblings have in common, such as that of a tab, names none of them."""
        for siblings in self.by_group.values():
            count = Counter(name for name, _ in {(record.name, record.value) for record in siblings})
            for record in (record for record in siblings if count[record.name] > 1):
                record.name = ""

    def pages_about(self, record: KnownRecord) -> list[str]:
        """The addresses of its own page, and of others that are about it."""
        same = (other for other in self.by_value[record.value] if other is record or other.kinds & record.kinds)
        return list(dict.fromkeys(other.url for other in same if other.group in self.by_route))

    def route_of(self, url: str) -> str:
        return self.routes.name(Request("GET", url))

    def page(self, url: str) -> Read | None:
        return self.reads.get(key_of(Request("GET", url)))

    def is_closed(self, persona: str, url: str) -> bool:
        return bool(page := self.page(url)) and page is not None and persona in page.closed_to

    def is_shown(self, persona: str, text: str) -> bool:
        return has_words(self.texts.get(persona, ""), text)

    def is_foreign(self, persona: str, record: KnownRecord) -> bool:
        """They have others of its kind, and get this one at no address."""
        same = (other for other in self.by_value[record.value] if other.kinds & record.kinds)
        if persona not in record.closed_to or any(persona in other.open_to for other in same):
            return False
        return any(persona in sibling.open_to for sibling in self.by_group[record.group])

    def own_record(self, persona: str, words: str, but: Collection[str] = ()) -> KnownRecord | None:
        """One of the kind that these words name. It is best if it has a page of its own, which few others get."""
        alike = (record for kind in sorted(kinds_in(words)) for record in self.by_kind.get(kind, ()))
        theirs = (record for record in alike if persona in record.open_to and record.value not in but)
        return min(theirs, key=lambda record: (record.group not in self.by_route, -len(record.closed_to)), default=None)

    def sample(self, persona: str, most: int) -> list[Read]:
        """Of the reads that they are offered, so many of each route. The menu's come first."""
        routes = ([read for read in reads if persona in read.offered_to] for reads in self.by_route.values())
        sendable = (read for reads in routes for read in reads[:most] if "#" not in identity(read.request.url))
        return sorted(sendable, key=lambda read: not read.is_section)

    def pages_of(self, persona: str) -> list[Request]:
        """One of each route that the server draws for them, and then the rest of their menu."""
        pages = [read.request for read in self.sample(persona, 1) if read.is_page and not read.by_script]
        return [*pages, *self.unread_menus.get(persona, ())]


def known_of(
    exploration: Exploration,
    judges: Mapping[str, Judge],
    places: Mapping[tuple[str, Row], Section],
    wants: Callable[[str, str, str], bool],
    listed: Sequence[ListedRoute],
) -> Known:
    """`places` holds the section of each page that was opened. `wants` takes a section, an address and an origin."""
    table, routes, cells = exploration.table, exploration.routes, exploration.cells
    known = Known(
        table.personas, routes, keys=dict(cells.keys.of), key_sources=dict(cells.line.key_sources), listed=list(listed)
    )
    records = Records(table, routes)
    closed = {persona: _closed_rows(judge, records.led_to[persona]) for persona, judge in judges.items()}
    sections = {row: section for (_, row), section in reversed(list(places.items()))}
    for row in (row for row in table.rows.values() if row.is_sent and row.source != "made"):
        section, route = sections.get(row), routes.name(row.request)
        readings = {persona: reading for persona in table.personas if (reading := row.reading_of(persona))}
        read = Read(
            row.request,
            Place(section.url, section.steps) if section else Place(row.request.url),
            route,
            section.name if section else row.section if row.is_section else route,
            is_page=not row.sendable or (row.source != "call" and any(r.kind == "page" for r in readings.values())),
            closed_to={persona for persona, rows in closed.items() if row in rows},
            builds={
                persona: zlib.crc32(ascii(sorted(reading.workings)).encode()) for persona, reading in readings.items()
            },
            by_script=row.by_script or not row.sendable,
            is_section=row.is_section,
        )
        read.open_to = {persona for persona in table.personas if row.serves(persona)} - read.closed_to
        read.offered_to = {name for name in read.open_to if row in records.led_to[name] or row.source == "listed"}
        read.wanted = wants(read.section, row.request.url, row.section)
        is_opaque = any(reading.kind == "file" and not reading.lists for reading in readings.values())
        if read.offered_to and not is_opaque and not any(cell.changed for cell in row.cells.values()):
            _add(known, read, row, records, readings)
    known.drop_shared_names()
    unread = [row for row in table.rows.values() if row.is_section and row.sendable and not row.is_sent]
    for persona in table.personas:
        known.unread_menus[persona] = [row.request for row in unread if persona in row.offered_to]
        mine = [reading for row in records.led_to[persona] if (reading := row.reading_of(persona))]
        known.texts[persona] = "\n".join({text for reading in mine for text in reading.texts.visible})
        known.searches[persona] = sorted({each for reading in mine for each in reading.searches}, key=repr)
    return known


def records_in_lists(request: Request, readings: Mapping[str, Reading]) -> Iterator[KnownRecord]:
    """The items of one answer as several personas get it. Each is closed to those whose answer lacks it."""
    found: dict[tuple[str, str], KnownRecord] = {}
    of_the_call = " ".join(name.partition("=")[2] for name in call_names(request))
    words = [segment for name, segment in parts_of(request).items() if name[0] == "/" and kinds_in(segment)]
    for persona, reading in readings.items():
        lists = {place: items for place, items in reading.lists.items() if place.endswith("*")}
        for place, item in ((place, item) for place, items in lists.items() for item in items):
            if value := next((item[name] for name in _ID_FIELDS if name in item), ""):
                name = max(filter(is_name, (text for text in item.values() if text != value)), key=len, default="")
                kinds = kinds_in(re.sub(r"items|rows|nodes|edges|list", "", f"{place} {of_the_call}")) or kinds_in(
                    " ".join(words[-1:])
                )
                record = KnownRecord(value, name, kinds, f"{path_of(request.url)} {place}", request.url, set(), set())
                found.setdefault((place, value), record).open_to.add(persona)
    for record in found.values():
        record.closed_to = readings.keys() - record.open_to
        yield record


def _add(known: Known, read: Read, row: Row, records: Records, readings: Mapping[str, Reading]) -> None:
    """A variant, such as a list in another order, could stay with the login that asks for it."""
    if not (row.is_variant and read.is_page):
        known.add_read(read)
    part, value = records.value_of(row)
    if value:
        kinds, name = kind_of(row.request, part), records.name_of(row)
        known.add_record(KnownRecord(value, name, kinds, read.route, row.request.url, read.open_to, read.closed_to))
    lists = {persona: reading for persona, reading in readings.items() if persona in read.offered_to}
    for record in records_in_lists(row.request, lists):
        known.add_record(record)


def _closed_rows(judge: Judge, led_to: set[Row]) -> set[Row]:
    must_not = (
        ruling.row
        for ruling in judge.rulings()
        if ruling.state in ("refused", "crash") or ruling.ground in ("expected", "record", "withheld")
    )
    return {*must_not, *filter(judge.is_refused, led_to)}
