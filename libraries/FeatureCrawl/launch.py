"""Starting robot or pabot for `featurecrawl run`, and turning the report into an exit code."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import click
from filelock import FileLock, Timeout

from FeatureCrawl.browser.executable import find_browser
from FeatureCrawl.config import Config, Options
from FeatureCrawl.errors import CrawlError
from FeatureCrawl.record import find_record
from FeatureCrawl.redaction import redact
from FeatureCrawl.verdict.ratchet import load_ratchet

EXIT_CODES = {"green": 0, "red": 1, "incomplete": 2}
MOST_WORKERS = 4
PROGRESS_SECONDS = 5


def packaged(name: str) -> Path:
    """`suites` or `resources`: inside an installed wheel, or at the top of a checkout."""
    here = Path(__file__).parent
    return here / "packaged" / name if (here / "packaged").is_dir() else here.parents[1] / name


def generic_suites() -> list[str]:
    """The suite files that serve any application, relative to `packaged("suites")`."""
    return [
        "__init__.robot",
        "1_walk/walk.robot",
        "2_oracle/oracle.robot",
        "3_journeys/sessions.robot",
        "9_verdict.robot",
    ]


@contextmanager
def suites_for(config: Config) -> Iterator[Path]:
    """The suites beside the config, or else the generic ones."""
    if (config.folder / "suites").is_dir():
        yield config.folder / "suites"
    elif "packaged" in packaged("suites").parts[-2:]:
        yield packaged("suites")
    else:
        # A checkout keeps the demo's journeys among them.
        with tempfile.TemporaryDirectory(prefix="featurecrawl-suites-") as folder:
            (Path(folder) / "resources").symlink_to(packaged("resources"))
            for name in generic_suites():
                (copy := Path(folder) / "suites" / name).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes((packaged("suites") / name).read_bytes())
            yield Path(folder) / "suites"


@contextmanager
def output_folder(out: Path | None) -> Iterator[Path]:
    """Hold the folder for this run, with the last run's report gone."""
    folder = (out or Path(_robot_options().get("outputdir") or ".")).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "crawl_report.lock", blocking=False):
            (folder / "crawl_report.json").unlink(missing_ok=True)
            yield folder
    except Timeout:
        raise CrawlError(f"Another run is writing to {folder}: wait for it, or choose another --out.") from None
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise CrawlError(f"Cannot write to {error.filename}: {error.strerror}; choose another --out.") from None


def launch(config: Config, options: Options, out: Path, more: Sequence[str] = (), quiet: bool = False) -> int:
    """Run the suites. `more` holds further arguments for robot."""
    options.check(config)
    if not options.audit:
        load_ratchet(config.engineering)
    if not config.browser.remote_env:
        find_browser(config.browser.executable)
    options = replace(options, concurrency=options.concurrency or _default_workers(options))
    with suites_for(config) as suites, tempfile.TemporaryFile("w+") as said:
        command = [*_runner(options), *_arguments(config, options, out), *more, str(suites)]
        try:
            _follow(
                subprocess.Popen(command, stdout=said, stderr=subprocess.STDOUT, stdin=subprocess.DEVNULL), out, quiet
            )
        finally:
            Path(".pabotsuitenames").unlink(missing_ok=True)
        said.seek(0)
        lines = said.read().splitlines()
    errors = [line for line in lines if line.startswith("[ ERROR ]")]
    if not (report := _awaited_report(out)):
        if _robot_options().get("dryrun") and not errors:
            return 0
        cause = (errors or [line for line in lines if line.strip()][-1:] or ["it printed nothing"])[0]
        raise CrawlError(
            f"Robot Framework gave no verdict ({redact(cause.removeprefix('[ ERROR ] '))}): mend the suites or ROBOT_OPTIONS."
        )
    if not quiet:
        click.echo(
            "\n".join(
                [*map(redact, dict.fromkeys(errors)), (out / "crawl_report.txt").read_text(encoding="utf-8").rstrip()]
            )
        )
        click.echo(f"Reports: {out / 'log.html'}, {out / 'crawl_report.html'}")
    return EXIT_CODES[json.loads(report.read_text(encoding="utf-8"))["verdict"]]


def _default_workers(options: Options) -> int:
    """Starting workers costs more than a few pages do. An audit is paced, so workers would only wait."""
    if options.only or options.journey or options.max or options.failed or options.audit or options.headful:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS)


def _runner(options: Options) -> list[str]:
    robot = [sys.executable, "-m", "robot"]
    if options.concurrency == 1:
        return [*robot, "--console", "quiet"]
    pabot = [sys.executable, "-m", "pabot.pabot", "--command", *robot, "--end-command", "--no-pabotlib"]
    Path(".pabotsuitenames").unlink(missing_ok=True)
    return [
        *pabot,
        "--processes",
        str(options.concurrency),
        "--prerunmodifier",
        f"FeatureCrawl.spread.Spread:{options.concurrency}",
    ]


def _arguments(config: Config, options: Options, out: Path) -> list[str]:
    variables = {**options.variables(), "CONFIG": str(config.path)}
    return [
        "--outputdir",
        str(out),
        *(word for name, value in variables.items() for word in ("--variable", f"{name}:{value}")),
    ]


def _follow(runner: subprocess.Popen[bytes], out: Path, quiet: bool) -> None:
    """Show progress until the runner ends. A signal to us is passed on, so that it can clean up and report."""
    before = {
        number: signal.signal(number, lambda *_: runner.send_signal(signal.SIGINT)) for number in [signal.SIGTERM]
    }
    before[signal.SIGINT] = signal.signal(
        signal.SIGINT, lambda *_: None if sys.stdin.isatty() else runner.send_signal(signal.SIGINT)
    )
    shown = ""
    try:
        while runner.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                runner.wait(PROGRESS_SECONDS)
            if not quiet and runner.poll() is None and (line := _progress(out)) != shown:
                click.echo(shown := line, err=True)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _progress(out: Path) -> str:
    if not (path := find_record(out)):
        return ""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as record:
        phases = record.execute(
            "SELECT phase, sum(state = 'ended'), count(*) FROM work GROUP BY phase ORDER BY min(rowid)"
        )
        parts = [f"{phase} {ended}/{planned}" for phase, ended, planned in phases]
        (journeys,) = record.execute("SELECT count(*) FROM entry WHERE kind = 'Journey'").fetchone()
        return ", ".join([*parts, f"journeys {journeys}"] if journeys else parts) or "reading the menus"
    return ""


def _awaited_report(out: Path) -> Path | None:
    """If the last worker died, the keeper writes the report."""
    report = out / "crawl_report.json"
    if not report.exists() and (record := find_record(out)):
        from FeatureCrawl.stage.client import wait_for_clean_up

        wait_for_clean_up(record.parent)
    return report if report.exists() else None


def _robot_options() -> dict[str, str]:
    if not os.environ.get("ROBOT_OPTIONS"):
        return {}
    from robot.errors import RobotError
    from robot.run import RobotFramework

    try:
        options: dict[str, str] = RobotFramework().parse_arguments(["."])[0]
    except RobotError as error:
        raise CrawlError(f"ROBOT_OPTIONS cannot be read ({error}): mend it.") from None
    return options
