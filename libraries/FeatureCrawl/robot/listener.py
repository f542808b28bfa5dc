"""The library's listener: adds a test for each piece of work, turns findings into statuses, and gives the verdict."""

import re
import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from robot.api import SkipExecution, logger
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import escape

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.model.entries import CutShort, RobotTest, WorkKind, WrittenTestRan
from FeatureCrawl.model.errors import NO_SPACE, CrawlError, disk_full
from FeatureCrawl.model.redaction import redact, redact_url
from FeatureCrawl.model.text import visible
from FeatureCrawl.robot.choice import PERSONA_TAG, names_a_persona
from FeatureCrawl.robot.crawl import Crawl
from FeatureCrawl.robot.internals import global_variable, rerun_output
from FeatureCrawl.robot.log_steps import LogSteps
from FeatureCrawl.robot.statuses import give_verdict, log_findings, set_status, with_findings
from FeatureCrawl.robot.suite_tree import VERDICT_TAG, bring_back, plans_the_oracle, test_key, written_tests
from FeatureCrawl.robot.workers import Runner, end_soon_after_sigterm
from FeatureCrawl.store.recorder import TestFindings
from FeatureCrawl.verdict.judge import STOPPED

OTHER_SHARD = "other-shard"
# As in libraries.resource. With other arguments, Robot would make a second instance, and that a second Node.
_BROWSER_ARGUMENTS = (
    "auto_closing_level=MANUAL",
    "enable_playwright_debug=disabled",
    "run_on_failure=None",
    "tracing_group_mode=Playwright",
)
Ending = Callable[[Any], None]


@dataclass(frozen=True)
class Phase:
    """Work that workers take one piece at a time. Each piece is a test whose `steps` are given a number.

    `take` gives the next piece with its name, or None. `when_cut` is called in place of `when_done` if the run stops.
    """

    name: str
    take: Callable[[], tuple[str, Any] | None]
    steps: Callable[[Any], list[str]]
    when_done: Callable[[], None] = lambda: None
    when_cut: Callable[[], None] = lambda: None


class Listener:
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, config_path: str) -> None:
        self._config_path = config_path
        self._crawl: Crawl | CrawlError | None = None
        self._root: Any = None
        self._phase: Phase | None = None
        self._added: dict[int, str] = {}
        self._copies: dict[int, str] = {}
        self._brought_back: list[Any] = []
        self._journey = ""
        self._concluded = False
        self.items: list[Any] = []
        self.test: Any = None
        self.result: Any = None
        self.steps = LogSteps()
        self.endings: list[Ending] = []
        """Called with the test's result when it ends, the last first."""
        self.during_test = ExitStack()

    @property
    def crawl(self) -> Crawl:
        if self._concluded:
            raise RuntimeError("The crawl ends with the last test: call this keyword in a test.")
        if self._crawl is None:
            try:
                root = self._root.source if self._root else None
                self._crawl = Crawl(global_variable, root, self._config_path, _browser, rerun_output())
            except CrawlError as error:
                self._crawl = error
        if isinstance(self._crawl, CrawlError):
            raise self._crawl
        return self._crawl

    @property
    def _running(self) -> Crawl | None:
        return self._crawl if isinstance(self._crawl, Crawl) and not self._concluded else None

    def stop(self, error: CrawlError) -> None:
        """No worker starts new work after this. The first cause is the one that is reported."""
        if (crawl := self._running) and not crawl.stopped:
            crawl.stop(str(error))

    def repeat_for(self, personas: tuple[str, ...]) -> tuple[str, ...]:
        """Add a copy of this test for each persona but the first. Gives the one that this test runs as, if any."""
        if own := self._copies.get(id(self.test)):
            return (own,)
        tests = self.test.parent.tests
        for persona in reversed(personas[1:]):
            tests.insert(
                tests.index(self.test) + 1, copy := self.test.copy(name=f"{self.test.name} (as {escape(persona)})")
            )
            self._copies[id(copy)] = persona
        return personas[:1]

    def begin_phase(self, phase: Phase) -> None:
        self._phase = phase

    def begin_planned(
        self,
        name: str,
        kind: WorkKind,
        items: Mapping[str, Any],
        steps: Callable[[Any], list[str]],
        when_done: Callable[[], None] = lambda: None,
    ) -> None:
        """Begin a phase whose work is all known. Each piece's name begins with its persona."""
        record, keys = self.crawl.record, list(items)
        for number, key in enumerate(keys):
            record.plan(name, [(f"{name} {key}", number)], key.partition(":")[0], kind)

        def take() -> tuple[str, Any] | None:
            claimed = record.claim(name)
            return claimed and (keys[claimed[1]], items[keys[claimed[1]]])

        self._phase = Phase(name, take, steps, when_done)

    def takes(self, phase: str, key: str) -> bool:
        """Whether Robot's options leave this piece to this run. A plan that failed is repeated whole."""
        choice = self.crawl.choice
        again = choice.again if any(phase in test.tags for test in self._brought_back) else None
        repeats = not again or any(re.sub(r" \(\d+\)$", "", work) == f"{phase} {key}" for work in again)
        return choice.takes([phase], key.partition(":")[0]) and repeats

    def will_probe(self) -> bool:
        """Whether this run has the test of permissions. Under pabot it may be in another worker."""
        if any(map(plans_the_oracle, self._root.all_tests)):
            return True
        crawl = self.crawl
        written = written_tests(crawl.root) if crawl.runner.parallel and crawl.root and crawl.root.is_dir() else []
        return any("oracle" in test.tags and crawl.choice.leaves(test.tags) for test in written)

    def begin_journey(self, name: str, persona: str) -> None:
        """Skip this test if another shard runs it, or if Robot's options leave its persona out."""
        self._journey = f"journey {name}"
        if not self.crawl.selection.in_shard(self._journey):
            self.result.tags.add(OTHER_SHARD)
            raise SkipExecution("Another shard runs it.")
        if persona and not self.crawl.choice.takes(self.test.tags, persona):
            raise SkipExecution(f"Not run: the chosen tags leave {PERSONA_TAG}{persona} out.")

    def start_suite(self, suite: Any, result: Any) -> None:
        if self._root is None:
            Runner.find(global_variable).mark_children()
            end_soon_after_sigterm()
            self._root = suite
            while self._root.parent:
                self._root = self._root.parent
        if suite is self._root and suite.suites:
            self._complete_the_choice(suite)
            # The verdict comes last, and every test counts toward it, also in a suite that does not import us.
            suite.suites = sorted(suite.suites, key=lambda child: any(VERDICT_TAG in test.tags for test in child.tests))
            for test in suite.all_tests:
                if not any(one.name == "FeatureCrawl" for one in test.parent.resource.imports):
                    test.parent.resource.imports.library("FeatureCrawl")

        if any(VERDICT_TAG in test.tags for test in suite.tests) and not BuiltIn().dry_run_active:
            with suppress(CrawlError):  # The verdict's test gives it.
                self._add_the_writes(self.crawl, suite)

    def start_test(self, test: Any, result: Any) -> None:
        self.test, self.result, self._journey = test, result, ""
        self.steps = LogSteps(result, result.name if id(test) in self._added else "")
        if VERDICT_TAG in result.tags:
            result.tags.remove(f"{PERSONA_TAG}*")  # They only let it through Robot's --include.
        if BuiltIn().dry_run_active:
            return
        try:
            self.crawl.recorder.test = TestFindings()
        except CrawlError:
            return

    def end_test(self, test: Any, result: Any) -> None:
        self.steps.end_test()
        if not (crawl := self._running):
            if isinstance(self._crawl, CrawlError) and VERDICT_TAG in result.tags:
                result.status, result.message = "FAIL", str(self._crawl)
            return
        if "robot:exit" in result.tags and "exit-on-failure" in result.message:
            self._leave_out(crawl, test)
        else:
            if "terminated by signal" in result.message or ("robot:exit" in result.tags and not crawl.stopped):
                crawl.recorder.problem(STOPPED, fatal=True)
            if NO_SPACE.match(result.message):
                self.stop(disk_full(crawl.runner.out))
            self._end_work(crawl, test, result)
            self._record_test(crawl, test, result, unexplained=set_status(crawl, result, id(test) in self._added))
        if self._is_last(test):
            self._conclude(crawl, result)
        elif VERDICT_TAG in result.tags:
            result.status, result.message = "SKIP", "The last test to end gives the verdict."

    def end_suite(self, suite: Any, result: Any) -> None:
        """A failed teardown fails its suite's tests after they have ended."""
        result.message = redact(result.message)
        if isinstance(self._crawl, Crawl) and result.has_teardown and result.teardown.failed:
            source, message = test_key(suite.source, "", self._root.source).strip(), redact(result.teardown.message)
            self._crawl.record.add(RobotTest(f"Teardown of {result.name}", source, "FAIL", (), message, True))

    def end_body_item(self, _: Any, result: Any) -> None:
        self.steps.name_the_page(result)
        if result.message:
            result.message = visible(redact(result.message))

    def log_message(self, message: Any) -> None:
        if message.message:
            message.message = visible(redact(message.message))

    def close(self) -> None:
        """The last test may have been in a suite that does not import the library."""
        if crawl := self._running:
            self._concluded = True
            if crawl.runner.last:
                logger.console(f"\n\n{crawl.finish().text}")
            else:
                crawl.leave()

    def log_news(self) -> str:
        """Gives what of it is red."""
        return log_findings(crawl) if (crawl := self._running) else ""

    def _complete_the_choice(self, top: Any) -> None:
        """Under pabot, one worker does this: the one that has the verdict's test."""
        by_robot = rerun_output() or names_a_persona(global_variable("OPTIONS").include)
        judges = any(VERDICT_TAG in test.tags for test in top.all_tests)
        if by_robot and judges and top.source and not BuiltIn().dry_run_active:
            with suppress(CrawlError):  # The verdict's test gives it.
                crawl = self.crawl
                self._brought_back = bring_back(top, lambda test: crawl.choice.misses(test, crawl.personas))

    def _add_the_writes(self, crawl: Crawl, suite: Any) -> None:
        """They come just before the verdict, in the last worker: there all other work has ended."""
        wanted = not crawl.choice.include or names_a_persona(crawl.choice.include) or "writes" in crawl.choice.include
        chosen = wanted and any(crawl.choice.takes(["writes"], persona) for persona in crawl.personas)
        if crawl.options.reach == "writes" and crawl.runner.last and chosen:
            for place, name in enumerate(("Plan The Forms", "Plan The Forbidden Writes")):
                suite.tests.insert(
                    place, test := suite.tests[-1].copy(name=name, doc="", tags=["writes", "plan"], body=[])
                )
                test.body.create_keyword(f"FeatureCrawl.{name}")

    def _leave_out(self, crawl: Crawl, test: Any) -> None:
        """`--exitonfailure` keeps this test from running, and this worker from taking more work."""
        phase, self._phase = self._phase, None
        if phase:
            self._guarded(crawl, phase.when_cut)
        if VERDICT_TAG in test.tags:
            crawl.record.add(WrittenTestRan(test_key(test.source, test.name, self._root.source)))
        else:
            crawl.record.add(CutShort())

    def _end_work(self, crawl: Crawl, test: Any, result: Any) -> None:
        with self.during_test:
            endings, self.endings = self.endings, []
            for ending in reversed(endings):
                self._guarded(crawl, lambda ending=ending: ending(result))  # type: ignore[misc]
            if (work := self._added.get(id(test))) and not crawl.stopped:
                crawl.record.end(work)
        self.log_news()
        if self._phase and not self._add_next_test(crawl, self._phase, test):
            phase, self._phase = self._phase, None
            self._guarded(crawl, phase.when_cut if crawl.stopped else phase.when_done)
        self.log_news()

    def _guarded(self, crawl: Crawl, step: Callable[[], None], fatal: bool = False) -> None:
        """Robot only logs a listener's error, so one here must reach the verdict."""
        try:
            step()
        except CrawlError as error:
            self.stop(error)
        except Exception as error:
            cause = error if isinstance(error, PageTrouble) else f"{type(error).__name__}: {error}"
            crawl.recorder.problem(f"A test could not be ended properly ({cause}).", fatal)
            logger.debug(traceback.format_exc())

    def _add_next_test(self, crawl: Crawl, phase: Phase, after: Any) -> bool:
        taken: list[tuple[str, Any] | None] = []
        if not crawl.stopped:
            self._guarded(crawl, lambda: taken.append(phase.take()), fatal=True)
        if crawl.stopped or not (taken and taken[0]):
            return False
        key, item = taken[0]
        self.items.append(item)
        # Robot evaluates a test's name, tags and arguments. Text from the application is escaped, or not passed.
        persona = key.partition(":")[0]
        test = after.copy(
            name=escape(visible(redact_url(key))), doc="", tags=[phase.name, escape(f"{PERSONA_TAG}{persona}")], body=[]
        )
        for keyword in phase.steps(item):
            test.body.create_keyword(keyword, [str(len(self.items) - 1)])
        tests = after.parent.tests
        tests.insert(tests.index(after) + 1, test)
        self._added[id(test)] = f"{phase.name} {key}"
        return True

    def _record_test(self, crawl: Crawl, test: Any, result: Any, unexplained: bool) -> None:
        key = test_key(test.source, "", self._root.source).strip()
        if id(test) not in self._added:
            crawl.record.add(WrittenTestRan(f"{key} {test.name}"))
        if OTHER_SHARD not in result.tags and VERDICT_TAG not in result.tags:
            ended = RobotTest(
                result.name, key, result.status, tuple(result.tags), result.message.partition("\n")[0], unexplained
            )
            work, seconds = (
                self._added.get(id(test), self._journey),
                (datetime.now() - result.start_time).total_seconds(),
            )
            timed = replace(ended, work=work, seconds=round(seconds, 2), copy_for=self._copies.get(id(test), ""))
            crawl.record.add(with_findings(crawl, timed, result.id), replace=result.failed)

    def _is_last(self, test: Any) -> bool:
        suite = test.parent
        if suite.tests[-1] is not test:
            return False
        while suite.parent:
            if suite.parent.suites[-1] is not suite or suite.parent.tests:
                return False
            suite = suite.parent
        return True

    def _conclude(self, crawl: Crawl, result: Any) -> None:
        self._concluded = True
        if crawl.runner.last:
            give_verdict(crawl, result)
            return
        crawl.leave()
        if VERDICT_TAG in result.tags:
            result.status, result.message = "SKIP", "The last worker gives the verdict."


def _browser() -> Any:
    """The suite's Browser library. A suite that has none gets one that logs no secret."""
    try:
        return BuiltIn().get_library_instance("Browser")
    except RuntimeError:
        BuiltIn().import_library("Browser", *_BROWSER_ARGUMENTS)
        return BuiltIn().get_library_instance("Browser")
