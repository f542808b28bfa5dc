"""A request as its parts: each path segment, query value, leaf of the body, and header that says what is meant.

A part's name says where it stands: `/2` is the third segment, `#0` the first of a hash route, `?q` a parameter,
`=name` a form's field, `$.user.id` a leaf of JSON, `?input$.id` one in a parameter, and `@tenant-id` a header.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from FeatureCrawl.model.observation import Request, parse_json
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import identity, origin, path_of

Parts = dict[str, str]

MOST_LEAVES = 300
_ADDRESS = re.compile(r"(\w+://[^/?#]*)?([^?#]*)(?:\?([^#]*))?(?:#([^?]*)(?:\?(.*))?)?", re.S)
_KEYED = re.compile(rf"([?&])[^?&=#]+={KEY}(?:&|$)")
_SEGMENT = re.compile(r"(.*?)((?:\.[a-z][a-z0-9]{1,4})?(?:;.*)?)", re.S)
_OF_THE_BROWSER = re.compile(
    r"accept.*|content-.*|cookie|host|origin|referer|user-agent|if-.*|range|sec-.*|hx-.*|turbo-.*|cache-control"
    r"|pragma|priority|connection|upgrade.*|x-requested-with|authorization"
)
_ONLY_TRACES = re.compile(r"request|trace|correlation|session|device|client|transaction|span|visitor|idempoten")
_NAMES_A_HOLDER = re.compile(
    r"(?:^|-)(?:id|uuid|slug|tenant|org|organi[sz]ation|company|workspace|account|project|team|site|realm)$"
)
_PLAIN_VALUE = re.compile(r"[^\W\d][^\d]{0,60}|\d{1,8}")
NAMES_A_CREDENTIAL = re.compile(r"auth|token|[cx]srf|sess|jwt|api-?key|nonce|credential|secret|^sid$", re.I)


def says_what_is_meant(header: str, value: str) -> bool:
    """Whether a header names a tenant, a record or an operation, and is no credential and no trace."""
    if _OF_THE_BROWSER.fullmatch(header) or NAMES_A_CREDENTIAL.search(header) or _ONLY_TRACES.search(header):
        return False
    return bool(_NAMES_A_HOLDER.search(header) or _PLAIN_VALUE.fullmatch(value))


def parts_of(request: Request) -> Parts:
    return dict(_parts_of(request.url, request.body, tuple(request.headers.items())))


@lru_cache(maxsize=65536)
def _parts_of(url: str, body: str, headers: tuple[tuple[str, str], ...]) -> Parts:
    _, path, query, hash_path, hash_query = _pieces(url)
    parts = _segments("/", path) | _pairs("?", query)
    if "=" in hash_path and not hash_query:
        parts |= _pairs("#?", hash_path)
    else:
        parts |= _segments("#", hash_path) | _pairs("#?", hash_query)
    if (arguments := arguments_of(body)) is not None:
        parts |= _leaves("$", arguments)
    elif "urlencoded" in dict(headers).get("content-type", ""):
        parts |= _pairs("=", body)
    return parts | {f"@{name}": value for name, value in sorted(headers) if says_what_is_meant(name, value)}


def with_part(request: Request, name: str, value: str | None) -> Request:
    """The request with another value in one part. None takes a parameter, a field or a header out."""
    if name.startswith("@"):
        others = {header: text for header, text in request.headers.items() if header != name[1:]}
        return replace(request, headers=others if value is None else others | {name[1:]: value})
    if name.startswith("$"):
        return replace(request, body=_with_leaf(request.body, name, value))
    if name.startswith("="):
        return replace(request, body=_with_pair(request.body, name[1:], value))
    site, path, query, hash_path, hash_query = _pieces(request.url)
    if name.startswith("/"):
        path = _with_segment(path, int(name[1:]), value or "")
    elif name.startswith("?"):
        query = _with_pair(query, name[1:], value)
    elif not name.startswith("#?"):
        hash_path = _with_segment(hash_path, int(name[1:]), value or "")
    elif hash_query:
        hash_query = _with_pair(hash_query, name[2:], value)
    else:
        hash_path = _with_pair(hash_path, name[2:], value)
    url = site + path + (query and f"?{query}") + (hash_path and f"#{hash_path}") + (hash_query and f"?{hash_query}")
    return replace(request, url=url)


def with_keys(request: Request, keys: Mapping[str, str]) -> Request | None:
    """The request with these credentials. A part for which there is none is left out; None if a path needs one."""
    if KEY not in f"{request.url} {request.body} {request.headers}":
        return request
    place = path_of(request.url)
    headers = {f"@{name}": value for name, value in request.headers.items()}
    for name in [name for name, value in (parts_of(request) | headers).items() if value == KEY]:
        key = keys.get(f"{name} {place}") or (None if name[0] == "/" else keys.get(name))
        if name[0] == "/" and not key:
            return None
        request = with_part(request, name, key or None)
    return request


def key_of(request: Request) -> str:
    """Equal for two sendings of one request, and for a link with its owner's key and without."""
    body = arguments_of(request.body)
    said = request.body if body is None else json.dumps(body, sort_keys=True)
    headers = [f"{name}:{value}" for name, value in sorted(request.headers.items()) if says_what_is_meant(name, value)]
    return " ".join(
        filter(
            None,
            [
                request.method,
                origin(request.url) + identity(_KEYED.sub(r"\1", request.url).rstrip("?&")),
                said,
                *headers,
            ],
        )
    )


def arguments_of(text: str) -> Any:
    """A JSON body, without the number that JSON-RPC gives each call. None for any other."""
    body = parse_json(text) if text[:1] in ("{", "[") else None
    for call in body if isinstance(body, list) else [body]:
        if isinstance(call, dict) and "method" in call:
            call.pop("id", None)
    return body


def _pieces(url: str) -> tuple[str, ...]:
    found = _ADDRESS.fullmatch(url)
    assert found
    return found.groups("")


def _split_segment(segment: str) -> tuple[str, str]:
    found = _SEGMENT.fullmatch(segment)
    assert found
    return (found[1], found[2]) if found[1] else (segment, "")


def _segments(mark: str, path: str) -> Parts:
    segments = [segment.partition(";")[0] for segment in path.split("/") if segment]
    segments[-1:] = [_split_segment(last)[0] for last in segments[-1:]]
    return {f"{mark}{place}": unquote(segment) for place, segment in enumerate(segments)}


def _with_segment(path: str, place: int, value: str) -> str:
    segments = path.split("/")
    filled = [index for index, segment in enumerate(segments) if segment]
    old = segments[filled[place]]
    ending = _split_segment(old)[1] if place == len(filled) - 1 else "".join(old.partition(";")[1:])
    segments[filled[place]] = quote(value, safe="=,:@") + ending
    return "/".join(segments)


def _named_pairs(text: str) -> Iterator[tuple[str, str, str]]:
    """Each pair's name, which is numbered if it repeats, with its name and its value as they are written."""
    count: Counter[str] = Counter()
    for written, _, value in (pair.partition("=") for pair in text.split("&") if pair):
        count[name := unquote_plus(written)] += 1
        yield (name if count[name] == 1 else f"{name}~{count[name]}"), written, value


def _pairs(mark: str, text: str) -> Parts:
    parts: Parts = {}
    for name, _, written in _named_pairs(text):
        value = unquote_plus(written)
        inner = parse_json(value) if value[:1] in ("{", "[") else None
        parts |= _leaves(f"{mark}{name}$", inner) if inner else {f"{mark}{name}": value}
    return parts


def _with_pair(text: str, part: str, value: str | None) -> str:
    pairs = []
    for name, written, old in _named_pairs(text):
        if part.startswith(f"{name}$"):
            old = quote(_with_leaf(unquote_plus(old), part.removeprefix(name), value), safe="")
        elif name == part and value is None:
            continue
        elif name == part:
            old = quote(value or "", safe="")
        pairs.append(f"{written}={old}")
    return "&".join(pairs)


def _key_sources(name: str, holder: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each text or number below a JSON value: its name, what holds it, and its key there."""
    waiting, count = [(name, holder)], 0
    while waiting:
        name, holder = waiting.pop(0)
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, dict | list):
                waiting.append((f"{name}.{key}", value))
            elif isinstance(value, str | int) and not isinstance(value, bool):
                yield f"{name}.{key}", holder, key
                if (count := count + 1) >= MOST_LEAVES:
                    return


def _leaves(mark: str, value: Any) -> Parts:
    return {name: str(holder[key]) for name, holder, key in _key_sources(mark, value)}


def _with_leaf(text: str, part: str, value: str | None) -> str:
    body = json.loads(text)
    for name, holder, key in _key_sources("$", body):
        if name == part:
            is_number = isinstance(holder[key], int) and (value or "").isdecimal()
            holder[key] = int(value or 0) if is_number else value or ""
            break
    return json.dumps(body, separators=(",", ":"))
