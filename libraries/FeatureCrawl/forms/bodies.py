"""The parameters in a request's body, whether it is JSON, a form or multipart. Pure."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from FeatureCrawl.model.forms import Upload
from FeatureCrawl.model.observation import Request, parse_json

Path = tuple[str | int, ...]
"""A parameter's name, or the way to a value inside JSON."""

_PART = r'(Content-Disposition: form-data; name="{}"{}\r\n(?:[^\r]+\r\n)*\r\n)(.*?)(?=\r\n--{})'


def parameters(request: Request) -> dict[Path, Any]:
    """Files are left out. Of a name that is given twice, the last value counts."""
    if boundary := _boundary(request):
        parts = re.findall(_PART.format('([^"]*)', "", re.escape(boundary)), request.body, re.S | re.I)
        return {(name,): value for _, name, value in parts}
    if isinstance(body := parse_json(request.body), dict | list):
        return _leaves(body, ())
    return {(name,): value for name, value in parse_qsl(request.body, keep_blank_values=True)}


def with_parameter(request: Request, path: Path, value: Any) -> Request | None:
    """The request with this parameter set. None if its body has no place for it."""
    name = str(path[0])
    if boundary := _boundary(request):
        pattern = _PART.format(re.escape(name), "", re.escape(boundary))
        text, count = re.subn(pattern, lambda part: part[1] + str(value), request.body, flags=re.S | re.I)
        added = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        return replace(request, body=text if count else added + text) if len(path) == 1 else None
    if isinstance(body := parse_json(request.body), dict | list):
        holder: Any = body
        try:
            for part in path[:-1]:
                holder = holder[part]
            holder[path[-1]] = value
        except (LookupError, TypeError):
            return None
        return replace(request, body=json.dumps(body))
    pairs = [pair for pair in parse_qsl(request.body, keep_blank_values=True) if pair[0] != name]
    return replace(request, body=urlencode([*pairs, (name, value)])) if len(path) == 1 else None


def with_files(request: Request, uploads: Iterable[Upload]) -> Request:
    """The browser does not show a file's bytes in a request, so they are put back, as surrogates if need be."""
    body, boundary = request.body, _boundary(request)
    for upload in uploads if boundary else ():
        pattern = _PART.format('[^"]*', f'; filename="{re.escape(upload.name)}"', re.escape(boundary))
        content = upload.content.decode(errors="surrogateescape")
        body = re.sub(pattern, lambda part, content=content: part[1] + content, body, flags=re.S | re.I)  # type: ignore[misc]
    return replace(request, body=body)


def _boundary(request: Request) -> str:
    found = re.search(r'multipart/form-data.*boundary="?([^";]+)', request.headers.get("content-type", ""))
    return found[1] if found else ""


def _leaves(value: Any, path: Path) -> dict[Path, Any]:
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {way: leaf for name, part in parts for way, leaf in _leaves(part, (*path, name)).items()}
