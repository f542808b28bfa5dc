"""Choosing which of a page's controls to press. Pure, so the choice is the same on every run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from FeatureCrawl.checks.gate import PICKS_A_LANGUAGE, Gate
from FeatureCrawl.model.coverage import NOT_KNOWN_TO_READ
from FeatureCrawl.model.observation import Control, Texts
from FeatureCrawl.model.offers import Offers, Pressable
from FeatureCrawl.model.place import Step
from FeatureCrawl.model.urls import as_name

T = TypeVar("T")
MAY_WRITE = "it may write; the reach 'writes' tries it"


@dataclass(frozen=True)
class Press:
    """One use of a control. `name` goes into the ids of its findings; `said` is the step in words."""

    control: Pressable
    step: Step
    name: str
    said: str

    @property
    def counted_as(self) -> str:
        """Its name in the run's coverage."""
        nth = f" ({self.step.nth + 1})" if self.step.nth else ""
        return self.name + nth + (f" (option {self.step.text})" if self.step.action == "select" else "")

    @property
    def value(self) -> str:
        """That of the option which it chooses."""
        return next((value for number, _, value in self.control.options if str(number) == self.step.text), "")

    @property
    def clicks_a_row(self) -> bool:
        return self.control.name == "row" and self.control.gesture in ("click", "dblclick")


@dataclass
class Choice:
    """`left` holds what is not pressed, with the reason."""

    presses: list[Press] = field(default_factory=list)
    left: list[tuple[Press, str]] = field(default_factory=list)


def few(things: Sequence[T], most: int) -> Sequence[T]:
    """All of them, or of more than `most` the first two and the last."""
    return things if len(things) <= most else [*things[:2], things[-1]]


def frame_of(offers: Offers) -> frozenset[str]:
    """The keys of the controls around a page's content."""
    return frozenset(control.key for control in offers.controls if control.around)


def choose(controls: Sequence[Pressable], gate: Gate, most: int, word: str, only_reads: bool = False) -> Choice:
    """`word` is what a search box is given. With `only_reads`, nothing is pressed that is not known to read."""
    groups: dict[str, dict[Step, Press]] = defaultdict(dict)
    count: Counter[str] = Counter()
    for control in controls:
        nth = count[control.key]
        count[control.key] += 1
        if control.row < 0 or not nth:
            by_name = control.options or control.gesture == "ask"
            like = groups[f"{control.gesture} {control.name if by_name else control.like}"]
            like |= {press.step: press for press in _presses(control, nth, word) if press.step not in like}
    choice = Choice()
    for like in groups.values():
        numbered = [step for step, press in like.items() if re.fullmatch(r"[\W\d]*\d[\W\d]*", press.control.label)]
        passed_over = set(numbered[1:-1])
        worth_it = [press for step, press in like.items() if step not in passed_over]
        for press in few(worth_it, most):
            is_known = not only_reads or press.control.reads or press.clicks_a_row
            if reason := _why_not(press, gate) or ("" if is_known else NOT_KNOWN_TO_READ):
                choice.left.append((press, reason))
            else:
                choice.presses.append(press)
        if cut := worth_it[2:-1] if len(worth_it) > most else []:
            choice.left.append((cut[0], f"this and {len(cut) - 1} more like it are cut by limits.like_controls"))
    choice.presses.sort(key=lambda press: press.control.gesture in ("ask", "select"))
    return choice


def afford(presses: Sequence[Press], budget: int) -> list[Press]:
    """As many as the budget allows, in their order. A row, and one use of each form that reads, are paid first."""
    forms = {press.control.target: press for press in reversed(presses) if press.control.sends}.values()
    paid = sorted(presses, key=lambda press: press not in forms and not press.clicks_a_row)[:budget]
    return [press for press in presses if press in paid]


def word_from(texts: Texts, canaries: Iterable[str]) -> str:
    """A word of the page to search for. No part of a canary: an answer may repeat what it was asked."""
    hidden = " ".join(canaries).casefold()
    words = (
        word
        for kind in (texts.values, texts.prose, texts.labels)
        for text in sorted(kind)
        for word in re.findall(r"[^\W\d_]{3,12}", text)
    )
    return next((word for word in words if word.casefold() not in hidden), "a")


def _presses(control: Pressable, nth: int, word: str) -> list[Press]:
    def press(said: str, text: str = "", name: str = control.name) -> Press:
        return Press(control, Step(control.label, nth, control.gesture, control.key, text), control_name(name), said)

    label = f"'{control.label[:60] or control.name}'"
    if control.gesture == "ask":
        return [
            press(f"search for '{word}' in {label}", word),
            press(f"search for nothing in {label}", "", f"{control.name} (empty)"),
        ]
    if control.gesture == "select":
        return [press(f"choose '{text[:60]}' in {label}", str(number)) for number, text, _ in control.options]
    verb, suffix = _GESTURES.get(control.gesture, ("press", ""))
    return [press(f"{verb} {label}", name=control.name + suffix)]


_GESTURES = {
    "dblclick": ("double-click", " (double click)"),
    "contextmenu": ("right-click", " (right click)"),
    "hover": ("hover over", " (hover)"),
    "hold": ("hold down", ""),
    "keys": ("press the arrow keys and Enter on", ""),
    "drag": ("drag", " (drag)"),
    "slide": ("move", ""),
    "scroll": ("scroll to the", ""),
}


def control_name(name: str) -> str:
    return as_name(re.sub(r"[\s>:,]+", "-", name).strip("-")) or "control"


def _why_not(press: Press, gate: Gate) -> str:
    control = press.control
    if control.gesture in ("hover", "scroll"):
        return ""
    if control.language:
        return PICKS_A_LANGUAGE
    # The guard may know a POST as a read. A form that saves by GET would pass it.
    if control.method == "SUBMIT" or (control.method not in ("", "GET") and not gate.walk.reads):
        return gate.why_not(replace(control, method="")) or MAY_WRITE
    parts: list[Control] = [replace(control, method="", opens=control.opens or control.reads)]
    if control.gesture in ("ask", "select"):
        parts = [Control(target=control.target)]
    for number, label, value in control.options:
        if str(number) == press.step.text:
            parts.append(Control(label=label, target=value if "/" in value else "", opens=control.reads))
    parts += [Control(label=control.text, opens=control.reads)] if control.sends else []
    return next(filter(None, map(gate.why_not, parts)), "")
