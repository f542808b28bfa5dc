"""Judging source mutants by `--since`: one whole run, and for each mutant only what differs from it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from FeatureCrawl.config import Config, Options
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation.mutants import Case
from FeatureCrawl.mutation.outcomes import Judgement, Observed
from FeatureCrawl.mutation.runs import Ran, Runs

_SECONDS_TO_END = 120


class Replay:
    """The baseline may be red: only what it lacks counts."""

    def __init__(self, config: Config, runs: Runs, case: Case) -> None:
        self._runs, self._options = runs, Options(reach=case.reach)
        is_given = "seconds" in case.model_fields_set
        self._seconds = case.seconds if is_given else config.limits.minutes * 60 + _SECONDS_TO_END
        self._baseline, self._writes = Path(), False
        self._known: set[str] = set()

    def begin(self, folder: Path) -> str:
        """Why the baseline fails, or "". A second run shows what comes with no mutant, and would pass for a kill."""
        first = self._run(folder)
        self._baseline, self._writes = folder, first.record.about.reach == "writes"
        if first.seen.trouble:
            return first.seen.trouble
        second = self._run(folder / "again", since=folder)
        self._known = {sign.id for ran in (first, second) for sign in ran.seen.signs}
        return second.seen.trouble

    def judge(self, folder: Path, judge: Callable[[Observed], Judgement]) -> Judgement:
        """`--since` sends no form of an unchanged page, so where forms are sent, a whole run has the last word."""
        judged = judge(self._news(self._run(folder, since=self._baseline)))
        if self._writes and judged.outcome in ("survived", "not_reached"):
            return judge(self._news(self._run(folder / "whole")))
        return judged

    def _news(self, ran: Ran) -> Observed:
        return replace(ran.seen, signs=tuple(sign for sign in ran.seen.signs if sign.id not in self._known))

    def _run(self, folder: Path, since: Path | None = None) -> Ran:
        options = replace(self._options, since=str(since or ""))
        return self._runs.robot(options, [], folder, {"faults": ()}, self._seconds)


def require_a_server(config: Config, what: str) -> None:
    if not config.server:
        raise CrawlError(f"{what} needs the application restarted: add a [server] table.")
