"""Runs a module as the leader of a process group, which dies when a pipe closes: no runner outlives our command.

Usage: python -m FeatureCrawl.runner.child PIPE MODULE [ARGUMENT...]
"""

import os
import runpy
import signal
import sys
import threading


def _die_with(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(os.getpid(), signal.SIGKILL)  # The stage's keeper cleans up, and writes the report.


if __name__ == "__main__":
    threading.Thread(target=_die_with, args=(int(sys.argv.pop(1)),), daemon=True).start()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
