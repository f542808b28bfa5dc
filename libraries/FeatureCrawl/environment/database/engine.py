"""What the stage needs of a database driver."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from FeatureCrawl.model.database import Params
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact

Row = tuple[Any, ...]


class DatabaseError(CrawlError):
    """The database refused a statement. `cause` is its own words."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The suite database refused a statement ({cause}): mend the statement or the data.")
        self.cause = cause


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[Row]
    count: int


@dataclass(frozen=True)
class Table:
    """`columns` leaves out the generated ones. `key` is the primary key, and is empty if there is none."""

    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]

    def pick(self, row: Row, columns: tuple[str, ...]) -> Row:
        return tuple(row[self.columns.index(column)] for column in columns)

    def identify(self, row: Row) -> Row:
        return self.pick(row, self.key) if self.key else row


@dataclass(frozen=True)
class Link:
    """`columns` of `child` hold `targets` of `parent`. It is `enforced` if it is a foreign key."""

    child: str
    columns: tuple[str, ...]
    parent: str
    targets: tuple[str, ...]
    enforced: bool = True


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


@contextmanager
def translated(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise DatabaseError(redact(str(error)).strip().partition("\n")[0].rstrip(".")) from None


class Engine(ABC):
    """One connection in autocommit. Statements take `:name` parameters."""

    row_id: str
    """The hidden column that tells equal rows apart."""
    as_stored = ""
    """Follows a column to read it in a form that can be compared and written back exactly."""
    overriding = ""
    """Lets an INSERT set a column that the database would count itself."""

    @abstractmethod
    def run(self, sql: str, params: Params | None = None) -> Result: ...

    @abstractmethod
    def read(self, sql: str, params: Params | None = None) -> Result:
        """Run one statement, which cannot write."""

    @abstractmethod
    def run_script(self, script: str) -> None: ...

    @abstractmethod
    def transaction(self, *, steady: bool = False) -> AbstractContextManager[None]:
        """A transaction, or a savepoint inside one. A `steady` one does not see what others write meanwhile."""

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @abstractmethod
    def foreign_keys(self) -> list[Link]: ...

    @abstractmethod
    def close(self) -> None: ...

    def table_name(self, table: str) -> str:
        return quote(table)

    def for_columns(self, table: str, values: Params) -> Params:
        """The values as this table's columns take them."""
        return values

    def raise_counters(self, table: str) -> None:  # noqa: B027
        """Put the table's id counters above its rows."""

    def quieten(self) -> None:  # noqa: B027
        """For the rest of the transaction, hold back triggers and constraints as far as is allowed."""

    def claim(self, holder: str) -> str | None:
        """Lock the database against other machines until `close`. Gives who has it, if another does."""
        return None
