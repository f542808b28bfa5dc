"""Knowing a process again, and ending it with all that it started."""

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Self

import psutil

from FeatureCrawl.model.errors import CrawlError

POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Identity:
    """A pid with its start, counted from boot so that setting the clock changes nothing. Pids are reused."""

    pid: int
    started: float

    @classmethod
    def of(cls, pid: int) -> Self:
        try:
            return cls(pid, round(psutil.Process(pid).create_time() - psutil.boot_time(), 2))
        except psutil.Error:
            return cls(pid, -1)

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - psutil.boot_time() - self.started) < 0.008 and _runs(process):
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
    for sent, seconds in ((signal.SIGTERM, grace), (signal.SIGKILL, 5)):
        for process in list(doomed):
            with suppress(psutil.Error):
                doomed.update(process.children(recursive=True))
        doomed = {process for process in doomed if process.pid != os.getpid()}
        for process in doomed:
            with suppress(psutil.Error):
                process.send_signal(sent)
        deadline = time.monotonic() + seconds
        while (doomed := set(filter(_runs, doomed))) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def carrying(variable: str, value: str) -> list[psutil.Process]:
    """The processes with this in their environment. It finds those that have left their parent."""
    return [one for one in psutil.process_iter(["environ"]) if (one.info["environ"] or {}).get(variable) == value]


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
def exit_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into SystemExit, so that `finally` blocks run."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _runs(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
