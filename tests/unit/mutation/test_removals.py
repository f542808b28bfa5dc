"""What `--pattern` takes out, and what counts as noticing that."""

import pytest
from FeatureCrawl.mutation import load_mutants
from FeatureCrawl.mutation.outcomes import Observed, Sign, judge_loss
from FeatureCrawl.mutation.removals import occurrences


@pytest.mark.parametrize(
    ("pattern", "before", "after"),
    [
        ("@needs", "@needs('a')\r\ndef a(): ...\r\n", ["def a(): ...\r\n"]),
        ("@needs", "  @needs(\n    'a',\n  )\n  def a(): ...", ["  def a(): ..."]),
        ("before_action :auth", "  before_action :auth,\n    only: :show\n  def show", ["  def show"]),
        ("if not may(", "if not may(user):\n    abort(403)\nshow()\n", ["show()\n"]),
        ("if (!may", "if (!may(user)) {\n  return no\n}\nshow()", ["show()"]),
        ("needs", "get('/a', needsRole('a', 1), show)", ["get('/a',  show)"]),
        ("@needs", "@needs\na\n@needs", ["a\n@needs", "@needs\na\n"]),
        ("@needs", "# @needs\n  // see @needs\n", []),
    ],
)
def test_an_occurrence_goes_with_all_that_belongs_to_it(pattern, before, after):
    assert [before[:start] + before[end:] for start, end in occurrences(before.encode(), pattern.encode())] == after


@pytest.mark.parametrize(
    ("ids", "outcome"),
    [
        ([], "survived"),
        (["ed:/a:oracle:api_read"], "killed"),
        (["ed:/a:oracle:undecided"], "killed"),
        (["ed:/a:area:http:500", "ed:/b:oracle:no_grant"], "killed"),
        (["root:/a:area:http:500"], "invalid"),
        (["root:/a:area:http:500", "ed:/a:oracle:undecided"], "invalid"),
    ],
)
def test_a_broken_application_proves_no_check(ids, outcome):
    assert judge_loss(Observed(tuple(Sign(one, "") for one in ids))).outcome == outcome


def test_a_run_that_proves_nothing_is_no_survival():
    assert judge_loss(Observed(trouble="the server ended")).outcome == "invalid"


def test_a_source_mutant_that_names_no_page_is_judged_by_since(tmp_path):
    (tmp_path / "mutants.toml").write_text('[[mutant]]\nname = "a"\nfile = "a.py"\nfind = "a"\nreplace = ""\n')
    listed = load_mutants(tmp_path)
    assert listed.case_of(listed.mutants[0])[1].since
