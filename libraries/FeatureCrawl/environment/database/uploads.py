"""Knowing beforehand whether a form's upload could cost a stored file that nothing puts back."""

import re
from collections.abc import Sequence

from FeatureCrawl.environment.database.engine import Row, Table
from FeatureCrawl.environment.database.rows import Rows
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.database import Change

_FILE_NAME = re.compile(
    r"\w\.(?:png|jpe?g|gif|webp|svg|tiff?|pdf|zip|gz|csv|txt|json|xml|docx?|xlsx?|od[ts]|mp[34])(?:$|\")", re.I
)
_FILE_COLUMN = re.compile(
    r"(?:^|_)(?:file|upload|attachment|avatar|image|photo|picture|logo)_?(?:name|path|key)?$", re.I
)


def tables_that_name_files(database: SuiteDatabase) -> list[str]:
    """By the first `database.max_rows` rows of each."""
    with database.door() as engine:
        rows = Rows(engine, database.settings)
        return [
            name
            for name, table in rows.tables.items()
            if _names_a_file(table, rows.read(name, limit=database.settings.max_rows))
        ]


def only_creates(changes: Sequence[Change]) -> bool:
    """A write that left every older row alone has no file to replace."""
    return bool(changes) and all(change.before is None for change in changes)


def _names_a_file(table: Table, rows: list[Row]) -> bool:
    for place, column in enumerate(table.columns):
        texts = (text for row in rows if isinstance(text := row[place], str) and text)
        if any(texts if _FILE_COLUMN.search(column) else map(_FILE_NAME.search, texts)):
            return True
    return False
