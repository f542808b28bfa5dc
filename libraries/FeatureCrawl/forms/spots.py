"""The places at which forms are looked for, from what the walk and the access probes recorded. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from FeatureCrawl.config.schema import Persona
from FeatureCrawl.forms.uses import Spot
from FeatureCrawl.model.entries import Access, PageId
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.model.survey import Survey
from FeatureCrawl.model.urls import identity, route

_OF_FIELDS = ("ask", "select", "slide")


def spots_of(persona: str, survey: Survey) -> list[Spot]:
    """Each page, and each state behind its controls that brought fields, or a control that writes or may."""
    presses: dict[tuple[str, tuple[Step, ...]], list[Step]] = defaultdict(list)
    for state in survey.states:
        # What a field does as it changes is found by filling it in.
        if state.write and state.place.steps and (last := state.place.steps[-1]).action not in _OF_FIELDS:
            presses[state.place.url, state.place.steps[:-1]].append(last)
        for control in (one for one in state.left if one.gesture not in (*_OF_FIELDS, "link")):
            presses[state.place.url, state.place.steps].append(Step(control.label, 0, control.gesture, control.key))
    at = survey.section.name
    controls = (f"controls {at} {sight.mode}>{seen.name}" for sight in survey.sights for seen in sight.controls)
    counted = frozenset([*controls, *(f"{tally.kind} {tally.name}" for tally in survey.tallies)])
    spots = []
    for state in survey.states:
        here, page = presses[state.place.url, state.place.steps], PageId(persona, survey.section.name, state.mode)
        may_offer = bool(
            here
            or state.left
            or any(form.method for form in state.forms)
            or (state.brings_fields and not state.write)
            or state.has_acting_links
        )
        if may_offer or ">" not in state.mode:
            place = Place(state.place.url, state.place.steps)
            spots.append(Spot(page, place, tuple(here), may_offer=may_offer, counted=counted))
    return spots


def merged(spots: Iterable[Spot]) -> list[Spot]:
    """A page is seen when it is checked, and again when its controls are pressed."""
    found: dict[object, Spot] = {}
    for spot in spots:
        earlier = found.get(key := (spot.page, spot.where), spot)
        presses = tuple(dict.fromkeys([*earlier.presses, *spot.presses]))
        may_offer, counted = earlier.may_offer or spot.may_offer, earlier.counted | spot.counted
        found[key] = replace(spot, presses=presses, may_offer=may_offer, counted=counted)
    return sorted(found.values(), key=lambda spot: spot.page.persona)


def forbidden_pages(probes: Iterable[Access]) -> dict[str, list[str]]:
    """Persona → the pages that they must not open, whether or not they could."""
    pages = defaultdict(list)
    for probe in probes:
        if probe.kind != "api" and probe.check != "project_filter" and probe.outcome != "undecided":
            pages[probe.persona].append(probe.url)
    return pages


def foreign_spots(probes: Sequence[Access], personas: Mapping[str, Persona]) -> list[Spot]:
    """For each persona and route, one page that they are refused, as the widest persona who is not."""
    refused = {name: set(map(identity, urls)) for name, urls in forbidden_pages(probes).items()}
    widest = sorted(
        (name for name in personas if personas[name].logs_in), key=lambda name: not personas[name].unrestricted
    )
    spots: dict[tuple[str, str], Spot] = {}
    for probe in probes:
        owner = next((name for name in widest if identity(probe.url) not in refused.get(name, ())), None)
        if owner and identity(probe.url) in refused.get(probe.persona, ()):
            spot = Spot(PageId(owner, probe.section, "foreign"), Place(probe.url), foreign=probe.persona in widest)
            spots.setdefault((probe.persona, route(probe.url)), spot)
    return list(spots.values())
