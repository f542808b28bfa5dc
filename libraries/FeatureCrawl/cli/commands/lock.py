"""`featurecrawl lock -- COMMAND`."""

import signal
import subprocess
from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.environment.database.location import settings_of
from FeatureCrawl.environment.lock import hold_lock
from FeatureCrawl.model.errors import CrawlError


@click.command("lock", context_settings={"allow_interspersed_args": False})
@config_option
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
def command(config_path: Path | None, words: tuple[str, ...]) -> None:
    """Run a command while holding the suite database's lock, and exit as it does."""
    config = config_from(config_path)
    settings_of(config)
    with hold_lock(config, f"'featurecrawl lock -- {Path(words[0]).name}'"):
        try:
            process = subprocess.Popen(words)
        except OSError as error:
            raise CrawlError(f"Cannot start '{words[0]}' ({error.strerror}): mend the command.") from None
        # The lock is held until the command has ended. Ctrl-C reaches it from the terminal.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda number, _: process.send_signal(number))
        code = process.wait()
    raise SystemExit(code if code >= 0 else 128 - code)
