"""Lists of routes: OpenAPI 2 and 3 in JSON or YAML, or plain text with one route a line."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml

from FeatureCrawl.model.errors import CrawlError

MOST_BYTES = 10_000_000
MOST_LEVELS = 100
_LINE = re.compile(r"(?:(GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)\s+)?(/\S*)", re.I)


def routes_in(data: bytes, source: str) -> list[str]:
    """The addresses that answer GET, with `{name}` for each variable part."""
    if len(data) > MOST_BYTES:
        raise _unusable(source, f"it is over {MOST_BYTES // 1_000_000} MB")
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise _unusable(source, "it is not UTF-8") from None
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if not lines:
        raise _unusable(source, "it is empty")
    return routes_of_lines(lines, source) if _LINE.fullmatch(lines[0]) else _of_openapi(_parsed(text, source), source)


def routes_of_lines(lines: Iterable[str], source: str) -> list[str]:
    routes = []
    for line in lines:
        if not (found := _LINE.fullmatch(line)):
            raise _unusable(source, f"'{line[:80]}' is not a path, or a method and a path")
        routes += [found[2]] if (found[1] or "GET").upper() == "GET" else []
    return routes


def _parsed(text: str, source: str) -> Any:
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text)
        depth = 0
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MOST_LEVELS:
                raise RecursionError
        # This loader expands no merge key, with which a few lines could fill the memory.
        return yaml.load(text, yaml.CBaseLoader)
    except RecursionError:
        raise _unusable(source, "it is nested too deeply") from None
    except (ValueError, yaml.YAMLError) as error:
        raise _unusable(source, f"it is malformed ({' '.join(str(error).split())[:160]})") from None


def _of_openapi(root: Any, source: str) -> list[str]:
    if (
        not isinstance(root, dict)
        or not {"openapi", "swagger"} & root.keys()
        or not isinstance(root.get("paths"), dict)
    ):
        raise _unusable(source, "it is neither an OpenAPI description with paths nor a list of routes")
    _refuse_remote(root, source)
    routes = []
    try:
        server = (root.get("servers") or [{}])[0]
        base = root.get("basePath") or server.get("url", "")
        for name, variable in server.get("variables", {}).items():
            base = base.replace(f"{{{name}}}", str(variable["default"]))
        for path, item in root["paths"].items():
            if path.startswith("/") and "get" in (item := _resolved(item, root)):
                parameters = [
                    _resolved(one, root) for part in (item, item["get"]) for one in part.get("parameters", ())
                ]
                needed = [
                    one["name"] for one in parameters if one["in"] == "query" and one.get("required") in (True, "true")
                ]
                query = "&".join(f"{name}={{{name}}}" for name in dict.fromkeys(needed))
                routes.append(urlsplit(base).path.rstrip("/") + path + (f"?{query}" if query else ""))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise _unusable(source, f"it does not follow OpenAPI ({type(error).__name__}: {error})") from None
    return routes


def _resolved(value: Any, root: Any) -> Any:
    for _ in range(MOST_LEVELS):
        if "$ref" not in value:
            return value
        pointer, value = value["$ref"], root
        for part in unquote(pointer).split("/")[1:]:
            value = value[int(part) if isinstance(value, list) else part.replace("~1", "/").replace("~0", "~")]
    raise ValueError("a $ref leads to itself")


def _refuse_remote(root: Any, source: str) -> None:
    waiting, seen = [root], set()
    while waiting:
        if isinstance(value := waiting.pop(), dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict) and isinstance(target := value.get("$ref"), str) and not target.startswith("#"):
                raise _unusable(source, f"it refers to '{target[:80]}', and only a $ref within the file is followed")
            waiting += value.values() if isinstance(value, dict) else value


def _unusable(source: str, why: str) -> CrawlError:
    return CrawlError(f"Cannot take routes from {source}, as {why}: mend it, or take it out of walk.routes.")
