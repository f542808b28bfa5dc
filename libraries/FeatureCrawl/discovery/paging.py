"""Turning the pages of a list whose pager is a button, as a user does."""

from FeatureCrawl.discovery.notes import Notes
from FeatureCrawl.model.place import Place


def turn_pages(notes: Notes, place: Place) -> bool:
    """Note each page, up to `limits.list_pages`. Gives whether the list has ended."""
    visitor, session = notes.visitor, notes.session
    seen, texts = visitor.visit(session, place), set[str]()
    for number in range(2, notes.limits.list_pages + 2):
        if not seen or not seen.loaded or (number > 2 and any(call.status >= 400 for call in seen.api_calls)):
            return False
        shown = seen.view.texts.visible | {link.url for link in seen.view.links}
        if shown <= texts:
            return not any(stop.type != "Ping" for stop in seen.stopped)
        texts |= shown
        notes.page(place, "list", seen)
        if not (control := session.tab.next_page(number)):
            return True
        seen = session.tab.observe_anew()
        if visitor.rules.why_not(control) or not session.tab.press(control.handle):
            return False
    return False
