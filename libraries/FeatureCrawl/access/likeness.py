"""Comparing answers: how they are built, and which of their texts say anything."""

import re
from collections.abc import Iterable
from functools import lru_cache

from FeatureCrawl.checks import words
from FeatureCrawl.checks.wording import neutral, telling
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import NO_SUCH_PAGE

ALIKE = 0.5
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?|\b1\d{9}(?:\d{3}|\.\d+)?\b")
_FROM_NOW = re.compile(rf"(?:\w+ ){{0,4}}(?:\d+ ?)?{words.source('units_of_time')}(?: \w+)?\W*", re.I)


def built_alike(first: Reading, second: Reading, frame: frozenset[str] = frozenset()) -> bool:
    """`frame` is what every page is built of."""
    mine, theirs = first.build - frame, second.build - frame
    return first.kind == second.kind and len(mine & theirs) >= ALIKE * len(mine | theirs)


def is_same_page(first: Reading, second: Reading) -> bool:
    """But for what changes by itself, and an address that it repeats."""
    mine, theirs = evidence(first.texts.visible), evidence(second.texts.visible)
    repeats = sum(NO_SUCH_PAGE in text for text in theirs)
    return first.build == second.build and max(len(mine - theirs), len(theirs - mine)) <= repeats


def evidence(texts: Iterable[str]) -> frozenset[str]:
    """The texts that could prove something, each in a form that is equal however its numbers are written."""
    return frozenset(filter(None, map(as_evidence, texts)))


@lru_cache(maxsize=200_000)
def as_evidence(text: str) -> str:
    """A time of day, or one that is told from now, changes by itself. An address may repeat what was asked."""
    if (len(text) < 40 and _FROM_NOW.fullmatch(text)) or text.startswith(("http://", "https://")):
        return ""
    lasting = _CLOCK.sub("", text).strip()
    return neutral(lasting) if telling(lasting) else ""


def is_name(text: str) -> bool:
    """Whether a text could be what a record is called: words, and no date, number or address."""
    is_words = bool(re.search(r"[^\W\d_]{2}", text)) and "://" not in text and not text.startswith("/")
    return is_words and len(text) < 200 and bool(as_evidence(text))
