"""One route a line: as people write them, and as `flask routes` prints them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from FeatureCrawl.listed.patterns import LONGEST_LINE, parsed_row, templates_of
from FeatureCrawl.listed.route import ListedRoute

_METHOD = "(?:GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)"
_PATH = r"(?P<path>/(?:<[^<>]*+>|\S)*+)"
_PLAIN = re.compile(rf"(?:(?P<methods>{_METHOD}(?:(?:\||,\s*){_METHOD})*)\s+)?{_PATH}(?:\s+#.*)?", re.IGNORECASE)
_FLASK_HEADER = re.compile(r"Endpoint\s+Methods\s+(?:(?:Subdomain|Host)\s+)?Rule")
_FLASK = re.compile(rf"(?P<action>\S*[^\s:])\s+(?P<methods>[A-Z]+(?:, [A-Z]+)*)\s+(?:[^\s/]+\s+)?{_PATH}")


def is_list(rows: list[str]) -> bool:
    first = [row[:LONGEST_LINE] for row in rows[:3]]
    return bool(_PLAIN.match(first[0]) or any(map(_FLASK.fullmatch, first)) or _start_of_flask_table(rows))


def routes(rows: list[str]) -> Iterator[ListedRoute]:
    for row in rows[_start_of_flask_table(rows) :]:
        found = parsed_row(row, _PLAIN, _FLASK).groupdict()
        methods = re.findall(r"\w+", found["methods"] or "GET")
        for template in templates_of(found["path"]):
            for method in methods:
                yield ListedRoute(method.upper(), template, found.get("action", ""))


def _start_of_flask_table(rows: list[str]) -> int:
    """The row after the header and its rule, or 0. What the application printed as it started comes before."""
    for number, (row, rule) in enumerate(pairwise(rows)):
        if _FLASK_HEADER.fullmatch(row) and rule.startswith("--"):
            return number + 2
    return 0
