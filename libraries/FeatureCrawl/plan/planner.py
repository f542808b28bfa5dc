"""The plan of the browser's work. It takes results in one order, so it is the same with any number of workers."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, zip_longest

from FeatureCrawl.access.budget import NOT_SEEN_YET
from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.table import Row
from FeatureCrawl.checks.records import lies_below
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.sight import Sight
from FeatureCrawl.model.urls import path_of, section_names
from FeatureCrawl.plan.jobs import CONTROLS, MENU, Found, Job
from FeatureCrawl.plan.presses import Page, Presses
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.plan.visits import Visits


@dataclass(frozen=True, eq=False)
class Planned:
    """`name` is its test's. One that is not `checked` is done, if at all, only to see what its pages offer."""

    name: str
    job: Job
    row: Row
    checked: bool


class Planner:
    """`publish` is told of each checked job, and `count` of the controls that are found."""

    def __init__(
        self,
        exploration: Exploration,
        visits: Visits,
        presses: Presses,
        scope: Scope,
        follows_links: bool,
        publish: Callable[[Planned], None],
        count_controls: Callable[..., None],
    ) -> None:
        self._exploration, self.visits, self._presses, self._scope = exploration, visits, presses, scope
        self._follows_links, self._publish, self._count = follows_links, publish, count_controls
        self._waiting: list[tuple[int, int, Planned]] = []
        self._numbers, self._repeats = count(), Counter[str]()
        self._menus_left = 0
        self._has_begun = False
        self._controls: dict[tuple[str, Row], list[str]] = {}
        self._shared: set[tuple[str, Row]] = set()

    def begin(self, sections: Mapping[str, Sequence[Section]]) -> None:
        """The menus' pages, with all personas abreast."""
        jobs = ([Job(persona, section) for section in mine] for persona, mine in sections.items())
        for job in (job for abreast in zip_longest(*jobs) for job in abreast if job):
            row = self._exploration.place(job.persona, job.section)
            if self._scope.follows(job.section.name) or job.section is self._scope.at:
                self.visits.places.setdefault((job.persona, row), job.section)
                self._add(job, row)
                self._menus_left += 1
        self._has_begun = True

    def take_home(self, persona: str, sights: Sequence[Sight]) -> None:
        """Reading the menu has seen the home page."""
        row = self._exploration.homes[persona]
        is_a_section = any(offer.row is row for offer in self._exploration.table.roots if offer.row.is_section)
        home = Section(row.request.url, name=section_names([row.request.url])[0], in_menu=False, mode="menu")
        self._exploration.take(persona, row, sights)
        self.visits.know_home(persona, row)
        if not is_a_section:
            self.visits.places[persona, row] = home
            for sight in sights[:1]:
                self._presses.add(Page(Job(persona, home), row, sight.controls))

    def plan_visits(self) -> None:
        """Links wait for the menus' pages, which open records of their own."""
        if self._follows_links and self._has_begun and not self._menus_left:
            for job, row in self.visits.for_arrivals():
                self._add(job, row)

    def next(self) -> Planned | None:
        """The job whose result is to be taken next."""
        if not self._menus_left:
            self._exploration.fill()
            self.plan_visits()
        if not self._waiting or self._waiting[0][0] == CONTROLS:
            self._plan_presses()
        if not self._waiting:
            self._exploration.fill()
            self.plan_visits()
        return heapq.heappop(self._waiting)[2] if self._waiting else None

    def needs(self, planned: Planned) -> bool:
        """Whether a job that this shard does not check must be done all the same."""
        job, row = planned.job, planned.row
        reading = row.reading_of(job.persona)
        if not self._scope.has(job):
            waiting = (offer.row.why_not == NOT_SEEN_YET for offer in row.offers.get(job.persona, ()))
            return not job.presses and (any(waiting) or self._has_records_to_see(planned))
        if not (self._scope.probes or (self._follows_links and not self._scope.is_narrowed)):
            return False
        return job.section.in_menu or not row.sendable or (reading is not None and reading.has_code)

    def take(self, planned: Planned, found: Found | None) -> None:
        job, persona = planned.job, planned.job.persona
        self._menus_left -= job.rank == MENU
        sights = found.sights if found else []
        if job.presses:
            self._presses.shared.pressed(job.keys or (), sights)
            personal = self._exploration.take(persona, planned.row, sights)
            bringing = {sight.control: False for sight in sights if sight.brings_controls}
            for again, row in self._presses.again(job, planned.row, bringing | dict.fromkeys(personal, True)):
                self._add(again, row)
            return
        if not sights and job.rank == MENU:
            self._assume(planned)
        for sight in sights:
            self._take_sight(planned, sight)

    def _take_sight(self, planned: Planned, sight: Sight) -> None:
        job, persona, section = planned.job, planned.job.persona, planned.job.section
        is_a_record = sight.url != section.url
        row = self._exploration.page(persona, sight.url) if is_a_record else planned.row
        self._exploration.take(persona, planned.row if sight.opened_from else row, [sight])
        if sight.way:
            return
        self.visits.seen.add((persona, row))
        if sight.has_pager or (sight.by_script and any(link.role == "paging" for link in sight.links)):
            self.visits.pagers.add((persona, row))
        place = self._as_a_record(section, row) if is_a_record else replace(section, mode=sight.mode)
        self.visits.places[persona, row] = place
        if is_a_record or job.rank == MENU:
            self.visits.opens(persona, row, place)
        self._controls[persona, row] = [control.key for control in sight.controls]
        self._exploration.patterns.share(persona, row, self._controls[persona, row])
        if not (sight.opened_from or section.said) and self._scope.has(job):
            self._presses.add(Page(replace(job, section=place), row, sight.controls))

    def _as_a_record(self, section: Section, row: Row) -> Section:
        """One that belongs to another list is known by its own route."""
        record = Section(row.request.url, name=section.name, in_menu=False, linked=True, mode="edit")
        if lies_below(record.url, path_of(section.url).rstrip("/")):
            return record
        return replace(record, name=self._exploration.routes.name(row.request), mode="area")

    def _assume(self, planned: Planned) -> None:
        """Another shard has opened this section, and its first record."""
        persona, section = planned.job.persona, planned.job.section
        record = self._first_record(planned)
        self.visits.places[persona, planned.row] = replace(section, mode="list" if record else "area")
        self.visits.opens(persona, planned.row, section)
        if record:
            self.visits.opens(persona, record, self._as_a_record(section, record))

    def _first_record(self, planned: Planned) -> Row | None:
        offers = planned.row.offers.get(planned.job.persona, ()) if planned.job.section.in_menu else ()
        records = [offer.row for offer in offers if offer.leads and offer.link and offer.link.role == "record"]
        below = (row for row in records if lies_below(row.request.url, path_of(planned.job.section.url).rstrip("/")))
        return next(below, records[0] if records else None)

    def _has_records_to_see(self, planned: Planned) -> bool:
        record = self._first_record(planned) if planned.job.rank == MENU else None
        offers = record.offers.get(planned.job.persona, ()) if record else ()
        return any(offer.row.why_not == NOT_SEEN_YET for offer in offers)

    def _plan_presses(self) -> None:
        for page, job, countables in self._presses.plan():
            self._count_controls(page, countables)
            if job and self._scope.has(job):
                self._add(replace(job, way=self._scope.way, keys=None, idle=()) if self._scope.way else job, page.row)
        for (persona, row), twin in self.visits.copies.items():
            if (persona, row) not in self._shared and twin in self._controls:
                self._shared.add((persona, row))
                self._exploration.patterns.share(persona, row, ["", *self._controls[twin]])

    def count_what_is_left(self) -> None:
        for page, countables in self._presses.unplanned():
            self._count_controls(page, countables)

    def _count_controls(self, page: Page, countables: Sequence[Countable]) -> None:
        if self._scope.checks(replace(page.job, rank=CONTROLS)) and self._scope.has(page.job):
            self._count(*countables)

    def _add(self, job: Job, row: Row) -> None:
        self._repeats[job.title] += 1
        name = job.title if self._repeats[job.title] == 1 else f"{job.title} ({self._repeats[job.title]})"
        planned = Planned(name, job, row, self._scope.checks(job) and self._scope.has(job))
        self._presses.shared.planned(job.keys or ())
        heapq.heappush(self._waiting, (job.rank, next(self._numbers), planned))
        if planned.checked:
            self._publish(planned)

    def waiting(self) -> Iterator[Planned]:
        return (planned for _, _, planned in sorted(self._waiting))
