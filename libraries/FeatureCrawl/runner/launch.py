"""Starting robot or pabot for `featurecrawl run`, and turning the report into an exit code."""

import errno
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout

from FeatureCrawl.browser.executable import find_browser
from FeatureCrawl.config import Config, Options
from FeatureCrawl.environment.lock import hold_lock
from FeatureCrawl.model.errors import NO_SPACE, CrawlError, disk_full
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.reports.links import link_to_merged_log
from FeatureCrawl.runner.packaged_files import suites_for
from FeatureCrawl.runner.supervise import supervise
from FeatureCrawl.store.record import FILE_NAME, find_record
from FeatureCrawl.verdict.ratchet import load_ratchet

EXIT_CODES = {"green": 0, "red": 1, "incomplete": 2}
MOST_WORKERS = 4
LEAST_FREE_BYTES = 1_000_000
_SELECTING = ("test", "task", "suite", "include", "exclude", "parseinclude", "rerunfailed", "rerunfailedsuites")
_ERROR = "[ ERROR ] "
# What follows from a stop or a dead browser, which the verdict names.
_ECHO = re.compile(r"Execution stopped by user|of listener 'Browser' failed")


@contextmanager
def output_folder(out: Path | None) -> Iterator[Path]:
    """Hold the folder for this run, with the last run's report gone."""
    folder = (out or Path(robot_options().get("outputdir") or ".")).resolve()
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / ".featurecrawl.lock", blocking=False))
            bare = folder / f"{FILE_NAME}.lock"  # A bare robot holds this one.
            with FileLock(bare, blocking=False) if bare.exists() else nullcontext():
                (folder / "crawl_report.json").unlink(missing_ok=True)
        except Timeout:
            raise CrawlError(f"Another run is writing to {folder}: wait for it, or choose another --out.") from None
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise disk_full(folder) from None
            raise CrawlError(f"Cannot write to {folder} ({error.strerror}): choose another --out.") from None
        yield folder


def launch(config: Config, options: Options, out: Path, more: Sequence[str] = (), quiet: bool = False) -> int:
    """Run the suites. `more` holds further arguments for robot."""
    options.check(config)
    if not options.audit:
        load_ratchet(config.engineering)
    dry = bool(robot_options().get("dryrun"))
    if not config.browser.remote_env and not dry:
        find_browser(config.browser.executable)
    options = replace(options, concurrency=1 if dry else options.concurrency or _default_workers(options))
    (report := out / "crawl_report.json").unlink(missing_ok=True)
    _refuse_a_full_disk(out)
    lock = nullcontext() if dry or options.audit else hold_lock(config, f"a crawl of {config.path}", for_a_run=True)
    with lock, suites_for(config) as source, _runner(options) as (module, own):
        code, lines = supervise(module, [*own, *_arguments(config, options, out), *more, str(source)], out, quiet)
    errors = list(dict.fromkeys(redact(line) for line in lines if line.startswith(_ERROR) and not _ECHO.search(line)))
    if dry and not errors:
        click.echo(f"The dry run {f'failed: see {out}/log.html' if code else 'passed'}.")
        return 2 if code else 0
    _await_the_owner(out)
    verdict = json.loads(report.read_text(encoding="utf-8"))["verdict"] if report.exists() else ""
    if code:
        _refuse_a_full_disk(out, lines)
    if not verdict:
        raise CrawlError(_why_no_verdict(code, errors, lines))
    if options.concurrency > 1:
        link_to_merged_log(out)
    if not quiet:
        click.echo("\n".join([*errors, (out / "crawl_report.txt").read_text(encoding="utf-8").rstrip()]))
        click.echo(f"Report: {out / 'crawl_report.html'}")
    if verdict == "green" and code:
        raise CrawlError(f"Robot Framework failed after the verdict was given: see {out / 'log.html'}.")
    return EXIT_CODES[verdict]


def _refuse_a_full_disk(out: Path, said: Sequence[str] = ()) -> None:
    """Every part of a run then fails in words of its own, and a writer that failed may have freed its space again."""
    free = {folder: shutil.disk_usage(folder).free for folder in (out, Path(tempfile.gettempdir()))}
    fullest = min(free, key=free.__getitem__)
    if free[fullest] < LEAST_FREE_BYTES or any(NO_SPACE.match(line) for line in said):
        raise disk_full(fullest)


def _why_no_verdict(code: int, errors: list[str], lines: list[str]) -> str:
    if code < 0 or code == 253 or any("KeyboardInterrupt" in line for line in lines):
        return "The run was stopped before it began: run it again."
    cause = (errors or [line for line in lines if line.strip()][-1:] or ["it printed nothing"])[0]
    return f"Robot Framework gave no verdict ({redact(cause.removeprefix(_ERROR))}): mend the suites or ROBOT_OPTIONS."


def _default_workers(options: Options) -> int:
    """Starting workers costs more than a few pages do. An audit is paced, so workers would only wait."""
    if options.only or options.journey or options.max or options.failed or options.audit or options.headful:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS)


@contextmanager
def _runner(options: Options) -> Iterator[tuple[str, list[str]]]:
    """The module to run, and its own arguments."""
    if (workers := options.concurrency) == 1:
        yield "robot", ["--console", "quiet"]
        return
    command = ["--command", sys.executable, "-P", "-m", "robot", "--end-command"]
    spread = ["--processes", str(workers), "--prerunmodifier", f"FeatureCrawl.spread.Spread:{workers}"]
    # pabot's cache of suite names knows nothing of the copies that Spread makes.
    (cache := Path(".pabotsuitenames")).unlink(missing_ok=True)
    # pabot drops a selection of tests from a group of suites.
    selects = any(robot_options().get(name) for name in _SELECTING)
    module, *own = ["pabot.pabot"] if selects else ["FeatureCrawl.runner.pool", str(workers)]
    try:
        # pabot keeps what its workers print, where a key that is learned later cannot be masked.
        yield module, [*own, *command, "--no-pabotlib", *spread, "--console", "quiet"]
    finally:
        cache.unlink(missing_ok=True)


def _arguments(config: Config, options: Options, out: Path) -> list[str]:
    variables = {**options.variables(), "CONFIG": str(config.path)}
    words = (word for name, value in variables.items() for word in ("--variable", f"{name}:{value}"))
    # Robot would find no test with a persona's tag. The listener brings them back beside the verdict's.
    by_persona = any("persona:" in tag.lower() for tag in robot_options().get("include") or ())
    return ["--outputdir", str(out), *words, *(["--include", "verdict"] if by_persona else [])]


def _await_the_owner(out: Path) -> None:
    """If the last worker died, the stage's owner writes the report."""
    if not (out / "crawl_report.json").exists() and (record := find_record(out)):
        from FeatureCrawl.environment.client import wait_for_clean_up

        wait_for_clean_up(record.parent)


def robot_options() -> dict[str, Any]:
    if not os.environ.get("ROBOT_OPTIONS"):
        return {}
    from robot.errors import RobotError
    from robot.run import RobotFramework

    try:
        options: dict[str, Any] = RobotFramework().parse_arguments(["."])[0]
    except (RobotError, ValueError) as error:
        raise CrawlError(f"ROBOT_OPTIONS cannot be read ({error}): mend it.") from None
    return options
