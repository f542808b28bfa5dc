"""One process's part in a run, from its first test to the verdict."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from robot.api import SkipExecution
from robot.libraries.BuiltIn import BuiltIn

from FeatureCrawl.browser.executable import axe_version
from FeatureCrawl.checks.registry import OWN_FOLDER, load_own_checks
from FeatureCrawl.config import Config, Options, find_config, load_config
from FeatureCrawl.config.base import read_text
from FeatureCrawl.config.schema import Walk
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.environment.audit import confirm_entity
from FeatureCrawl.environment.client import Stage, join_stage, release_stage
from FeatureCrawl.model import __version__
from FeatureCrawl.model.entries import ANONYMOUS, About, CutShort, Problem, RobotTest, WrittenTestRan
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.plan.memory import Memory, check_resumable, copy_state
from FeatureCrawl.plan.memory import digest as digest_of
from FeatureCrawl.plan.queue import LEADER_DIED
from FeatureCrawl.reports.conclude import Conclusion, conclude
from FeatureCrawl.reports.json_report import EARLIER, read_report, red_work, report_in
from FeatureCrawl.robot.choice import Choice, names_a_persona
from FeatureCrawl.robot.late_secrets import mask_robot_outputs
from FeatureCrawl.robot.leading import Kept
from FeatureCrawl.robot.output import earlier_report, open_record
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.robot.suite_tree import VERDICT_TAG, why_narrowed, written_tests
from FeatureCrawl.robot.workers import STAGE_OWNER, Runner
from FeatureCrawl.sessions.accounts import personas_of
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.verdict.ratchet import Ratchet, load_ratchet
from FeatureCrawl.verdict.reach import banked_reach, choose_reach
from FeatureCrawl.verdict.settings import settings_of

Variables = Callable[[str], Any]


class Crawl:
    """`root` is the top suite's file or folder. A bad config or option stops the run at the first keyword."""

    def __init__(
        self, variable: Variables, root: Path | None, config_path: str, browser: Callable[[], Any], rerun: str | None
    ) -> None:
        self.runner, self.root, self._browser = Runner.find(variable), root, browser
        self._own_output = Path(variable("OUTPUT_DIR"))
        self._held = ExitStack()
        for name in ("FAILED", "SINCE", "RESUME"):
            if (earlier := variable(name)) and report_in(Path(earlier)).resolve() == report_in(self.runner.out):
                raise CrawlError(f"{name} names the report that this run would replace: choose another output folder.")
        robot, balance = variable("OPTIONS"), variable("BALANCE")
        before = earlier_report(self.runner, Path(variable("RERUN_REPORT") or Path(rerun).parent)) if rerun else None
        self.choice = Choice(robot.include, robot.exclude, frozenset(before.failed_work) if before else None)
        self._durations = earlier_report(self.runner, Path(balance)).durations if balance else {}
        self.record = open_record(self.runner, self._held)
        self.options, self.ratchet = Options(), Ratchet()
        self.config: Config | None = None
        self._stage: Stage | None = None
        self._parts: Parts | None = None
        self._refusal: CrawlError | None = None
        self.about = About(started=datetime.now(UTC).isoformat(timespec="seconds"))
        try:
            self._prepare(variable, config_path)
        except CrawlError as error:
            self._refusal = error
        self.recorder = Recorder(self.record, self.runner.out, self.options.private)
        self.record.add(self.about)
        if self._refusal:
            self.recorder.problem(str(self._refusal), fatal=True)

    def _prepare(self, variable: Variables, config_path: str) -> None:
        self.options = options = Options.parse(variable)
        robot = variable("OPTIONS")
        by_tags = (
            ("a selection by tags",) if robot.include or robot.exclude or robot.skip or robot.skip_on_failure else ()
        )
        by_tags = ("--rerunfailed",) if self.choice.again else by_tags
        flags = {name: getattr(options, name) for name in ("shard", "strict", "update", "audit", "entity", "private")}
        self.about = replace(self.about, narrowed=options.narrowing or by_tags, url=options.url, **flags)
        named = variable("CONFIG") or config_path
        self.config = config = load_config(
            Path(named) if named else find_config(*filter(None, (self.root, Path.cwd())))
        )
        keep_secret(*config.secrets())
        digest = hashlib.sha256(f"{read_text(config.path)}{self._durations or ''}".encode()).hexdigest()
        personas = tuple(personas_of(config, options))
        self.about = replace(
            self.about, config=str(config.path), digest=digest, personas=personas, url=options.url or config.app.url
        )
        options.check(config)
        options = replace(options, persona=options.persona or self._personas_by_tags())
        self.selection = Selection(options, red_work(Path(options.failed)) if options.failed else None, self._durations)
        load_own_checks(config.engineering)
        reach, shallower = choose_reach(
            options.reach or config.walk.reach,
            banked_reach(config.engineering),
            bool(config.database or config.app.disposable) and not options.audit,
        )
        self.options = replace(options, reach="controls" if options.audit and reach == "writes" else reach)
        narrowed = self.about.narrowed + (
            ("a reach shallower than the saved one",) if shallower and not options.audit else ()
        )
        self.about = replace(self.about, reach=self.options.reach or reach, narrowed=narrowed)
        sampling = _sampling(config.walk, deep=self.about.reach != "menu")
        self.about = replace(self.about, sampling=sampling if self.selection.walks else "", axe=axe_version())
        self.about = replace(self.about, given_url=bool(options.url))
        if not options.audit:
            self.ratchet = load_ratchet(config.engineering)
        settings = _settings(config, self.about)
        earlier = options.since or options.resume
        self.kept = Kept(
            self.runner.out, report_in(Path(earlier)).parent if earlier else None, settings, self.ratchet.refusals
        )
        if self.kept.earlier:
            self._take_over(self.kept.earlier, resumes=bool(options.resume))
        if options.journey and self.root:
            check_journeys(options, self.root)

    def _take_over(self, earlier: Path, resumes: bool) -> None:
        """A run that resumes may be stopped too, and must not lose what it has not come to again."""
        if resumes:
            check_resumable(earlier)
            copy_state(earlier, self.runner.out)
        table = Memory(earlier).table()
        if resumes and table and table.settings != self.kept.settings:
            raise CrawlError("The stopped run had another config or reach: give the same, or run without --resume.")
        if not resumes:
            report = read_report(report_in(earlier))
            if report.verdict == "incomplete" or report.audit or (report.partial and not (table and table.whole)):
                what = "incomplete" if report.verdict == "incomplete" else "narrowed, a shard or an audit"
                raise CrawlError(f"The run of --since was {what}: name a whole run, red or green.")
            shutil.copy(report_in(earlier), self.runner.out / EARLIER)
            self.about = replace(self.about, since=True)

    def _personas_by_tags(self) -> tuple[str, ...]:
        """Those for whom `--include` and `--exclude` leave any test, so that no other's menu is judged."""
        if not (self.root and names_a_persona([*self.choice.include, *self.choice.exclude])):
            return ()
        tags = [test.tags for test in written_tests(self.root) if VERDICT_TAG not in test.tags]
        if not (taken := tuple(name for name in self.personas if any(self.choice.takes(one, name) for one in tags))):
            raise CrawlError(f"The chosen tags leave no persona: choose from {', '.join(self.personas)}.")
        return taken

    @property
    def personas(self) -> list[str]:
        return list(dict.fromkeys([*self.about.personas, ANONYMOUS]))

    @property
    def stopped(self) -> str:
        """Why no new work is started, or ""."""
        return next((problem.reason for problem in self.record.all(Problem) if problem.fatal), "")

    @property
    def parts(self) -> Parts:
        """The stage comes up on first need."""
        if self._refusal:
            refusal, self._refusal = self._refusal, None
            raise refusal
        if self.stopped or not self.config:
            raise SkipExecution("The run has stopped.")
        if not self._parts:
            self._stage = stage = self._join(self.config)
            self._parts = Parts(self.config, self.options, stage, self.recorder, self._browser, self.runner.parallel)
            if self.options.audit and not self._parts.done.get("entity"):
                confirm_entity(self.config, self.options)
                self._parts.done.put(True, "entity")
            self._parts.prove_server()
        self._parts.follow_the_suite()
        return self._parts

    def stop(self, reason: str) -> None:
        """Keep a picture of what the browser shows now."""
        self.recorder.problem(reason, fatal=True, camera=self._parts.screenshot if self._parts else None)

    def leave(self) -> None:
        """End this worker's sessions and browser."""
        parts, self._parts = self._parts, None
        if parts:
            try:
                parts.close()
            except Exception as error:  # The report must be written all the same.
                self.recorder.problem(f"A worker could not end its sessions ({type(error).__name__}: {error}).")

    def finish(self) -> Conclusion:
        """In the last worker: wait for the others, clear the stage, and conclude."""
        self.leave()
        self.runner.wait_for_other_workers()
        if self._stage:
            self._stage.release()
        else:
            release_stage(self.runner.folder, self.runner.pid)
        if lost := self.runner.lost_workers(self._own_output):
            self.record.remove(Problem(LEADER_DIED, fatal=True))
            self.recorder.problem(
                f"{lost} of pabot's workers died: see their *_stderr.out in pabot_results.", fatal=True
            )
        about = self.record.get(About, About.key) or self.about
        ran = {test.key for test in self.record.all(WrittenTestRan)}
        if self.record.count(CutShort):
            self.record.drop_unfinished()
            self.record.add(replace(about, narrowed=(*about.narrowed, "--exitonfailure")), replace=True)
            if not any(test.status == "FAIL" for test in self.record.all(RobotTest)):
                self.recorder.problem("--exitonfailure stopped the run at a known finding: run without it.")
        elif not about.narrowed and not self.stopped:
            self.record.add(replace(about, narrowed=why_narrowed(self.root, ran)), replace=True)
        mask_robot_outputs(self.runner, self._own_output)
        Memory(self.runner.out).drop_late_secrets()
        with self._held:
            return conclude(self.config, self.record.path, self.runner.out)

    def _join(self, config: Config) -> Stage:
        runner = self.runner
        stage = join_stage(config, self.options, runner.folder, runner.out, runner.pid, STAGE_OWNER, _start_node)
        self.record.add(replace(self.record.get(About, About.key) or self.about, url=stage.url), replace=True)
        return stage


def _settings(config: Config, about: About) -> str:
    """A digest of all but the application that a page's result depends on. A run's limits may be raised."""
    keys = sorted(pair for pair in settings_of(config).digests.items() if pair[0] != "limits.pages")
    own = [*(config.engineering / OWN_FOLDER).glob("*.py"), *config.folder.glob("resources/**/*.resource")]
    checks = [path.read_bytes() for path in sorted([*own, *config.folder.glob("suites/1_walk/*.robot")])]
    return digest_of([__version__, about.axe, about.reach, about.private, keys, checks])


def _sampling(walk: Walk, deep: bool) -> str:
    """How the report says which records and links were taken."""
    by_shape, to_any_depth = (deep and name not in walk.model_fields_set for name in ("records_per_route", "depth"))
    first = (
        "the first record was" if walk.records_per_route == 1 else f"the first {walk.records_per_route} records were"
    )
    links = "to each new route" if to_any_depth else f"to a depth of {walk.depth}"
    return f"Of each list, {'one record of each shape was' if by_shape else first} opened. Links were followed {links}."


def _start_node() -> None:
    """Browser starts its Node at the first question, which can be while the stage comes up. A failure shows later."""
    with suppress(RuntimeError):
        BuiltIn().get_library_instance("Browser").get_browser_catalog()


def check_journeys(options: Options, root: Path) -> None:
    names = {test.journey for test in written_tests(root) if test.journey}
    for name in options.journey:
        if name not in names:
            raise CrawlError(f"Unknown journey '{name}'; {suggest(name, names)}")
