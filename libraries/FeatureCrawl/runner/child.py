"""Runs a module until its input closes, so that no runner outlives our command.

Usage: python -m FeatureCrawl.runner.child MODULE [ARGUMENT...]
"""

import atexit
import gc
import os
import runpy
import sys
import threading
from contextlib import suppress

import psutil

from FeatureCrawl.environment.processes import RUNNER_VARIABLE, Identity

COMMAND = (sys.executable, "-P", "-m", "FeatureCrawl.runner.child")


def _die_with(pipe: int) -> None:
    os.read(pipe, 1)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    os._exit(1)  # The stage's owner cleans up, and writes the report.


if __name__ == "__main__":
    gc.set_threshold(50_000)  # Starting up makes many objects, and next to no garbage.
    atexit.register(gc.freeze)
    os.environ[RUNNER_VARIABLE] = str(Identity.of(os.getpid()))
    threading.Thread(target=_die_with, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
