"""What a run amounts to, beside what the ratchet asks of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from FeatureCrawl.model.entries import Posture, Run
from FeatureCrawl.verdict.files import Floors
from FeatureCrawl.verdict.ratchet import Ratchet


@dataclass(frozen=True)
class Coverage:
    """Pages and checks against their floors. `persona` is empty for the whole run."""

    persona: str
    pages: int
    checks: int
    floors: Floors


@dataclass(frozen=True)
class RuleCount:
    """A posture rule. `budget` is None where no budget applies; `overruns` are the pages to blame."""

    rule: str
    pages: tuple[Posture, ...]
    budget: int | None
    overruns: tuple[Posture, ...]


def coverage(run: Run, ratchet: Ratchet) -> tuple[Coverage, ...]:
    pages = Counter(page.persona for page in run.pages)
    checks = Counter(checked.persona for checked in run.checked)
    banked = ratchet.inventory.personas
    personas = sorted({*pages, *(banked if run.about.full else ())})
    return (
        Coverage("", len(run.pages), len(run.checked), ratchet.inventory),
        *(Coverage(name, pages[name], checks[name], banked.get(name, Floors())) for name in personas),
    )


def posture_counts(run: Run, ratchet: Ratchet) -> tuple[RuleCount, ...]:
    by_rule: dict[str, list[Posture]] = defaultdict(list)
    for posture in run.posture:
        by_rule[posture.rule].append(posture)
    budgets = None if run.about.audit or ratchet.budget is None else ratchet.budget.budgets
    counts = []
    for rule in sorted({*by_rule, *(budgets or ())}):
        pages = tuple(by_rule[rule])
        budget = None if budgets is None else budgets.get(rule, 0)
        if budget is not None:
            budget += sum(ratchet.is_unmeasured(page, run.about) for page in pages)
        overruns = tuple(page for page in pages if ratchet.overruns(page, run.about))
        if not overruns and budget is not None:
            overruns = tuple(ratchet.further_states(rule, pages, run.about))
        if not overruns and budget is not None and len(pages) > budget:
            overruns = pages
        counts.append(RuleCount(rule, pages, budget, overruns))
    return tuple(counts)


def routes_opened(run: Run) -> dict[str, tuple[str, ...]]:
    """By persona."""
    routes: dict[str, set[str]] = defaultdict(set)
    for page in run.pages:
        routes[page.persona].add(f"{page.section} (a record)" if page.mode == "edit" else page.section)
    for countable in run.countables:
        if countable.kind == "routes" and countable.state == "done":
            routes[countable.persona].add(countable.name)
    return {persona: tuple(sorted(names)) for persona, names in routes.items()}


def journeys_run(run: Run) -> set[str]:
    return {journey.name for journey in run.journeys if journey.status in ("passed", "failed")}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
