"""Telling which part of an address picks the page, and which the record. Numbers tell by their form, names by lists."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from FeatureCrawl.model.survey import Pressable
from FeatureCrawl.model.urls import family, has_id, identity, path_of

_NAMED_ID = re.compile(r"(?<=[?&])id=[^&#]+")


class Routes:
    """`pages` holds the identities of pages that are known to be no records, such as the menu's."""

    def __init__(self, pages: Collection[str] = ()) -> None:
        self._pages = {path_of(page) for page in pages}
        self._records: set[str] = set()
        self._linked: set[str] = set()
        self._tools: set[str] = set()

    def learn(self, links: Iterable[Pressable]) -> None:
        """Where the rows of a list link to addresses that differ in one part, that part names the record."""
        columns: dict[tuple[str, int], dict[str, Pressable]] = defaultdict(dict)
        links = list(links)
        self._linked |= (names := {family(link.url) for link in links})
        # Where `?id=rota` is a page, `?do=edit&id=rota` is what can be done to any such page.
        for name in names:
            if "&" in name and (one := _NAMED_ID.search(name)) and f"{name.split('?')[0]}?{one[0]}" in self._linked:
                self._tools.add(_NAMED_ID.sub("id={id}", name))
        for link in links:
            if link.row >= 0 and (path := path_of(link.url)) not in self._pages:
                columns[link.like, path.count("/")].setdefault(path, link)
        for column in columns.values():
            rows = {link.row: path.split("/") for path, link in reversed(column.items())}
            differing = [place for place, parts in enumerate(zip(*rows.values(), strict=True)) if len(set(parts)) > 1]
            for path, link in column.items():
                parts = path.split("/")
                spelt = [len(parts) - 1] if _letters(parts[-1]) and _letters(link.label) == _letters(parts[-1]) else []
                # Below the part that names the record, a part that differs too is a page of it.
                by_number = any(has_id(f"/{parts[place]}") for place in differing)
                places = [] if by_number else differing or ([] if link.name != "row" else spelt)
                self._records |= {"/".join(parts[: place + 1]) for place in places} - self._pages

    def name(self, url: str) -> str:
        """The route of an address, such as `/users/{id}/history`."""
        path = path_of(url)
        parts = path.split("/")
        named = ("{id}" if "/".join(parts[: place + 1]) in self._records else part for place, part in enumerate(parts))
        name = family(identity(url).replace(path, "/".join(named), 1))
        return tool if (tool := _NAMED_ID.sub("id={id}", name)) in self._tools else name

    def is_named(self, url: str) -> bool:
        """Whether its last part is a record's name."""
        return path_of(url) in self._records


def samples(links: Sequence[Pressable], most: int) -> list[Pressable]:
    """The first link, and each later one whose row is of another shape."""
    chosen: dict[str, Pressable] = {}
    seen: set[str] = set()
    for link in links:
        if len(chosen) < most and identity(link.url) not in chosen and (not chosen or not seen.issuperset(link.traits)):
            chosen[identity(link.url)] = link
            seen.update(link.traits)
    return list(chosen.values())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
