"""Comparing texts whatever their script, and however their numbers and dates are written."""

import re
import unicodedata
from functools import lru_cache

_DATE = re.compile(r"(?<![\d.,])(\d{1,4})[-./年] ?(\d\d?)[-./月] ?(\d{1,4})(?![\d,]|\.\d)日?")
_NUMBER = re.compile(r"(\d{1,3}(?:[., '\u2019\u066c]\d{3})+|\d+)(?:[.,\u066b](\d+))?(?![\d.,]*\d)")
_AMOUNT = re.compile(r"\W*(\d+(?:\.\d+)?)\W*")
# Scripts that put no space between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff"
_IN_A_WORD = re.compile(rf"[^\W{_UNSPACED}]")


def telling(text: str) -> bool:
    """Whether a text is particular enough that its arrival means something. A wide character counts twice."""
    width = len(text) + sum(unicodedata.east_asian_width(character) == "W" for character in text[:4])
    return width >= 4 and not re.fullmatch(r"\W*|none|null|true|false|\d{1,4}|0[.,]0+", text, re.I)


@lru_cache(maxsize=65536)
def neutral(text: str) -> str:
    """Equal for `1,234.50` and `1.234,5 €`, and for `2031-05-04` and `04.05.2031`."""
    if not re.search(r"\d", text):
        return text
    plain = re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))
    plain = _DATE.sub(lambda date: "/".join(map(str, sorted(map(int, date.groups())))), plain)
    plain = _NUMBER.sub(_plain_number, plain)
    # Without its form, a small number is too common to tell anything.
    return (amount[1] if telling(amount[1]) else text) if (amount := _AMOUNT.fullmatch(plain)) else plain


def _plain_number(number: re.Match[str]) -> str:
    fraction = (number[2] or "").rstrip("0")
    return re.sub(r"\D", "", number[1]) + (f".{fraction}" if fraction else "")


def whole_words(text: str) -> str:
    """A pattern for the text where it is no part of a longer word. It takes milliseconds to compile."""
    return rf"(?<!{_IN_A_WORD.pattern}){re.escape(text)}(?!{_IN_A_WORD.pattern})"


def has_words(text: str, words: str) -> bool:
    """Whether the words are in the text, and are no part of a longer word there."""
    at = -1
    while (at := text.find(words, at + 1)) >= 0:
        if not (at and _IN_A_WORD.match(text, at - 1)) and not _IN_A_WORD.match(text, at + len(words)):
            return True
    return False
