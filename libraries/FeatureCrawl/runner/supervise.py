"""Running robot or pabot as a child process: passing signals on, and showing progress."""

import math
import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import click

from FeatureCrawl.environment.processes import APART, STOP_SECONDS, Identity, end_strays, handling
from FeatureCrawl.model.entries import About, Problem
from FeatureCrawl.reports.console import plain
from FeatureCrawl.runner import child
from FeatureCrawl.runner.progress import Progress
from FeatureCrawl.store.record import Record, find_record
from FeatureCrawl.verdict.judge import STOPPED

PROGRESS_SECONDS = 5
_PATIENCE_SECONDS = {signal.SIGINT: 30, signal.SIGTERM: STOP_SECONDS - 3}


@dataclass
class _Stop:
    """pabot kills its workers when it is interrupted. So a `patient` stop first lets them see it in the run record,
    judge what they have, and write their logs.
    """

    runner: Identity
    out: Path
    patient: bool
    is_asked: bool = False
    kill_at: float = math.inf
    _interrupt_at: float = math.inf
    _began: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))

    def ask(self, number: int) -> None:
        """`timeout` sends its SIGTERM twice, to us and to our group. Only a second Ctrl-C means haste."""
        now, is_first, self.is_asked = time.monotonic(), not self.is_asked, True
        if number == signal.SIGTERM:
            self.kill_at = min(self.kill_at, now + STOP_SECONDS)
        if is_first and self._tell_the_workers() and self.patient:
            self._interrupt_at = now + _PATIENCE_SECONDS[signal.Signals(number)]
        elif is_first or number == signal.SIGINT:
            self._interrupt()

    def insist(self, now: float) -> None:
        if now > self._interrupt_at:
            self._interrupt()

    def _interrupt(self) -> None:
        self._interrupt_at = math.inf
        if self.runner.alive():
            os.kill(self.runner.pid, signal.SIGINT)

    def _tell_the_workers(self) -> bool:
        """Until they have begun, the record is an earlier run's."""
        if (path := find_record(self.out)) and not (self.out / "crawl_report.json").exists():
            with suppress(sqlite3.Error), Record(path) as record:
                about = record.get(About, About.key)
                if about and datetime.fromisoformat(about.started) >= self._began:
                    record.add(Problem(STOPPED, fatal=True))
                    return True
        return False


def supervise(module: str, arguments: Sequence[str], out: Path, quiet: bool) -> tuple[int, list[str]]:
    """Run a module to its end. Gives its exit code and the lines that it printed."""
    command = [*child.COMMAND, module, *arguments]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as said,
        # Apart from the terminal it gets each Ctrl-C once, from us. A second would make it skip its clean-up.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=said, stderr=said, **APART) as runner,
    ):
        identity, progress, shown, due = Identity.of(runner.pid), Progress(out), "", time.monotonic()
        stop = _Stop(identity, out, patient=module != "robot")
        with handling((signal.SIGINT, signal.SIGTERM), stop.ask):
            while not _ends_soon(runner):
                for notice in [] if quiet else progress.new_notices():
                    click.echo(plain(notice), err=True)
                stop.insist(now := time.monotonic())
                if now > stop.kill_at:
                    runner.kill()
                elif not quiet and now > due + PROGRESS_SECONDS:
                    due = now
                    if (line := progress.line(now)) not in ("", shown):
                        click.echo(shown := line, err=True)
        # After Ctrl-C pabot starts dry runs and may kill them, which leaves their Node.
        if stop.is_asked or runner.returncode < 0:
            end_strays(identity)
        said.seek(0)
        return runner.returncode, said.read().splitlines()


def _ends_soon(runner: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        runner.wait(0.5)
    return runner.returncode is not None
