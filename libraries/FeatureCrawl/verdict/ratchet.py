"""The ratchet: known findings, floors, posture budgets and banked refusals."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from FeatureCrawl.config.base import M, read_file
from FeatureCrawl.model.entries import ANONYMOUS, About, Finding, Posture
from FeatureCrawl.model.errors import suggest
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.axe_versions import DIFFERING_RULES, minor_version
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
        finding_id, note = finding.id, ""
        for status, entries in lists.items():
            for entry in (entry for entry in entries if entry.id == finding_id):
                if about.strict or about.audit:
                    note = f"It is listed as {status}, but this run tolerates nothing."
                elif not entry.describes(finding):
                    note = note or f"Its entry tolerates only a detail that holds '{entry.match}'."
                elif entry.expired(today):
                    note = f"Its entry expired on {entry.expires}."
                else:
                    return Judged(finding, status, entry.reason)
        return Judged(finding, "red", note)

    def is_newly_reached(self, posture: Posture, about: About) -> bool:
        """The budget was banked at `menu`, and says nothing of what lies beyond it."""
        return posture.deep and self.inventory.reach == "menu" != about.reach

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
        pages = self.budget.pages.get(posture.rule)
        return pages is not None and posture.page_id not in pages

    def strangers(self, personas: Iterable[str]) -> dict[tuple[str, str], str]:
        """A sentence for each file and persona in it that is none of these."""
        known = {*personas, ANONYMOUS}
        pages = [page for pages in self.budget.pages.values() for page in pages] if self.budget else []
        named = {
            files.ACCESS: {each.persona for each in self.refusals},
            files.KNOWN: {each.id.partition(":")[0] for each in (*self.known, *self.intermittent)} - {"stage"},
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
