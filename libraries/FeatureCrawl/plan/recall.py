"""Taking a job's result from an earlier run: any with `--resume`, and with `--since` one whose pages are unchanged."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.table import Row
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import identity, route
from FeatureCrawl.plan.jobs import Found
from FeatureCrawl.plan.memory import Memory, SavedTable, digest
from FeatureCrawl.plan.planner import Planned

_IDS = ("id", "pk", "uuid", "_id", "slug", "key")


@dataclass
class Recall:
    """`earlier` is the state of the run that is named, with its `table`. A run that `resumes` trusts all of it."""

    exploration: Exploration
    earlier: Memory | None
    table: SavedTable | None
    resumes: bool
    _assets: dict[str, int] = field(default_factory=dict)

    def result_of(self, planned: Planned) -> Found | None:
        """What was red is done again, so that its test shows it."""
        found = self.earlier.get(planned.job) if self.earlier and self.table else None
        if not (found and self.earlier and self.table) or found.red:
            return None
        if self.resumes:
            return found
        is_unchanged = self.table.marks.get(self.earlier.key(planned.job)) == self.mark(planned, found)
        return replace(found, form_pages=[]) if is_unchanged else None

    def mark(self, planned: Planned, found: Found) -> str:
        """A digest of how a job's pages and calls are built now, and of their scripts and styles."""
        persona, exploration = planned.job.persona, self.exploration
        pages = [planned.row, *(exploration.page(persona, sight.url) for sight in found.sights)]
        calls = [exploration.table.row(call.request, "call") for sight in found.sights for call in sight.calls]
        shells = [exploration.page(persona, page.request.url.partition("#")[0]) for page in pages if not page.sendable]
        rows = [row for row in dict.fromkeys([*pages, *shells, *calls]) if row.sendable]
        exploration.cells.fill(
            persona, [row for row in rows if persona not in row.cells and not exploration.budget.why_never(row)]
        )
        assets = dict.fromkeys(
            url for sight in found.sights for url in sight.assets if exploration.cells.gate.site.owns(url)
        )
        self._fetch(persona, [url for url in assets if identity(url) not in self._assets])
        built = [list(_build_of(row, persona)) for row in rows]
        return digest([built, sorted(self._assets[identity(url)] for url in assets)])

    def _fetch(self, persona: str, urls: list[str]) -> None:
        answers = self.exploration.cells.line.send(persona, [Request("GET", url) for url in urls], {})
        for url, sent in zip(urls, answers, strict=True):
            self._assets[identity(url)] = zlib.crc32(sent.answer.body) if sent.answer else 0


def _build_of(row: Row, persona: str) -> Iterator[object]:
    """A script may make a link of each item in a list, so the items of a call count too."""
    cell = row.cells.get(persona)
    if cell and (reading := cell.reading):
        yield reading.status, bool(cell.failure), bool(cell.leaks), sorted(reading.build), sorted(reading.workings)
        yield sorted(map(route, reading.assets))
        items = (item for items in reading.lists.values() for item in items)
        yield sorted(item[name] for item in items for name in _IDS if name in item)
