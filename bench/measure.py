"""Timing a command as a whole process, with the peak memory of all that it starts."""

import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 2


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: list[float]
    said: str
    code: int

    @property
    def peak(self) -> float:
        return max(self.megabytes, default=0)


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


def _megabytes(pid: int) -> float:
    total = 0
    with suppress(psutil.Error):
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 1e6
