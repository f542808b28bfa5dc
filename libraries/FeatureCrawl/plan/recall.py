"""Taking a job's result from an earlier run: any with `--resume`, and with `--since` one whose pages are unchanged."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.table import Cell, Row
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import key_of
from FeatureCrawl.model.reading import Link, Reading
from FeatureCrawl.model.redaction import MASK, redact_url
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import identity
from FeatureCrawl.plan.jobs import Found
from FeatureCrawl.plan.memory import Memory, SavedTable, digest
from FeatureCrawl.plan.planner import Planned

_IDS = ("id", "pk", "uuid", "_id", "slug", "key")


@dataclass
class Recall:
    """`table` is that of the run that is named, and `earlier` its state, if it had this run's settings."""

    exploration: Exploration
    earlier: Memory | None
    table: SavedTable | None
    resumes: bool
    _changed: set[tuple[str, str]] = field(default_factory=set)
    """Each persona and page whose controls must be pressed again."""
    _assets: dict[str, int] = field(default_factory=dict)
    _cells: dict[tuple[str, str], Cell | None] = field(default_factory=dict)

    def result_of(self, planned: Planned) -> Found | None:
        """What was red is done again, so that its test shows it."""
        if not (self.earlier and self.table):
            return None
        found = self.earlier.get(key := self.earlier.key(planned.job, planned.checked))
        persona, url = planned.job.persona, planned.job.section.url
        sights = found.sights if found else []
        for sight in sights:
            self.exploration.cells.line.key_sources |= sight.key_sources
        if self.resumes:
            holds = found and not found.red and self._has_the_keys(persona, found)
            return self._unmasked(persona, found) if found and holds else None
        if planned.job.presses and (persona, url) in self._changed:
            return None
        if found and key in self.table.marks and self.table.marks[key] == self.mark(planned, found):
            return None if found.red else self._unmasked(persona, found)
        if not planned.job.presses:
            self._changed |= {(persona, each) for each in (url, *(sight.url for sight in sights))}
        return None

    def mark(self, planned: Planned, found: Found) -> str:
        """A digest of how a job's pages and calls are built now, and of their scripts and styles. "" is no answer."""
        persona = planned.job.persona
        pages = [self._page(persona, url) for url in (planned.job.section.url, *(sight.url for sight in found.sights))]
        calls = [call.request for sight in found.sights for call in sight.calls]
        cells = self._cells_of(persona, [*pages, *calls], planned.row)
        readings = [cell.reading for cell in cells if cell and cell.reading]
        assets = self._assets_of(found, readings)
        if any(cell and not cell.reading for cell in cells) or any(MASK in url for url in assets):
            return ""
        self._fetch(persona, [url for url in assets if url not in self._assets])
        built = [list(_build_of(cell)) for cell in cells if cell]
        return digest([built, list(_links_in(found, readings)), sorted({self._assets[url] for url in assets})])

    def _page(self, persona: str, url: str) -> Request:
        return self.exploration.cells.keys.without_keys(persona, Link(url.partition("#")[0]))

    def _unmasked(self, persona: str, found: Found) -> Found | None:
        """A link that was kept without its key is taken from the page as it is now, or the page is opened again."""
        sights = []
        for sight in found.sights:
            masked = {link.url for link in sight.links if MASK in link.url}
            cell = self._cells_of(persona, [self._page(persona, sight.url)])[0] if masked else None
            written = {link.url for link in cell.reading.links} if cell and cell.reading else set()
            whole = {mask: [url for url in written if redact_url(url) == mask] for mask in masked}
            if any(len(urls) != 1 for urls in whole.values()):
                return None
            links = [replace(link, url=whole[link.url][0]) if link.url in whole else link for link in sight.links]
            sights.append(replace(sight, links=links))
        return replace(found, sights=sights)

    def _has_the_keys(self, persona: str, found: Found) -> bool:
        """No key is kept. Where only the page's own script knows it, the page must be opened again."""
        requests = [call.request for sight in found.sights for call in sight.calls]
        with_keys = [each for each in requests if KEY in " ".join([each.url, each.body, *each.headers.values()])]
        return all(not cell or cell.is_served for cell in self._cells_of(persona, with_keys))

    def _cells_of(self, persona: str, requests: Iterable[Request], page: Row | None = None) -> list[Cell | None]:
        """What the table lacks is asked for beside it: the earlier run's requests may be no part of this one.

        If the login then remembers a filter for their `page`, that is put back.
        """
        by_key, unknown = {key_of(request): request for request in requests}, []
        for key, request in by_key.items():
            if (row := self.exploration.table.rows.get(key)) and persona in row.cells:
                self._cells[persona, key] = row.cells[persona]
            elif (persona, key) not in self._cells:
                unknown.append(Row(request, key, "named"))
        self.exploration.cells.fill(persona, [row for row in unknown if not self.exploration.budget.why_never(row)])
        may_filter = page and page.reading_of(persona) and any("?" in row.request.url for row in unknown if row.cells)
        if page and may_filter and self.exploration.cells.has_changed(persona, page):
            self.exploration.cells.line.forget(persona)
        self._cells |= {(persona, row.key): row.cells.get(persona) for row in unknown}
        return [self._cells[persona, key] for key in by_key]

    def _assets_of(self, found: Found, readings: list[Reading]) -> list[str]:
        """Those that were loaded then, and those that the markup names now. It may say what a masked one is."""
        named = {redact_url(url): url for reading in readings for url in reading.assets}
        loaded = (named.get(url, url) for sight in found.sights for url in sight.assets)
        return [url for url in dict.fromkeys([*named.values(), *loaded]) if self.exploration.cells.gate.site.owns(url)]

    def _fetch(self, persona: str, urls: list[str]) -> None:
        answers = self.exploration.cells.line.send(persona, [Request("GET", url) for url in urls], {})
        for url, sent in zip(urls, answers, strict=True):
            answer = sent.answer
            self._assets[url] = 0 if not answer else zlib.crc32(answer.body) if answer.status < 300 else answer.status


def _build_of(cell: Cell) -> Iterator[object]:
    """A script may make a link of each item in a list, so the items of a call count too."""
    if reading := cell.reading:
        yield reading.status, bool(cell.failure), bool(cell.leaks), sorted(reading.build), sorted(reading.workings)
        items = (item for items in reading.lists.values() for item in items)
        yield sorted(item[name] for item in items for name in _IDS if name in item)


def _links_in(found: Found, readings: list[Reading]) -> Iterator[tuple[bool, bool]]:
    """A link that the browser saw then says that it is offered. Whether the answers hold its address, and its label."""
    addresses = {identity(link.url) for reading in readings for link in reading.links}
    texts = frozenset[str]().union(*(reading.texts.visible for reading in readings))
    for link in (link for sight in found.sights for link in sight.links):
        yield identity(link.url) in addresses, link.label in texts
