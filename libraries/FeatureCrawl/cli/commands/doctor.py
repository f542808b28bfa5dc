"""`featurecrawl doctor`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from FeatureCrawl.cli.diagnosis import diagnosis, examined_of
from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.config import Options
from FeatureCrawl.reports.console import plain
from FeatureCrawl.runner.launch import launch
from FeatureCrawl.store.record import FILE_NAME, Record


@click.command()
@config_option
@click.option("--persona", metavar="A,B", multiple=True, help="Only these personas.")
@click.option("--only", metavar="A,B", multiple=True, help="Open only these sections, by name, title or address.")
@click.option("--max", metavar="N", default="30", show_default=True, help="Open the first N sections of each persona.")
@click.option("--url", help="Use the application that is running at this address.")
@click.option("--headful", is_flag=True, help="Show the browser.")
def command(config_path: Path | None, **given: Any) -> None:
    """Show what each persona sees, and suggest config lines. It writes no report.

    Exits 2 if a persona cannot log in or has no menu.
    """
    config = config_from(config_path)
    options = replace(Options.parse(lambda name: given.get(name.lower()) or None), concurrency=1)
    os.environ.pop("ROBOT_OPTIONS", None)  # They select and place the crawl's tests, not this one.
    with tempfile.TemporaryDirectory(prefix="featurecrawl-doctor-") as folder:
        more = ["--prerunmodifier", "FeatureCrawl.robot.only_examine.OnlyExamine", "--log", "NONE", "--report", "NONE"]
        launch(config, options, out := Path(folder), more, quiet=True)
        with Record(out / FILE_NAME) as record:
            run = record.read()
    examined = examined_of(run)
    for line in diagnosis(config, run, examined):
        click.echo(plain(line))
    troubles = [problem.reason for problem in run.problems if problem.fatal]
    troubles = troubles or [f"The examination failed: {test.message}" for test in run.tests if test.unexplained]
    for trouble in troubles:
        click.echo(plain(trouble), err=True)
    raise SystemExit(2 if troubles or any(seen.stopped for seen in examined) else 0)
