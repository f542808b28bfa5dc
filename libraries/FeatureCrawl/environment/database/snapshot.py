"""A moment in the suite database, to compare with and to go back to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from FeatureCrawl.environment.database.change_log import Difference, followed_tables, read_log, seal
from FeatureCrawl.environment.database.engine import Engine, Row, Table
from FeatureCrawl.environment.database.file_image import image_of, rewind
from FeatureCrawl.environment.database.rows import Contents, Rows
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.database.triggers import triggers_for
from FeatureCrawl.environment.database.triggers.base import OPEN
from FeatureCrawl.environment.database.undo import Undo
from FeatureCrawl.model.database import Change


@dataclass
class Snapshot:
    """A `batch` of the change log for the tables that it has `followed`, and the `contents` of the others.

    Snapshots nest: restoring a later one keeps what was written before it. Restoring an earlier one ends the later.
    A change to an `unwatched` column is undone but not reported.
    """

    database: SuiteDatabase
    rows: Rows = field(repr=False)
    contents: Contents = field(repr=False)
    followed: dict[int, str]
    batch: int = 0
    views: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict, repr=False)
    image: bytes = field(default=b"", repr=False)
    unwatched: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def take(cls, database: SuiteDatabase, leave_out: Iterable[str] = ()) -> Self:
        """Of all but `leave_out`, whose entries are tables or `table.column`. `database.max_rows` limits the copy."""
        with database.door(steady=True) as engine:
            engine.must_see_every_row()
            rows = Rows(engine, database.settings)
            followed = followed_tables(engine, rows)
            copied: Contents = {name: [] for name in rows.tables if name not in followed.values()}
            return cls(database, rows, copied, followed).without(leave_out)._now(engine)

    def again(self) -> Self:
        """A snapshot of the same tables as they are now. It spares reading the schema."""
        with self.database.door(steady=True) as engine:
            return self._now(engine)

    def without(self, leave_out: Iterable[str]) -> Self:
        named = {entry: self.rows.named(entry) for entry in leave_out}
        gone = {name for names in named.values() for name in names}
        return replace(
            self,
            contents={name: held for name, held in self.contents.items() if name not in gone},
            followed={number: name for number, name in self.followed.items() if name not in gone},
            unwatched=self.unwatched | {self.rows.column(entry) for entry, names in named.items() if not names},
        )

    def changes(self) -> list[Change]:
        """The rows that differ now."""
        found = [
            change
            for name, difference in sorted(self.differences().items())
            if not self.rows.table(name).derived
            for change in self._as_changes(self.rows.table(name), difference)
        ]
        return sorted(found, key=lambda change: (change.table, str(change.key)))

    def changed(self) -> list[str]:
        """The tables that differ now."""
        return sorted({change.table for change in self.changes()})

    def differences(self) -> dict[str, Difference]:
        with self.database.door(steady=True, reading=True) as engine:
            return self._compare(engine, OPEN)

    def restore(self) -> None:
        """Put every row back, in one transaction, and then the stored files. Id counters stay where they are."""
        if self.image and not all(self.rows.table(name).writable for name in self.differences()):
            self._rewind()
        else:
            self._undo()
        self.database.files.put_back(self.files)

    def is_index(self, name: str) -> bool:
        """Whether the table holds a part of one of SQLite's virtual tables."""
        return bool(self.database.location.path and self.rows.table(name).aliases)

    @property
    def _left_out(self) -> set[str]:
        return self.rows.tables.keys() - self.contents.keys() - set(self.followed.values())

    def _now(self, engine: Engine) -> Self:
        return replace(
            self,
            batch=self._seal(engine),
            contents=self.rows.read_all(self.contents),
            views=engine.view_digests(),
            files=self.database.files.keep(),
            image=image_of(engine, self.rows),
        )

    def _seal(self, engine: Engine) -> int:
        return seal(self.database, engine) if self.followed else 0

    def _undo(self) -> None:
        batch = self.batch

        def compare() -> dict[str, Difference]:
            nonlocal batch
            batch = self._seal(engine)
            return self._compare(engine, batch)

        with self.database.door() as engine:
            Undo(engine, self.rows, triggers_for(self.database.location, engine), compare, self._left_out).run()
            engine.refresh_views(self.views)
        self.batch = batch  # What lies before it cancels out, and need not be read again.

    def _rewind(self) -> None:
        """The tables that were left out go back with the file's pages, and so are written again."""
        with self.database.door(steady=True):
            kept = self.rows.read_all(name for name in self._left_out if self.rows.table(name).writable)
        rewind(self.database, self.image)
        Snapshot(self.database, self.rows, kept, {})._undo()
        with self.database.door() as engine:
            self.batch = self._seal(engine)

    def _compare(self, engine: Engine, until: int) -> dict[str, Difference]:
        found = read_log(engine, self.rows, self.followed, self.batch, until) if self.followed else {}
        for name, then in self.contents.items():
            found[name] = Difference.between(Counter(then), Counter(self.rows.read(name)))
        return {name: difference for name, difference in found.items() if difference}

    def _as_changes(self, table: Table, difference: Difference) -> list[Change]:
        watched = tuple(column for column in table.columns if (table.name, column) not in self.unwatched)
        then, now = ([tuple(map(_printable, row)) for row in rows] for rows in (difference.missing, difference.extra))

        def named(row: Row | None) -> dict[str, object] | None:
            return None if row is None else dict(zip(watched, table.pick(row, watched), strict=True))

        if not table.key:
            net = Difference.between(*(Counter(table.pick(row, watched) for row in rows) for rows in (then, now)))
            gone = [Change(table.name, (), dict(zip(watched, row, strict=True)), None) for row in net.missing]
            return gone + [Change(table.name, (), None, dict(zip(watched, row, strict=True))) for row in net.extra]
        before, after = ({table.identify(row): row for row in rows} for rows in (then, now))
        changes = (Change(table.name, key, named(before.get(key)), named(after.get(key))) for key in before | after)
        return [change for change in changes if change.before != change.after]


def names_of(changes: Iterable[Change]) -> list[str]:
    """As `leave_out` takes them: a table in which rows came or went, and otherwise its changed columns."""
    changes = list(changes)
    whole = {change.table for change in changes if not change.columns}
    parts = {f"{change.table}.{name}" for change in changes if change.table not in whole for name in change.columns}
    return sorted(whole | parts)


def _printable(value: Any) -> Any:
    """SQLite may hold text that is not UTF-8."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return value
