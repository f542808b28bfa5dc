"""The listed mutants: the baselines first, then one fault at a time."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from FeatureCrawl.config import Config, Options
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation.mutants import FILE_NAME, Case, Mutant, load_mutants
from FeatureCrawl.mutation.outcomes import (
    Judgement,
    Observed,
    already_there,
    judge_loss,
    judge_mutant,
    why_baseline_fails,
)
from FeatureCrawl.mutation.replay import Replay, require_a_server
from FeatureCrawl.mutation.report import Report
from FeatureCrawl.mutation.runs import Runs
from FeatureCrawl.mutation.source import AnchorMoved, Store, mutated_content, syntax_error


class Campaign:
    """Making one refuses what cannot be run, before anything is."""

    def __init__(self, config: Config, store: Store, names: Sequence[str]) -> None:
        self._config, self._store, self._runs = config, store, Runs(config)
        self._listed = load_mutants(config.engineering)
        if not self._listed.mutants:
            raise CrawlError(f"There is no [[mutant]] in {config.engineering / FILE_NAME}: add one, or use --builtin.")
        self._mutants = self._listed.select(names)
        self._cases = dict(map(self._listed.case_of, self._mutants))
        self._baselines: dict[str, Observed] = {}
        self._failures: dict[str, str] = {}
        self._replays = {name: Replay(config, self._runs, case) for name, case in self._cases.items() if case.since}
        for mutant in self._mutants:
            case = self._listed.case_of(mutant)[1]
            Options(persona=(case.persona,) if case.persona else ()).check(config)
            if mutant.file and not case.command:
                require_a_server(config, f"The source mutant '{mutant.name}'")

    @property
    def whole(self) -> bool:
        return len(self._mutants) == len(self._listed.mutants)

    def run(self, report: Report) -> None:
        files = dict.fromkeys(self._path(mutant) for mutant in self._mutants if mutant.file)
        with self._store.held() if files else nullcontext():
            for path in filter(Path.is_file, files):
                self._store.require_clean(path)
            report.planned = len(self._mutants)
            report.write()
            for cases in sharing_a_baseline(self._cases, restored=bool(self._config.database and self._config.server)):
                self._run_baseline(cases, report)
            for mutant in self._mutants:
                name, case = self._listed.case_of(mutant)
                folder, catcher = report.new_folder(mutant.name), mutant.caught_by or name
                judged = self._try(mutant, name, case, catcher, folder)
                report.mutant(mutant.name, mutant.kind, catcher, name, judged, folder)

    def _run_baseline(self, cases: dict[str, Case], report: Report) -> None:
        folder, first = report.new_folder("baseline"), next(iter(cases))
        if first in self._replays:
            self._failures[first] = self._replays[first].begin(folder)
            report.baseline({first: self._failures[first]}, folder)
            return
        joint = {
            "only": tuple(dict.fromkeys(section for case in cases.values() for section in case.only)),
            "journey": tuple(dict.fromkeys(journey for case in cases.values() for journey in case.journey)),
            "seconds": sum(case.seconds for case in cases.values()),
        }
        together = cases[first].model_copy(update={**joint, "press": ""})
        seen = self._runs.run(together, folder, catcher=first).seen
        failures = {name: why_baseline_fails(seen, _work(case), _work(together)) for name, case in cases.items()}
        self._baselines |= dict.fromkeys(cases, seen)
        self._failures |= failures
        report.baseline(failures, folder)

    def _try(self, mutant: Mutant, name: str, case: Case, catcher: str, folder: Path) -> Judgement:
        if why := self._failures[name]:
            return Judgement("invalid", f"its baseline failed: {why}")
        if not case.since and (why := already_there(catcher, mutant.shows, self._baselines[name])):
            return Judgement("invalid", why)
        if mutant.url:
            ran = self._runs.run(case, folder, [mutant.model_dump(include={"name", "url", "find", "replace"})])
            return judge_mutant(catcher, mutant.shows, ran.seen, ran.state_of(mutant.name))
        try:
            content = mutated_content(path := self._path(mutant), mutant)
        except AnchorMoved as moved:
            return Judgement("not_injected", str(moved))
        if error := syntax_error(path, content):
            return Judgement("invalid", f"a syntax error: {error}")
        with self._store.changed(path, content):
            if case.since:
                return self._replays[name].judge(folder, partial(_judge_news, mutant))
            ran = self._runs.run(case, folder, catcher=catcher)
        return judge_mutant(catcher, mutant.shows, ran.seen, "injected")

    def _path(self, mutant: Mutant) -> Path:
        return (self._config.folder / (mutant.file or "")).resolve()


def sharing_a_baseline(cases: dict[str, Case], restored: bool) -> list[dict[str, Case]]:
    """One persona's pages share a run. So do journeys, if the data is `restored` and none can lean on another."""
    groups: dict[object, dict[str, Case]] = {}
    for name, case in cases.items():
        key = (
            (case.phase, case.persona, case.reach)
            if case.only
            else ("journeys",)
            if case.journey and restored
            else name
        )
        groups.setdefault(key, {})[name] = case
    return list(groups.values())


def _judge_news(mutant: Mutant, news: Observed) -> Judgement:
    return judge_mutant(mutant.caught_by, mutant.shows, news, "injected") if mutant.caught_by else judge_loss(news)


def _work(case: Case) -> set[str]:
    return {*case.only, *(f"journey:{name}" for name in case.journey)}
