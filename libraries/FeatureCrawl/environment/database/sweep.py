"""Removing the rows that were added to a table since it was noted."""

from dataclasses import dataclass, field

from FeatureCrawl.environment.database.rows import Contents, Rows
from FeatureCrawl.environment.database.suite import SuiteDatabase


@dataclass(frozen=True)
class Mark:
    """What a table, and each table that depends on it, held. Keys are compared, so they need not count up."""

    table: str
    older: Contents = field(repr=False)


def note(database: SuiteDatabase, table: str) -> Mark:
    with database.door(steady=True) as engine:
        rows = Rows(engine, database.settings)
        names = [table]
        for name in names:
            names += {link.child for link in rows.links if link.parent == name} - set(names)
        return Mark(table, rows.read_all(names))


def sweep(database: SuiteDatabase, mark: Mark) -> int:
    """Remove the table's new rows with their dependents, and give how many of the table's there were."""
    with database.door() as engine:
        rows = Rows(engine, database.settings)
        added = rows.added(mark.table, mark.older[mark.table], rows.read(mark.table))
        rows.remove({mark.table: added}, rows.among(mark.older))
        return len(added)
