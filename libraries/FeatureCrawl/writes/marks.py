"""The mark in each text that is typed, by which it is known again in a row or on a page."""

import hashlib
import re
from collections.abc import Mapping

PREFIX = "fcq"
MARK = re.compile(rf"{PREFIX}[a-p]{{6}}", re.I)
_HIGHLIGHTED = re.compile(rf"({PREFIX})</\w+>([a-p]{{6}})", re.I)


def mark_for(salt: str, name: str) -> str:
    digits = hashlib.sha256(ascii((salt, name)).encode()).hexdigest()[:6]
    return PREFIX + "".join(chr(ord("a") + int(digit, 16)) for digit in digits)


def marks_in(*values: object) -> frozenset[str]:
    return frozenset(mark.lower() for value in values for mark in MARK.findall(str(value)))


def highlighted_marks(markup: str) -> frozenset[str]:
    """A search for their prefix may wrap it in an element, which parts it from the rest."""
    return marks_in(*map("".join, _HIGHLIGHTED.findall(markup)))


def with_marks(text: str, others: Mapping[str, str]) -> str:
    """The text with other marks in the place of some, each in the same case."""

    def other(found: re.Match[str]) -> str:
        mark = others.get(found[0].lower(), found[0])
        return mark.upper() if found[0].isupper() else mark

    return MARK.sub(other, text)
