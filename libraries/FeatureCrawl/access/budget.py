"""Which rows are sent: those that the gate and the reach allow, up to stated numbers. Counts cut the work."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.checks.gate import PICKS_A_LANGUAGE, SCRIPTED, Gate, Mode
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.coverage import NOT_KNOWN_TO_READ, Depth
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.urls import in_other_languages, origin, path_of

T = TypeVar("T")

BEYOND_THE_MENU = "the reach is 'menu'"
NARROWED = "the run is narrowed"
NOT_SEEN_YET = "no browser has seen the page that links to it"
LONG_LIST = "the list is longer than limits.list_pages"
TOO_MANY_ADDRESSES = "it is cut by limits.probes_per_list"
LIKE_OTHERS = "it is one of many like links, and is cut by limits.like_controls"
# A settings page may have dozens of sub-pages. Hundreds of like links are an index, as of an API's operations.
_MANY_TIMES = 5
_FEW = 3
_NAMES_A_LANGUAGE = re.compile(r"[?&](?:set)?(?:lang|language|locale)=", re.I)


class Budget:
    """`depth` is `walk.depth`, where the user has set it."""

    def __init__(
        self,
        table: Table,
        routes: Routes,
        gate: Gate,
        limits: Limits,
        reach: Depth,
        is_login: Callable[[str], bool],
        depth: int | None = None,
    ) -> None:
        self._table, self._routes, self._gate, self._limits = table, routes, gate, limits
        self._reach, self._is_login, self._depth = reach, is_login, depth
        self.wants: Callable[[str], bool] = lambda section: True
        """Whether a narrowed run follows what a section of the menu leads to."""
        self._spent: Counter[object] = Counter()
        self._known: set[object] = set()
        self._read_routes: set[str] = set()

    def choose(self, rows: Sequence[Row]) -> list[Row]:
        """Those to send. Each other one gets its reason."""
        allowed: dict[str, list[tuple[Row, Offer | None]]] = defaultdict(list)
        for row in rows:
            reasons = {offer: self._why_not(offer) for offer in row.wanted_by}
            good = [offer for offer, reason in reasons.items() if not reason]
            row.why_not = self.why_never(row) or ("" if good or not reasons or row.is_named else _most_telling(reasons))
            if not row.why_not:
                best = min(good, key=_rank, default=None)
                row.first = best or row.first
                if best and best.by and not row.is_section:
                    row.section, row.depth = best.by.section, best.by.depth + _is_a_hop(best.link)
                    row.is_own = all(self._is_found_by_a_browser(offer) for offer in good)
                allowed[self._routes.name(row.request)].append((row, best))
        crowded = Counter(like for found in allowed.values() for like in {_crowd(offer) for _, offer in found} if like)
        chosen = set()
        for route, found in allowed.items():
            for row, offer in sorted(ends_first(found), key=lambda pair: _rank(pair[1])):
                row.why_not = self._pay(route, row, offer, crowded)
                chosen |= set() if row.why_not else {row}
        return [row for row in rows if row in chosen]

    def why_never(self, row: Row) -> str:
        request = row.request
        if not self._gate.site.owns(request.url):
            return "it leaves the application"
        stop = self._gate.stops(request, Mode.LOOK, top=True)
        return stop.reason if stop else "" if self._gate.is_read(request) else "it is no read"

    def _why_not(self, offer: Offer) -> str:
        link, page = offer.link, offer.by
        if not (
            offer.row.is_home
            or offer.row.is_entry
            or self.wants((offer.row if page is None or offer.row.is_section else page).section)
        ):
            return NARROWED
        if link is None or page is None:
            return ""
        if reason := self._gate.why_not(link) or self._why_no_page(link, page):
            return reason
        if self._reach == "menu":
            of_a_list = page.is_section or page.source == "call" or _role(page.first) == "paging"
            is_record = link.role == "record" and offer.leads
            of_a_list = of_a_list and not (page.is_home and not page.is_section)
            return "" if of_a_list and (is_record or link.role == "paging") else BEYOND_THE_MENU
        if self._depth is not None and page.depth + _is_a_hop(link) > self._depth:
            return "it is beyond walk.depth"
        if page.is_variant and self._is_like_its_page(offer) and (link.role, _role(page.first)) != ("paging",) * 2:
            return LIKE_OTHERS
        route = self._routes.name(offer.row.request)
        if link.role == "record":
            self._read_routes.add(route)
        if link.role or self._gate.is_released(link):
            return ""
        if link.scripted or link.like in self._table.views.scripted:
            return SCRIPTED
        if route in self._read_routes and "{id}" in route and "?" not in link.url:
            return ""
        if self._reach == "browse":
            return NOT_KNOWN_TO_READ
        return "" if offer.by_script or link.like in self._table.views.known else NOT_SEEN_YET

    def _is_found_by_a_browser(self, offer: Offer) -> bool:
        is_revealed = offer.link is not None and self._table.views.is_revealed(offer.link)
        return offer.by is not None and (offer.by.is_own or offer.by_script or is_revealed)

    def _why_no_page(self, link: Link, page: Row) -> str:
        base = self._gate.site.base
        if origin(link.url) == origin(base) and not f"{path_of(link.url)}/".startswith(path_of(base).rstrip("/")):
            return "it leaves the path of app.url"
        if _NAMES_A_LANGUAGE.search(link.url) or in_other_languages(page.request.url, [link.url]):
            return PICKS_A_LANGUAGE
        return "it is the login page" if self._is_login(link.url) else ""

    def _is_like_its_page(self, offer: Offer) -> bool:
        """It leads to the same page sorted, filtered or turned, or to one more step of the same."""
        if not (offer.link and offer.by) or offer.link.role == "record":
            return False
        led_here = offer.by.first and offer.by.first.link
        again = bool(offer.by.is_variant and led_here and led_here.like == offer.link.like)
        return again or self._routes.name(offer.row.request) == self._routes.name(offer.by.request)

    def _pay(self, route: str, row: Row, offer: Offer | None, crowded: Counter[str]) -> str:
        """Why there is no room for the row, or ""."""
        if offer is None or offer.by is None or row.is_section or row.is_named:
            return ""
        limits, role = self._limits, _role(offer)
        charges: list[tuple[object, int, str]] = []
        if ("route", route) not in self._known:
            charges.append((("routes", offer.persona), limits.routes, "it is cut by limits.routes"))
            if like := _crowd(offer):
                most = _MANY_TIMES * limits.like_controls
                charges.append((("like", like), _FEW if crowded[like] > most else most, LIKE_OTHERS))
        records = self._routes.records_in(row.request)
        parts = parts_of(row.request)
        in_path = tuple(value for name, value in records.items() if name[1:].isdecimal())
        news = {(route, in_path), *((route, name, value) for name, value in records.items())} - self._known
        row.is_variant = self._is_like_its_page(offer)
        if role == "paging":
            charges.append((("pages", path_of(row.request.url)), limits.list_pages - 1, LONG_LIST))
        elif row.is_variant and news:
            charges.append((("beside", route), limits.like_controls, LIKE_OTHERS))
        elif news or role == "record" or not offer.link:
            charges.append(((route, frozenset(row.offered_to)), limits.probes_per_list, TOO_MANY_ADDRESSES))
        elif asked := frozenset(name for name in parts if "?" in name and name not in records):
            most = limits.like_controls if role == "sorting" else _FEW
            charges += [((route, asked), most, LIKE_OTHERS), (("asked", route), 2 * limits.like_controls, LIKE_OTHERS)]
        if reason := next((reason for what, most, reason in charges if self._spent[what] >= most), ""):
            return reason
        self._spent.update(what for what, _, _ in charges)
        self._known |= {("route", route), *news}
        return ""


def ends_first(things: Sequence[T]) -> Iterator[T]:
    """The first, the last, the second, and so on: the ends of a list are the likeliest to differ in whose they are."""
    for number in range(len(things)):
        yield things[-(number // 2) - 1] if number % 2 else things[number // 2]


def _is_a_hop(link: Link | None) -> bool:
    """A list's records, pages and exports are as far from the menu as the list is."""
    return link is not None and link.role in ("", "navigation")


def _role(offer: Offer | None) -> str:
    return offer.link.role if offer and offer.link else ""


def _crowd(offer: Offer | None) -> str:
    """What a link shares with others that may be one of hundreds."""
    return offer.link.like if offer and offer.link and offer.link.role not in ("navigation", "record") else ""


def _rank(offer: Offer | None) -> int:
    """The better reason to send a row comes first: a bare address before one with a query."""
    if not (offer and offer.link):
        return 0
    return 1 if offer.link.role == "record" else 2 + ("?" in offer.link.url) + (not offer.link.role) * 2


def _most_telling(reasons: dict[Offer, str]) -> str:
    """One that may yet change comes first, and then one that the user can change."""
    return min(reasons.values(), key=lambda reason: (reason != NOT_SEEN_YET, reason != NOT_KNOWN_TO_READ))
