"""MySQL cannot switch a trigger off. So for the length of a run, the application's are wrapped in a condition."""

import re
from typing import TYPE_CHECKING

from FeatureCrawl.environment.database.engine import DatabaseError
from FeatureCrawl.environment.database.triggers.base import LOG, SAVED

if TYPE_CHECKING:
    from FeatureCrawl.environment.database.engine_mysql import MySQL

UNDOING = "@featurecrawl_undoing"
_PARTS = re.compile(r"""`[^`]*` | "[^"]*" | '[^']*' | /\*.*?\*/ | (?P<each>\bFOR\s+EACH\s+ROW\b)""", re.X | re.S | re.I)


def wrap(engine: "MySQL") -> list[str]:
    """Gives the tables whose triggers this user could not make again, and so leaves alone."""
    sql = """SELECT trigger_name, event_object_table, definer FROM information_schema.triggers
             WHERE trigger_schema = DATABASE() ORDER BY event_object_table, action_order"""
    found = engine.run(sql).rows
    owners = {(table, definer) for _, table, definer in found}
    left = {table for table, definer in owners if not _may_define(engine, table, definer)}
    saved = [
        engine.run(f"SHOW CREATE TRIGGER {engine.quote(name)}").rows[0][:5]
        for name, table, _ in found
        if table not in left
    ]
    if saved:
        texts = ", ".join(f"v{place} {engine.long_text}" for place in range(5))
        engine.alter([f"CREATE TABLE {SAVED} (place INTEGER PRIMARY KEY, {texts})"])
        for place, row in enumerate(saved):
            values = {f"v{column}": value for column, value in enumerate(row)}
            engine.run(f"INSERT INTO {SAVED} VALUES ({place}, :v0, :v1, :v2, :v3, :v4)", values)
    for name, mode, statement, charset, collation in saved:
        _replace(engine, name, mode, _wrapped(statement), charset, collation)
    return sorted(left)


def unwrap(engine: "MySQL") -> None:
    sql = f"SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = '{SAVED}'"
    if engine.run(sql).rows:
        for _, *row in engine.run(f"SELECT * FROM {SAVED} ORDER BY place").rows:
            _replace(engine, *row)
        engine.alter([f"DROP TABLE {SAVED}"])


def _may_define(engine: "MySQL", table: str, definer: str) -> bool:
    account = "@".join(map(engine.quote, definer.rsplit("@", 1)))
    trial = f"CREATE DEFINER = {account} TRIGGER {LOG}_trial BEFORE DELETE ON {engine.quote(table)} FOR EACH ROW DO 0"
    try:
        engine.alter([trial])
    except DatabaseError:
        return False
    engine.alter([f"DROP TRIGGER {LOG}_trial"])
    return True


def _replace(engine: "MySQL", name: str, mode: str, statement: str, charset: str, collation: str) -> None:
    engine.alter([f"DROP TRIGGER IF EXISTS {engine.quote(name)}"])
    engine.alter_as(statement, mode, charset, collation)


def _wrapped(statement: str) -> str:
    start = next(part.end() for part in _PARTS.finditer(statement) if part["each"])
    return f"{statement[:start]} IF {UNDOING} IS NULL THEN {statement[start:]}\n; END IF"
