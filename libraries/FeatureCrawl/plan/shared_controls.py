"""Controls that many pages share, as a header's search or a filter panel: each does the same wherever it is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from FeatureCrawl.model.sight import Sight

_AT_FIRST = 2


class SharedControls:
    """A control is pressed on one page after another, until it has done the same on two in a row."""

    def __init__(self) -> None:
        self._planned: Counter[str] = Counter()
        self._effects: dict[str, list[str | None]] = defaultdict(list)
        self._idle: Counter[str] = Counter()
        self._busy: set[str] = set()

    @property
    def idle(self) -> tuple[str, ...]:
        """The controls behind other controls that have done nothing to check on two pages, as an editor's toolbar."""
        return tuple(sorted(key for key, pages in self._idle.items() if pages >= _AT_FIRST and key not in self._busy))

    def is_known(self, key: str, has_new_code: bool) -> bool:
        """A click that showed nothing may do more on a page with other code."""
        *_, before, last = [None, None, *self._effects[key]]
        may_differ = has_new_code and not last and key.startswith("click")
        return last is not None and last == before and not may_differ

    def must_wait(self, keys: Collection[str]) -> bool:
        """For what these do on other pages. The more often one has differed, the more pages go ahead."""
        done = {key: len(self._effects[key]) for key in keys}
        return any(self._planned[key] - done[key] >= max(_AT_FIRST, done[key]) for key in keys)

    def planned(self, keys: Collection[str]) -> None:
        self._planned.update(keys)

    def pressed(self, keys: Collection[str], sights: Sequence[Sight]) -> None:
        for key in keys:
            effects = [sight.effect for sight in sights if sight.control == key and len(sight.way) == 1]
            self._effects[key].append("".join(effects) if effects else None)
        behind_others = [sight for sight in sights if len(sight.way) > 1]
        self._idle.update({sight.last_control for sight in behind_others if sight.is_idle})
        self._busy.update(sight.last_control for sight in behind_others if not sight.is_idle)
