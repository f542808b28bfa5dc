"""The config lines that an examination suggests."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from FeatureCrawl.checks.shared_address import UNNAMED
from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.errors import quoted


@dataclass(frozen=True)
class Suggestion:
    """A `safe` one lets no further request pass, and hides no fault of a page that a persona is offered."""

    table: str
    key: str
    value: str | list[str]
    why: str
    safe: bool = True

    def lines(self) -> list[str]:
        if isinstance(self.value, str):
            return [f"# {self.why}", f"{self.key} = {quoted([self.value])}"]
        if self.safe:
            return [f"# {self.why}", f"{self.key} = [{quoted(self.value)}]"]
        return [f"# {self.why}", f"{self.key} = [", *(f"    {quoted([one])}," for one in self.value), "]"]


def suggestions(config: Config, run: Run) -> Iterator[Suggestion]:
    if apis := sorted({seen.api for seen in run.examined if seen.api}):
        why = "The pages send their user's credentials there. Keep only what is the application's own."
        yield Suggestion("app", "origins", [*config.app.origins, *apis], why, safe=False)
    if selector := next((seen.logout for seen in run.examined if seen.logout), ""):
        yield Suggestion("login", "logout", [selector], "It turns the logout journeys on.")
    if creating := sorted({one.creates for seen in run.examined for one in seen.sections if one.creates}):
        why = "These led straight to a record, so opening them may have created one."
        yield Suggestion("walk", "skip", [*config.walk.skip, *creating], why)
    if described := next((seen.description for seen in run.examined if seen.description), ""):
        yield Suggestion("walk", "routes", [described], "This OpenAPI description lists routes to try as each persona.")
    if config.database and (changed := _changed_by_looking(run, config.database.expected_changes)):
        why = "Logging in and opening the menu changed these."
        yield Suggestion("database", "expected_changes", [*config.database.expected_changes, *changed], why)
    if rules := blocked_rules(run):
        why = "Keep only the requests that change nothing."
        yield Suggestion("walk", "reads", list(dict.fromkeys([*config.walk.reads, *rules])), why, safe=False)
    if selectors := sorted({seen.refusal for seen in run.examined if seen.refusal}):
        why = "Forbidden pages answer with a server error and this notice. Narrow it if a real crash shows it too."
        yield Suggestion("signals", "refusal", ", ".join(filter(None, [config.signals.refusal, *selectors])), why)


def _changed_by_looking(run: Run, expected: list[str]) -> list[str]:
    """A table stands for its columns."""
    names = {entry.key for entry in run.changed_by_looking}
    return sorted(name for name in names - set(expected) if name.rpartition(".")[0] not in {*names, *expected})


def blocked_rules(run: Run, named: bool = True) -> list[str]:
    """The `walk.reads` lines for what the guard stopped: those that name an operation, or those that cannot."""
    return sorted({each.rule for each in run.blocked if each.rule and each.rule.endswith(UNNAMED) != named})


def ignore_rules(run: Run) -> Iterator[str]:
    """A request that fails in one section is that section's fault. One that fails in several may be noise."""
    sections: dict[tuple[str, str], set[str]] = defaultdict(set)
    for noise in (noise for seen in run.examined for noise in seen.noise):
        sections[noise.check, noise.path].add(noise.section)
    for (check, path), where in sorted(sections.items()):
        if len(where) > 1:
            yield from ("", "[[ignore]]", f"check = {quoted([check])}", f"url = {quoted([path])}")
            yield f'reason = ""  # It fails in {len(where)} sections. If it is harmless, say why.'
