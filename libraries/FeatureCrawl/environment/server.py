"""Starting the application, waiting for it, and asking which database it uses."""

import json
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import jmespath

from FeatureCrawl.config import Config
from FeatureCrawl.config.stage import Server
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.http import get
from FeatureCrawl.environment.processes import APART, POLL_SECONDS, Identity, carrying, end_trees, fill_command
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.model.urls import absolute
from FeatureCrawl.net.client import Unreachable
from FeatureCrawl.net.connections import is_loopback

LOG_NAME = "server.log"
_RUN_VARIABLE = "FEATURECRAWL_SERVER_OF"


class OwnServer:
    """The application, started by the config's command on a free port. `run` names the run it belongs to."""

    def __init__(self, config: Config, settings: Server, database_url: str | None, out: Path, run: str) -> None:
        parts, port = urlsplit(config.app.url), free_port()
        host = parts.netloc.removesuffix(f":{parts.port}")
        self.url = parts._replace(netloc=f"{host}:{port}").geturl()
        self._config, self._settings, self._run, self._log = config, settings, run, out / LOG_NAME
        command, env = fill_command(settings.command, settings.env, port=str(port), database_url=database_url)
        if not any("{port}" in text for text in (*settings.command, *settings.env.values())):
            raise CrawlError("The server is never told its port: put {port} in server.command or server.env.")
        try:
            self._process = subprocess.Popen(
                command,
                cwd=config.folder,
                env={"PYTHONUNBUFFERED": "1", **env, _RUN_VARIABLE: run},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                **APART,
            )
        except OSError as error:
            raise CrawlError(f"Cannot start '{command[0]}' ({error.strerror}): mend server.command.") from None
        self.identity = Identity.of(self._process.pid)
        self._last_line = ""
        self._copier = threading.Thread(target=self._copy_log, daemon=True)
        self._copier.start()

    def wait_until_up(self, given_up: Callable[[], bool]) -> Exchange:
        deadline = time.monotonic() + self._settings.start_seconds
        while not given_up():
            if ending := self.ending():
                raise CrawlError(f"The server {ending} before it answered: see {self._log}.")
            try:
                return ask_health(self._config, self.url, max(deadline - time.monotonic(), 0.1))
            except Unreachable:
                if time.monotonic() > deadline:
                    raise CrawlError(
                        f"The server gave no healthy answer at {health_url(self._config, self.url)} in"
                        f" {self._settings.start_seconds:g} s: see {self._log}, or raise server.start_seconds."
                    ) from None
            time.sleep(POLL_SECONDS * 2)
        raise CrawlError("The run was stopped while the server was starting: run it again.")

    def ending(self) -> str:
        """How it ended, or nothing while it runs."""
        if (code := self._process.poll()) is None:
            return ""
        self._copier.join(1)
        if code < 0:
            return f"was ended by signal {-code}"
        return f"exited with code {code}" + (f" ({self._last_line})" if self._last_line else "")

    def stop(self) -> None:
        end_server(self.identity, self._run)
        self._process.poll()
        self._copier.join(2)
        if self._log.exists():  # A session can be logged before the stage's owner hears that it is a secret.
            self._log.write_text(redact(self._log.read_text(encoding="utf-8")), encoding="utf-8")

    def _copy_log(self) -> None:
        with self._log.open("w", encoding="utf-8", buffering=1) as log:
            for line in map(redact, self._process.stdout or ()):
                log.write(line)
                self._last_line = line.strip().rstrip(".")[:300] or self._last_line


def end_server(identity: Identity | None, run: str) -> None:
    end_trees([identity.process() if identity else None, *carrying(_RUN_VARIABLE, run)], grace=5)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def health_url(config: Config, url: str) -> str:
    return absolute(url, config.app.health or config.app.home)


def check_trusted(config: Config, url: str) -> None:
    trusted = {host.lower() for host in config.app.trusted_hosts}
    for address in (url, health_url(config, url)):
        parts = urlsplit(address)
        if not is_loopback(address) and not trusted & {parts.hostname, parts.netloc.lower()}:
            raise CrawlError(
                f"'{parts.hostname}' is not this machine: add it to app.trusted_hosts if it is a test"
                " installation, or use --audit."
            )


def ask_health(config: Config, url: str, seconds: float | None = None) -> Exchange:
    answer = get(config, health_url(config, url), base=url, seconds=seconds)
    if config.app.health and not 200 <= answer.status < 300:
        raise Unreachable(f"{health_url(config, url)} answers {answer.status}: mend the application, or app.health.")
    return answer


def prove(database: SuiteDatabase, health: Exchange, url: str) -> bool:
    """Whether the fingerprint shows that the server uses this database. False if none is configured."""
    if not (expression := database.settings.fingerprint):
        return False
    try:
        found = jmespath.search(expression, json.loads(health.body))
    except ValueError:
        found = None
    if found != database.token:
        sign = f"has nothing at '{expression}'" if found in (None, "") else "has another fingerprint"
        raise CrawlError(
            f"The server at {url} does not use the suite database {database.location.label} (its health answer"
            f" {sign}): point it at that database, or mend database.fingerprint."
        )
    return True
