"""What the stage needs of a database driver."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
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
    """`columns` leaves out the generated ones. `key` is the primary key, and is empty if there is none.

    `aliases` are other names that stand for it, such as its partitions'. A `derived` one is an index of others.
    A write to one that is not `writable` needs code that only the application has, such as a collation.
    """

    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]
    types: dict[str, str] = field(default_factory=dict, compare=False)
    aliases: tuple[str, ...] = ()
    derived: bool = False
    writable: bool = True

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

    no_values = "DEFAULT VALUES"
    """Ends an INSERT that names no column."""
    long_text = "TEXT"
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
    def transaction(self, *, steady: bool = False, reading: bool = False) -> AbstractContextManager[None]:
        """A transaction, or a savepoint inside one. A `steady` one does not see what others write meanwhile.

        One that is only `reading` takes no lock that could fail another's write.
        """

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @abstractmethod
    def foreign_keys(self) -> list[Link]: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def just_one(self, table: Table, condition: str) -> str:
        """What follows WHERE, to change only one of the equal rows that meet the condition."""

    @abstractmethod
    def digest(self, table: Table) -> str:
        """A text that is equal for equal rows, in any order."""

    def alter(self, statements: Iterable[str]) -> None:
        """Change the schema. MySQL commits the open transaction when it does."""
        with self.transaction():
            for statement in statements:
                self.run_script(statement)

    def quote(self, identifier: str) -> str:
        return quote(identifier)

    def table_name(self, table: str) -> str:
        return self.quote(table)

    def own_rows(self, table: Table) -> str:
        """The table in a FROM, without the tables that inherit from it."""
        return self.table_name(table.name)

    def stored(self, table: Table, column: str, row: str) -> str:
        """SQL for a column of `row`, in a form that can be compared and written back exactly."""
        return f"{row}.{self.quote(column)}"

    def revived(self, table: Table, column: str, parameter: str, value: Any) -> str:
        """SQL that turns the stored form `value`, which the parameter holds, back into the column's own."""
        return parameter

    def is_stored_as(self, table: Table, column: str, parameter: str, value: Any) -> str:
        """SQL that tests for exactly this stored form: another case or spacing is not equal."""
        return f"{self.stored(table, column, self.table_name(table.name))} = {parameter}"

    def stand_ins(self) -> list[Table]:
        """Data outside any table, each kind shaped as one. `replace` writes their rows."""
        return []

    def replace(self, table: Table, old: Row | None, new: Row | None) -> None:
        raise NotImplementedError

    def obstacles(self, tables: Iterable[Table]) -> list[str]:
        """A sentence for each reason why rows of these tables could not be put back."""
        return []

    def must_see_every_row(self) -> None:  # noqa: B027
        """Refuse to go on if the database hides rows from this user."""

    def view_digests(self) -> dict[str, str]:
        """Each materialized view, with a digest of its rows."""
        return {}

    def refresh_views(self, digests: dict[str, str]) -> None:  # noqa: B027
        """Refresh the materialized views that no longer have these digests."""

    def for_columns(self, table: str, values: Params) -> Params:
        """The values as this table's columns take them."""
        return values

    def raise_counters(self, table: str) -> None:  # noqa: B027
        """Put the table's id counters above its rows."""

    def counters(self) -> dict[str, int]:
        """The next value of each counter that the application could set back."""
        return {}

    def keep_counters(self, earlier: dict[str, int]) -> None:  # noqa: B027
        """Raise those that are lower than they were."""

    def quieten(self) -> None:  # noqa: B027
        """For the rest of the transaction, hold back triggers and constraints as far as is allowed."""

    def claim(self, holder: str) -> str | None:
        """Lock the database against other machines until `close`. Gives who has it, if another does."""
        return None
