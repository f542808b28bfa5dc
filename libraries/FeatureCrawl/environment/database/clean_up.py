"""Leaving the suite database as a run found it, be it this run or a killed one."""

from FeatureCrawl.environment.database.change_log import end_log, stop_log
from FeatureCrawl.environment.database.file_image import rewind, save_image, saved_image
from FeatureCrawl.environment.database.journal import Journal
from FeatureCrawl.environment.database.rows import JOURNAL, Rows
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.environment.database.undo import cannot_restore
from FeatureCrawl.model.entries import Entry, Notice, Problem
from FeatureCrawl.model.errors import quoted


def clean_up(database: SuiteDatabase) -> list[Entry]:
    """Gives what stays changed. Each step can be cut short by a kill, and done again."""
    with database.door() as engine:
        rows = Rows(engine, database.settings)
        if JOURNAL not in rows.ours:
            return []
        journal = Journal.read(engine)
    entries: list[Entry] = []
    if journal and (lost := database.files.put_back(journal.files) if journal.alone else []):
        entries.append(Notice(f"{len(lost)} stored file(s) could not be put back, such as {lost[0]}."))
    if image := saved_image(database):
        rewind(database, image)
    elif journal and journal.alone:
        entries += _undo_all(database, rows, journal)
    elif journal:
        _remove_cast(database, rows, journal)
    end_log(database)
    database.files.drop_copies()
    with database.door() as engine:
        engine.alter([f"DROP TABLE IF EXISTS {JOURNAL}"])
    save_image(database, b"")
    return entries


def digests_of(database: SuiteDatabase) -> dict[str, str]:
    with database.door(steady=True) as engine:
        return Rows(engine, database.settings).digests()


def _remove_cast(database: SuiteDatabase, rows: Rows, journal: Journal) -> None:
    with database.door() as engine:
        differences = journal.snapshot(database, engine, rows).differences().items()
        is_new = rows.among({name: rows.added(name, change.missing, change.extra) for name, change in differences})
        rows.remove(journal.cast, lambda name, row: name in journal.columns and not is_new(name, row))
        engine.run(f"DELETE FROM {JOURNAL}")


def _undo_all(database: SuiteDatabase, rows: Rows, journal: Journal) -> list[Entry]:
    with database.door() as engine:
        before = journal.snapshot(database, engine, rows)
    before.restore()
    entries = _verify(before, journal)
    with database.door() as engine:
        engine.keep_counters(journal.counters)
        engine.run(f"DELETE FROM {JOURNAL}")
    stop_log(database)
    # Only a server that is still running can have written since.
    if late := before.changed():
        said = f"Rows of {quoted(late)} were written as the run ended, and stay"
        is_expected = not before.without(database.settings.expected_changes).changes()
        entries.append(Notice(f"{said}.") if is_expected else Problem(f"{said}: raise database.job_seconds."))
    return entries


def _verify(before: Snapshot, journal: Journal) -> list[Entry]:
    """The log is not taken at its word: every table is read."""
    with before.database.door(steady=True, reading=True) as engine:
        digests, written_since, views = before.rows.digests(), before.differences(), engine.view_digests()
    for name, digest in journal.digests.items():
        if digests[name] != digest and name not in written_since:
            raise cannot_restore(f"rows of '{name}' changed without firing a trigger")
    entries: list[Entry] = []
    if made := sorted(digests.keys() - journal.digests.keys()):
        entries.append(Notice(f"The run's server made the table(s) {quoted(made)}, which stay."))
    if stale := sorted(name for name, digest in journal.views.items() if views.get(name) != digest):
        entries.append(Notice(f"The materialized view(s) {quoted(stale)} were out of date, and are now refreshed."))
    return entries
