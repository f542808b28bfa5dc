"""What a value in a row is: a stamp, the same value in other dress, a field's own column. Pure."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from FeatureCrawl.model.database import Change
from FeatureCrawl.model.observation import parse_json

# Wide enough for any time zone, and for a column that holds only the day.
_A_DAY_AND_MORE = 40 * 3600


@dataclass(frozen=True)
class Cell:
    """A value that a write left in a row. `new`: the row is new too."""

    table: str
    key: tuple[Any, ...]
    column: str
    before: Any
    after: Any
    new: bool


def cells(changes: Iterable[Change]) -> Iterator[Cell]:
    for change in changes:
        if (after := change.after) is not None:
            for column in change.columns if change.before else after:
                before = (change.before or {}).get(column)
                yield Cell(change.table, change.key, column, before, after[column], not change.before)


def text_of(value: Any) -> str:
    return "" if value is None else value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def is_stamp(value: Any, now: float) -> bool:
    """Whether it says the present time, as a date or as seconds, or thousandths or less, since 1970."""
    if (moment := _moment(text := text_of(value))) is not None:
        return abs(moment - now) < _A_DAY_AND_MORE
    number = _number(text)
    return number is not None and any(abs(number / 1000**power - now) < _A_DAY_AND_MORE for power in range(4))


def names_column(field: str, column: str) -> bool:
    """`order[unitPrice]` and `id_unit_price` name the column `unit_price`, and `project` names `project_id`."""
    field, column = (re.sub(r"[\W_]+", "", name).casefold() for name in (field, re.sub(r"^is_|_id$", "", column)))
    return bool(column) and (field in (column, f"{column}id") or (len(column) > 3 and field.endswith(column)))


def keeps(before: Any, after: Any) -> bool:
    """Whether `after` still says all that `before` did. Spacing, case, markup and seconds do not count."""
    if isinstance(before, str) and isinstance(inner := parse_json(before), dict | list):
        before, after = inner, parse_json(text_of(after))
    if isinstance(before, dict):
        return all(keeps(value, after.get(name) if isinstance(after, dict) else None) for name, value in before.items())
    if isinstance(before, list):
        return all(any(keeps(one, other) for other in (after if isinstance(after, list) else ())) for one in before)
    old, new = text_of(before), text_of(after)
    if not old.strip() or (not new and old in ("0", "False", "false")):
        return True
    if None not in (numbers := (_number(old), _number(new))):
        return numbers[0] == numbers[1]
    if (then := _moment(old)) is not None and (since := _moment(new)) is not None:
        return abs(then - since) < 60
    return _plain(old) == _plain(new) or (
        _plain(old) == _plain(html.unescape(re.sub(r"<[^>]*>", "", new))) and "<" in new
    )


def _plain(text: str) -> str:
    return re.sub(r"\s+|</?(p|br|div) ?/?>", "", unicodedata.normalize("NFKC", text).casefold()).rstrip("/")


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else None


def _moment(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text) if re.match(r"\d{4}-\d\d-\d\d", text) else None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
    except ValueError:
        return None
