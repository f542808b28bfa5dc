"""Merging the shards' `output.xml` into one, with its `log.html`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robot.api import ExecutionResult, ResultWriter
from robot.errors import DataError

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.reports.conclude import Conclusion
from FeatureCrawl.reports.links import link_to_merged_log
from FeatureCrawl.reports.shards import PLACEHOLDER

_WEIGHT = {"FAIL": 2, "PASS": 1}


def read_outputs(folders: Sequence[Path]) -> list[Any]:
    """A shard that was killed has no output. Its record says what it lost."""
    results = []
    for path in (folder / "output.xml" for folder in folders if (folder / "output.xml").is_file()):
        try:
            results.append(ExecutionResult(path))
        except DataError:
            raise CrawlError(f"{path} is cut short or is not Robot's output: run that shard again.") from None
    return results


def write_merged(results: list[Any], conclusion: Conclusion, out: Path) -> None:
    if not results:
        return
    merged, *others = results
    top = merged.suite
    for other in others:
        _graft(top, other.suite)
        merged.errors.add(other.errors)
    verdicts = [test for test in top.all_tests if "verdict" in test.tags]
    verdict = verdicts[-1] if verdicts else top.tests.create(name="Verdict", tags=["verdict"])
    verdict.status = "PASS" if conclusion.verdict.result == "green" else "FAIL"
    verdict.message = conclusion.text
    verdict.body.clear()
    _prune(top, verdict)
    top.metadata.update(conclusion.totals)
    merged.save(out / "output.xml")
    link_to_merged_log(out)
    ResultWriter(merged).write_results(log=str(out / "log.html"), report=str(out / "report.html"))


def _graft(suite: Any, other: Any) -> None:
    """Add `other`'s suites and tests. Of a test that both have, the one that ran, or failed, stays."""
    positions = {test.name: at for at, test in enumerate(suite.tests)}
    for test in list(other.tests):
        if (at := positions.get(test.name)) is None:
            suite.tests.append(test)
        elif _weight(test) > _weight(suite.tests[at]):
            suite.tests[at] = test
    children = {child.name: child for child in suite.suites}
    for child in list(other.suites):
        if child.name in children:
            _graft(children[child.name], child)
        else:
            suite.suites.append(child)


def _weight(test: Any) -> int:
    return -1 if PLACEHOLDER in test.tags else _WEIGHT.get(test.status, 0)


def _prune(suite: Any, verdict: Any) -> None:
    suite.tests = [
        test for test in suite.tests if test is verdict or not (PLACEHOLDER in test.tags or "verdict" in test.tags)
    ]
    for child in suite.suites:
        _prune(child, verdict)
    suite.suites = sorted(
        (child for child in suite.suites if child.has_tests),
        key=lambda child: any(test is verdict for test in child.all_tests),
    )
