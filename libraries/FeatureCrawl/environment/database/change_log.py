"""The change log: triggers note each row that comes or goes, so seeing a write costs only what it touched.

It exists while a run that started the server is in the database. A table that it does not follow is copied.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Row, Table
from FeatureCrawl.environment.database.rows import FOLLOWED, Rows
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.database.triggers import triggers_for
from FeatureCrawl.environment.database.triggers.base import CAME, LOG, SEEN, WENT

_MOST_COLUMNS = 250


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


def start_log(database: SuiteDatabase) -> None:
    """Where the database user may not make triggers there is no log, and every table is copied."""
    try:
        with database.door() as engine:
            triggers = triggers_for(database.location, engine)
            tables = dict(enumerate(Rows(engine, database.settings).tables.values(), 1))
            width = min(max((len(table.columns) for table in tables.values()), default=1), _MOST_COLUMNS)
            values = ", ".join(f"v{place} {triggers.value}" for place in range(width))
            statements, followed = triggers.create(tables, width)
            engine.alter(
                [
                    f"CREATE TABLE {LOG} (place {triggers.counter}, source INTEGER, sign INTEGER, {values})",
                    *statements,
                    f"CREATE TABLE {FOLLOWED} (source INTEGER PRIMARY KEY, name {engine.long_text})",
                ]
            )
            for number in followed:
                engine.run(
                    f"INSERT INTO {FOLLOWED} VALUES (:number, :name)", {"number": number, "name": tables[number].name}
                )
    except DatabaseError:
        end_log(database)


def end_log(database: SuiteDatabase) -> None:
    with database.door() as engine:
        triggers = triggers_for(database.location, engine).drop()
        engine.alter([f"DROP TABLE IF EXISTS {FOLLOWED}", *triggers, f"DROP TABLE IF EXISTS {LOG}"])


def followed_tables(engine: Engine, rows: Rows) -> dict[int, str]:
    """The tables that the log follows, by their number in it."""
    found = engine.run(f"SELECT source, name FROM {FOLLOWED}").rows if FOLLOWED in rows.ours else []
    return {number: name for number, name in found if name in rows.tables}


def last_place(engine: Engine) -> int:
    return int(engine.run(f"SELECT max(place) FROM {LOG}").rows[0][0] or 0)


def read_log(engine: Engine, rows: Rows, followed: dict[int, str], since: int) -> tuple[dict[str, Difference], int]:
    """How these tables differ from what they were at a place in the log, and the place that it has reached."""
    entries: dict[str, list[tuple[int, Row]]] = defaultdict(list)
    place = since
    for entry in engine.run(f"SELECT * FROM {LOG} WHERE place > :since ORDER BY place", {"since": since}).rows:
        place, source, sign, *values = entry
        if name := followed.get(source):
            entries[name].append((sign, tuple(values[: len(rows.table(name).columns)])))
    return {name: _net(rows, rows.table(name), held) for name, held in entries.items()}, place


def _net(rows: Rows, table: Table, entries: list[tuple[int, Row]]) -> Difference:
    """Rows that came and went cancel out, in any order. From where a row was SEEN, the table itself is asked."""
    held: dict[int, Counter[Row]] = {CAME: Counter(), WENT: Counter()}
    seen: set[Row] = set()
    for sign, row in entries:
        if (key := table.identify(row)) in seen:
            continue
        held[sign or WENT][row] += 1
        if sign == SEEN:
            seen.add(key)
            now = rows.read(table.name, dict(zip(table.key, key, strict=True)))
            held[CAME].update(one for one in now if table.identify(one) == key)
    return Difference.between(held[WENT], held[CAME])
