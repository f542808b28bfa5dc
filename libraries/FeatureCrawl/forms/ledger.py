"""The marked database as the witness of each write, and its undoing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.database import Change

_LOOK_AGAIN_SECONDS = 0.05
_MOST_SECONDS = 10


class Watch(Protocol):
    def changes(self) -> list[Change]: ...


class Ledger:
    """`start` is how the phase found the database. With none, on a disposable server, nothing is seen or undone."""

    def __init__(self, start: Snapshot | None) -> None:
        self._start = start
        self.sees = start is not None

    def watch(self) -> Watch:
        """What changes from now on."""
        return self._start.again() if self._start else _Nothing()

    @contextmanager
    def undone(self) -> Iterator[None]:
        try:
            yield
        finally:
            if self._start:
                self._start.restore()

    def undo_late_writes(self, quiet_seconds: float) -> None:
        """A server's queue may write a while after its answer. Undo that too, until it has been quiet for so long."""
        began = quiet_since = time.monotonic()
        while self._start and time.monotonic() < min(quiet_since + quiet_seconds, began + _MOST_SECONDS):
            time.sleep(_LOOK_AGAIN_SECONDS)
            if self._start.differences():
                self._start.restore()
                quiet_since = time.monotonic()


class _Nothing:
    def changes(self) -> list[Change]:
        return []
