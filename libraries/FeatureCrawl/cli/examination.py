"""Running the examination that `doctor` and `init` share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from FeatureCrawl.config import Config, Options
from FeatureCrawl.model.entries import Run
from FeatureCrawl.runner.launch import launch
from FeatureCrawl.sessions.failure import PICTURE
from FeatureCrawl.store.record import FILE_NAME, Record

MOST_SECTIONS = 30


def examination(config: Config, options: Options) -> Run:
    """Its `examined` are in the config's order."""
    os.environ.pop("ROBOT_OPTIONS", None)  # They select and place the crawl's tests, not this one.
    with _output_folder() as out:
        more = ["--prerunmodifier", "FeatureCrawl.robot.only_examine.OnlyExamine", "--log", "NONE", "--report", "NONE"]
        launch(config, replace(options, concurrency=1), out, more, quiet=True)
        with Record(out / FILE_NAME) as record:
            run = record.read()
    return replace(run, examined=tuple(sorted(run.examined, key=lambda one: run.about.personas.index(one.persona))))


def troubles(run: Run) -> list[str]:
    """Why the examination itself did not end, if it did not."""
    fatal = [problem.reason for problem in run.problems if problem.fatal]
    return fatal or [f"The examination failed: {test.message}" for test in run.tests if test.unexplained]


def failed(run: Run) -> bool:
    return bool(troubles(run)) or any(seen.stopped for seen in run.examined)


@contextmanager
def _output_folder() -> Iterator[Path]:
    """Nothing stays in it but the screenshots of failed logins, which their messages name."""
    out = Path(tempfile.mkdtemp(prefix="featurecrawl-doctor-"))
    try:
        yield out
    finally:
        for path in sorted([out, *out.rglob("*")], reverse=True):
            if path.is_dir():
                with suppress(OSError):
                    path.rmdir()
            elif not path.name.endswith(PICTURE):
                path.unlink()
