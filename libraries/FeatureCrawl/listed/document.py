"""A JSON or YAML text as plain data, within limits, and the `$ref`s within it."""

import json
import re
from typing import Any
from urllib.parse import unquote

import yaml

from FeatureCrawl.listed.route import Unusable

MOST_BYTES = 10_000_000
MOST_LEVELS = 100
MISSHAPEN = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What reading a document raises where it does not have the shape that OpenAPI gives it."""
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# 1.10 and 007 stay text, since a number would not be spelled that way again.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.0|\.[0-9]*[1-9])?")


class _Loader(yaml.CBaseLoader):
    """JSON's types only, as OpenAPI asks. PyYAML's safe loader makes False of `NO`, and dates of texts."""

    def construct_scalar(self, node: Any) -> Any:
        if node.style:
            return node.value
        if _NUMBER.fullmatch(node.value):
            return json.loads(node.value)
        return _WORDS.get(node.value.lower(), node.value)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        merged, own = {}, {}
        for key, value in node.value:
            built = self.construct_object(value)
            if key.value == "<<" and not key.style:
                for mapping in reversed(built) if isinstance(built, list) else [built]:
                    merged.update(mapping)
            else:
                own[key.value] = built
        return merged | own


def parse(text: str) -> Any:
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text)
        _check_size(text)
        return yaml.load(text, _Loader)
    except RecursionError:
        raise Unusable("it is nested too deeply") from None
    except (TypeError, ValueError, yaml.YAMLError) as error:
        raise Unusable(f"it is malformed ({' '.join(str(error).split())[:160]})") from None


def _check_size(text: str) -> None:
    """With aliases, a few lines can stand for more than the memory holds. Each counts as what it repeats."""
    size = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = opened.pop()
            sizes[anchor] = size - size_before
        if len(opened) > MOST_LEVELS:
            raise RecursionError
        if size > MOST_BYTES:
            raise Unusable(f"it is over {MOST_BYTES // 1_000_000} MB with its YAML aliases written out")


def resolved(value: Any, root: Any) -> Any:
    """What `value` stands for. Keys beside a `$ref` win over those behind it."""
    for _ in range(MOST_LEVELS):
        if "$ref" not in value:
            return value
        beside = {key: part for key, part in value.items() if key != "$ref"}
        value = target_of(value["$ref"], root) | beside
    raise Unusable("a $ref leads to itself")


def target_of(pointer: str, root: Any) -> Any:
    if not pointer.startswith("#"):
        raise Unusable(f"it refers to '{pointer[:80]}', and only a $ref within the file is followed")
    value = root
    try:
        for part in unquote(pointer).removeprefix("#/").split("/"):
            key = part.replace("~1", "/").replace("~0", "~")
            value = value[int(key) if isinstance(value, list) else key]
    except (LookupError, TypeError, ValueError):
        raise Unusable(f"the $ref '{pointer[:80]}' leads nowhere") from None
    return value


def is_true(value: Any) -> bool:
    """Also as YAML 1.1 spells it, or in quotes."""
    return value is True or (isinstance(value, str) and value.lower() in ("true", "yes", "on"))
