"""What a link's place in the page shows it to be: navigation, a row's own record, paging, sorting or a file."""

import re
from dataclasses import dataclass, replace

from FeatureCrawl.checks.words import pattern
from FeatureCrawl.model.reading import Role
from FeatureCrawl.model.urls import has_id, identity, path_of
from FeatureCrawl.reading.tree import Element

_PAGER = re.compile(r"pagina|pager", re.I)
_CURRENT = re.compile(r"(?:^|[\s_-])(?:active|selected|current)(?:$|\s)", re.I)
_POPS_UP = re.compile(r"dropdown|popover|actions", re.I)
_MOST_TABS = 40


@dataclass(frozen=True)
class Column:
    """Links in like places. `ids` counts the different ids in them, and `statuses` are texts of several rows."""

    rows: int
    ids: int
    tells_rows_apart: bool
    labels_differ: bool
    statuses: frozenset[str]


@dataclass(frozen=True)
class Surroundings:
    """`frame`: a navigation landmark, a header or a footer outside the page's content."""

    content: bool = False
    frame: bool = False
    trail: bool = False
    pager: bool = False
    heading: bool = False
    pops_up: bool = False
    dialog: Element | None = None


def surroundings_of(element: Element, known: dict[Element, Surroundings]) -> Surroundings:
    unknown: list[Element] = []
    above: Element | None = element
    while above and above not in known:
        unknown.append(above)
        above = above.parent
    around = known[above] if above else Surroundings()
    for inner in reversed(unknown):
        around = known[inner] = _within(inner, around)
    return around


def _within(element: Element, around: Surroundings) -> Surroundings:
    tag, role = element.tag, element.get("role")
    named = f"{element.get('class')} {element.get('aria-label')}"
    is_landmark = tag in ("nav", "header", "footer") or role in ("navigation", "menubar", "banner", "contentinfo")
    now = {
        "content": tag in ("main", "article", "tr") or role == "main",
        "frame": is_landmark and not around.content,
        "trail": role == "tablist" or "breadcrumb" in named.lower(),
        "pager": bool(_PAGER.search(named)) or element.get("rel") in ("next", "prev"),
        "heading": tag == "thead" or role == "columnheader" or (tag == "tr" and _has_only_headings(element)),
        "pops_up": tag not in ("html", "body") and (role == "menu" or bool(_POPS_UP.search(named))),
    }
    if changed := {name: True for name, holds in now.items() if holds and not getattr(around, name)}:
        around = replace(around, **changed)  # type: ignore[arg-type]
    is_dialog = tag == "dialog" or role in ("dialog", "alertdialog") or "modal" in element.classes
    return replace(around, dialog=element) if is_dialog else around


def _has_only_headings(row: Element) -> bool:
    return all(cell.tag == "th" for cell in row.children) and len(row.children) > 1


def role_of(
    element: Element,
    url: str,
    label: str,
    page: str,
    row: Element | None,
    texts: list[str],
    column: Column,
    leads: bool,
    around: Surroundings,
) -> Role:
    """`texts` are those of the link's `row`."""
    if element.tag not in ("a", "area") or "download" in element.attributes:
        return "file"
    path, here = path_of(url), path_of(page)
    near = path.startswith(re.sub(r"/(?:page/)?\d+$", "", here))
    turns = label.isdecimal() or bool(pattern("next_page").fullmatch(label.strip("\u203a\xbb>\u2192 ")))
    in_a_cell = row is not None and row.tag == "tr"
    if near and (around.pager or (turns and path == here and not in_a_cell)):
        return "paging"
    if around.heading and path == here:
        return "sorting"
    goes_up = "?" not in identity(url) and f"{here}/".startswith(f"{path.rstrip('/')}/")
    if around.frame or around.trail or goes_up or (not around.pops_up and _is_a_tab(element)):
        return "navigation"
    if around.pops_up or around.dialog or not label:
        return ""
    lies_below = path.rpartition("/")[0] == here != "/" and has_id(f"/{path.rpartition('/')[2]}")
    return "record" if lies_below or (row and _opens_its_row(element, label, row, texts, column, leads)) else ""


def _opens_its_row(element: Element, label: str, row: Element, texts: list[str], column: Column, leads: bool) -> bool:
    """Its words are the row's own data, or say that it opens the row. A bare list of words may be of actions."""
    has_more = row.tag == "tr" or row.end - row.start > element.end - element.start
    if not (has_more or (column.ids == column.rows > 1)):
        return False
    if pattern("opens_a_row").fullmatch(label):
        return column.tells_rows_apart
    if leads and element.start == row.start:
        return column.labels_differ or (column.rows > 1 and has_more and len(set(texts)) > 1 and column.ids > 1)
    names_the_row = any(text in label for text in texts if text != label and len(text) > 2 and not text.isdecimal())
    return column.rows > 1 and column.labels_differ and not names_the_row and (leads or column.rows > 2)


def _is_a_tab(link: Element) -> bool:
    """It is one of a strip of links, of which one is marked as the open page."""
    for item in link.and_above(2):
        strip = item.parent.children if item.parent else []
        if 1 < len(strip) <= _MOST_TABS and item.tag != "td":
            tabs = [[tab, *tab.children[:1]] for tab in strip if tab.tag == item.tag]
            if len(tabs) > 1 and any(_is_marked(part) for tab in tabs for part in tab if _only_links(tab)):
                return True
    return False


def _only_links(tab: list[Element]) -> bool:
    return tab[0].tag == "a" or (tab[0].start, tab[0].end) == (tab[-1].start, tab[-1].end)


def _is_marked(element: Element) -> bool:
    return element.get("aria-current") not in ("", "false") or bool(_CURRENT.search(element.get("class")))
