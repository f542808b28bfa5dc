"""Pressing each control of a page, and those that it brings, and getting back to a known state after each."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.storage import Preferences
from FeatureCrawl.checks.danger import danger
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.choice import MAY_WRITE, Press, choose, frame_of, keyed, word_from
from FeatureCrawl.discovery.visitor import Visitor, find_control
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.survey import Offers, Pressable, State, Survey
from FeatureCrawl.model.urls import family, identity, path_of
from FeatureCrawl.sessions.session import Session


@dataclass
class Node:
    """A state of a page. `page` is that page's address, and `said` the steps from it in words.

    `known` holds the keys of the controls that were there on the way, and `before` is the state before the last step.
    """

    place: Place
    page: str
    mode: str
    seen: Observation
    offers: Offers
    known: frozenset[str] = frozenset()
    said: tuple[str, ...] = ()
    before: "Node | None" = None

    @cached_property
    def controls(self) -> list[Pressable]:
        return keyed(self.offers.controls, self.seen.url)

    @cached_property
    def look(self) -> object:
        """What must be the same for the page to be in this state again. Clocks and counters may differ."""
        view = self.seen.view
        texts = {re.sub(r"\d+", "", text) for text in view.texts.visible}
        return identity(view.url), texts, bool(view.dialog), view.typed, {control.key for control in self.controls}


@dataclass
class Presser:
    """It works through the pages of one route. `inspect` is shown each new state while the tab has it.

    With `only`, a list of names, nothing is pressed that is not on that way. Without `presses`, controls are counted.
    """

    visitor: Visitor
    session: Session
    survey: Survey
    limits: Limits
    inspect: Callable[[Node], None]
    only: Sequence[str] = ()
    presses: bool = True
    rows_open_records: bool = False

    def __post_init__(self) -> None:
        self._tab, self._left = self.session.tab, self.limits.presses
        self._known = set(self.survey.section.frame)
        self._at: Node | None = None
        self._offers = Offers()
        self._met: set[tuple[str, str, str]] = set()
        self._preferences: Preferences | None = None

    def work_through(self, place: Place, mode: str, seen: Observation) -> None:
        """The tab shows this place. What an earlier page of the route had too is not pressed again."""
        try:
            node = Node(place, seen.asked, mode, seen, self._tab.offers(), frozenset(self._known))
        except PageTrouble as trouble:
            self.visitor.recorder.skipped(seen.asked, f"its controls and links could not be read ({trouble})")
            return
        self._known |= {control.key for control in node.controls} | {form.key for form in node.offers.forms}
        self.survey.frame |= frame_of(node.offers, seen.url)
        self._preferences = None
        self._enter(node)
        self._forget_choices()

    def _enter(self, node: Node) -> None:
        self._at, self._offers = node, node.offers
        before = {link.url for link in node.before.offers.links if link.shown} if node.before else set()
        links = [link for link in node.offers.links if link.url not in before and (link.shown or not node.before)]
        forms = list({form.key: form for form in node.offers.forms if form.key not in node.known}.values())
        self.survey.states.append(state := State(node.place, node.mode, links, forms, node.seen.api_calls))
        state.write = next(
            (stop.request for stop in node.seen.stopped if node.before and stop.rule and stop.type != "Ping"), None
        )
        word = word_from(node.seen.view.texts, self.visitor.canaries.every)
        # What comes after a blocked write is the guard's doing, and what an earlier press brought is pressed already.
        controls = [] if state.write else node.controls
        known = node.known | {
            one.key
            for one in controls
            if node.before and (one.relabelled or (one.key, one.like, one.within) in self._met)
        }
        self._met |= {(one.key, one.like, one.within) for one in controls}
        choice = choose(controls, known, self.visitor.rules, self.limits.like_controls, word)
        state.left = [press.control for press, reason in choice.left if reason == MAY_WRITE or danger(press.control)]
        for press, reason in choice.left:
            self._tally(node, press, "left", reason)
        depth, sent = len(node.said), set[str]()
        reason = self._why_none(depth)
        named = self.only[node.mode.count(">") :][:1]
        wanted = [one for one in choice.presses if not self.only or one.name in named or self._opens_record(node, one)]
        pressed = [] if reason else wanted[: self._left]
        self._left -= len(pressed)
        for press in choice.presses:
            if press not in pressed:
                self._tally(
                    node,
                    press,
                    "found",
                    reason or ("the run is narrowed" if self.only else "it is cut by limits.presses"),
                )
            elif why := self._try(node, press, state, last=press is pressed[-1]):
                self._tally(node, press, "left", why)
            else:
                self._tally(node, press, "done")
                sent |= {press.control.target} if press.control.sends or press.control.target else set()
        for form in forms:
            done = not form.method and form.target in sent
            why = reason or (MAY_WRITE if form.method else "it has no field that could be tried")
            name = form_name(self.survey.section, node.mode, form)
            self.survey.tallies.append(
                Tally("forms", self.session.name, name, "done" if done else "found", node.page, why)
            )

    def _why_none(self, depth: int) -> str:
        if not self.presses:
            return "the reach is 'menu'"
        return "it is cut by limits.steps" if depth >= self.limits.steps else ""

    def _try(self, node: Node, press: Press, state: State, last: bool) -> str:
        try:
            return self._follow(node, press, state, last)
        except PageTrouble as trouble:
            self._at, self._preferences = None, None
            return f"the page could not be read after it ({trouble})"

    def _follow(self, node: Node, press: Press, state: State, last: bool) -> str:
        """Press, and work through what came. Gives why that could not be done, or ""."""
        self._preferences = self._preferences or self._tab.storage.preferences()
        seen = self._press(node, press)
        if seen and self.session.is_shut_out(seen) and not press.control.url:
            # Either the session had expired, or this ends it, or it is refused.
            if not self.session.alive():
                self.visitor.logins.renew(self.session)
            seen = self._press(node, press)
            if seen and self.session.is_sent_to_login(seen) and not self.session.alive():
                self.visitor.logins.renew(self.session)
                return "it ends the session"
        if not seen:
            return "it could not be reached again"
        child = self._arrive(node, press, seen, state)
        if child:
            self.inspect(child)
            if seen.loaded:
                self._enter(child)
            else:
                self._at = None
                self.survey.states.append(
                    State(child.place, child.mode, write=next((one.request for one in seen.stopped if one.rule), None))
                )
        if child and not last and self._at is child:
            self._undo(node, child, press.control)
        return ""

    def _press(self, node: Node, press: Press) -> Observation | None:
        if press.control.gesture == "link":
            self._at = None
            self._forget_choices()
            return self.visitor.visit(self.session, Place(press.control.url))
        for fresh in (self._at is not node, True):
            if fresh:
                self._forget_choices()
                self.visitor.visit(self.session, node.place)
            self._at = None
            self._tab.drain()
            seen = self._tab.observe_anew()
            control = find_control(self._tab.offers() if fresh else self._offers, press.step)
            if control and self._tab.use(control, press.step.text):
                return seen
            if fresh:
                break
        return None

    def _arrive(self, node: Node, press: Press, seen: Observation, state: State) -> Node | None:
        """The new state. None if the press only led to another page, which is then noted as a link."""
        control, document = press.control, next((one for one in seen.exchanges if one.top), None)
        if seen.popups:
            self._tab.close_windows()
        url = document.request.url if document else seen.url
        by_get = not document or document.request.method == "GET"
        # A script may keep its tab or its filter in the query. Where a document comes, the query may name a page.
        part = family if document else path_of
        elsewhere = by_get and part(url) != part(node.seen.url) and not seen.is_download
        moved = elsewhere and not (control.sends or control.url)
        opens_record = self._opens_record(node, press)
        if seen.popups or (moved and not opens_record):
            self.visitor.receive(self.session, None, seen.received)
            state.links += [Pressable(url, control.label, gesture="link", shown=True)] if document or moved else []
            return None
        if elsewhere and not moved and seen.loaded:
            # The results of a search are checked here. Their controls are those of another route.
            state.links.append(Pressable(seen.url, control.label, gesture="link"))
        elif (document and by_get) or moved:
            self.survey.opened.append(url)
        place = Place(control.url) if control.url else Place(node.place.url, (*node.place.steps, press.step))
        known = node.known | {one.key for one in (*node.controls, *node.offers.forms)}
        mode = "edit" if opens_record else f"{node.mode}>{press.name}"
        offers = self._tab.offers() if seen.loaded and (moved or not elsewhere) else Offers()
        return Node(place, node.page, mode, seen, offers, known, (*node.said, press.said), node)

    def _opens_record(self, node: Node, press: Press) -> bool:
        by_click = press.control.gesture in ("click", "dblclick")
        return self.rows_open_records and node.mode == "list" and press.control.name == "row" and by_click

    def _undo(self, node: Node, child: Node, control: Pressable) -> None:
        """Try what a person would. If the page is not as it was after that, the next press loads it afresh."""
        now = child
        if now.look != node.look and not (child.seen.document or child.seen.stopped):
            self._tab.observe_anew()
            if control.back is not None:
                self._tab.press(control.back)
            elif control.folds and not child.seen.view.dialog:
                self._tab.press(control.handle)
            elif child.seen.view.dialog or not child.seen.api_calls:
                self._tab.dismiss()
            else:
                return
            now = Node(node.place, node.page, node.mode, self._tab.seen, self._tab.offers())
        if now.look == node.look and not child.seen.errors:
            self._at, self._offers = node, now.offers

    def _forget_choices(self) -> None:
        if self._preferences and self.visitor.rules.site.owns(self._tab.seen.view.url):
            self._tab.storage.restore_preferences(self._preferences)

    def _tally(self, node: Node, press: Press, state: Literal["found", "left", "done"], reason: str = "") -> None:
        step = press.step
        which = (
            f"{f' ({step.nth + 1})' if step.nth else ''}{f' (option {step.text})' if step.action == 'select' else ''}"
        )
        name = f"{self.survey.section.name} {node.mode}>{press.name}{which}"
        self.survey.tallies.append(Tally("controls", self.session.name, name, state, node.page, reason))


def form_name(section: Section, mode: str, form: Pressable) -> str:
    """How coverage knows a form."""
    return f"{section.name} {mode}>{form.name}"
