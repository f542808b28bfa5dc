"""What the listener needs of a running Robot Framework, and no public API gives."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from robot.errors import ExecutionFailed
from robot.libraries.BuiltIn import BuiltIn
from robot.output import LOGGER
from robot.output.loggerapi import LoggerApi
from robot.running.signalhandler import STOP_SIGNAL_MONITOR


def global_variable(name: str) -> Any:
    """A suite's own ${URL} or ${MAX} is no option."""
    return BuiltIn()._variables._global.store.get(name, None, decorated=False)


def is_stopping() -> bool:
    """Whether a signal has asked Robot to stop. Outside a keyword, it only takes note."""
    return bool(STOP_SIGNAL_MONITOR._signal_count)


def rerun_output() -> str | None:
    """The file that `--rerunfailed` or `--rerunfailedsuites` names."""
    settings = BuiltIn()._context.output._settings
    output: str | None = settings["ReRunFailed"] or settings["ReRunFailedSuites"]
    return output


def when_output_is_closed(then: Callable[[Path], None]) -> None:
    """Call `then` with output.xml, before log.html is made of it. A library's listener is gone by that time."""
    waiting = LoggerApi()

    def output_file(path: Path | None) -> None:
        LOGGER.unregister_logger(waiting)
        if path:
            then(Path(path))

    waiting.output_file = output_file
    LOGGER.register_logger(waiting)


def continuable_failure(message: str, value: object) -> Exception:
    """Unlike the public `ContinuableFailure`, it still assigns what the keyword returns."""
    failure: Exception = ExecutionFailed(message, continue_on_failure=True, return_value=value)
    return failure
