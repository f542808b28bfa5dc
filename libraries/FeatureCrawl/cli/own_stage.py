"""`featurecrawl init --start --seed`: the config's tables for a run that writes, tried before they are written."""

import os
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import click
import tomlkit

from FeatureCrawl.cli.first_look import FirstLook, look_at
from FeatureCrawl.config import Config
from FeatureCrawl.environment.database.setup import set_up
from FeatureCrawl.environment.processes import exit_on_sigterm
from FeatureCrawl.environment.server import OwnServer
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.urls import absolute, address, origin
from FeatureCrawl.net.connections import is_loopback

URL_VARIABLE = "CRAWL_DATABASE_URL"
_START_SECONDS = 180

Tables = dict[str, dict[str, Any]]


def stage_tables(start: str, seed: str, database_url: str) -> Tables:
    """A command that names no placeholder gets its value as PORT or DATABASE_URL."""
    parts = urlsplit(database_url)
    where = {"url": database_url}
    if parts.password or "password" in parse_qs(parts.query):
        os.environ[URL_VARIABLE], where = database_url, {"url_env": URL_VARIABLE}
        click.echo(f"The database's URL holds a password, and is not saved: set {URL_VARIABLE} to it.")
    server = {"command": _words(start), **_env(start, "port", "database_url"), "start_seconds": _START_SECONDS}
    return {"server": server, "database": {**where, "setup": _words(seed), **_env(seed, "database_url")}}


def look_at_own_server(url: str, tables: Tables) -> FirstLook:
    """Build the suite database, and start the server on it for one look."""
    if not is_loopback(url):
        raise CrawlError("A server that the run starts is on this machine: give a URL such as http://127.0.0.1:8000/.")
    config = Config.model_validate({"app": {"url": origin(url), "home": address(url)}, "personas": {"a": {}}, **tables})
    assert config.server
    location = set_up(config)
    out = Path(tempfile.mkdtemp(prefix="featurecrawl-init-"))
    with exit_on_sigterm():
        server = OwnServer(config, config.server, location.url, out, out.name)
        try:
            server.wait_until_up(lambda: False)
            look = look_at(absolute(server.url, address(url)))
        finally:
            server.stop()
    shutil.rmtree(out)  # After a failure it stays: the message names the log in it.
    return replace(look, url=origin(url))


def _words(command: str) -> list[str]:
    try:
        if words := shlex.split(command):
            return words
    except ValueError as error:
        raise CrawlError(f"Cannot read the command '{command}' ({error}): mend its quotes.") from None
    raise CrawlError("A command is empty: give --start and --seed a program to run.")


def _env(command: str, *placeholders: str) -> dict[str, dict[str, str]]:
    env = {name.upper(): f"{{{name}}}" for name in placeholders if f"{{{name}}}" not in command}
    inline = tomlkit.inline_table()
    inline.update(env)
    return {"env": inline} if env else {}
