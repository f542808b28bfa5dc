"""A campaign's results: progress as they come, `mutation_report.json`, and the table."""

import json
import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout
from rich.console import Console
from rich.table import Table
from rich.text import Text

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.mutation.outcomes import Judgement
from FeatureCrawl.verdict.files import write_files

FILE_NAME, RUNS = "mutation_report.json", "mutation_runs"


class Report:
    """The file is written after every run, so that a campaign that dies leaves what it learnt."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.planned = 0
        self._mutants: list[dict[str, Any]] = []
        self._baselines: list[dict[str, Any]] = []
        self._folders = 0
        self._started = self._last = time.monotonic()

    @property
    def passed(self) -> bool:
        return 0 < self.planned == sum(mutant["outcome"] == "killed" for mutant in self._mutants)

    @property
    def _unnoticed(self) -> list[str]:
        return [one["name"] for one in self._mutants if (one["kind"], one["outcome"]) == ("pattern", "survived")]

    def new_folder(self, name: str) -> Path:
        # The last campaign's folders go only now, under the lock: if it was killed, its run was still using one.
        for old in () if self._folders else (self.out / RUNS).glob("[0-9]*-*/"):
            shutil.rmtree(old)
        self._folders += 1
        plain = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:60]
        return self.out / RUNS / f"{self._folders:03}-{plain}"

    def baseline(self, failures: dict[str, str], folder: Path) -> None:
        """`failures` has each case that the run served, with why it failed or ""."""
        files = self._files(folder)
        self._baselines += [
            {"case": case, "passed": not why, "detail": redact(why), **files} for case, why in failures.items()
        ]
        why = next(filter(None, failures.values()), "")
        names = ", ".join(list(failures)[:3]) + (f" and {len(failures) - 3} more" if len(failures) > 3 else "")
        self._progress(f"baseline of {names}: {f'failed: {why}' if why else 'passed'}")

    def mutant(self, name: str, kind: str, catcher: str, case: str, judged: Judgement, folder: Path | None) -> None:
        named = {"name": name, "kind": kind, "caughtBy": judged.caught_by or catcher, "outcome": judged.outcome}
        self._mutants.append({**named, "case": case, "detail": redact(judged.detail), **self._files(folder)})
        self._progress(f"[{len(self._mutants)}/{self.planned}] {name}: {judged.outcome}")

    def write(self, complete: bool = False) -> None:
        report = {
            "format": 1,
            "complete": complete,
            "passed": self.passed,
            "seconds": round(time.monotonic() - self._started, 1),
            "baselines": self._baselines,
            "mutants": self._mutants,
            "unnoticed": self._unnoticed,
        }
        write_files(self.out, {FILE_NAME: json.dumps(report, indent=2, ensure_ascii=False) + "\n"})

    def show(self) -> None:
        table = Table(box=None, pad_edge=False)
        for heading in ("Mutant", "Kind", "Outcome", "Check"):
            table.add_column(heading, overflow="fold")
        for mutant in self._mutants:
            outcome = Text(mutant["outcome"], "green" if mutant["outcome"] == "killed" else "red")
            table.add_row(Text(mutant["name"]), mutant["kind"], outcome, Text(mutant["caughtBy"]))
        console = Console()
        console.width = console.width if console.is_terminal else 200
        console.print(table)
        for detail in dict.fromkeys(filter(None, (mutant["detail"] for mutant in self._mutants))):
            names = ", ".join(mutant["name"] for mutant in self._mutants if mutant["detail"] == detail)
            click.echo(f"{names}: {detail}")
        if self._unnoticed:
            click.echo("\n- ".join(["Nothing would notice the loss of these checks:", *self._unnoticed]))
        counts = Counter(mutant["outcome"] for mutant in self._mutants)
        misses = "".join(f", {count} {outcome}" for outcome, count in counts.items() if outcome != "killed")
        click.echo(f"{counts['killed']} of {self.planned} killed{misses}. Report: {self.out / FILE_NAME}")

    def _files(self, folder: Path | None) -> dict[str, Any]:
        def relative(paths: Sequence[Path]) -> list[str]:
            return [path.relative_to(self.out).as_posix() for path in paths if path.exists()]

        logs = relative([folder / "log.html", folder / "output.txt"]) if folder else []
        pictures = relative(sorted(folder.rglob("*.png")) + sorted(folder.rglob("*.jpg"))) if folder else []
        return {"log": logs[0] if logs else None, "screenshots": pictures}

    def _progress(self, line: str) -> None:
        before, self._last = self._last, time.monotonic()
        click.echo(f"{redact(line)} ({self._last - before:.1f} s)", err=True)
        self.write()


@contextmanager
def open_report(out: Path) -> Iterator[Report]:
    """Hold the folder for this campaign, with the last one's report gone."""
    try:
        (out / RUNS).mkdir(parents=True, exist_ok=True)
        held = FileLock(out / RUNS / "lock").acquire(blocking=False)
    except Timeout:
        raise CrawlError(f"Another campaign is writing to {out}: wait for it, or choose another --out.") from None
    except OSError as error:
        raise CrawlError(f"Cannot write to {error.filename}: {error.strerror}; choose another --out.") from None
    with held:
        (out / FILE_NAME).unlink(missing_ok=True)
        yield Report(out)
