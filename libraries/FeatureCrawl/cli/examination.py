"""Running the examination that `doctor` and `init` share."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from FeatureCrawl.config import Config, Options
from FeatureCrawl.model.entries import Run
from FeatureCrawl.runner.launch import launch
from FeatureCrawl.store.record import FILE_NAME, Record

MOST_SECTIONS = 30


def examination(config: Config, options: Options) -> Run:
    """Its `examined` are in the config's order."""
    os.environ.pop("ROBOT_OPTIONS", None)  # They select and place the crawl's tests, not this one.
    with tempfile.TemporaryDirectory(prefix="featurecrawl-doctor-") as folder:
        more = ["--prerunmodifier", "FeatureCrawl.robot.only_examine.OnlyExamine", "--log", "NONE", "--report", "NONE"]
        launch(config, replace(options, concurrency=1), out := Path(folder), more, quiet=True)
        with Record(out / FILE_NAME) as record:
            run = record.read()
    return replace(run, examined=tuple(sorted(run.examined, key=lambda one: run.about.personas.index(one.persona))))


def troubles(run: Run) -> list[str]:
    """Why the examination itself did not end, if it did not."""
    fatal = [problem.reason for problem in run.problems if problem.fatal]
    return fatal or [f"The examination failed: {test.message}" for test in run.tests if test.unexplained]


def failed(run: Run) -> bool:
    return bool(troubles(run)) or any(seen.stopped for seen in run.examined)
