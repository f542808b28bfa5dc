"""Keywords for the suite database. Values are bound parameters, and identifiers are quoted."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from robot.api import SkipExecution, logger

from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.database.sweep import Mark, note, sweep
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword

LOOK_AGAIN_SECONDS = 0.05
WITHIN = timedelta(seconds=5)


class DatabaseKeywords(Keywords):
    @property
    def _database(self) -> SuiteDatabase:
        if (database := self._parts.stage.database) is None:
            raise SkipExecution(
                "Skipped: this run has no suite database; set [database], and run 'featurecrawl db setup'."
            )
        return database

    @crawl_keyword("database")
    def query_database(self, sql: str, /, **values: Any) -> list[dict[str, Any]]:
        """Runs a query that only reads, and returns its rows. ``:name`` in it stands for the value of that name.

        Example:
        | ${rows}= | `Query Database` | SELECT title FROM orders WHERE id = :id | id=${17} |
        """
        return self._database.query(sql, values)

    @crawl_keyword("database")
    def execute_in_database(self, sql: str, /, **values: Any) -> int:
        """Runs a statement that writes, and returns how many rows it changed. An unmarked database is refused.

        Example:
        | `Execute In Database` | UPDATE orders SET state = :state WHERE id = :id | state=open | id=${17} |
        """
        return self._database.execute(sql, values)

    @crawl_keyword("database", "assertion")
    def database_value_should_be(
        self, expected: Any, sql: str, /, *, within: timedelta = WITHIN, **values: Any
    ) -> None:
        """Fails unless, ``within`` this time, the query gives one row whose first value reads ``expected``.

        Example:
        | `Database Value Should Be` | paid | SELECT state FROM orders WHERE id = :id | id=${17} |
        """

        def found() -> list[str]:
            return [str(next(iter(row.values()))) for row in self._database.query(sql, values)]

        if (got := _awaited(found, [str(expected)], within)) != [str(expected)]:
            held = f"'{got[0]}'" if len(got) == 1 else f"{len(got)} rows"
            raise AssertionError(f"The database holds {held}, not '{expected}'.")
        logger.info(f"The database holds '{expected}'.")

    @crawl_keyword("database", "assertion")
    def row_count_should_be(self, expected: int, table: str, /, *, within: timedelta = WITHIN, **columns: Any) -> None:
        """Fails unless ``table`` has this many rows with these column values, ``within`` this time.

        Example:
        | `Row Count Should Be` | 1 | orders | customer=Ada |
        """
        if (got := _awaited(lambda: len(self._database.select(table, columns)), expected, within)) != expected:
            raise AssertionError(f"The table '{table}' has {got} such rows, not {expected}.")
        logger.info(f"The table '{table}' has {expected} such rows.")

    @crawl_keyword("database")
    def note_table(self, table: str) -> Mark:
        """Notes a table's counter, or its keys, and returns a mark for `Sweep Table`.

        A journey with ``writes=True`` needs neither: its frame puts the database back.

        Example:
        | ${mark}= | `Note Table` | orders |
        """
        return note(self._database, table)

    @crawl_keyword("database")
    def sweep_table(self, mark: Any) -> int:
        """Removes the rows that came after `Note Table`, with those that depend on them. Returns how many.

        On a server that the run did not start others may be writing too, so nothing is removed.

        Example:
        | `Sweep Table` | ${mark} |
        """
        if not self._parts.stage.owns_server:
            self._parts.recorder.skipped(
                self._parts.site.base, "a table was not swept, as the run did not start this server"
            )
            return 0
        return sweep(self._database, mark)


def _awaited(read: Callable[[], Any], expected: Any, within: timedelta) -> Any:
    deadline = time.monotonic() + within.total_seconds()
    while (got := read()) != expected and time.monotonic() < deadline:
        time.sleep(LOOK_AGAIN_SECONDS)
    return got
