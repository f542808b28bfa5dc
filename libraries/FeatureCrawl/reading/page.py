"""Reading a page's markup."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlencode, urljoin

from selectolax.lexbor import SelectolaxError

from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Texts
from FeatureCrawl.model.reading import Reading, Search
from FeatureCrawl.reading.links import links_of
from FeatureCrawl.reading.tree import Element, Tree, tidy

_VALUES = {"td", "dd", "output", "pre", "textarea"}
_LABELS = {"h1", "h2", "h3", "h4", "h5", "h6", "th", "dt", "label", "legend", "caption", "summary", "button", "title"}
_FRAMES = {"nav", "footer"}
_REPEATS = {"li", "div", "article", "a", "section"}
_USABLE = {"button", "input", "select", "textarea", "summary", "form", "dialog", "canvas", "video", "iframe", "table"}
_NOT_TYPED = {"hidden", "submit", "button", "reset", "checkbox", "radio", "password"}
# What differs from one record or load to the next, in code.
_PASSING = re.compile(r"""(?a:(?=[\w+=-]*\d|(?:[a-z_+=-]*[A-Z]){5})[\w+=/-]{20,})|\d+""")
_MAY_BE_TROUBLE = re.compile(r"undefined|NaN|Invalid Date|\[object |\{\{|Traceback|Exception|Error\b|Warning\b")
_REFRESH = re.compile(r"\s*\d+\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.I)


def read_page(markup: str, url: str, status: int = 200, refusal: str | None = None) -> Reading:
    """`refusal` is that selector of `[signals]`. Nothing is followed from a page that failed."""
    tree = Tree(markup)
    links = links_of(tree, url) if status < 300 else []
    elements = tree.elements
    workings = frozenset([*_workings(tree), *(f"link {link.dress}" for link in links if not link.download)])
    headings = (tree.label_of(element) for tag in ("h1", "h2", "title") for element in _first(tag, elements))
    return Reading(
        status,
        texts=_texts(tree),
        title=" | ".join(headings),
        build=frozenset(
            f"{element.parent.kind}>{element.kind}" for element in _in_the_body(elements) if element.parent
        ),
        workings=workings,
        links=tuple(links),
        lists={"options": [_option(element, tree) for element in elements if element.tag == "option"]},
        searches=tuple(_searches(tree, url)),
        assets=tuple(_joined(url, source) for source in _assets(elements)),
        location=next((_joined(url, target) for target in _refreshes(elements)), ""),
        refuses=_matches(tree, refusal),
        has_code=any(mark.startswith(("code", "asset", "handler", "iframe")) for mark in workings),
    )


def _option(element: Element, tree: Tree) -> dict[str, str]:
    return {"value": element.get("value"), "label": tree.label_of(element)}


def _first(tag: str, elements: list[Element]) -> list[Element]:
    return [element for element in elements if element.tag == tag][:1]


def _in_the_body(elements: list[Element]) -> Iterator[Element]:
    return (element for element in elements if element.parent and element.parent.tag not in ("html", "head"))


def _texts(tree: Tree) -> Texts:
    """Values stand in cells, fields and repeated boxes. Labels name things, and prose is the rest."""
    kinds: dict[Element | None, str] = {None: "prose"}
    found: dict[str, set[str]] = {"values": set(), "prose": set(), "labels": set(), "frame": set()}
    twins = Counter((element.parent, element.kind) for element in tree.elements if element.tag in _REPEATS)
    for element in tree.elements:
        tag, kind = element.tag, kinds[element.parent]
        repeats = (element.classes or tag == "li") and twins[element.parent, element.kind] > 1
        if kind == "frame" or tag in _FRAMES:
            kind = "frame"
        elif tag in _VALUES or (tag == "a" and kind == "labels" and _heads_a_row(element)):
            kind = "values"
        elif tag in _LABELS or tag == "option":
            kind = "labels"
        elif repeats and kind == "prose":
            kind = "values"
        kinds[element] = kind
        if tag == "input" and element.get("type") not in _NOT_TYPED:
            found["values"].add(tidy(element.get("value")))
        elif tag == "tr" and not re.search(r"[^\W\d]", figures := " ".join(tree.texts_in(element))):
            found["values"].add(figures)  # Small numbers say something only together.
    for text, element in tree.texts:
        found[kinds[element]].add(text)
    labels = found["labels"] | found["frame"]
    return Texts(frozenset(found["values"] - {""}), frozenset(found["prose"]), frozenset(labels))


def _heads_a_row(link: Element) -> bool:
    return any(element.tag == "tbody" for element in link.and_above(5))


def _workings(tree: Tree) -> Iterator[str]:
    for element in tree.elements:
        tag = element.tag
        handlers = [value for name, value in element.attributes.items() if name.startswith(("on", "hx-"))]
        if element.code and "json" not in element.get("type"):
            yield f"code {_digest(element.code)}"
        elif (tag in _USABLE and element.get("type") != "hidden") or handlers or "role" in element.attributes:
            words = tree.label_of(element) if tag in ("button", "summary") and not _in_a_row(element) else ""
            name = _PASSING.sub("", f"{element.get('name')} {element.get('type')} {words}" if tag != "form" else "")
            yield f"handler {name} {_digest(' '.join(handlers))}" if handlers else f"{element.kind} {name}"
        elif tag in ("html", "body"):
            yield " ".join([tag, *element.classes])
        elif tag == "img" and "alt" not in element.attributes:
            yield "a picture with no text"
    yield from (f"asset {source.partition('?')[0]}" for source in _assets(tree.elements))
    yield from filter(None, (_trouble_in(text) for text, _ in tree.texts))


@lru_cache(maxsize=16384)
def _trouble_in(text: str) -> str:
    if found := _MAY_BE_TROUBLE.search(text):
        return f"says {found[0]}"
    return "says that it failed" if len(text) < 120 and says("apologises", text) else ""


def _in_a_row(element: Element) -> bool:
    return any(above.tag in ("tr", "li") for above in element.and_above(5))


@lru_cache(maxsize=512)
def _digest(code: str) -> int:
    return zlib.crc32(_PASSING.sub("", code).encode(errors="replace"))


def _assets(elements: list[Element]) -> Iterator[str]:
    for element in elements:
        if element.tag == "script" and element.get("src"):
            yield element.get("src")
        elif element.tag == "link" and element.get("rel") == "stylesheet":
            yield element.get("href")


def _refreshes(elements: list[Element]) -> Iterator[str]:
    for element in elements:
        is_refresh = element.tag == "meta" and element.get("http-equiv").lower() == "refresh"
        if is_refresh and (found := _REFRESH.match(element.get("content"))):
            yield found[1]


def _searches(tree: Tree, url: str) -> Iterator[Search]:
    for form in tree.elements:
        if form.tag != "form" or form.get("method").lower() not in ("", "get") or form.hidden:
            continue
        fields = [field for field in form.below() if field.tag in ("input", "textarea") and field.get("name")]
        typed = [field for field in fields if field.get("type") not in _NOT_TYPED]
        if len(typed) == 1 and typed[0].get("type") in ("", "text", "search") and _is_a_search(form, typed[0]):
            fixed = [(field.get("name"), field.get("value")) for field in fields if _is_fixed(field)]
            action = _joined(url, form.get("action")).partition("#")[0].partition("?")[0]
            yield Search(f"{action}?{urlencode([*fixed, (typed[0].get('name'), '')])}", typed[0].get("name"))


def _is_fixed(field: Element) -> bool:
    return field.get("type") == "hidden" or "checked" in field.attributes


def _is_a_search(form: Element, field: Element) -> bool:
    """It says so, or asks its own page."""
    marked = "search" in (field.get("type"), form.get("role")) or says("searches", field.get("name"))
    return marked or not form.get("action") or says("searches", re.sub(r"[\W_]", " ", form.get("action")))


def _joined(base: str, written: str) -> str:
    with suppress(ValueError):
        return urljoin(base, written)
    return base


def _matches(tree: Tree, selector: str | None) -> bool:
    """A selector that only a browser understands matches nothing here, and nor does an element that is empty."""
    with suppress(SelectolaxError):
        return bool(selector) and any(tidy(node.text()) for node in tree.document.css(selector or ""))
    return False
