"""Looking for a canary in what a persona received, however it is escaped or packed."""

import base64
import html
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from urllib.parse import unquote_plus

from FeatureCrawl.model.observation import Exchange

MOST_UNPACKED_BYTES = 50_000_000
_MOST_REMEMBERED_BYTES = 100_000
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|x([0-9a-fA-F]{2})|([/\"'])|[nrt])")
_HIGHLIGHT = re.compile(r"</?(?:mark|em|b|strong|i|u|span|wbr)\b[^<>]*>|<!-- ?-->")


def _unescape(match: re.Match[str]) -> str:
    digits = match[1] or match[2] or match[3]
    return chr(int(digits, 16)) if digits else match[4] or " "


def _plain(text: str) -> str:
    """Text with three layers of JSON, HTML and URL escaping taken off, and its white space made even."""
    for _ in range(3):
        before = text
        text = _ESCAPE.sub(_unescape, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = unquote_plus(html.unescape(text).replace('""', '"'))
        if text == before:
            break
    return " ".join(unicodedata.normalize("NFC", text).split())


@cache
def _encodings(canary: str) -> list[bytes]:
    raw = canary.encode()
    forms = [raw, canary.encode("utf-16-le"), canary.encode("utf-16-be")]
    with suppress(UnicodeEncodeError):
        forms.append(canary.encode("cp1252"))
    if len(raw) >= 10:
        # Base64 depends on where the text starts. Each form leaves out the characters that its neighbours change.
        for shift in range(3):
            encoded = base64.b64encode(b"\0" * shift + raw)[(shift * 8 + 5) // 6 : (shift + len(raw)) * 8 // 6]
            forms += [encoded, encoded.replace(b"+", b"-").replace(b"/", b"_")]
    return forms


def _unpacked(body: bytes) -> Iterator[bytes]:
    """The body, and what a zip file, a spreadsheet, a gzip file or a PDF holds."""
    yield body
    with suppress(zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError):
        if body.startswith(b"PK\x03\x04"):
            room = MOST_UNPACKED_BYTES
            with zipfile.ZipFile(io.BytesIO(body)) as archive:
                for member in archive.infolist():
                    yield member.filename.encode()
                    yield (content := archive.open(member).read(room))
                    room -= len(content)
        elif body.startswith(b"\x1f\x8b"):
            yield zlib.decompressobj(wbits=31).decompress(body, MOST_UNPACKED_BYTES)
    if body.startswith(b"%PDF"):
        for stream in re.finditer(rb"stream\r?\n(x.*?)endstream", body, re.S):
            with suppress(zlib.error):
                yield zlib.decompressobj().decompress(stream[1], MOST_UNPACKED_BYTES // 10)


def found_in(body: bytes, canaries: Iterable[str]) -> set[str]:
    """Each page of an application asks for much that the last one did, so small bodies are searched once."""
    search = _search_once if len(body) <= _MOST_REMEMBERED_BYTES else _search
    return set(search(body, frozenset(canaries)))


def _search(body: bytes, canaries: frozenset[str]) -> set[str]:
    found: set[str] = set()
    for part in _unpacked(body) if canaries else ():
        found |= {canary for canary in canaries if any(form in part for form in _encodings(canary))}
        if rest := canaries - found:
            text = _plain(part.decode(errors="replace"))
            # A search may highlight a part of it.
            texts = (text, _HIGHLIGHT.sub("", text))
            found |= {canary for canary in rest if any(_plain(canary) in one for one in texts)}
    return found


_search_once = lru_cache(maxsize=512)(_search)


def held_by(answer: Exchange, canaries: Iterable[str]) -> set[str]:
    """The canaries in an answer's bytes, or in its text as its declared character set gives it."""
    if not (canaries := set(canaries)):
        return set()
    found, text = found_in(answer.body, canaries), answer.text
    return (
        found
        if text == answer.body.decode(errors="replace")
        else found | found_in(text.encode(errors="replace"), canaries)
    )


def leaked_by(answer: Exchange, canaries: Iterable[str]) -> set[str]:
    """The canaries in an answer, except those that its own request carried there."""
    named = " ".join(answer.headers.get(name, "") for name in ("location", "content-disposition"))
    canaries = set(canaries)
    found = held_by(answer, canaries) | found_in(named.encode(errors="replace"), canaries)
    return found - found_in(f"{answer.request.url} {answer.request.body}".encode(errors="replace"), found)
