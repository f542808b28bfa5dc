"""`featurecrawl init URL`."""

import sys
from pathlib import Path

import click

from FeatureCrawl.cli.examination import failed
from FeatureCrawl.cli.first_look import look_at
from FeatureCrawl.cli.interview import ask_for_users, examine_and_mend, named_users
from FeatureCrawl.cli.own_stage import look_at_own_server, stage_tables
from FeatureCrawl.cli.scaffold import project_files, write_new
from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.config.schema import web_address
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.net.connections import is_loopback
from FeatureCrawl.reports.console import plain

_MAY_CHANGE = "Pressing every control finds more, and may change data. May this installation's data change?"


@click.command()
@click.argument("url")
@click.option("--start", metavar="COMMAND", help="What starts the application. With --seed, the config is for writes.")
@click.option("--seed", metavar="COMMAND", help="What fills an empty database.")
@click.option("--database", metavar="URL", default="sqlite:///var/app.sqlite3", help="The database, with --seed.")
@click.option("--user", "usernames", multiple=True, help="A username, the widest first. Nothing is then asked.")
def command(url: str, start: str | None, seed: str | None, database: str, usernames: tuple[str, ...]) -> None:
    """Write a config, suites and a CI workflow in this folder, overwriting nothing.

    URL is the application's home page, or its login page. On a terminal it asks for the users, and tries them.
    """
    try:
        web_address(url := url.strip())
    except ValueError as error:
        raise CrawlError(plain(f"Cannot use that URL: {error}.")) from None
    if (start is None) != (seed is None):
        raise CrawlError("--start and --seed go together: give both.")
    if (start or usernames) and Path(FILE_NAME).exists():
        raise CrawlError(f"{FILE_NAME} exists, and is not overwritten: move it away first.")
    named = named_users(usernames)
    tables = stage_tables(start, seed, database) if start is not None and seed is not None else {}
    look = look_at_own_server(url, tables) if tables else look_at(url)
    asks = sys.stdin.isatty() and sys.stdout.isatty() and not Path(FILE_NAME).exists() and not named
    trusted = asks and not is_loopback(url) and click.confirm("The host is not loopback. Is it a test installation?")
    users = ask_for_users() if asks and (trusted or is_loopback(url)) else named
    may_change = asks and bool(users) and not tables and click.confirm(_MAY_CHANGE)
    reach = "writes" if tables else "controls" if may_change else ""
    for name, text in project_files(look, users, trusted, tables, reach).items():
        click.echo(f"Wrote {name}" if write_new(Path(name), text) else f"Kept  {name}, which exists")
    click.echo(plain(f"The login form is at {look.login}." if look.login else look.remark))
    if users:
        stopped = failed(examine_and_mend(Path(FILE_NAME), asks))
        variables = " and ".join(dict.fromkeys(user.variable for user in users))
        then = f"mend {FILE_NAME}, and run 'featurecrawl doctor'" if stopped else "and run 'featurecrawl run'"
        click.echo(f"No password was saved. Next: set {variables}, {then}.")
        raise SystemExit(2 if stopped else 0)
    if not is_loopback(url):
        click.echo("The host is not loopback: list it in app.trusted_hosts, or use 'featurecrawl run --audit'.")
    click.echo(f"Next: name your users in {FILE_NAME}, set CRAWL_PASSWORD, and run 'featurecrawl doctor'.")
