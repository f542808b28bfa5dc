"""The whole phase on generated applications, with no browser. `bench.generated_writes` runs many more."""

import pytest
from support.writing.dress import CHECKS, SCHEMES, dress_of
from support.writing.findings import without_a_browser

# The checks of a group are told apart by their findings, and none hides another.
GROUPS = {
    0: ["visitor", "role_approve", "path_child", "hidden", "row", "kept_member", "new_search"],
    1: ["role_create", "role_edit", "list", "listed_path", "kept_account", "kept_listed"],
    2: ["role_remind", "path_parent", "field", "listed_leaf", "kept_role"],
    4: ["picker", "new_page", "kept_lock"],
}


@pytest.mark.parametrize("seed", range(len(SCHEMES)))
def test_a_sound_application_gives_no_finding_and_is_left_as_it_was(tmp_path, seed):
    outcome = without_a_browser(dress_of(seed), [], tmp_path)
    assert (outcome.said, outcome.is_as_before) == ([], True)
    assert [line for line in outcome.left if "/api/tasks" not in line] == []


@pytest.mark.parametrize("seed", GROUPS)
def test_each_dropped_check_is_named(tmp_path, seed):
    assert sorted(check for group in GROUPS.values() for check in group) == sorted(CHECKS)
    outcome = without_a_browser(dress_of(seed), GROUPS[seed], tmp_path)
    assert [check for check in GROUPS[seed] if not outcome.names(check)] == [], outcome.said


def test_a_finding_shows_the_request_as_it_was_sent_and_each_value_that_it_changed(tmp_path):
    (finding,) = without_a_browser(dress_of(1), ["field"], tmp_path).findings
    sent, *rows = finding.evidence.splitlines()
    assert sent.startswith(f"'{finding.persona}' sent POST /projects/") and "&_token=***&priority=4" in sent
    assert any(row.startswith("tasks ") and row.endswith("priority went from '3' to '4'") for row in rows)
    assert "priority=4" in finding.steps[0] and finding.steps[1].startswith(f"as '{finding.persona}', send POST")


def test_a_write_whose_tokens_are_all_rejected_is_one_question_for_its_route(tmp_path):
    outcome = without_a_browser(dress_of(5), ["rights_before_token"], tmp_path)
    questions = [finding for finding in outcome.findings if "/users/" in finding.detail]
    assert [(finding.check, finding.question) for finding in questions] == [("undecided", True)]
    assert "as a wrong CSRF token is" in questions[0].detail
