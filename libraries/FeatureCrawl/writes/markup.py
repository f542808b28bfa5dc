"""The writes and the tokens that a page's markup holds, read with no browser."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urldefrag, urljoin

from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.reading.tree import Element, Tree

_FIELDS = ("input", "select", "textarea", "button")
_NOT_SENT = ("button", "reset", "file", "image")


@dataclass
class Written:
    """A form, or a link that names a method. `values` is what it sends untouched, by field.

    `hidden` names its hidden fields. `choices` holds each list's values with their labels.
    """

    method: str
    url: str
    values: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    hidden: set[str] = field(default_factory=set)
    buttons: set[tuple[str, str]] = field(default_factory=set)
    choices: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    editable: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Markup:
    writes: tuple[Written, ...] = ()
    metas: dict[str, str] = field(default_factory=dict)


def read_markup(answer: Exchange | None) -> Markup:
    if not answer or answer.status >= 300 or not answer.is_html:
        return Markup()
    tree, page = Tree(answer.text), answer.request.url
    texts = iter([node.text() for node in tree.document.css("textarea")])
    typed = {element: next(texts, "") for element in tree.elements if element.tag == "textarea"}
    writes = [written for element in tree.elements for written in _writes_of(element, tree, page, typed)]
    metas = {element.get("name"): element.get("content") for element in tree.elements if element.tag == "meta"}
    return Markup(tuple(writes), metas)


def _writes_of(element: Element, tree: Tree, page: str, typed: dict[Element, str]) -> Iterator[Written]:
    by_htmx = next((verb for verb in ("post", "put", "patch", "delete") if f"hx-{verb}" in element.attributes), "")
    method = by_htmx or element.get("data-method") or element.get("data-turbo-method")
    address = element.get(f"hx-{by_htmx}") or element.get("action") or element.get("href")
    if element.tag != "form":
        is_usable = method and address and not _is_off(element)
        yield from [Written(method.upper(), _joined(page, address))] if is_usable else []
        return
    written = Written((method or element.get("method") or "GET").upper(), _joined(page, address))
    fields = [part for part in _in_order(element) if part.tag in _FIELDS and not _is_off(part)]
    for part in (part for part in fields if part.get("name")):
        _add_field(written, part, tree, typed)
    written.hidden -= written.editable
    written.method = next(iter(written.values.get("_method", ())), written.method).upper()
    yield written


def _add_field(written: Written, element: Element, tree: Tree, typed: dict[Element, str]) -> None:
    name, value = element.get("name"), element.get("value")
    kind = element.get("type").lower() or ("submit" if element.tag == "button" else "")
    if kind in _NOT_SENT:
        return
    if kind == "submit":
        written.buttons.add((name, value))
        return
    (written.hidden if kind == "hidden" else written.editable).add(name)
    if element.tag == "select":
        options = [option for option in _in_order(element) if option.tag == "option" and not _is_off(option)]
        values = {option: option.attributes.get("value", tree.label_of(option)) for option in options}
        written.choices[name] |= {value: tree.label_of(option) for option, value in values.items()}
        chosen = [value for option, value in values.items() if "selected" in option.attributes]
        written.values[name] += chosen if chosen or "multiple" in element.attributes else [*values.values()][:1]
    elif kind in ("checkbox", "radio"):
        written.choices[name][value or "on"] = tree.label_of(element.parent) if element.parent else ""
        written.values[name] += [value or "on"] if "checked" in element.attributes else []
    else:
        written.values[name].append(re.sub(r"\r?\n", "\r\n", typed.get(element, value)))


def _in_order(element: Element) -> Iterator[Element]:
    waiting = element.children[::-1]
    while waiting:
        yield (part := waiting.pop())
        waiting += part.children[::-1]


def _is_off(element: Element) -> bool:
    return any("disabled" in above.attributes for above in element.and_above())


def _joined(page: str, address: str) -> str:
    with suppress(ValueError):
        return urldefrag(urljoin(page, address)).url
    return page
