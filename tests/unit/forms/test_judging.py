from datetime import UTC, datetime

import pytest
from FeatureCrawl.forms.judge_saves import altered, edited_rows, emptied_fields, lost_fields, lost_on_pages
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import Field, Form
from FeatureCrawl.model.observation import Control

NOW = datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp()
A, B = "fcqaaaaaa", "fcqbbbbbb"


def update(table="things", key=1, **columns):
    """Each column is (before, after)."""
    return Change(table, (key,), *({name: pair[side] for name, pair in columns.items()} for side in (0, 1)))


def insert(table, **row):
    return Change(table, (99,), None, {"id": 99, **row})


def form(button=True, **values):
    return Form(
        "form", tuple(Field(name, value=value) for name, value in values.items()), Control() if button else None
    )


@pytest.mark.parametrize(
    ("column", "before", "after", "then", "found"),
    [
        ("code", "K7", None, None, True),
        ("active", "1", "0", None, True),
        ("body", "a & b", "a &amp; b", "a &amp;amp; b", True),
        ("body", "A long text", "A long", None, True),
        ("body", "<b>bold</b>", "bold", None, True),
        ("due", "2020-01-01 10:00:00", "2020-01-01 09:00:00", "2020-01-01 08:00:00", True),
        ("options", '{"a": 1, "b": 2}', '{"a": 1}', None, True),
        ("options", '{"a": 1}', '{"b": 2, "a": 1}', None, False),
        ("body", None, "", None, False),
        ("body", " a\nb", "a\r\nb", None, False),
        ("body", "plain", "<p>plain</p>", None, False),
        ("price", "5.0", "5.00", None, False),
        ("joined", "2020-01-01 10:00:00.123456", "2020-01-01 10:00:00", None, False),
        ("x", "2020-01-01", "2026-03-04 13:00:00+01", None, False),
        ("x", "1", str(int(NOW * 1000)), None, False),
        ("version", "3", "4", "5", False),
        ("etag", "a1b2c3d4e5", "ffe3a1b2c9", "00aa11bb2c", False),
        ("write_uid", "1", "7", None, False),
        ("x", "root", "editor", None, False),
    ],
)
def test_what_an_untouched_save_may_change(column, before, after, then, found):
    first, second = [update(**{column: (before, after)})], [update(**{column: (after, then)})] if then else []
    checks = [fault.check for fault in altered(form(), first, first, second, {"editor"}, NOW)]
    assert checks == [f"save_changed:{column}"] * found


def test_only_the_edited_record_and_the_rows_that_name_it_count():
    rows = edited_rows(form(title="Old"), {"title": A}, [update(title=("Old", A)), update("index", text=("x", A))])
    link = Change("tags", (5,), {"thing": 1, "tag": "red"}, None)

    def found(*changes):
        return [fault.check for fault in altered(form(), rows, changes, (), set(), NOW)]

    assert found(update("index", text=("x", "y")), insert("audit", line="saved")) == []
    assert found(link, insert("tags", thing=1, tag="red")) == []
    assert found(link) == ["save_changed:tags"]


KEPT = update(title=("Old", A), note=("", ""))
HISTORY = insert("history", field="title", old="Old", new=A)


@pytest.mark.parametrize(
    ("drawn", "typed", "changes", "again", "says_saved", "lost"),
    [
        (form(title="Old", note=""), {"title": A, "note": B}, [KEPT], form(title=A, note=""), False, ["note"]),
        (form(title="Old", note=""), {"title": A, "note": B}, [KEPT], form(title=A.upper(), note=B), False, []),
        (
            form(title="Old", note=""),
            {"title": A, "note": B},
            [KEPT, insert("log", body=A + B)],
            form(title=A, note=""),
            False,
            ["note"],
        ),
        (
            form(title="Old", note=""),
            {"title": A, "note": B},
            [KEPT, insert("pending", note=B)],
            form(title=A, note=""),
            False,
            [],
        ),
        # A reason for the change is used once, and a form that creates is empty again.
        (form(title="Old", why=""), {"title": A, "why": B}, [KEPT], form(title=A, why=""), True, []),
        (form(title="Draft"), {"title": A}, [insert("things", title=A)], form(title="Draft"), True, []),
        # It is stored, and waits for approval.
        (form(title="Old"), {"title": A}, [update(pending=("", A))], form(title="Old"), True, []),
        (form(title="Old"), {"title": A}, [], form(title="Old"), True, ["title"]),
        (form(title="Old"), {"title": A}, [], form(title="Old"), False, []),
        (form(False, title="Old"), {"title": A}, [HISTORY], form(title="Old"), True, ["title"]),
        (form(False, comment=""), {"comment": A}, [insert("comments", text=A)], form(comment=""), True, []),
    ],
)
def test_a_value_is_lost_only_if_it_was_meant_to_stay(drawn, typed, changes, again, says_saved, lost):
    assert [field.name for field in lost_fields(drawn, typed, changes, again, says_saved=says_saved)] == lost


def test_pages_alone_show_a_lost_or_emptied_text():
    drawn, typed = form(title="Old", note="Older"), {"title": A, "note": B}
    assert [field.name for field in lost_on_pages(drawn, typed, form(title=A, note="Older"))] == ["note"]
    assert lost_on_pages(drawn, typed, drawn) == []
    emptied = emptied_fields(drawn.fields, {"title": A}, form(title="", note=""))
    assert [fault.check for fault in emptied] == ["save_changed:note"]
