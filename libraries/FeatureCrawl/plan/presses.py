"""Which controls are pressed: each once for each way that a page is built, as the narrowest persona who has it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Row
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.sight import SeenControl
from FeatureCrawl.plan.jobs import CONTROLS, Job

_FRAME = "the frame"


@dataclass(frozen=True, eq=False)
class Page:
    """A page that a browser has seen. `job` is the visit that saw it, with the section that names its findings."""

    job: Job
    row: Row
    controls: Sequence[SeenControl]

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(control.key for control in self.controls if not control.around)

    @property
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
        self._taken: dict[str, set[str]] = defaultdict(set, {_FRAME: set(tried)})
        self._builds: set[tuple[frozenset[str], frozenset[str]]] = set()
        self._again: set[tuple[str, str, str]] = set()

    def add(self, page: Page) -> None:
        self._waiting.append(page)

    def plan(self) -> Iterator[tuple[Page, Job | None, list[Tally]]]:
        """For each page that has come since the last call: the job for its new controls, and how they count."""
        waiting, self._waiting = self._waiting, []
        for page in sorted(waiting, key=lambda page: (not page.row.is_home, self._order[page.job.persona])):
            new = self._new_controls(page)
            keys = tuple(dict.fromkeys(control.key for control in new if not control.why_not))
            job = replace(page.job, rank=CONTROLS, keys=keys) if keys and self._presses else None
            yield page, job, [self._tally(page.job.persona, page.job.section, control) for control in new]

    def again(self, job: Job, row: Row, controls: Mapping[str, bool]) -> Iterator[tuple[Job, Row]]:
        """These controls may do otherwise for other personas: always, or else where their page is built otherwise."""
        group = self._group(job.section, row)
        first = next((page for page in self._pages[group] if page.job.persona == job.persona), None)
        for key in controls:
            self._again.add((group, key, job.persona))
        for page in self._pages[group] if first else ():
            differs = first is not None and page.keys != first.keys
            persona = page.job.persona
            keys = [key for key, always in controls.items() if key in page.keys and (always or differs)]
            if keys := [key for key in keys if (group, key, persona) not in self._again]:
                self._again |= {(group, key, persona) for key in keys}
                yield replace(page.job, rank=CONTROLS, keys=tuple(keys)), page.row

    def _new_controls(self, page: Page) -> list[SeenControl]:
        group = self._group(page.job.section, page.row)
        earlier, build = self._pages[group], (page.keys, page.workings)
        is_like_another_route = (
            not page.row.is_section and not earlier and bool(page.workings) and build in self._builds
        )
        # The same controls with other code behind them are other controls.
        same_persona = [other for other in earlier if other.job.persona == page.job.persona and other.keys == page.keys]
        has_other_code = (
            any(_code(other) and _code(page) - _code(other) for other in same_persona) and build not in self._builds
        )
        taken = page.keys if is_like_another_route else set() if has_other_code else self._taken[group]
        new = [
            control
            for control in page.controls
            if control.key not in (self._taken[_FRAME] if control.around else taken)
        ]
        earlier.append(page)
        self._builds.add(build)
        self._taken[group] |= page.keys
        self._taken[_FRAME] |= {control.key for control in page.controls if control.around}
        return new

    def _group(self, section: Section, row: Row) -> str:
        is_a_section = section.in_menu or section.steps
        return f"section {section.name}" if is_a_section else self._routes.name(row.request)

    def _tally(self, persona: str, section: Section, control: SeenControl) -> Tally:
        name = f"{section.name} {section.mode or 'area'}>{control.name}"
        if control.why_not:
            return Tally("controls", persona, name, "left", section.url, control.why_not)
        why = "the run has not come to it" if self._presses else "the reach is 'menu'"
        return Tally("controls", persona, name, "found", section.url, why)


def _code(page: Page) -> set[str]:
    return {mark for mark in page.workings if mark.startswith("handler")}
