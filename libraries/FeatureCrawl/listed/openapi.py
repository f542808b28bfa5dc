"""The operations of an OpenAPI 2 or 3 description."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin, urlsplit

from FeatureCrawl.listed.bodies import Bodies
from FeatureCrawl.listed.document import MISSHAPEN, is_true, resolved
from FeatureCrawl.listed.route import ListedRoute, Unusable

_READS = ("get", "head", "options", "trace")
_WITH_BODY = ("post", "put", "patch", "delete", "query")
_FORM, _MULTIPART, _JSON = "application/x-www-form-urlencoded", "multipart/form-data", "application/json"
_HOST_WITHOUT_SCHEME = re.compile(r"(?:[\w-]+(?:\.[a-z][\w-]*)+(?::\d+)?|[\w.-]+:\d+)(?:/|$)", re.IGNORECASE)
_VARIABLE = re.compile(r"\{([^{}]*)\}")


def routes(root: Any, served_at: str) -> Iterator[ListedRoute]:
    described = isinstance(root, dict) and ("openapi" in root or "swagger" in root)
    if not described or not isinstance(root.get("paths"), dict):
        raise Unusable("it is neither an OpenAPI description with paths nor a list of routes")
    description = _Description(root, served_at)
    for path, item in root["paths"].items():
        if not path.startswith("/"):
            continue
        try:
            yield from description.routes_of(path, resolved(item or {}, root))
        except MISSHAPEN as error:
            raise Unusable(f"{path[:80]} {_misshapen(error)}") from None


class _Description:
    def __init__(self, root: dict[str, Any], served_at: str) -> None:
        self._root, self._served_at, self._bodies = root, served_at, Bodies(root)

    def routes_of(self, path: str, item: dict[str, Any]) -> Iterator[ListedRoute]:
        for method, operation in item.items():
            if method not in _READS + _WITH_BODY:
                continue
            operation = operation or {}
            base = self._base(operation.get("servers") or item.get("servers"))
            route = ListedRoute(method.upper(), base + path, str(operation.get("operationId") or ""))
            if method in _READS:
                yield _with_query(route, self._parameters(item, operation))
            else:
                yield self._write(route, item, operation)

    def _base(self, servers: Any) -> str:
        server = (servers or self._root.get("servers") or [{"url": self._root.get("basePath")}])[0]
        defaults = {name: str(variable["default"]) for name, variable in (server.get("variables") or {}).items()}
        url = _VARIABLE.sub(lambda found: defaults.get(found[1], found[0]), server.get("url") or "/")
        if _HOST_WITHOUT_SCHEME.match(url):
            url = f"//{url}"
        path = urlsplit(urljoin(self._served_at, url)).path.strip("/")
        return f"/{path}" if path else ""

    def _parameters(self, item: dict[str, Any], operation: dict[str, Any]) -> list[dict[str, Any]]:
        """An operation's parameter replaces the path's of the same name."""
        listed = [*(item.get("parameters") or ()), *(operation.get("parameters") or ())]
        parameters = [resolved(parameter, self._root) for parameter in listed]
        parameters = [parameter | {"in": str(parameter["in"]).lower()} for parameter in parameters]
        return list({(parameter["in"], parameter["name"]): parameter for parameter in parameters}.values())

    def _write(self, route: ListedRoute, item: dict[str, Any], operation: dict[str, Any]) -> ListedRoute:
        """A write that is badly described does not cost the other routes."""
        try:
            parameters = self._parameters(item, operation)
            route = _with_query(route, parameters)
            offered = self._media(operation, parameters)
            if not offered:
                return route
            content_type = min(offered, key=_preference)
            body, references = self._bodies.build(offered[content_type] or {})
        except Unusable as why:
            return replace(route, problem=str(why))
        except MISSHAPEN as error:
            return replace(route, problem=f"it {_misshapen(error)}")
        content_type = _JSON if "*" in content_type else content_type
        return replace(route, content_type=content_type, body=body, references=references)

    def _media(self, operation: dict[str, Any], parameters: list[dict[str, Any]]) -> dict[str, Any]:
        """Content type → what describes the body. Version 2 has it among the parameters."""
        if request_body := operation.get("requestBody"):
            return resolved(request_body, self._root).get("content") or {}
        consumes = operation.get("consumes") or self._root.get("consumes") or ()
        for parameter in parameters:
            if parameter["in"] == "body":
                return dict.fromkeys(consumes or [_JSON], parameter)
        fields = {parameter["name"]: parameter for parameter in parameters if parameter["in"] == "formdata"}
        if not fields:
            return {}
        required = [name for name, field in fields.items() if is_true(field.get("required"))]
        uploads = any(field.get("type") == "file" for field in fields.values())
        multipart = uploads or (_MULTIPART in consumes and _FORM not in consumes)
        return {_MULTIPART if multipart else _FORM: {"schema": {"properties": fields, "required": required}}}


def _with_query(route: ListedRoute, parameters: list[dict[str, Any]]) -> ListedRoute:
    in_query = [parameter for parameter in parameters if parameter["in"] == "query"]
    names = [parameter["name"] for parameter in in_query if is_true(parameter.get("required"))]
    pairs = [f"{name}={{{name}}}" for name in names if f"{name}={{" not in route.template]
    if not pairs:
        return route
    separator = "&" if "?" in route.template else "?"
    return replace(route, template=route.template + separator + "&".join(pairs))


def _preference(content_type: str) -> int:
    marks = (_JSON, "json", "*", _FORM, _MULTIPART)
    return next((rank for rank, mark in enumerate(marks) if mark in content_type), len(marks))


def _misshapen(error: Exception) -> str:
    return f"does not follow OpenAPI ({type(error).__name__}: {str(error)[:80]})"
