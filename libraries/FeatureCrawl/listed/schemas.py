"""A JSON Schema with its `$ref`, `allOf`, `oneOf` and `anyOf` worked out, so that it can be read key by key."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from FeatureCrawl.listed.document import target_of

Schema = dict[str, Any]
Trail = frozenset[str]
"""The `$ref`s that were followed on the way to a schema."""

_TIGHTER = {
    **dict.fromkeys(("minimum", "minLength", "minItems", "minProperties"), max),
    **dict.fromkeys(("maximum", "maxLength", "maxItems"), min),
}
_TELLS_THE_TYPE = {"properties": "object", "additionalProperties": "object", "items": "array", "minimum": "number"}


@dataclass(frozen=True)
class Schemas:
    """`spend` is called for each step, and raises when there have been too many."""

    root: Any
    spend: Callable[[int], None]

    def choices(self, schema: Any, trail: Trail) -> Iterator[tuple[Schema, Trail]]:
        """A flat schema for each way through the alternatives. One that repeats the trail allows nothing."""
        return self._joined({}, [(schema, trail)], trail)

    def _joined(self, flat: Schema, waiting: list[tuple[Any, Trail]], trail: Trail) -> Iterator[tuple[Schema, Trail]]:
        """Each waiting schema comes with the `$ref`s that this value has followed to it."""
        waiting, followed = list(waiting), trail
        while waiting:
            part, outer = waiting.pop()
            part = _as_dict(part)
            self.spend(1 + len(part.get("properties") or ()) + len(flat.get("properties") or ()))
            if pointer := part.pop("$ref", None):
                if pointer in outer:
                    part["not"] = {}
                elif pointer not in followed:
                    followed |= {pointer}
                    waiting.append((target_of(pointer, self.root), outer))
            waiting += [(inner, outer) for inner in reversed(part.pop("allOf", None) or ())]
            if branches := part.pop("oneOf", None) or part.pop("anyOf", None):
                for branch in sorted(branches, key=_is_null):
                    told = _discriminated(part, branch)
                    yield from self._joined(flat, [*waiting, (branch, outer), (told, outer), (part, outer)], followed)
                return
            flat = _merged(flat, part)
        yield flat, followed


def type_of(schema: Schema) -> str:
    """The first type that is not null, or "" if nothing tells."""
    declared = schema.get("type") or []
    types = [declared] if isinstance(declared, str) else declared
    if types:
        return str(min(types, key=lambda name: name in ("null", None)) or "null")
    if isinstance(schema.get("required"), list):
        return "object"
    return next((name for key, name in _TELLS_THE_TYPE.items() if key in schema), "")


def required_of(schema: Schema) -> list[str]:
    """A version 2 parameter has `required: true`, which names no property."""
    required = schema.get("required")
    return [str(name) for name in required] if isinstance(required, list) else []


def allows_nothing(schema: Schema) -> bool:
    return schema.get("not") == {}


def _as_dict(schema: Any) -> Schema:
    if schema is False:
        return {"not": {}}
    return {} if schema in (True, None) else dict(schema)


def _is_null(branch: Any) -> bool:
    return isinstance(branch, dict) and type_of(branch) == "null"


def _discriminated(schema: Schema, branch: Any) -> Schema:
    """The property that says which branch was taken."""
    discriminator = schema.get("discriminator")
    if not isinstance(discriminator, dict) or "$ref" not in branch:
        return {}
    pointer, name = branch["$ref"], discriminator["propertyName"]
    short = pointer.rpartition("/")[2]
    mapping = discriminator.get("mapping") or {}
    value = next((key for key, target in mapping.items() if target in (pointer, short)), short)
    return {"required": [name], "properties": {name: {"example": value}}}


def _merged(first: Schema, second: Schema) -> Schema:
    """What meets both. Where only one can hold, the first wins."""
    both = second | first
    for key in first.keys() & second.keys():
        if key == "required":
            both[key] = required_of(first) + required_of(second)
        elif key == "properties":
            own, other = first[key] or {}, second[key] or {}
            both[key] = own | other | {name: {"allOf": [own[name], other[name]]} for name in own if name in other}
        elif key == "items":
            both[key] = {"allOf": [first[key], second[key]]}
        elif key == "enum":
            both[key] = [value for value in first[key] if value in second[key]]
        elif key in _TIGHTER:
            both[key] = _TIGHTER[key](first[key], second[key], key=float)
    return both
