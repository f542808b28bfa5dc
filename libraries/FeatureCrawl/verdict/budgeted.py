"""The places that a page quality budget lists under one rule."""

from collections import defaultdict
from collections.abc import Iterable

from FeatureCrawl.model.entries import Posture
from FeatureCrawl.verdict.files import spellings

PageKey = tuple[str, bool]
"""A section, and whether it is the page of a record."""


class BudgetedPlaces:
    """A page of the menu is known for the persona that is listed with it.

    Beyond the menu only one of the personas is checked, so any will do. Nor does the label of a control count.
    """

    def __init__(self, listed: Iterable[str] = ()) -> None:
        self._listed = {spelling for place in listed for spelling in spellings(place)}
        self._pages: set[PageKey] = set()
        self._states: dict[PageKey, set[str]] = defaultdict(set)
        for place in self._listed:
            section, _, mode = place.partition(":")[2].partition(":")
            page, presses = _split(section, mode)
            if presses:
                self._states[page].add(presses)
            else:
                self._pages.add(page)

    def holds(self, broken: Posture) -> bool:
        page, presses = _split(broken.section, broken.mode)
        if presses:
            return page in self._states
        return broken.page_id in self._listed or (broken.deep and page in self._pages)

    def further_states(self, broken: Iterable[Posture]) -> list[Posture]:
        found: dict[PageKey, dict[str, Posture]] = defaultdict(dict)
        for posture in broken:
            page, presses = _split(posture.section, posture.mode)
            if presses and page in self._states:
                found[page][presses] = posture
        return [
            posture
            for page, states in found.items()
            for presses, posture in states.items()
            if len(states) > len(self._states[page]) and presses not in self._states[page]
        ]


def _split(section: str, mode: str) -> tuple[PageKey, str]:
    page, _, presses = mode.partition(">")
    return (section, page == "edit"), presses
