"""What must not be taken for a refusal or for a record's name, and what must be taken for a mark."""

from collections import Counter
from types import SimpleNamespace

from FeatureCrawl.writes.judge import Ruling
from FeatureCrawl.writes.known import Known, KnownRecord
from FeatureCrawl.writes.marks import highlighted_marks
from FeatureCrawl.writes.probes import Probe, Results


def test_a_refusal_of_a_dead_login_is_tried_again_even_if_a_later_probe_has_revived_it():
    logins = SimpleNamespace(revivals=Counter(), revive=lambda persona: False)

    def first():
        return Ruling("served" if logins.revivals["ann"] else "refused", "first")

    def reviving():
        logins.revivals["ann"] = 1

    results, recorded = Results(None, None), []
    results.record = lambda probe, ruling: recorded.append(ruling.state)
    results.run([Probe("ann", "api_write", None, "", "", attempt) for attempt in (first, reviving)], logins)
    assert recorded == ["served"]


def record(group, value, name):
    return KnownRecord(value, name, frozenset({"project"}), group, group.replace("{id}", value), set(), set())


def test_a_text_that_siblings_share_names_none_of_them():
    known = Known()
    for value in ("alpha", "bravo"):
        known.add_record(record("/projects/{id}", value, value.title()))
        known.add_record(record("/projects/{id}/activity", value, "Activity"))
    known.drop_shared_names()
    assert [each.name for each in known.by_value["alpha"]] == ["Alpha", ""]


def test_a_mark_is_found_where_a_search_highlights_its_prefix():
    assert highlighted_marks('<a>Bug: <span class="hit">fcq</span>abcdef</a> fcq</b> and more') == {"fcqabcdef"}
