"""The ratchet: known findings, floors, posture budgets and banked refusals."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from FeatureCrawl.config.base import M, read_file
from FeatureCrawl.model.coverage import DEPTHS
from FeatureCrawl.model.entries import ANONYMOUS, About, Finding, Posture
from FeatureCrawl.model.errors import suggest
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.axe_versions import DIFFERING_RULES, minor_version
from FeatureCrawl.verdict.budgeted import BudgetedPlaces
from FeatureCrawl.verdict.causes import cause_of
from FeatureCrawl.verdict.files import Inventory, KnownFindings, Listed, PostureBudget, Refusal, Refusals

Status = Literal["red", "known", "intermittent"]


@dataclass(frozen=True)
class Judged:
    """A finding and its status. `note` says why it is tolerated, or why its entry does not tolerate it."""

    finding: Finding
    status: Status
    note: str = ""


@dataclass(frozen=True)
class Ratchet:
    known: tuple[Listed, ...] = ()
    intermittent: tuple[Listed, ...] = ()
    inventory: Inventory = field(default_factory=Inventory)
    budget: PostureBudget | None = None
    refusals: tuple[Refusal, ...] = ()

    def status_of(self, finding: Finding, about: About, today: date) -> Status:
        return self.weigh(finding, about, today).status

    def weigh(self, finding: Finding, about: About, today: date) -> Judged:
        lists: dict[Status, tuple[Listed, ...]] = {"known": self.known, "intermittent": self.intermittent}
        finding, note = replace(finding, cause=cause_of(finding)), ""
        for status, entries in lists.items():
            for entry in (entry for entry in entries if entry.names(finding)):
                if about.strict or about.audit:
                    note = f"It is listed as {status}, but this run tolerates nothing."
                elif why_not := entry.why_not(finding):
                    note = note or why_not
                elif entry.expired(today):
                    note = f"Its entry expired on {entry.expires}."
                else:
                    return Judged(finding, status, entry.reason)
        return Judged(finding, "red", note)

    def is_newly_reached(self, posture: Posture, about: About) -> bool:
        """The budget was saved at a shallow reach, and says nothing of what lies beyond that."""
        saved, now = DEPTHS.index(self.inventory.reach), DEPTHS.index(about.reach)
        goes_further = saved < min(now, DEPTHS.index("controls"))
        return posture.deep and goes_further and not self._budgeted[posture.rule].holds(posture)

    def is_new_to_axe(self, posture: Posture, about: About) -> bool:
        """The budget's axe-core may have found nothing here. One that names no version may be of another."""
        if self.budget is None or minor_version(self.budget.axe) == minor_version(about.axe):
            return False
        return posture.rule in DIFFERING_RULES and posture.page_id not in self.budget.pages.get(posture.rule, ())

    def is_unmeasured(self, posture: Posture, about: About) -> bool:
        return self.is_newly_reached(posture, about) or self.is_new_to_axe(posture, about)

    def overruns(self, posture: Posture, about: About) -> bool:
        """Whether this page is new under its rule, or the rule has no budget."""
        if about.audit or self.budget is None or self.is_unmeasured(posture, about):
            return False
        if not self.budget.budgets.get(posture.rule):
            return True
        return posture.rule in self.budget.pages and not self._budgeted[posture.rule].holds(posture)

    def further_states(self, rule: str, broken: Iterable[Posture], about: About) -> list[Posture]:
        """The unlisted dialogs, tabs and the like of a page that has more of them under this rule than it had."""
        return self._budgeted[rule].further_states(page for page in broken if not self.is_newly_reached(page, about))

    @cached_property
    def _budgeted(self) -> dict[str, BudgetedPlaces]:
        pages = self.budget.pages if self.budget else {}
        return defaultdict(BudgetedPlaces, {rule: BudgetedPlaces(listed) for rule, listed in pages.items()})

    def strangers(self, personas: Iterable[str]) -> dict[tuple[str, str], str]:
        """A sentence for each file and persona in it that is none of these."""
        known = {*personas, ANONYMOUS}
        pages = [page for pages in self.budget.pages.values() for page in pages] if self.budget else []
        entries = (*self.known, *self.intermittent)
        listed = {entry.id.partition(":")[0] for entry in entries if entry.id}
        listed |= {persona for entry in entries for persona in entry.personas or ()}
        named = {
            files.ACCESS: {each.persona for each in self.refusals},
            files.KNOWN: listed - {"stage"},
            files.INVENTORY: set(self.inventory.personas),
            files.BUDGET: {page.partition(":")[0] for page in pages},
        }
        return {
            (file, name): f"{file} names the persona '{name}', which the config does not have, so its entries count"
            f" for nobody: rename or remove them; {suggest(name, known)}"
            for file, names in named.items()
            for name in sorted(names - known)
        }


def load_ratchet(engineering: Path) -> Ratchet:
    listed = _read(engineering / files.KNOWN, KnownFindings) or KnownFindings()
    return Ratchet(
        known=listed.known,
        intermittent=listed.intermittent,
        inventory=_read(engineering / files.INVENTORY, Inventory) or Inventory(),
        budget=_read(engineering / files.BUDGET, PostureBudget),
        refusals=(_read(engineering / files.ACCESS, Refusals) or Refusals()).refusals,
    )


def _read(path: Path, shape: type[M]) -> M | None:
    return read_file(path, shape) if path.exists() or path.is_symlink() else None
