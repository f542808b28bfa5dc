"""What the change log needs of a database's triggers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager

from FeatureCrawl.environment.database.engine import Engine, Table

LOG = "featurecrawl_log"
SAVED = "featurecrawl_triggers"
"""Holds the application's triggers as they were, while they are changed."""
OPEN = 2**31 - 1
"""The batch of an entry that no snapshot has seen yet."""
CAME, WENT = 1, -1
SEEN = 0
"""The row as it was just before a statement that might change it without firing a trigger."""
MOVED = 2
"""A row that such a statement may have given a new key."""


class Triggers(ABC):
    place: str
    """The type of a column that fills itself in the order of the entries."""
    value: str
    """The type of a column that holds any value in its stored form."""
    most_columns = 250
    log_options: tuple[str, ...] = ()
    """Statements that follow the making of the log."""
    remedy = "give the database user the right to make triggers"

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @abstractmethod
    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        """The statements that log tables of at most `width` columns, and the numbers of those they follow exactly."""

    @abstractmethod
    def drop(self) -> list[str]:
        """The statements that remove whichever of the triggers exist."""

    @abstractmethod
    def held(self, tables: Collection[Table], *, keys_too: bool) -> AbstractContextManager[None]:
        """Inside a transaction: keep the application's triggers from firing while rows of these tables go back."""

    def prepare(self) -> list[str]:
        """Make ready for `held`. Gives a sentence for each trigger that will fire all the same."""
        return []

    def release(self) -> None:  # noqa: B027
        """Undo `prepare`, however far it got."""

    def seal(self, batch: int) -> None:
        """Give the open entries that this transaction sees their batch."""
        self.engine.run(f"UPDATE {LOG} SET batch = :batch WHERE batch = {OPEN}", {"batch": batch})

    def note(self, number: int, table: Table, sign: int, row: str, source: str = "") -> str:
        """The statement that logs `row`: OLD, NEW, or a name in `source`."""
        places = ", ".join(f"v{place}" for place in range(len(table.columns)))
        values = f"{number}, {sign}, " + ", ".join(self.engine.stored(table, column, row) for column in table.columns)
        rows = f"SELECT {values} FROM {source}" if source else f"VALUES ({values})"
        return f"INSERT INTO {LOG} (source, sign, {places}) {rows};"

    def after(self, number: int, table: Table) -> dict[str, str]:
        """Event → what to log after it."""
        went, came = self.note(number, table, WENT, "OLD"), self.note(number, table, CAME, "NEW")
        return {"INSERT": came, "UPDATE": f"{went} {came}", "DELETE": went}

    def for_each_row(
        self, number: int, table: Table, bodies: Mapping[str, str], orders: Mapping[str, str]
    ) -> list[str]:
        """A trigger for each moment, such as `AFTER INSERT`, that has a body. `orders` place it among others."""
        return [
            f"CREATE TRIGGER {LOG}_{number}_{moment.lower().replace(' ', '_')} {moment}"
            f" ON {self.engine.table_name(table.name)} FOR EACH ROW {orders.get(moment, '')} BEGIN {body} END"
            for moment, body in bodies.items()
            if body
        ]
