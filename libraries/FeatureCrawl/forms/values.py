"""What to type into a form. Pure. Text carries a mark, by which it is known again in a row or on a page."""

import base64
import io
import random
import re
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from enum import Enum
from fnmatch import fnmatchcase

from rstr.xeger import Xeger

from FeatureCrawl.checks.words import says
from FeatureCrawl.model.forms import TEXTS, Field, Form, Upload
from FeatureCrawl.writes.marks import mark_for

_AWKWARD = ' "O\'Neil" <b> Жук 漢字'
_PASSWORD = "Fc7!made-up-"
_DAY = date(2031, 5, 14)
_MOMENTS = {"date": "%Y-%m-%d", "datetime-local": "%Y-%m-%dT10:30", "month": "%Y-%m", "week": "%G-W%V"}
# What a plain text field takes, if its value has this shape.
_SHAPES = {
    "email": r"\S+@\S+\.\w+",
    "url": r"https?://\S+",
    "color": r"#[0-9a-fA-F]{6}",
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d\d:\d\d(:\d\d)?",
    "tel": r"\+\d[\d ]{6,}",
    "number": r"-?\d+(\.\d+)?",
}
_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR4nGNQTX6NFTEMLQkADGRcwcht3uAAAAAASUVORK5CYII="


class Try(Enum):
    """Each try asks less of the application than the one before."""

    AWKWARD = "every field, with quotes, brackets and other scripts in text"
    PLAIN = "plain text, and none of the fields that drew a complaint unless they are empty"
    LEAST = "only what is needed, and one text"


@dataclass(frozen=True)
class Values:
    """`given` maps a glob of a field's name or label to its value. `fixed` values name things, and stay.

    Addresses that are typed in lead to `base`, since a server may well call them.
    """

    base: str
    salt: str
    given: Mapping[str, str] = field(default_factory=dict)
    fixed: frozenset[str] = frozenset()
    texts_only: bool = False
    """Where nothing can be put back, no switch or choice is changed: it might lock a persona out."""
    only: Mapping[str, str] | None = None
    """These values and no others."""
    uploads: bool = True
    record_for: Callable[[str], str] = lambda name: ""
    """The id of a record of the persona's own that a field of this name could take, or ""."""

    def for_form(self, form: Form, how: Try, complaints: Mapping[str, str]) -> dict[str, str | Upload]:
        """Field name → its new value. A picker's is empty: its choices show only when it is open."""
        if self.only is not None:
            return {one.name: self.only[one.name] for one in form.editable if one.name in self.only}
        fields = [
            one for one in form.editable if one.options or not one.value or one.value.casefold() not in self.fixed
        ]
        if self.texts_only:
            fields = [
                one
                for one in fields
                if one.kind != "password" and (not one.options or (one.required and not one.value))
            ]
        fields = [replace(one, complaint=complaints.get(one.name, "")) for one in fields]
        if any(one.value for one in form.fields if one.kind in TEXTS):
            fields = [one for one in fields if one.kind != "password" or one.required or one.complaint]
        if how is Try.PLAIN and any(one.kind in TEXTS for one in fields):
            fields = [
                one
                for one in fields
                if not (one.complaint and one.value) and (one.required or not one.value or one.kind in TEXTS)
            ]
        if how is Try.LEAST:
            needed = [one for one in fields if not one.value and (one.required or one.kind == "password")]
            texts = [one for one in fields if _meaning(one) in TEXTS and not one.complaint]
            fields = [
                one for one in fields if one in (*needed, *sorted(texts, key=lambda text: not text.value)[:1])
            ] or fields[-1:]
        chosen = {one.name: self.for_field(one, how) for one in fields}
        chosen |= {one.name: given for one in form.editable if (given := self._given(one)) is not None}
        return {one.name: value for one in form.fields if (value := chosen.get(one.name)) is not None}

    def for_field(self, field: Field, how: Try) -> str | Upload | None:
        """A valid value that is not the one it has, or None if there is none."""
        mark, kind = self._mark(field), _meaning(field)
        if kind in ("select", "radio", "multiple"):
            others = [option for option in field.options if option and option != field.value]
            others = others[::-1] if how is Try.PLAIN else others
            return None if kind == "multiple" and (field.value or not field.required) else next(iter(others), None)
        if kind in ("number", "range"):
            return _number(field)
        if kind in _MOMENTS:
            return _moment(field, _MOMENTS[kind])
        simple = {
            "checkbox": "" if field.value else next(iter(field.options), "on"),
            "picker": "",
            "password": _PASSWORD + self._mark(Field("password"))[3:],
            "email": f"{mark}@example.test",
            "url": f"{self.base}/{mark}",
            "color": "#336698" if field.value == "#336699" else "#336699",
            "time": field.low or ("10:45" if field.value.startswith("10:30") else "10:30"),
            "tel": "+12025550143",
        }
        if kind == "file":
            return _file(field.hint, mark) if self.uploads else None
        if kind == "text" and (record := self.record_for(field.name)):
            return None if field.value else record
        if kind in ("checkbox", "picker"):
            return simple[kind]
        awkward = _AWKWARD if how is Try.AWKWARD else ""
        return _fitting(field, [simple[kind]] if kind in simple else [mark + awkward, mark, mark.upper()], mark)

    def _given(self, field: Field) -> str | None:
        names = (field.name.casefold(), field.label.casefold().rstrip(":* "))
        return next(
            (
                value
                for glob, value in self.given.items()
                if any(name == glob.casefold() or fnmatchcase(name, glob.casefold()) for name in names)
            ),
            None,
        )

    def _mark(self, field: Field) -> str:
        return mark_for(self.salt, field.name)


def _meaning(field: Field) -> str:
    if field.kind != "text":
        return field.kind
    if field.value:
        return next((kind for kind, shape in _SHAPES.items() if re.fullmatch(shape, field.value)), "text")
    for said in (field.complaint, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{field.name} {field.label} {field.hint}")):
        if kind := next((kind for kind in _SHAPES if says(f"takes_{kind}", said)), ""):
            return kind
    return "text"


def _fitting(field: Field, candidates: list[str], mark: str) -> str | None:
    candidates = [text.ljust(field.shortest, "x") for text in candidates]
    candidates += [candidates[-1][-field.longest :]]
    if field.pattern:
        try:
            pattern = re.compile(field.pattern)
            with suppress(KeyError):  # A construct that rstr does not know.
                candidates += [
                    Xeger(random.Random(f"{mark}{turn}"), star_plus_limit=12).xeger(field.pattern) for turn in range(20)
                ]
            candidates = [text for text in candidates if pattern.fullmatch(text) and text.isprintable()]
        except re.error:
            pass  # It is written for JavaScript. The browser will say whether the value fits.
    fitting = (text for text in candidates if field.shortest <= len(text) <= (field.longest or len(text)))
    return next((text for text in fitting if text and text != field.value), None)


def _number(field: Field) -> str | None:
    def number(text: str) -> Decimal | None:
        try:
            return found if (found := Decimal(text)).is_finite() else None
        except InvalidOperation:
            return None

    now, low, high, step = map(number, (field.value, field.low, field.high, field.step))
    step = step or Decimal(1)
    near = [now + step, now - step] if now is not None else [(low or 0) + step * 7]
    for value in (*near, low, high):
        if value is not None and value != now and (low is None or low <= value) and (high is None or value <= high):
            return format(value, "f")
    return None


def _moment(field: Field, shape: str) -> str | None:
    days = [(_DAY + timedelta(days)).strftime(shape) for days in (0, 40)]
    allowed = (day for day in (*days, field.high, field.low) if day and field.low <= day <= (field.high or day))
    return next((day for day in allowed if day != field.value), None)


def _file(accepted: str, mark: str) -> Upload:
    if re.search(r"image/|\.(png|jpe?g|gif|webp)\b", accepted):
        return Upload(f"{mark}.png", "image/png", base64.b64decode(_PNG))
    if "pdf" in accepted:
        pages = "1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        page = "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
        return Upload(f"{mark}.pdf", "application/pdf", f"%PDF-1.4\n{pages}{page}".encode())
    if "zip" in accepted:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("note.txt"), mark)
        return Upload(f"{mark}.zip", "application/zip", packed.getvalue())
    for suffix, type_, text in (
        ("csv", "text/csv", f"name\n{mark}\n"),
        ("json", "application/json", f'{{"name": "{mark}"}}'),
        ("xml", "application/xml", f"<name>{mark}</name>"),
    ):
        if suffix in accepted:
            return Upload(f"{mark}.{suffix}", type_, text.encode())
    suffix = next(iter(re.findall(r"(?<!\w)\.(\w+)", accepted)), "txt")
    return Upload(f"{mark}.{suffix}", "text/plain", mark.encode())
