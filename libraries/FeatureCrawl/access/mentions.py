"""Finding a refused record in an answer that is about something else: a list, a search, a feed or an export."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.access.table import Row
from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.model.reading import Reading


@dataclass(frozen=True)
class Secret:
    """A record that a persona is refused, although they have others of its kind. `texts` are its own."""

    record: Row
    name: str
    value: str
    texts: frozenset[str]


def mentioned(reading: Reading, secrets: Iterable[Secret]) -> Iterator[Secret]:
    said = "\n".join(reading.texts.visible)
    return (secret for secret in secrets if has_words(said, secret.name))


def held(reading: Reading, secrets: Iterable[Secret]) -> Secret | None:
    """A name alone may be a mere mention. An answer holds a record if its id or more of it stands beside that."""
    for secret in mentioned(reading, secrets):
        names_it = re.compile(rf"(?:^|[/=:]){re.escape(secret.value)}(?:$|[/&?#.])")
        for item in _items(reading):
            rest = {text for text in item if not has_words(text, secret.name)}
            if len(rest) < len(item) and (any(map(names_it.search, rest)) or evidence(rest) & secret.texts):
                return secret
    return None


def _items(reading: Reading) -> Iterator[set[str]]:
    yield from (set(item.values()) for items in reading.lists.values() for item in items)
    yield from ({link.url, link.label, *link.texts} for link in reading.links)
