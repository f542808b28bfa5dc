"""The work of the worker that leads: filling the table, planning the browser's jobs, and judging."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.expected import as_saved
from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.judge import Judge
from FeatureCrawl.access.listed import Listed
from FeatureCrawl.access.results import Result
from FeatureCrawl.access.table import Row
from FeatureCrawl.discovery.menu import Menu
from FeatureCrawl.model.entries import Fingerprint, Notice, SavedRequest
from FeatureCrawl.model.errors import quoted
from FeatureCrawl.model.forms import FormPage
from FeatureCrawl.model.place import Section
from FeatureCrawl.plan import coverage
from FeatureCrawl.plan.browsing import Browsing
from FeatureCrawl.plan.declared import Declared
from FeatureCrawl.plan.jobs import Found
from FeatureCrawl.plan.memory import Memory, SavedTable
from FeatureCrawl.plan.planner import Planned, Planner
from FeatureCrawl.plan.presses import Presses
from FeatureCrawl.plan.probes import Probes
from FeatureCrawl.plan.queue import Queue
from FeatureCrawl.plan.recall import Recall
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.writes.known import known_of


@dataclass
class Outcome:
    """What the walk leaves to the later phases. `names` holds each section that it met, as (name, address, title)."""

    results: list[Result] = field(default_factory=list)
    form_pages: list[FormPage] = field(default_factory=list)
    known: bytes = field(default=b"", repr=False)
    names: list[tuple[str, str, str]] = field(default_factory=list)


@dataclass
class Leader:
    """`menus` and `sections` are those of each persona who is walked. `memory` is this run's own, if it keeps one."""

    exploration: Exploration
    menus: Mapping[str, Menu]
    sections: Mapping[str, Sequence[Section]]
    scope: Scope
    queue: Queue
    browsing: Browsing
    presses: Presses
    probes: Probes
    declared: Declared
    recall: Recall
    recorder: Recorder
    memory: Memory | None
    saved: SavedTable
    check_limits: Callable[[int], None]
    outcome: Outcome = field(default_factory=Outcome)

    def __post_init__(self) -> None:
        follows_links = self.browsing.reach != "menu"
        self._planner = Planner(
            self.exploration,
            self.probes.visits,
            self.presses,
            self.scope,
            follows_links,
            self._publish,
            self.recorder.add_countables,
        )
        self._recalled: dict[Planned, Found] = {}
        self._kept: dict[str, tuple[Planned, Found]] = {}
        self._published = 0
        self.exploration.between_steps = self._planner.plan_visits
        self._listed: Listed | None = None

    def lead(self) -> Iterator[None]:
        """It yields whenever it waits for a job's result."""
        self._begin()
        while planned := self._planner.next():
            found = self._recalled.get(planned)
            while planned.checked and not found and not (found := self.queue.result(planned.job)):
                if self.queue.is_lost(planned.name):
                    found = self.queue.result(planned.job)
                    break
                yield
            if not planned.checked and self._planner.needs(planned):
                self.check_limits(0)
                found = self.recall.result_of(planned) or self.browsing.unchecked(planned.job)
            self._take(planned, found)
        judges = self._probe() if self.scope.probes else {}
        self._leave(judges, finished=True)

    def stop(self) -> None:
        """The run is cut. Keep what was done, and say what is sure."""
        for planned in self._planner.waiting():
            if planned.checked and (found := self._recalled.get(planned) or self.queue.result(planned.job)):
                self._remember(planned, found)
        self._planner.count_what_is_left()
        self._leave(self.probes.judges() if self.scope.probes else {}, finished=False)

    def _begin(self) -> None:
        exploration = self.exploration
        if self.memory:
            self.memory.put_table(self.saved)
        if self.recall.table and not self.recall.earlier:
            self.recorder.add(Notice("The run of --since had another config, reach or release: every page is opened."))
        for persona, menu in self.menus.items():
            exploration.table.views.concealed[persona] = menu.unrevealed
            exploration.begin(persona, menu.home.asked, self.sections[persona])
        self.declared.begin()
        exploration.budget.wants = self.scope.follows
        exploration.fill(most_steps=1)
        self._planner.begin(self.sections)
        for persona, menu in self.menus.items():
            self._planner.take_home(persona, menu.sights)
        self.check_limits(self._published)

    def _publish(self, planned: Planned) -> None:
        self._published += not planned.job.presses
        if found := self.recall.result_of(planned):
            self._recalled[planned] = found
            self.recorder.record.add_again(found.entries)
            self.queue.note_as_done(planned.name, planned.job)
            if self.recall.earlier and self.memory:
                self.recall.earlier.copy_pictures(found, self.memory.folder)
        else:
            self.queue.publish(planned.name, planned.job)

    def _take(self, planned: Planned, found: Found | None) -> None:
        section = planned.job.section
        self.outcome.names.append((section.name, section.url, section.title))
        self._planner.take(planned, found)
        if not found:
            return
        self._remember(planned, found)
        is_unchanged = planned in self._recalled and not self.recall.resumes
        self.outcome.form_pages += found.form_pages if planned.checked and not is_unchanged else []
        for sight in found.sights:
            if sight.unlisted_api and self.scope.probes:
                self.recorder.problem(
                    f"The pages send their user's credentials to {sight.unlisted_api}, whose permissions are not"
                    f" tested: if it is the application's, add {quoted([sight.unlisted_api])} to app.origins."
                )

    def _remember(self, planned: Planned, found: Found) -> None:
        if self.memory and (kept := self.memory.put(key := self.memory.key(planned.job, planned.checked), found)):
            self._kept[key] = planned, kept

    def _probe(self) -> dict[str, Judge]:
        exploration = self.exploration
        self.probes.see_named_pages()
        if not self.scope.stays_near:
            self._listed = self.declared.listed()
            exploration.try_listed(self._listed) if self._listed else None
            if self.browsing.reach != "menu":
                exploration.try_guesses(self.probes.judges())
            self._send_again()
        self.declared.turn_lists(self.probes)
        return self.probes.settle()

    def _send_again(self) -> None:
        """What a deeper reach has sent is not known to be a read."""
        earlier, cautious = self.recall.table, ("menu", "browse")
        if earlier and not self.recall.resumes and not self.scope.is_narrowed:
            if earlier.reach in cautious or self.browsing.reach not in cautious:
                self.declared.send_again(earlier)
            else:
                self.recorder.add(Notice("The run of --since had a deeper reach, so its reads are not sent again."))

    def _leave(self, judges: Mapping[str, Judge], finished: bool) -> None:
        results = [*self.probes.results(judges, finished), *(self.declared.filters() if judges and finished else ())]
        self.outcome.results = [r for r in results if self.scope.reports(r.persona, r.name.section, r.url, r.origin)]
        self.outcome.names += [(result.name.section, result.url, "") for result in results]
        self._count_routes(finished)
        if self.browsing.reach == "writes" and finished:
            places, listed = self.probes.visits.places, self.declared.listed_writes
            self.outcome.known = known_of(self.exploration, judges, places, self.scope.uses_forms_of, listed).packed()
        if self.memory and finished:
            self._save_the_table(self.memory, judges)

    def _save_the_table(self, memory: Memory, judges: Mapping[str, Judge]) -> None:
        """What nobody is served is gone, and is not carried on from run to run."""
        table, scope = self.exploration.table, self.scope
        kept = self._kept if self.browsing.has_table else {}
        marks = {key: mark for key, pair in kept.items() if (mark := self.recall.mark(*pair))}
        read = (row for row in table.rows.values() if row.is_sent and row.sendable and row.source != "made")
        rows = [self._saved_row(row, judges) for row in read if any(map(row.serves, table.personas))]
        whole = scope.walks and scope.probes and scope.selection.is_whole
        memory.put_table(replace(self.saved, marks=marks, rows=rows, whole=whole))
        self.recorder.add(*map(Fingerprint, marks.values()))

    def _saved_row(self, row: Row, judges: Mapping[str, Judge]) -> tuple[SavedRequest, list[str]]:
        """Only a plain refusal must hold later. An answer that merely lacks the owner's data depends on that data."""
        failed = (name for name, cell in row.cells.items() if cell.failure and name not in row.offered_to)
        refused = [name for name in failed if name in judges and judges[name].is_refused(row)]
        return as_saved(row.request, self.exploration.cells.gate.site), refused

    def _count_routes(self, finished: bool) -> None:
        table, routes, selection = self.exploration.table, self.exploration.routes, self.scope.selection
        if not self.scope.walks:
            walked: Callable[[str], bool] = lambda persona: False  # noqa: E731
        else:
            walked = lambda persona: persona in self.menus and selection.wants_persona(persona)  # noqa: E731
        why = "the reach is 'menu'" if self.browsing.reach == "menu" else "the run has not come to it"
        self.recorder.add_countables(*coverage.route_countables(table, routes, walked, why))

        def counts(persona: str, name: str) -> bool:
            return walked(persona) and selection.wants(persona, name) and selection.in_shard(name)

        self.recorder.add(*coverage.checked_copies(self.probes.visits, routes, counts))
        if self._listed:
            self.recorder.add(
                *coverage.listed_routes(self._listed, table, self.exploration.cells.gate.site, table.personas[-1])
            )
