"""Whether a save kept what was typed, and left the rest alone. Pure."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import TEXTS, Field, Form
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.urls import as_name
from FeatureCrawl.writes.cells import Cell, cells, is_stamp, keeps, names_column, text_of
from FeatureCrawl.writes.marks import marks_in

_NAMES_THE_EDITOR = re.compile(
    r"(modif|updat|edit|chang|writ|sav|last).*(by|user|uid|author|ip)|editor|modifier|updater", re.I
)
_UNCHECKED = ("password", "file", "picker")


def edited_rows(form: Form, typed: Mapping[str, str], changes: Sequence[Change]) -> list[Change]:
    """The rows that the form edits: in each, typed text took the place of what its field had shown."""
    texts = [(field.value, marks_in(typed[field.name])) for field in form.fields if field.name in typed]
    return [
        change
        for change in changes
        if any(
            marks & marks_in(cell.after) and keeps(shown, cell.before)
            for cell in cells([change])
            for shown, marks in texts
            if not cell.new
        )
    ]


def lost_fields(
    form: Form, typed: Mapping[str, str], changes: Sequence[Change], again: Form, *, says_saved: bool
) -> list[Field]:
    """The fields that do not show what was typed, in the form as it is opened `again` after a save.

    A form that creates is empty again, and a field may be meant for one use, so each needs a sign that it is stored.
    """
    rows = edited_rows(form, typed, changes)
    lost = []
    for field in form.fields:
        if field.name not in typed or field.kind in _UNCHECKED or not (now := again.field(field.name)):
            continue
        value, marks = typed[field.name], marks_in(typed[field.name])
        gone = now.value in (field.value, "") and now.value != value
        if not gone or any(
            _holds(cell, field, value) for cell in cells(changes) if not _is_history(cell, field, changes)
        ):
            continue
        columns = [(column, held) for row in rows for column, held in (row.before or {}).items()]
        has_column = any(
            names_column(field.name, column) or (marks and field.value and field.value == text_of(held))
            for column, held in columns
        )
        shows_a_record = bool(field.value and field.kind in TEXTS) or not form.button
        nothing_stayed = all(
            cell.new and (not marks_in(cell.after) or _is_history(cell, field, changes)) for cell in cells(changes)
        )
        if has_column or (says_saved and shows_a_record and nothing_stayed):
            lost.append(field)
    return lost


def needs_a_second_look(form: Form, typed: Mapping[str, str], changes: Sequence[Change]) -> bool:
    """Nothing is lost if the rows hold all that was typed, and nothing emptied if no value or row has gone."""
    kept = list(cells(changes))
    fields = (field for field in form.fields if field.name in typed and field.kind not in _UNCHECKED)
    is_held = all(
        any(_holds(cell, field, typed[field.name]) and not _is_history(cell, field, changes) for cell in kept)
        for field in fields
    )
    has_emptied = any(not change.after for change in changes) or any(cell.before and not cell.after for cell in kept)
    return not is_held or (has_emptied and not form.button)


def lost_on_pages(form: Form, typed: Mapping[str, str], again: Form) -> list[Field]:
    """With no database to ask: the texts that show their old value again, where other texts were kept."""
    texts = [
        (field, now) for field in form.fields if marks_in(typed.get(field.name)) and (now := again.field(field.name))
    ]
    edits = any(marks_in(now.value) & marks_in(typed[field.name]) for field, now in texts)
    return [field for field, now in texts if edits and field.value and now.value in (field.value, "")]


def emptied_fields(before: Sequence[Field], typed: Mapping[str, str], again: Form) -> Iterator[Fault]:
    """The texts that a save of other fields emptied."""
    for field in before:
        now = again.field(field.name)
        if field.name not in typed and field.kind in TEXTS and field.value.strip() and now and not now.value:
            yield Fault(f"save_changed:{as_name(field.name)}", f"Saving emptied '{field.name}', which was not touched")


def altered(
    form: Form, rows: Sequence[Change], first: Sequence[Change], second: Sequence[Change], editor: set[str], now: float
) -> Iterator[Fault]:
    """What an untouched save did to the `rows` that the form edits, and to the rows that name them.

    `second` is what saving it once more did. `editor` holds the name and the keys of the user who saved.
    """
    edited = {(row.table, row.key) for row in rows}
    again = {(cell.table, cell.key, cell.column): cell for cell in cells(second)}
    for cell in cells(first):
        repeat = again.get((cell.table, cell.key, cell.column))
        if cell.new or (cell.table, cell.key) not in edited or is_stamp(cell.after, now) or (repeat and _ticks(repeat)):
            continue
        old, new = text_of(cell.before), text_of(cell.after)
        signed = _NAMES_THE_EDITOR.search(cell.column) or (new in editor and not new.isdigit())
        chosen = any(
            one.kind == "select" and one.value == new and names_column(one.name, cell.column) for one in form.fields
        )
        if not signed and (not keeps(cell.before, cell.after) or (not old and new and chosen)):
            said = f"Saving the form untouched changed {cell.table}.{cell.column}"
            yield Fault(f"save_changed:{as_name(cell.column)}", said, evidence=f"from {old[:200]!r} to {new[:200]!r}")
    keys = {text_of(key[0]) for _, key in edited if len(key) == 1}
    balance = Counter(
        one.table for one in first if not one.after and keys & set(map(text_of, (one.before or {}).values()))
    )
    balance.subtract(one.table for one in first if not one.before)
    for table in sorted(+balance):
        yield Fault(f"save_changed:{as_name(table)}", f"Saving the form untouched removed rows of {table}")


def _holds(cell: Cell, field: Field, value: str) -> bool:
    if marks := marks_in(value):
        return bool(marks & marks_in(cell.after))
    return names_column(field.name, cell.column) or bool(value and keeps(value, cell.after) and not cell.new)


def _is_history(cell: Cell, field: Field, changes: Sequence[Change]) -> bool:
    """A new row only tells of the change if it names the field beside its old value, or repeats what was stored."""
    row = next((one.after for one in changes if cell.new and (one.table, one.key) == (cell.table, cell.key)), None)
    texts = set(map(text_of, (row or {}).values()))
    stored = marks_in(*(one.after for one in cells(changes) if not one.new))
    return bool(field.value and {field.name, field.value} <= texts) or bool(stored & marks_in(*texts))


def _ticks(cell: Cell) -> bool:
    """A counter or a token changes at every save, and stays a counter or a token. Damage that grows does neither."""
    old, new = text_of(cell.before), text_of(cell.after)
    if re.match(r"\d{4}-\d\d-\d\d", new):
        return False
    return re.sub(r"\d+", "0", old) == re.sub(r"\d+", "0", new) or (len(old) == len(new) >= 8 and " " not in new)
