"""Telling what a machine drew at random from what a person spelt."""

import re
from itertools import pairwise

_SHORTEST = 8
_MOST_SPELT_PAIRS = 0.62
_TOKEN = re.compile(r"[A-Za-z0-9+/_.~-]+=*")
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]+(?:-[0-9a-f]{4,})*", re.I)
_VOWELS, _CONSONANTS = "aeiou", "bcdfghklmnprstvw"
_CLUSTERS = (
    "ai au ay bj bl br by cc ch ck cl cr ct cy dd dr ds ea ee ei ex ey ff fl fr ft gg gh gl gn gr gs ht ia ie io ix iz"
    " je jo js ld ll ls lt ly mb ml mm mp ms nc nd nf ng nk nn ns nt nv ny oa oi oo ou ox ph pl pp pr ps pt py qu rc rd"
    " rg rk rl rm rn rr rs rt rv ry sc sh sl sp ss st sy th tp tr ts tt ty ua ue ui wn xp xt ze"
)
_SPELT = {
    *_CLUSTERS.split(),
    *(vowel + consonant for vowel in _VOWELS for consonant in _CONSONANTS),
    *(consonant + vowel for vowel in _VOWELS for consonant in _CONSONANTS),
}


def looks_random(value: str) -> bool:
    """Whether it is a key, a digest or a random id, and no number, word, slug or name from a program.

    Words and random letters have much the same entropy. They differ in which letters stand side by side.
    """
    if len(value) < _SHORTEST or not _TOKEN.fullmatch(value) or not re.search("[A-Za-z]", value):
        return False
    if _HEX.fullmatch(value):
        return True
    parts = re.findall("[A-Za-z0-9]+", re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", value))
    pairs = [pair for part in parts for pair in pairwise(part)]
    spelt = sum(_is_spelt(first, second) for first, second in pairs)
    return max(map(len, parts)) >= _SHORTEST - 2 and spelt < _MOST_SPELT_PAIRS * len(pairs)


def _is_spelt(first: str, second: str) -> bool:
    if first.isdigit() or second.isdigit():
        return first.isdigit() and second.isdigit()
    return (first + second).lower() in _SPELT and not (first.islower() and second.isupper())
