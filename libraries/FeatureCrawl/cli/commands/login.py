"""`featurecrawl login`."""

import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
import tomlkit

from FeatureCrawl.browser.driver import Driver, own_library
from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import BrowserGone
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.config import Config, Options
from FeatureCrawl.environment.messages import user_folder
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.observation import Site
from FeatureCrawl.net.client import Client
from FeatureCrawl.sessions.by_hand import log_in_by_hand
from FeatureCrawl.sessions.saved import write_state

FOLDER = ".featurecrawl"


@click.command()
@click.argument("persona")
@config_option
@click.option("--url", help="Use the application that is running at this address.")
def command(persona: str, config_path: Path | None, url: str | None) -> None:
    """Open a window in which you sign in as PERSONA by any means, and save that session for later runs."""
    config = config_from(config_path)
    if persona == ANONYMOUS:
        raise CrawlError(f"'{ANONYMOUS}' is the logged-out visitor: name a persona that logs in.")
    if persona not in config.personas:
        raise CrawlError(f"Unknown persona '{persona}'; {suggest(persona, config.personas)}")
    options = Options.parse({"URL": url, "HEADFUL": "true"}.get)
    site = Site(options.url or config.app.url, tuple(config.app.origins))
    guard = Guard(Gate(site, config.walk, config.login, lambda _: None), Client(config.limits, config.app.insecure_tls))

    def wait() -> None:
        click.prompt(f"Sign in as '{persona}' in the window, then press Enter here", "", show_default=False)

    with tempfile.TemporaryDirectory(dir=user_folder()) as folder, own_library(private := Path(folder)) as library:
        driver = Driver(library, config, options, guard, private, lambda _: None)
        try:
            saved, login = log_in_by_hand(config, persona, driver, private, wait)
        except BrowserGone:
            raise CrawlError("The window was closed, so nothing was saved: press Enter while it is open.") from None
        finally:
            driver.close()
    named = config.personas[persona].storage_state
    relative = named or f"{FOLDER}/{quote(persona, safe='')}.json"
    write_state(config.folder / relative, saved, login)
    click.echo(f"Saved the login of '{persona}' in {config.folder / relative}. It is as secret as a password.")
    if Path(relative).parts[0] == FOLDER:
        (config.folder / FOLDER / ".gitignore").write_text("*\n", encoding="utf-8")
    if not named:
        _name_in_config(config, persona, relative)
        click.echo(f"Set personas.{persona}.storage_state in {config.path.name}.")


def _name_in_config(config: Config, persona: str, relative: str) -> None:
    """The file keeps its comments, its byte-order mark and its line endings."""
    try:
        text = config.path.read_bytes().decode()
        plain = text.removeprefix("\ufeff")
        document: Any = tomlkit.parse(plain.replace("\r\n", "\n"))
        document["personas"][persona]["storage_state"] = relative
        changed = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in plain else "\n")
        config.path.write_bytes((text.removesuffix(plain) + changed).encode())
    except OSError as error:
        raise CrawlError(
            f'Cannot write {config.path} ({error.strerror}): set personas.{persona}.storage_state = "{relative}".'
        ) from None
