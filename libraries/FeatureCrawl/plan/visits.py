"""Which pages a browser opens: each that is built in a new way, and each whose answer was not as it should be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from FeatureCrawl.access.likeness import is_same_page
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.checks.records import lies_below
from FeatureCrawl.discovery.choice import control_name
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.reading import Link, Reading
from FeatureCrawl.model.urls import address, path_of
from FeatureCrawl.plan.jobs import CONTROLS, LINKS, Job

_NOT_ASKED_RIGHTLY = (400, 405, 406, 415, 422)
_NAMES_A_FILE = re.compile(r"\b(?:csv|tsv|xlsx?|ods|pdf|ics|rss|atom)\b|export.*\?", re.I)


class Visits:
    """`most` is how many pages of one route a persona opens. `places` holds the section of each page that is opened.

    `copies` holds each persona and page whose answer is built like one that is opened, with that one.
    """

    def __init__(self, table: Table, routes: Routes, walkers: Sequence[str], most: int, by_shape: bool) -> None:
        self._table, self._routes, self.walkers, self._most, self._by_shape = table, routes, walkers, most, by_shape
        self.places: dict[tuple[str, Row], Section] = {}
        self.copies: dict[tuple[str, Row], tuple[str, Row]] = {}
        self.seen: set[tuple[str, Row]] = set()
        self.pagers: set[tuple[str, Row]] = set()
        """The lists whose further pages only a browser can turn to."""
        self._opened: dict[str, list[tuple[str, Row, frozenset[str]]]] = defaultdict(list)
        self._links: set[str] = set()
        self._once: Counter[object] = Counter()
        self._homes: dict[str, Reading | None] = {}
        self._taken = 0

    def know_home(self, persona: str, row: Row) -> None:
        self._homes[persona] = row.reading_of(persona)
        self._links |= self._kinds_of_link(persona, row)
        self.seen.add((persona, row))

    def opens(self, persona: str, row: Row, section: Section) -> None:
        self.places.setdefault((persona, row), section)
        self._opened[self._routes.name(row.request)].append((persona, row, self._marks(persona, row)))
        self._links |= self._kinds_of_link(persona, row)

    def is_drawn_by_script(self, persona: str, row: Row) -> bool:
        reading, home = row.reading_of(persona), self._homes.get(persona) or next(iter(self._homes.values()), None)
        is_a_shell = bool(reading and home and reading.has_code and not row.is_home and is_same_page(reading, home))
        like = (other for _, other, _ in self._opened[self._routes.name(row.request)] if other.by_script)
        return not row.sendable or row.by_script or is_a_shell or (reading is not None and any(like))

    def for_arrivals(self) -> Iterator[tuple[Job, Row]]:
        """The work for the cells that have come since the last call, with the narrowest persona's first."""
        arrivals, self._taken = self._table.arrivals[self._taken :], len(self._table.arrivals)
        order = {persona: number for number, persona in enumerate(self._table.personas)}
        for persona, row in sorted(arrivals, key=lambda arrival: order[arrival[0]]):
            offers = [offer for offer in row.wanted_by if offer.persona == persona and offer.by]
            if not offers or (persona, row) in self.places or row.why_not or row.is_home:
                continue
            offer = row.first if row.first in offers else offers[0]
            assert offer
            if offer.link and self._wants_a_visit(offer, offer.link):
                section = self._section_of(offer, offer.link)
                self.opens(persona, row, section)
                share = self._routes.name(row.request) if section.name not in (row.section, "") else section.name
                yield Job(persona, section, LINKS, share=share, own=row.is_own), row
            elif not offer.link and (job := self._confirming(offer)):
                assert offer.by
                yield job, offer.by

    def _wants_a_visit(self, offer: Offer, link: Link) -> bool:
        persona, row = offer.persona, offer.row
        cell, route = row.cells.get(persona), self._routes.name(row.request)
        asked = _asked(offer) if row.is_variant else ""
        if cell and (cell.leaks or not cell.is_served):
            is_turned_away = cell.reading and cell.reading.status < 500
            is_foreign = link.leads and is_turned_away and self._serves_others(offer, route)
            is_a_wrong_guess = offer.inferred and (offer.way or is_turned_away)
            wants_its_script = link.scripted and cell.reading and cell.reading.status in _NOT_ASKED_RIGHTLY
            return (
                persona in self.walkers
                and not (link.embedded or is_foreign or is_a_wrong_guess or wants_its_script)
                and self._first(persona, route, asked, bool(cell.leaks))
            )
        if cell and cell.reading and (cell.reading.kind != "page" or cell.reading.location):
            return False
        if offer.role == "sorting" and (offer.way or not cell):
            return False
        row.by_script = self.is_drawn_by_script(persona, row)
        if persona not in self.walkers and not row.by_script:
            return False
        marks, opened = self._marks(persona, row, link), self._opened[route]
        if (row.is_variant or (row.narrows and opened)) and offer.by and not row.by_script:
            news = marks - self._marks(persona, offer.by).union(*(known for _, _, known in opened))
            return any(not mark.startswith("trait") for mark in news) and self._first(route, asked)
        if row.is_variant and asked:
            return self._first(route, asked)
        mine = [known for who, _, known in opened if who == persona]
        if len(mine) >= self._most:
            return False
        if (mine and not self._by_shape) or self._kinds_of_link(persona, row) - self._links:
            return True
        twins = [(who, page) for who, page, known in opened if _without_traits(known) == _without_traits(marks)]
        if twins and not row.by_script:
            self.copies[persona, row] = twins[0]
        if mine or (twins and not row.by_script):
            return bool(marks - frozenset[str]().union(*(known for _, _, known in opened)))
        return True

    def _serves_others(self, offer: Offer, route: str) -> bool:
        """Then the list holds a record that is not theirs, which the judge of reads reports."""
        assert offer.by
        siblings = (other.row for other in offer.by.offers[offer.persona] if other.leads and other.row.is_sent)
        return any(row.serves(offer.persona) and self._routes.name(row.request) == route for row in siblings)

    def _marks(self, persona: str, row: Row, link: Link | None = None) -> frozenset[str]:
        """What a browser would find to check in it, beyond the frame."""
        reading, home = row.reading_of(persona), self._homes.get(persona)
        workings = reading.workings - (home.workings if home else frozenset()) if reading else frozenset()
        workings = frozenset(mark for mark in workings if not mark.startswith("link"))
        link = link or next((offer.link for offer in row.wanted_by if offer.leads and offer.persona == persona), None)
        return workings | {f"trait {trait}" for trait in (link.traits if link else ())}

    def _kinds_of_link(self, persona: str, row: Row) -> set[str]:
        """Only a browser can tell whether links of a new kind show, and whether a script completes them."""
        reading = row.reading_of(persona)
        return {mark for mark in reading.workings if mark.startswith("link")} if reading else set()

    def _first(self, *key: object) -> bool:
        self._once[key] += 1
        return self._once[key] == 1

    def _section_of(self, offer: Offer, link: Link) -> Section:
        assert offer.by
        row, page = offer.row, self.places.get((offer.persona, offer.by))
        url, route = link.url, self._routes.name(row.request)
        on = offer.by.request.url
        found = Section(url, (), route, "" if "{" in route else link.label, in_menu=False, linked=True, offered_on=on)
        if not page or page.said:
            return found
        mode = page.mode or "area"
        if offer.way and offer.role == "sorting":
            return replace(found, name=page.name, mode=">".join([mode, *offer.way]), said=link.label)
        if row.is_variant and (asked := _asked(offer)):
            return replace(found, name=page.name, mode=f"{mode}>{control_name(asked)}", said=f"follow '{link.label}'")
        if link.row < 0 and (link.download or _NAMES_A_FILE.search(address(url))):
            return replace(
                found, name=page.name, mode=f"{mode}>{control_name(link.label)}", said=f"follow '{link.label}'"
            )
        if page.in_menu and link.leads and lies_below(url, path_of(on).rstrip("/")):
            return replace(found, name=page.name, mode="edit")
        return found

    def _confirming(self, offer: Offer) -> Job | None:
        """A call that was only inferred for this persona has failed. A browser shows whether their page makes it."""
        cell, page = offer.row.cells.get(offer.persona), offer.by
        if not (offer.inferred and cell and page) or (cell.is_served and not cell.leaks) or page.source == "call":
            return None
        route = self._routes.name(page.request)
        if offer.texts or offer.persona not in self.walkers or not self._first(offer.persona, route, offer.way):
            return None
        like = (place for (_, row), place in self.places.items() if self._routes.name(row.request) == route)
        section = self.places.get((offer.persona, page)) or replace(next(like), url=page.request.url, in_menu=False)
        return Job(offer.persona, section, CONTROLS if offer.way else LINKS, way=offer.way, own=True)


def _asked(offer: Offer) -> str:
    """The parameters in which a link differs from its page, if that is all."""
    assert offer.by
    if path_of(offer.row.request.url) != path_of(offer.by.request.url):
        return ""
    changed = parts_of(offer.row.request).items() - parts_of(offer.by.request).items()
    return "?" + "&".join(sorted({name.lstrip("#?") for name, _ in changed}))


def _without_traits(marks: frozenset[str]) -> set[str]:
    return {mark for mark in marks if not mark.startswith("trait")}
