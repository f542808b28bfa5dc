"""What a row's answer teaches, beside those of its page and its siblings: which parts name records or choose pages."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from FeatureCrawl.access.likeness import built_alike
from FeatureCrawl.access.routes import Position, Routes, is_distinctive
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import has_id, path_of

_FIRST_PARAMETERS = 2
_SIBLINGS_COMPARED = 3
_VALUES_COMPARED = 8
_WORD = re.compile(r"[^\W\d][^\d,: ]*")
Pair = tuple[Reading, Reading]


@dataclass
class Lessons:
    """`frame` is what every page is built of."""

    table: Table
    routes: Routes
    frame: frozenset[str] = frozenset()
    _asked: dict[Position, list[Row]] = field(default_factory=lambda: defaultdict(list))
    _filters: set[Position] = field(default_factory=set)
    _columns: dict[object, list[Offer]] = field(default_factory=lambda: defaultdict(list))

    def learn_from(self, row: Row) -> None:
        page = row.first.by if row.first and row.first.link else None
        if page and row.is_variant and row.role not in ("paging", "sorting") and self._is_another_page(row, page):
            row.is_variant = row.narrows = False
        elif page and not row.is_section and self._is_its_page_again(row, page):
            row.is_variant = True
        for offer in row.wanted_by:
            if offer.by and offer.link and offer.link.row >= 0 and not (row.is_section or row.is_variant):
                column = self._columns[offer.by, offer.persona, offer.link.like, path_of(row.request.url).count("/")]
                for sibling in column[-_SIBLINGS_COMPARED:]:
                    is_of_another_row = sibling.row is not row and sibling.link and sibling.link.row != offer.link.row
                    if is_of_another_row and self._are_records(offer, sibling):
                        self.routes.learn_records([sibling.row.request, row.request])
                column.append(offer)
        records = self.routes.records_in(row.request)
        asked = [part for part in parts_of(row.request) if part.startswith("?")]
        for part in asked[:_FIRST_PARAMETERS]:
            if "$" not in part and part not in records and row.source != "made":
                self._learn_selector(row, part)

    def learn_frame(self) -> None:
        """From the home pages and those of the menus."""
        builds = [reading.build for offer in self.table.roots if (reading := offer.row.reading_of(offer.persona))]
        if len(builds) > 1 and not self.frame:
            kinds = frozenset[str]().union(*builds)
            self.frame = frozenset(
                kind for kind in kinds if sum(kind in build for build in builds) >= 0.9 * len(builds)
            )

    def _is_another_page(self, row: Row, page: Row) -> bool:
        """Of a page that a script draws, only the link's place can tell."""
        if page.by_script or not page.sendable:
            return row.role == "record"
        pair = self._pair(row, page)
        return pair is not None and self._are_built_otherwise(*pair)

    def _is_its_page_again(self, row: Row, page: Row) -> bool:
        """A parameter may only look as if it chose the page."""
        asks = path_of(row.request.url) == path_of(page.request.url) and self.routes.filters_in(row.request)
        pair = self._pair(row, page) if asks and not page.by_script else None
        return pair is not None and pair[0].title == pair[1].title and not self._are_built_otherwise(*pair)

    def _are_records(self, offer: Offer, sibling: Offer) -> bool:
        """Their answers are built alike, and each has a text of its own row that the other lacks."""
        only_the_place_tells = not offer.row.sendable or (_only_crashes(offer.row) and _only_crashes(sibling.row))
        if offer.by and (offer.by.by_script or only_the_place_tells):
            return offer.role == "record"
        pair = self._pair(offer.row, sibling.row)
        if not (pair and built_alike(*pair, self.frame)):
            return False
        if offer.role != "record" and not _pages_below(offer.row, pair[0]) & _pages_below(sibling.row, pair[1]):
            return False  # A bare list of words is one of pages.
        differing = parts_of(offer.row.request).items() ^ parts_of(sibling.row.request).items()
        if offer.role == "record" and all(is_distinctive(value) and value.isalnum() for _, value in differing):
            return True
        return _is_about(offer, *pair) and _is_about(sibling, *reversed(pair))

    def _learn_selector(self, row: Row, part: str) -> None:
        """A parameter chooses the page if another word in it gives another page, and all else is the same."""
        position, parts = self.routes.position(row.request, part), parts_of(row.request)
        for offer in (offer for offer in row.wanted_by if offer.by and offer.role in ("paging", "sorting")):
            if offer.by and parts_of(offer.by.request).get(part) != parts[part]:
                self._filters.add(position)
        is_sent_on = any(cell.landed for cell in row.cells.values() if cell.is_served)
        if position in self._filters or is_sent_on or not _WORD.fullmatch(parts[part]):
            return
        for other in self._asked[position][-_VALUES_COMPARED:]:
            differing = {name for name, _ in parts.items() ^ parts_of(other.request).items()}
            pair = self._pair(row, other) if differing == {part} else None
            if pair and (pair[0].title != pair[1].title or self._are_built_otherwise(*pair)):
                self.routes.learn_selector(position)
        self._asked[position].append(row)

    def _are_built_otherwise(self, first: Reading, second: Reading) -> bool:
        """A filter may leave a list empty."""
        nested = first.build <= second.build or second.build <= first.build
        return not (built_alike(first, second, self.frame) or (nested and first.title == second.title))

    def _pair(self, row: Row, other: Row) -> Pair | None:
        """What one persona gets for both, or else what their owners get."""
        for persona in reversed(self.table.personas):
            if (mine := row.reading_of(persona)) and (theirs := other.reading_of(persona)):
                return mine, theirs
        owners = [next(self.table.served(each), None) for each in (row, other)]
        return (owners[0][1], owners[1][1]) if owners[0] and owners[1] else None


def _only_crashes(row: Row) -> bool:
    statuses = [cell.reading.status for cell in row.cells.values() if cell.reading]
    return any(status >= 500 for status in statuses) and not any(cell.is_served for cell in row.cells.values())


def _is_about(offer: Offer, answer: Reading, of_the_sibling: Reading) -> bool:
    """A sibling's page may name it in a side bar, but not in its title."""
    own = "\n".join([*(answer.texts.visible - of_the_sibling.texts.visible), answer.title]).casefold()
    shared = of_the_sibling.title.casefold()
    texts = (text.casefold() for text in offer.texts)
    return answer.kind == "file" or any(has_words(own, text) and not has_words(shared, text) for text in texts)


def _pages_below(page: Row, reading: Reading) -> set[str]:
    """None for a page whose own records lie directly below it: that is a list."""
    here = f"{path_of(page.request.url)}/"
    below = {path_of(link.url).removeprefix(here): link for link in reading.links if path_of(link.url).startswith(here)}
    lists = any(link.leads and has_id(f"/{path.partition('/')[0]}") for path, link in below.items())
    return set() if lists else set(below)
