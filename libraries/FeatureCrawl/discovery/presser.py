"""Pressing each control of a page, and those that it brings."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.storage import Preferences
from FeatureCrawl.checks.danger import SESSION_ENDS
from FeatureCrawl.discovery.choice import Choice, Press, afford
from FeatureCrawl.discovery.node import Landing, Node, landing
from FeatureCrawl.discovery.notes import Notes
from FeatureCrawl.discovery.trail import Trail
from FeatureCrawl.model.observation import Observation, Request
from FeatureCrawl.model.offers import Offers
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.urls import in_other_languages


@dataclass
class Presser:
    """`inspect` is shown each new state while the tab has it. `changed_the_login` is asked after a press that may have.

    With `only`, a list of names, nothing is pressed that is not on that way.
    """

    notes: Notes
    inspect: Callable[[Node], None]
    changed_the_login: Callable[[Observation], str]
    only: Sequence[str] = ()
    rows_open_records: bool = False
    run_has_stopped: Callable[[], bool] = lambda: False
    idle: Collection[str] = ()

    def __post_init__(self) -> None:
        self._visitor, self._session, self._limits = self.notes.visitor, self.notes.session, self.notes.limits
        self._tab, self._budget = self._session.tab, self._limits.presses
        self._met: set[tuple[str, str, str]] = set()
        self._preferences: Preferences | None = None
        self._by_address: dict[tuple[str, str], tuple[Link, str]] = {}
        self._trail = Trail(self._tab)

    def work_through(self, node: Node, keys: Collection[str] | None) -> None:
        """The tab shows this page. Of its own controls, those with these `keys` are pressed, or all."""
        self._met = {(control.key, control.like, control.within) for control in node.controls}
        whole = self.notes.choose(node.controls, node.seen)
        self._press_each(node, [press for press in whole.presses if keys is None or press.control.key in keys])
        self._forget_choices()

    def _enter(self, node: Node) -> None:
        choice = self._choose(node)
        self.notes.add_state(node)
        for press, reason in choice.left:
            self.notes.count_press(node, press, "left", reason)
        self._press_each(node, choice.presses)

    def _press_each(self, node: Node, presses: list[Press]) -> None:
        self._trail.arrived(node)
        pressed, why_not = self._within_limits(node, presses)
        forms = {form.target: form for form in node.offers.forms if not form.method}
        for press in presses:
            if self.run_has_stopped():
                return
            reason = (
                why_not if press not in pressed else "" if self._ask_by_address(node, press) else self._try(node, press)
            )
            state = "found" if press not in pressed else "left" if reason else "done"
            self.notes.count_press(node, press, state, reason)
            if press.control.sends and (form := forms.get(press.control.target)):
                self.notes.count("forms", node, form.name, state, reason)

    def _ask_by_address(self, node: Node, press: Press) -> bool:
        """Where one option has put its value into an address, the others are sent over HTTP."""
        if not (known := self._by_address.get((node.mode, press.control.key))) or self.only:
            return False
        link, parameter = known
        url = with_part(Request("GET", link.url), parameter, press.value).url
        self.notes.option(node, press, replace(link, url=url, label=press.said))
        return True

    def _choose(self, node: Node) -> Choice:
        """What comes after a blocked write is the guard's doing, and what an earlier press brought has been pressed."""
        controls = [] if node.write(self._visitor.rules.site) else node.controls
        places = {control: (control.key, control.like, control.within) for control in controls}
        met = {control.key for control in controls if control.relabelled or places[control] in self._met}
        met.update(self.idle)
        self._met.update(places.values())
        return self.notes.choose((control for control in controls if control.key not in node.known | met), node.seen)

    def _within_limits(self, node: Node, presses: list[Press]) -> tuple[list[Press], str]:
        """Those to press, and why not the others. The page's own controls are paid for before any that they bring."""
        if len(node.said) >= self._limits.steps:
            return [], "it is cut by limits.steps"
        if self.only:
            named = self.only[node.mode.count(">") :][:1]
            wanted = [press for press in presses if press.name in named or self._opens_record(node, press)]
            return wanted, "the run is narrowed"
        self._budget -= len(pressed := afford(presses, self._budget))
        return pressed, "it is cut by limits.presses"

    def _try(self, node: Node, press: Press) -> str:
        """Press, and work through what came. Gives why that could not be done, or ""."""
        try:
            seen = self._press_with_a_session(node, press)
            if isinstance(seen, str):
                return seen
            if reason := self.changed_the_login(seen):
                self._trail.forget()
                return reason
            acted = self._visitor.learn_actions(seen, node.seen.url, press.control.sends)
            child = self._arrive(node, press, seen, acted)
            self.inspect(child)
            if not child.passing:
                self._enter(child)
        except PageTrouble as trouble:
            self._preferences = None
            self._trail.forget()
            return f"the page could not be read after it ({trouble})"
        return ""

    def _press_with_a_session(self, node: Node, press: Press) -> Observation | str:
        session, logins = self._session, self._visitor.logins
        self._preferences = self._preferences or self._tab.storage.preferences()
        seen = self._press(node, press)
        if seen and session.is_shut_out(seen):
            # Either the session had expired, or this ends it, or it is refused.
            if not session.alive():
                logins.renew(session)
            seen = self._press(node, press)
            if seen and session.is_sent_to_login(seen) and not session.alive():
                logins.renew(session)
                return SESSION_ENDS
        return seen or "it could not be reached again"

    def _press(self, node: Node, press: Press) -> Observation | None:
        """As the page is now or, failing that, on a fresh one."""
        if seen := self._trail.switch_tab(node, press):
            return seen
        if (offers := self._trail.back_to(node)) and (seen := self._trail.use(offers, press.step)):
            return seen
        self._forget_choices()
        self._trail.forget()
        fresh = self._visitor.visit(self._session, node.place)
        return fresh and self._trail.use(self._tab.offers("none"), press.step)

    def _arrive(self, node: Node, press: Press, seen: Observation, acted: bool) -> Node:
        """Another route's page is noted as a link. Its controls are pressed there."""
        landed, url = landing(node.seen.url, press.control, seen)
        is_record = self._opens_record(node, press) and not seen.popups
        child = node.after(press, seen, "edit" if is_record else f"{node.mode}>{press.name}")
        if seen.popups:
            self._tab.close_windows()
        if landed is Landing.HERE or is_record:
            child.offers = self._tab.offers("new") if seen.loaded else Offers()
        child.passing = landed is Landing.ELSEWHERE and not is_record
        leads = url and seen.status < 400 and not acted and not in_other_languages(node.seen.url, [url])
        asks = press.control.sends or (press.control.options and landed is Landing.HERE)
        link = Link(
            url, press.said if asks else press.control.label, role="sorting" if asks else "navigation", like=press.name
        )
        asked = parts_of(Request("GET", url)) if leads and asks and press.value else {}
        if len(holding := [part for part, value in asked.items() if "?" in part and value == press.value]) == 1:
            self._by_address[node.mode, press.control.key] = link, holding[0]
        self.notes.state(child, [link] if leads and not is_record else [])
        return child

    def _opens_record(self, node: Node, press: Press) -> bool:
        return self.rows_open_records and node.mode == "list" and press.clicks_a_row

    def _forget_choices(self) -> None:
        if self._preferences and self._visitor.rules.site.owns(self._tab.seen.view.url):
            self._tab.storage.restore_preferences(self._preferences)
