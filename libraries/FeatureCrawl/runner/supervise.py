"""Running robot or pabot as a child process: passing signals on, and showing progress."""

import os
import signal
import sqlite3
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import click

from FeatureCrawl.environment.processes import APART, Identity, end_strays, handling
from FeatureCrawl.runner import child
from FeatureCrawl.store.record import find_record

PROGRESS_SECONDS = 5


def supervise(module: str, arguments: Sequence[str], out: Path, quiet: bool) -> tuple[int, list[str]]:
    """Run a module to its end. Gives its exit code and the lines that it printed."""
    command = [*child.COMMAND, module, *arguments]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as said,
        # Apart from the terminal it gets each Ctrl-C once, from us. A second would make it skip its clean-up.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=said, stderr=said, **APART) as runner,
    ):
        identity, signals = Identity.of(runner.pid), []

        def pass_on(number: int) -> None:
            signals.append(number)
            if identity.alive():
                os.kill(runner.pid, signal.SIGINT)

        with handling((signal.SIGINT, signal.SIGTERM), pass_on):
            _follow(runner, out, quiet)
        if (
            signals or runner.returncode < 0
        ):  # After Ctrl-C pabot starts dry runs and may kill them, but not their Node.
            end_strays(identity)
        said.seek(0)
        return runner.returncode, said.read().splitlines()


def _follow(runner: subprocess.Popen[bytes], out: Path, quiet: bool) -> None:
    shown = ""
    while runner.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            runner.wait(PROGRESS_SECONDS)
        if not quiet and runner.poll() is None and (line := _progress(out)) not in ("", shown):
            click.echo(shown := line, err=True)


def _progress(out: Path) -> str:
    if not (path := find_record(out)):
        return ""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as record:
        phases = record.execute(
            "SELECT phase, sum(state = 'ended'), count(*) FROM work GROUP BY phase ORDER BY min(rowid)"
        )
        parts = [f"{phase} {ended}/{planned}" for phase, ended, planned in phases]
        (journeys,) = record.execute("SELECT count(*) FROM entry WHERE kind = 'Journey'").fetchone()
        return "Progress: " + (", ".join([*parts, f"journeys {journeys}"] if journeys else parts) or "logging in")
    return ""
