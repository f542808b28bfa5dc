"""`featurecrawl check`."""

from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.cli.project_check import check_project
from FeatureCrawl.reports.console import plain


@click.command()
@config_option
def command(config_path: Path | None) -> None:
    """Check the config, the files that it names, the suites and engineering/, with no browser.

    Exits 1 if they disagree, and 2 if a file cannot be read.
    """
    outcome = check_project(config_from(config_path))
    if faults := [*outcome.unreadable, *outcome.problems]:
        click.echo("\n".join(map(plain, faults)), err=True)
        raise SystemExit(2 if outcome.unreadable else 1)
    click.echo(f"All is in order: {', '.join(outcome.seen)}.")
