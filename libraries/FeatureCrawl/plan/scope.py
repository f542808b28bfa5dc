"""What of the whole plan this run does: by its narrowing, its shard, and the tests that Robot has chosen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from FeatureCrawl.config.selection import Selection
from FeatureCrawl.model.place import Section
from FeatureCrawl.plan.jobs import MENU, Job


@dataclass
class Scope:
    """Pages are checked if it `walks`, and others' requests are sent if it `probes`. `at` is the section of `--at`,
    and `way` what `--press` names. `takes` says whether Robot's own options leave a test, by its name, to this run.
    """

    selection: Selection
    walks: bool
    probes: bool
    takes: Callable[[str], bool] = lambda title: True
    at: Section | None = None
    way: tuple[str, ...] = ()
    stays_near: bool = False
    """Nothing is followed beyond the chosen sections' own records."""
    _chosen: dict[str, set[str]] = field(default_factory=dict)
    _people: Sequence[str] = ()
    _followed: set[str] | None = None

    def choose(self, sections: Mapping[str, Sequence[Section]], subjects: Sequence[str], named: Sequence[str]) -> None:
        """`sections` are each persona's. `named` are those that have no page in any menu."""
        selection = self.selection
        for persona, mine in sections.items():
            wanted = [each.name for each in mine if selection.wants(persona, each.name, each.url, each.title)]
            self._chosen[persona] = set(selection.first(wanted))
        every = [section for mine in sections.values() for section in mine]
        known = [*((each.name, each.url, each.title) for each in every), *((name, "", "") for name in named)]
        people = [persona for persona in dict.fromkeys([*sections, *subjects]) if selection.wants_persona(persona)]
        self._people = people
        if self.at or (selection.narrows_sections and all(selection.has_all(persona, known) for persona in people)):
            self._followed = set[str]().union(*self._chosen.values())
            for subject in subjects if self.probes else ():
                wanted = [name for name, url, title in known if selection.wants(subject, name, url, title)]
                self._followed |= set(selection.first(list(dict.fromkeys(wanted))))

    @property
    def is_narrowed(self) -> bool:
        return self._followed is not None

    def follows(self, section: str) -> bool:
        return self._followed is None or section in self._followed

    def checks(self, job: Job) -> bool:
        """Whether some shard of this run checks its pages."""
        section = job.section
        if job.rank == MENU and section is not self.at:
            wanted = section.name in self._chosen.get(job.persona, ())
        else:
            wanted = self.selection.wants(job.persona, section.name, section.url, section.title)
            wanted &= (
                self.selection.names_sections
                or section.name in self._chosen.get(job.persona, ())
                or not self.is_narrowed
            )
        on_the_way = not (self.way and section.said) or section.mode.partition(">")[2] == self.way[0]
        return self.walks and wanted and on_the_way and job.persona in self._chosen and self.takes(job.title)

    def has(self, job: Job) -> bool:
        """Whether it is this shard's."""
        return job.own or self.selection.in_shard(job.share or job.section.name)

    def uses_forms_of(self, section: str, url: str, origin: str) -> bool:
        return self.selection.in_shard(section) and any(
            self.reports(name, section, url, origin) for name in self._people
        )

    def reports(self, persona: str, section: str, url: str, origin: str) -> bool:
        wanted = self.selection.wants(persona, section, url) or (origin != "" and origin in (self._followed or ()))
        in_reach = self.selection.names_sections or self.follows(section) or self.follows(origin)
        return self.selection.wants_persona(persona) and wanted and in_reach
