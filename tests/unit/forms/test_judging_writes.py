"""The judge of writes, on rows that are written down."""

from datetime import UTC, datetime

import pytest
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.writes.effects import Logs
from FeatureCrawl.writes.judge import Answered, judge, judge_foreign, signs_beyond, signs_of

MARK = "fcqaaaaaa"
MARKS = frozenset({MARK})
REQUEST = Request("POST", "http://127.0.0.1:1/save")
NOW = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"


def update(table="things", key=1, **columns):
    """Each column is (before, after)."""
    return Change(table, (key,), *({name: pair[side] for name, pair in columns.items()} for side in (0, 1)))


def insert(table, key=99, **row):
    return Change(table, (key,), None, {"id": key, **row})


def answered(status, changes=(), to=""):
    return Answered(REQUEST, Exchange(REQUEST, status, {"location": to} if to else {}), changes)


def logs_of(*writes):
    logs = Logs()
    for number, changes in enumerate(writes):
        logs.learn(f"POST /{number}", changes)
    return logs


EDIT = [update(title=("Old", MARK)), insert("audit", line=MARK)]
CREATE = [insert("things", title=MARK), insert("audit", line=MARK)]
REMIND = [insert("reminders", thing_id=1), insert("audit", line="done")]
GONE = [Change("things", (1,), {"title": "Old"}, None)]
BINNED = [update(deleted_at=(None, NOW))]


@pytest.mark.parametrize(
    ("control", "got", "state"),
    [
        (EDIT, answered(403, EDIT[:1]), "served"),
        (EDIT, answered(200, EDIT[1:]), "refused"),
        (EDIT, answered(200, [update(key=2, title=("Their own", MARK))]), "refused"),
        (CREATE, answered(403, CREATE[1:]), "refused"),
        (CREATE, answered(403, CREATE), "served"),
        (CREATE, answered(200, CREATE[:1]), "served"),
        (CREATE, answered(302, CREATE[1:], "/"), "undecided"),
        ([update(password=("old", "salt$1"))], answered(302, [update(password=("old", "pepper$2"))]), "served"),
        (GONE, answered(302, GONE), "served"),
        (GONE, answered(302, [insert("audit", line="denied")]), "refused"),
        (BINNED, answered(200, BINNED), "served"),
        (EDIT, answered(500), "crash"),
        *((EDIT, answered(status), "undecided") for status in (400, 409, 415, 422, 429, 503)),
        (EDIT, Answered(REQUEST, doubt="no answer came"), "undecided"),
    ],
)
def test_a_write_is_judged_by_the_rows_of_its_control(control, got, state):
    assert judge(signs_of(control, MARKS, Logs()), answered(200, control), got, Logs()).state == state


@pytest.mark.parametrize(("changes", "state"), [([insert("audit", line="denied")], "refused"), (REMIND, "served")])
def test_a_row_that_a_refusal_logs_is_no_sign_even_if_both_are_answered_alike(changes, state):
    logs = logs_of(EDIT, REMIND)
    assert (
        judge(signs_of(REMIND, MARKS, logs), answered(302, REMIND, "/"), answered(302, changes, "/"), logs).state
        == state
    )


def leaving(member):
    return [Change("members", (member,), {"id": member}, None), update("clubs", size=(3, 2))]


def setting(state):
    return [update("clubs", state=("new", state))]


def filing(folder):
    return [insert("notes", text=MARK, folder_id=folder)]


@pytest.mark.parametrize("writes", [leaving, filing])
@pytest.mark.parametrize(("got", "state"), [("editor", "refused"), ("root", "served")])
def test_what_the_subjects_own_write_leaves_too_is_no_sign_of_anothers(writes, got, state):
    signs = signs_beyond(writes("root"), writes("editor"), MARKS, (), Logs())
    assert judge(signs, answered(200, writes("root")), answered(200, writes(got)), Logs()).state == state


def test_another_value_in_a_column_that_the_subject_may_write_is_a_sign():
    signs = signs_beyond(setting("paid"), setting("sent"), MARKS, (), Logs())
    assert judge(signs, answered(200, setting("paid")), answered(200, setting("paid")), Logs()).state == "served"


@pytest.mark.parametrize(
    ("value", "got", "void", "state"),
    [
        ("8", answered(200, filing(8)), [], "served"),
        ("8", answered(200, filing(1)), [], "refused"),
        ("8", answered(200, filing(None)), [], "refused"),
        ("8", answered(422), [], "refused"),
        ("8", answered(403, [insert("audit", line="8")]), [], "refused"),
        # A slug is stored as its row's key. One that is not theirs may fall back to a default.
        ("mill-lease", answered(200, filing(8)), [], "served"),
        ("mill-lease", answered(200, filing(2)), filing(2), "refused"),
    ],
)
def test_a_foreign_value_must_reach_the_rows(value, got, void, state):
    assert judge_foreign(value, "", [filing(1), filing(1)], answered(200, void), got, Logs()).state == state
