"""Whether a probe was served: did what the owner got, beyond the page's frame, arrive?

Status, length and wording never decide alone. They only break a tie, where the owner's page holds nothing but
what other pages hold too.
"""

import csv
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import lxml.etree
import lxml.html

from FeatureCrawl.checks.wording import has_words, neutral, telling, whole_words
from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Exchange, Texts

_MOST_LEAVES = 5000


@dataclass(frozen=True)
class Comparison:
    """How much of the owner's own content arrived. `proof` is some of it; `kind` is the tier that decided."""

    kind: str = ""
    share: float = 0.0
    proof: tuple[str, ...] = ()

    def served(self, signalled: bool) -> bool:
        """`signalled`: the answer also looks like a refusal, so that a stray match is not enough."""
        if self.kind == "values":
            return self.share >= 0.5 if signalled else self.share > 0
        if self.kind == "prose":
            return self.share >= (0.8 if signalled else 0.5)
        return self.kind == "labels" and self.share >= 0.8 and not signalled


def compare(owner: Texts, got: Texts, frame: Iterable[str], names: tuple[str, str] = ("", "")) -> Comparison:
    """Compare by the strongest kind of text that the owner's page has of its own.

    `names` holds the owner's and the subject's username: a page that greets each by name is the same page.
    """

    def theirs(text: str) -> str:
        return re.sub(whole_words(names[0]), lambda _: names[1], text, flags=re.I) if all(names) else text

    common = set(frame)
    common_numbers = set(map(neutral, common))
    for kind in ("values", "prose", "labels"):
        received = got.visible | got.hidden if kind == "values" else got.visible
        wanted = {text for text in getattr(owner, kind) if telling(text) and neutral(text) not in common_numbers}
        # Where the subject's pages have their own name, the owner's name is part of the frame.
        wanted -= {text for text in wanted - received if theirs(text) in common or text == names[0]}
        if not wanted:
            continue
        plain = set(map(neutral, received))
        arrived = sorted(
            (text for text in wanted if neutral(text) in plain or theirs(text) in received), key=lambda t: (-len(t), t)
        )
        weight = (lambda text: 1) if kind != "prose" else (lambda text: min(len(text), 200))
        return Comparison(kind, sum(map(weight, arrived)) / sum(map(weight, wanted)), tuple(arrived[:3]))
    return Comparison()


def says_denied(got: Texts, owner: Texts) -> bool:
    return any(len(text) < 300 and says("denies", text) for text in got.visible - owner.visible)


def steady(first: Texts, second: Texts) -> Texts:
    """What two loads of a page share: clocks and counters fall out."""
    return Texts(first.values & second.values, first.prose & second.prose, first.labels & second.labels)


def texts_of(answer: Exchange) -> Texts:
    """The texts of an answer that no browser drew: JSON, HTML, lines of text, or a digest of other bytes."""
    kind = answer.headers.get("content-type", "")
    if answer.json is not None:
        found: Iterable[str] = _leaves(answer.json)
    elif not answer.body.strip():
        found = ()
    elif "html" in kind or "xml" in kind:
        found = _markup_texts(answer.body)
    elif "\0" in answer.text or "\ufffd" in answer.text[:200]:
        found = [f"a file with the digest {hashlib.sha256(answer.body).hexdigest()[:16]}"]
    else:
        lines = answer.text.replace("\r", "\n").split("\n")[:_MOST_LEAVES]
        if "csv" in kind and len(rows := [line[:100_000] for line in lines if line]) > 1:
            return Texts(values=_tidy(cell for row in csv.reader(rows[1:]) for cell in row), labels=_tidy(rows[:1]))
        found = lines
    return Texts(values=_tidy(found))


def shown_part(answer: Texts, page: Texts) -> Texts:
    """The values of an API answer that the page drew as data. The rest is layout, labels and bookkeeping."""
    drawn = "\n".join(page.values | page.prose)
    cells = set(map(neutral, page.values))
    return Texts(
        values=frozenset(
            text for text in filter(telling, answer.values) if neutral(text) in cells or has_words(drawn, text)
        )
    )


def language_of(answer: Exchange | None) -> str:
    """The language that a document declares, or ""."""
    declared = re.search(r"<html[^>]*\slang=[\"']?([a-z]+)", answer.text[:2000], re.I) if answer else None
    return (declared[1] if declared else answer.headers.get("content-language", "")[:2] if answer else "").lower()


def same_shape(one: Texts, other: Texts) -> bool:
    """Whether two pages have as many texts of each kind, as a page and its translation have."""
    return all(len(getattr(one, kind)) == len(getattr(other, kind)) for kind in ("values", "prose", "labels"))


def _tidy(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(" ".join(text.split())[:500] for _, text in zip(range(_MOST_LEAVES), texts, strict=False)) - {""}


def _leaves(value: Any) -> Iterator[str]:
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict | list):
            stack.extend(reversed(list(value.values() if isinstance(value, dict) else value)))
        elif isinstance(value, str) and re.search(r"</\w+>", value):
            yield from _markup_texts(value.encode(errors="replace"))
        elif value is not None:
            yield str(value)


def _markup_texts(markup: bytes) -> list[str]:
    try:
        root: Any = lxml.html.fromstring(markup, parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        return []
    return [str(text) for text in root.xpath("//text()[not(ancestor::script or ancestor::style)] | //input/@value")]
