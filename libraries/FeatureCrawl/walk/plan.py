"""Planning the walk, and checking what reading the menus showed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.menu import Menu
from FeatureCrawl.discovery.surveys import Surveys
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.urls import identity, section_names
from FeatureCrawl.store.recorder import Recorder


class WalkPlan:
    """The walk's rounds. `at` is the one section that `--at` names, if no menu has it."""

    def __init__(self, personas: Iterable[str], surveys: Surveys, selection: Selection, at: Section | None) -> None:
        self._surveys, self._selection, self._at = surveys, selection, at
        self._rounds = {persona: surveys.rounds(persona) for persona in filter(selection.wants_persona, personas)}
        self._found: dict[str, list[Section]] = {persona: [] for persona in self._rounds}
        self._repeats: Counter[str] = Counter()
        self.planned: dict[str, tuple[str, Section]] = {}

    def next_round(self) -> bool:
        """Add each persona and section to `planned`, by the name of their test. False if no round is left."""
        plan, selection, more = {}, self._selection, False
        for persona, rounds in self._rounds.items():
            found = self._found[persona]
            if found and (self._at or selection.has_all(persona, [(one.name, one.url, one.title) for one in found])):
                continue
            found += (sections := next(rounds, []))
            more |= bool(sections)
            wanted = [one for one in sections if selection.wants(persona, one.name, one.url, one.title)]
            for section in selection.first(wanted or ([self._at] if self._at else [])):
                self._repeats[name := f"{persona}: {section.name}"] += 1
                plan[name if self._repeats[name] == 1 else f"{name} ({self._repeats[name]})"] = persona, section
        self.planned |= plan
        return more

    def route_tallies(self, is_mine: Callable[[str], bool]) -> Iterator[Tally]:
        """`is_mine` says by a test's name whether this run has it, and not another shard."""
        surveys = self._surveys
        for persona, found in self._found.items():
            mine = [section for name, (who, section) in self.planned.items() if who == persona and is_mine(name)]
            known = (
                surveys.survey(persona, one) if one in mine else surveys.shared.get(*surveys.key(persona, one))
                for one in found
            )
            (frontier := surveys.frontier(persona)).add(filter(None, known))
            why = "it is beyond walk.depth, or the run is narrowed" if surveys.presses else "the reach is 'menu'"
            why = (
                "only pages that are as they were in the run of --since link to it" if surveys.changes.earlier else why
            )
            yield from frontier.tallies(persona, mine.__contains__, why)


def check_menu(
    persona: str, logs_in: bool, menu: Menu, checks: PageChecks, recorder: Recorder, selection: Selection
) -> None:
    for url, reason, label in menu.skipped:
        recorder.skipped(url, reason, label)
    home_url = checks.site.url(checks.config.app.home)
    home = PageId(persona, section_names([home_url])[0], "menu")
    if menu.orphans is None:
        recorder.unchecked("only an adapter knows an entry's parent", check="orphan", setting="app.adapter")
    else:
        recorder.checked(home, ["orphan"])
    for section, fault in menu.orphans or ():
        if selection.wants(persona, section):
            recorder.faults(PageId(persona, section, "menu"), [fault], home_url)
    if not selection.wants(persona, home.section, home_url):
        return
    # A home page that is also a section is checked as that. Here remains what only the menu's own clicks showed.
    if {identity(home_url), identity(menu.home.url)} & {identity(one.url) for one in menu.sections if not one.steps}:
        recorder.faults(home, menu.leaks[menu.home_leaks :], home_url)
    else:
        faults = [one for one in checks.health(menu.home, persona) if one.excuse or (logs_in and one.check != "blank")]
        recorder.faults(home, faults + menu.leaks, home_url)
