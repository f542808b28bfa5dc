"""The tests that the suite files hold, to tell a full run from a selection."""

from dataclasses import dataclass
from pathlib import Path

from robot.running import TestSuite

VERDICT_TAG = "verdict"


@dataclass(frozen=True)
class WrittenTest:
    key: str
    name: str
    tags: tuple[str, ...]


def test_key(source: Path | None, name: str, root: Path | None) -> str:
    """The same for a test in every worker, and in every copy of its suite."""
    inside = source and root and source != root and source.is_relative_to(root)
    return f"{source.relative_to(root) if inside and source and root else source.name if source else ''} {name}"


def written_tests(root: Path) -> list[WrittenTest]:
    suite = TestSuite.from_file_system(root, allow_empty_suite=True)
    tests = [test for test in suite.all_tests if not test.tags.robot("exclude")]
    return [WrittenTest(test_key(test.source, test.name, root), test.name, tuple(test.tags)) for test in tests]


def why_narrowed(root: Path | None, ran: set[str]) -> tuple[str, ...]:
    """A run is full only if it ran every test of a suite folder that ends in a verdict."""
    tests = written_tests(root) if root and root.is_dir() else []
    whole = any(VERDICT_TAG in test.tags for test in tests) and all(test.key in ran for test in tests)
    return () if whole else ("a selection of files, suites, tests or tags",)
