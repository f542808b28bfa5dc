"""`featurecrawl diff`."""

from pathlib import Path

import click

from FeatureCrawl.reports.console import plain
from FeatureCrawl.reports.diff import differences
from FeatureCrawl.reports.json_report import read_report


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
def command(old: Path, new: Path) -> None:
    """Show the findings and the access that changed between two runs.

    OLD and NEW are output folders, or their crawl_report.json.
    """
    for line in differences(read_report(old), read_report(new)):
        click.echo(plain(line))
