"""The variable parts of a request: in its path, its query, or the body of a read."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.discovery.routes import Routes
from FeatureCrawl.model.observation import Request, parse_json
from FeatureCrawl.model.urls import address, as_name, has_id, identity, path_of


def key_of(request: Request) -> str:
    """Equal for two sendings of one request."""
    return f"{request.method} {identity(request.url)} {json.dumps(_arguments(request) or request.body)}"


def route_of(request: Request, routes: Routes) -> str:
    """Such as `/jobs/{id}/history`. The method is named unless it is GET, and so is the operation in a body."""
    method = "" if request.method == "GET" else f"{request.method}@"
    return as_name(method + "@".join([routes.name(request.url), *call_names(request)[:1]]))


def path_values(url: str, routes: Routes) -> tuple[str, ...]:
    template = re.escape(re.split(r"[?;]", routes.name(url))[0]).replace(re.escape("{id}"), "([^/]+)")
    found = re.fullmatch(template, path_of(url))
    return found.groups() if found else ()


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(address(url).partition("?")[2].partition("#")[0], keep_blank_values=True))


def values_of(request: Request, routes: Routes) -> list[str]:
    """What may name a record."""
    return [*path_values(request.url, routes), *(value for value in given_in(request) if has_id(f"/{value}"))]


def given_in(request: Request) -> list[str]:
    """The values of its query and its body."""
    return [*query_of(request.url).values(), *map(str, _leaves(_arguments(request)))]


def kinds_in(text: str) -> set[str]:
    """The words of an address or a name, each in the singular."""
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {re.sub(r"(?:ies|y|e?s|e)$", "", word) for word in words} - {"api", "admin", "object"}


def with_value(request: Request, old: str, new: str) -> Request:
    """The request with `new` where the path last has `old`, or else the query or the body first has it."""
    parts, written = urlsplit(request.url), re.escape(quote(old))
    if spots := list(re.finditer(rf"(?<=/){written}(?=$|[/.;])", parts.path)):
        path = parts.path[: spots[-1].start()] + quote(new, safe="") + parts.path[spots[-1].end() :]
        return replace(request, url=parts._replace(path=path).geturl())
    query, count = re.subn(rf"(?<==){written}(?=$|&)", quote(new, safe=""), parts.query, count=1)
    if count:
        return replace(request, url=parts._replace(query=query).geturl())
    start = max(request.body.find('"params"'), request.body.find('"variables"'), 0)
    whole = rf'(?<=[\[:,"\s]){re.escape(old)}(?=["\],}}\s])'
    rest = re.sub(whole, lambda _: json.dumps(new)[1:-1], request.body[start:], count=1)
    return replace(request, body=request.body[:start] + rest)


def with_parameter(request: Request, name: str, value: str) -> Request:
    url = re.sub(rf"(?<=[?&]){re.escape(name)}=[^&#]*", f"{name}={quote(value, safe='')}", request.url, count=1)
    return replace(request, url=url)


def _arguments(request: Request) -> Any:
    """A JSON body, without the number that JSON-RPC gives each call."""
    body = parse_json(request.body) if request.body else None
    if isinstance(body, dict) and "method" in body:
        return {name: value for name, value in body.items() if name != "id"}
    return body


def _leaves(value: Any, depth: int = 0) -> Iterator[str | int]:
    if isinstance(value, dict | list) and depth < 8:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner, depth + 1)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield value
