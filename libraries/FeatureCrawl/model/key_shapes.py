"""Masking the credentials that nobody has named: by their randomness, their length, and what stands before them.

A key and a record's id can be spelt alike. So a path, where ids are usual, needs the most evidence.
"""

import base64
import re
from collections.abc import Collection
from urllib.parse import quote, unquote

from FeatureCrawl.model.randomness import looks_random

MASK = "***"
_KEY_LENGTH = 22
"""128 bits in base 64. Random ids are shorter, or have a shape of their own."""
_KEY_LENGTH_WHERE_LIKELY = 16
_HEX_KEY_LENGTH = 32

_ALWAYS_SECRET = re.compile(
    r".*(?:nonce|csrf|xsrf|sesskey|secret|signature|credential|(?:api|access|private)_?key).*"
    r"|(?:.*_)?(?:jwt|hmac|password|passwd|pwd|jsessionid|phpsessid|(?:access|refresh|auth|id|private)_?token)"
)
_OFTEN_SECRET = re.compile(r".*(?:key|tok|token|sess(?:ion)?(?:_?id)?)|(?:.*_)?(?:sid|sig|auth|authorization|bearer)")
_NAMES_A_RECORD = re.compile(
    r"(?:.*_)?(?:u?u?ids?|guid|pk|slug|sha|commits?|rev|revision|ref|from|to|base|head|before|after|cursor)"
)
_SEGMENT_BEFORE = r"[/_-](?:{})(?:[_-][\w-]*)?/(?:[\w-]{{1,12}}/)?$"
_BEFORE_A_GRANT = re.compile(
    _SEGMENT_BEFORE.format("reset|token|invite|verify|confirm|activate|unsubscribe|magic"), re.I
)
_BEFORE_A_KEY = re.compile(
    _SEGMENT_BEFORE.format("tokens|keys?|secrets?|invites|invitations?|share|feeds?|rss|ical|(?:web)?hooks?"), re.I
)
_BEFORE_AN_ID = re.compile(r"(?:\b|_)(?:commits?|revisions?|sha|id)\W{1,4}$", re.I)
_IN_AN_ADDRESS = re.compile(r"/[\w.@~-]*$|[?&;#][\w.%\[\]-]+=$")

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_OBJECT_ID, _ULID, _CUID = r"[0-9a-f]{24}", r"0[0-9A-HJKMNP-TV-Z]{25}", r"[a-z][0-9a-z]{23}|c[0-9a-z]{24}"
_GITHUB_NODE = r"[A-Z]{1,4}_[kl][\w-]{8,30}"
_RECORD_ID = re.compile("|".join((_OBJECT_ID, _ULID, _CUID, _GITHUB_NODE)))
_DIGEST = re.compile(rf"{_UUID}|(?<![A-Za-z0-9])[0-9a-fA-F]{{12,}}(?![A-Za-z0-9])")

_NEVER_AN_ID = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=%\w\w))eyJ[\w-]{6,}+\.[\w.-]{5,}[\w-]"  # A JSON web token, whole or cut off.
    r"|(?<=PRIVATE KEY-----)(?:[\w+/=\s]|\\n){16,}"
    r"|(?<=://)[^/\s:@]*:[^/\s@]+(?=@)",
    re.A,
)
_PARAMETER = re.compile(r"((?:[?&;#]|\\u0026)([\w.%\[\]-]{1,80})=)([^&#;?\s\"'<>\\:,)]+)")
_LABELLED = re.compile(
    r"(?<![\w?&;#/.-])(?P<name>[A-Za-z][\w-]{1,40})"
    r"(?:\\?[\"']?(?:: +|=| = )|\\?[\"']:|(?<=Bearer) )\\?[\"']?"
    r"(?!Bearer )(?P<value>[\w+/.~%-]++(?![\"']?[:=][ \"'\w])=*)"
)
_BASE64 = re.compile(r"(?<![\w/.:%+-])[A-Za-z0-9+][A-Za-z0-9+/]{31,}(?![\w.-])=*", re.A)
_WORD = re.compile(r"(?<![\w%-])(?:[\w-]|%2[BbFf]|%3[Dd]){16,}|(?<=%[0-9A-F]{2})[\w-]{16,}", re.A)


def mask_by_shape(text: str, readable: Collection[str] = ()) -> str:
    """`readable` holds the values that are known to name records."""
    shapes = _Shapes(readable)
    text = _NEVER_AN_ID.sub(MASK, text)
    text = _PARAMETER.sub(shapes.parameter, text)
    text = _LABELLED.sub(shapes.labelled, text)
    text = _BASE64.sub(shapes.base64, text)
    return _WORD.sub(shapes.word, text)


class _Shapes:
    def __init__(self, readable: Collection[str]) -> None:
        self._readable = readable

    def parameter(self, found: re.Match[str]) -> str:
        start, name, value = found[1], _snake_case(found[2]), unquote(found[3])
        if value in self._readable:
            return found[0]
        if _is_named_key(name, value):
            return start + MASK
        if value != found[3] and re.match(r"(?:https?:)?/|https?%3A|%2F", value):
            # An address to come back to.
            inner = mask_by_shape(value, self._readable)
            return found[0] if inner == value else start + quote(inner, safe="*")
        if _NAMES_A_RECORD.fullmatch(name) or value.startswith("/"):
            return found[0]
        return start + MASK if _is_key(value, _KEY_LENGTH_WHERE_LIKELY) else found[0]

    def labelled(self, found: re.Match[str]) -> str:
        """In prose a label is followed by a word or an address as often as by its value."""
        value = found["value"]
        if re.fullmatch(r"[A-Za-z][a-z]*\.?|/[a-z].*", value) or value in self._readable:
            return found[0]
        return found[0].removesuffix(value) + MASK if _is_named_key(_snake_case(found["name"]), value) else found[0]

    def base64(self, found: re.Match[str]) -> str:
        value = found[0]
        has_signs = re.search("[+/]", value) and re.search("[A-Z]", value)
        return MASK if has_signs and value not in self._readable and _is_key(value, _KEY_LENGTH) else value

    def word(self, found: re.Match[str]) -> str:
        value, before = unquote(found[0]), found.string[max(0, found.start() - 80) : found.start()]
        if value in self._readable or value.startswith("/"):
            return found[0]
        return MASK if _is_key_after(before, value) else found[0]


def _is_key_after(before: str, value: str) -> bool:
    if not _BEFORE_AN_ID.search(before):
        if _BEFORE_A_GRANT.search(before):
            return _has_random_part(value, _KEY_LENGTH_WHERE_LIKELY)
        if _BEFORE_A_KEY.search(before):
            return _is_key(value, _KEY_LENGTH_WHERE_LIKELY)
        if not _IN_AN_ADDRESS.search(before):
            return _is_key(value, _HEX_KEY_LENGTH if _DIGEST.fullmatch(value) else _KEY_LENGTH)
    return _is_key(value, _KEY_LENGTH) and _is_key(_DIGEST.sub("", value), _KEY_LENGTH)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", unquote(name)).strip("_").lower()


def _is_named_key(name: str, value: str) -> bool:
    if _ALWAYS_SECRET.fullmatch(name):
        return len(value) >= 6
    if not _OFTEN_SECRET.fullmatch(name) or len(value) < 10 or re.fullmatch(r"\d{1,15}", value):
        return False
    is_slug = re.fullmatch(r"(?:[A-Za-z]+|\d+)(?:[-_. ](?:[A-Za-z]+|\d+))*", value)
    return not is_slug or value.isdigit() or looks_random(value)


def _is_key(value: str, length: int) -> bool:
    if not _has_random_part(re.sub(_UUID, "", value), length):
        return False
    return not (_RECORD_ID.fullmatch(value.rstrip(".")) or _is_relay_id(value))


def _has_random_part(value: str, length: int) -> bool:
    """A key may have words in front, as `sk_live_…` has. A slug that ends in a short id is no key."""
    if len(value) < length:
        return False
    without_words = re.sub(r"^(?:[a-z]{3,}[-_])+", "", value)
    parts = [without_words, *re.split(r"[-_.]", value)]
    shortest = length - 2 if without_words != value else length
    return any(len(part) >= shortest and looks_random(part) for part in parts)


def _is_relay_id(value: str) -> bool:
    """A type's name and an id, in base 64."""
    try:
        decoded = base64.urlsafe_b64decode(value.rstrip("=") + "==")
    except ValueError:
        return False
    return bool(re.fullmatch(rb"(?:\d+:)?[A-Z][A-Za-z]+:?[\w-]+|gid://[\w/:-]+", decoded))
