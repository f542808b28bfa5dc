"""MySQL's values as text that can be compared and written back exactly."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

_BYTES = re.compile(r"binary|blob|geom|point|linestring|polygon|vector")
_WHOLE = range(-(2**63), 2**64)


def is_long(type_: str) -> bool:
    return type_.startswith(("medium", "long", "json")) and type_ != "mediumint"


def stored(type_: str, value: str) -> str:
    if _BYTES.search(type_):
        return f"HEX({value})"
    # As text, a FLOAT keeps six digits, and a TIMESTAMP is in the time zone of whoever reads it.
    exact = {"float": f"{value} + 0e0", "bit": f"{value} + 0", "timestamp": f"UNIX_TIMESTAMP({value})"}
    return f"CAST({exact.get(type_, value)} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin"


def checksum(type_: str, value: str) -> str:
    return f"IFNULL(CRC32({value if _BYTES.search(type_) else stored(type_, value)}), -1)"


def revived(type_: str, parameter: str, value: Any) -> str:
    if _BYTES.search(type_):
        return f"UNHEX({parameter})"
    if type_ == "json" and value:
        return _with_decimals(parameter, value)
    forms = {
        "bit": f"CAST({parameter} AS UNSIGNED)",
        "timestamp": f"FROM_UNIXTIME(CAST({parameter} AS DECIMAL(20, 6)))",
    }
    return forms.get(type_, parameter)


def _with_decimals(parameter: str, text: str) -> str:
    """Read from text, the JSON number 1.50 becomes the double 1.5. Only a DECIMAL in SQL gives it back."""
    pairs = [
        f"CONVERT(x'{path.encode().hex()}' USING utf8mb4), {number}"
        for path, number in _decimals(json.loads(text, parse_float=_number), "$")
    ]
    return f"JSON_REPLACE({parameter}, {', '.join(pairs)})" if pairs else parameter


def _number(text: str) -> Decimal | float:
    return float(text) if "e" in text.lower() or repr(float(text)) == text else Decimal(text)


def _decimals(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _decimals(inner, f"{path}.{json.dumps(name, ensure_ascii=False)}")
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from _decimals(inner, f"{path}[{place}]")
    elif isinstance(value, Decimal) or (isinstance(value, int) and value not in _WHOLE):
        yield path, f"{Decimal(value):f}"
