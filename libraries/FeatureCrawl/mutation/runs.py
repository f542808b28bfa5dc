"""One run of a case, in a folder of its own and within a time limit."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from FeatureCrawl.config import Config, Options
from FeatureCrawl.environment.client import wait_for_clean_up
from FeatureCrawl.environment.processes import APART, Identity, carrying, end_trees, fill_command
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.redaction import keep_secret, redact
from FeatureCrawl.mutation.mutants import Case
from FeatureCrawl.mutation.outcomes import Observed, Sign, observe
from FeatureCrawl.runner import child
from FeatureCrawl.runner.packaged_files import suites_for
from FeatureCrawl.store.record import Record, find_record
from FeatureCrawl.verdict.ratchet import load_ratchet

FAULTS, JOURNAL, OUTPUT = "faults.json", "faults.log", "output.txt"
GRACE_SECONDS = 5
_COMMAND_VARIABLE = "FEATURECRAWL_MUTANT_RUN"

Fault = Mapping[str, Any]
"""What the browser injects. `js/mutant.js` and `js/plant.js` describe its keys."""


@dataclass(frozen=True)
class Ran:
    """`journal` holds what the browser noted, as (state, a fault's name or an address)."""

    seen: Observed
    record: Run = field(default_factory=Run)
    journal: tuple[tuple[str, str], ...] = ()

    def state_of(self, fault: str) -> str:
        return next((state for state in ("injected", "reached") if (state, fault) in self.journal), "")


class Runs:
    def __init__(self, config: Config) -> None:
        self._config, self._ratchet = config, load_ratchet(config.engineering)
        keep_secret(*(os.environ.get(name, "") for name in _variables(config.model_dump())))

    def run(self, case: Case, folder: Path, faults: Sequence[Fault] = (), catcher: str = "") -> Ran:
        """A failing command is a sign with the id `catcher`."""
        folder.mkdir(parents=True)
        if case.command:
            return Ran(self._command(case, folder, catcher))
        options = Options(
            persona=(case.persona,) if case.persona else (),
            only=case.only,
            journey=case.journey,
            reach=case.reach,
            press=case.press,
        )
        if case.suite:
            more = ["--listener", "FeatureCrawl.mutation.own_browser", *(["--test", case.test] if case.test else [])]
        elif case.phase == "writes":
            options, more = replace(options, reach="writes", no_journeys=True), []
        else:
            more = ["--include", "journey" if case.journey else case.phase, "--include", "verdict"]
        return self.robot(options, more, folder, {"faults": faults}, case.seconds, case.suite)

    def robot(
        self,
        options: Options,
        more: Sequence[str],
        folder: Path,
        injection: Mapping[str, Any],
        seconds: float,
        suite: str | None = None,
    ) -> Ran:
        """A baseline gets a file of faults too, so that it differs from a mutant's run by the fault alone."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / JOURNAL).touch()
        (folder / FAULTS).write_text(
            json.dumps(
                {
                    **injection,
                    "journal": str(folder / JOURNAL),
                    "module": str(Path(__file__).with_name("js") / "extension.js"),
                }
            ),
            encoding="utf-8",
        )
        variables = {**replace(options, mutant=str(folder / FAULTS)).variables(), "CONFIG": self._config.path}
        arguments = ["--console", "quiet", "--report", "NONE", "--outputdir", str(folder)]
        arguments += [word for name, value in variables.items() for word in ("--variable", f"{name}:{value}")]
        with ExitStack() as held:
            source = self._config.folder / suite if suite else held.enter_context(suites_for(self._config))
            command = [*child.COMMAND, "robot", *arguments, *more, str(source)]
            try:
                code, output = self._execute(command, os.environ, folder, seconds, _stop_robot, subprocess.PIPE)
            finally:
                wait_for_clean_up(folder)
        if code is None:
            return Ran(Observed(trouble=_too_long(seconds)))
        if not (path := find_record(folder)) or not (folder / "crawl_report.json").exists():
            cause = next((line for line in output.splitlines() if "[ ERROR ]" in line), "does it import FeatureCrawl?")
            return Ran(Observed(trouble=f"Robot Framework gave no verdict: {cause.removeprefix('[ ERROR ] ')}"))
        with Record(path) as record:
            run = record.read()
        journal = (json.loads(line) for line in (folder / JOURNAL).read_bytes().splitlines())
        return Ran(observe(run, self._ratchet, date.today()), run, tuple(map(tuple, journal)))

    def _command(self, case: Case, folder: Path, catcher: str) -> Observed:
        def stop(process: subprocess.Popen[bytes]) -> None:
            end_trees([Identity.of(process.pid).process(), *carrying(_COMMAND_VARIABLE, str(folder))], GRACE_SECONDS)

        command, env = fill_command(list(case.command), {})
        try:
            code, output = self._execute(command, {**env, _COMMAND_VARIABLE: str(folder)}, folder, case.seconds, stop)
        except OSError as error:
            return Observed(trouble=f"cannot start '{command[0]}' ({error.strerror})")
        if code is None or code < 0:
            return Observed(trouble=f"it was ended by signal {-code}" if code else _too_long(case.seconds))
        return Observed((Sign(catcher, output),) if code else (), ran=frozenset({catcher}), output=output)

    def _execute(
        self,
        command: list[str],
        env: Mapping[str, str],
        folder: Path,
        seconds: float,
        stop: Callable[[subprocess.Popen[bytes]], None],
        stdin: int = subprocess.DEVNULL,
    ) -> tuple[int | None, str]:
        """The exit code, or None after a time-out, and the output. `stop` ends what is left, whatever happens."""
        code = None
        how = {"cwd": self._config.folder, "env": env, "stdin": stdin, "stderr": subprocess.STDOUT, **APART}
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
            with subprocess.Popen(command, stdout=said, **how) as process, suppress(subprocess.TimeoutExpired):
                try:
                    code = process.wait(seconds)
                finally:
                    stop(process)
            said.seek(0)
            output = redact(said.read())
        (folder / OUTPUT).write_text(output, encoding="utf-8")
        return code, output


def _stop_robot(process: subprocess.Popen[bytes]) -> None:
    """Only robot itself: its stage's owner must live to clear the stage."""
    process.terminate()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()


def _too_long(seconds: float) -> str:
    return f"a time-out: the run did not end in {seconds:g} s"


def _variables(table: Mapping[str, Any]) -> list[str]:
    """The environment variables that the config names. Their values are secrets, which a command may print."""
    names: list[str] = []
    for key, value in table.items():
        if isinstance(value, dict):
            names += list(value.values()) if key == "headers_env" else _variables(value)
        elif key.endswith("_env") and value:
            names.append(value)
    return names
