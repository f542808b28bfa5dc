"""Page quality as people read it: each rule once, and under it each address once, however many personas saw it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from FeatureCrawl.model.entries import PageId, Posture, Run
from FeatureCrawl.model.proof import Element
from FeatureCrawl.reports.wording import meaning
from FeatureCrawl.verdict.measures import RuleCount, counted


@dataclass(frozen=True)
class RulePage:
    """`visits` holds one entry for each persona and state of the page. It is `over` if one of them is red."""

    visits: tuple[Posture, ...]
    over: bool = False

    @property
    def personas(self) -> list[str]:
        return sorted({each.persona for each in self.visits})

    @property
    def ways(self) -> list[tuple[str, ...]]:
        """The steps to each state that breaks the rule."""
        return sorted({each.steps for each in self.visits if each.steps})

    @property
    def screenshots(self) -> list[str]:
        return list(dict.fromkeys(each.screenshot for each in self.visits if each.screenshot))

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        """Those of every visit. Two alike on one page are still two."""
        found: list[Element] = []
        for visit in self.visits:
            found += [each for each in visit.axe.elements if each not in found]
        return tuple(found)


@dataclass(frozen=True)
class BrokenRule:
    """`measured` is the run's number of pages. The budget counts each dialog and tab too."""

    rule: str
    pages: tuple[RulePage, ...]
    measured: int
    budget: int | None = None

    @property
    def red(self) -> bool:
        return any(page.over for page in self.pages)

    @property
    def headline(self) -> str:
        said = next((page.visits[0].axe.says for page in self.pages), "")
        return said or meaning(self.rule).removesuffix(".")

    @property
    def help_url(self) -> str:
        url = self.pages[0].visits[0].axe.help_url if self.pages else ""
        return url if url.startswith("https://") else ""

    @cached_property
    def first_with(self) -> dict[tuple[Element, ...], RulePage]:
        """The first page with each set of elements. A fault of the frame is on every page, and is spelt out once."""
        return {page.elements: page for page in reversed(self.pages)}

    @cached_property
    def broken_on(self) -> int:
        return count_pages(visit for page in self.pages for visit in page.visits)

    @property
    def extent(self) -> str:
        places = sum(len(page.visits) for page in self.pages)
        budget = "" if self.budget is None else f" (uses {places:,} of a budget of {self.budget:,})"
        return f"{self.broken_on:,} of {counted(self.measured, 'page')}{budget}"


def broken_rules(run: Run, counts: Iterable[RuleCount]) -> list[BrokenRule]:
    """Those that turn the run red come first, then the most widespread."""
    measured = pages_seen(run)
    rules = [BrokenRule(each.rule, _pages(each.pages, each.overruns), measured, each.budget) for each in counts]
    return sorted(rules, key=lambda rule: (not rule.red, -rule.broken_on, rule.rule))


def doubtful_rules(run: Run) -> list[BrokenRule]:
    """The rules that axe could not decide."""
    by_rule: dict[str, list[Posture]] = defaultdict(list)
    for each in run.for_a_person:
        by_rule[each.rule].append(each)
    measured = pages_seen(run)
    return [BrokenRule(rule, _pages(visits), measured) for rule, visits in sorted(by_rule.items())]


def pages_seen(run: Run) -> int:
    """The figure that is called pages everywhere. A user's own suite may check a page that it does not count."""
    return max(len(run.pages), count_pages([*run.posture, *run.for_a_person]))


def count_pages(visits: Iterable[PageId]) -> int:
    """Each persona counts apart."""
    return len({(visit.persona, _page_of(visit)) for visit in visits})


def _page_of(visit: PageId) -> tuple[str, str]:
    """A dialog or a tab belongs to its page."""
    return visit.section, visit.mode.partition(">")[0]


def _pages(visits: Iterable[Posture], overruns: Iterable[Posture] = ()) -> tuple[RulePage, ...]:
    over = {each.page_id for each in overruns}
    by_page: dict[tuple[str, str], list[Posture]] = defaultdict(list)
    for each in sorted(visits, key=lambda each: (each.page_id not in over, each.section, each.mode)):
        by_page[_page_of(each)].append(each)
    return tuple(RulePage(tuple(each), each[0].page_id in over) for each in by_page.values())
