"""What can be found wrong with a project from its files alone: no browser, database or password."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

from FeatureCrawl.adapters import load_adapter
from FeatureCrawl.cli import named_files
from FeatureCrawl.cli.tool_list import ledger_problems, read_ledger
from FeatureCrawl.config import Config
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.mutation import load_mutants
from FeatureCrawl.robot.suite_tree import VERDICT_TAG, WrittenTest, written_tests
from FeatureCrawl.runner.packaged_files import suites_for
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.points import check_points
from FeatureCrawl.verdict.ratchet import load_ratchet


@dataclass
class Outcome:
    """`unreadable` are files that a run would refuse, and `seen` says what was looked at."""

    problems: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)


def check_project(config: Config) -> Outcome:
    project = _Project(config)
    steps: list[Callable[[], Iterable[str]]] = [
        project.personas,
        project.journeys,
        project.ratchet,
        project.tools,
        project.points,
        project.mutants,
        partial(project.read, named_files.listed_routes),
        partial(project.read, named_files.saved_logins),
        partial(project.read, named_files.hasher),
        partial(project.read, named_files.cast),
    ]
    for step in steps:
        try:
            project.outcome.problems += step()
        except CrawlError as error:
            project.outcome.unreadable += [] if str(error) in project.outcome.unreadable else [str(error)]
    return project.outcome


class _Project:
    def __init__(self, config: Config) -> None:
        self.config, self.outcome = config, Outcome()

    @cached_property
    def tests(self) -> list[WrittenTest]:
        with suites_for(self.config) as suites:
            return written_tests(suites)

    def names(self, pending: bool) -> list[str]:
        return [test.journey for test in self.tests if test.journey and (test.pending is not None) == pending]

    def read(self, reader: Callable[[Config], list[str]]) -> list[str]:
        self.outcome.seen += reader(self.config)
        return []

    def personas(self) -> Iterator[str]:
        config = self.config
        self.outcome.seen.append(counted(len(config.personas), "persona"))
        users = [persona for persona in config.personas.values() if persona.logs_in]
        # Without declared grants, rights can differ only between two users, or by the application's own answer.
        inferred = len(users) > 1 or bool(config.app.adapter) or any(config.permissions.model_dump().values())
        if users and not any(_restricted(persona, inferred) for persona in users):
            yield (
                "No persona is really restricted, so no permission can be tested:"
                " add a user with fewer rights, or declare what one is refused."
            )

    def journeys(self) -> Iterator[str]:
        built, pending = self.names(pending=False), self.names(pending=True)
        self.outcome.seen.append(f"{counted(len(built), 'journey')} and {len(pending)} pending")
        if not any(VERDICT_TAG in test.tags for test in self.tests):
            yield "No test is tagged verdict, so no run is a full one: restore suites/9_verdict.robot."
        for name, times in Counter(built + pending).items():
            if name in built and name in pending:
                yield f"The journey '{name}' is both built and pending: remove the pending test."
            elif times > 1:
                yield f"{times} journeys are called '{name}': give each a tag of its own."
        for test in self.tests:
            if test.pending == "":
                yield f"The pending test '{test.name}' has no reason: give it 'Journey Is Pending' with one."
            elif test.pending and "pending" not in test.tags:
                yield f"The test '{test.name}' is pending: tag it pending."

    def ratchet(self) -> Iterator[str]:
        ratchet = load_ratchet(self.config.engineering)
        entries = (*ratchet.known, *ratchet.intermittent)
        self.outcome.seen.append(counted(len(entries), "listed finding"))
        yield from ratchet.strangers(self.config.personas).values()
        for (finding_id, *_), times in Counter(
            (entry.name, entry.match, entry.cause, entry.personas, entry.canaries) for entry in entries
        ).items():
            if times > 1:
                yield f"{files.KNOWN} lists '{finding_id}' {times} times: keep one."
        for name in sorted(set(ratchet.inventory.journeys) & set(self.names(pending=True))):
            yield f"The saved journey '{name}' is pending: build it, or remove it from {files.INVENTORY}."

    def tools(self) -> Iterator[str]:
        config, ledger = self.config, read_ledger(self.config.engineering)
        adapter = load_adapter(config, None)
        try:
            every = adapter.tool_links()
        except Exception as error:
            raise CrawlError(
                f"The adapter's tool_links failed ({type(error).__name__}: {error}): make it answer with no database."
            ) from error
        granted = {tool for persona in config.personas.values() for tool in persona.tools or ()}
        tools = set(every) if every is not None else {*granted, *(config.tools.links if config.tools else ())}
        self.outcome.seen.append(counted(len({*tools, *ledger.tools}), "tool"))
        for tool in sorted(granted - tools):
            yield f"A persona is granted '{tool}', which is no tool of the application; {suggest(tool, tools)}"
        yield from ledger_problems(ledger, tools, every is not None, self.names(False), self.names(True))

    def points(self) -> list[str]:
        return check_points(self.config.engineering, (tag for test in self.tests for tag in test.tags))

    def mutants(self) -> Iterator[str]:
        listed, personas = load_mutants(self.config.engineering), {*self.config.personas, ANONYMOUS}
        self.outcome.seen.append(counted(len(listed.mutants), "mutant"))
        for name in sorted({listed.case_of(mutant)[1].persona or ANONYMOUS for mutant in listed.mutants} - personas):
            yield f"mutants.toml names the persona '{name}', which the config does not have; {suggest(name, personas)}"


def _restricted(persona: Persona, inferred: bool) -> bool:
    """Declared sections that are all editable, and nothing else, describe an administrator."""
    levels = [*persona.sections.values(), *(level for fields in persona.fields.values() for level in fields.values())]
    declared = bool(persona.refused or persona.never_sees) or any(level < 2 for level in levels)
    return not persona.unrestricted and (declared or (inferred and not persona.sections))
