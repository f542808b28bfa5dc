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
from pathlib import Path

import click

from FeatureCrawl.environment.processes import APART, STOP_SECONDS, Identity, end_strays, handling
from FeatureCrawl.model.entries import Problem
from FeatureCrawl.reports.console import plain
from FeatureCrawl.runner import child
from FeatureCrawl.runner.progress import Progress
from FeatureCrawl.store.record import Record, find_record
from FeatureCrawl.verdict.judge import STOPPED

PROGRESS_SECONDS = 5


def supervise(module: str, arguments: Sequence[str], out: Path, quiet: bool) -> tuple[int, list[str]]:
    """Run a module to its end. Gives its exit code and the lines that it printed."""
    command = [*child.COMMAND, module, *arguments]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as said,
        # Apart from the terminal it gets each Ctrl-C once, from us. A second would make it skip its clean-up.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=said, stderr=said, **APART) as runner,
    ):
        identity, progress, shown, due = Identity.of(runner.pid), Progress(out), "", time.monotonic()
        signalled: dict[int, float] = {}

        def pass_on(number: int) -> None:
            # `timeout` sends its SIGTERM twice, to us and to our group. Only a second Ctrl-C means haste.
            is_news = not signalled or number == signal.SIGINT
            signalled.setdefault(number, time.monotonic())
            if is_news and identity.alive():
                _note_the_stop(out)
                os.kill(runner.pid, signal.SIGINT)

        with handling((signal.SIGINT, signal.SIGTERM), pass_on):
            while not _ends_soon(runner):
                for notice in [] if quiet else progress.new_notices():
                    click.echo(plain(notice), err=True)
                if (now := time.monotonic()) > signalled.get(signal.SIGTERM, math.inf) + STOP_SECONDS:
                    runner.kill()
                elif not quiet and now > due + PROGRESS_SECONDS:
                    due = now
                    if (line := progress.line(now)) not in ("", shown):
                        click.echo(shown := line, err=True)
        # After Ctrl-C pabot starts dry runs and may kill them, which leaves their Node.
        if signalled or runner.returncode < 0:
            end_strays(identity)
        said.seek(0)
        return runner.returncode, said.read().splitlines()


def _note_the_stop(out: Path) -> None:
    """pabot may end a worker's browser before the worker, which would report that as the cause."""
    if (path := find_record(out)) and not (out / "crawl_report.json").exists():
        with suppress(sqlite3.Error), Record(path) as record:
            record.add(Problem(STOPPED, fatal=True))


def _ends_soon(runner: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        runner.wait(0.5)
    return runner.returncode is not None
