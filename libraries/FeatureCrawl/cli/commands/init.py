"""`featurecrawl init URL`."""

from pathlib import Path

import click

from FeatureCrawl.cli.first_look import look_at
from FeatureCrawl.cli.scaffold import project_files, write_new
from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.config.schema import web_address
from FeatureCrawl.environment.http import is_loopback
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.reports.console import plain


@click.command()
@click.argument("url")
def command(url: str) -> None:
    """Write a config, suites and a CI workflow in this folder, overwriting nothing.

    URL is the application's home page, or its login page.
    """
    try:
        web_address(url := url.strip())
    except ValueError as error:
        raise CrawlError(plain(f"Cannot use that URL: {error}.")) from None
    look = look_at(url)
    for name, text in project_files(look).items():
        click.echo(f"Wrote {name}" if write_new(Path(name), text) else f"Kept  {name}, which exists")
    click.echo(plain(f"The login form is at {look.login}." if look.login else look.remark))
    if not is_loopback(url):
        click.echo("The host is not loopback: list it in app.trusted_hosts, or use 'featurecrawl run --audit'.")
    click.echo(f"Next: name your users in {FILE_NAME}, set CRAWL_PASSWORD, and run 'featurecrawl doctor'.")
