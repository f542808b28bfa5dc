"""Reading and changing whole rows behind the door, with what depends on them."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property, partial

from FeatureCrawl.config.stage import Database
from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Link, Row, Table
from FeatureCrawl.environment.database.triggers.base import LOG, SAVED
from FeatureCrawl.model.database import MARKER, Params
from FeatureCrawl.model.errors import CrawlError, suggest

JOURNAL = "featurecrawl_journal"
FOLLOWED = "featurecrawl_followed"

Contents = dict[str, list[Row]]
Step = Callable[[], None]


class Rows:
    """The application's tables, as they were shaped when it was made. Use it only behind the door."""

    def __init__(self, engine: Engine, settings: Database) -> None:
        self._engine, self._settings = engine, settings
        self.stand_ins = engine.stand_ins()
        found = engine.tables() + self.stand_ins
        self.ours = {table.name for table in found} & {MARKER, JOURNAL, LOG, FOLLOWED, SAVED}
        self.tables = {table.name: table for table in found if table.name not in self.ours}

    def named(self, name: str) -> list[str]:
        """The tables that a name in the config stands for."""
        return [table.name for table in self.tables.values() if name == table.name or name in table.aliases]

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
        table, engine = self.table(name), self._engine
        columns = ", ".join(engine.stored(table, column, engine.table_name(name)) for column in table.columns)
        condition, params = self._matching(table, where or {})
        sql = f"SELECT {columns} FROM {engine.own_rows(table)} WHERE {condition}"
        return engine.run(sql + (f" LIMIT {limit}" if limit else ""), params).rows

    def digests(self) -> dict[str, str]:
        return {name: self._engine.digest(table) for name, table in self.tables.items()}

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

    def among(self, contents: Contents) -> Callable[[str, Row], bool]:
        """A test of whether a table's row has its key in `contents`."""
        keys = {
            name: set(map(self.table(name).identify, held)) for name, held in contents.items() if name in self.tables
        }
        return lambda name, row: self.table(name).identify(row) in keys.get(name, ())

    def insert(self, name: str, row: Row) -> None:
        table, engine = self.table(name), self._engine
        if table in self.stand_ins:
            engine.replace(table, None, row)
            return
        columns = ", ".join(map(engine.quote, table.columns))
        values = ", ".join(self._revived(table, row, place) for place in range(len(row)))
        params = {f"v{place}": value for place, value in enumerate(row)}
        engine.run(f"INSERT INTO {engine.table_name(name)} ({columns}) {engine.overriding} VALUES ({values})", params)

    def update(self, name: str, old: Row, new: Row) -> None:
        table, engine = self.table(name), self._engine
        if table in self.stand_ins:
            engine.replace(table, old, new)
            return
        differing = {place: column for place, column in enumerate(table.columns) if old[place] != new[place]}
        changes = ", ".join(
            f"{engine.quote(column)} = {self._revived(table, new, place)}" for place, column in differing.items()
        )
        condition, params = self._only(table, old)
        params |= {f"v{place}": new[place] for place in differing}
        engine.run(f"UPDATE {engine.own_rows(table)} SET {changes} WHERE {condition}", params)

    def delete(self, name: str, row: Row) -> None:
        table, engine = self.table(name), self._engine
        if table in self.stand_ins:
            engine.replace(table, row, None)
            return
        condition, params = self._only(table, row)
        engine.run(f"DELETE FROM {engine.own_rows(table)} WHERE {condition}", params)

    def holding(self, text: str) -> Contents:
        """The rows of all tables in which a value is this text, in any case."""
        found, engine = {}, self._engine
        for name, table in self.tables.items():
            values = [engine.stored(table, column, engine.table_name(name)) for column in table.columns]
            sql = f"SELECT {', '.join(values)} FROM {engine.own_rows(table)} WHERE lower(:text) IN "
            if rows := engine.run(sql + f"({', '.join(f'lower({value})' for value in values)})", {"text": text}).rows:
                found[name] = rows
        return found

    def referring(self, name: str, row: Row, among: Container[str]) -> list[tuple[Link, list[Row]]]:
        """The rows of these tables that name this one, for each link."""
        found = []
        for link in (link for link in self.links if link.child in among):
            if link.parent == name and None not in (values := self.table(name).pick(row, link.targets)):
                found.append((link, self.read(link.child, dict(zip(link.columns, values, strict=True)))))
        return found

    def remove(self, doomed: Contents, is_older: Callable[[str, Row], bool]) -> int:
        """Delete rows with all that depends on them, but no older row. Gives how many went."""
        queue = [(name, row) for name, rows in doomed.items() for row in rows]
        seen = set(queue)
        for name, row in queue:
            for link, children in self.referring(name, row, self.tables):
                fresh = [child for child in children if (link.child, child) not in seen]
                for child in fresh:
                    if not is_older(link.child, child):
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

    def _revived(self, table: Table, row: Row, place: int) -> str:
        return self._engine.revived(table, table.columns[place], f":v{place}", row[place])

    def _only(self, table: Table, row: Row) -> tuple[str, dict[str, object]]:
        if table.key:
            return self._matching(table, dict(zip(table.key, table.identify(row), strict=True)))
        condition, params = self._matching(table, dict(zip(table.columns, row, strict=True)), as_stored=True)
        return self._engine.just_one(table, condition), params

    def _matching(self, table: Table, values: Params, *, as_stored: bool = False) -> tuple[str, dict[str, object]]:
        """Compared `as_stored`, no index helps, but every type can be compared."""
        engine, name, tests = self._engine, self._engine.table_name(table.name), []
        for place, (column, value) in enumerate(values.items()):
            wanted = f":w{place}"
            if value is None:
                tests.append(f"{name}.{engine.quote(column)} IS NULL")
            elif as_stored:
                tests.append(engine.is_stored_as(table, column, wanted, value))
            else:
                tests.append(f"{name}.{engine.quote(column)} = {engine.revived(table, column, wanted, value)}")
        return " AND ".join(tests) or "1 = 1", {f"w{place}": value for place, value in enumerate(values.values())}
