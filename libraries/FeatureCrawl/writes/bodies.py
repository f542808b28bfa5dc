"""Editing a write's body. A multipart body is held as a plain form, and is packed again when it is sent."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from FeatureCrawl.model.forms import Upload
from FeatureCrawl.model.observation import Request, parse_json
from FeatureCrawl.writes.cells import names_column

FORM = "application/x-www-form-urlencoded"
Pairs = list[tuple[str, str]]
Files = tuple[str, ...] | None
"""The parts of a multipart body that hold files. None stands for a body that is not multipart."""

_BOUNDARY = "----FeatureCrawlBoundary"


def unpacked(request: Request, uploads: Iterable[Upload] = ()) -> tuple[Request, Files]:
    """The browser does not show a file's bytes in a request, so they are put back, as surrogates if need be."""
    boundary = re.search(r'multipart/form-data.*boundary="?([^";]+)', request.headers.get("content-type", ""))
    if not boundary:
        return request, None
    contents = {upload.name: upload.content.decode(errors="surrogateescape") for upload in uploads}
    pairs, files = [], []
    for part in f"\r\n{request.body}".split(f"\r\n--{boundary[1]}")[1:-1]:
        head, _, content = part.removeprefix("\r\n").partition("\r\n\r\n")
        if file := re.search(r'; filename="([^"]*)"', head):
            files.append(f"{head}\r\n\r\n{contents.get(file[1], content)}")
        elif name := re.search(r'; name="([^"]*)"', head):
            pairs.append((name[1], content))
    return with_pairs(replace(request, headers={**request.headers, "content-type": FORM}), pairs), tuple(files)


def packed(request: Request, files: Files) -> Request:
    if files is None:
        return request
    fields = [f'Content-Disposition: form-data; name="{name}"\r\n\r\n{value}' for name, value in pairs_of(request)]
    body = "".join(f"--{_BOUNDARY}\r\n{part}\r\n" for part in (*fields, *files)) + f"--{_BOUNDARY}--\r\n"
    kind = f"multipart/form-data; boundary={_BOUNDARY}"
    return replace(request, body=body, headers={**request.headers, "content-type": kind})


def is_form(request: Request) -> bool:
    return FORM in request.headers.get("content-type", "") and _json_of(request) is None


def pairs_of(request: Request) -> Pairs:
    return parse_qsl(request.body, keep_blank_values=True, errors="surrogateescape") if is_form(request) else []


def with_pairs(request: Request, pairs: Pairs) -> Request:
    return replace(request, body=urlencode(pairs, errors="surrogateescape"))


def with_field(request: Request, name: str, values: Sequence[str]) -> Request:
    """The request as it would be if this field held these values. JSON that has no such field stays as it is."""
    if is_form(request):
        pairs = pairs_of(request)
        place = next((place for place, pair in enumerate(pairs) if pair[0] == name), len(pairs))
        later = [pair for pair in pairs[place:] if pair[0] != name]
        return with_pairs(request, [*pairs[:place], *((name, value) for value in values), *later])
    body = _json_of(request)
    if not (way := _way_to(name, body)):
        return request
    holder = _holder(body, way)
    holder[way[-1]] = _of_the_same_type(holder[way[-1]], values)
    return replace(request, body=json.dumps(body))


def with_field_of(request: Request, name: str, source: Request) -> Request | None:
    """The request with this field as another request has it. None if that lacks it, or this one has no place for it."""
    if is_form(request):
        values = [value for other, value in pairs_of(source) if other == name]
        return with_field(request, name, values) if values else None
    body, theirs = _json_of(request), _json_of(source)
    if not (way := _way_to(name, theirs)):
        return None
    try:
        _holder(body, way)[way[-1]] = _holder(theirs, way)[way[-1]]
    except (LookupError, TypeError):
        return None
    return replace(request, body=json.dumps(body))


def with_one_more(request: Request, part: str, value: str) -> Request | None:
    """The request with a further item at the end of the list in which this part stands. None if it is in no list."""
    name = part[1:].partition("~")[0]
    if part[0] in "=?" and (name.endswith(("[]", "s")) or "~" in part):
        pair = urlencode([(name, value)])
        if part[0] == "=":
            return replace(request, body=f"{request.body}&{pair}")
        return replace(request, url=f"{request.url}&{pair}")
    body = _json_of(request)
    for way, held in _branches(body):
        if isinstance(held, list) and held and ".".join(["$", *map(str, way), "0"]) == part:
            held.append(_of_the_same_type(held[0], [value]))
            return replace(request, body=json.dumps(body))
    return None


def _json_of(request: Request) -> Any:
    return parse_json(request.body) if request.body[:1] in ("{", "[") else None


def _branches(body: Any) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each value below the top, with the keys that lead to it, the shallowest first."""
    waiting: list[tuple[tuple[Any, ...], Any]] = [((), body)]
    for way, held in waiting:
        if isinstance(held, dict | list):
            inner = held.items() if isinstance(held, dict) else enumerate(held)
            waiting += [((*way, key), value) for key, value in inner]
        if way:
            yield way, held


def _way_to(name: str, body: Any) -> tuple[Any, ...]:
    ways = [way for way, held in _branches(body) if not isinstance(held, dict) and isinstance(way[-1], str)]
    like = (way for way in ways if names_column(name, way[-1]) or names_column(way[-1], name))
    return next((way for way in ways if way[-1] == name), None) or next(like, ())


def _holder(body: Any, way: tuple[Any, ...]) -> Any:
    for key in way[:-1]:
        body = body[key]
    return body


def _of_the_same_type(old: Any, values: Sequence[str]) -> Any:
    if isinstance(old, bool):
        return bool(values)
    if isinstance(old, list):
        return [_of_the_same_type(old[0] if old else "", [value]) for value in values]
    value = values[-1] if values else ""
    return int(value) if isinstance(old, int) and value.isdecimal() else value
