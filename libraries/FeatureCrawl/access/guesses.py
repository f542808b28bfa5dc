"""Requests that nobody was offered, put together from those that were: one part is exchanged at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from FeatureCrawl.access.budget import ends_first
from FeatureCrawl.access.judge import Judge
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes, Spot
from FeatureCrawl.access.table import Row
from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part

_OF_A_ROUTE = 3
_MOST_SEARCHES = 4
_MOST_WORDS = 8


def under_their_own(persona: str, judge: Judge, records: Records, routes: Routes) -> Iterator[tuple[Request, Row]]:
    """Each refused request that names several records, with one of the persona's own in the place of one of them."""
    own: dict[Spot, str] = {}
    for row in (row for rows in records.rows_of.values() for row in rows if row in records.led_to[persona]):
        for part, value in routes.records_in(row.request).items() if not judge.is_refused(row) else ():
            own.setdefault(_anywhere(routes.spot(row.request, part)), value)
    for rows in records.rows_of.values():
        nested = [row for row in rows if row.source != "made" and len(routes.records_in(row.request)) > 1]
        refused = [row for row in nested if row.sendable and judge.owner_of(row) and judge.is_refused(row)]
        for row in islice(ends_first(refused), _OF_A_ROUTE):
            for part, value in routes.records_in(row.request).items():
                mine = own.get(_anywhere(routes.spot(row.request, part)), value)
                if mine != value and part != records.value_of(row)[0]:
                    yield with_part(row.request, part, mine), row


def like_siblings(judge: Judge, records: Records, routes: Routes) -> Iterator[tuple[Request, Row]]:
    """What is offered about some record, with the value of each refused record of its kind."""
    refused: dict[str, list[Row]] = defaultdict(list)
    for record in (record for record in records.listed if judge.claims.has_route(record) and judge.is_refused(record)):
        refused[routes.name(record.request)].append(record)
    for rows in records.rows_of.values() if refused else ():
        for row in (row for row in rows if row.source in ("link", "call") and row.sendable and not row.is_variant):
            siblings = (record for record in (*records.above(row), *records.named_by(row)))
            sibling = next((record for record in siblings if routes.name(record.request) in refused), None)
            if sibling and len(routes.records_in(row.request)) <= len(routes.records_in(sibling.request)):
                present = {tuple(routes.records_in(other.request).values()) for other in rows}
                missing = [
                    record
                    for record in refused[routes.name(sibling.request)]
                    if tuple(routes.records_in(record.request).values()) not in present
                ]
                for record in islice(ends_first(missing), _OF_A_ROUTE):
                    yield (
                        _with_values_of(
                            row.request, routes.records_in(sibling.request), routes.records_in(record.request)
                        ),
                        record,
                    )
                break


def searches(persona: str, judge: Judge, records: Records, routes: Routes) -> Iterator[Request]:
    """The persona's own searches, each for a word of a refused record's name."""
    names = (secret.name for secret in ends_first(judge.secrets))
    words = list(dict.fromkeys(max(re.findall(r"[^\W\d]+", name), key=len) for name in names))[:_MOST_WORDS]
    found: dict[str, tuple[Request, str]] = {}
    for row in (row for rows in records.rows_of.values() for row in rows if words and row in records.led_to[persona]):
        reading = row.reading_of(persona)
        forms = [(Request("GET", form.url), f"?{form.parameter}") for form in (reading.searches if reading else ())]
        asked = (part for part in parts_of(row.request) if says("searches", re.split(r"[?$.=]", part)[-1]))
        for request, part in [*forms, *((row.request, part) for part in asked if reading)]:
            found.setdefault(routes.name(request), (request, part))
    for request, part in islice(found.values(), _MOST_SEARCHES):
        yield from (with_part(request, part, word) for word in words)


def _anywhere(spot: Spot) -> Spot:
    """A header, or a parameter with a name, means the same on every route."""
    return ("", spot[1]) if spot[1][0] in "@?" and spot[1] != "?id" else spot


def _with_values_of(request: Request, old: dict[str, str], new: dict[str, str]) -> Request:
    parts = parts_of(request)
    for name, value in old.items():
        if part := name if parts.get(name) == value else next((part for part in parts if parts[part] == value), ""):
            request = with_part(request, part, new.get(name, value))
            del parts[part]
    return request
