"""Waiting for what a background job writes after the answer, at next to no cost where there is no such job."""

import time
from collections.abc import Callable

from FeatureCrawl.config.stage import Database
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.database import Change

_ACCEPTED = 202
_LOOK_AGAIN_SECONDS = 0.02
_GRACE_SECONDS = 0.1
"""For a job so quick that a browser took its write for the answer's own."""
_QUIET_SECONDS = 0.3
"""A job may write in several transactions."""
_TRIALS, _TRIAL_SECONDS = 3, 2.0
"""How often, and how long, an application that has never written late is given the chance to."""


class LateWrites:
    """It learns from each write whether, and how long, its route writes late."""

    def __init__(self, settings: Database) -> None:
        self._longest = settings.job_seconds
        self._has_jobs = settings.has_jobs
        self._trials = _TRIALS
        self._lags: dict[str, float] = {}
        self._in_time: set[str] = set()
        self._in_vain: set[str] = set()

    def wait(
        self,
        since: Snapshot,
        route: str,
        status: int,
        *,
        refused: bool = False,
        until: Callable[[list[Change]], bool] = bool,
    ) -> list[Change]:
        """What a request has changed since the snapshot. Call it when the answer is there.

        `route` is equal for requests that one handler takes. `refused`: the answer is a refusal or a complaint,
        whatever its status. `until` knows the awaited rows, where others come first, such as a row in a queue.
        """
        began, first = time.monotonic(), since.changes()
        is_late = status == _ACCEPTED or route in self._lags
        if until(first) and not is_late:
            self._in_time.add(route)
            return first
        patience = self._patience(route, status, refused=refused or status >= 400)
        while time.monotonic() < began + patience:
            time.sleep(_LOOK_AGAIN_SECONDS)
            if (now := since.changes()) != first and until(now):
                self._lags[route] = max(self._lags.get(route, 0), time.monotonic() - began)
                self._has_jobs = True
                return wait_for_quiet(since, _QUIET_SECONDS, self._longest)
        return since.changes() if patience else first

    def _patience(self, route: str, status: int, *, refused: bool) -> float:
        if route in self._lags:
            return min(2 * self._lags[route] + 0.5, self._longest)
        if refused:
            return 0
        is_first = route not in self._in_vain
        self._in_vain.add(route)
        trial = min(_TRIAL_SECONDS, self._longest)
        if status == _ACCEPTED:
            return self._longest if is_first else trial
        if is_first and route not in self._in_time and (self._has_jobs or self._trials):
            self._trials = max(self._trials - 1, 0)
            return self._longest if self._has_jobs else trial
        return _GRACE_SECONDS


def wait_for_quiet(since: Snapshot, quiet_seconds: float, most_seconds: float) -> list[Change]:
    """The changes, once they have stayed the same for so long."""
    began = changed = time.monotonic()
    changes = since.changes()
    while time.monotonic() < min(changed + quiet_seconds, began + most_seconds):
        time.sleep(max(_LOOK_AGAIN_SECONDS, quiet_seconds / 20))
        if (now := since.changes()) != changes:
            changes, changed = now, time.monotonic()
    return changes
