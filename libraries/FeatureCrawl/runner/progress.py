"""Saying how far a run is, from its record."""

import math
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from FeatureCrawl.store.record import find_record

_PHASES = "SELECT phase, sum(state = 'ended'), count(*) FROM work GROUP BY phase ORDER BY min(rowid)"
_NOTICES = "SELECT key FROM entry WHERE kind = 'Notice'"
_ENOUGH_FOR_A_PACE = 5


class Progress:
    """The totals grow as the run finds work, so a time is given only once they have stopped growing."""

    def __init__(self, out: Path) -> None:
        self._out, self._began = out, time.time()
        self._noticed: set[str] = set()
        self._first_seen: dict[tuple[str, int], tuple[float, int]] = {}
        self._reached: dict[tuple[str, int], float] = {}

    def new_notices(self) -> list[str]:
        """Each is given once."""
        if not (path := find_record(self._out)) or path.stat().st_mtime < self._began:
            return []
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as record:
            found = [text for (text,) in record.execute(_NOTICES) if text not in self._noticed]
            self._noticed.update(found)
            return found
        return []

    def line(self, now: float) -> str:
        if not (path := find_record(self._out)):
            return ""
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as record:
            phases = record.execute(_PHASES).fetchall()
            (journeys,) = record.execute("SELECT count(*) FROM entry WHERE kind = 'Journey'").fetchone()
            (reads,) = record.execute("SELECT sum(sent) FROM reads").fetchone()
            parts = [f"{phase} {ended}/{planned}" for phase, ended, planned in phases]
            parts += [f"{count} {name}" for name, count in (("requests", reads), ("journeys", journeys)) if count]
            if phases and (seconds := self._seconds_left(now, *phases[-1])):
                parts.append(f"about {_rounded(seconds)} for the {phases[-1][2] - phases[-1][1]} known to be left")
            return f"Progress: {', '.join(parts) or 'logging in'}"
        return ""

    def _seconds_left(self, now: float, phase: str, ended: int, planned: int) -> float | None:
        """None until the total has stood while enough ended to show a pace, and while a piece outlasts the estimate."""
        then, ended_then = self._first_seen.setdefault((phase, planned), (now, ended))
        if ended - ended_then < max(_ENOUGH_FOR_A_PACE, planned // 10) or now == then:
            return None
        left = (planned - ended) * (now - then) / (ended - ended_then)
        return left if now - self._reached.setdefault((phase, ended), now) < left else None


def _rounded(seconds: float) -> str:
    return f"{math.ceil(seconds / 5) * 5} s" if seconds < 90 else f"{round(seconds / 60)} min"
