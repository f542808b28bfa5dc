"""Finding the records that a list links to."""

import re
from collections import defaultdict
from collections.abc import Iterable

from FeatureCrawl.model.observation import Control, View
from FeatureCrawl.model.urls import has_id, identity, learn_record_parameters, path_of, route

_NOT_A_RECORD = re.compile(
    r"(?:^|[/=])(?:new|add|create|import|export|download|print|search|help|page/\d+)(?:$|[/?&.])", re.I
)
_OPENS = re.compile(r"\{id\}(?:/(?:edit|change|view|show|details?))?/?(?:$|[?&;#.])")
_ID_PARAMETER = re.compile(r"[?&#;](?:\w*id|pk|key|record|item|no)=", re.I)


def record_links(links: Iterable[Control], view: View, menu: set[str], configured: bool) -> list[Control]:
    """One link for each record, in the list's order. `links` are safe to follow; `menu` holds identities."""
    links = list(links)
    learn_record_parameters(link.url for link in links if link.row >= 0 and not link.pager)
    if configured:
        return _once_each([link for link in links if link.chosen])
    here = path_of(view.url).rstrip("/")
    groups: dict[str, list[Control]] = defaultdict(list)
    by_row = _one_for_each_row(link for link in links if link.table)
    for link in links:
        if _may_open_a_record(link, here, menu, by_row) and identity(link.url) != identity(view.url):
            groups[kind_of(link.url)].append(link)
    groups = {kind: group for kind, found in groups.items() if (group := _listed(found, here))}

    def rank(kind: str) -> tuple[bool, ...]:
        first = groups[kind][0]
        return lies_below(first.url, here), first.table, bool(_OPENS.search(kind)), first.row >= 0

    return _once_each(groups[max(groups, key=rank)]) if groups else []


def lies_below(url: str, here: str) -> bool:
    """`/orders/17` and `/order/17` both lie below `/orders`."""
    return bool(here) and path_of(url).startswith(re.sub(r"(?:e?s|\.\w+)$", "", here))


def _one_for_each_row(links: Iterable[Control]) -> set[str]:
    """The links that lead each row of a table somewhere else, and begin it. A filter is shared by several rows."""
    firsts = list({link.row: link for link in reversed(list(links))}.values())
    distinct = len({identity(link.url) for link in firsts}) == len(firsts) > 1
    return {link.url for link in firsts} if distinct else set()


def _may_open_a_record(link: Control, here: str, menu: set[str], by_row: set[str]) -> bool:
    if link.around or link.pager or link.download or not link.shown or identity(link.url) in menu:
        return False
    if _NOT_A_RECORD.search(identity(link.url).removeprefix(here)):
        return False
    if path_of(link.url).rstrip("/") == here:
        # The list itself, sorted, filtered or paged, unless a parameter names a record.
        return link.url in by_row or (bool(_ID_PARAMETER.search(link.url)) and link.row >= 0)
    return link.table or _has_an_id(link) or lies_below(link.url, f"{here}/")


def _has_an_id(link: Control) -> bool:
    return has_id(path_of(link.url)) or bool(_ID_PARAMETER.search(link.url))


def _listed(links: list[Control], here: str) -> list[Control]:
    """Of links of one kind, those in rows. A grid of cards has no rows, and shows by holding several."""
    in_rows = [link for link in links if link.row >= 0]
    several = len({identity(link.url) for link in links}) > 1
    return in_rows or [link for link in links if several or (_has_an_id(link) and lies_below(link.url, here))]


def kind_of(url: str) -> str:
    """The route, where a last part that is no number may still be a record's name."""
    if has_id(url):
        return route(url)
    return re.sub(r"[^/=]+(?=(?:/(?:edit|change|view|show))?/?$)", "{id}", route(url), count=1)


def _once_each(links: list[Control]) -> list[Control]:
    seen: dict[str, Control] = {}
    rows: set[int] = set()
    for link in links:
        if (link.row < 0 or link.row not in rows) and identity(link.url) not in seen:
            seen[identity(link.url)] = link
            rows.add(link.row)
    return list(seen.values())
