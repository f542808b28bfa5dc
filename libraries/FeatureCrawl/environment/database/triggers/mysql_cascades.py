"""The chains of foreign keys that a deletion or a change of a key runs down. Pure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from FeatureCrawl.environment.database.engine import Link

_MOST_CHAINS = 60
_PASSIVE = ("RESTRICT", "NO ACTION")

Rules = dict[Link, dict[str, str]]
"""Each foreign key, with what it does on DELETE and on UPDATE."""


@dataclass(frozen=True)
class Chain:
    """`cause` is what happens to the row at its top, and `effect` to the rows at its end: DELETE or UPDATE."""

    cause: str
    links: tuple[Link, ...]
    effect: str

    @property
    def top(self) -> str:
        return self.links[0].parent

    @property
    def end(self) -> str:
        return self.links[-1].child


def cascades(rules: Rules) -> tuple[list[Chain], set[str]]:
    """Each chain, and the tables that a circle or too many chains lead to."""
    chains = [
        Chain(cause, (link,), _effect(cause, rule))
        for link, rule in rules.items()
        for cause in rule
        if rule[cause] not in _PASSIVE
    ]
    arrivals: Counter[tuple[str, str]] = Counter()
    beyond: list[tuple[Link, str]] = []
    for chain in chains:
        *earlier, last = chain.links
        arrivals[chain.cause, chain.end] += 1
        if last in earlier or arrivals[chain.cause, chain.end] > _MOST_CHAINS:
            beyond.append((last, chain.effect))
        else:
            steps = _steps_after(rules, last, chain.effect)
            chains += [Chain(chain.cause, (*chain.links, link), effect) for link, effect in steps]
    for step in beyond:
        beyond += [further for further in _steps_after(rules, *step) if further not in beyond]
    return chains, {link.child for link, _ in beyond}


def _steps_after(rules: Rules, last: Link, event: str) -> Iterator[tuple[Link, str]]:
    for link, rule in rules.items():
        is_touched = event == "DELETE" or not set(link.targets).isdisjoint(last.columns)
        if link.parent == last.child and is_touched and rule[event] not in _PASSIVE:
            yield link, _effect(event, rule)


def _effect(event: str, rule: dict[str, str]) -> str:
    return event if rule[event] == "CASCADE" else "UPDATE"
