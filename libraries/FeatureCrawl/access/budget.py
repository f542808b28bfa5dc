"""Which rows are sent: those that the gate and the reach allow, up to stated numbers. Counts cut the work."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.checks.gate import PICKS_A_LANGUAGE, SCRIPTED, Gate, Mode
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.coverage import NOT_KNOWN_TO_READ, Depth
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.redaction import MASK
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
_FRAGMENTS = "fragments of "
_NAMES_A_LANGUAGE = re.compile(r"[?&](?:set)?(?:lang|language|locale)=", re.I)


class _Charge(NamedTuple):
    """An account pays for `most` items, and for each of them once."""

    account: object
    item: object
    most: int
    reason: str = LIKE_OTHERS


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
        self._paid: set[tuple[object, object]] = set()
        self._known: set[str] = set()
        self._crowded: Counter[str] = Counter()
        self._lists: set[tuple[str, ...]] = set()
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
                allowed[self._routes.page_of(row.request)].append((row, best))
        crowds = {(self._crowd(row.first), self._routes.page_of(row.request)) for row in rows}
        self._crowded |= Counter(like for like, _ in crowds if like)
        chosen = set()
        for found in allowed.values():
            for row, offer in sorted(ends_first(found), key=lambda pair: _rank(pair[1])):
                row.why_not = self._pay(row, offer)
                chosen |= set() if row.why_not else {row}
        return [row for row in rows if row in chosen]

    def why_never(self, row: Row) -> str:
        request = row.request
        if not self._gate.site.owns(request.url):
            return "it leaves the application"
        if row.source == "named" and MASK in " ".join([request.url, request.body, *request.headers.values()]):
            return "it was saved without the key that it holds"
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
            of_a_list = page.is_section or page.source == "call" or page.role == "paging"
            is_record = link.role == "record" and offer.leads
            of_a_list = of_a_list and not (page.is_home and not page.is_section)
            return "" if of_a_list and (is_record or link.role == "paging") else BEYOND_THE_MENU
        if self._depth is not None and page.depth + _is_a_hop(link) > self._depth:
            return "it is beyond walk.depth"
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

    def _turns_a_page(self, offer: Offer, page: Row) -> bool:
        """A list goes on while each page brings new rows. A calendar has a next month for ever."""
        before = page.first and page.first.by
        if not (before and offer.role == page.role == "paging"):
            return False
        rows, earlier = (self._records_on(each, offer.persona) for each in (page, before))
        return bool(rows) and len(rows - earlier) * 2 >= len(rows)

    def _records_on(self, page: Row, persona: str) -> set[Row]:
        leading = (offer for offer in page.offers.get(persona, ()) if offer.leads)
        return {offer.row for offer in leading if not self._narrows(offer)}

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
        if not (offer.link and offer.by):
            return False
        routes, request, page = self._routes, offer.row.request, offer.by.request
        if routes.page_of(request) == routes.page_of(page):
            return routes.listed_in(request).items() <= routes.listed_in(page).items()
        if offer.by.is_variant and path_of(request.url) == path_of(page.url) and routes.filters_in(request):
            return routes.listed_in(request).items() <= routes.listed_in(page).items()
        led_here = offer.by.first and offer.by.first.link
        again = offer.by.is_variant and led_here and led_here.like == offer.link.like
        return bool(again) and offer.link.role != "record"

    def _pay(self, row: Row, offer: Offer | None) -> str:
        """Why there is no room for the row, or ""."""
        if offer is None or offer.by is None or row.is_section or row.is_named:
            return ""
        row.is_variant, row.is_sorted = self._is_like_its_page(offer), offer.role == "sorting"
        page = self._routes.page_of(row.request)
        charges = [*self._for_a_new_route(page, offer), *self._for_an_address(offer, offer.by)]
        due = [charge for charge in charges if (charge.account, charge.item) not in self._paid]
        if reason := next((charge.reason for charge in due if self._spent[charge.account] >= charge.most), ""):
            return reason
        self._spent.update(charge.account for charge in due)
        self._paid.update((charge.account, charge.item) for charge in due)
        self._known.add(page)
        return ""

    def _for_a_new_route(self, page: str, offer: Offer) -> Iterator[_Charge]:
        if page not in self._known:
            yield _Charge(("routes", offer.persona), page, self._limits.routes, "it is cut by limits.routes")
            if like := self._crowd(offer):
                most = _MANY_TIMES * self._limits.like_controls
                # A fold may name itself in the address, and the press has checked what it shows.
                may_be_a_fold = bool(offer.way) and like.startswith(_FRAGMENTS)
                yield _Charge(("like", like), page, _FEW if may_be_a_fold or self._crowded[like] > most else most)

    def _crowd(self, offer: Offer | None) -> str:
        """What a link shares with others that may be one of hundreds: its place, or a document that no menu routes."""
        if not (offer and offer.link):
            return ""
        document = offer.row.request.url.partition("#")[0]
        routed = (root.row for root in self._table.roots if root.row.is_home or not root.row.sendable)
        if not offer.row.sendable and all(row.request.url.partition("#")[0] != document for row in routed):
            return _FRAGMENTS + document
        return offer.link.like if offer.link.role not in ("navigation", "record") else ""

    def _narrows(self, offer: Offer) -> bool:
        """It is a link to a page that is known, with other parameters."""
        request = offer.row.request
        if not offer.link or self._opens_a_record(offer):
            return False
        asks = self._routes.filters_in(request) or any("?" in part for part in self._routes.records_in(request))
        return self._is_like_its_page(offer) or (bool(asks) and self._routes.place_of(request) in self._lists)

    def _opens_a_record(self, offer: Offer) -> bool:
        if offer.role != "record" or not offer.by:
            return False
        mine, of_the_page = (self._routes.listed_in(row.request).items() for row in (offer.row, offer.by))
        return not mine <= of_the_page

    def _for_an_address(self, offer: Offer, offered_on: Row) -> Iterator[_Charge]:
        """Each record is worth a request. Of the ways to filter or sort a list, a few are."""
        row, limits, routes = offer.row, self._limits, self._routes
        place, filters = routes.place_of(row.request), routes.filters_in(row.request)
        page, owners = place[0], frozenset(row.offered_to)
        by_parameter = {part: value for part, value in routes.records_in(row.request).items() if "?" in part}
        row.narrows = self._narrows(offer)
        if filters or not by_parameter:
            self._lists.add(place)
        if row.narrows and (offered_on.is_variant or offered_on.narrows) and not self._turns_a_page(offer, offered_on):
            yield _Charge("filters of filters", row, 0)
        elif offer.role == "paging":
            if offered_on.role != "paging":
                yield _Charge(("lists", place), offered_on, 1)
            yield _Charge(("pages", place), row, limits.list_pages - 1, LONG_LIST)
        elif not row.narrows:
            address = row if not offer.link else (place, *by_parameter.values())
            yield _Charge((page, owners), address, limits.probes_per_list, TOO_MANY_ADDRESSES)
            yield _Charge(("same", address), row, _FEW)
        elif by_parameter:
            yield _Charge(("by records", page), row, limits.like_controls)
            yield _Charge(("by a record", page, owners, *by_parameter), row, _FEW)
        elif filters:
            control = offer.link.like if offer.link and row.is_sorted else ""
            yield _Charge(("ways", page, control), row, limits.like_controls)
            yield _Charge(("way", page, control, filters), row, limits.like_controls if row.is_sorted else _FEW)


def ends_first(things: Sequence[T]) -> Iterator[T]:
    """The first, the last, the second, and so on: the ends of a list are the likeliest to differ in whose they are."""
    for number in range(len(things)):
        yield things[-(number // 2) - 1] if number % 2 else things[number // 2]


def _is_a_hop(link: Link | None) -> bool:
    """A list's records, pages and exports are as far from the menu as the list is."""
    return link is not None and link.role in ("", "navigation")


def _rank(offer: Offer | None) -> int:
    """The better reason to send a row comes first: a bare address before one with a query."""
    if not (offer and offer.link):
        return 0
    if offer.by and (offer.by.is_variant or offer.by.narrows):
        return 6 if offer.role == "paging" else 7
    return 1 if offer.role == "record" else 2 + ("?" in offer.link.url) + (not offer.role) * 2


def _most_telling(reasons: dict[Offer, str]) -> str:
    """One that may yet change comes first, and then one that the user can change."""
    return min(reasons.values(), key=lambda reason: (reason != NOT_SEEN_YET, reason != NOT_KNOWN_TO_READ))
