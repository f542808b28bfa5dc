"""The table: a row for each request, a cell for each persona, and who is offered what by which answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from FeatureCrawl.access.views import Views
from FeatureCrawl.model.observation import Fault, Request, Texts
from FeatureCrawl.model.parts import key_of
from FeatureCrawl.model.reading import Link, Reading, Role
from FeatureCrawl.model.sight import KEY

Source = Literal["link", "call", "named", "listed", "made"]
"""Where a row came from. A `named` one is in the config or was saved, and a `made` one is put together from others."""


@dataclass(eq=False)
class Cell:
    """What a persona got, after the redirects that were followed. With no `reading`, `doubt` says why.

    `landed` is where the last redirect points, and `in_redirect` what the first one's body held.
    """

    sent: Request
    reading: Reading | None = None
    doubt: str = ""
    landed: str = ""
    in_redirect: Texts = field(default_factory=Texts)
    leaks: Sequence[Fault] = ()
    failure: str = ""
    """Why this is not what the request asks for, or ""."""
    changed: str = ""
    """How the request changed the persona's login, which has been put back."""

    @property
    def is_served(self) -> bool:
        return self.reading is not None and not self.failure


@dataclass(eq=False)
class Row:
    """`section` is the menu's section that first led to it, and `first` the offer that did.

    A row with no address of its own is never `sendable`: only a browser can go there. `why_not` says why any other
    is not sent. `control` is the row whose answer a made one is compared with, and `about` the record whose
    value it was given.
    """

    request: Request
    key: str
    source: Source
    sendable: bool = True
    section: str = ""
    is_section: bool = False
    is_home: bool = False
    is_entry: bool = False
    is_named: bool = False
    is_own: bool = False
    depth: int = 0
    first: "Offer | None" = None
    why_not: str = ""
    is_sent: bool = False
    is_variant: bool = False
    narrows: bool = False
    is_sorted: bool = False
    is_about_their_own: bool = False
    by_script: bool = False
    drawn_on: set["Row | None"] = field(default_factory=set)
    control: "Row | None" = None
    about: "Row | None" = None
    cells: dict[str, Cell] = field(default_factory=dict)
    offered_to: set[str] = field(default_factory=set)
    wanted_by: list["Offer"] = field(default_factory=list)
    offers: dict[str, list["Offer"]] = field(default_factory=dict)

    @property
    def role(self) -> Role:
        return self.first.role if self.first else ""

    def serves(self, persona: str) -> bool:
        return not self.sendable or (persona in self.cells and self.cells[persona].is_served)

    def reading_of(self, persona: str) -> Reading | None:
        return self.cells[persona].reading if persona in self.cells and self.cells[persona].is_served else None


@dataclass(eq=False)
class Offer:
    """`row` as `by` offers it to `persona`: by a `link`, or by a call that is `drawn`, after the presses of `way`.

    One that is `inferred` was seen on another page of that route. `texts` are those of the list's row that it opens.
    """

    persona: str
    row: Row
    by: Row | None = None
    link: Link | None = None
    drawn: bool = False
    way: tuple[str, ...] = ()
    inferred: bool = False
    texts: tuple[str, ...] = ()
    leads: bool = False
    by_script: bool = False

    @property
    def role(self) -> Role:
        return self.link.role if self.link else ""


class Table:
    """`personas` come with the narrowest first. `arrivals` grows by each cell that a persona is offered and has.

    A row is `late` if it was sent without someone who is offered it now.
    """

    def __init__(self, personas: Sequence[str], views: Views) -> None:
        self.personas, self.views = list(personas), views
        self.rows: dict[str, Row] = {}
        self.roots: list[Offer] = []
        self.wanted: dict[Row, None] = {}
        self.late: dict[Row, None] = {}
        self.arrivals: list[tuple[str, Row]] = []
        self._hidden: list[Offer] = []

    def row(self, request: Request, source: Source) -> Row:
        if (key := key_of(request)) not in self.rows:
            self.rows[key] = Row(request, key, source, sendable="#" not in key.split(" ")[1])
        elif KEY in request.url and not self.rows[key].is_sent:
            self.rows[key].request = request
        return self.rows[key]

    def made_for(self, persona: str, request: Request) -> Row | None:
        """A row that asks a question of one persona. None if a page or a list has that request, which then decides."""
        if (known := self.rows.get(key := key_of(request))) and not known.about:
            return None
        own_key = f"{key} for {persona}"
        return self.rows.setdefault(own_key, Row(request, own_key, "made"))

    def add(self, offer: Offer) -> None:
        if offer.drawn:
            offer.row.drawn_on.add(offer.by)
        if offer.by is None:
            self.roots.append(offer)
        else:
            offer.by.offers.setdefault(offer.persona, []).append(offer)
        if offer.by is None or (offer.persona in offer.by.offered_to and offer.by.serves(offer.persona)):
            self._follow([offer])

    def answered(self, row: Row, personas: Sequence[str]) -> None:
        """Their cells have come, and with them what they offer."""
        for persona in (name for name in personas if name in row.offered_to):
            self._follow(self._arrive(persona, row))

    def look_again(self) -> None:
        """The browser has shown links that seemed hidden."""
        hidden, self._hidden = self._hidden, []
        self._follow(hidden)

    def hidden(self) -> list[Offer]:
        return self._hidden

    def counts(self, offer: Offer) -> bool:
        """To be offered is to be shown."""
        page = offer.by.key if offer.by else ""
        return offer.link is None or offer.by_script or self.views.shows(offer.persona, page, offer.link)

    def led_to(self, persona: str) -> set[Row]:
        """The rows that the persona's own pages lead to, by all that is known now."""
        found: set[Row] = set()
        waiting = [offer for offer in self.roots if offer.persona == persona]
        for offer in waiting:
            if offer.row not in found and self.counts(offer):
                found.add(offer.row)
                waiting += offer.row.offers.get(persona, []) if offer.row.serves(persona) else []
        return found

    def calls_of(self, row: Row, persona: str) -> list[Row]:
        """The calls whose data a page draws as it loads."""
        offers = row.offers.get(persona, ())
        return list(
            {offer.row: None for offer in offers if row in offer.row.drawn_on and not (offer.way or offer.link)}
        )

    def served(self, row: Row) -> Iterator[tuple[str, Reading]]:
        """Those who are offered it and served, the widest first, with what each got."""
        for persona in reversed(self.personas):
            if (persona in row.offered_to or not row.offered_to) and (reading := row.reading_of(persona)):
                yield persona, reading

    def _follow(self, offers: list[Offer]) -> None:
        waiting = list(offers)
        for offer in waiting:
            row = offer.row
            if not self.counts(offer):
                self._hidden.append(offer)
                continue
            if row.first is None:
                row.first = offer
                row.section = row.section or (offer.by.section if offer.by else "")
            if not any(_is_like(offer, earlier) for earlier in row.wanted_by):
                row.wanted_by.append(offer)
                self.wanted |= {} if row.is_sent else {row: None}
            if offer.persona not in row.offered_to:
                row.offered_to.add(offer.persona)
                waiting += self._arrive(offer.persona, row) if row.is_sent else []

    def _arrive(self, persona: str, row: Row) -> list[Offer]:
        if row.sendable and persona not in row.cells:
            self.late |= {} if row.is_sorted else {row: None}
            return []
        self.arrivals.append((persona, row))
        return row.offers.get(persona, []) if row.serves(persona) else []


def _is_like(offer: Offer, other: Offer) -> bool:
    """Whether it gives no further reason to send its row."""
    links = [each.link and (each.link.like, each.link.role, each.link.label) for each in (offer, other)]
    return links[0] == links[1] and offer.persona == other.persona
