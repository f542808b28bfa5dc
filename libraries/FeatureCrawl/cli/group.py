"""The `featurecrawl` command. Each subcommand is the `command` of a module in `commands/`."""

import importlib
import pkgutil
from typing import Any

import click

from FeatureCrawl.cli import commands
from FeatureCrawl.model import __version__
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact


class Commands(click.Group):
    """Imports only the subcommand that is asked for, and turns a `CrawlError` into a sentence and exit 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CrawlError as error:
            click.echo(redact(str(error)), err=True)
            ctx.exit(2)


@click.group(cls=Commands)
@click.version_option(__version__)
def main() -> None:
    """Use a web application as each of its users, and give a verdict."""
