"""A page's markup as a tree, parsed as a browser does."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from selectolax.lexbor import LexborHTMLParser

_UNREAD = {"script", "style", "template", "noscript", "svg"}
_STATE = re.compile(r"active|selected|current|open|show|focus|hover|odd|even|first|last|\d", re.I)
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
LONGEST_TEXT = 500


@dataclass(eq=False, slots=True)
class Element:
    """Its texts are those from `start` up to `end` in the tree's. `place` is its number among its siblings."""

    tag: str
    attributes: dict[str, str]
    parent: "Element | None"
    classes: tuple[str, ...]
    hidden: bool
    place: int
    start: int
    end: int = 0
    code: str = ""
    children: list["Element"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return f"{self.tag}.{self.classes[0]}" if self.classes else self.tag

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def and_above(self, most: int = 60) -> list["Element"]:
        chain: list[Element] = []
        element: Element | None = self
        while element and len(chain) < most:
            chain.append(element)
            element = element.parent
        return chain

    def below(self) -> list["Element"]:
        found = list(self.children)
        for element in found:
            found += element.children
        return found


class Tree:
    """`texts` holds each text with the element around it, and `elements` all of them, both in the page's order."""

    def __init__(self, markup: str) -> None:
        self.document = LexborHTMLParser(markup)
        self.elements: list[Element] = []
        self.texts: list[tuple[str, Element]] = []
        node: Any = self.document.root
        parent: Element | None = None
        waiting: list[Any] = []
        while node is not None or waiting:
            if node is None:
                assert parent
                parent.end, parent, node = len(self.texts), parent.parent, waiting.pop()
            elif node.is_element_node:
                parent = self._add(node, parent)
                waiting.append(node.next)
                node = None if parent.tag in _UNREAD else node.first_child
            else:
                if parent and node.is_text_node and (text := tidy(node.text_content)):
                    self.texts.append((text, parent))
                node = node.next

    def texts_in(self, element: Element, most: int = 40) -> list[str]:
        return [text for text, _ in self.texts[element.start : min(element.end, element.start + most)]]

    def label_of(self, element: Element) -> str:
        if words := " ".join(self.texts_in(element)):
            return words[:200]
        named = (part.get(name) for part in (element, *element.below()) for name in ("aria-label", "title", "alt"))
        return tidy(next(filter(None, named), element.get("value")))[:200]

    def _add(self, node: Any, parent: Element | None) -> Element:
        attributes = {name: value or "" for name, value in node.attributes.items()}
        hides = "hidden" in attributes or ("style" in attributes and bool(_HIDES.search(attributes["style"])))
        element = Element(
            node.tag,
            attributes,
            parent,
            _lasting_classes(attributes.get("class", "")),
            hides or bool(parent and parent.hidden),
            len(parent.children) if parent else 0,
            len(self.texts),
        )
        if element.tag in ("script", "style"):
            element.code = node.text()
        if parent:
            parent.children.append(element)
        self.elements.append(element)
        return element


def tidy(text: str | None) -> str:
    return " ".join((text or "").split())[:LONGEST_TEXT]


@lru_cache(maxsize=4096)
def _lasting_classes(written: str) -> tuple[str, ...]:
    """Those that do not change with the record, or as the page is used."""
    return tuple(name for name in written.split() if not _STATE.search(name))
