"""Reading any answer: a page, JSON, a feed, a table of text, or some other file."""

import csv
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

import lxml.etree

from FeatureCrawl.checks.api import api_error, only_acknowledges
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.observation import Exchange, Texts
from FeatureCrawl.model.reading import Item, Reading
from FeatureCrawl.reading.page import read_page
from FeatureCrawl.reading.tree import Tree, tidy

MOST_VALUES = 50_000
_IS_A_VALUE = re.compile(r"\d+|[\w-]*\d[\w-]{7,}")


def read_answer(answer: Exchange, signals: Signals) -> Reading:
    kind, url = answer.headers.get("content-type", ""), answer.request.url
    attached = "attachment" in answer.headers.get("content-disposition", "")
    if isinstance(answer.json, dict | list):
        reading = _read_json(answer.json, answer.status)
        reading = replace(reading, trouble=api_error(answer, signals.api_error))
    elif "html" in kind and not attached:
        reading = read_page(answer.text, url, answer.status, signals.refusal)
    else:
        reading = _read_file(answer, kind)
    with suppress(ValueError):
        reading = replace(reading, location=urljoin(url, answer.headers["location"])) if answer.redirects else reading
    return replace(reading, cut=answer.endless, acknowledges=only_acknowledges(answer))


def _read_json(body: Any, status: int) -> Reading:
    values, build = set(), set()
    lists: dict[str, list[Item]] = defaultdict(list)
    waiting: list[tuple[str, Any]] = [("", body)]
    for place, holder in waiting:
        item = {}
        for key, value in _entries(holder):
            name = "*" if isinstance(key, int) or _IS_A_VALUE.fullmatch(key) else key
            if isinstance(value, dict | list):
                waiting.append((f"{place}.{name}", value))
            elif value not in (None, "") and not isinstance(value, bool):
                build.add(f"{place}.{name}")
                values.update(_texts_of(name, value))
                item[str(key)] = tidy(str(value))
        if isinstance(holder, dict) or place.endswith("*"):
            lists[place] += [item] if item else []
        else:
            lists[place] += [{"*": value} for value in item.values()]
        if len(values) > MOST_VALUES:
            break
    return Reading(status, "data", Texts(frozenset(values)), build=frozenset(build), lists=dict(lists))


def _entries(holder: Any) -> Iterator[tuple[str | int, Any]]:
    """Of a JSON-RPC answer, the number of the call says nothing."""
    if isinstance(holder, list):
        return enumerate(holder)
    is_envelope = "result" in holder or "jsonrpc" in holder
    return ((key, value) for key, value in holder.items() if not (is_envelope and key in ("id", "jsonrpc")))


def _texts_of(name: str, value: str | float) -> list[str]:
    """A small number says something only with its name."""
    if not isinstance(value, str):
        return [str(value), f"{name}: {value}"]
    return [text for text, _ in Tree(value).texts] if re.search(r"</\w+>", value) else [tidy(value)]


def _read_file(answer: Exchange, kind: str) -> Reading:
    text = answer.text
    if "\0" in text or "\ufffd" in text[:200] or answer.body.startswith(b"%PDF"):
        digest = hashlib.sha256(answer.body).hexdigest()[:12]
        return Reading(answer.status, "file", Texts(frozenset([f"a file of {len(answer.body)} bytes ({digest})"])))
    rows = _entries_of_a_feed(answer.body) if "xml" in kind else []
    lines = [line[:100_000] for line in text.splitlines()[:MOST_VALUES] if line.strip()]
    header: list[str] = []
    if not rows and "csv" in kind and lines:
        header, *rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
    rows = rows or [[line] for line in lines[bool(header) :]]
    items = [{str(place): tidy(cell) for place, cell in enumerate(row) if cell.strip()} for row in rows]
    values = frozenset(cell for item in items for cell in item.values())
    texts = Texts(values, labels=frozenset(map(tidy, header)))
    return Reading(answer.status, "file", texts, build=frozenset([kind.partition(";")[0]]), lists={"*": list(items)})


def _entries_of_a_feed(body: bytes) -> list[list[str]]:
    """The texts and addresses of each entry."""
    try:
        root = lxml.etree.fromstring(body, lxml.etree.XMLParser(resolve_entities=False, recover=True))
    except lxml.etree.LxmlError:
        return []
    holder: Any = () if root is None else root
    if len(holder) == 1 and any(len(child) for child in holder[0]):  # RSS has a channel around its entries.
        holder = holder[0]
    entries = [child for child in holder if isinstance(child.tag, str)]
    return [
        [text for part in entry.xpath(".//text() | .//@*") for text in _texts_of("", str(part))] for entry in entries
    ]
