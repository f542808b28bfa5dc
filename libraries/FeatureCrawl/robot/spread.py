"""A pre-run modifier for pabot, which cannot split tests that are added at run time."""

from typing import Any

from robot.api import SuiteVisitor

SHARED_TAG = "plan"


def plans_work(suite: Any) -> bool:
    return any(SHARED_TAG in test.tags for test in suite.tests)


class Spread(SuiteVisitor):  # type: ignore[misc]
    """Copies each suite that plans work, so that `workers` of them draw its sections from the run record.

    `pabot --processes 4 --prerunmodifier FeatureCrawl.spread.Spread:4 suites/`
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers

    def start_suite(self, suite: Any) -> None:
        for child in list(filter(plans_work, suite.suites)):
            place = suite.suites.index(child)
            for number in range(self._workers, 1, -1):
                suite.suites.insert(place + 1, child.deepcopy(name=f"{child.name} {number}", parent=None))

    def visit_test(self, test: Any) -> None:
        """Tests are left as they are."""
