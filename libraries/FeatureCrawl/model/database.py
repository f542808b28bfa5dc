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


class SuiteDatabase(Protocol):
    """SQL takes `:name` parameters."""

    location: Location
    url: str
    token: str

    def query(self, sql: str, params: Params | None = None) -> list[dict[str, Any]]: ...

    def select(self, table: str, where: Params | None = None) -> list[dict[str, Any]]: ...

    def execute(self, sql: str, params: Params | None = None) -> int: ...

    def insert(self, table: str, columns: Params) -> None: ...
