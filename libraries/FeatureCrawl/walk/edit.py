"""The checks of an edit page: components, pickers and inspector panels."""

from FeatureCrawl.checks.components import Component, check_components
from FeatureCrawl.checks.health import check_health, left_undrawn
from FeatureCrawl.model.observation import Fault, Observation
from FeatureCrawl.walk.page import OpenPage

_COMPONENT_CHECKS = (
    "components",
    "component_render",
    "component_error",
    "component_leak",
    "component_level",
    "component_readonly",
)


def inspect_components(page: OpenPage) -> None:
    worker, place = page.worker, page.page_id
    if not page.usable:
        return
    if settings := worker.config.components:
        components = [Component(**found) for found in page.tab.probe("components", settings.model_dump())]
        granted = worker.grants.field_levels(place.persona, place.section)
        ran, faults = check_components(components, granted, worker.grants.levels(place.persona).get(place.section))
        page.recorder.checked(place, ran)
        # A page whose data did not come has its finding already.
        if components or not any(finding.page_id == place.page_id for finding in page.recorder.test.findings.values()):
            page.record(faults)
    else:
        for check in _COMPONENT_CHECKS:
            page.recorder.unchecked("no selector is set", check=check, setting="components.selector")
    if worker.canaries.of(place.persona):
        _open_pickers(page, settings.pickers if settings else None)


def _open_pickers(page: OpenPage, more: str | None) -> None:
    """They often list what the lists hide. Many ask their server only once something is typed."""
    tab = page.tab
    for picker in tab.probe("pickers", more):
        visit = aside(page)
        tab.act(picker["handle"])
        tab.settle()
        for text in ("a", "e") if picker["types"] and not visit.api_calls else ():
            tab.act(picker["handle"], "type", text)
            tab.settle()
            tab.press("Backspace")
        tab.press("Escape")
        page.search(tab.settle())
    tab.seen = page.visit


def inspect_panels(page: OpenPage) -> None:
    worker, tab = page.worker, page.tab
    if not (settings := worker.config.inspector):
        page.recorder.unchecked("no selector is set", check="inspector", setting="inspector.panel")
    if not settings or not page.usable:
        return
    for index in range(len(tab.probe("panels", settings.model_dump()))):
        visit = aside(page)
        panels = tab.probe("panels", settings.model_dump())
        if index < len(panels) and not panels[index]["open"]:
            tab.act(panels[index]["toggle"])
            tab.settle()
            panels = tab.probe("panels", settings.model_dump())
        page.search(visit)
        page.recorder.checked(page.page_id, ["inspector"])
        if index >= len(panels):
            page.record([Fault("inspector", f"panel {index + 1} vanished as it was opened")])
        elif not left_undrawn(visit, worker.site):
            panel = panels[index]
            if trouble := panel["error"] or faults_of_action(page, visit) or (not panel["filled"] and "it stays empty"):
                page.record([Fault("inspector", f"'{panel['name']}': {trouble}", handle=panel["handle"])])
    tab.seen = page.visit


def faults_of_action(page: OpenPage, visit: Observation) -> str:
    """What went wrong in the requests and scripts of one click, or ""."""
    found = check_health(visit, page.worker.config, page.worker.site)
    page.recorder.noise(page.page_id, found.noise)
    return next((fault.detail for fault in found.faults if fault.check not in ("error_panel", "blank")), "")


def aside(page: OpenPage) -> Observation:
    """Start a visit of its own for a click, so that its faults are told apart from the page's."""
    if page.tab.seen is page.visit:
        page.tab.drain()
    return page.tab.observe_anew()
