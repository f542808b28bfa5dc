"""MySQL fires no trigger for what a foreign key cascades to, so the parent's triggers note those rows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from FeatureCrawl.environment.database.engine import Table
from FeatureCrawl.environment.database.triggers.base import LOG, MOVED, OPEN, SEEN, Triggers
from FeatureCrawl.environment.database.triggers.mysql_cascades import Chain, Rules, cascades
from FeatureCrawl.environment.database.triggers.mysql_hold import UNDOING, unwrap, wrap

if TYPE_CHECKING:
    from FeatureCrawl.environment.database.engine_mysql import MySQL

_AT_ONCE = 1000


class MySQLTriggers(Triggers):
    engine: "MySQL"
    place = "BIGINT AUTO_INCREMENT PRIMARY KEY"
    value = "LONGTEXT CHARACTER SET utf8mb4"
    most_columns = 180  # A row of InnoDB has room for about 195 long texts.
    remedy = "grant the database user TRIGGER and, with a binary log, set log_bin_trust_function_creators = 1"

    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        chains, lost = cascades(self._rules())
        lost |= self._without_transactions()
        reached = {chain.end for chain in chains}
        followed = {
            table.name: (number, table)
            for number, table in tables.items()
            if table.name not in lost and (table.key or table.name not in reached) and len(table.columns) <= width
        }
        bodies: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
        for number, table in followed.values():
            bodies[table.name].update({f"AFTER {event}": body for event, body in self.after(number, table).items()})
        for chain in chains:
            if chain.end in followed:
                for moment, body in self._notes(*followed[chain.end], chain).items():
                    bodies[chain.top][moment] += f" {body}"
        orders = self._orders()
        statements = [
            statement
            for number, table in tables.items()
            for statement in self.for_each_row(number, table, bodies[table.name], orders[table.name])
        ]
        return statements, [number for number, _ in followed.values()]

    def drop(self) -> list[str]:
        sql = "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()"
        names = [name for (name,) in self.engine.run(sql).rows if name.startswith(f"{LOG}_")]
        return [f"DROP TRIGGER {self.engine.quote(name)}" for name in names]

    def prepare(self) -> list[str]:
        return [
            f"The triggers of '{table}' belong to another database user and cannot be held back, so its rows may not"
            " go back: put that user in the database's URL."
            for table in wrap(self.engine)
        ]

    def release(self) -> None:
        unwrap(self.engine)

    @contextmanager
    def held(self, tables: Collection[Table], *, keys_too: bool) -> Iterator[None]:
        self.engine.run(f"SET {UNDOING} = 1")
        try:
            yield
        finally:
            self.engine.run(f"SET {UNDOING} = NULL")

    def seal(self, batch: int) -> None:
        """One UPDATE of them all would wait for the entries of open transactions."""
        places = [str(place) for (place,) in self.engine.run(f"SELECT place FROM {LOG} WHERE batch = {OPEN}").rows]
        for start in range(0, len(places), _AT_ONCE):
            chosen = ", ".join(places[start : start + _AT_ONCE])
            self.engine.run(f"UPDATE {LOG} FORCE INDEX (PRIMARY) SET batch = {batch} WHERE place IN ({chosen})")

    def _rules(self) -> Rules:
        links = self.engine.named_keys()
        sql = """SELECT table_name, constraint_name, delete_rule, update_rule
                 FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()"""
        found = self.engine.run(sql).rows
        return {links[row[:2]]: {"DELETE": row[2], "UPDATE": row[3]} for row in found if row[:2] in links}

    def _without_transactions(self) -> set[str]:
        """A rollback would take such a table's entries out of the log, and leave its rows changed."""
        sql = """SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()
                 AND engine NOT IN (SELECT engine FROM information_schema.engines WHERE transactions = 'YES')"""
        return {name for (name,) in self.engine.run(sql).rows}

    def _orders(self) -> dict[str, dict[str, str]]:
        """Ours come first after a write, since the application's own may go on to change the same rows."""
        sql = """SELECT event_object_table, event_manipulation, trigger_name FROM information_schema.triggers
                 WHERE trigger_schema = DATABASE() AND action_timing = 'AFTER' ORDER BY action_order DESC"""
        orders: dict[str, dict[str, str]] = defaultdict(dict)
        for table, event, name in self.engine.run(sql).rows:
            orders[table][f"AFTER {event}"] = f"PRECEDES {self.engine.quote(name)}"
        return orders

    def _notes(self, number: int, table: Table, chain: Chain) -> dict[str, str]:
        """Moment → what the triggers at the chain's top log of the rows at its end."""
        seen = self._reached(number, table, chain, SEEN, "OLD")
        if chain.cause == "DELETE":
            return {"BEFORE DELETE": seen}
        notes = {"BEFORE UPDATE": seen}
        if not set(table.key).isdisjoint(chain.links[-1].columns):
            notes["BEFORE UPDATE"] += self._reached(number, table, chain, SEEN, "NEW")
            notes["AFTER UPDATE"] = self._reached(number, table, chain, MOVED, "NEW")
        targets = map(self.engine.quote, chain.links[0].targets)
        same = " AND ".join(f"CAST(OLD.{target} AS BINARY) <=> CAST(NEW.{target} AS BINARY)" for target in targets)
        return {moment: f"IF NOT ({same}) THEN {body} END IF;" for moment, body in notes.items()}

    def _reached(self, number: int, table: Table, chain: Chain, sign: int, top: str) -> str:
        quote, links = self.engine.quote, chain.links
        names = [top, *(f"t{place}" for place in range(len(links)))]
        sources = ", ".join(f"{quote(link.child)} AS {name}" for link, name in zip(links, names[1:], strict=True))
        joined = " AND ".join(
            f"{names[place + 1]}.{quote(column)} = {names[place]}.{quote(target)}"
            for place, link in enumerate(links)
            for column, target in zip(link.columns, link.targets, strict=True)
        )
        return self.note(number, table, sign, names[-1], f"{sources} WHERE {joined}")
