"""`featurecrawl doctor`."""

from pathlib import Path
from typing import Any

import click

from FeatureCrawl.cli.diagnosis import diagnosis
from FeatureCrawl.cli.examination import MOST_SECTIONS, examination, failed, troubles
from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.config import Options
from FeatureCrawl.reports.console import plain


@click.command()
@config_option
@click.option("--persona", metavar="A,B", multiple=True, help="Only these personas.")
@click.option("--only", metavar="A,B", multiple=True, help="Open only these sections, by name, title or address.")
@click.option("--max", metavar="N", default=str(MOST_SECTIONS), show_default=True, help="Open N sections of each.")
@click.option("--all", "unfolded", is_flag=True, help="List every section and address, where counts are shown.")
@click.option("--url", help="Use the application that is running at this address.")
@click.option("--headful", is_flag=True, help="Show the browser.")
def command(config_path: Path | None, unfolded: bool, **given: Any) -> None:
    """Show what each persona sees, and suggest config lines. It writes no report.

    Exits 2 if a persona cannot log in or has no menu.
    """
    config = config_from(config_path)
    run = examination(config, Options.parse(lambda name: given.get(name.lower()) or None))
    for line in diagnosis(config, run, unfolded):
        click.echo(plain(line))
    for trouble in troubles(run):
        click.echo(plain(trouble), err=True)
    raise SystemExit(2 if failed(run) else 0)
