"""A worker's side of the stage."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from FeatureCrawl.adapters import Minted
from FeatureCrawl.config import Config, Options
from FeatureCrawl.environment import messages
from FeatureCrawl.environment.database.suite import open_suite_database
from FeatureCrawl.environment.leftovers import PREFIX
from FeatureCrawl.environment.lock import CLEAN_UP_SECONDS
from FeatureCrawl.environment.messages import Ended, Order, Ready, Started, mailbox, receive, send, user_folder
from FeatureCrawl.environment.processes import POLL_SECONDS, Identity
from FeatureCrawl.environment.server import end_server
from FeatureCrawl.model.entries import Problem
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.store import record

_KEEPER_DIED = "The process that keeps the stage died: see keeper.log, and run again to clean up after it."


class Stage:
    """A stage that is up. `proven`: the fingerprint showed that the server uses the marked database."""

    def __init__(self, config: Config, run_folder: Path, started: Started, ready: Ready) -> None:
        keep_secret(*ready.passwords.values())
        self.url, self.passwords, self.proven = ready.url, ready.passwords, ready.proven
        self.private = Path(started.private)
        self.owns_server = ready.server is not None
        self.database = open_suite_database(config) if ready.database else None
        self._run_folder, self._started, self._server = run_folder, started, ready.server

    def server_alive(self) -> bool:
        """False once the server that this run started has ended."""
        return self._server is None or self._server.alive()

    def watch(self, pid: int) -> None:
        """Have the keeper end this process and its descendants if the runner dies."""
        self._tell(messages.WATCHED, Identity.of(pid))

    def keep_session(self, minted: Minted) -> None:
        """Have the keeper destroy this session at the end."""
        keep_secret(*minted.cookies.values(), *minted.local_storage.values(), *minted.headers.values())
        self._tell(messages.SESSION, minted)

    def release(self) -> None:
        """End the stage for all workers, and wait until it is clean and its findings are in the run record."""
        if self.database:
            self.database.close()
        _release(self._run_folder, self._started)

    def _tell(self, prefix: str, message: Identity | Minted) -> None:
        with suppress(FileNotFoundError):  # The stage has ended.
            send(mailbox(self.private) / f"{prefix}{uuid.uuid4().hex}", message)


def join_stage(config: Config, options: Options, run_folder: Path, out: Path, runner_pid: int) -> Stage:
    """Attach to this run's stage, which the first caller brings up."""
    run_folder, out, runner = run_folder.resolve(), out.resolve(), Identity.of(runner_pid)
    for folder in (run_folder, out):
        folder.mkdir(parents=True, exist_ok=True)
    with FileLock(run_folder / "stage.lock"):
        started = receive(run_folder / messages.STARTED, Started)
        if started is None or not _serves(started, runner, run_folder):
            wait_for_clean_up(run_folder)
            order = Order(str(config.path), options.url, options.audit, str(run_folder), str(out), runner)
            started = _start_keeper(order)
            send(run_folder / messages.STARTED, started)
    while started.keeper.alive():
        if ready := receive(mailbox(Path(started.private)) / messages.READY, Ready):
            return Stage(config, run_folder, started, ready)
        time.sleep(POLL_SECONDS)
    ended = _ending(run_folder, started)
    raise CrawlError((ended.error or "The run has ended: run it again.") if ended else _KEEPER_DIED)


def release_stage(run_folder: Path, runner_pid: int) -> None:
    """`Stage.release` for a worker that never joined. It does nothing if this run has no stage."""
    started = receive(run_folder / messages.STARTED, Started)
    if started and started.runner == Identity.of(runner_pid):
        _release(run_folder, started)


def wait_for_clean_up(run_folder: Path) -> None:
    """If the last run in this folder lost its runner, wait until its keeper has cleaned up and written the report."""
    started = receive(run_folder / messages.STARTED, Started)
    if started and not started.runner.alive():
        started.keeper.wait(CLEAN_UP_SECONDS)


def _serves(started: Started, runner: Identity, run_folder: Path) -> bool:
    if started.runner != runner:
        return False
    if started.keeper.alive():
        return True
    # One process can run robot twice. Under pabot, a failure stands for every later worker.
    ended = _ending(run_folder, started)
    return runner.pid != os.getpid() and (ended is None or bool(ended.error))


def _ending(run_folder: Path, started: Started) -> Ended | None:
    ended = receive(run_folder / messages.ENDED, Ended)
    return ended if ended and ended.keeper == started.keeper else None


def _start_keeper(order: Order) -> Started:
    private = Path(tempfile.mkdtemp(prefix=PREFIX, dir=user_folder()))
    mailbox(private).mkdir()
    send(mailbox(private) / messages.ORDER, order)
    # -P keeps the working folder off the path. The adapter must find the modules that the worker finds.
    command = [sys.executable, "-P", "-m", "FeatureCrawl.environment.owner", str(private)]
    env = {**os.environ, "FEATURECRAWL_PATH": os.pathsep.join(sys.path)}
    with (Path(order.out) / "keeper.log").open("w") as log:
        subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    if not (keeper := receive(mailbox(private) / messages.KEEPER, Identity)):
        shutil.rmtree(private)
        raise CrawlError(_KEEPER_DIED)
    return Started(order.runner, keeper, str(private))


def _release(run_folder: Path, started: Started) -> None:
    private = Path(started.private)
    with suppress(FileNotFoundError):
        (mailbox(private) / messages.RELEASE).touch()
    if not started.keeper.wait(CLEAN_UP_SECONDS):
        trouble = f"The stage was not clean after {CLEAN_UP_SECONDS} s: see keeper.log."
    elif ended := _ending(run_folder, started):
        trouble = ended.error
    else:
        trouble = _KEEPER_DIED
        end_server(receive(mailbox(private) / messages.SERVER, Identity), private.name)
    if trouble:
        with record.Record(run_folder / record.FILE_NAME) as run_record:
            run_record.add(Problem(trouble, fatal=True))
