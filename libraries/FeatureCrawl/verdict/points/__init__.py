"""Test points: a team's checklist, linked to the evidence that each point was verified."""

from collections.abc import Iterable
from pathlib import Path

CHECKLIST = "test_points.md"


def check_points(engineering: Path, tags: Iterable[str]) -> list[str]:
    """What is wrong with the checklist and its links, given the tags of all Robot tests. It needs no run."""
    from FeatureCrawl.verdict.points.review import static_problems

    return static_problems(engineering / CHECKLIST, tags)
