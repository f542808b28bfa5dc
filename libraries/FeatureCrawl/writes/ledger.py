"""The marked database as the witness of each write, and its undoing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from FeatureCrawl.environment.database.late_writes import LateWrites
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.database import Change

_LOOK_AGAIN_SECONDS = 0.05
_MOST_SECONDS = 10


@dataclass(frozen=True)
class Watch:
    """What changes from some moment on."""

    since: Snapshot | None
    late: LateWrites

    def now(self) -> list[Change]:
        return self.since.changes() if self.since else []

    def awaited(self, route: str, status: int, refused: bool, until: Callable[[list[Change]], bool]) -> list[Change]:
        """With what a background job writes after the answer."""
        return self.late.wait(self.since, route, status, refused=refused, until=until) if self.since else []


class Ledger:
    """`start` is how the database was found. With none, on a disposable server, nothing is seen or undone."""

    def __init__(self, start: Snapshot | None, late: LateWrites) -> None:
        self.base, self._late = start, late
        self.sees = start is not None

    def watch(self) -> Watch:
        return Watch(self.base and self.base.again(), self._late)

    @contextmanager
    def undone(self) -> Iterator[None]:
        base = self.base
        try:
            yield
        finally:
            self.base = base
            self.restore()

    def restore(self) -> None:
        if self.base:
            self.base.restore()

    def keep(self) -> None:
        """What has been written stays until the enclosing `undone` ends."""
        self.base = self.base and self.base.again()

    def undo_late_writes(self, quiet_seconds: float) -> None:
        """A server's queue may write a while after its answer. Undo that too, until it has been quiet for so long."""
        began = quiet_since = time.monotonic()
        while self.base and time.monotonic() < min(quiet_since + quiet_seconds, began + _MOST_SECONDS):
            time.sleep(_LOOK_AGAIN_SECONDS)
            if self.base.differences():
                self.base.restore()
                quiet_since = time.monotonic()


def marks_as_rows(marks: frozenset[str]) -> list[Change]:
    """With no database to ask, each typed text that a page now shows stands for a new row."""
    return [Change("its page", (), None, {"text": mark}) for mark in sorted(marks)]
