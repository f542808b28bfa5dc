import re

import pytest
from FeatureCrawl.forms.values import Try, Values
from FeatureCrawl.model.forms import Field, Form
from FeatureCrawl.writes.marks import marks_in

VALUES = Values("http://127.0.0.1:1", "salt")
MARK = "fcq[a-p]{6}"


@pytest.mark.parametrize(
    ("field", "shape"),
    [
        (Field("title"), f'{MARK} "O\'Neil" <b> Жук 漢字'),
        (Field("title", longest=12), MARK),
        (Field("title", longest=3), "[a-pA-P]{3}"),
        (Field("title", shortest=60), ".{60}"),
        (Field("code", pattern=r"[A-Z]{2}-\d{3}"), r"[A-Z]{2}-\d{3}"),
        (Field("code", pattern=r"\p{L}+"), f"{MARK}.*"),
        (Field("a", "email"), rf"{MARK}@example\.test"),
        (Field("contactEmail"), rf"{MARK}@example\.test"),
        (Field("a", label="邮箱"), rf"{MARK}@example\.test"),
        (Field("a", value="https://elsewhere.test/"), rf"http://127\.0\.0\.1:1/{MARK}"),
        (Field("a", complaint="Enter a whole number."), "7"),
        (Field("update"), f"{MARK}.*"),
        (Field("a", "number", "5", high="5"), "4"),
        (Field("a", "number", low="0.5", high="1", step="0.25"), r"0\.5"),
        (Field("a", "date", high="2020-01-31"), "2020-01-31"),
        (Field("a", value="2031-05-14"), "2031-06-23"),
        (Field("a", "select", "1", options=("", "1", "2")), "2"),
        (Field("a", "checkbox", "on", options=("on",)), ""),
    ],
)
def test_a_value_fits_its_field(field, shape):
    assert re.fullmatch(shape, VALUES.for_field(field, Try.AWKWARD))


@pytest.mark.parametrize(
    ("accepts", "suffix", "begins"),
    [("image/*", "png", b"\x89PNG"), (".pdf,.doc", "pdf", b"%PDF"), (".zip", "zip", b"PK"), ("", "txt", b"fcq")],
)
def test_an_upload_is_of_an_accepted_type(accepts, suffix, begins):
    upload = VALUES.for_field(Field("scan", "file", hint=accepts), Try.PLAIN)
    assert marks_in(upload.name) and upload.name.endswith(suffix) and upload.content.startswith(begins)


FORM = Form(
    "form",
    (
        Field("slug", value="alpha"),
        Field("title", value="Old"),
        Field("note", "textarea"),
        Field("tax", required=True),
        Field("active", "checkbox", options=("on",)),
        Field("secret", "password"),
        Field("locked", editable=False),
    ),
)


@pytest.mark.parametrize(
    ("how", "complaints", "filled"),
    [
        (Try.AWKWARD, {}, "title note tax active"),
        (Try.PLAIN, {"title": "Too odd"}, "note tax active"),
        (Try.LEAST, {}, "title tax"),
    ],
)
def test_each_try_asks_less_and_what_names_the_record_stays(how, complaints, filled):
    values = Values("", "salt", fixed=frozenset({"alpha"}))
    assert " ".join(values.for_form(FORM, how, complaints)) == filled


def test_the_config_gives_a_value_by_name_or_label():
    form = Form("form", (Field("order[tax]"), Field("x1", label="IBAN:")))
    values = Values("", "salt", {"order[tax]": "DE1", "iban*": "DE89"})
    assert values.for_form(form, Try.LEAST, {}) == {"order[tax]": "DE1", "x1": "DE89"}
