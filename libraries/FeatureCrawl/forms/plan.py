"""Which forms are used, and who is made to try which write. Pure."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit, urlunsplit

from FeatureCrawl.checks.danger import danger
from FeatureCrawl.discovery.choice import few
from FeatureCrawl.forms.bodies import Path, parameters, with_parameter
from FeatureCrawl.forms.cells import names_column
from FeatureCrawl.forms.judge_writes import Trace, traces_of_field
from FeatureCrawl.forms.uses import Use, call_route
from FeatureCrawl.forms.values import marks_in
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import Field, Form
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import as_name, identity, route

Sight = Callable[[str, Use], Sequence[Form]]
"""The forms that a persona is shown at the place of a use."""

_TOKEN = re.compile(r"[\w+/=.:-]{20,}")
_OPPOSITES = {"0": "1", "1": "0", "false": "true", "true": "false", "False": "True", "True": "False"}
_PARTS = re.compile(r"([/?&=#;])")


@dataclass(frozen=True)
class Attempt:
    """A request that `subject` must be refused. It holds the tokens of `use`.

    Its `control` is sent the same request to learn what it writes, unless `traces` say so already.
    With `needs`, what it writes must hold that value, or the request did not reach the record that it was aimed at.
    """

    subject: str
    check: str
    use: Use
    request: Request
    control: str
    how: str
    traces: tuple[Trace, ...] = ()
    needs: str = ""
    control_request: Request | None = None
    """The request with what the control's own form would send besides, which the server may require of them."""
    own: tuple[Change, ...] = ()
    """What the subject's own writes to the same address change."""


def each_alone(form: Form) -> list[Form]:
    """Loose fields as inline editors, which save when they are left."""
    return [Form(f"field {field.name}", (field,), loose=True) for field in form.editable]


def surplus_actions(forms: Sequence[Form], most: int) -> list[Form]:
    """Of more than `most` like actions, all but the few that are used. Each would cost a load of the page."""
    groups = defaultdict(list)
    for form in (one for one in forms if one.like and not one.fields):
        groups[form.like].append(form)
    return [form for like in groups.values() for form in like if form not in few(like, most)]


def may_delete(form: Form) -> bool:
    """Whether its button reads as harmful, apart from sending a form."""
    return bool(form.button and not form.loose and danger(replace(form.button, method="")))


def exceeds(wide: Form, narrow: Sequence[Form]) -> bool:
    """Whether a form is missing from another persona's at the same place, or has a field or a choice more."""
    twin = twin_of(wide, narrow)
    return not twin or bool(_more_fields(wide, twin) or _more_choices(wide, twin))


def twin_of(form: Form, forms: Iterable[Form]) -> Form | None:
    return next((other for other in forms if other.key == form.key), None)


def same_writes(
    uses: Sequence[Use], subject: str, sight: Sight, may_write: Callable[[Request], bool | None]
) -> Iterator[Attempt]:
    """Each write of another persona that the subject is offered neither there nor anywhere else.

    One that many pages offer is tried once.
    """
    own = {_aim(use) for use in uses if use.persona == subject}
    tried, planned = set(), set()
    for use in (use for use in uses if use.persona != subject):
        if (key := (use.spot.where, use.form.key)) in tried:
            continue
        tried.add(key)
        shown, said = sight(subject, use), may_write(use.request)
        one_field = _is_inline(use.form) and any(map(_is_inline, shown))
        offered = any(_is_alike(use.form, form) for form in shown) or _aim(use) in own
        offered = offered or _is_toggled(use, uses, subject)
        # An adapter asks the application's own code, which is just what lets a read-only field through.
        if (said and not one_field) or (offered and said is not False):
            continue
        check = f"field_write:{as_name(use.form.fields[0].name)}" if one_field else "api_write"
        if (write := (_aim(use), check, tuple(field.name for field in use.form.fields))) not in planned:
            planned.add(write)
            twins = (one for one in uses if one.persona == subject and _aim(one)[:2] == _aim(use)[:2])
            changes = tuple(change for one in twins for change in one.changes)
            yield Attempt(subject, check, use, use.request, use.persona, f"replayed from '{use.persona}'", own=changes)


def aimed_writes(uses: Sequence[Use], subject: str, foreign: Mapping[str, str]) -> Iterator[Attempt]:
    """The subject's own writes, turned on records that they are refused. `foreign` has who is entitled to each."""
    for use in (use for use in uses if use.persona == subject):
        for url, owner in foreign.items():
            if route(url) != route(use.spot.place.url):
                continue
            own_parts, other_parts = (_PARTS.split(identity(one)) for one in (use.spot.place.url, url))
            differing = [pair for pair in zip(own_parts, other_parts, strict=False) if pair[0] != pair[1]]
            if differing and (request := _aimed(use, dict(differing))):
                how = "their own write, aimed at a record that they are refused"
                theirs = [
                    one for one in uses if one.persona == owner and call_route(one.request) == call_route(request)
                ]
                yield Attempt(
                    subject,
                    "api_write",
                    use,
                    request,
                    owner,
                    how,
                    (),
                    differing[-1][1],
                    _completed(request, use, theirs),
                )
                break


def wider_writes(uses: Sequence[Use], subject: str, now: float) -> Iterator[Attempt]:
    """The subject's own writes, with a field or a choice that only a wider persona's form has."""
    tried = set()
    for own in (use for use in uses if use.persona == subject):
        for wide in uses:
            if (wide.spot.where, wide.form.key) != (own.spot.where, own.form.key) or wide.persona == subject:
                continue
            for attempt in (*_added_fields(own, wide, now), *_foreign_choices(own, wide)):
                if (key := (call_route(own.request), own.spot.page.section, attempt.check, attempt.how)) not in tried:
                    tried.add(key)
                    yield attempt


def _added_fields(own: Use, wide: Use, now: float) -> Iterator[Attempt]:
    sent = parameters(wide.request)
    for field in _more_fields(wide.form, own.form):
        value = wide.typed.get(field.name)
        if value is None or not (path := _path_of(field, value, sent)):
            continue
        # What the subject's own save does anyway proves nothing.
        traces = [one for one in traces_of_field(field.name, value, wide.changes, now) if not one.is_in(own.changes)]
        if traces and (request := with_parameter(own.request, path, sent[path])):
            check, how = f"field_write:{as_name(field.name)}", f"their own write, with '{field.name}' added"
            yield Attempt(own.persona, check, own, request, wide.persona, how, tuple(traces))


def _foreign_choices(own: Use, wide: Use) -> Iterator[Attempt]:
    sent = parameters(own.request)
    for field, choice in _more_choices(wide.form, own.form):
        path = _path_of(field, own.typed.get(field.name, field.value), sent)
        if path and choice != field.value:
            value = int(choice) if isinstance(sent[path], int) and choice.isdecimal() else choice
            if request := with_parameter(own.request, path, value):
                how = f"their own write, with a choice in '{field.name}' that they are not offered"
                yield Attempt(
                    own.persona,
                    "api_write",
                    own,
                    request,
                    wide.persona,
                    how,
                    (),
                    choice,
                    _completed(request, own, [wide]),
                )


def _completed(request: Request, own: Use, wider: Sequence[Use]) -> Request:
    for wide in (one for one in wider if one.form.key == own.form.key):
        sent = parameters(wide.request)
        for field in _more_fields(wide.form, own.form):
            if (path := _path_of(field, "", sent)) and path not in parameters(request):
                request = with_parameter(request, path, sent[path]) or request
    return request


def _more_fields(wide: Form, narrow: Form) -> list[Field]:
    offered = {field.name for field in narrow.editable}
    return [field for field in wide.editable if field.name not in offered]


def _more_choices(wide: Form, narrow: Form) -> list[tuple[Field, str]]:
    """The narrow form's fields whose choices are a part of the wide one's, each with one that it lacks."""
    return [
        (field, extra[0])
        for field in narrow.editable
        if (other := wide.field(field.name))
        and field.kind in ("select", "radio")
        and set(field.options) < set(other.options)
        and (extra := [option for option in other.options if option and option not in field.options])
    ]


def _is_alike(one: Form, other: Form) -> bool:
    """A button's label may differ from user to user, as in "Comment as Ada"."""
    if one.key == other.key or not (one.button and other.button and one.editable):
        return one.key == other.key
    names = [[field.name for field in form.editable] for form in (one, other)]
    return one.button.target == other.button.target and names[0] == names[1]


def _is_toggled(use: Use, uses: Sequence[Use], subject: str) -> bool:
    """Whether the subject is offered this switch the other way round, as "Unsubscribe" for "Subscribe".

    If the persona who made the write has both ways, they are two actions.
    """
    method, url, fixed = _aim(use)
    flipped = {
        (method, url, fixed - {(path, value)} | {(path, _OPPOSITES[value])})
        for path, value in fixed
        if value in _OPPOSITES
    }
    users = {one.persona for one in uses if flipped and one.spot.where == use.spot.where and _aim(one) in flipped}
    return subject in users and use.persona not in users


def _is_inline(form: Form) -> bool:
    return form.loose and not form.button


def _path_of(field: Field, value: str, sent: Mapping[Path, object]) -> Path | None:
    named = [path for path in sent if path[-1] == field.name or names_column(field.name, str(path[-1]))]
    marked = [path for path, held in sent.items() if marks_in(value) & marks_in(held)]
    return next(iter(marked or sorted(named, key=lambda path: path[-1] != field.name)), None)


def _aim(use: Use) -> tuple[str, str, frozenset[tuple[Path, str]]]:
    """What a write is aimed at: its address, and the parameters that the user did not choose."""
    shown = {field.name for field in use.form.fields}
    fixed = (
        (path, str(value))
        for path, value in parameters(use.request).items()
        if path[-1] not in shown and not marks_in(value) and not _TOKEN.fullmatch(str(value))
    )
    return use.request.method, identity(use.request.url), frozenset(fixed)


def _aimed(use: Use, swaps: Mapping[str, str]) -> Request | None:
    """The request with the ids of the page swapped: in its address, or else in parameters that are no field."""
    parts = urlsplit(use.request.url)
    path, query = ("".join(swaps.get(part, part) for part in _PARTS.split(text)) for text in (parts.path, parts.query))
    if (url := urlunsplit(parts._replace(path=path, query=query))) != use.request.url:
        return replace(use.request, url=url)
    request: Request | None = use.request
    shown = {field.name for field in use.form.fields}
    for way, value in parameters(use.request).items():
        other = swaps.get(str(value), "")
        if request and other and way[-1] not in shown and str(value) not in use.typed.values():
            request = with_parameter(
                request, way, int(other) if isinstance(value, int) and other.isdecimal() else other
            )
    return request if request != use.request else None
