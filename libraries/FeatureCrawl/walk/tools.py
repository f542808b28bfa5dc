"""The tools that a page offers: each must be granted, and each must open."""

from collections.abc import Callable

from FeatureCrawl.checks.blocked import blocked_calls
from FeatureCrawl.checks.danger import danger
from FeatureCrawl.config.schema import Tools
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.model.entries import PageId, Reach
from FeatureCrawl.model.observation import Control, Fault
from FeatureCrawl.model.urls import as_name
from FeatureCrawl.walk.page import OpenPage

WINDOW_SECONDS = 1


def inspect_tools(page: OpenPage, grants: Grants, first: Callable[..., bool], audit: bool) -> None:
    """`first` says whether no worker has asked about this tool and kind of page before."""
    if not (settings := page.checks.config.tools):
        page.needs_setting("tools.selector")
    if not settings or not page.usable:
        return
    place = PageId(page.page_id.persona, f"tools@{page.page_id.mode}", "tool")
    granted = grants.tools(place.persona)
    for name in dict.fromkeys(tool.name for tool in page.tab.tools(settings)):
        # Opening one may have drawn the others anew.
        tool = next((tool for tool in page.tab.tools(settings) if tool.name == name), None)
        if granted is not None:
            page.recorder.checked(place, [offered := f"tool_offered:{as_name(name)}"])
            if name not in granted:
                page.record(
                    [Fault(offered, f"'{name}' is offered without a grant", handle=tool.handle if tool else None)],
                    place,
                )
                continue
        page.recorder.add(Reach(place.persona, "tool", page.recorder.url(name)))
        if not (tool and first(place, name)):
            continue
        if reason := "an audit opens no new window" if tool.window and audit else danger(tool):
            page.recorder.skipped(tool.url or page.checks.site.base, reason, name)
            continue
        with page.tab.aside():
            _open(page, settings, tool, place, audit)
            _shut(page, settings)


def _open(page: OpenPage, settings: Tools, tool: Control, place: PageId, audit: bool) -> None:
    tab, seen, site, name = page.tab, page.tab.seen, page.checks.site, tool.name
    if audit:
        tab.forbid_windows()
    tab.press(tool.handle)
    dialog = tab.tool_dialog(settings)
    if window := None if dialog or audit else tab.popup(WINDOW_SECONDS):
        window.seen = seen
        window.settle(may_be_empty=False)
        signal = seen.view.error_panel or seen.view.refusal
        dialog = {"filled": not seen.view.blank, "error": signal and signal.text}
    page.search(seen)
    if (not dialog and audit) or blocked_calls(seen, site):
        no_dialog = "it opens no dialog, and an audit opens no new window"
        page.recorder.skipped(
            site.base, why := "the write guard blocked its request" if seen.stopped else no_dialog, name
        )
        page.recorder.unchecked(why, place.persona, place.section)
        return
    page.recorder.checked(place, [opened := f"tool_open:{as_name(name)}", error := f"tool_error:{as_name(name)}"])
    if trouble := page.trouble_in(seen) or dialog.get("error"):
        page.record([Fault(error, f"'{name}': {trouble}", handle=dialog.get("handle"))], place, window)
    elif not dialog.get("filled"):
        what = "empty" if dialog else "neither a dialog nor a window"
        page.record([Fault(opened, f"'{name}' opens {what}")], place, window)


def _shut(page: OpenPage, settings: Tools) -> None:
    page.tab.close_windows()
    page.tab.key("Escape")
    if page.tab.settle().url != page.seen.url or page.tab.tool_dialog(settings):
        page.search(page.tab.open(page.seen.url))
