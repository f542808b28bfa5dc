"""What the change log needs of a database's triggers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from FeatureCrawl.environment.database.engine import Engine, Table

LOG = "featurecrawl_log"
CAME, WENT = 1, -1
SEEN = 0
"""The row as it was just before a statement that might change it without firing a trigger."""


class Triggers(ABC):
    counter: str
    """The type of a primary key that counts up."""
    value: str
    """The type of a column that holds any value in its stored form."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @abstractmethod
    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        """The statements that log tables of at most `width` columns, and the numbers of those they follow exactly."""

    @abstractmethod
    def drop(self) -> list[str]:
        """The statements that remove whichever of the triggers exist."""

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

    def for_each_row(self, number: int, table: Table, bodies: Mapping[str, str]) -> list[str]:
        """A trigger for each moment, such as `AFTER INSERT`, that has a body."""
        return [
            f"CREATE TRIGGER {LOG}_{number}_{moment.lower().replace(' ', '_')} {moment}"
            f" ON {self.engine.table_name(table.name)} FOR EACH ROW BEGIN {body} END"
            for moment, body in bodies.items()
            if body
        ]
