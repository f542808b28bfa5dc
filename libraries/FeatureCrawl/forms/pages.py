"""What a page offers to send: its forms, its inline editors and its actions. Pure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from FeatureCrawl.checks.danger import SESSION_ENDS, danger, logs_out
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.forms import Drawn, Form, FormPage
from FeatureCrawl.model.observation import Control, Request
from FeatureCrawl.model.offers import Offers, SectionNotes
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.model.urls import address, identity

_OF_FIELDS = ("ask", "select", "slide")
_MOST_ROWS = 50
_NO_OFFERS = Offers()

Where = tuple[str, str, tuple[Step, ...]]


def where(persona: str, place: Place) -> Where:
    return persona, identity(place.url), place.steps


def form_pages(persona: str, noted: SectionNotes) -> list[FormPage]:
    """Each page that the walk saw in a section, and each state behind its controls that offers more."""
    blocked: dict[Where, list[Step]] = defaultdict(list)
    for state in noted.states:
        # What a field does as it changes is found by filling it in.
        if state.write and state.place.steps and (last := state.place.steps[-1]).action not in _OF_FIELDS:
            blocked[where(persona, Place(state.place.url, state.place.steps[:-1]))].append(last)
    section = noted.section.name
    controls = (f"controls {section} {sight.mode}>{seen.name}" for sight in noted.sights for seen in sight.controls)
    counted = frozenset([*controls, *(f"{countable.kind} {countable.name}" for countable in noted.countables)])
    pages: list[FormPage] = []
    met: dict[str, set[object]] = defaultdict(set)
    for state in (state for state in noted.states if not state.write):
        place = Place(state.place.url, state.place.steps)
        forms = forms_of(state.drawn, state.offers, blocked[where(persona, place)])
        shapes = {(form.key, *(field.name for field in form.editable)) for form in forms}
        if ">" not in state.mode or not shapes <= met[place.url]:
            calls = calls_of(place.url, state.calls)
            keys = frozenset(control.key for control in state.offers.controls)
            pages.append(FormPage(PageId(persona, section, state.mode), place, forms, calls, keys, counted))
        met[place.url] |= shapes
    return pages


def merged(pages: Iterable[FormPage]) -> list[FormPage]:
    """A page is seen when it is checked, and again when its controls are pressed."""
    found: dict[object, FormPage] = {}
    for page in pages:
        earlier = found.get(key := (page.page, where(page.persona, page.place)), page)
        forms = {form.key: form for form in (*(earlier.forms or ()), *(page.forms or ()))}
        is_seen = earlier.forms is not None or page.forms is not None
        counted = earlier.counted | page.counted
        found[key] = replace(earlier, forms=tuple(forms.values()) if is_seen else None, counted=counted)
    return list(found.values())


def forms_of(drawn: Drawn, offers: Offers = _NO_OFFERS, blocked: Sequence[Step] = ()) -> tuple[Form, ...]:
    """`blocked` are presses that are known to write. Each form gets the names that the walk gave it."""
    forms = []
    for form in drawn.forms:
        if form.button and not logs_out(form.button):
            forms.append(form)
        if form.loose:
            forms += [Form(f"field {field.name}", (field,), loose=True) for field in form.editable]
    form_names = {form.handle: form.name for form in offers.forms}
    controls = {control.handle: control for control in offers.controls}

    def named(form: Form) -> Form:
        control = controls.get(form.button.handle) if form.button else None
        names = (form_names.get(form.handle, ""), control.name if control else "")
        return replace(form, names=names, like=control.like if control else "")

    return tuple(map(named, (*forms, *_actions(drawn, offers, blocked))))


def calls_of(page: str, calls: Iterable[Request]) -> frozenset[str]:
    """The reads that carry a part of the page's address, with a blank for each such part."""
    own = set(parts_of(Request("GET", page)).values())
    found = set()
    for call in calls:
        parts = parts_of(call)
        if own.intersection(value for part, value in parts.items() if part != "/0" or len(parts) == 1):
            shape = (f"{part}={'' if value in own or part[0] != '/' else value}" for part, value in parts.items())
            found.add(" ".join([*shape, *call_names(call)]))
    return frozenset(found)


def _actions(drawn: Drawn, offers: Offers, blocked: Sequence[Step]) -> Iterator[Form]:
    """A form's second button mostly saves as its first does, so it is an action only if its label says more."""
    taken = {form.button.handle for form in drawn.forms if form.button}
    rows = {action.button.handle: action.row for action in drawn.actions if action.button}
    keys, count = set(), Counter[str]()
    for button in (action.button for action in drawn.actions if action.button):
        plain = replace(button, method="", target="") if button.handle in drawn.parts else button
        key = f"press {address(button.url) if button.url else button.target} {button.label} {rows[button.handle]}"
        if button.handle not in taken and _acts(plain):
            taken.add(button.handle)
            count[label := re.sub(r"\d+", "", button.label)] += key not in keys
            if key not in keys and count[label] <= _MOST_ROWS:
                keys.add(key)
                yield Form(key, button=button, row=rows[button.handle])
    harmful = (each for each in offers.controls if each.gesture not in (*_OF_FIELDS, "link") and _acts(each))
    for step in dict.fromkeys([*blocked, *(Step(each.label, 0, each.gesture, each.key) for each in harmful)]):
        control = next(islice((each for each in offers.controls if each.key == step.key), step.nth, None), None)
        if control and control.handle not in taken | drawn.parts and not logs_out(control):
            taken.add(control.handle)
            yield Form(f"use {control.target} {step.key} {step.nth}", button=control, step=step)


def _acts(control: Control) -> bool:
    return danger(control) not in ("", SESSION_ENDS) and not logs_out(control)
