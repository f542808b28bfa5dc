"""Running robot or pabot as a child process: passing signals on, and showing progress."""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import click

from FeatureCrawl.store.record import find_record

PROGRESS_SECONDS = 5


def supervise(module: str, arguments: Sequence[str], out: Path, quiet: bool) -> tuple[int, list[str]]:
    """Run a module to its end. Gives its exit code and the lines that it printed."""
    theirs, ours = os.pipe()
    command = [sys.executable, "-P", "-m", "FeatureCrawl.runner.child", str(theirs), module, *arguments]
    with tempfile.TemporaryFile("w+", errors="replace") as said, open(theirs), open(ours, "w"):  # noqa: PTH123
        # In a session of its own it gets each Ctrl-C once, from us. A second would make it skip its clean-up.
        runner = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=said, stderr=said, pass_fds=[theirs], start_new_session=True
        )
        with _signals_passed_to(runner):
            _follow(runner, out, quiet)
        # After Ctrl-C pabot starts dry runs and may kill them, which leaves their Node.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(runner.pid, signal.SIGKILL)
        said.seek(0)
        return runner.returncode, said.read().splitlines()


@contextmanager
def _signals_passed_to(runner: subprocess.Popen[bytes]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: runner.send_signal(signal.SIGINT)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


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
