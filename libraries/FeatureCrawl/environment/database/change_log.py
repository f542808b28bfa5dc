"""The change log: triggers note each row that comes or goes, so seeing a write costs only what it touched.

It exists while a run that started the server is in the database. A table that it does not follow is copied.
Transactions commit in another order than they write, so a moment is not a place in the log: taking a snapshot
seals the entries that are committed by then as one batch.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Row, Table
from FeatureCrawl.environment.database.rows import FOLLOWED, Rows
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.database.triggers import triggers_for
from FeatureCrawl.environment.database.triggers.base import CAME, LOG, MOVED, OPEN, SEEN, WENT


@dataclass(frozen=True)
class Difference:
    """How a table differs from what it was."""

    missing: list[Row]
    extra: list[Row]

    @classmethod
    def between(cls, then: Counter[Row], now: Counter[Row]) -> "Difference":
        return cls(list((then - now).elements()), list((now - then).elements()))

    def __bool__(self) -> bool:
        return bool(self.missing or self.extra)


def start_log(database: SuiteDatabase) -> list[str]:
    """Gives what the user should know. Where no triggers can be made there is no log, and every table is copied."""
    try:
        with database.door() as engine:
            triggers = triggers_for(database.location, engine)
            tables = dict(enumerate(Rows(engine, database.settings).tables.values(), 1))
            widths = [len(table.columns) for table in tables.values()]
            width = max((width for width in widths if width <= triggers.most_columns), default=1)
            values = ", ".join(f"v{place} {triggers.value}" for place in range(width))
            notices = triggers.prepare()
            statements, followed = triggers.create(tables, width)
            engine.alter(
                [
                    f"CREATE TABLE {LOG} (place {triggers.place}, batch INTEGER DEFAULT {OPEN},"
                    f" source INTEGER, sign INTEGER, {values})",
                    f"CREATE INDEX {LOG}_batch ON {LOG} (batch)",
                    *triggers.log_options,
                    *statements,
                    f"CREATE TABLE {FOLLOWED} (source INTEGER PRIMARY KEY, name {engine.long_text})",
                ]
            )
            for number in followed:
                engine.run(
                    f"INSERT INTO {FOLLOWED} VALUES (:number, :name)", {"number": number, "name": tables[number].name}
                )
            return notices
    except DatabaseError as error:
        end_log(database)
        with database.door() as engine:
            remedy = triggers_for(database.location, engine).remedy
        return [
            f"This run keeps no change log ({error.cause}). It copies every table, which is slow, and cannot put a"
            f" row back against a trigger of the application's: {remedy}."
        ]


def stop_log(database: SuiteDatabase) -> None:
    """Drop the triggers. That waits for the transactions which have written, so the log is whole afterwards."""
    with database.door() as engine:
        triggers = triggers_for(database.location, engine)
        engine.alter(triggers.drop())
        triggers.release()


def end_log(database: SuiteDatabase) -> None:
    stop_log(database)
    with database.door() as engine:
        engine.alter([f"DROP TABLE IF EXISTS {FOLLOWED}", f"DROP TABLE IF EXISTS {LOG}"])


def followed_tables(engine: Engine, rows: Rows) -> dict[int, str]:
    """The tables that the log follows, by their number in it."""
    found = engine.run(f"SELECT source, name FROM {FOLLOWED}").rows if FOLLOWED in rows.ours else []
    return {number: name for number, name in found if name in rows.tables}


def seal(database: SuiteDatabase, engine: Engine) -> int:
    """Gives the last batch, up to which the log holds all that is committed now."""
    sql = f"SELECT max(batch) FROM {LOG} WHERE batch < {OPEN}"
    batch = int(engine.run(sql).rows[0][0] or 0) + 1
    triggers_for(database.location, engine).seal(batch)
    return int(engine.run(sql).rows[0][0] or 0)


def read_log(engine: Engine, rows: Rows, followed: dict[int, str], since: int, until: int) -> dict[str, Difference]:
    """How these tables were changed by the batches after one, up to another."""
    entries: dict[str, list[tuple[int, Row]]] = defaultdict(list)
    sql = f"SELECT * FROM {LOG} WHERE batch > :since AND batch <= :until ORDER BY place"
    for _, _, source, sign, *values in engine.run(sql, {"since": since, "until": until}).rows:
        if name := followed.get(source):
            entries[name].append((sign, tuple(values[: len(rows.table(name).columns)])))
    return {name: _net(rows, rows.table(name), held) for name, held in entries.items()}


def _net(rows: Rows, table: Table, entries: list[tuple[int, Row]]) -> Difference:
    """Rows that came and went cancel out, in any order. From where a row was SEEN or MOVED, the table is asked."""
    held: dict[int, Counter[Row]] = {CAME: Counter(), WENT: Counter()}
    seen: set[Row] = set()
    for sign, row in entries:
        if (key := table.identify(row)) in seen:
            continue
        if sign != MOVED:
            held[CAME if sign == CAME else WENT][row] += 1
        if sign in (SEEN, MOVED):
            seen.add(key)
            now = rows.read(table.name, dict(zip(table.key, key, strict=True)))
            held[CAME].update(found for found in now if table.identify(found) == key)
    return Difference.between(held[WENT], held[CAME])
