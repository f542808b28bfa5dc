"""Which controls are pressed: each once for each way that a page is built, as the narrowest persona who has it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Row
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.sight import SeenControl
from FeatureCrawl.plan.jobs import CONTROLS, Job
from FeatureCrawl.plan.shared_controls import SharedControls


@dataclass(frozen=True, eq=False)
class Page:
    """A page that a browser has seen. `job` is the visit that saw it, with the section that names its findings."""

    job: Job
    row: Row
    controls: Sequence[SeenControl]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(control.key for control in self.controls if not control.around)

    @cached_property
    def workings(self) -> frozenset[str]:
        reading = self.row.reading_of(self.job.persona)
        return frozenset(mark for mark in (reading.workings if reading else ()) if not mark.startswith("link"))


class Presses:
    """`personas` come with the narrowest first. `tried` holds the keys of the controls that a menu has."""

    def __init__(self, routes: Routes, personas: Sequence[str], tried: Collection[str], presses: bool) -> None:
        self._routes, self._order = routes, {persona: number for number, persona in enumerate(personas)}
        self._presses = presses
        self._waiting: list[Page] = []
        self._pages: dict[str, list[Page]] = defaultdict(list)
        self._taken: dict[str, set[str]] = defaultdict(set)
        self._frame, self._marks = set(tried), set[str]()
        self.shared = SharedControls()
        self._builds: set[tuple[frozenset[str], frozenset[str]]] = set()
        self._again: set[tuple[str, str, str]] = set()

    def add(self, page: Page) -> None:
        self._waiting.append(page)

    def plan(self) -> Iterator[tuple[Page, Job | None, list[Countable]]]:
        """For each page whose turn has come: the job for its new controls, and how they count."""
        waiting, self._waiting = self._waiting, []
        for page in sorted(waiting, key=lambda page: (not page.row.is_home, self._order[page.job.persona])):
            new = self._new_controls(page)
            keys = tuple(dict.fromkeys(control.key for control in new if not control.why_not and self._presses))
            if self.shared.must_wait(keys) or any(self._group(other) == self._group(page) for other in self._waiting):
                self._waiting.append(page)
                continue
            idle = () if self._has_new_code(page) else self.shared.idle
            self._take(page)
            job = replace(page.job, rank=CONTROLS, keys=keys, idle=idle) if keys else None
            yield page, job, [self._countable(page.job.persona, page.job.section, control) for control in new]

    def unplanned(self) -> Iterator[tuple[Page, list[Countable]]]:
        """Of a run that is cut."""
        for page in self._waiting:
            yield page, [self._countable(page.job.persona, page.job.section, new) for new in self._new_controls(page)]

    def again(self, job: Job, row: Row, controls: Mapping[str, bool]) -> Iterator[tuple[Job, Row]]:
        """These controls may do otherwise for others: for each of them, or else open more for the widest."""
        group = self._group_of(job.section, row)
        pages = sorted(self._pages[group], key=lambda page: -self._order[page.job.persona])
        self._again |= {(group, key, job.persona) for key in controls}
        again: dict[Page, list[str]] = defaultdict(list)
        for key, for_each in controls.items():
            having = [page for page in pages if key in page.keys]
            for page in having if for_each else having[:1]:
                if (group, key, page.job.persona) not in self._again:
                    self._again.add((group, key, page.job.persona))
                    again[page].append(key)
        for page, keys in again.items():
            yield replace(page.job, rank=CONTROLS, keys=tuple(keys), idle=self.shared.idle), page.row

    def _new_controls(self, page: Page) -> list[SeenControl]:
        earlier, is_a_known_build = self._pages[self._group(page)], (page.keys, page.workings) in self._builds
        # The same controls with other code behind them are other controls.
        alike = (other for other in earlier if other.job.persona == page.job.persona and other.keys == page.keys)
        if is_a_known_build and page.workings and not (earlier or page.row.is_section):
            taken: Collection[str] = page.keys
        elif not is_a_known_build and any(_handlers(other) and _handlers(page) - _handlers(other) for other in alike):
            taken = ()
        else:
            taken = self._taken[self._group(page)]
        new = (control for control in page.controls if control.key not in (self._frame if control.around else taken))
        has_new_code = self._has_new_code(page)
        return [control for control in new if not self.shared.is_known(control.key, has_new_code)]

    def _has_new_code(self, page: Page) -> bool:
        return any(mark.startswith(("handler", "code")) for mark in page.workings - self._marks)

    def _take(self, page: Page) -> None:
        self._pages[self._group(page)].append(page)
        self._builds.add((page.keys, page.workings))
        self._marks |= page.workings
        self._taken[self._group(page)] |= page.keys
        self._frame |= {control.key for control in page.controls if control.around}

    def _group(self, page: Page) -> str:
        return self._group_of(page.job.section, page.row)

    def _group_of(self, section: Section, row: Row) -> str:
        is_by_its_address = not section.steps and (not section.in_menu or (row.sendable and not row.by_script))
        return self._routes.name(row.request) if is_by_its_address else f"section {section.name}"

    def _countable(self, persona: str, section: Section, control: SeenControl) -> Countable:
        name = f"{section.name} {section.mode or 'area'}>{control.name}"
        if control.why_not:
            return Countable("controls", persona, name, "left", section.url, control.why_not)
        why = "the run has not come to it" if self._presses else "the reach is 'menu'"
        return Countable("controls", persona, name, "found", section.url, why)


def _handlers(page: Page) -> set[str]:
    return {mark for mark in page.workings if mark.startswith("handler")}
