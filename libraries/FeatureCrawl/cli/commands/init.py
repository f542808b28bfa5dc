"""`featurecrawl init URL`."""

import sys
from pathlib import Path

import click

from FeatureCrawl.cli.examination import failed
from FeatureCrawl.cli.first_look import look_at
from FeatureCrawl.cli.interview import ask_for_users, examine_and_mend
from FeatureCrawl.cli.scaffold import project_files, write_new
from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.config.schema import web_address
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.net.connections import is_loopback
from FeatureCrawl.reports.console import plain


@click.command()
@click.argument("url")
def command(url: str) -> None:
    """Write a config, suites and a CI workflow in this folder, overwriting nothing.

    URL is the application's home page, or its login page. On a terminal it asks for the users, and tries them.
    """
    try:
        web_address(url := url.strip())
    except ValueError as error:
        raise CrawlError(plain(f"Cannot use that URL: {error}.")) from None
    look = look_at(url)
    asks = sys.stdin.isatty() and sys.stdout.isatty() and not Path(FILE_NAME).exists()
    trusted = asks and not is_loopback(url) and click.confirm("The host is not loopback. Is it a test installation?")
    users = ask_for_users() if asks and (trusted or is_loopback(url)) else []
    for name, text in project_files(look, users, trusted).items():
        click.echo(f"Wrote {name}" if write_new(Path(name), text) else f"Kept  {name}, which exists")
    click.echo(plain(f"The login form is at {look.login}." if look.login else look.remark))
    if users:
        stopped = failed(examine_and_mend(Path(FILE_NAME)))
        variables = " and ".join(dict.fromkeys(user.variable for user in users))
        then = f"mend {FILE_NAME}, and run 'featurecrawl doctor'" if stopped else "and run 'featurecrawl run'"
        click.echo(f"No password was saved. Next: set {variables}, {then}.")
        raise SystemExit(2 if stopped else 0)
    if not is_loopback(url):
        click.echo("The host is not loopback: list it in app.trusted_hosts, or use 'featurecrawl run --audit'.")
    click.echo(f"Next: name your users in {FILE_NAME}, set CRAWL_PASSWORD, and run 'featurecrawl doctor'.")
