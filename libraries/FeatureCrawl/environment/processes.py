"""Knowing a process again, and ending it with all that it started."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self

import psutil

from FeatureCrawl.model.errors import CrawlError

POLL_SECONDS = 0.02
STOP_SECONDS = 10
"""How long a runner may take to end in order after SIGTERM."""
STOPPING = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
# Arguments for Popen that keep the terminal's Ctrl-C from a process.
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}
# In the environment of all that a runner and its workers start, so that it is found when they have died.
RUNNER_VARIABLE = "FEATURECRAWL_RUNNER"


@dataclass(frozen=True)
class Identity:
    """A pid with its start, counted from boot so that setting the clock changes nothing. Pids are reused."""

    pid: int
    started: float

    @classmethod
    def of(cls, pid: int) -> Self:
        try:
            return cls(pid, round(_start(psutil.Process(pid)), 2))
        except psutil.Error:
            return cls(pid, -1)

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(_start(process) - self.started) < 0.008 and _runs(process):
                return process
        return None

    def alive(self) -> bool:
        return self.process() is not None

    def wait(self, seconds: float) -> bool:
        """Whether it ended in time."""
        deadline = time.monotonic() + seconds
        while self.alive() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return not self.alive()


def end_trees(roots: Iterable[psutil.Process | None], grace: float) -> None:
    """Ask these processes and their descendants to end, and kill those that have not after `grace` seconds."""
    doomed = set(filter(None, roots))
    for end, seconds in ((psutil.Process.terminate, grace), (psutil.Process.kill, 5)):
        for process in list(doomed):
            with suppress(psutil.Error):
                doomed.update(process.children(recursive=True))
        doomed = {process for process in doomed if process.pid != os.getpid()}
        for process in doomed:
            with suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + seconds
        while (doomed := set(filter(_runs, doomed))) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def carrying(variable: str, value: str) -> list[psutil.Process]:
    """The processes with this in their environment. It finds those that have left their parent."""
    return [one for one in psutil.process_iter(["environ"]) if (one.info["environ"] or {}).get(variable) == value]


def end_strays(runner: Identity) -> None:
    """End what a runner's dead processes left behind. The caller's own ancestors and descendants stay."""
    me = psutil.Process()
    end_trees(set(carrying(RUNNER_VARIABLE, str(runner))) - {me, *me.parents(), *me.children(recursive=True)}, 1)


def fill_command(command: list[str], env: Mapping[str, str], **values: str | None) -> tuple[list[str], dict[str, str]]:
    """A configured command and its whole environment, with the placeholders filled in. Other braces stay."""
    values["python"] = sys.executable

    def value(found: re.Match[str]) -> str:
        if (known := values.get(found[1], found[0])) is None:
            raise CrawlError(f"The command uses {found[0]}, but there is no suite database: add a [database] table.")
        return known

    def fill(text: str) -> str:
        return re.sub(r"\{(\w+)\}", value, text)

    return [fill(word) for word in command], {**os.environ, **{name: fill(text) for name, text in env.items()}}


@contextmanager
def handling(numbers: Iterable[int], handler: Callable[[int], object]) -> Iterator[None]:
    """Handle these signals for a while. Only the main thread can."""
    ours = numbers if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, lambda number, _: handler(number)) for number in ours}
    try:
        yield
    finally:
        for number, before in earlier.items():
            signal.signal(number, before)


def exit_on_sigterm() -> AbstractContextManager[None]:
    """Turn SIGTERM into SystemExit, so that `finally` blocks run."""
    return handling([signal.SIGTERM], lambda number: sys.exit(128 + number))


def _start(process: psutil.Process) -> float:
    """Windows stores the start itself, and gives each process another time of boot."""
    return process.create_time() - (0 if psutil.WINDOWS else psutil.boot_time())


def _runs(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
