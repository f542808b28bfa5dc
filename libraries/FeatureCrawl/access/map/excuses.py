"""Before a served probe is a finding: could the subject have come by it rightly? Only this looks in the browser."""

from dataclasses import dataclass

from FeatureCrawl.access.lists import Lists, may_be_their_own
from FeatureCrawl.access.map.addresses import route_of
from FeatureCrawl.access.map.charts import Charts
from FeatureCrawl.access.map.judge import Judged
from FeatureCrawl.access.map.plan import Claim, MapPlan, Probe
from FeatureCrawl.access.map.reading import rows_of
from FeatureCrawl.access.own import OwnPages
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import address, identity

MOST_LISTS = 3
_THEIRS = Judged("open", "their own pages offer it")


@dataclass(frozen=True)
class Excuses:
    subject: str
    plan: MapPlan
    charts: Charts
    lists: Lists
    own_pages: OwnPages

    def weigh(self, probe: Probe, served: Judged) -> Judged:
        if served.holds or probe.banked or probe.claim is Claim.FOREIGN:
            return served
        judged = self._by_what_was_walked(probe, served)
        left_out = self.charts.surveys.changes.earlier and self.subject in self.lists.visitor.logins.accounts.personas
        if judged.outcome == "served" and left_out:
            offers = self.charts.in_full(self.subject).offers
            has_the_route = probe.claim is Claim.ROUTE and probe.route in map(self.plan.route, offers.values())
            return _THEIRS if probe.offer.key in offers or has_the_route else judged
        return judged

    def _by_what_was_walked(self, probe: Probe, served: Judged) -> Judged:
        offer = probe.offer
        if self.charts.selection.names_sections:
            # The subject's chart holds only a part of what they have.
            own = self.own_pages.of(self.subject)
            if identity(offer.request.url) in own.links or served.passage in own.drawn | own.received:
                return _THEIRS
        if probe.claim is Claim.BESIDE:
            return served
        if probe.record and probe.record.listed_by:
            return self._by_the_answer(probe, served)
        origin = probe.record.offer if probe.record else offer
        if origin.way and origin.key in self.charts.on_the_way(self.subject, origin).offers:
            return _THEIRS
        there = (
            self.charts.of_page(self.subject, origin.page, origin.section, origin.pressed).offers if origin.page else {}
        )
        if origin.key in there:
            return _THEIRS
        if probe.record and probe.record.own_kind:
            return self._by_the_lists(probe, served)
        route = self.plan.route(origin)
        if route in map(self.plan.route, there.values()):
            return _THEIRS
        # The walk opens one page of a route. Another of theirs may be the one that has this link.
        like = (
            self.plan.own_routes.get(route_of(Request("GET", origin.page), self.plan.routes), []) if origin.page else []
        )
        pages = (self.charts.of_page(self.subject, one.request.url, origin.section, False) for one in like[:MOST_LISTS])
        offered = probe.claim is Claim.ROUTE and any(
            route in map(self.plan.route, one.offers.values()) for one in pages
        )
        return _THEIRS if offered else served

    def _by_the_answer(self, probe: Probe, served: Judged) -> Judged:
        """A list that gives the subject fewer rows than the owner has no further page."""
        assert probe.record
        listing = probe.record.listed_by
        assert listing
        mine = self.plan.own.offers.get(listing.key)
        if mine and mine.answer and listing.answer and rows_of(mine.answer).keys() < rows_of(listing.answer).keys():
            return served
        return Judged("left", "it is served, and a further page of their list may hold it")

    def _by_the_lists(self, probe: Probe, served: Judged) -> Judged:
        assert probe.record
        row = probe.record.offer
        like = [
            one.request.url
            for one in self.plan.own_routes.get(route_of(Request("GET", row.page), self.plan.routes), ())
        ]
        same = [url for url in like if identity(url) == identity(row.page)]
        theirs = self.lists.read(row.owner, row.page)
        if not like or len(same or like) > MOST_LISTS or row.pressed or identity(row.request.url) not in theirs.records:
            return Judged(
                "left", "it is served, and they have no list like the owner's that shows whether it is theirs"
            )
        for url in same or like:
            mine = self.lists.read_to_end(self.subject, url)
            if identity(row.request.url) in mine.records:
                return _THEIRS
            if not mine.whole:
                return Judged(
                    "undecided", f"{served.detail}, and their list {address(url)} could not be read to its end"
                )
            unrestricted = self.lists.visitor.logins.accounts[row.owner].unrestricted
            if same and (why := may_be_their_own(mine, theirs, unrestricted)):
                return Judged("left", f"it is served, and {why}")
        return served
