"""A worker's place in the queue: it leads if it comes first, and takes the next job as each test ends."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.plan.jobs import Job
from FeatureCrawl.plan.leader import Leader, Outcome
from FeatureCrawl.plan.queue import Queue
from FeatureCrawl.store.shared import SharedValues, take_turn


class Stopped(Exception):
    """The run has been stopped."""


@dataclass
class Queued:
    """`leader` is None in a worker that follows. `when_cut` is given what is sure of a run that stops early."""

    queue: Queue
    leader: Leader | None
    outcomes: SharedValues[Outcome]
    stopped: Callable[[], bool]
    when_cut: Callable[[Outcome], None]
    _steps: Iterator[None] | None = None

    def next_job(self) -> tuple[str, Job] | None:
        """None once all is done, or the run has stopped."""
        while not self.stopped():
            self._lead()
            if claimed := self.queue.claim():
                return claimed
            if not self.queue.wait(self.stopped):
                break
        self.cut()
        return None

    def await_the_end(self) -> Outcome | None:
        """Take no job."""
        while not self.stopped():
            self._lead()
            if not self.queue.wait(self.stopped):
                break
        self.cut()
        return self.outcomes.get()

    def cut(self) -> None:
        leader, self.leader = self.leader, None
        if leader:
            with suppress(CrawlError, Stopped):
                leader.stop()
                self.when_cut(leader.outcome)
            self.queue.close()

    def _lead(self) -> None:
        if not self.leader:
            return
        self._steps = self._steps or self.leader.lead()
        try:
            with suppress(Stopped), take_turn(self.queue.private, alone=False):
                next(self._steps)
        except StopIteration:
            self.outcomes.put(self.leader.outcome)
            self.leader = None
            self.queue.close()
        except BaseException:
            self.cut()
            raise
