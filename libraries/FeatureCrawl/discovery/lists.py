"""The records of a list: by their links, or by clicking rows that have none."""

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.checks.records import record_links
from FeatureCrawl.model.observation import Control, Observation, View
from FeatureCrawl.model.urls import identity


def linked_records(rules: Gate, view: View, menu: set[str]) -> list[Control]:
    return record_links(rules.safe(link for link in view.links if not link.menu), view, menu, bool(rules.walk.records))


def clickable_rows(rules: Gate, view: View) -> list[Control]:
    return rules.safe(row for row in view.rows if row.handle is not None)


def click_row(tab: Tab, row: Control) -> Observation | None:
    """Open a row of the list that the tab shows, by a click or a double click. None if neither opens anything."""
    if not tab.listens_for("click"):
        return None
    listing, seen = tab.drain(), tab.observe_anew()
    for action in ("click", "dblclick"):
        if not tab.press(row.handle, action):
            break
        gained = seen.view.texts.visible - listing.view.texts.visible
        in_place = seen.view.dialog != listing.view.dialog or (
            gained and (seen.api_calls or seen.view.editable > listing.view.editable)
        )
        if identity(seen.url) != identity(listing.url) or in_place or seen.failure or seen.document:
            tab.settle(scroll=True, may_be_empty=False)
            seen.asked = seen.url
            return seen
    # Whatever the clicks stirred up is the list's.
    listing.take_in(seen)
    tab.seen = listing
    return None
