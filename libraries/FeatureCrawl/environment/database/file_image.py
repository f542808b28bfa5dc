"""Going back by SQLite's pages, for tables that only the application's own connections can write to.

An index with the application's collation or function would be corrupted by any stand-in for it.
"""

from pathlib import Path

from FeatureCrawl.environment.database.engine import Engine
from FeatureCrawl.environment.database.engine_sqlite import SQLite
from FeatureCrawl.environment.database.rows import Rows
from FeatureCrawl.environment.database.suite import SuiteDatabase


def image_of(engine: Engine, rows: Rows) -> bytes:
    """Empty if no table needs one."""
    if isinstance(engine, SQLite) and not all(table.writable for table in rows.tables.values()):
        return engine.image()
    return b""


def rewind(database: SuiteDatabase, image: bytes) -> None:
    with database.door() as engine:  # It checks the marker. Pages cannot be copied inside a transaction.
        assert isinstance(engine, SQLite)
    engine.rewind(image)


def save_image(database: SuiteDatabase, image: bytes) -> None:
    """Beside the database, where the next run finds it. An empty one removes what is there."""
    if not (path := _path(database)):
        return
    path.unlink(missing_ok=True)
    if image:
        draft = path.with_suffix(".draft")
        draft.write_bytes(image)
        draft.replace(path)


def saved_image(database: SuiteDatabase) -> bytes:
    path = _path(database)
    return path.read_bytes() if path and path.exists() else b""


def _path(database: SuiteDatabase) -> Path | None:
    path = database.location.path
    return path.with_name(f".{path.name}.before") if path else None
