"""Pressing each control of a page, and those that it brings."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.storage import Preferences
from FeatureCrawl.checks.danger import SESSION_ENDS, danger, logs_out
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.changes import UNCHANGED, Changes
from FeatureCrawl.discovery.choice import MAY_WRITE, Choice, Press, afford, choose, frame_of, word_from
from FeatureCrawl.discovery.node import Landing, Node, landing
from FeatureCrawl.discovery.trail import Trail
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.survey import Offers, Pressable, State, Survey
from FeatureCrawl.model.urls import in_other_languages
from FeatureCrawl.sessions.session import Session


@dataclass
class Presser:
    """It works through the pages of one route. `inspect` is shown each new state while the tab has it.

    With `only`, a list of names, nothing is pressed that is not on that way. Without `presses`, controls are counted.
    `records` holds the addresses of a list's records, which are opened as pages.
    """

    visitor: Visitor
    session: Session
    survey: Survey
    limits: Limits
    changes: Changes
    inspect: Callable[[Node], None]
    only: Sequence[str] = ()
    presses: bool = True
    records: Collection[str] = ()
    rows_open_records: bool = False

    def __post_init__(self) -> None:
        self._tab, self._budget = self.session.tab, self.limits.presses
        self._known = set(self.survey.section.frame)
        self._met: set[tuple[str, str, str]] = set()
        self._preferences: Preferences | None = None
        self._unchanged = False
        self._trail = Trail(self._tab)

    def work_through(self, place: Place, mode: str, seen: Observation) -> None:
        """The tab shows this place. What an earlier page of the route had too is not pressed again."""
        try:
            node = Node(place, seen.asked, mode, seen, self._tab.offers(), frozenset(self._known))
            if self.presses:
                mark = self.changes.fingerprint(self.session.name, seen, node.offers, self._tab.code())
                self.survey.fingerprints.append(mark)
                self._unchanged = mark in self.changes.earlier
        except PageTrouble as trouble:
            self.visitor.recorder.skipped(seen.asked, f"its controls and links could not be read ({trouble})")
            return
        self._known |= node.keys
        self.survey.frame |= frame_of(node.offers, seen.url)
        self._preferences = None
        self._trail.forget()
        self._enter(node)
        self._forget_choices()

    def _enter(self, node: Node) -> None:
        self._trail.arrived(node)
        forms = list({form.key: form for form in node.offers.forms if form.key not in node.known}.values())
        state = State(node.place, node.mode, node.offers.links, forms, node.seen.api_calls, node.write)
        view, was = node.seen.view, node.before.seen.view if node.before else None
        state.brings_fields = view.editable and not (was and was.editable and view.texts.labels <= was.texts.labels)
        state.texts, state.unchanged = node.seen.view.texts, self._unchanged
        self.survey.states.append(state)
        translated = in_other_languages(node.seen.url, (link.url for link in state.links))
        state.links = [replace(link, language=True) if link.url in translated else link for link in state.links]
        choice, sent = self._choose(node), set[str]()
        state.left = [press.control for press, reason in choice.left if reason == MAY_WRITE or danger(press.control)]
        for press, reason in choice.left:
            self._tally(node, press, "left", reason)
        pressed, why_not = self._within_limits(node, choice.presses)
        for press in choice.presses:
            if press not in pressed:
                self._tally(node, press, "found", why_not)
            elif trouble := self._try(node, press, state):
                self._tally(node, press, "left", trouble)
            else:
                self._tally(node, press, "done")
                sent |= {press.control.target} if press.control.sends or press.control.target else set()
        for form in forms:
            if self._unchanged or not self.presses:
                why = why_not
            elif form.method:
                why = SESSION_ENDS if logs_out(form) else MAY_WRITE
            else:
                why = "it has nothing to fill in" if pressed == choice.presses else why_not
            tally = Tally(
                "forms", self.session.name, form_name(self.survey.section, node.mode, form), "found", node.page, why
            )
            self.survey.tallies.append(
                replace(tally, state="done") if not form.method and form.target in sent else tally
            )

    def _choose(self, node: Node) -> Choice:
        """What comes after a blocked write is the guard's doing, and what an earlier press brought has been pressed."""
        controls = [] if node.write else [one for one in node.controls if one.url not in self.records]
        met = {one.key for one in controls if one.relabelled or (one.key, one.like, one.within) in self._met}
        self._met |= {(one.key, one.like, one.within) for one in controls}
        word = word_from(node.seen.view.texts, self.visitor.canaries.every)
        return choose(
            controls, node.known | (met if node.before else set()), self.visitor.rules, self.limits.like_controls, word
        )

    def _within_limits(self, node: Node, presses: list[Press]) -> tuple[list[Press], str]:
        """Those to press, and why not the others. The page's own controls are paid for before any that they bring."""
        if not self.presses:
            return [], "the reach is 'menu'"
        if self._unchanged:
            return [], UNCHANGED
        if len(node.said) >= self.limits.steps:
            return [], "it is cut by limits.steps"
        if self.only:
            named = self.only[node.mode.count(">") :][:1]
            return [one for one in presses if one.name in named or self._opens_record(node, one)], "the run is narrowed"
        self._budget -= len(pressed := afford(presses, self._budget))
        return pressed, "it is cut by limits.presses"

    def _try(self, node: Node, press: Press, state: State) -> str:
        """Press, and work through what came. Gives why that could not be done, or ""."""
        try:
            seen = self._press_with_a_session(node, press)
            if isinstance(seen, str):
                return seen
            child = self._arrive(node, press, seen, state)
            self.inspect(child)
            if not child.passing:
                self._enter(child)
        except PageTrouble as trouble:
            self._preferences = None
            self._trail.forget()
            return f"the page could not be read after it ({trouble})"
        return ""

    def _press_with_a_session(self, node: Node, press: Press) -> Observation | str:
        self._preferences = self._preferences or self._tab.storage.preferences()
        seen = self._press(node, press)
        if seen and self.session.is_shut_out(seen) and not press.control.url:
            # Either the session had expired, or this ends it, or it is refused.
            if not self.session.alive():
                self.visitor.logins.renew(self.session)
            seen = self._press(node, press)
            if seen and self.session.is_sent_to_login(seen) and not self.session.alive():
                self.visitor.logins.renew(self.session)
                return SESSION_ENDS
        return seen or "it could not be reached again"

    def _press(self, node: Node, press: Press) -> Observation | None:
        """As the page is now or, failing that, on a fresh one."""
        if not (url := press.control.url) and (seen := self._trail.switch_tab(node, press)):
            return seen
        if not url and (offers := self._trail.back_to(node)) and (seen := self._trail.use(offers, press.step)):
            return seen
        self._forget_choices()
        self._trail.forget()
        seen = self.visitor.visit(self.session, Place(url) if url else node.place)
        return seen if url or not seen else self._trail.use(self._tab.offers("none"), press.step)

    def _arrive(self, node: Node, press: Press, seen: Observation, state: State) -> Node:
        """Another route's page is noted as a link. Its controls are pressed there."""
        landed, url = landing(node.seen.url, press.control, seen)
        is_record = self._opens_record(node, press) and not seen.popups
        child = node.after(press, seen, "edit" if is_record else f"{node.mode}>{press.name}")
        if url:
            self.visitor.creates_a_record(url, seen)
        if seen.popups:
            self._tab.close_windows()
        if landed is Landing.HERE or is_record:
            self.survey.opened += [url] if url else []
            child.offers = self._tab.offers("new") if seen.loaded else Offers()
        else:
            language = bool(url and in_other_languages(node.seen.url, [url]))
            state.links += (
                [Pressable(url, press.control.label, name=press.name, gesture="link", language=language)] if url else []
            )
            child.passing = landed is Landing.ELSEWHERE
        return child

    def _opens_record(self, node: Node, press: Press) -> bool:
        return self.rows_open_records and node.mode == "list" and press.clicks_a_row

    def _forget_choices(self) -> None:
        if self._preferences and self.visitor.rules.site.owns(self._tab.seen.view.url):
            self._tab.storage.restore_preferences(self._preferences)

    def _tally(self, node: Node, press: Press, state: Literal["found", "left", "done"], reason: str = "") -> None:
        step, name = press.step, f"{self.survey.section.name} {node.mode}>{press.name}"
        name += f" ({press.control.within})" if press.name.startswith("?") else ""
        name += f" ({step.nth + 1})" if step.nth else ""
        name += f" (option {step.text})" if step.action == "select" else ""
        self.survey.tallies.append(Tally("controls", self.session.name, name, state, node.page, reason))


def form_name(section: Section, mode: str, form: Pressable) -> str:
    """How coverage knows a form."""
    return f"{section.name} {mode}>{form.name}"
