"""Timing a command as a whole process, with the peak memory of all that it starts."""

import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

SAMPLE_SECONDS = 2


@dataclass(frozen=True)
class Measured:
    """Each sample has the memory of all processes, and that of the largest worker with its Node and browser."""

    seconds: float
    samples: list[tuple[float, float]]
    said: str
    code: int

    @property
    def peak(self) -> float:
        return max((total for total, _ in self.samples), default=0)

    def worker_peaks(self, parts: int) -> list[float]:
        """The most that a worker held in each of so many parts of the run."""
        cuts = [len(self.samples) * part // parts for part in range(parts + 1)]
        return [max((worker for _, worker in self.samples[start:end]), default=0) for start, end in pairwise(cuts)]


def measure(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None) -> Measured:
    """Memory is the proportional set size, so that what Chromium's processes share is counted once."""
    samples = []
    with tempfile.TemporaryFile("w+") as said:
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=said, stderr=said)
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=SAMPLE_SECONDS)
                break
            samples.append(_megabytes(process.pid))
        seconds = time.monotonic() - started
        said.seek(0)
        return Measured(seconds, samples, said.read(), process.returncode)


def _megabytes(pid: int) -> tuple[float, float]:
    sizes, trees = {}, []
    with suppress(psutil.Error):
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            with suppress(psutil.Error):
                sizes[process] = process.memory_full_info().pss / 1e6
                if "robot" in process.cmdline()[:5]:
                    trees.append([process, *process.children(recursive=True)])
    return sum(sizes.values()), max((sum(sizes.get(one, 0) for one in tree) for tree in trees), default=0)
