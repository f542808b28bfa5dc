"""Ids that a client makes up each time that it loads, and sends with its calls. They name no record."""

from collections import Counter
from dataclasses import dataclass, field, replace

from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.model.sight import Call, Sight

_FEWEST_CALLS = 3


@dataclass
class LoadIds:
    """With a new id each time, one call would be a new row on each page. So the first id stands for the later ones.

    It takes two loads by one persona to tell: a tenant's id may come from nowhere too, but it stays the same.
    """

    _first: dict[tuple[str, str], str] = field(default_factory=dict)
    _stands_for_all: dict[str, str] = field(default_factory=dict)

    def calls_of(self, persona: str, sight: Sight) -> list[Call]:
        if not sight.made_up:
            return sight.calls
        parts = (pair for call in sight.calls for pair in parts_of(call.request).items())
        carried = [(part, value) for part, value in parts if value in sight.made_up]
        calls = Counter(value for _, value in carried)
        for part, value in carried if not sight.way else ():
            if calls[value] >= _FEWEST_CALLS and (first := self._first.setdefault((persona, part), value)) != value:
                self._stands_for_all.setdefault(part, next(iter(self._stands_for_all.values()), first))
        usual = {value: self._stands_for_all[part] for part, value in carried if part in self._stands_for_all}
        return [replace(call, request=_with_values(call.request, usual)) for call in sight.calls]


def _with_values(request: Request, values: dict[str, str]) -> Request:
    for part, value in parts_of(request).items():
        if value in values:
            request = with_part(request, part, values[value])
    return request
