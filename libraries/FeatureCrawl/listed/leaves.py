"""A value for a schema that is neither an object nor an array."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Any

from rstr.xeger import Xeger

from FeatureCrawl.listed.document import is_true
from FeatureCrawl.listed.schemas import Schema, type_of

_OF_FORMAT = {
    "uuid": "00000000-0000-4000-8000-{:012}",
    "date": "{0:04}-05-14",
    "date-time": "{0:04}-05-14T10:30:00Z",
    "time": "10:30:00Z",
    "duration": "P{}D",
    "email": "crawl{}@example.com",
    "hostname": "host{}.invalid",
    "ipv4": "192.0.2.{}",
    "ipv6": "2001:db8::{}",
    "uri": "https://crawl.invalid/{}",
    "url": "https://crawl.invalid/{}",
    "byte": "dGV4dA==",
    "password": "Fc7!made-up-{}",
    "decimal": "{}",
    "int32": "{}",
    "int64": "{}",
}
_FIRST_YEAR = 2031
_LONGEST_PATTERN = 1_000
_BACKREFERENCE = re.compile(r"\\[1-9]|\(\?P=")


def leaf_value(schema: Schema, examples: list[Any], nth: int, spend: Callable[[int], None]) -> Any:
    """The first example that fits, or else a made-up value. A list's later items are made up, so that they differ."""
    kind = type_of(schema)
    if "const" in schema:
        return schema["const"]
    examples = [] if nth else examples
    if options := schema.get("enum"):
        spend(len(options) // 100)
        allowed = [option for option in options if option is not None] or [None]
        chosen = next((example for example in examples if example in allowed), allowed[nth % len(allowed)])
        return _typed(chosen, kind)
    spend(1 + nth + max(int(schema.get("minLength", 0)), 0))
    for example in examples:
        if _fits(value := _typed(example, kind), kind, schema):
            return value
    if kind in ("integer", "number"):
        return _number(schema, kind, nth)
    if kind in ("boolean", "null"):
        return False if kind == "boolean" else None
    return _text(schema, nth, spend)


def _typed(value: Any, kind: str) -> Any:
    """YAML makes a number of the postcode 1234, and descriptions often quote a number."""
    if kind == "string" and type(value) in (int, float):
        return str(value)
    if kind in ("integer", "number") and isinstance(value, str) and re.fullmatch(r"-?\d{1,30}(\.\d+)?", value):
        return _plain(Fraction(value))
    return value


def _fits(value: Any, kind: str, schema: Schema) -> bool:
    if isinstance(value, bool):
        return kind in ("boolean", "")
    if isinstance(value, str):
        shortest, longest = int(schema.get("minLength", 1)), int(schema.get("maxLength", len(value)))
        return kind in ("string", "") and shortest <= len(value) <= longest
    if isinstance(value, int) or (isinstance(value, float) and kind != "integer" and math.isfinite(value)):
        return kind in ("integer", "number", "") and _is_within(_exact(value), schema)
    return False


def _number(schema: Schema, kind: str, nth: int) -> int | float:
    """The allowed number nearest to 1, since an id or an amount of 0 is often refused."""
    step = _exact(schema.get("multipleOf", 1))
    step = Fraction(step.numerator) if kind == "integer" else step
    bounds = [bound for bound, _ in (*_bounds(schema, "minimum"), *_bounds(schema, "maximum"))]
    near = [
        (math.floor(bound / step) + offset) * step for bound in (Fraction(1), *bounds) for offset in range(-1, nth + 3)
    ]
    allowed = {number for number in near if _is_within(number, schema)}
    if not allowed:
        return _plain(sum(bounds, Fraction()) / len(bounds))
    ranked = sorted(allowed, key=lambda number: (number <= 0, abs(number)))
    return _plain(ranked[nth % len(ranked)])


def _bounds(schema: Schema, side: str) -> list[tuple[Fraction, bool]]:
    """Each bound, and whether it is exclusive. OpenAPI 3.0 has a flag for that, and 3.1 a number."""
    exclusive = schema.get(f"exclusive{side.title()}")
    bounds = [] if schema.get(side) is None else [(_exact(schema[side]), is_true(exclusive))]
    if exclusive is not None and exclusive is not False and not is_true(exclusive):
        bounds.append((_exact(exclusive), True))
    return bounds


def _is_within(number: Fraction, schema: Schema) -> bool:
    above = all(number > bound if exclusive else number >= bound for bound, exclusive in _bounds(schema, "minimum"))
    below = all(number < bound if exclusive else number <= bound for bound, exclusive in _bounds(schema, "maximum"))
    return above and below


def _exact(number: Any) -> Fraction:
    return Fraction(number) if isinstance(number, int) else Fraction(str(float(number)))


def _plain(number: Fraction) -> int | float:
    return int(number) if number.denominator == 1 else float(number)


def _text(schema: Schema, nth: int, spend: Callable[[int], None]) -> str:
    form = str(schema.get("format"))
    if form in _OF_FORMAT:
        text = _OF_FORMAT[form].format(nth + (_FIRST_YEAR if form.startswith("date") else 1))
    else:
        text = _matching(str(schema.get("pattern", "")), nth, spend) or f"{nth or ''}text"
    text = text.ljust(int(schema.get("minLength", 0)), text[-1])
    return text[: int(schema.get("maxLength", len(text)))]


def _matching(pattern: str, nth: int, spend: Callable[[int], None]) -> str:
    """The shortest match, or "" if Python cannot read the pattern, or it could double by backreferences."""
    if not pattern or len(pattern) > _LONGEST_PATTERN or _BACKREFERENCE.search(pattern):
        return ""
    try:
        return Xeger(_Least(nth, spend)).xeger(pattern)
    except (re.error, LookupError):
        return ""


class _Least(Random):
    """Repeats as seldom as it may, and prefers letters and digits."""

    def __init__(self, nth: int, spend: Callable[[int], None]) -> None:
        super().__init__()
        self._nth, self._spend = nth, spend

    def randint(self, a: int, b: int) -> int:
        self._spend(a)
        return a

    def choice(self, seq: Any) -> Any:
        self._spend(len(seq) // 100)
        if not isinstance(seq[0], str):
            return seq[0]
        ranked = sorted(seq, key=lambda character: (not character.islower(), not character.isalnum(), character))
        return ranked[self._nth % len(ranked)]
