"""The pre-run modifier of `featurecrawl doctor`."""

from typing import Any

from robot.api import SuiteVisitor


class OnlyExamine(SuiteVisitor):  # type: ignore[misc]
    """Leaves one test, in the walk's place, so that the suite's own login keywords are at hand."""

    def visit_suite(self, top: Any) -> None:
        tests = list(top.all_tests)
        home = next((test.parent for test in tests if "walk" in test.tags), top)
        for test in tests:
            test.parent.tests = []
        home.resource.imports.library("FeatureCrawl")
        home.tests.create("Examine").body.create_keyword("Examine The Personas")
        top.remove_empty_suites()
