"""Generated applications through the whole product. `bench.generated --whole` runs more."""

import pytest
from support.generated.application import Application
from support.generated.dress import dress_of
from support.generated.findings import of_a_whole_run

GRAPHQL_WITH_WORDS_FOR_IDS, REFUSES_WITH_200 = 9003, 9014


@pytest.mark.parametrize("seed", [GRAPHQL_WITH_WORDS_FOR_IDS, REFUSES_WITH_200])
def test_a_sound_application_gives_no_finding(seed, tmp_path):
    assert of_a_whole_run(Application(dress_of(seed)), tmp_path) == []


def test_a_dropped_check_is_named(tmp_path):
    faulty = Application(dress_of(GRAPHQL_WITH_WORDS_FOR_IDS), "note")
    findings = of_a_whole_run(faulty, tmp_path)
    assert any(faulty.is_named_in(found.text) and not found.is_a_question for found in findings)
