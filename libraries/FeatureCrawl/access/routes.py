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

Position = tuple[str, str]
"""Where in a route a value stands: the route up to there, and the part's name."""

_COUNTS = re.compile(r"(?:^|[\W_])(?:p|page|limit|offset|size|per_?page|count|start|first|last|v|version|depth)$", re.I)
_NAMES_AN_ID = re.compile(r"(?:^|[\W_])(?:id|pk|uuid|slug)s?(?:[\W\d]*)$|[a-z]Ids?(?:[\W\d]*)$")
_NAMES_A_PAGE = re.compile(r"[^\W\d][^\W\d]*(?:[.-][^\W\d]+)*")
_ORDERS = re.compile(r"sort|order_?by|ordering|dir|context|fields", re.I)
_FIRST_FIELD = re.compile(r"\{\s*(?:\w+\s*:\s*)?(\w+)")
_IN_A_LISTED_ARGUMENT = re.compile(r"\.\d+\.\d+(?:\.|$)")
_NUMBERS = re.compile(r"[\d-]+")
_RECORD_PARAMETER = re.compile(r"[?&][^?&=]+=\{id\}")
_NAMES_AN_OPERATION = re.compile(r"@.*(?:operation|action|method|command|target)")


class Routes:
    def __init__(self) -> None:
        self._names: set[tuple[Position, str]] = set()
        self._record_parameters: set[Position] = set()
        self._selectors: set[Position] = set()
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
        positions = _positions(request, records)
        return {
            part: value
            for part, value in records.items()
            if "?" not in part or positions[part] in self._record_parameters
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

    def position(self, request: Request, part: str) -> Position:
        return _positions(request, self.records_in(request))[part]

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
                    self._learn_record(self.position(request, name), values[name])

    def learn_from_page(self, request: Request, page: Request) -> None:
        """A value that names the page's record names it in what the page offers too, unless they meet by chance."""
        named = {value: part for part, value in self.listed_in(page).items()}
        for part, value in parts_of(request).items() if named else ():
            if value in named and may_be_bound(part) and part not in self.records_in(request):
                same_name = part == named[value] and not _is_in_a_path(part)
                if same_name or is_distinctive(value) or kind_of(request, part) & kind_of(page, named[value]):
                    self._learn_record(self.position(request, part), value)

    def learn_listed(self, request: Request, values: Sequence[str]) -> None:
        """A list of routes says that these values name records."""
        remaining = list(values)
        for name, value in parts_of(request).items():
            if remaining and value == remaining[0] and remaining.pop(0) and name not in self.records_in(request):
                self._learn_record(self.position(request, name), value)

    def learn_menu(self, sections: Sequence[Request]) -> None:
        """The first word in which the addresses or the calls of two sections differ chooses the page."""
        words: dict[tuple[str, Position], set[str]] = defaultdict(set)
        for request in sections:
            for part, value in parts_of(request).items():
                may_choose = not (_is_in_a_path(part) or part.startswith("@") or _IN_A_LISTED_ARGUMENT.search(part))
                if may_choose and _NAMES_A_PAGE.fullmatch(value):
                    words[self.name(request), self.position(request, part)].add(value)
        differing = [key for key, values in words.items() if len(values) > 1 and not _ORDERS.search(key[1][1])]
        for position in dict(reversed(differing)).values():
            self.learn_selector(position)

    def learn_selector(self, position: Position) -> None:
        """This parameter chooses the page."""
        if position not in self._selectors | self._record_parameters:
            self._selectors.add(position)
            self._known.clear()

    def _learn_record(self, position: Position, value: str) -> None:
        if _is_in_a_path(position[1]) and (position, value) not in self._names:
            self._names.add((position, value))
            self._known.clear()
        elif not _is_in_a_path(position[1]) and position not in self._record_parameters:
            self._record_parameters.add(position)
            self._selectors.discard(position)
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
            position = (before, name)
            if _is_in_a_path(name):
                if (position, value) in self._names or value == KEY or has_id(f"/{value}"):
                    records |= {} if value == KEY else {name: value}
                    plain = with_part(plain, name, "0")
                before += "/{id}" if name in records else f"/{value}"
            elif position in self._selectors or _NAMES_AN_OPERATION.fullmatch(name):
                chosen.append(f"{name.lstrip('#?@$.=')}={value}")
            elif position in self._record_parameters or _may_name_a_record(name, value):
                records[name] = value
                if position in self._record_parameters and "?" in name and "$" not in name:
                    plain = with_part(plain, name, None)
                    chosen.append(f"{name.lstrip('#?')}={{id}}")
        route = family(plain.url)
        for pair in (pair for pair in chosen if pair not in route):
            route += f"{'&' if '?' in route else '?'}{pair}"
        method = "" if request.method == "GET" else f"{request.method}@"
        return as_name(method + "@".join([route, *_operations(request)[:1]])), records


def _operations(request: Request) -> list[str]:
    """A GraphQL query with no name is known by its first field."""
    return call_names(request) or _FIRST_FIELD.findall(parts_of(request).get("$.query", ""))


def _positions(request: Request, records: Parts) -> dict[str, Position]:
    positions, before = {}, ""
    for name, value in parts_of(request).items():
        positions[name] = (before, name)
        if _is_in_a_path(name):
            before += "/{id}" if name in records else f"/{value}"
    return positions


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
