"""Filling the table: sending the rows that are wanted as everyone, and taking in the links that come back."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.budget import LIKE_OTHERS, NARROWED, NOT_SEEN_YET, Budget
from FeatureCrawl.access.cells import LEADS_HOME, Cells
from FeatureCrawl.access.lessons import Lessons
from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.checks.danger import CREATES, made_a_record
from FeatureCrawl.model.coverage import ACTED, NOT_KNOWN_TO_READ
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.reading import Link, Reading
from FeatureCrawl.model.urls import identity, path_of

_MAY_CHANGE = (NOT_SEEN_YET, NOT_KNOWN_TO_READ, LIKE_OTHERS, NARROWED)


@dataclass
class Filler:
    """Without `probes`, a row is sent only as those who are offered it. `forbid` tells the gate of harm."""

    table: Table
    routes: Routes
    budget: Budget
    cells: Cells
    lessons: Lessons
    probes: bool
    forbid: Callable[[str, str], None]
    _waiting: dict[Row, None] = field(default_factory=dict)
    _harmless: set[object] = field(default_factory=set)
    _of_records: set[tuple[str, str]] = field(default_factory=set)
    _sorted: dict[tuple[str, ...], Row] = field(default_factory=dict)
    _acting: dict[object, str] = field(default_factory=dict)

    def step(self, only: Collection[Row] | None = None) -> None:
        """Send what is wanted now, or of that `only` some."""
        wanted = [row for row in self.table.wanted if only is None or row in only]
        for row in wanted:
            del self.table.wanted[row]
        wanted = [row for row in wanted if not row.is_sent]
        for row in wanted:
            if row.first and row.first.by:
                self.routes.learn_from_page(row.request, row.first.by.request)
        chosen = self.budget.choose(wanted)
        self._waiting |= {row: None for row in wanted if row.why_not in _MAY_CHANGE}
        if self.cells.is_off:
            chosen = [row for row in chosen if row.first and not (row.first.link or row.source == "call")]
            for row in chosen:
                row.sendable = False
        rows = [row for row in chosen if not row.sendable or self._is_harmless(row)]
        # A filter may be remembered, and would then show in other answers.
        self._send([row for row in rows if row.sendable and not row.is_variant])
        self._send([row for row in rows if row.sendable and row.is_variant])
        known = self.routes.progress
        for row in rows:
            row.is_sent = True
            self.lessons.learn_from(row)
        if self.routes.progress != known:
            self.try_again(NOT_KNOWN_TO_READ, LIKE_OTHERS)
        for row in rows:
            self._take_links(row, self.table.personas)
        self._fill_late()

    def try_again(self, *reasons: str) -> None:
        """What kept rows back for these reasons may no longer hold."""
        again = [row for row in self._waiting if row.why_not in reasons and not row.is_sent]
        self.table.wanted |= dict.fromkeys(again)

    def offer_links(self, persona: str, page: Row, links: Iterable[Link], way: tuple[str, ...] | None = None) -> None:
        """With a `way`, even an empty one, a script made them."""
        for link in (link for link in links if self.cells.gate.site.owns(link.url)):
            if not link.role and link.label and self._column(page, link) in self._of_records:  # a list of one
                link = replace(link, role="record", leads=True, row=0, texts=link.texts or (link.label,))
            row = self.table.row(self.cells.keys.without_keys(persona, link), "link")
            offer = Offer(persona, row, page, link, way=way or (), texts=link.texts, leads=link.leads)
            offer.by_script = way is not None
            self.table.add(offer)

    def note_records(self, page: Row, links: Iterable[Link]) -> None:
        self._of_records.update(self._column(page, link) for link in links if link.titled and link.leads)

    def _column(self, page: Row, link: Link) -> tuple[str, str]:
        return self.routes.name(page.request), f"{link.like} {path_of(link.url).rpartition('/')[0]}"

    def _fill_late(self) -> None:
        late, self.table.late = self.table.late, {}
        lacking = {row: [name for name in self.table.personas if name not in row.cells] for row in late}
        self._send(list(late))
        for row, personas in lacking.items():
            self._take_links(row, personas)

    def _send(self, rows: Sequence[Row]) -> None:
        """As those who are offered each, and then as the others. A list is sorted for one of those who have it."""
        personas = self.table.personas
        for persona in personas:
            offered = (row for row in rows if persona in row.offered_to or not row.offered_to)
            self._fill(persona, [row for row in offered if not (row.is_sorted and row.cells)])
        controlled = [row for row in rows if self.probes and any(self.table.served(row)) and self._is_probed(row)]
        for persona in personas:
            self._fill(persona, [row for row in controlled if persona not in row.offered_to])

    def _is_probed(self, row: Row) -> bool:
        """Of the ways to sort or search one list, the first stands for the rest."""
        return not row.is_sorted or self._sorted.setdefault(self.routes.place_of(row.request), row) is row

    def _fill(self, persona: str, rows: Sequence[Row]) -> None:
        self.cells.fill(persona, rows := [row for row in rows if persona not in row.cells])
        pages = {row.first.by for row in rows if row.is_variant and row.first and row.serves(persona)}
        lists = {
            self.routes.name(page.request): page for page in sorted(filter(None, pages), key=lambda page: page.key)
        }
        if any(self.cells.has_changed(persona, page) for page in lists.values() if not page.is_variant):
            self.cells.line.forget(persona)

    def _is_harmless(self, row: Row) -> bool:
        """The first address of each kind is sent by itself, to see whether it answers as an action does."""
        offer = row.first
        if (
            not offer
            or row.is_home
            or not (offer.link or row.is_section)
            or self.cells.gate.is_released(offer.link or Link(row.request.url))
        ):
            return True
        if offer.link and offer.link.role in ("paging", "sorting"):
            return True
        kind = self.routes.name(row.request) + _asked_for(row.request)
        column = (offer.link.like, offer.link.label) if offer.link and offer.link.row >= 0 else kind
        row.why_not = self._acting.get(kind) or self._acting.get(column, "")
        if row.why_not or kind in self._harmless:
            return not row.why_not
        self.cells.fill(offer.persona, [row])
        row.why_not = self._how_it_acted(row, offer)
        if row.why_not:
            self._acting |= dict.fromkeys((kind, column), row.why_not)
            self.forbid(row.request.url, row.why_not)
            row.cells.clear()
        elif row.serves(offer.persona):
            self._harmless.add(kind)
        return not row.why_not

    def _how_it_acted(self, row: Row, offer: Offer) -> str:
        cell = row.cells[offer.persona]
        if cell.changed:
            beside = (
                other
                for page in filter(None, [offer.by, *self._homes()])
                for other in page.offers.get(offer.persona, ())
            )
            choices = [other.row.request for other in [*beside, *self.table.roots] if _is_beside(other, offer)]
            self.cells.line.go_back(offer.persona, choices)
            return cell.changed
        if cell.landed and made_a_record(row.request.url, cell.landed):
            return CREATES
        if cell.reading and cell.reading.acknowledges and not (offer.link and offer.link.download):
            return ACTED
        if not (cell.reading and cell.landed and offer.by and offer.link) or offer.link.role:
            return ""
        page, landed = offer.by.request.url, path_of(cell.landed).rstrip("/")
        if identity(cell.landed) == identity(page) and path_of(row.request.url) != path_of(page):
            return ACTED
        if cell.failure == LEADS_HOME:
            return "" if self._is_plain_home(offer.persona, cell.reading) else ACTED
        return ACTED if f"{path_of(page)}/".startswith(f"{landed}/") else ""

    def _homes(self) -> list[Row]:
        return [offer.row for offer in self.table.roots if offer.row.is_home]

    def _is_plain_home(self, persona: str, reading: Reading) -> bool:
        """The home page announces nothing, so the link only leads nowhere."""
        homes = (home.reading_of(persona) for home in self._homes())
        return any(home and evidence(reading.texts.prose) <= evidence(home.texts.visible) for home in homes)

    def _take_links(self, row: Row, personas: Sequence[str]) -> None:
        readings = {name: reading for name in personas if (reading := row.reading_of(name))}
        self.cells.keys.compare({name: reading.links for name, reading in readings.items()})
        self.note_records(row, (link for reading in readings.values() for link in reading.links))
        for persona, reading in readings.items():
            if not reading.has_code:  # A browser would show no more of its links.
                self.table.views.known.update(link.like for link in reading.links)
            self.offer_links(persona, row, reading.links)
        self.table.answered(row, personas)


def _asked_for(request: Request) -> str:
    """Its parameters, with the values that are words."""
    pairs = ((name, value) for name, value in parts_of(request).items() if "?" in name)
    return "".join(f"{name}={value if value.isalpha() else ''}" for name, value in sorted(pairs))


def _is_beside(other: Offer, offer: Offer) -> bool:
    """Another choice of the same kind, as in a list of tenants."""
    if (other.link and other.link.like) != (offer.link and offer.link.like) or other.persona != offer.persona:
        return False
    mine, theirs = parts_of(offer.row.request), parts_of(other.row.request)
    return (
        len(mine) > 1
        and mine.keys() == theirs.keys()
        and [name for name in mine if mine[name] != theirs[name]] == list(mine)[-1:]
    )
