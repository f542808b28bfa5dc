"""The ways in which a write could take something from a persona: aimed at their rows, and with each choice alone."""

from collections.abc import Iterator
from dataclasses import replace

from FeatureCrawl.access.routes import kind_of, kinds_in
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import Field
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.writes.bodies import is_form, pairs_of, with_field
from FeatureCrawl.writes.effects import Logs, effects_of, holds_a_mark
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.targets import Targets
from FeatureCrawl.writes.ties import Ties, Values, as_texts
from FeatureCrawl.writes.write import Target, Write

_MOST_CHOICES_ALONE = 4


def may_take_away(write: Write, logs: Logs) -> bool:
    """Typed text takes nothing away, and nor does a new record. A new row with no text may be a ban."""
    effects = logs.without(effects_of(write.changes))
    if any(holds_a_mark(effect, write.marks) and not effect.key for effect in effects):
        return any(effect.key and not effect.column for effect in effects)
    is_only_text = bool(write.typed) and not _choices(write)
    return not is_only_text and any(not holds_a_mark(effect, write.marks) for effect in effects)


def aimed_at(write: Write, ties: Ties, known: Known, targets: Targets) -> Target | None:
    """The write for the persona's own row in a table that it changes, as "Remove" is in the row that names them."""
    for change in (change for change in write.changes if change.before):
        old = as_texts(change.before or {})
        rows = sorted(ties.own.get(change.table, ()), key=lambda row: -len(row.items() & old.items()))
        if not rows or all(rows[0].get(column) == old[column] for column in ties.keys[change.table] or old):
            continue
        key = ties.keys[change.table]
        page = _with_row(Request("GET", write.place.url), old, rows[0], key, known).url
        if (request := _with_row(write.request, old, rows[0], key, known)) == write.request:
            continue
        aimed = Target(write, request, replace(write.place, url=page), write.persona)
        twins = (twin for twin in targets.at(write, page, write.persona) if targets.template(write))
        same = (twin for twin in twins if targets.records_in(twin) == targets.records_in(aimed))
        return next(same, aimed)
    return None


def each_way(target: Target) -> Iterator[Target]:
    """Of a few choices each is made alone, since one may hide what another takes. A list is also set to its last."""
    write, choices = target.write, _choices(target.write)
    if not 0 < len(choices) <= _MOST_CHOICES_ALONE:
        yield target
        return
    untouched = target.request
    for field in choices:
        untouched = _with_choice(untouched, field, field.value)
    for field in choices:
        ends = [option for option in field.options if option] if field.kind in ("select", "radio") else []
        for value in dict.fromkeys([write.typed[field.name], *ends[:1], *ends[-1:]]):
            yield replace(target, request=_with_choice(untouched, field, value))


def sets_a_password(changes: list[Change]) -> bool:
    return any("pass" in column.casefold() for change in changes for column in change.columns)


def _choices(write: Write) -> list[Field]:
    return [field for field in write.form.fields if field.options and field.name in write.typed]


def _with_choice(request: Request, field: Field, value: str) -> Request:
    """A box may share its name with others, or with a hidden field that stands for "off"."""
    others = [held for name, held in pairs_of(request) if name == field.name and held not in field.options]
    return with_field(request, field.name, [*(others if is_form(request) else ()), *filter(None, value.split("\n"))])


def _with_row(request: Request, old: Values, new: Values, key: tuple[str, ...], known: Known) -> Request:
    """Each part that names the old row names the new one."""
    records = known.routes.records_in(request)
    for part, value in parts_of(request).items():
        columns = [column for column in old if old[column] == value and column in new]
        named = [column for column in columns if kinds_in(column) & kind_of(request, part)]
        if part in records or (part[0] != "/" and any(column in key for column in named)):
            columns = named or [column for column in columns if column in key] or columns
            request = with_part(request, part, new[columns[0]]) if columns else request
    return request
