"""The output folder: one run at a time has it, and starts by clearing what the last one left."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from FeatureCrawl.environment.client import wait_for_clean_up
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.plan.memory import FOLDER
from FeatureCrawl.reports.json_report import SavedReport, read_report, report_in
from FeatureCrawl.robot.workers import PABOT_FOLDER, Runner
from FeatureCrawl.store.record import FILE_NAME, Record
from FeatureCrawl.store.recorder import FILES

REPORTS = (
    "crawl_report.json",
    "crawl_report.html",
    "crawl_report.sarif",
    "crawl_report.txt",
    "crawl_summary.md",
    "crawl_access.csv",
    "crawl_earlier.json",
)


def open_record(runner: Runner, held: ExitStack) -> Record:
    """A new record, or under pabot the one that the first worker made in the folder that pabot had emptied."""
    path = runner.folder / FILE_NAME
    if not runner.parallel:
        held.enter_context(claim(runner.out))
        clear(runner.out)
        return Record(path)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            clear(runner.out, keep=path)
        return Record(path)


def earlier_report(runner: Runner, named: Path) -> SavedReport:
    """Read a report before `open_record`, which may clear it. The first of pabot's workers keeps it for the others."""
    path, kept = report_in(named).resolve(), runner.folder / "earlier_report.json"
    if not runner.parallel or path != report_in(runner.out):
        return read_report(path)
    with FileLock(f"{runner.folder / FILE_NAME}.lock"):
        if path.exists() and not kept.exists():
            shutil.copy(path, kept)
    return read_report(kept if kept.exists() else path)


@contextmanager
def claim(out: Path) -> Iterator[None]:
    """`featurecrawl run` holds another lock, since the robot that it starts takes this one."""
    lock = FileLock(out / f"{FILE_NAME}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CrawlError(f"Another run is writing to {out}: wait for it, or choose another output folder.") from None
    try:
        yield
    finally:
        lock.release()


def clear(out: Path, keep: Path | None = None) -> None:
    """A stage's owner whose runner was killed may still be writing its report here, so it is waited for."""
    for folder in (out, out / PABOT_FOLDER):
        if folder / FILE_NAME != keep:
            wait_for_clean_up(folder)
            for suffix in ("", "-wal", "-shm"):
                (folder / f"{FILE_NAME}{suffix}").unlink(missing_ok=True)
    for name in REPORTS:
        (out / name).unlink(missing_ok=True)
    for name in (FILES, FOLDER):
        shutil.rmtree(out / name, ignore_errors=True)
