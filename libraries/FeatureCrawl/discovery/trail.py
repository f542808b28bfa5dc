"""Knowing which state of a page the tab is in, and getting back to an earlier one without loading it afresh."""

from dataclasses import replace

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.discovery.choice import Press
from FeatureCrawl.discovery.node import Node
from FeatureCrawl.discovery.visitor import find_control
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.offers import Offers, Pressable
from FeatureCrawl.model.place import Step


class Trail:
    """A control's handles hold only in the document that they were read from, so the trail keeps those that it used."""

    def __init__(self, tab: Tab) -> None:
        self._tab, self._site = tab, tab.guard.rules.site
        self.forget()

    def forget(self) -> None:
        """The page is about to be loaded afresh, or nothing is known of it."""
        self._at: Node | None = None
        self._offers = Offers()
        self._last: Pressable | None = None
        self._used: list[tuple[Node, Pressable]] = []

    def use(self, offers: Offers, step: Step) -> Observation | None:
        """Take a step among the controls that the page has now. None if its control is gone."""
        self._tab.drain()
        self._at, self._last, seen = None, find_control(offers, step), self._tab.observe_anew()
        return seen if self._last and self._tab.use(self._last, step.text) else None

    def arrived(self, node: Node) -> None:
        self._at, self._offers = node, node.offers
        if node.seen.document:
            self._used = []
        elif self._last:
            self._used.append((node, self._last))

    def back_to(self, node: Node) -> Offers | None:
        """Undo what was pressed since this state. Gives its controls as they are now, or None if it differs still."""
        now, way = self._at, _way(node, self._at)
        if now is None or way is None or any(one.seen.errors or not one.seen.loaded for one in way):
            return None
        if way and now.look != node.look:
            if any(state.seen.document or state.write(self._site) for state in way) or not self._undo(way[0]):
                return None
            now = replace(node, seen=self._tab.seen, offers=self._tab.offers("none"))
            if now.look != node.look or now.seen.errors:
                return None
            self._offers = now.offers
        self._at = node
        return self._offers

    def switch_tab(self, node: Node, press: Press) -> Observation | None:
        """Go straight from one tab of this state to another of its strip, if the first left nothing amiss."""
        now, control = self._at, press.control
        if not (now and now.before is node and self._used and self._used[-1][0] is now and _is_quiet(now, node)):
            return None
        last = self._used[-1][1]
        strips = {one.back if one.opens else None for one in node.controls if one.key in (last.key, control.key)}
        if last.back is None or None in strips or len(strips) > 1 or not (seen := self.use(self._offers, press.step)):
            return None
        self._last = self._last and replace(self._last, back=last.back)
        return seen

    def _undo(self, state: Node) -> bool:
        """Try what a person would. False if there is nothing to try."""
        control, seen = next((used for one, used in self._used if one is state), None), state.seen
        self._at = None
        self._tab.observe_anew()
        if control and control.back is not None:
            return self._tab.press(control.back)
        if control and control.folds and not seen.view.dialog:
            return self._tab.press(control.handle)
        if dismissed := bool(seen.view.dialog or (control and not seen.api_calls)):
            self._tab.dismiss(state.before.seen.view.typed if state.before else ())
        return dismissed


def _is_quiet(state: Node, before: Node) -> bool:
    """Nothing failed, and no message came that the next state could be blamed for."""
    seen, view, was = state.seen, state.seen.view, before.seen.view
    failed = seen.errors or seen.stopped or seen.failures or any(one.status >= 400 for one in seen.exchanges)
    said = view.notices or view.error_panel or view.refusal or view.spinner or view.dialog != was.dialog
    return seen.loaded and not (failed or said)


def _way(start: Node, end: Node | None) -> list[Node] | None:
    """The states after `start` up to `end`, or None if that does not lie behind it."""
    way: list[Node] = []
    while end is not start:
        if end is None:
            return None
        way, end = [end, *way], end.before
    return way
