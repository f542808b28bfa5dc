"""Filling the table: sending the rows that are wanted as everyone, and taking in the links that come back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.budget import LIKE_OTHERS, NARROWED, NOT_SEEN_YET, Budget
from FeatureCrawl.access.cells import LEADS_HOME, Cells
from FeatureCrawl.access.likeness import built_alike, evidence
from FeatureCrawl.access.routes import Routes, Spot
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
    """Without `probes`, a row is sent only as those who are offered it. `forbid` tells the gate of a harmful address.

    `frame` is what every page is built of.
    """

    table: Table
    routes: Routes
    budget: Budget
    cells: Cells
    probes: bool
    forbid: Callable[[str, str], None]
    frame: frozenset[str] = frozenset()
    _waiting: dict[Row, None] = field(default_factory=dict)
    _harmless: set[object] = field(default_factory=set)
    _of_records: set[tuple[str, str]] = field(default_factory=set)
    _acting: dict[object, str] = field(default_factory=dict)
    _asked: dict[Spot, list[tuple[str, Row]]] = field(default_factory=lambda: defaultdict(list))
    _columns: dict[tuple[str, str], dict[Row, None]] = field(default_factory=lambda: defaultdict(dict))

    def step(self) -> None:
        """Send what is wanted now."""
        wanted, self.table.wanted = [row for row in self.table.wanted if not row.is_sent], {}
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
        for row in rows:
            row.is_sent = True
            self._learn_route(row)
        for row in rows:
            self._take_links(row, self.table.personas)
        self._fill_late()

    def try_again(self, reason: str) -> None:
        """What kept rows back for this reason may no longer hold."""
        again = [row for row in self._waiting if row.why_not == reason and not row.is_sent]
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
        personas = self.table.personas
        for persona in personas:
            self._fill(persona, [row for row in rows if persona in row.offered_to or not row.offered_to])
        controlled = [row for row in rows if self.probes and any(self.table.served(row))]
        for persona in personas:
            self._fill(persona, controlled)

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

    def _learn_route(self, row: Row) -> None:
        for offer in row.wanted_by:
            if offer.by and offer.link and offer.link.row >= 0 and not row.is_section:
                column = self._columns[
                    self.routes.name(offer.by.request), f"{offer.link.like} {path_of(row.request.url).count('/')}"
                ]
                self._learn_from_siblings(row, offer.link, list(column)[-3:])
                column[row] = None
        records = self.routes.records_in(row.request)
        for name, value in parts_of(row.request).items():
            if name.startswith("?") and "$" not in name and name not in records and row.source != "made":
                self._learn_from_values(row, name, value)

    def _learn_from_siblings(self, row: Row, link: Link, siblings: Sequence[Row]) -> None:
        for sibling in (sibling for sibling in siblings if sibling is not row):
            pair = self._pair(row, sibling)
            alike = built_alike(*pair, self.frame) if pair else not (row.sendable or sibling.sendable)
            if alike and (link.role == "record" or (pair and self._have_like_pages(row, sibling, *pair))):
                self.routes.learn_records([sibling.request, row.request])
                self.try_again(NOT_KNOWN_TO_READ)

    def _have_like_pages(self, row: Row, sibling: Row, mine: Reading, theirs: Reading) -> bool:
        """Each links to the same pages below itself. A bare list of words is otherwise one of pages, not records."""

        def below(page: Row, reading: Reading) -> set[str]:
            here = f"{path_of(page.request.url)}/"
            return {
                path_of(link.url).removeprefix(here) for link in reading.links if path_of(link.url).startswith(here)
            }

        return bool(below(row, mine) & below(sibling, theirs))

    def _learn_from_values(self, row: Row, name: str, value: str) -> None:
        """A parameter chooses the page if another value gives another page, and all else is the same."""
        spot = self.routes.spot(row.request, name)
        rest = {part: text for part, text in parts_of(row.request).items() if part != name}
        for other_value, other in self._asked[spot][-8:]:
            same_rest = rest == {part: text for part, text in parts_of(other.request).items() if part != name}
            if other_value != value and same_rest and (pair := self._pair(row, other)):
                is_word = not any(character.isdigit() for character in value + other_value)
                is_filter = {offer.link.role for offer in row.wanted_by if offer.link} & {"paging", "sorting"}
                if (
                    is_word
                    and not is_filter
                    and _are_other_pages(*pair, self.frame)
                    and self.routes.learn_selector(spot)
                ):
                    self.try_again(LIKE_OTHERS)
        self._asked[spot].append((value, row))

    def _pair(self, row: Row, other: Row) -> tuple[Reading, Reading] | None:
        """What one persona gets for both, or else what their owners get."""
        for persona in reversed(self.table.personas):
            if (mine := row.reading_of(persona)) and (theirs := other.reading_of(persona)):
                return mine, theirs
        owners = [next(self.table.served(each), None) for each in (row, other)]
        return (owners[0][1], owners[1][1]) if owners[0] and owners[1] else None


def _are_other_pages(first: Reading, second: Reading, frame: frozenset[str]) -> bool:
    """A filter leaves the title as it is, although it may leave the list empty."""
    if first.kind != "page":
        return bool(first.build and second.build) and not built_alike(first, second, frame)
    nested = first.build <= second.build or second.build <= first.build
    return first.title != second.title or not (nested or built_alike(first, second, frame))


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
