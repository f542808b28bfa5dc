"""`engineering/mutants.toml`: the faults to inject, and the cases that must catch them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from FeatureCrawl.config.base import Table, read_file
from FeatureCrawl.config.schema import Text
from FeatureCrawl.model.coverage import Depth
from FeatureCrawl.model.errors import CrawlError, suggest

FILE_NAME = "mutants.toml"
SINCE = "since"
"""The case of a source mutant that names none, and no one page or journey."""
_WALKED = ("list", "edit", "area", "menu")


class Case(Table):
    """What is run: some pages, journeys, all that has changed, a Robot suite, or any test command."""

    persona: Text | None = None
    """Whose pages. Default: everyone's."""
    only: tuple[Text, ...] = ()
    """The sections, as for `--only`."""
    phase: Literal["walk", "oracle", "writes"] = "walk"
    """What is done with those sections."""
    reach: Depth | None = None
    """As for `--reach`. Default: that of a run."""
    press: str = ""
    """Only these controls, as for `--press`."""
    journey: tuple[Text, ...] = ()
    """The journeys, as for `--journey`."""
    since: bool = False
    """All that differs from a whole run, as `--since` finds it. Only for source mutants."""
    suite: Text | None = None
    """A Robot file or folder that uses the library."""
    test: Text | None = None
    """Only this test of the suite."""
    command: tuple[str, ...] = ()
    """A test program and its arguments. `{python}` is filled in."""
    seconds: float = Field(default=300, gt=0)
    """How long one run may take."""

    @field_validator("only", "journey", mode="before")
    @classmethod
    def _one_or_more(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _runs_one_thing(self) -> Self:
        if sum(map(bool, (self.only, self.journey, self.since, self.suite, self.command))) != 1:
            raise ValueError("give a case exactly one of only, journey, since, suite and command")
        for key, needed in (("persona", "only"), ("phase", "only"), ("test", "suite")):
            if key in self.model_fields_set and not getattr(self, needed):
                raise ValueError(f"'{key}' belongs to a case with '{needed}'; take it out")
        return self


class Mutant(Table):
    """One fault."""

    model_config = ConfigDict(str_strip_whitespace=False)

    name: Annotated[str, Field(min_length=1, max_length=100)]
    url: Text | None = None
    """For a response mutant: a glob of the addresses whose answers are changed."""
    file: Text | None = None
    """For a source mutant: the file that is changed."""
    find: Text
    """The exact text to replace."""
    replace: str
    """What takes its place."""
    count: int = Field(default=1, ge=1)
    """How often `find` occurs in the file."""
    caught_by: str = ""
    """A finding's id, in which `*` matches anything, or the name of a suite's test."""
    shows: str = ""
    """Text that the finding's detail, the test's message or the command's output must hold."""
    case: str = ""
    """Default: the page or journey that `caught_by` names, or else for a source mutant all that has changed."""

    @property
    def kind(self) -> str:
        return "source" if self.file else "response"

    @property
    def names_a_finding(self) -> bool:
        return self.caught_by.count(":") >= 3

    @model_validator(mode="after")
    def _is_one_change(self) -> Self:
        if bool(self.url) == bool(self.file):
            raise ValueError(f"give '{self.name}' exactly one of url and file")
        if self.find == self.replace:
            raise ValueError(f"'{self.name}' changes nothing; make replace differ from find")
        if self.url and "count" in self.model_fields_set:
            raise ValueError(f"'{self.name}' replaces every occurrence in an answer; take its count out")
        if self.url and not self.url.startswith(("/", "*")):
            raise ValueError(f"the url of '{self.name}' is not a path; write it like /static/app.js or /api/*")
        return self


class Mutants(Table):
    """mutants.toml. Paths are relative to featurecrawl.toml."""

    cases: dict[str, Case] = {}  # noqa: RUF012
    mutant: tuple[Mutant, ...] = ()

    @property
    def mutants(self) -> tuple[Mutant, ...]:
        return self.mutant

    def case_of(self, mutant: Mutant) -> tuple[str, Case]:
        if mutant.case:
            if mutant.case not in self.cases:
                raise ValueError(
                    f"'{mutant.name}' names the unknown case '{mutant.case}'; {suggest(mutant.case, self.cases)}"
                )
            return mutant.case, self.cases[mutant.case]
        persona, section, mode, *_ = [*mutant.caught_by.split(":"), "", ""]
        if mutant.names_a_finding and section == "journey" and "*" not in mode:
            return f"journey:{mode}", Case(journey=(mode,))
        page, _, presses = mode.partition(">")
        if mutant.names_a_finding and presses and page in _WALKED and "*" not in persona + section + presses:
            return f"{persona}:{section}:{mode}", Case(
                persona=persona, only=(section,), reach="controls", press=presses
            )
        if mutant.names_a_finding and mode in (*_WALKED, "oracle") and "*" not in persona + section:
            case = Case(persona=persona, only=(section,), phase="oracle" if mode == "oracle" else "walk")
            return f"{persona}:{section}:{case.phase}", case
        if mutant.file:
            return SINCE, self.cases.get(SINCE, Case(since=True))
        raise ValueError(f"the caught_by of '{mutant.name}' names no one page or journey; give the mutant a case")

    def select(self, names: Sequence[str]) -> list[Mutant]:
        """The mutants with one of these names, or in one of these cases. With no names, all."""
        known = [{mutant.name, self.case_of(mutant)[0].removeprefix("journey:")} for mutant in self.mutants]
        for name in names:
            if name not in (every := set().union(*known)):
                raise CrawlError(f"Unknown case or mutant '{name}'; {suggest(name, every)}")
        return [mutant for mutant, own in zip(self.mutants, known, strict=True) if not names or own & set(names)]

    @model_validator(mode="after")
    def _each_can_be_judged(self) -> Self:
        for name, count in Counter(mutant.name for mutant in self.mutants).items():
            if count > 1:
                raise ValueError(f"{count} mutants are named '{name}'; give each its own name")
        for mutant in self.mutants:
            case = self.case_of(mutant)[1]
            if case.command and mutant.url:
                raise ValueError(f"'{mutant.name}' changes an answer, which a command never gets; give it a file")
            if case.since and mutant.url:
                raise ValueError(f"'{mutant.name}' changes an answer, which --since does not see; give it another case")
            if case.since and not mutant.caught_by:
                continue
            if not (case.command or mutant.names_a_finding or (case.suite and mutant.caught_by)):
                wanted = "a test's name or a finding's id" if case.suite else "persona:section:mode:check"
                raise ValueError(f"'{mutant.name}' names nothing that can catch it; write caught_by as {wanted}")
            any_failure = case.command or not mutant.names_a_finding or mutant.caught_by.endswith(":outcome")
            if any_failure and not mutant.shows.strip():
                raise ValueError(f"any failure would kill '{mutant.name}'; put the text of the right one in shows")
        return self


def load_mutants(engineering: Path) -> Mutants:
    """With no file there are none."""
    path = engineering / FILE_NAME
    return read_file(path, Mutants) if path.exists() or path.is_symlink() else Mutants()
