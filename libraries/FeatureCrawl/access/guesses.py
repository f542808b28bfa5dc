"""Requests that nobody was offered, put together from those that were: one part is exchanged at a time."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from FeatureCrawl.access.budget import ends_first
from FeatureCrawl.access.judge import Judge
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Position, Routes
from FeatureCrawl.access.table import Row
from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part

_OF_A_ROUTE = 3
_MOST_SEARCHES = 4
_MOST_WORDS = 8


def under_their_own(persona: str, judge: Judge, records: Records, routes: Routes) -> Iterator[tuple[Request, Row]]:
    """Each refused request that names several records, with one of the persona's own in the place of one of them."""
    own = _own_values(persona, judge, records, routes)
    for rows in records.rows_of.values():
        nested = [row for row in rows if row.source != "made" and len(routes.records_in(row.request)) > 1]
        refused = [row for row in nested if _can_be_varied(row) and judge.owner_of(row) and judge.is_refused(row)]
        for row in islice(ends_first(refused), _OF_A_ROUTE):
            for part, value in routes.records_in(row.request).items():
                mine = own.get(_anywhere(routes.position(row.request, part)), value)
                if mine != value and part != records.value_of(row)[0]:
                    yield with_part(row.request, part, mine), row


def like_siblings(judge: Judge, records: Records, routes: Routes) -> Iterator[tuple[Request, Row]]:
    """What is offered about some record, with the value of each refused record of its kind."""
    refused: dict[str, list[Row]] = defaultdict(list)
    for record in (record for record in records.listed if judge.claims.has_route(record) and judge.is_refused(record)):
        refused[routes.name(record.request)].append(record)
    for rows in records.rows_of.values():
        for row, sibling in islice(_about_records(rows, refused, records, routes), 1):
            for record in _without_a_row(refused[routes.name(sibling.request)], rows, routes):
                yield _moved(row, sibling, record, routes), record


def about_their_own(persona: str, judge: Judge, records: Records, routes: Routes) -> Iterator[tuple[Request, Row]]:
    """What another is offered about each record of theirs, and the persona about none, with the persona's record."""
    headers = {part: value for (_, part), value in _own_values(persona, judge, records, routes).items() if "@" in part}
    own: dict[str, list[Row]] = defaultdict(list)
    for record in (row for row in records.listed if row in records.led_to[persona] and not judge.is_refused(row)):
        own[routes.name(record.request)].append(record)
    for rows in (rows for rows in records.rows_of.values() if not judge.claims.has_route(rows[0])):
        examples = list(_about_records(rows, own, records, routes))
        if len(examples) < 2 or not (owner := judge.owner_of(examples[0][0])):
            continue
        row, sibling = examples[0]
        theirs = [record for record in records.rows_of[routes.name(sibling.request)] if owner in record.offered_to]
        if not _without_a_row([record for record in theirs if record.serves(owner)], rows, routes):
            for record in _without_a_row(own[routes.name(sibling.request)], rows, routes):
                request = _moved(row, sibling, record, routes)
                for part in headers.keys() & parts_of(request).keys():
                    request = with_part(request, part, headers[part])
                yield request, row


def _own_values(persona: str, judge: Judge, records: Records, routes: Routes) -> dict[Position, str]:
    own: dict[Position, str] = {}
    for row in (row for rows in records.rows_of.values() for row in rows if row in records.led_to[persona]):
        for part, value in routes.records_in(row.request).items() if not judge.is_refused(row) else ():
            own.setdefault(_anywhere(routes.position(row.request, part)), value)
    return own


def _about_records(
    rows: Sequence[Row], kinds: Collection[str], records: Records, routes: Routes
) -> Iterator[tuple[Row, Row]]:
    """Each row that is about a record of one of these routes and names no further one, with that record."""
    for row in (row for row in rows if row.source in ("link", "call") and _can_be_varied(row)):
        if row.source == "link" and routes.filters_in(row.request):
            continue
        pages = (row, *records.named_by(row))
        about = (record for page in pages for record in (*records.above(page), *records.named_by(page)))
        record = next((record for record in about if routes.name(record.request) in kinds), None)
        if record and len(routes.records_in(row.request)) <= len(routes.records_in(record.request)) + _headers(row):
            yield row, record


def _can_be_varied(row: Row) -> bool:
    """Of a page that a script draws, the calls are."""
    return row.sendable and not (row.by_script or row.is_variant or row.narrows)


def _headers(row: Row) -> int:
    return sum(part.startswith("@") for part in parts_of(row.request))


def _without_a_row(candidates: Sequence[Row], rows: Sequence[Row], routes: Routes) -> list[Row]:
    """A few of the records that none of these rows names."""
    named = [set(routes.records_in(row.request).values()) for row in rows if row.source in ("link", "call")]
    missing = [
        record
        for record in candidates
        if not any(set(routes.records_in(record.request).values()) <= values for values in named)
    ]
    return list(islice(ends_first(missing), _OF_A_ROUTE))


def searches(persona: str, judge: Judge, records: Records, routes: Routes) -> Iterator[Request]:
    """The persona's own searches, each for a word of a refused record's name."""
    names = (secret.name for secret in ends_first(judge.secrets))
    words = list(dict.fromkeys(max(re.findall(r"[^\W\d]+", name), key=len) for name in names))[:_MOST_WORDS]
    found: dict[str, tuple[Request, str]] = {}
    for row in (row for rows in records.rows_of.values() for row in rows if words and row in records.led_to[persona]):
        reading = row.reading_of(persona)
        forms = [(Request("GET", form.url), f"?{form.parameter}") for form in (reading.searches if reading else ())]
        asked = (part for part, value in parts_of(row.request).items() if _takes_a_word(part, value))
        for request, part in [*forms, *((row.request, part) for part in asked if reading)]:
            found.setdefault(routes.name(request), (request, part))
    for request, part in islice(found.values(), _MOST_SEARCHES):
        yield from (with_part(request, part, word) for word in words)


def _takes_a_word(part: str, value: str) -> bool:
    """GraphQL's `query` does not."""
    return says("searches", re.split(r"[?$.=]", part)[-1]) and "{" not in value


def _anywhere(position: Position) -> Position:
    """A header, or a parameter with a name, means the same on every route."""
    return ("", position[1]) if position[1][0] in "@?" and position[1] != "?id" else position


def _moved(row: Row, sibling: Row, record: Row, routes: Routes) -> Request:
    """The row's request, about `record` in the place of its `sibling`."""
    request, parts = row.request, parts_of(row.request)
    old, new = routes.records_in(sibling.request), routes.records_in(record.request)
    for name, value in old.items():
        if part := name if parts.get(name) == value else next((part for part in parts if parts[part] == value), ""):
            request = with_part(request, part, new.get(name, value))
            del parts[part]
    return request
