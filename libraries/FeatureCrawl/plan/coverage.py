"""How much was seen: the routes that were offered, and the pages of which only the answer was checked."""

from collections.abc import Callable, Iterator

from FeatureCrawl.access.listed import Listed
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Table
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import Checked, Entry, Page, Reach, Skipped
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.urls import as_name
from FeatureCrawl.plan.visits import Visits

_HIDDEN = "nothing that was pressed shows its link"
_OF_AN_ANSWER = ("load", "http", "offered_refused")


def route_countables(
    table: Table, routes: Routes, counts: Callable[[str], bool], why_not_sent: str
) -> Iterator[Countable]:
    """`counts` says whether a persona's routes do."""
    for row in (row for row in table.rows.values() if row.source == "link"):
        links = [offer.link for offer in row.wanted_by]
        if row.why_not == "it is the login page" or all(link and link.embedded for link in links):
            continue
        for persona in filter(counts, row.offered_to):
            is_done = row.is_sent and not row.why_not
            reason = "" if is_done else row.why_not or why_not_sent
            yield Countable(
                "routes", persona, routes.name(row.request), "done" if is_done else "left", row.request.url, reason
            )
    for offer in (offer for offer in table.hidden() if counts(offer.persona)):
        yield Countable(
            "routes", offer.persona, routes.name(offer.row.request), "found", offer.row.request.url, _HIDDEN
        )


def checked_copies(visits: Visits, routes: Routes, counts: Callable[[str, str], bool]) -> Iterator[Entry]:
    """`counts` says whether a persona's page of a section does."""
    opened = {(persona, routes.name(row.request)) for persona, row in visits.places}
    for (persona, row), twin in visits.copies.items():
        section, reading = visits.places[twin], row.reading_of(persona)
        name = routes.name(row.request) if section.in_menu or section.mode == "edit" else section.name
        if reading and (persona, routes.name(row.request)) not in opened and counts(persona, name):
            yield Page(persona, name, "area", row.request.url, status=reading.status)
            yield Reach(persona, "section", name)
            yield from (Checked(persona, name, "area", check) for check in _OF_AN_ANSWER)


def listed_routes(listed: Listed, table: Table, site: Site, owner: str) -> Iterator[Entry]:
    for template, rows in listed.rows.items():
        url, tried = site.url(template), [row for row in rows.values() if any(table.served(row))]
        if any(row.offered_to for row in rows.values()):
            continue
        if tried:
            yield Skipped(url, "it is listed, and no page offers it: it is probed, and not walked")
            continue
        cells = (row.why_not or cell.failure or cell.doubt for row in rows.values() for cell in row.cells.values())
        why = next((f"nobody is served it ({why})" for why in cells), "no value was seen for its parts")
        why = next((f"it is never requested, as {row.why_not}" for row in rows.values() if row.why_not), why)
        yield Countable("routes", owner, as_name(template), "left", url, f"it is listed, and {why}")
