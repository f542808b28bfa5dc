"""The tools that a page offers: each must be granted, and each must open."""

from FeatureCrawl.checks.danger import danger
from FeatureCrawl.checks.health import blocked_calls
from FeatureCrawl.config.schema import Tools
from FeatureCrawl.model.entries import PageId, Reach
from FeatureCrawl.model.observation import Control, Fault
from FeatureCrawl.model.urls import as_name
from FeatureCrawl.walk.edit import aside, faults_of_action
from FeatureCrawl.walk.page import OpenPage

WINDOW_SECONDS = 1


def inspect_tools(page: OpenPage) -> None:
    worker, persona = page.worker, page.page_id.persona
    if not (settings := worker.config.tools):
        for check in ("tool_offered", "tool_open", "tool_error"):
            page.recorder.unchecked("no selector is set", check=check, setting="tools.selector")
    if not settings or not page.usable:
        return
    place = PageId(persona, f"tools@{page.page_id.mode}", "tool")
    granted = worker.grants.tools(persona)
    for name in dict.fromkeys(tool.name for tool in _offered(page, settings)):
        if granted is not None:
            page.recorder.checked(place, [check := f"tool_offered:{as_name(name)}"])
            if name not in granted:
                handle = next(tool.handle for tool in _offered(page, settings) if tool.name == name)
                page.record([Fault(check, f"'{name}' is offered without a grant", handle=handle)], place)
                continue
        worker.record.add(Reach(persona, "tool", page.recorder.url(name)))
        if worker.shared.first(f"{place.page_id} {name}"):
            _open(page, settings, name, place)


def _offered(page: OpenPage, settings: Tools) -> tuple[Control, ...]:
    return page.tab.controls("tools", settings.model_dump())


def _open(page: OpenPage, settings: Tools, name: str, place: PageId) -> None:
    worker, tab = page.worker, page.tab
    if not (tool := next((tool for tool in _offered(page, settings) if tool.name == name), None)):
        return
    opens_window = "an audit opens no new window" if tool.window and worker.options.audit else ""
    if reason := opens_window or danger(tool):
        page.recorder.skipped(tool.url or worker.site.base, reason, name)
        return
    if worker.options.audit:
        tab.call("forbidWindows")
    visit = aside(page)
    tab.act(tool.handle)
    tab.settle()
    dialog = tab.probe("toolDialog", settings.dialog)
    window = None if dialog or worker.options.audit else tab.popup(WINDOW_SECONDS)
    if window:
        window.seen = visit
        window.settle(may_be_empty=False)
        signal = visit.view.error_panel or visit.view.refusal
        dialog = {"filled": not visit.view.blank, "error": signal and signal.text, "handle": None}
    page.search(visit)
    opened, error = f"tool_open:{as_name(name)}", f"tool_error:{as_name(name)}"
    if (not dialog and worker.options.audit) or blocked_calls(visit, worker.site):
        why = (
            "the write guard blocked its request"
            if visit.stopped
            else "it opens no dialog, and an audit opens no new window"
        )
        page.recorder.skipped(worker.site.base, why, name)
        page.recorder.unchecked(why, place.persona, place.section)
    else:
        page.recorder.checked(place, [opened, error])
        if trouble := faults_of_action(page, visit) or (dialog and dialog["error"]):
            page.record([Fault(error, f"'{name}': {trouble}", handle=dialog and dialog["handle"])], place, window)
        elif not (dialog and dialog["filled"]):
            page.record(
                [Fault(opened, f"'{name}' opens {'empty' if dialog else 'neither a dialog nor a window'}")],
                place,
                window,
            )
    _shut(page, settings)


def _shut(page: OpenPage, settings: Tools) -> None:
    tab = page.tab
    tab.call("tidy")
    tab.press("Escape")
    tab.settle()
    if tab.probe("toolDialog", settings.dialog) or tab.seen.url != page.visit.url:
        page.search(tab.open(page.visit.url))
    tab.seen = page.visit
