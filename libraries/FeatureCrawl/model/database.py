"""The marked suite database, as an adapter sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

MARKER = "featurecrawl_marker"

Params = Mapping[str, Any]


@dataclass(frozen=True)
class Location:
    """`name` is what the marker must hold, and `label` says where the database is without a password."""

    url: str = field(repr=False)
    name: str
    label: str
    path: Path | None = None

    @property
    def on_mysql(self) -> bool:
        return self.url.startswith(("mysql:", "mariadb:"))


@dataclass(frozen=True)
class Change:
    """One row that differs. `before` is None for a new row, and `after` for one that is gone.

    `key` is empty in a table without a primary key. Values are text or None, but in SQLite are as it holds them.
    """

    table: str
    key: tuple[Any, ...]
    before: Params | None
    after: Params | None

    @property
    def columns(self) -> list[str]:
        """Those whose value differs, in a row that stayed."""
        before, after = self.before, self.after
        return [name for name in before if before[name] != after[name]] if before and after else []


class SuiteDatabase(Protocol):
    """SQL takes `:name` parameters."""

    location: Location
    url: str
    token: str

    def query(self, sql: str, params: Params | None = None) -> list[dict[str, Any]]: ...

    def select(self, table: str, where: Params | None = None) -> list[dict[str, Any]]: ...

    def execute(self, sql: str, params: Params | None = None) -> int: ...

    def insert(self, table: str, columns: Params) -> None: ...
