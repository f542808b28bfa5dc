"""Telling the kinds of list apart, within limits, and naming the source of one that cannot be used."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from FeatureCrawl.listed import lines, openapi, rails
from FeatureCrawl.listed.document import MOST_BYTES, parse
from FeatureCrawl.listed.route import ListedRoute, Unusable
from FeatureCrawl.model.errors import CrawlError

MOST_ROUTES = 50_000
_ADDRESS = ("/", "http://", "https://")


def routes_of_files(sources: Sequence[str], folder: Path) -> dict[str, list[ListedRoute]]:
    """The routes of each source that is no address."""
    found = {}
    for source in sources:
        path = folder / source
        try:
            if source.startswith(_ADDRESS) and not path.is_file():
                continue
            with path.open("rb") as file:
                data = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise CrawlError(f"Cannot read {path} ({error.strerror}): mend walk.routes.") from None
        with _naming(source):
            found[source] = _of_data(data, served_at="/")
    return found


def routes_in(data: bytes, source: str) -> list[ListedRoute]:
    """If `source` is an address, a relative server in OpenAPI is relative to it."""
    with _naming(source):
        return _of_data(data, served_at=source if source.startswith(_ADDRESS) else "/")


def routes_of_lines(lines: Iterable[str], source: str) -> list[ListedRoute]:
    with _naming(source):
        rows = _rows(lines)
        return _collected(_of_rows(rows))


def _of_data(data: bytes, served_at: str) -> list[ListedRoute]:
    if len(data) > MOST_BYTES:
        raise Unusable(f"it is over {MOST_BYTES // 1_000_000} MB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Unusable("it is not UTF-8") from None
    rows = _rows(text.splitlines())
    if not rows:
        raise Unusable("it is empty")
    if rails.wrote(rows) or lines.is_list(rows):
        return _collected(_of_rows(rows))
    return _collected(openapi.routes(parse(text), served_at))


def _rows(texts: Iterable[str]) -> list[str]:
    stripped = map(str.strip, texts)
    return [row for row in stripped if row and not row.startswith("#")]


def _of_rows(rows: list[str]) -> Iterator[ListedRoute]:
    return rails.routes(rows) if rails.wrote(rows) else lines.routes(rows)


def _collected(routes: Iterator[ListedRoute]) -> list[ListedRoute]:
    """Of two routes with one method and template, an application serves the first."""
    listed = list(islice(routes, MOST_ROUTES + 1))
    if len(listed) > MOST_ROUTES:
        raise Unusable(f"it has over {MOST_ROUTES:,} routes")
    first: dict[tuple[str, str], ListedRoute] = {}
    for route in listed:
        first.setdefault((route.method, route.template), route)
    return list(first.values())


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except Unusable as why:
        raise CrawlError(
            f"Cannot take routes from {source}, as {why}: mend it, or take it out of walk.routes."
        ) from None
