"""Credentials in links. Each is the same in all of one persona's links of a kind, and differs for each persona."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import NAMES_A_CREDENTIAL, parts_of, with_part
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.redaction import keep_readable, keep_secret
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import learn_record_parameters, path_of

_NAMES_A_KEY = re.compile(r"(?:^|[\W_])(?:key|sig|signature|hmac|hash)$", re.I)
_UNGUESSABLE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.%|~-]{10,}|[A-Za-z_-]{24,}")
_LONG_RUN = re.compile(r"(?=.*\d)[A-Za-z0-9_-]{20,}")
_IS_AN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24}|[a-z0-9]+(?:-[a-z0-9]+){2,}", re.I)
_HAS_A_LONG_VALUE = re.compile(r"[\w+%.=-]{10}")


class Keys:
    """`of` holds each persona's credentials, by the part that carries them."""

    def __init__(self) -> None:
        self.of: dict[str, dict[str, str]] = defaultdict(dict)
        self._carriers: set[tuple[str, str]] = set()
        self._records: set[tuple[str, str]] = set()

    def compare(self, links: Mapping[str, Sequence[Link]]) -> None:
        """Learn from what one page links to for each persona."""
        in_rows: dict[tuple[str, str], set[str]] = defaultdict(set)
        by_persona: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
        for persona, mine in links.items():
            learn_record_parameters(link.url for link in mine if link.row >= 0)
            for link in mine:
                for name, value in _unguessable_parts(link.url):
                    if link.leads:
                        in_rows[f"{persona} {path_of(link.url)}", name].add(value)
                    elif link.row < 0 and _LONG_RUN.fullmatch(value) and not _IS_AN_ID.fullmatch(value):
                        by_persona[link.like, link.label, name][persona] = value
        for (place, name), found in in_rows.items():
            if len(found) > 1:
                self._records.add((place.rpartition(" ")[2], name))
                keep_readable(*found)
        for (like, _, name), values in by_persona.items():
            if len(set(values.values())) == len(values) > 1:
                self._carriers.add((like, name))

    def without_keys(self, persona: str, link: Link) -> Request:
        """The link's request, with a mark in the place of each credential. They are kept as the persona's."""
        request = Request("GET", link.url)
        for name, value in _unguessable_parts(link.url):
            by_name = name[0] == "?" and (NAMES_A_CREDENTIAL.search(name[1:]) or _NAMES_A_KEY.search(name))
            if (by_name and (path_of(link.url), name) not in self._records) or (link.like, name) in self._carriers:
                keep_secret(value)
                request = with_part(request, name, KEY)
                self.of[persona] |= {name: value, f"{name} {path_of(request.url)}": value}
        return request


def _unguessable_parts(url: str) -> list[tuple[str, str]]:
    if not _HAS_A_LONG_VALUE.search(url, url.find("/", 8)):
        return []
    return [(name, value) for name, value in parts_of(Request("GET", url)).items() if _UNGUESSABLE.fullmatch(value)]
