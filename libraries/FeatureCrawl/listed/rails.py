"""The output of `rails routes`, as a table or `--expanded`."""

import re
from collections.abc import Iterator

from FeatureCrawl.listed.patterns import LONGEST_LINE, parsed_row, templates_of
from FeatureCrawl.listed.route import ListedRoute, Unusable

_ANY_METHOD = "GET|POST|PUT|PATCH|DELETE"
_HEADER = re.compile(r"Prefix\s+Verb\s+URI Pattern\s+Controller#Action|--\[ Route \d+ \]-*")
_ENGINE = re.compile(r"(?:\[ )?Routes for (?P<name>\S+?)(?::| \])")
_FIELD = re.compile(r"(?P<name>Prefix|Verb|URI|Controller#Action|Source Location)\s*\|(?P<value>.*)")
_ROW = re.compile(r"(?:[a-z_]\w*\s+)?(?:(?P<methods>[A-Z][A-Z|-]*)\s+)?(?P<path>\(*/\S*)(?:\s+(?P<target>\S+).*)?")
_ACTION = re.compile(r"[\w/:]+#[\w:]+")


def wrote(rows: list[str]) -> bool:
    """It has Rails's header, or one of its first rows names an action."""
    for row in rows[:3]:
        found = _ROW.fullmatch(row[:LONGEST_LINE])
        if found and _ACTION.fullmatch(found["target"] or ""):
            return True
    return any(map(_HEADER.fullmatch, rows))


def routes(rows: list[str]) -> Iterator[ListedRoute]:
    """An engine's routes come in a table of their own, without the path at which it is mounted."""
    engines = {found["name"] for row in rows if (found := _ENGINE.fullmatch(row))}
    mounts, engine = {"application": ""}, "application"
    for row in _table_rows(rows):
        if heading := _ENGINE.fullmatch(row):
            engine = heading["name"]
            continue
        if engine not in mounts:
            raise Unusable(f"it does not say where {engine} is mounted")
        found = parsed_row(row, _ROW)
        path, target = mounts[engine] + found["path"], found["target"] or ""
        if target in engines:
            mounts.setdefault(target, path.rstrip("/"))
            continue
        action = target if _ACTION.fullmatch(target) else ""
        # An action with no verb takes any. Anything else with none is a mounted application.
        methods = found["methods"] or (_ANY_METHOD if action else "GET")
        for template in templates_of(path):
            for method in methods.split("|"):
                yield ListedRoute(method, template, action)


def _table_rows(rows: list[str]) -> Iterator[str]:
    """What follows the first header, with the fields of an expanded route joined into a row."""
    start = next((number for number, row in enumerate(rows) if _HEADER.fullmatch(row)), 0)
    fields: dict[str, str] = {}
    for row in rows[start:]:
        if field := _FIELD.fullmatch(row):
            fields[field["name"]] = field["value"].strip()
            if field["name"] == "Controller#Action":
                yield " ".join(fields.pop(name, "") for name in ("Verb", "URI", "Controller#Action")).strip()
        elif not _HEADER.fullmatch(row) and row != "No routes defined.":
            yield row
