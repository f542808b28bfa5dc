"""`featurecrawl db setup`."""

from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.environment.database.setup import set_up


@click.group("db")
def command() -> None:
    """Manage the suite database."""


@command.command()
@config_option
def setup(config_path: Path | None) -> None:
    """Create the suite database, fill it by database.setup, and mark it."""
    click.echo(f"The suite database {set_up(config_from(config_path)).label} is ready.")
