"""A path as a web framework writes it, turned into templates with `{name}` parts."""

import re

from FeatureCrawl.listed.route import Unusable

LONGEST_LINE = 2_000
MOST_OPTIONAL_PARTS = 6
_VARIABLE = re.compile(
    r"""
      \(\?P<(?P<regex>\w+)>[^()]*\)                                         # (?P<id>\d+)
    | <(?:\w+(?:\([^<>]*\))?:)?(?P<angled>\w+)>                             # <id>, <int:id>, <any(a, b):id>
    | \{\**(?P<braced>\w+)(?::(?:[^{}]|\{[^{}]*\})*)?\}                     # {id}, {id:int}, {*path}
    | (?<=[/.(=-])[:*](?P<marked>[^\W\d]\w*)(?:\([\\\[][^()]*\))?           # :id, *path, :id(\d+)
    """,
    re.VERBOSE,
)
_MARKED_OPTIONAL = re.compile(r"/\{(\w+)(?:\?\}|\}\?)(?=/|$)")
# Other parentheses are part of the address, as in /Products({id}) or /wiki/Mercury_(planet).
_OPTIONAL = re.compile(r"(?:\((?=[/.])|(?<=/)\((?=\{))([^()]*)\)")


def templates_of(pattern: str) -> list[str]:
    """One without each optional part and one with it. Rails's optional `.:format` is always left out."""
    path = _VARIABLE.sub(lambda found: f"{{{found[found.lastgroup or 0]}}}", pattern)
    path = _MARKED_OPTIONAL.sub(r"(/{\1})", path.replace("(.{format})", ""))
    return list(dict.fromkeys(_spelled_out(path, 0)))


def _spelled_out(path: str, parts: int) -> list[str]:
    optional = _OPTIONAL.search(path)
    if not optional:
        return [path or "/"]
    if parts == MOST_OPTIONAL_PARTS:
        raise Unusable(f"'{path[:80]}' has over {MOST_OPTIONAL_PARTS} optional parts")
    before, after = path[: optional.start()], path[optional.end() :]
    return [*_spelled_out(before + after, parts + 1), *_spelled_out(before + optional[1] + after, parts + 1)]


def parsed_row(row: str, *shapes: re.Pattern[str]) -> re.Match[str]:
    """The row's match with the first shape that it has."""
    if len(row) > LONGEST_LINE:
        raise Unusable(f"the line '{row[:40]}…' has over {LONGEST_LINE:,} characters")
    for shape in shapes:
        if found := shape.fullmatch(row):
            return found
    raise Unusable(f"'{row[:80]}' is not a path, or a method and a path")
