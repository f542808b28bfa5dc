"""Checking what reading a persona's menu showed."""

from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.menu import Menu
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.urls import identity, section_names
from FeatureCrawl.store.recorder import Recorder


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
    if menu.is_broken:
        recorder.unchecked("their home page failed, so their menu is not known", persona)
    if not selection.wants(persona, home.section, home_url):
        return
    # A home page that is also a section is checked as that. Here remains what only the menu's own clicks showed.
    pages = {identity(section.url) for section in menu.sections if not section.steps}
    if {identity(home_url), identity(menu.home.url)} & pages:
        recorder.faults(home, menu.leaks[menu.home_leaks :], home_url)
    else:
        found = checks.health(menu.home, persona)
        faults = [fault for fault in found if fault.excuse or menu.is_broken or (logs_in and fault.check != "blank")]
        recorder.faults(home, faults + menu.leaks, home_url)
