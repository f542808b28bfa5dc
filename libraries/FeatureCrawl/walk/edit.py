"""The checks of an edit page: components, pickers and inspector panels."""

from FeatureCrawl.checks.blocked import left_undrawn
from FeatureCrawl.checks.builtin.components import check_components
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.walk.page import OpenPage


def inspect_components(page: OpenPage, grants: Grants) -> None:
    settings, persona, section = page.checks.config.components, page.page_id.persona, page.page_id.section
    if not page.usable:
        return
    if settings:
        components = page.tab.components(settings)
        granted = grants.field_levels(persona, section)
        ran, faults = check_components(components, granted, grants.levels(persona).get(section))
        page.recorder.checked(page.page_id, ran)
        # A page whose data did not come has its finding already.
        if components or all(one.page_id != page.page_id.page_id for one in page.recorder.test.findings.values()):
            page.record(faults)
    else:
        page.needs_setting("components.selector")
    if page.has_canaries:
        _open_pickers(page, settings.pickers if settings else None)


def _open_pickers(page: OpenPage, more: str | None) -> None:
    """They often list what the lists hide. Many ask their server only once something is typed."""
    tab = page.tab
    for picker in tab.pickers(more):
        with tab.aside() as seen:
            tab.press(picker["handle"])
            for text in ("a", "e") if picker["types"] and not seen.api_calls else ():
                tab.press(picker["handle"], "type", text)
                tab.key("Backspace")
            tab.key("Escape")
            page.search(tab.settle())


def inspect_panels(page: OpenPage) -> None:
    if not (settings := page.checks.config.inspector):
        page.needs_setting("inspector.panel")
    if not settings or not page.usable:
        return
    for index in range(len(page.tab.panels(settings))):
        with page.tab.aside() as seen:
            panels = page.tab.panels(settings)
            if index < len(panels) and not panels[index]["open"]:
                page.tab.press(panels[index]["toggle"])
                panels = page.tab.panels(settings)
        page.search(seen)
        page.recorder.checked(page.page_id, ["inspector"])
        if index >= len(panels):
            page.record([Fault("inspector", f"panel {index + 1} vanished as it was opened")])
        elif not left_undrawn(seen, page.checks.site):
            panel = panels[index]
            if trouble := panel["error"] or page.trouble_in(seen) or (not panel["filled"] and "it stays empty"):
                page.record([Fault("inspector", f"'{panel['name']}': {trouble}", handle=panel["handle"])])
