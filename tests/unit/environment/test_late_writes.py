"""Rows that a background job writes after the answer."""

import threading

import pytest
from FeatureCrawl.config.stage import Database
from FeatureCrawl.environment.database import clean_up, late_writes
from FeatureCrawl.environment.database.late_writes import LateWrites
from FeatureCrawl.environment.database.snapshot import Snapshot

pytestmark = pytest.mark.parametrize("unbuilt", ["sqlite"], indirect=True)

SAVE = "UPDATE notes SET body = 'saved'"


class Clock:
    """Time passes only while the library sleeps, and the jobs that are then due write."""

    def __init__(self, project):
        self.project, self.now, self.jobs = project, 0.0, []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        while self.jobs and self.jobs[0][0] <= self.now:
            self.project.sql(self.jobs.pop(0)[1])

    def request(self, late, route, status, *jobs, **how):
        """The tables that it is seen to change, and how long that took. Each job is its delay and its statement."""
        began, self.jobs = self.now, [(self.now + delay, statement) for delay, statement in jobs]
        self.sleep(0)
        changes = late.wait(self.start, route, status, **how)
        self.start.restore()
        return [change.table for change in changes], pytest.approx(self.now - began, abs=0.1)


@pytest.fixture
def clock(project, monkeypatch):
    monkeypatch.setattr(late_writes, "time", made := Clock(project))
    with project.staying() as database:
        made.start = Snapshot.take(database)
        yield made


def test_an_application_that_writes_before_it_answers_costs_three_trials(clock):
    late = LateWrites(Database())
    assert clock.request(late, "save", 302, (0, SAVE)) == (["notes"], 0)
    assert clock.request(late, "save", 403) == ([], 0)
    assert clock.request(late, "save", 200, refused=True) == ([], 0)
    assert clock.request(late, "save", 200) == ([], 0.1)
    assert [clock.request(late, f"filter {number}", 200)[1] for number in range(5)] == [2, 2, 2, 0.1, 0.1]
    assert clock.request(late, "queued", 202, (7, SAVE)) == (["notes"], 7.3)


@pytest.mark.parametrize("status", [200, 202])
def test_a_route_that_wrote_late_is_awaited_whatever_it_answers(clock, status):
    late = LateWrites(Database())
    assert clock.request(late, "save", status, (1, SAVE), (1.2, "DELETE FROM tags")) == (["notes", "tags"], 1.5)
    assert clock.request(late, "save", 403, (2, SAVE)) == (["notes"], 2.3)
    assert clock.request(late, "save", 403) == ([], 4.5)
    assert clock.request(late, "another", 403) == ([], 0)


def test_a_row_in_a_queue_is_not_the_write(clock):
    jobs = (0, "INSERT INTO history (note_id) VALUES (1)"), (5, SAVE)

    def is_saved(changes):
        return any(change.table == "notes" for change in changes)

    late = LateWrites(Database(job_seconds=6))
    assert clock.request(late, "save", 200, *jobs, until=is_saved) == (["history", "notes"], 5.3)


def test_a_job_that_writes_after_the_last_undo_is_undone_and_is_no_finding(project):
    project.configure(database={"job_seconds": 2})
    before, stage = project.dump(), project.join(url=project.serve(project.open().token), reach="writes")
    project.sql("DELETE FROM history")
    stage.begin_writes().restore()
    job = threading.Timer(0.7, project.sql, [SAVE])
    job.start()
    stage.release()
    job.join()
    run = project.recorded()
    assert ([finding.id for finding in run.findings], run.problems) == (["stage:history:teardown:walk_wrote"], ())
    assert project.dump() == before


def test_a_row_that_is_written_as_the_run_ends_is_reported(project, monkeypatch):
    stop_log = clean_up.stop_log
    monkeypatch.setattr(clean_up, "stop_log", lambda database: (project.sql(SAVE), stop_log(database)))
    with pytest.raises(AssertionError), project.staying():
        pass
    (problem,) = project.ending
    assert problem.reason.startswith('Rows of "notes" were written as the run ended')
