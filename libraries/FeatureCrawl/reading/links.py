"""A page's links, each with what its markup says of it, and the rows that they stand in."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.urls import has_id, ids_in, origin, path_of
from FeatureCrawl.reading.roles import Column, Surroundings, role_of, surroundings_of
from FeatureCrawl.reading.tree import Element, Tree

_EMBEDDED = {"img": "src", "embed": "src", "iframe": "src", "object": "data"}
_COMPLETES_IT = ("onclick", "data-remote", "hx-get", "data-fc-listens")
_HASH_ROUTE = re.compile(r"^!.|[/=]")
_PLAIN_PATH = re.compile(r"(?:/[\w%-][\w%.-]*)+/?(?:\?\S+)?")
_MOST_LEVELS_IN_A_ROW = 7
_MOST_STATUSES = 6


@dataclass(eq=False)
class _Found:
    element: Element
    url: str
    label: str
    like: str
    row: Element | None = None


def links_of(tree: Tree, page: str) -> list[Link]:
    """`page` is the address that the markup came from."""
    base = next((element.get("href") for element in tree.elements if element.tag == "base"), "")
    base = urljoin(page, base) if base else page
    anchors = {element.get(name) for element in tree.elements for name in ("id", "name")}
    found = [
        _Found(element, url, tree.label_of(element), _like(element))
        for element in tree.elements
        if (url := _destination(element, base, anchors))
    ]
    columns: dict[object, list[_Found]] = defaultdict(list)
    for link in found:
        columns[_column_of(link)].append(link)
    for links in columns.values():
        _find_rows(links)
    leaders: dict[Element, _Found] = {}
    facts = {link: column for links in columns.values() for column in [_facts(links, tree)] for link in links}
    for link in found:
        if link.row and link.label and facts[link].tells_rows_apart:
            leaders.setdefault(link.row, link)
    leading = set(leaders.values())
    named = {link.url for link in found if link.label}
    around: dict[Element, Surroundings] = {}
    return [
        _described(
            link, tree, page, facts[link], link in leading, link.url in named, surroundings_of(link.element, around)
        )
        for link in found
    ]


def _destination(element: Element, base: str, anchors: set[str]) -> str:
    if element.tag in ("a", "area") or (element.tag == "link" and _is_feed(element)):
        written = element.get("href").strip()
    else:
        written = element.get(_EMBEDDED[element.tag]).strip() if element.tag in _EMBEDDED else ""
    with suppress(ValueError):
        url, _, fragment = _joined(base, written).partition("#") if written else ("", "", "")
        if "data-fc-route" in element.attributes or (_HASH_ROUTE.search(fragment) and fragment not in anchors):
            return f"{url}#{fragment}"
        if url.startswith("http") and origin(url) and not written.startswith("#"):
            return url
    return ""


def _joined(base: str, written: str) -> str:
    """Most links are plain paths, which need no parsing."""
    return origin(base) + written if _PLAIN_PATH.fullmatch(written) else urljoin(base, written)


def _is_feed(element: Element) -> bool:
    return element.get("rel") == "alternate" and bool(element.get("type"))


def _like(element: Element) -> str:
    steps = [f"{part.kind}:{part.place}" if part.tag == "td" else part.kind for part in element.and_above(4)]
    return " ".join([*steps, re.sub(r"\d+", "", element.get("id"))])


def _column_of(link: _Found) -> object:
    """Links in like places, with addresses of one form."""
    segments = path_of(link.url).split("/")
    return link.like, len(segments), segments[1] if len(segments) > 2 and has_id(path_of(link.url)) else ""


def _find_rows(links: list[_Found]) -> None:
    """A link's row is the largest element around it that holds no other of its column."""
    held: dict[Element, set[str]] = defaultdict(set)
    for link in links:
        for element in link.element.and_above(_MOST_LEVELS_IN_A_ROW + 1):
            if len(held[element]) < 2:
                held[element].add(link.url)
    for link in links:
        chain = link.element.and_above(_MOST_LEVELS_IN_A_ROW)
        link.row = next((element for element in chain if _is_row(element)), None)
        alone = [element for element in chain if len(held[element]) == 1]
        if not link.row and alone and alone[-1].parent and len(held[alone[-1].parent]) > 1:
            link.row = alone[-1]


def _is_row(element: Element) -> bool:
    return element.tag in ("tr", "li", "article") or element.get("role") in ("row", "listitem")


def _facts(links: list[_Found], tree: Tree) -> Column:
    rows = {link.row: link for link in reversed(links) if link.row}
    texts = Counter(text for row in rows for text in set(tree.texts_in(row)))
    statuses = {text for text, count in texts.most_common(_MOST_STATUSES) if count > 1}
    return Column(
        rows=len(rows),
        ids=len({ids_in(link.url) for link in rows.values()} - {()}),
        tells_rows_apart=len({link.url for link in rows.values()}) == len(rows),
        labels_differ=len({link.label for link in rows.values()}) == len(rows),
        statuses=frozenset(text for text in statuses if not re.search(r"\d", text)),
    )


def _described(
    found: _Found, tree: Tree, page: str, column: Column, leads: bool, named: bool, around: Surroundings
) -> Link:
    element, row = found.element, found.row
    attributes, is_link = element.attributes, element.tag in ("a", "area")
    texts = tree.texts_in(row) if row else []
    role = role_of(element, found.url, found.label, page, row, texts, column, leads, around)
    in_a_list = row is not None and role not in ("navigation", "paging", "sorting")
    is_about_one_record = column.ids == 1 and row is not None and row.tag != "tr"
    verbs = (verb for verb in ("post", "put", "patch", "delete") if f"hx-{verb}" in attributes)
    icon = "" if found.label else " ".join(f"{part.get('class')} {part.get('src')}" for part in element.below())
    return Link(
        found.url,
        found.label,
        method=next(verbs, element.get("data-method") or element.get("data-turbo-method")).upper(),
        confirms=any("confirm" in name for name in attributes)
        or "confirm(" in element.get("onclick")
        or _answers_a_question(around.dialog, tree),
        looks=f"{element.get('id')} {element.get('class')} {icon}",
        download="download" in attributes or not is_link,
        shown="data-fc-shown" in attributes or not (element.hidden or "data-fc-hidden" in attributes),
        menu=role == "navigation",
        row=row.start if row and in_a_list else -1,
        pager=role == "paging",
        nameless=is_link and not named,
        scripted=any(name in attributes for name in _COMPLETES_IT),
        titled=role == "record" and column.rows > 1 and column.labels_differ and not is_about_one_record,
        role=role,
        embedded=not is_link,
        like=found.like,
        dress=" ".join([found.like, *(name for part in element.and_above(4) for name in part.classes[1:])]),
        leads=leads and in_a_list,
        texts=tuple(texts) if in_a_list else (),
        traits=_traits(row, texts, column) if row and in_a_list and leads else (),
    )


def _traits(row: Element, texts: list[str], column: Column) -> tuple[str, ...]:
    """What sets a row apart from others: empty cells, its status, and how much it holds."""
    empty = (f"cell {cell.place} is empty" for cell in row.children if cell.start == cell.end)
    return (*empty, *sorted(column.statuses.intersection(texts)), f"{len(column.statuses.intersection(texts))} alike")


def _answers_a_question(dialog: Element | None, tree: Tree) -> bool:
    if not dialog:
        return False
    words = " ".join(tree.texts_in(dialog))
    return dialog.get("role") == "alertdialog" or (len(words) < 400 and bool(re.search("[?\uff1f]", words)))
