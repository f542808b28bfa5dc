"""The word lists of `words.toml`, each as one pattern over all its languages."""

import re
import tomllib
from functools import cache
from pathlib import Path

LISTS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_UNSPACED = ("zh", "ja")
# The letters of scripts that put spaces between words.
_LETTER = "[0-9A-Za-z\u00c0-\u024f\u0400-\u04ff]"


@cache
def source(*names: str) -> str:
    """A pattern for any word of these lists, which JavaScript reads too."""
    languages = [entry for name in names for entry in LISTS[name].items()]
    spaced = "|".join(words for language, words in languages if language not in _UNSPACED)
    unspaced = [words for language, words in languages if language in _UNSPACED]
    return "(?:{})".format("|".join([f"(?<!{_LETTER})(?:{spaced})(?!{_LETTER})", *unspaced]))


@cache
def pattern(*names: str) -> re.Pattern[str]:
    return re.compile(source(*names), re.I)


def says(name: str, text: str) -> bool:
    """Whether a word of the list is anywhere in the text."""
    return bool(pattern(name).search(text))


def sources() -> dict[str, str]:
    """Every list, for the scripts that run in the page."""
    return {name: source(name) for name in LISTS}
