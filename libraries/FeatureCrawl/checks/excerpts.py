"""Quoting the least of a request or an answer that proves a point. The rest may be anybody's data."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

import lxml.html
from lxml import etree

from FeatureCrawl.model.observation import Exchange, parse_json
from FeatureCrawl.model.redaction import redact

_LONGEST_MESSAGE = 300
_MOST_NAMES = 20
_TELLS_OF_THE_ERROR = re.compile(r"(?:error|exception)?_?(?:s|message|msg|code|type|title|detail|reason|description)?")
_FIELD_BEFORE = re.compile(r'"[\w.-]{1,40}": ?"$')


def passage_with(canary: str, text: str) -> str:
    """The canary, with the name of its field if it is a JSON value."""
    before, found, after = text.partition(canary)
    field = _FIELD_BEFORE.search(before[-50:]) if found else None
    if not field:
        return canary
    return field[0] + canary + ('"' if after.startswith('"') else "…")


def evidence_of_failure(exchange: Exchange) -> str:
    """The request with the names of its fields, and the status with what the answer says went wrong."""
    request = exchange.request
    names = _field_names(request.body)[:_MOST_NAMES]
    sent = f"\nFields: {', '.join(names)}" if names else ""
    # Masked first: half of a key would not be known.
    message = redact(_error_message(exchange))[:_LONGEST_MESSAGE]
    return f"{request.method} {request.url}{sent}\n\n{exchange.status}\n{message}".rstrip()


def _field_names(body: str) -> list[str]:
    if isinstance(data := parse_json(body), dict):
        return list(data)
    if multipart := re.findall(r'form-data; name="([^"]{1,80})"', body):
        return multipart
    return [name for name, _ in parse_qsl(body) if re.fullmatch(r"[\w.\[\]-]{1,80}", name)]


def _error_message(answer: Exchange) -> str:
    if answer.json is not None:
        return "\n".join(_error_fields(answer.json))
    if not (answer.is_html and "<" in answer.text):
        lines = answer.text.strip().splitlines()
        return "\n".join(dict.fromkeys(lines[:1] + (lines[-1:] if "Traceback" in answer.text else [])))
    try:
        page = lxml.html.document_fromstring(
            answer.text.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8")
        )
    except etree.ParserError:
        return ""
    headings = [page.find(f".//{tag}") for tag in ("title", "h1")]
    texts = (" ".join(map(str, heading.itertext())).split() for heading in headings if heading is not None)
    return "\n".join(dict.fromkeys(" ".join(words) for words in texts))


def _error_fields(data: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(data, list) and depth < 4:
        for item in data[:3]:
            yield from [item] if isinstance(item, str) else _error_fields(item, depth + 1)
    elif isinstance(data, dict) and depth < 4:
        for name, value in data.items():
            if not _TELLS_OF_THE_ERROR.fullmatch(name.lower()):
                continue
            if isinstance(value, dict | list):
                yield from _error_fields(value, depth + 1)
            else:
                yield f"{name}: {json.dumps(value, ensure_ascii=False)}"
