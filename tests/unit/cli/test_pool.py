"""Dealing the suites to pabot's workers."""

import pytest
from FeatureCrawl.runner.pool import deal
from robot.running import TestSuite as Suite


def suites(*journeys):
    root = Suite(name="All")
    for name in ("Walk", "Oracle"):
        root.suites.create(name=name).tests.create(name="Plan", tags=["plan"])
    for name, tests in (*journeys, ("Verdict", 1)):
        suite = root.suites.create(name=name)
        for number in range(tests):
            suite.tests.create(name=f"Test {number}")
    return root


def test_each_worker_walks_and_probes_and_the_journeys_are_balanced():
    assert deal(suites(("Few", 2), ("Many", 5), ("Some", 3)), 2) == [
        ["All.Walk", "All.Oracle", "All.Many"],
        ["All.Walk 2", "All.Oracle 2", "All.Some", "All.Few", "All.Verdict"],
    ]


@pytest.mark.parametrize("workers", [2, 3, 8])
def test_each_suite_runs_once_and_the_verdict_last(workers):
    root = suites(("One", 1), ("Two", 4))
    hands = deal(root, workers)
    assert len(hands) == workers
    assert sorted(name for hand in hands for name in hand) == sorted(suite.full_name for suite in root.suites)
    assert hands[-1][-1] == "All.Verdict"


def test_a_worker_with_nothing_to_do_is_not_started():
    root = suites()
    root.suites = root.suites[2:]
    assert deal(root, 4) == [["All.Verdict"]]
