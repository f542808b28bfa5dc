"""Putting rows back, whatever the constraints and triggers make of it."""

import secrets
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from FeatureCrawl.environment.database.change_log import Difference
from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Row
from FeatureCrawl.environment.database.rows import Rows, Step
from FeatureCrawl.environment.database.triggers.base import Triggers
from FeatureCrawl.model.errors import CrawlError

_PASSES = 6


@dataclass(frozen=True)
class Undo:
    """`compare` says what differs now. The tables that are `left_out` keep their changes."""

    engine: Engine
    rows: Rows
    triggers: Triggers
    compare: Callable[[], dict[str, Difference]]
    left_out: Collection[str]

    def run(self) -> None:
        """Lifting foreign keys costs a check of whole tables, so it is the last resort."""
        self.engine.quieten()
        for keys_too in (False, True):
            try:
                with self.engine.transaction():
                    self._settle(keys_too=keys_too)
            except DatabaseError as error:
                if keys_too:
                    raise cannot_restore(error.cause) from None
            else:
                return

    def _settle(self, *, keys_too: bool) -> None:
        """A cascade can undo a step, so look again after each pass."""
        error, done = None, 0
        held: set[str] = set()
        refilled: set[str] = set()
        with ExitStack() as holding:
            while differences := self.compare():
                if done == _PASSES:
                    raise error or DatabaseError(f"'{next(iter(differences))}' keeps changing")
                if further := differences.keys() - held:
                    holding.enter_context(self.triggers.held(list(map(self.rows.table, further)), keys_too=keys_too))
                    held |= further
                refilled |= {name for name, change in differences.items() if change.missing}
                steps = [
                    step for name, difference in differences.items() for step in self._steps(name, difference, done)
                ]
                error = self.rows.attempt(steps)
                done += 1
        # TRUNCATE may have set a counter back. A user who may not set it could not have done that.
        self.rows.attempt([partial(self.engine.raise_counters, name) for name in refilled])

    def _steps(self, name: str, difference: Difference, done: int) -> list[Step]:
        """An altered row is updated. If passes are `done` and it still differs, it is deleted and added again."""
        rows, table, missing, extra = self.rows, self.rows.table(name), difference.missing, difference.extra
        wanted = {table.identify(row): row for row in missing}
        altered = {row: wanted[key] for row in extra if (key := table.identify(row)) in wanted}
        steps: list[Step] = [partial(self._delete, name, row) for row in extra if row not in altered]
        if done == 1:
            steps += [partial(self._step_aside, name, old, new) for old, new in altered.items()]
        if done < 3:
            steps += [partial(rows.update, name, old, new) for old, new in altered.items()]
            missing = rows.added(name, altered, missing)
        else:
            steps += [partial(rows.delete, name, old) for old in altered]
        return steps + [partial(rows.insert, name, row) for row in missing]

    def _delete(self, name: str, row: Row) -> None:
        """A row of a table that was left out cannot stay without the row that it names."""
        if self.left_out:
            for link, children in self.rows.referring(name, row, among=self.left_out):
                if children:
                    self.rows.remove({link.child: children}, lambda *_: False)
        self.rows.delete(name, row)

    def _step_aside(self, name: str, old: Row, new: Row) -> None:
        """Free the row's wrong values, as far as its columns allow: two rows may have swapped a unique one."""
        for place in (place for place in range(len(old)) if old[place] != new[place]):
            for spare in (str(secrets.randbelow(10**9)), None):
                if spare != old[place]:
                    self.rows.attempt([partial(self.rows.update, name, old, (*old[:place], spare, *old[place + 1 :]))])


def cannot_restore(cause: str) -> CrawlError:
    return CrawlError(f"The suite database cannot be put back ({cause}): rebuild it with 'featurecrawl db setup'.")
