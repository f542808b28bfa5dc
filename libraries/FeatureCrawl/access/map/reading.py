"""Reading an answer that no browser drew: its texts, its links, and the records that it lists."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urldefrag, urljoin

import lxml.etree
import lxml.html
from cssselect import SelectorError

from FeatureCrawl.checks.served import texts_of
from FeatureCrawl.checks.wording import telling
from FeatureCrawl.model.observation import Control, Exchange, Texts

MOST_ITEMS = 20_000
_VALUE = {"td", "dd", "output", "pre", "textarea"}
_LABEL = {"h1", "h2", "h3", "h4", "h5", "h6", "th", "dt", "label", "legend", "caption", "summary", "button", "option"}
_NO_CONTENT = {"script", "style", "template", "noscript", "head", "nav", "footer", "svg"}
_NOT_TYPED = {"hidden", "submit", "button", "reset", "checkbox", "radio", "password"}
_IDS = ("id", "pk", "uuid", "_id", "slug", "key")


def is_page(answer: Exchange) -> bool:
    return "html" in answer.headers.get("content-type", "") and answer.json is None


def is_file(answer: Exchange) -> bool:
    return "attachment" in answer.headers.get("content-disposition", "") or not (is_page(answer) or answer.json)


def content(answer: Exchange) -> Texts:
    """A page's texts are sorted as the browser sorts them. All of any other answer is values."""
    if not is_page(answer) or (root := _root(answer)) is None:
        return texts_of(answer)
    found: dict[str, set[str]] = {"values": set(), "prose": set(), "labels": set()}
    waiting = [(root, "prose")]
    while waiting:
        element, kind = waiting.pop()
        if not isinstance(tag := element.tag, str) or tag in _NO_CONTENT:
            continue
        opens_its_row = tag == "a" and kind == "labels" and element.xpath("ancestor::tbody")
        kind = "values" if tag in _VALUE or opens_its_row else "labels" if tag in _LABEL else kind
        if tag == "input" and element.get("type") not in _NOT_TYPED:
            found["values"].add(_tidy(element.get("value")))
        found[kind].update(map(_tidy, [element.text, *(child.tail for child in element)]))
        waiting += [(child, kind) for child in element]
    return Texts(**{kind: frozenset(texts - {""}) for kind, texts in found.items()})


def links_in(answer: Exchange) -> list[Control]:
    """A page's links and feeds, and what it embeds, which is not `shown` as a link."""
    if not is_page(answer) or (root := _root(answer)) is None:
        return []
    links = []
    for element in root.xpath(
        "//a[@href] | //link[@rel='alternate'][@type][@href] | (//img | //embed | //iframe)[@src]"
    ):
        with suppress(ValueError):
            url = urldefrag(urljoin(answer.request.url, (element.get("href") or element.get("src") or "").strip())).url
            method = (element.get("data-method") or element.get("data-turbo-method") or "").upper()
            confirms = any("confirm" in name for name in element.attrib)
            label, feed = _tidy(element.text_content()), element.tag == "link"
            links.append(Control(url, label, method, confirms=confirms, shown="href" in element.attrib, download=feed))
    return links


def shows(answer: Exchange, selector: str | None) -> bool:
    """A selector that only a browser understands matches nothing here."""
    with suppress(SelectorError):
        return bool(selector and is_page(answer) and (root := _root(answer)) is not None and root.cssselect(selector))
    return False


def items_of(answer: Exchange) -> list[set[str]]:
    """The texts of each thing that an answer lists: an object, a row, an option, a feed's entry or a line."""
    kind = answer.headers.get("content-type", "")
    if answer.json is not None:
        return [{_tidy(str(value)) for value in _flat(item)} for item in objects(answer.json)]
    if "html" not in kind and "xml" not in kind:
        lines = [line[:100_000] for line in answer.text.replace("\0", "").splitlines()[:MOST_ITEMS]]
        return [
            set(map(_tidy, row)) for line in lines for row in csv.reader([line], delimiter=max(",;\t", key=line.count))
        ]
    root = _root(answer)
    things = [] if root is None else root.xpath("//tr | //li[not(.//li)] | //option | //article | //item | //entry")
    return [set(map(_tidy, one.xpath(".//text() | .//@href | .//@value"))) for one in things[:MOST_ITEMS]]


def objects(value: Any) -> Iterator[dict[str, Any]]:
    waiting, count = [value], 0
    while waiting and count < MOST_ITEMS:
        value = waiting.pop()
        if isinstance(value, dict):
            count += 1
            yield value
        if isinstance(value, dict | list):
            waiting += reversed(list(value.values() if isinstance(value, dict) else value))


def listed_objects(answer: Exchange) -> list[dict[str, Any]]:
    """The objects of the longest array of objects in a JSON answer."""
    arrays = [answer.json, *(value for item in objects(answer.json) for value in item.values())]
    of_objects = (one for one in arrays if isinstance(one, list) and all(isinstance(item, dict) for item in one))
    return [
        item.get("node", item) if isinstance(item.get("node"), dict) else item
        for item in max(of_objects, key=len, default=[])
    ]


def rows_of(answer: Exchange) -> dict[str, str]:
    """The records of a JSON list: each id with the longest text that no other record of the list has."""
    items = listed_objects(answer)
    counts = Counter(value for item in items for value in {one for one in item.values() if isinstance(one, str)})
    rows = {}
    for item in items:
        if name := next((name for name in _IDS if isinstance(item.get(name), str | int)), None):
            own = [
                value
                for field, value in item.items()
                if field != name and isinstance(value, str) and counts[value] == 1 and is_name(value)
            ]
            rows[str(item[name])] = _tidy(max(own, key=len, default=""))
    return rows


def is_name(text: str) -> bool:
    """Whether a text could be what a record is called: words, and no date, number or address."""
    return telling(text) and len(text) < 200 and bool(re.search(r"[^\W\d_]{2}", text)) and "://" not in text


def _flat(item: dict[str, Any]) -> list[Any]:
    return [value for value in item.values() if isinstance(value, str | int | float)]


def _tidy(text: str | None) -> str:
    return " ".join((text or "").split())[:500]


def _root(answer: Exchange) -> Any:
    markup = re.sub(r"<!\[CDATA\[(.*?)]]>", r"\1", answer.text, flags=re.S).encode(errors="replace")
    try:
        return lxml.html.document_fromstring(markup, parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        return None
