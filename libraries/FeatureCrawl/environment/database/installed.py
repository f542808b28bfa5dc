"""A run's stay in the suite database: moving the cast in, and seeing what became of the rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.change_log import start_log
from FeatureCrawl.environment.database.clean_up import clean_up
from FeatureCrawl.environment.database.engine import Row, Table
from FeatureCrawl.environment.database.file_image import image_of, save_image
from FeatureCrawl.environment.database.journal import Journal
from FeatureCrawl.environment.database.late_writes import wait_for_quiet
from FeatureCrawl.environment.database.rows import Contents, Rows
from FeatureCrawl.environment.database.snapshot import Snapshot, names_of
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.entries import ChangedByLooking, Entry, Finding, Skipped, Unchecked
from FeatureCrawl.model.errors import quoted

_SETTING = "database.expected_changes"


@dataclass(frozen=True)
class InstalledRows:
    """`alone`: no one else writes, so all is put back. `notices` say where that may fail."""

    before: Snapshot
    with_cast: Snapshot
    cast: Contents
    alone: bool
    notices: list[str]

    @classmethod
    @contextmanager
    def begin(cls, database: SuiteDatabase, cast: Cast, *, alone: bool) -> Iterator[Self]:
        """If the block fails, nothing stays."""
        database.files.check(database.location.path)
        with database.door() as engine:
            engine.must_see_every_row()
            rows = Rows(engine, database.settings)
            _ = rows.links  # A mistake in database.dependents shows now, not at the end.
            notices = engine.obstacles(rows.tables.values()) if alone else []
            save_image(database, image_of(engine, rows) if alone else b"")
            Journal.make_table(engine)
        try:
            if alone:  # Others' transactions could hold up the making and dropping of triggers.
                notices += start_log(database)
                _note_all(database)
            with database.door(steady=True) as engine:
                before = Snapshot.take(database)
                before.without(database.settings.expected_changes)  # So does one in database.expected_changes.
                cast.insert(engine)
                differences = before.differences().items()
                added = {name: before.rows.added(name, change.missing, change.extra) for name, change in differences}
                added = {name: held for name, held in added.items() if held and not before.is_index(name)}
                for name in added:
                    engine.raise_counters(name)
                if not alone:
                    Journal.of(before, alone=False, cast=added).write(engine)
                yield cls(before, Snapshot.take(database), added, alone, notices)
        except BaseException:
            clean_up(database)
            raise

    def casts(self, username: str) -> bool:
        """Whether one of the cast's rows holds this name."""
        values = (value for held in self.cast.values() for row in held for value in row)
        return any(username.casefold() in str(value).casefold() for value in values)

    def inspect(self, *, interrupted: bool) -> list[Entry]:
        """Findings on what became of the rows. An interrupted journey had no time to undo its writes."""
        if interrupted:
            return [Unchecked("the run was interrupted", persona="stage")]
        database, rows = self.before.database, self.before.rows
        is_cast = rows.among(self.cast)
        lost = [
            (rows.table(name), row)
            for name, one in self.with_cast.differences().items()
            for row in rows.added(name, one.extra, one.missing)
            if is_cast(name, row)
        ]
        entries: list[Entry] = []
        if names := [_describe(table, row) for table, row in lost]:
            detail = f"test rows were already gone: {', '.join(names[:5])}{', …' if len(names) > 5 else ''}"
            entries.append(Finding("stage", "cast", "teardown", "sweep", detail))
        if not self.alone:
            return [*entries, Unchecked("the run did not start the server", "stage", check="walk_wrote")]
        told = {(table.name, table.pick(row, table.key)) for table, row in lost}
        changes = self.with_cast.without(database.settings.expected_changes).changes()
        for name in sorted({one.table for one in changes if one.after or (one.table, one.key) not in told}):
            of_table = [one for one in changes if one.table == name]
            names = names_of(of_table)
            entries += map(ChangedByLooking, names)
            detail = f"{quoted(names)} changed while the run only looked; if that is meant, add it to {_SETTING}"
            entries.append(Finding("stage", name.replace(":", "%3A"), "teardown", "walk_wrote", detail))
        return entries

    def wait_for_jobs(self) -> None:
        settings = self.before.database.settings
        now = self.with_cast.without(settings.expected_changes).again()
        wait_for_quiet(now, settings.job_seconds, 2 * settings.job_seconds)

    def end(self) -> list[Entry]:
        entries = clean_up(self.before.database)
        reason = "changed during the run and left so: others may be writing through a server that the run did not start"
        return entries if self.alone else [Skipped(f"table {name}", reason) for name in self.before.changed()]


def _note_all(database: SuiteDatabase) -> None:
    """Committed before the cast, which a table without transactions would keep."""
    with database.door(steady=True) as engine:
        found = Snapshot.take(database)
        digests = found.rows.digests()
        Journal.of(found, alone=True, digests=digests, counters=engine.counters()).write(engine)


def _describe(table: Table, row: Row) -> str:
    return f"{table.name} {'/'.join(map(str, table.identify(row)))}" if table.key else f"a row of {table.name}"
