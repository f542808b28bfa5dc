"""The process that runs the suites, robot or pabot, as one of its workers sees it."""

import math
import os
import re
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

from FeatureCrawl.environment.processes import RUNNER_VARIABLE, STOP_SECONDS, Identity, end_strays

PABOT_FOLDER = "pabot_results"
STAGE_OWNER = "FeatureCrawl.robot.stage_owner"


@dataclass(frozen=True)
class Runner:
    """`out` gets the reports, and `folder` the run record. `last`: no worker starts after this one."""

    pid: int
    out: Path
    folder: Path
    parallel: bool = False
    last: bool = True

    @classmethod
    def find(cls, variable: Callable[[str], Any]) -> Self:
        own = Path(variable("OUTPUT_DIR")).resolve()
        shared = next((folder for folder in own.parents if folder.name == PABOT_FOLDER), None)
        if not shared or variable("CALLER_ID") is None:
            return cls(os.getpid(), own, own)
        # A launcher may stand between pabot and its worker, as one does in a virtual environment on Windows.
        pabot = next(parent for parent in psutil.Process().parents() if not _is_worker(parent))
        return cls(pabot.pid, shared.parent, shared, True, str(variable("PABOTISLASTEXECUTIONINPOOL")) == "1")

    def mark_children(self) -> None:
        """A worker that is killed while Browser's Node starts leaves it behind. By this mark it is found."""
        os.environ[RUNNER_VARIABLE] = str(Identity.of(self.pid))

    def wait_for_other_workers(self) -> None:
        """A killed one is not waited for."""
        with suppress(psutil.Error):
            me, children = psutil.Process(), psutil.Process(self.pid).children() if self.parallel else []
            psutil.wait_procs(set(filter(_is_worker, children)) - {me, *me.parents()})

    def wait_for_earlier_workers(self, until: Callable[[], bool], seconds: float) -> None:
        """Wait while a worker that pabot started before this one lives, and look so often."""
        mine = min(map(_number_of, (psutil.Process(), *psutil.Process().parents())))
        while (
            self.parallel
            and not until()
            and any(_number_of(child) < mine for child in psutil.Process(self.pid).children())
        ):
            time.sleep(seconds)

    def lost_workers(self, own_output: Path) -> int:
        """How many workers left no whole output file. What they had started is ended."""
        folders = {path.parent for path in self.folder.glob("**/*_argfile.txt")} if self.parallel else set()
        if lost := sum(not any(map(_is_whole, folder.glob("*.xml"))) for folder in folders - {own_output.resolve()}):
            end_strays(Identity.of(self.pid))
        return lost


def end_soon_after_sigterm() -> None:
    """Robot stops in order, which a teardown or a dead page can hold up for ever. The stage's owner then reports."""
    robots = signal.getsignal(signal.SIGTERM)

    def stop(number: int, frame: Any) -> None:
        deadline = threading.Timer(STOP_SECONDS, os._exit, [253])
        deadline.daemon = True
        deadline.start()
        robots(number, frame)  # type: ignore[operator, misc]

    if callable(robots) and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, stop)  # Robot puts the first handler back when it ends.


def _is_worker(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return any(word.endswith("_argfile.txt") for word in process.cmdline())
    return False


def _number_of(process: psutil.Process) -> float:
    """A worker's place in pabot's queue."""
    with suppress(psutil.Error):
        if found := re.search(r"(\d+)[/\\][^/\\]*_argfile\.txt", " ".join(process.cmdline())):
            return int(found[1])
    return math.inf


def _is_whole(output: Path) -> bool:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - 100))
        return b"</robot>" in file.read()
