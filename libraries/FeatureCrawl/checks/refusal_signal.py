"""Finding a selector for `signals.refusal` in the page with which an application refuses."""

import re
from collections.abc import Iterable
from typing import Any

import lxml.etree
import lxml.html

from FeatureCrawl.checks.words import says

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")
_LONGEST_NOTICE = 300


def refusal_selector(refusal: str, served: Iterable[str]) -> str:
    """The nearest id or class around a notice that denies something, which none of the `served` pages has, or ""."""
    others = [_parsed(page) for page in served]
    for text in _parsed(refusal).xpath("//body//text()[not(ancestor::script or ancestor::style or ancestor::pre)]"):
        if len(text.strip()) > _LONGEST_NOTICE or not says("denies", text):
            continue
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        for element in (holder, *holder.iterancestors()):
            for selector in (f"#{element.get('id', '')}", *(f".{name}" for name in element.get("class", "").split())):
                if _PLAIN_NAME.fullmatch(selector[1:]) and not any(page.cssselect(selector) for page in others):
                    return selector
    return ""


def _parsed(page: str) -> Any:
    try:
        return lxml.html.document_fromstring(page.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        return lxml.html.document_fromstring("<p>")
