import pytest
from FeatureCrawl.runner.progress import Progress
from FeatureCrawl.store.record import FILE_NAME, Record


@pytest.fixture
def record(tmp_path):
    with Record(tmp_path / FILE_NAME) as record:
        yield record


def plan(record, planned, ended):
    record.plan("walk", ((f"w{number}", "") for number in range(planned)), "ann", "pages")
    for number in range(ended):
        record.end(f"w{number}")


def test_no_time_is_given_while_the_total_grows(record, tmp_path):
    progress = Progress(tmp_path)
    assert progress.line(0) == "Progress: logging in"
    plan(record, 20, 0)
    record.count_reads(30)
    assert progress.line(100) == "Progress: walk 0/20, 30 requests"
    plan(record, 30, 10)
    assert progress.line(110) == "Progress: walk 10/30, 30 requests"
    plan(record, 30, 15)
    assert progress.line(120) == "Progress: walk 15/30, 30 requests, about 30 s for the 15 known to be left"


def test_a_piece_that_outlasts_the_estimate_leaves_none(record, tmp_path):
    progress = Progress(tmp_path)
    plan(record, 11, 0)
    progress.line(0)
    plan(record, 11, 10)
    assert progress.line(50) == "Progress: walk 10/11, about 5 s for the 1 known to be left"
    assert progress.line(60) == "Progress: walk 10/11"
