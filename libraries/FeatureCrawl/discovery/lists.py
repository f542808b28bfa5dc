"""The records of a list: by their links, or by clicking rows that have none."""

from FeatureCrawl.checks.records import record_links
from FeatureCrawl.discovery.visitor import safe_links, why_not
from FeatureCrawl.model.observation import Control, Observation, View
from FeatureCrawl.model.urls import identity
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.sessions.session import Session

_CLICK_EVENTS = ("click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup")


def linked_records(worker: Worker, view: View, menu: set[str], listed: bool = False) -> list[Control]:
    links = safe_links(worker, (link for link in view.links if not link.menu), listed)
    return record_links(links, view, menu, bool(worker.config.walk.records))


def clickable_rows(worker: Worker, view: View) -> list[Control]:
    return [row for row in view.rows if row.handle is not None and not why_not(worker, row)]


def click_row(session: Session, row: Control) -> Observation | None:
    """Open a row of the list that the tab shows, by a click or a double click. None if neither opens anything."""
    tab = session.tab
    if tab.call("listens", kinds=_CLICK_EVENTS) is False:
        return None
    listing = tab.drain()
    visit = tab.observe_anew()
    for action in ("click", "dblclick"):
        if not tab.act(row.handle, action):
            break
        tab.settle()
        gained = visit.view.texts.visible - listing.view.texts.visible
        in_place = visit.view.dialog != listing.view.dialog or (
            gained and (visit.api_calls or visit.view.editable > listing.view.editable)
        )
        if identity(visit.url) != identity(listing.url) or in_place or visit.failure or visit.document:
            tab.settle(scroll=True, may_be_empty=False)
            visit.asked = visit.url
            return visit
    # Whatever the clicks stirred up is the list's.
    for events in ("exchanges", "messages", "errors", "console", "failures", "stopped"):
        getattr(listing, events).extend(getattr(visit, events))
    listing.fallout |= visit.fallout
    tab.seen = listing
    return None
