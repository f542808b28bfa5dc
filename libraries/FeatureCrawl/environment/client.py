"""A worker's side of the stage."""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from FeatureCrawl.adapters import Minted
from FeatureCrawl.config import Config, Options
from FeatureCrawl.config.stage import Database
from FeatureCrawl.environment import messages
from FeatureCrawl.environment.database.late_writes import LateWrites
from FeatureCrawl.environment.database.snapshot import Snapshot, names_of
from FeatureCrawl.environment.database.suite import open_suite_database
from FeatureCrawl.environment.database.uploads import only_creates
from FeatureCrawl.environment.leftovers import PREFIX
from FeatureCrawl.environment.lock import CLEAN_UP_SECONDS
from FeatureCrawl.environment.messages import Ended, Order, Ready, Started, mailbox, receive, send, user_folder
from FeatureCrawl.environment.processes import APART, POLL_SECONDS, RUNNER_VARIABLE, Identity
from FeatureCrawl.environment.proof import LogIn, LoginProof, witness
from FeatureCrawl.environment.server import end_server
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import ChangedByLooking, Problem
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret, share_through
from FeatureCrawl.store import record

_OWNER_DIED = (
    "The process that holds the server and the database died: see keeper.log, and run again to clean up after it."
)
# Starts a command and exits, so that it is outside the worker's process tree, which pabot ends as a whole on Ctrl-C.
_DETACH = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid)"


class Stage:
    """A stage that is up. `notices` are what the user should know before the first write."""

    def __init__(self, config: Config, run_folder: Path, started: Started, ready: Ready) -> None:
        keep_secret(*ready.passwords.values())
        self.url, self.passwords, self.notices = ready.url, ready.passwords, ready.notices
        self.private = Path(started.private)
        share_through(self.private)
        self.owns_server = ready.server is not None
        self.database = open_suite_database(config) if ready.database else None
        self.late_writes = LateWrites(config.database or Database())
        self._config, self._run_folder, self._started, self._ready = config, run_folder, started, ready
        self._box, self._server = mailbox(self.private), ready.server

    @property
    def proven(self) -> bool:
        """Whether the server is known to use the marked database."""
        return self._ready.proven or (self._box / messages.PROVEN).exists()

    def prove(self, log_in: LogIn) -> None:
        """Each worker calls it before it sends anything. One logs in if that is needed, while the others wait."""
        if not self.database or self.proven:
            return
        with FileLock(self._box / "proof.lock"):
            if self.proven or not (chosen := witness(self._config, self.passwords)):
                return
            proof = LoginProof(self.database, self.url, *chosen, log_in, self._ready.alone)
            (proof.by_cast if proof.username in self.passwords else proof.by_rows)()
            with record.Record(self._run_folder / record.FILE_NAME) as run_record:
                run_record.add(*map(ChangedByLooking, names_of(proof.written)))
            (self._box / messages.PROVEN).touch()

    def begin_writes(self) -> Snapshot | None:
        """The moment to go back to, of all but `database.expected_changes`. None if there is no database.

        What pages have changed by being opened is judged now, so that a job's late rows are not taken for that.
        """
        if not self.database:
            return None
        if not self.proven:
            raise CrawlError("Nothing has shown that the server uses the suite database, so no write is sent.")
        (self._box / messages.WRITING).touch()
        while not (self._box / messages.INSPECTED).exists():
            if not self._started.owner.alive():
                raise CrawlError(_OWNER_DIED)
            time.sleep(POLL_SECONDS)
        return Snapshot.take(self.database, self.database.settings.expected_changes)

    def may_upload(self, without_files: Sequence[Change] = ()) -> bool:
        """Whether a form's files can be sent, and no stored file be lost. Give what it changed when sent without."""
        return not self._ready.files_at_risk or only_creates(without_files)

    def server_alive(self) -> bool:
        """False once the server that this run started has ended."""
        return self._server is None or self._server.alive()

    def watch(self, pid: int) -> None:
        """Have the stage's owner end this process and its descendants if the runner dies."""
        self._tell(messages.WATCHED, Identity.of(pid))

    def keep_session(self, minted: Minted) -> None:
        """Have the stage's owner destroy this session at the end."""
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


def join_stage(
    config: Config,
    options: Options,
    run_folder: Path,
    out: Path,
    runner_pid: int,
    program: str,
    meanwhile: Callable[[], object] = lambda: None,
) -> Stage:
    """Attach to this run's stage. The first caller brings it up, by `program`: a module that calls `owner.main`."""
    run_folder, out, runner = run_folder.resolve(), out.resolve(), Identity.of(runner_pid)
    for folder in (run_folder, out):
        folder.mkdir(parents=True, exist_ok=True)
    with FileLock(run_folder / "stage.lock"):
        started = receive(run_folder / messages.STARTED, Started)
        if started is None or not _serves(started, runner, run_folder):
            wait_for_clean_up(run_folder)
            writes = options.reach == "writes"
            order = Order(str(config.path), options.url, options.audit, str(run_folder), str(out), runner, writes)
            started = _start_owner(order, program)
            send(run_folder / messages.STARTED, started)
    meanwhile()
    while started.owner.alive():
        if ready := receive(mailbox(Path(started.private)) / messages.READY, Ready):
            return Stage(config, run_folder, started, ready)
        time.sleep(POLL_SECONDS)
    ended = _ending(run_folder, started)
    raise CrawlError((ended.error or "The run has ended: run it again.") if ended else _OWNER_DIED)


def release_stage(run_folder: Path, runner_pid: int) -> None:
    """`Stage.release` for a worker that never joined. It does nothing if this run has no stage."""
    started = receive(run_folder / messages.STARTED, Started)
    if started and started.runner == Identity.of(runner_pid):
        _release(run_folder, started)


def wait_for_clean_up(run_folder: Path) -> None:
    """If the last run in this folder lost its runner, wait until its stage is clean and its report written."""
    started = receive(run_folder / messages.STARTED, Started)
    if started and not started.runner.alive():
        started.owner.wait(CLEAN_UP_SECONDS)


def _serves(started: Started, runner: Identity, run_folder: Path) -> bool:
    if started.runner != runner:
        return False
    if started.owner.alive():
        return True
    # One process can run robot twice. Under pabot, a failure stands for every later worker.
    ended = _ending(run_folder, started)
    return runner.pid != os.getpid() and (ended is None or bool(ended.error))


def _ending(run_folder: Path, started: Started) -> Ended | None:
    ended = receive(run_folder / messages.ENDED, Ended)
    return ended if ended and ended.private == started.private else None


def _start_owner(order: Order, program: str) -> Started:
    private = Path(tempfile.mkdtemp(prefix=PREFIX, dir=user_folder()))
    mailbox(private).mkdir()
    send(mailbox(private) / messages.ORDER, order)
    # -P keeps the working folder off the path. The adapter must find the modules that the worker finds.
    command = [sys.executable, "-ISc", _DETACH, sys.executable, "-P", "-m", program, str(private)]
    env = {**os.environ, "FEATURECRAWL_PATH": os.pathsep.join(sys.path), RUNNER_VARIABLE: ""}
    with (Path(order.out) / "keeper.log").open("w") as log:
        pid = subprocess.check_output(command, env=env, stdin=subprocess.DEVNULL, stderr=log, **APART)
    send(mailbox(private) / messages.OWNER, owner := Identity.of(int(pid)))
    return Started(order.runner, owner, str(private))


def _release(run_folder: Path, started: Started) -> None:
    private = Path(started.private)
    share_through(private)
    with suppress(FileNotFoundError):
        (mailbox(private) / messages.RELEASE).touch()
    if not started.owner.wait(CLEAN_UP_SECONDS):
        trouble = f"The clean-up had not ended after {CLEAN_UP_SECONDS} s: see keeper.log."
    elif ended := _ending(run_folder, started):
        trouble = ended.error
    else:
        trouble = _OWNER_DIED
        end_server(receive(mailbox(private) / messages.SERVER, Identity), private.name)
    if trouble:
        with record.Record(run_folder / record.FILE_NAME) as run_record:
            run_record.add(Problem(trouble, fatal=True))
