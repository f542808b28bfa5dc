"""The least body that a schema allows, with each optional field that looks as if it names a record."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from FeatureCrawl.listed.document import MISSHAPEN, is_true, resolved
from FeatureCrawl.listed.leaves import leaf_value
from FeatureCrawl.listed.route import Keys, Unusable
from FeatureCrawl.listed.schemas import Schema, Schemas, Trail, allows_nothing, required_of, type_of

MOST_STEPS = 20_000
MOST_STEPS_IN_ALL = 500_000
# Optional objects are searched for references only so deep and so long.
OPTIONAL_LEVELS = 2
OPTIONAL_STEPS = 2_000
OPTIONAL_STEPS_IN_ALL = 150_000
_ID = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|guid|pk)s?)[\[\]]*$|[a-z0-9](?:I[dD]|Uuid|UUID|Guid|GUID)s?$")
_OWN_ID = ("id", "uuid", "guid", "pk", "_id")
_NAMES_NO_RECORD = ("boolean", "null")
_READ_ONLY = object()


class _Impossible(Exception):
    """No value meets the schema without holding itself."""


@dataclass(frozen=True)
class _Place:
    """Where a value goes. `example` is what an example further out has there, and `nth` tells siblings apart."""

    keys: Keys = ()
    trail: Trail = frozenset()
    example: Any = None
    optional_levels: int = 0
    nth: int = 0

    @property
    def name(self) -> str:
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "")


@dataclass
class _Built:
    value: Any
    references: list[Keys] = field(default_factory=list)


class Bodies:
    def __init__(self, root: Any) -> None:
        self._root, self._schemas = root, Schemas(root, self._spend)
        self._steps = self._steps_in_all = 0

    def build(self, media: dict[str, Any]) -> tuple[Any, tuple[Keys, ...]]:
        self._steps = 0
        try:
            built = self._value(media.get("schema"), _Place(example=self._example_of(media)))
        except _Impossible:
            raise Unusable("no finite body meets its schema") from None
        return built.value, tuple(built.references)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        self._steps_in_all += steps
        if self._steps > MOST_STEPS:
            raise Unusable(f"its body takes over {MOST_STEPS:,} steps to build")
        if self._steps_in_all > MOST_STEPS_IN_ALL:
            raise Unusable(f"the bodies before it took over {MOST_STEPS_IN_ALL:,} steps to build")

    def _example_of(self, media: dict[str, Any]) -> Any:
        for example in (media.get("examples") or {}).values():
            if isinstance(example, dict) and str(example.get("$ref", "#")).startswith("#"):
                return resolved(example, self._root).get("value")
        return media.get("example")

    def _value(self, schema: Any, place: _Place) -> _Built:
        for flat, trail in self._schemas.choices(schema, place.trail):
            if place.keys and is_true(flat.get("readOnly")):
                return _Built(_READ_ONLY)
            try:
                return self._of_flat(flat, replace(place, trail=trail))
            except _Impossible:
                if is_true(flat.get("nullable")) or "null" in (flat.get("type") or ()):
                    return _Built(None)
        raise _Impossible

    def _of_flat(self, schema: Schema, place: _Place) -> _Built:
        if allows_nothing(schema):
            raise _Impossible
        listed = schema.get("examples")
        examples = [place.example, schema.get("example"), *(listed if isinstance(listed, list) else ())]
        examples = [example for example in (*examples, schema.get("default")) if example is not None]
        kind = type_of(schema) or _type_by_example(schema, examples, place)
        if kind == "object":
            return self._object(schema, place, next((each for each in examples if isinstance(each, dict)), {}))
        if kind == "array":
            return self._array(schema, place, next((each for each in examples if isinstance(each, list)), []))
        value = leaf_value(schema, examples, place.nth, self._spend)
        looks_like_id = schema.get("format") == "uuid" or _ID.search(place.name)
        is_free = kind not in _NAMES_NO_RECORD and "const" not in schema
        return _Built(value, [place.keys] if looks_like_id and is_free else [])

    def _object(self, schema: Schema, place: _Place, example: dict[str, Any]) -> _Built:
        """With no properties, the example is all that says what the object holds."""
        properties = schema.get("properties") or {}
        required = dict.fromkeys(required_of(schema) or ([] if properties else example))
        missing = int(schema.get("minProperties", 0)) - len(required)
        optional = [name for name in properties if name not in required]
        required |= dict.fromkeys(optional[: max(missing, 0)])
        whole = _Built({})
        for name in properties | required:
            inner = replace(place, keys=(*place.keys, name), example=example.get(name))
            described = properties.get(name, schema.get("additionalProperties") or {})
            built = self._value(described, inner) if name in required else self._if_it_refers(described, inner)
            if built and built.value is not _READ_ONLY:
                whole.value[name] = built.value
                whole.references += built.references
        return whole

    def _if_it_refers(self, schema: Any, place: _Place) -> _Built | None:
        """An optional id at the top is the record's own, which the server gives."""
        is_own_id = len(place.keys) == 1 and place.name.lower() in _OWN_ID
        may_search = self._steps < OPTIONAL_STEPS and self._steps_in_all < OPTIONAL_STEPS_IN_ALL
        levels = OPTIONAL_LEVELS if may_search else 0
        if is_own_id or place.optional_levels > levels:
            return None
        try:
            built = self._value(schema, replace(place, optional_levels=place.optional_levels + 1))
        except (_Impossible, Unusable, *MISSHAPEN):
            return None
        return built if built.references else None

    def _array(self, schema: Schema, place: _Place, example: list[Any]) -> _Built:
        """It has an item even where it may be empty, since that may be what names a record."""
        fewest = int(schema.get("minItems", 0))
        leading = schema.get("prefixItems") or []
        count = min(max(fewest, len(leading), 1), int(schema.get("maxItems", MOST_STEPS)))
        whole = _Built([])
        for index in range(max(count, fewest)):
            inner = replace(place, keys=(*place.keys, index), nth=place.nth + index)
            inner = replace(inner, example=example[index] if index < len(example) else None)
            try:
                built = self._value(leading[index] if index < len(leading) else schema.get("items"), inner)
            except _Impossible:
                if index < fewest:
                    raise
                break
            if built.value is _READ_ONLY:
                return built
            whole.value.append(built.value)
            whole.references += built.references
        return whole


def _type_by_example(schema: Schema, examples: list[Any], place: _Place) -> str:
    """A whole body of which nothing is known is an object."""
    if "enum" in schema or "const" in schema:
        return ""
    if not examples:
        return "" if place.keys else "object"
    if isinstance(examples[0], dict):
        return "object"
    return "array" if isinstance(examples[0], list) else ""
