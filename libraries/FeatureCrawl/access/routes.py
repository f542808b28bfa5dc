"""The one namer of routes. The look of an id is a first guess; lists and answers tell the rest."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import Parts, parts_of, with_part
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import as_name, family, has_id

Spot = tuple[str, str]
"""Where in a route a value stands: the route up to there, and the part's name."""

_COUNTS = re.compile(r"(?:^|[\W_])(?:p|page|limit|offset|size|per_?page|count|start|first|last|v|version|depth)$", re.I)
_NAMES_AN_ID = re.compile(r"(?:^|[\W_])(?:id|pk|uuid|slug)s?(?:[\W\d]*)$|[a-z]Ids?(?:[\W\d]*)$")
_NUMBERS = re.compile(r"[\d-]+")
_RECORD_PARAMETER = re.compile(r"[?&][^?&=]+=\{id\}")
_NAMES_AN_OPERATION = re.compile(r"@.*(?:operation|action|method|command|target)")


class Routes:
    def __init__(self) -> None:
        self._names: set[tuple[Spot, str]] = set()
        self._record_parameters: set[Spot] = set()
        self._selectors: set[Spot] = set()
        self._known: dict[tuple[str, str, str], tuple[str, Parts]] = {}

    @property
    def progress(self) -> tuple[int, ...]:
        """It changes with all that is learnt."""
        return len(self._names), len(self._record_parameters), len(self._selectors)

    def name(self, request: Request) -> str:
        """Such as `/jobs/{id}/history`. The method is named unless it is GET, and so is the operation in a body."""
        return self._read(request)[0]

    def records_in(self, request: Request) -> Parts:
        """The parts that name records."""
        return self._read(request)[1]

    def page_of(self, request: Request) -> str:
        """The route, whatever records its parameters name."""
        return _RECORD_PARAMETER.sub("", self.name(request)).replace("?", "&")

    def listed_in(self, request: Request) -> Parts:
        """The parts that name records by more than their looks: those of its path, and those that answers proved."""
        records = self.records_in(request)
        spots = _spots(request, records)
        return {
            part: value for part, value in records.items() if "?" not in part or spots[part] in self._record_parameters
        }

    def filters_in(self, request: Request) -> frozenset[str]:
        """The parameters that neither name a record, nor choose the page, nor carry a credential."""
        page, records = self.page_of(request), self.records_in(request)
        asked = (part for part, value in parts_of(request).items() if "?" in part and value != KEY)
        return frozenset(part for part in asked if part not in records and f"&{part.lstrip('#?')}=" not in page)

    def place_of(self, request: Request) -> tuple[str, ...]:
        """Equal for a list and each of its filters."""
        in_path = (value for part, value in self.records_in(request).items() if "?" not in part)
        return self.page_of(request), *in_path

    def spot(self, request: Request, part: str) -> Spot:
        return _spots(request, self.records_in(request))[part]

    def learn_records(self, siblings: Sequence[Request]) -> None:
        """These stand in a list's rows, and their answers are built alike. Where they differ, they name records."""
        parts = [parts_of(request) for request in siblings]
        differing = [name for name in parts[0] if len({each.get(name) for each in parts}) > 1]
        # Beside a part that names the record, a word that differs too is only a page of it, or its title.
        by_id = [name for name in differing if all(name in self.records_in(request) for request in siblings)]
        in_path = [name for name in differing if _is_in_a_path(name)]
        named = [name for name in by_id if name not in in_path] if by_id else in_path
        for name in named if by_id or in_path else differing * (len(differing) == 1):
            for request, values in zip(siblings, parts, strict=True):
                if name in values:
                    self._learn_record(self.spot(request, name), values[name])

    def learn_from_page(self, request: Request, page: Request) -> None:
        """A value that names the page's record names it in what the page offers too, unless they meet by chance."""
        named = {value: part for part, value in self.listed_in(page).items()}
        for part, value in parts_of(request).items() if named else ():
            if value in named and may_be_bound(part) and part not in self.records_in(request):
                same_name = part == named[value] and not _is_in_a_path(part)
                if same_name or is_distinctive(value) or kind_of(request, part) & kind_of(page, named[value]):
                    self._learn_record(self.spot(request, part), value)

    def learn_listed(self, request: Request, values: Sequence[str]) -> None:
        """A list of routes says that these values name records."""
        remaining = list(values)
        for name, value in parts_of(request).items():
            if remaining and value == remaining[0] and remaining.pop(0) and name not in self.records_in(request):
                self._learn_record(self.spot(request, name), value)

    def learn_menu(self, sections: Sequence[Request]) -> None:
        """A word in which two sections of one route differ chooses the page."""
        words: dict[tuple[str, Spot], set[str]] = defaultdict(set)
        for request in sections:
            for part, value in parts_of(request).items():
                if "?" in part and value.replace("_", "").replace("-", "").isalpha():
                    words[self.name(request), self.spot(request, part)].add(value)
        for (_, spot), values in words.items():
            if len(values) > 1:
                self.learn_selector(spot)

    def learn_selector(self, spot: Spot) -> None:
        """This parameter chooses the page."""
        if spot not in self._selectors | self._record_parameters:
            self._selectors.add(spot)
            self._known.clear()

    def _learn_record(self, spot: Spot, value: str) -> None:
        if _is_in_a_path(spot[1]) and (spot, value) not in self._names:
            self._names.add((spot, value))
            self._known.clear()
        elif not _is_in_a_path(spot[1]) and spot not in self._record_parameters:
            self._record_parameters.add(spot)
            self._selectors.discard(spot)
            self._known.clear()

    def _read(self, request: Request) -> tuple[str, Parts]:
        key = request.url, request.method + request.body, repr(request.headers)
        if key not in self._known:
            self._known[key] = self._name(request)
        return self._known[key]

    def _name(self, request: Request) -> tuple[str, Parts]:
        records: Parts = {}
        plain, before, chosen = request, "", []
        for name, value in parts_of(request).items():
            spot = (before, name)
            if _is_in_a_path(name):
                if (spot, value) in self._names or value == KEY or has_id(f"/{value}"):
                    records |= {} if value == KEY else {name: value}
                    plain = with_part(plain, name, "0")
                before += "/{id}" if name in records else f"/{value}"
            elif spot in self._selectors or _NAMES_AN_OPERATION.fullmatch(name):
                chosen.append(f"{name.lstrip('#?@')}={value}")
            elif spot in self._record_parameters or _may_name_a_record(name, value):
                records[name] = value
                if spot in self._record_parameters and "?" in name and "$" not in name:
                    plain = with_part(plain, name, None)
                    chosen.append(f"{name.lstrip('#?')}={{id}}")
        route = family(plain.url)
        for pair in (pair for pair in chosen if pair not in route):
            route += f"{'&' if '?' in route else '?'}{pair}"
        method = "" if request.method == "GET" else f"{request.method}@"
        return as_name(method + "@".join([route, *call_names(request)[:1]])), records


def _spots(request: Request, records: Parts) -> dict[str, Spot]:
    spots, before = {}, ""
    for name, value in parts_of(request).items():
        spots[name] = (before, name)
        if _is_in_a_path(name):
            before += "/{id}" if name in records else f"/{value}"
    return spots


def _is_in_a_path(part: str) -> bool:
    return part[1:].isdecimal() and part[0] in "/#"


def _may_name_a_record(part: str, value: str) -> bool:
    if not value or value == KEY or _COUNTS.search(part):
        return False
    return (
        part.startswith("@")
        or bool(_NAMES_AN_ID.search(part))
        or (has_id(f"/{value}") and not _NUMBERS.fullmatch(value))
    )


def is_distinctive(value: str) -> bool:
    """Whether two requests that carry it are likely to mean the same thing. Small numbers meet by chance."""
    return len(value) >= 5 and not value.isalpha()


def may_be_bound(part: str) -> bool:
    """A page's number or size may equal a record's id by chance."""
    return not _COUNTS.search(part)


@lru_cache(maxsize=8192)
def kinds_in(text: str) -> frozenset[str]:
    """The words of an address or a name, each in the singular."""
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    usual = {"api", "admin", "object", "param", "variabl", "data", "result", "input", "graphql", "rpc", "method", "get"}
    return frozenset(re.sub(r"(?:ies|y|e?s|e)$", "", word) for word in words) - usual


def kind_of(request: Request, part: str) -> frozenset[str]:
    """What a part stands for, by its name, or by the word before it."""
    parts = parts_of(request)
    words = [value for name, value in parts.items() if _is_in_a_path(name)]
    if _is_in_a_path(part):
        before = words[: list(parts).index(part)]
        return next(filter(None, map(kinds_in, reversed(before[-2:]))), frozenset())
    operation = " ".join(name.partition("=")[2] for name in call_names(request))
    return kinds_in(part) or kinds_in(operation or " ".join(words[-2:]))
