"""Whose a row is, for one persona: theirs, withheld from them, or unclear. It is read from who is offered what."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import IntEnum

from FeatureCrawl.access.budget import LONG_LIST
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.model.randomness import looks_random
from FeatureCrawl.model.urls import address, path_of

_MOST_PASSES = 5


class Whose(IntEnum):
    """Of several reasons, the highest holds."""

    UNCLEAR = 0
    WITHHELD = 1
    OF_A_REFUSED_RECORD = 2
    THEIRS = 3


@dataclass(frozen=True)
class Claim:
    """`offer` is the owner's that the persona lacks. `unread` is a list of theirs that has further pages."""

    whose: Whose
    why: str = ""
    offer: Offer | None = None
    unread: Row | None = None


class Claims:
    """`is_refused` says whether the persona was turned away from a row. `unread` holds their lists with more pages."""

    def __init__(
        self,
        persona: str,
        table: Table,
        routes: Routes,
        records: Records,
        is_exempt: Callable[[Row], bool],
        is_refused: Callable[[Row], bool],
        unrestricted: Collection[str],
        unread: Collection[Row],
    ) -> None:
        self._persona, self._table, self._routes, self._records = persona, table, routes, records
        self._is_exempt, self._is_refused, self._unrestricted, self._unread = (
            is_exempt,
            is_refused,
            unrestricted,
            unread,
        )
        self._led_to = records.led_to[persona]
        self._claims: dict[Row, Claim] = {}
        self._is_settled = False
        own = [row.request for row in self._led_to if not (row.is_sent and is_refused(row))]
        self._own_routes, self._own_places = set(map(routes.name, own)), set(map(routes.place_of, own))
        self._also_offered: dict[Row, list[Row]] = {}
        for page in (page for page in table.rows.values() if page not in self._led_to and page.serves(persona)):
            for offer in filter(table.counts, page.offers.get(persona, ())):
                self._also_offered.setdefault(offer.row, []).append(page)

    def of(self, row: Row) -> Claim:
        if not self._is_settled:
            self._is_settled = True
            self._settle()
        return self._claims.get(row) or self._weigh(row)

    def _settle(self) -> None:
        """Pages link to each other, so each claim is weighed again until none changes."""
        foreign = (row for row in self._table.rows.values() if row.is_sent and row not in self._led_to)
        rows = [row for row in foreign if not self._is_refused(row)]
        for _ in range(_MOST_PASSES):
            before = dict(self._claims)
            for row in rows:
                self._claims[row] = self._weigh(row)
            if self._claims == before:
                break

    def _is_closed(self, row: Row) -> bool:
        """They are refused it, or should be."""
        whose = self._claims[row].whose if row in self._claims else Whose.UNCLEAR
        return whose in (Whose.WITHHELD, Whose.OF_A_REFUSED_RECORD) or self._is_refused(row)

    def has_route(self, row: Row) -> bool:
        return self._routes.name(row.request) in self._own_routes

    def has_place(self, row: Row) -> bool:
        return self._routes.place_of(row.request) in self._own_places

    def _weigh(self, row: Row) -> Claim:
        if row in self._led_to or self._is_exempt(row):
            return Claim(Whose.THEIRS, "their own pages lead to it")
        if any(self._is_a_view_of_theirs(page) for page in self._also_offered.get(row, ())):
            return Claim(Whose.THEIRS, "a page of theirs links to it under another filter")
        named = (record for record in self._records.named_by(row) if self.has_route(record))
        for record in (*self._records.above(row), *named):
            if self._is_closed(record) and not path_of(record.request.url).startswith(f"{path_of(row.request.url)}/"):
                return Claim(
                    Whose.OF_A_REFUSED_RECORD, f"it is about {address(record.request.url)}, which is not theirs"
                )
        offers = self._records.offers_of.get(row, [])
        offers = [offer for offer in offers if offer.persona != self._persona and not _offers_itself(offer)]
        if offers and all(offer.link and offer.link.embedded for offer in offers) and self._is_decor(row, offers):
            return Claim(Whose.THEIRS, "it is a picture of no one record, and they are refused none of its kind")
        if row.source == "listed" and not any(offer.leads for offer in offers):
            about_their_own = any(record in self._led_to for record in (*self._records.above(row), row.about))
            return Claim(Whose.THEIRS if about_their_own else Whose.UNCLEAR, "it is listed, and no page offers it")
        claims = [
            self._lacked(offer) for offer in offers if self._is_served(offer.by) and not self._in_a_foreign_row(offer)
        ]
        own_links = [claim for claim in claims if claim.offer and self._is_their_own_page(claim.offer)]
        if claims := own_links or claims:
            return max(claims, key=lambda claim: (claim.unread is not None, claim.whose))
        return self._behind_refusals(row, offers)

    def _is_their_own_page(self, offer: Offer) -> bool:
        """Everyone's menu may lead to a profile of their own. That a list names it too does not make it private."""
        in_the_frame = offer.by is None or (offer.by.is_home and not offer.leads)
        return in_the_frame and offer.row.source == "link" and self.has_route(offer.row)

    def _is_decor(self, row: Row, offers: list[Offer]) -> bool:
        """As an icon or an avatar is. A feed has rows."""
        is_a_feed = any(len(reading.lists.get("*", ())) > 1 for _, reading in self._table.served(row))
        siblings = self._records.rows_of[self._routes.name(row.request)]
        if is_a_feed or any(map(self._is_refused, siblings)):
            return False
        records = {self._records.value_of(offer.by)[1] for offer in offers if offer.by}
        return not self._routes.records_in(row.request) or len(records) > 1 or "" in records

    def _is_a_view_of_theirs(self, page: Row) -> bool:
        is_a_filter = page.is_variant or not self._routes.records_in(page.request)
        return self._is_exempt(page) or (is_a_filter and self.has_route(page) and not self._is_refused(page))

    def _is_served(self, page: Row | None) -> bool:
        if page is None:
            return True
        is_drawn = page.by_script or not page.sendable
        return not self._is_refused(page) and (page in self._led_to or not (is_drawn or self._is_closed(page)))

    def _in_a_foreign_row(self, offer: Offer) -> bool:
        leader = self._records.leader_of(offer)
        return leader is not None and leader is not offer.row and leader not in self._led_to

    def _lacked(self, offer: Offer) -> Claim:
        """The very request that offers it to its owner is served to the persona without it."""
        row, page = offer.row, offer.by
        where = address(page.request.url) if page else "the menu"
        if offer.link and offer.link.role in ("paging", "sorting"):
            return Claim(Whose.THEIRS, "it is a list of theirs")
        if offer.leads and page and (page.role == "paging" or not self._records.is_a_filter(page)):
            return self._lacked_in_a_list(offer, page)
        if offer.link is None and page and not offer.drawn and not offer.way:
            return Claim(Whose.UNCLEAR, f"{where} asks for it only as '{offer.persona}'", offer)
        records = filter(None, (page, self._records.leader_of(offer)))
        about_their_own = any(record in self._led_to and self._records.carries(offer, record) for record in records)
        # Everyone may have a link to a profile of their own, and be welcome at the others.
        sure = (
            not (self.has_route(row) or self.has_place(row)) or about_their_own or self._is_a_holders_list(row, offer)
        )
        return Claim(Whose(sure), f"{where} offers it to '{offer.persona}' and not to them", offer)

    def _is_a_holders_list(self, row: Row, offer: Offer) -> bool:
        """It lists what belongs to an account or a tenant."""
        part, value = self._records.value_of(row)
        reading = row.reading_of(offer.persona)
        if offer.link is None and offer.by and reading:
            return bool(value) and any("*" in place and items for place, items in reading.lists.items())
        return offer.by is None and (part.startswith("/") and not path_of(row.request.url).endswith(f"/{value}"))

    def _lacked_in_a_list(self, offer: Offer, page: Row) -> Claim:
        where = address(page.request.url)
        if self._has_further_pages(page):
            return Claim(
                Whose.UNCLEAR, f"their list {where} could not be read to its end (limits.list_pages)", offer, page
            )
        route = self._routes.name(offer.row.request)
        mine, theirs = (self._listed(page, persona, route) for persona in (self._persona, offer.persona))
        if offer.persona in self._unrestricted and mine & theirs and mine - theirs and len(mine) >= len(theirs):
            return Claim(Whose.THEIRS, f"their list {where} is as long, and only sorted differently")
        return Claim(Whose.WITHHELD, f"{where} lists it for '{offer.persona}' and not for them", offer)

    def _listed(self, page: Row, persona: str, route: str) -> set[Row]:
        offers = page.offers.get(persona, ())
        return {offer.row for offer in offers if offer.leads and self._routes.name(offer.row.request) == route}

    def _has_further_pages(self, page: Row) -> bool:
        pages = [page, *(offer.by for offer in self._records.offers_of.get(page, ()) if offer.by and not offer.link)]
        if any(each in self._unread for each in pages):
            return True
        path = path_of(page.request.url).partition("/page/")[0]
        return any(row.why_not == LONG_LIST and path_of(row.request.url).startswith(path) for row in self._led_to)

    def _behind_refusals(self, row: Row, offers: list[Offer]) -> Claim:
        pages = [self._records.leader_of(offer) if self._in_a_foreign_row(offer) else offer.by for offer in offers]
        if any(page and self._is_exempt(page) for page in pages):
            return Claim(Whose.THEIRS, "a page that is meant for them offers it")
        if not offers or not all(page and self._is_closed(page) for page in pages):
            return Claim(Whose.UNCLEAR, "no page of theirs leads to it")
        offer = offers[0]
        reading = row.reading_of(offer.persona)
        is_a_file = reading is not None and (reading.kind == "file" or bool(reading.location))
        is_a_private_file = is_a_file and not _may_be_its_own_key(row, offers)
        sure = not self.has_route(row) or is_a_private_file or self._is_a_child(offers)
        return Claim(Whose(sure), "only pages that are not theirs offer it", offer)

    def _is_a_child(self, offers: list[Offer]) -> bool:
        """A record's page lists it, and no record of this kind is listed under two."""
        listing = next((offer.by for offer in offers if offer.leads and offer.by and self.has_route(offer.by)), None)
        if not listing or not self._routes.records_in(listing.request):
            return False
        route = self._routes.name(listing.request)
        for sibling in self._records.rows_of[self._routes.name(offers[0].row.request)]:
            pages = (offer.by for offer in self._records.offers_of.get(sibling, ()) if offer.by and offer.leads)
            parents = {self._records.value_of(page) for page in pages if self._routes.name(page.request) == route}
            if len(parents) > 1:
                return False
        return True


def _may_be_its_own_key(row: Row, offers: list[Offer]) -> bool:
    """Pictures such as avatars are often meant for whoever knows an address that cannot be guessed."""
    is_only_shown = all(offer.link and offer.link.embedded for offer in offers)
    return is_only_shown and any(map(looks_random, path_of(row.request.url).split("/")))


def _offers_itself(offer: Offer) -> bool:
    """By its own page, or by a call that fills that."""
    return offer.by is offer.row or (offer.by is not None and offer.row in offer.by.drawn_on)
