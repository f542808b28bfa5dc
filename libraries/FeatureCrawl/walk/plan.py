"""Planning the walk, and checking what reading the menus showed."""

from collections import Counter
from collections.abc import Iterable

from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.menu import Menu
from FeatureCrawl.discovery.more_pages import Sections
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.urls import identity, section_names
from FeatureCrawl.store.recorder import Recorder


def plan_walk(personas: Iterable[str], sections: Sections, selection: Selection) -> dict[str, tuple[str, Section]]:
    """Each persona and section, by the name of their test."""
    plan, repeats = {}, Counter[str]()
    for persona in filter(selection.wants_persona, personas):
        wanted = [one for one in sections.of(persona) if selection.wants(persona, one.name, one.url, one.title)]
        for section in selection.first(wanted):
            repeats[name := f"{persona}: {section.name}"] += 1
            plan[name if repeats[name] == 1 else f"{name} ({repeats[name]})"] = persona, section
    return plan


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
