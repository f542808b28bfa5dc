"""Runs pabot with one robot process for each worker, so that each starts its browser and logs in once.

Usage: python -m FeatureCrawl.runner.pool WORKERS [PABOT ARGUMENT...] SUITES
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

from robot.errors import DataError
from robot.running import TestSuite

from FeatureCrawl.robot.spread import Spread, plans_work


def deal(root: Any, workers: int) -> list[list[str]]:
    """The suites of each worker, by full name: a copy of each that plans work, and a share of the others.

    The last worker gives the verdict, so it gets the last suite.
    """
    root.visit(Spread(workers))
    suites = list({id(test.parent): test.parent for test in root.all_tests}.values())
    planning = [suite for suite in suites if plans_work(suite)]
    hands = [planning[number::workers] for number in range(workers)]
    others = [suite for suite in suites if not plans_work(suite)]
    for suite in sorted(others[:-1], key=lambda suite: -len(suite.tests)):
        min(hands, key=lambda hand: sum(len(one.tests) for one in hand)).append(suite)
    hands[-1] += others[-1:]
    return [[suite.full_name for suite in hand] for hand in hands if hand]


def main(workers: str, *arguments: str) -> int:
    from pabot.pabot import main_program

    try:
        hands = deal(TestSuite.from_file_system(arguments[-1]), int(workers))
    except DataError:
        return int(main_program(list(arguments)))  # It names the file that cannot be read.
    lines = [line for hand in hands for line in ("{", *(f"--suite {name}" for name in hand), "}")]
    with tempfile.TemporaryDirectory(prefix="featurecrawl-order-") as folder:
        (ordering := Path(folder, "ordering")).write_text("\n".join(lines), encoding="utf-8")
        return int(main_program(["--ordering", str(ordering), *arguments]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
