"""The process that runs the suites, robot or pabot, as one of its workers sees it."""

import atexit
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

PABOT_FOLDER = "pabot_results"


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
        return cls(os.getppid(), shared.parent, shared, True, str(variable("PABOTISLASTEXECUTIONINPOOL")) == "1")

    def wait_for_other_workers(self) -> None:
        """They are pabot's other children that it gave an argument file, so a killed one is not waited for."""
        if not self.parallel:
            return
        others = []
        with suppress(psutil.Error):
            for child in psutil.Process(self.pid).children():
                with suppress(psutil.Error):
                    if child.pid != os.getpid() and any(word.endswith("_argfile.txt") for word in child.cmdline()):
                        others.append(child)
        psutil.wait_procs(others)

    def lost_workers(self, own_output: Path) -> int:
        """How many workers left no whole output file."""
        folders = {path.parent for path in self.folder.glob("**/*_argfile.txt")} if self.parallel else set()
        return sum(not any(map(_is_whole, folder.glob("*.xml"))) for folder in folders - {own_output.resolve()})


def take_children_along() -> None:
    """A worker that is killed while Browser's Node starts leaves it behind, unknown to the keeper.

    So a shell in the worker's own process group, and outside its tree, ends that group unless it exits in order.
    """
    if os.getsid(0) != os.getpid():
        return
    theirs, ours = os.pipe()
    watch = "exec 3<&0; (trap '' INT TERM; read -r _ <&3 || kill -KILL 0) &"
    subprocess.run(["sh", "-c", watch], stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(theirs)

    @atexit.register
    def say_goodbye() -> None:
        with suppress(OSError):
            os.write(ours, b"\n")


def _is_whole(output: Path) -> bool:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - 100))
        return b"</robot>" in file.read()
