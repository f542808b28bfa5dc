"""SQLite fires no trigger for the row that REPLACE removes, so rows in a new row's way are noted beforehand."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import cast

from FeatureCrawl.environment.database.engine import Table, quote
from FeatureCrawl.environment.database.engine_sqlite import SQLite
from FeatureCrawl.environment.database.triggers.base import LOG, SEEN, Triggers

Unique = list[tuple[str, str]]
"""The columns of a unique index, each with its collation."""


class SQLiteTriggers(Triggers):
    place = "INTEGER PRIMARY KEY"
    value = ""

    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        statements, followed = [], []
        for number, table in tables.items():
            uniques = self._uniques(table)
            on_expression = any(not column for unique in uniques for column, _ in unique)
            has_no_key = not self._finds_by_key(table) if table.key else bool(uniques)
            if not (table.aliases or on_expression or has_no_key or len(table.columns) > width):
                statements += self._create(number, table, uniques)
                followed.append(number)
        return statements, followed

    def drop(self) -> list[str]:
        sql = f"SELECT name FROM sqlite_schema WHERE type = 'trigger' AND name GLOB '{LOG}_*'"
        return [f"DROP TRIGGER {quote(name)}" for (name,) in self.engine.run(sql).rows]

    @contextmanager
    def held(self, tables: Collection[Table], *, keys_too: bool) -> Iterator[None]:
        """They are dropped and made again before anyone can see it. Ours are too, to keep the order of firing."""
        sql = "SELECT name, lower(tbl_name), sql FROM sqlite_schema WHERE type = 'trigger' ORDER BY rowid"
        found = self.engine.run(sql).rows
        theirs = {name: table for name, table, _ in found if not name.startswith(f"{LOG}_")}
        watched = set(theirs.values())
        if watched.isdisjoint(table.name.lower() for table in tables):
            yield
            return
        for name in theirs:
            self.engine.run(f"DROP TRIGGER {quote(name)}")
        yield
        for name, table, statement in found:
            if table in watched:
                self.engine.run(f"DROP TRIGGER IF EXISTS {quote(name)}")
                self.engine.run(statement)

    def _finds_by_key(self, table: Table) -> bool:
        """Not if the key has a collation of the application's."""
        condition = " AND ".join(f"{quote(column)} = ''" for column in table.key)
        return cast(SQLite, self.engine).can_run(f"SELECT 1 FROM {quote(table.name)} WHERE {condition}")

    def _uniques(self, table: Table) -> list[Unique]:
        sql = """SELECT i.name, i.origin, c.name, c.coll FROM pragma_index_list(:table) i, pragma_index_xinfo(i.name) c
                 WHERE i."unique" AND c.key ORDER BY i.name, c.seqno"""
        found = self.engine.run(sql, {"table": table.name}).rows
        uniques: list[Unique] = [[(row[2], row[3]) for row in group] for _, group in groupby(found, lambda row: row[0])]
        if table.key and all(row[1] != "pk" for row in found):
            uniques.append([(table.key[0], "BINARY")])
        return uniques

    def _create(self, number: int, table: Table, uniques: list[Unique]) -> list[str]:
        def in_the_way(unique: Unique, also: str) -> str:
            same = " AND ".join(f"t.{quote(one)} = NEW.{quote(one)} COLLATE {quote(order)}" for one, order in unique)
            return self.note(number, table, SEEN, "t", f"{quote(table.name)} AS t WHERE {same}{also}")

        itself = " AND ".join(f"t.{quote(column)} IS OLD.{quote(column)}" for column in table.key)
        bodies = {f"AFTER {event}": body for event, body in self.after(number, table).items()}
        bodies["BEFORE INSERT"] = " ".join(in_the_way(unique, "") for unique in uniques)
        bodies["BEFORE UPDATE"] = " ".join(in_the_way(unique, f" AND NOT ({itself})") for unique in uniques)
        return self.for_each_row(number, table, bodies, {})
