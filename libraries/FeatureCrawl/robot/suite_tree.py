"""The tests that the suite files hold, to tell a full run from a selection."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robot.errors import DataError
from robot.running import TestSuite
from robot.utils import normalize

from FeatureCrawl.journeys.frame import journey_name
from FeatureCrawl.model.errors import CrawlError

VERDICT_TAG = "verdict"


@dataclass(frozen=True)
class WrittenTest:
    """`journey` is its name as a journey, if it is one. `pending` is the reason, if it is not built."""

    key: str
    name: str
    tags: tuple[str, ...]
    journey: str = ""
    pending: str | None = None


def test_key(source: Path | None, name: str, root: Path | None) -> str:
    """The same for a test in every worker, and in every copy of its suite."""
    inside = source and root and source != root and source.is_relative_to(root)
    return f"{source.relative_to(root) if inside and source and root else source.name if source else ''} {name}"


def written_tests(root: Path) -> list[WrittenTest]:
    return [_written(test, root) for test in _read(root).all_tests if not test.tags.robot("exclude")]


def bring_back(top: Any, wanted: Callable[[Any], bool]) -> list[Any]:
    """Add the `wanted` tests of the top suite's folder that it lacks, and give them."""
    present, written = {(test.source, test.name) for test in top.all_tests}, _read(top.source)
    missing = [test for test in written.all_tests if (test.source, test.name) not in present and wanted(test)]
    _graft(top, written, missing)
    top.remove_empty_suites()
    return missing


def _graft(suite: Any, written: Any, missing: list[Any]) -> None:
    """Where a whole suite is lacking, `suite` is `written` itself."""
    own_tests, own_suites = ([], []) if suite is written else (list(suite.tests), list(suite.suites))
    suite.tests = [*(test for test in written.tests if test in missing), *own_tests]
    children = []
    for child in written.suites:
        children += (same := [one for one in own_suites if one.source == child.source] or [child])
        _graft(same[0], child, missing)
    suite.suites = [*children, *(one for one in own_suites if one not in children)]


def _read(root: Path) -> Any:
    try:
        return TestSuite.from_file_system(root, allow_empty_suite=True)
    except DataError as error:
        raise CrawlError(f"The suites cannot be read ({error}): mend that file.") from None


def plans_the_oracle(test: Any) -> bool:
    return "oracle" in test.tags or "plantheoracle" in _calls_of(test)


def _calls_of(test: Any) -> dict[str, Any]:
    """The arguments of each keyword that it calls, by that keyword's bare name."""
    steps = [step for step in test.body if step.type == step.KEYWORD]
    return {normalize(step.name, ignore="_").rpartition(".")[2]: step.args for step in steps}


def _written(test: Any, root: Path) -> WrittenTest:
    calls = _calls_of(test)
    pending = "".join(calls["journeyispending"]) if "journeyispending" in calls else None
    if pending is None and "pending" in test.tags:
        pending = ""
    is_journey = "journey" in test.tags or "startjourney" in calls or pending is not None
    journey = journey_name(test.name, test.tags) if is_journey else ""
    return WrittenTest(test_key(test.source, test.name, root), test.name, tuple(test.tags), journey, pending)


def why_narrowed(root: Path | None, ran: set[str]) -> tuple[str, ...]:
    """A run is full only if it ran every test of a suite folder that ends in a verdict."""
    tests = written_tests(root) if root and root.is_dir() else []
    whole = any(VERDICT_TAG in test.tags for test in tests) and all(test.key in ran for test in tests)
    return () if whole else ("a selection of files, suites, tests or tags",)
