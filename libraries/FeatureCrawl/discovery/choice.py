"""Choosing which of a page's controls to press. Pure, so the choice is the same on every run."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import parse_qsl

from FeatureCrawl.checks.guard_rules import GuardRules
from FeatureCrawl.model.observation import Control, Texts
from FeatureCrawl.model.place import Step
from FeatureCrawl.model.survey import Offers, Pressable
from FeatureCrawl.model.urls import address, as_name, family, identity, origin, path_of

T = TypeVar("T")
MAY_WRITE = "it may write; the reach 'writes' tries it"
_NAMES_A_FILE = re.compile(r"\b(?:csv|tsv|xlsx?|ods|pdf|ics|rss|atom)\b|export.*\?", re.I)
PICKS_A_LANGUAGE = "it changes the language"


@dataclass(frozen=True)
class Press:
    """One use of a control. `name` goes into the ids of its findings; `said` is the step in words."""

    control: Pressable
    step: Step
    name: str
    said: str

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


def keyed(controls: Iterable[Pressable], url: str) -> list[Pressable]:
    """The page's controls. A link to the page itself, sorted, filtered or paged, is one, named by what it changes.

    So is an export: its address often differs from another's only in the query.
    """
    found = []
    for control in controls:
        if control.gesture != "link" or (
            control.shown and control.row < 0 and (control.download or _NAMES_A_FILE.search(address(control.url)))
        ):
            found.append(control)
        elif control.shown and (changed := _changed_parameters(url, control.url)):
            found.append(replace(control, name=f"?{changed}", within=control.name))
    return found


def frame_of(offers: Offers, url: str) -> frozenset[str]:
    """The keys of the controls and forms around a page's content."""
    return frozenset(one.key for one in (*keyed(offers.controls, url), *offers.forms) if one.around and not one.url)


def choose(controls: Sequence[Pressable], known: Collection[str], rules: GuardRules, most: int, word: str) -> Choice:
    """`known` holds the keys of controls that are pressed elsewhere. `word` is what a search box is given."""
    groups: dict[str, list[Press]] = defaultdict(list)
    count: Counter[str] = Counter()
    for control in controls:
        nth = count[control.key]
        count[control.key] += 1
        in_a_further_row = control.row >= 0 and nth
        if not (control.key in known or in_a_further_row):
            by_name = control.options or control.gesture in ("link", "ask")
            groups[f"{control.gesture} {control.name if by_name else control.like}"] += _presses(control, nth, word)
    choice = Choice()
    for presses in groups.values():
        by_label: dict[object, Press] = {}
        for press in presses:
            by_label.setdefault(identity(press.control.url) if press.control.url else press.step, press)
        like = list(by_label.values())
        numbered = [
            press
            for press in like
            if not re.search(r"[^\W\d]", press.control.label) and re.search(r"\d", press.control.label)
        ]
        wanted = few([press for press in like if press not in numbered[1:-1]], most)
        for press in wanted:
            if reason := _why_not(press, rules):
                choice.left.append((press, reason))
            else:
                choice.presses.append(press)
        if cut := [press for press in like if press not in wanted and press not in numbered]:
            choice.left.append((cut[0], f"this and {len(cut) - 1} more like it are cut by limits.like_controls"))
    # Links come last: each loads a page of its own, so nothing has to be undone between them.
    choice.presses.sort(key=lambda press: (press.control.gesture == "link", press.control.gesture in ("ask", "select")))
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
    "link": ("follow", ""),
}


def control_name(name: str) -> str:
    return as_name(re.sub(r"[\s>:,]+", "-", name).strip("-")) or "control"


def _why_not(press: Press, rules: GuardRules) -> str:
    control = press.control
    if control.gesture in ("hover", "scroll"):
        return ""
    if control.language:
        return PICKS_A_LANGUAGE
    # The guard may know a POST as a read. A form that saves by GET would pass it.
    if control.method == "SUBMIT" or (control.method not in ("", "GET") and not rules.walk.reads):
        return rules.why_not(replace(control, method="")) or MAY_WRITE
    # Words such as "approve" and "archive" are actions on a button, unless it opens something in place.
    acts: Control = replace(control, method="", row=control.row if control.opens or control.url else 0)
    option = next((one for one in control.options if str(one[0]) == press.step.text), None)
    if control.gesture in ("ask", "select"):
        acts = Control(target=control.target)
    others = [Control(label=option[1], target=option[2] if "/" in option[2] else "")] if option else []
    others += [Control(label=control.text)] if control.sends else []
    return next(filter(None, map(rules.why_not, (acts, *others))), "")


def _changed_parameters(page: str, link: str) -> str:
    if origin(page) != origin(link) or family(page) != family(link) or path_of(page) != path_of(link):
        return ""
    before, after = (set(parse_qsl(identity(url).partition("?")[2], keep_blank_values=True)) for url in (page, link))
    return "&".join(sorted({name for name, _ in after - before}))
