"""Reading and changing whole rows behind the door, with what depends on them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

from FeatureCrawl.config.stage import Database
from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Link, Row, Table, quote
from FeatureCrawl.environment.database.suite import insert_row, matching
from FeatureCrawl.model.database import MARKER, Params
from FeatureCrawl.model.errors import CrawlError, suggest

JOURNAL = "featurecrawl_journal"

Contents = dict[str, list[Row]]
Step = Callable[[], None]


class Rows:
    """The application's tables, for the length of one transaction."""

    def __init__(self, engine: Engine, settings: Database) -> None:
        self._engine, self._settings = engine, settings
        self.tables = {table.name: table for table in engine.tables() if table.name not in (MARKER, JOURNAL)}

    def table(self, name: str) -> Table:
        if name not in self.tables:
            raise CrawlError(f"The suite database has no table '{name}'; {suggest(name, self.tables)}")
        return self.tables[name]

    def column(self, dotted: str) -> tuple[str, str]:
        """Split `table.column`, and see that it exists."""
        name, _, column = dotted.rpartition(".")
        table = self.table(name or dotted)
        if column not in table.columns:
            raise CrawlError(f"'{dotted}' names no column of '{table.name}'; {suggest(column, table.columns)}")
        return table.name, column

    @cached_property
    def links(self) -> list[Link]:
        links = self._engine.foreign_keys()
        for parent, holders in self._settings.dependents.items():
            if len(key := self.table(parent).key) != 1:
                raise CrawlError(f"'{parent}' has no primary key of one column: take it out of database.dependents.")
            links += [Link(child, (column,), parent, key, False) for child, column in map(self.column, holders)]
        return links

    def read(self, name: str, where: Params | None = None, limit: int | None = None) -> list[Row]:
        columns = ", ".join(f"t.{quote(column)}{self._engine.as_stored}" for column in self.table(name).columns)
        condition, params = matching(where or {})
        sql = f"SELECT {columns} FROM {self._engine.table_name(name)} AS t WHERE {condition}"
        return self._engine.run(sql + (f" LIMIT {limit}" if limit else ""), params).rows

    def read_all(self, names: Iterable[str]) -> Contents:
        """Whole tables, unless they hold more than `database.max_rows`."""
        contents, room = {}, self._settings.max_rows
        for name in names:
            contents[name] = self.read(name, limit=room + 1)
            if (room := room - len(contents[name])) < 0:
                raise CrawlError(
                    f"The suite database holds more than {self._settings.max_rows:,} rows (reached in '{name}'):"
                    " seed fewer, or raise database.max_rows."
                )
        return contents

    def added(self, name: str, earlier: Iterable[Row], later: Iterable[Row]) -> list[Row]:
        """The rows of `later` whose key is not in `earlier`. Without a key, equal rows are counted."""
        table = self.table(name)
        unmatched, added = Counter(map(table.identify, earlier)), []
        for row in later:
            unmatched[key := table.identify(row)] -= 1
            if unmatched[key] < 0:
                added.append(row)
        return added

    def insert(self, name: str, row: Row) -> None:
        insert_row(self._engine, name, dict(zip(self.table(name).columns, row, strict=True)))

    def update(self, name: str, old: Row, new: Row) -> None:
        values = {column: b for column, a, b in zip(self.table(name).columns, old, new, strict=True) if a != b}
        changes = ", ".join(f"{quote(column)} = :v{place}" for place, column in enumerate(values))
        condition, params = self._only(name, old)
        params |= {f"v{place}": value for place, value in enumerate(values.values())}
        self._engine.run(f"UPDATE {self._engine.table_name(name)} AS t SET {changes} WHERE {condition}", params)

    def delete(self, name: str, row: Row) -> None:
        condition, params = self._only(name, row)
        self._engine.run(f"DELETE FROM {self._engine.table_name(name)} AS t WHERE {condition}", params)

    def referring(self, name: str, row: Row) -> list[tuple[Link, list[Row]]]:
        """The rows that name this one, for each link."""
        found = []
        for link in self.links:
            if link.parent == name and None not in (values := self.table(name).pick(row, link.targets)):
                found.append((link, self.read(link.child, dict(zip(link.columns, values, strict=True)))))
        return found

    def remove(self, doomed: Contents, older: Contents) -> int:
        """Delete rows with all that depends on them, but no row of `older`. Gives how many went."""
        spared = {
            name: set(map(self.table(name).identify, rows)) for name, rows in older.items() if name in self.tables
        }
        queue = [(name, row) for name, rows in doomed.items() for row in rows]
        seen = set(queue)
        for name, row in queue:
            for link, children in self.referring(name, row):
                fresh = [child for child in children if (link.child, child) not in seen]
                for child in fresh:
                    if self.table(link.child).identify(child) not in spared.get(link.child, ()):
                        seen.add((link.child, child))
                        queue.append((link.child, child))
                    elif link.enforced:
                        raise CrawlError(
                            f"An older row of '{link.child}' now refers to a row of '{name}' that must be removed:"
                            " undo that change, or rebuild the database with 'featurecrawl db setup'."
                        )
        self._engine.quieten()
        if error := self.attempt([partial(self.delete, name, row) for name, row in reversed(queue)]):
            raise error
        return len(queue)

    def attempt(self, steps: Sequence[Step]) -> DatabaseError | None:
        """Do the steps in an order that the constraints allow. Gives the error of one that no order allows."""
        while steps:
            failed: list[tuple[Step, DatabaseError]] = []
            for step in steps:
                try:
                    with self._engine.transaction():
                        step()
                except DatabaseError as error:
                    failed.append((step, error))
            if len(failed) == len(steps):
                return failed[0][1]
            steps = [step for step, _ in reversed(failed)]
        return None

    def _only(self, name: str, row: Row) -> tuple[str, dict[str, object]]:
        table, engine = self.table(name), self._engine
        if table.key:
            return matching(dict(zip(table.key, table.identify(row), strict=True)))
        condition, params = matching(dict(zip(table.columns, row, strict=True)), engine.as_stored)
        first = f"SELECT t.{engine.row_id} FROM {engine.table_name(name)} AS t WHERE {condition} LIMIT 1"
        return f"t.{engine.row_id} = ({first})", params
