"""The queue in the run record. One worker leads: it plans, and fills the table. All take jobs."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.plan.jobs import Found, Job
from FeatureCrawl.store.record import Record
from FeatureCrawl.store.shared import SharedValues

PHASE = "walk"
LOOK_AGAIN_SECONDS = 0.02
LEADER_DIED = "The worker that plans the work died: see its *_stderr.out in pabot_results."


@dataclass
class Queue:
    """`private` is the run's private folder."""

    record: Record
    private: Path

    def __post_init__(self) -> None:
        self._jobs, self._found = SharedValues(self.private, Job), SharedValues(self.private, Found)
        self._states = SharedValues(self.private, int, "queue")

    def lead(self) -> bool:
        """True for the one worker that asks first."""
        return self._states.once(os.getpid, "leader") == os.getpid() and self._states.first("leading")

    @property
    def has_a_leader(self) -> bool:
        return self._states.has("leader")

    @property
    def is_closed(self) -> bool:
        return self._states.has("closed")

    def close(self) -> None:
        self._states.put(1, "closed")

    def publish(self, name: str, job: Job) -> None:
        number = self._states.get("published") or 0
        self._states.put(number + 1, "published")
        self._jobs.put(job, number)
        self.record.plan(PHASE, [(f"{PHASE} {name}", number)], job.persona, job.kind, job.rank)

    def note_as_done(self, name: str, job: Job) -> None:
        """An earlier run has done it."""
        self.record.plan(PHASE, [(f"{PHASE} {name}", None)], job.persona, job.kind, job.rank, done=True)

    def claim(self) -> tuple[str, Job] | None:
        if not (claimed := self.record.claim(PHASE)):
            return None
        job = self._jobs.get(claimed[1])
        assert job
        return claimed[0].removeprefix(f"{PHASE} "), job

    def finish(self, job: Job, found: Found) -> None:
        self._found.put(found, job)

    def result(self, job: Job) -> Found | None:
        return self._found.get(job)

    def is_lost(self, name: str) -> bool:
        """Whether it will give no result: its test has ended, or its worker has died."""
        state, worker = self.record.state_of(f"{PHASE} {name}")
        return state == "ended" or (state == "claimed" and not _lives(worker))

    def wait(self, stopped: Callable[[], bool]) -> bool:
        """A moment. Gives whether there may be more to do."""
        if self.is_closed or stopped():
            return False
        if not _lives(self._states.get("leader") or os.getpid()) and not self.is_closed:
            raise CrawlError(LEADER_DIED)
        time.sleep(LOOK_AGAIN_SECONDS)
        return True


def _lives(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
