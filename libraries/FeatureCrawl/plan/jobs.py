"""A piece of work for a browser, and what it found."""

from dataclasses import dataclass, field

from FeatureCrawl.model.entries import WorkKind
from FeatureCrawl.model.forms import FormPage
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.sight import Sight

MENU, LINKS, CONTROLS = 1, 2, 3
"""The ranks of work, the most valuable first."""


@dataclass(frozen=True)
class Job:
    """A visit or, at the rank of controls, pressing those with these `keys`, or those on this `way`, or all.

    Jobs of one `share` go to one shard. One that is `own` was found by this shard's browser, and stays with it.
    Of the controls that a press brings, those in `idle` are not pressed.
    """

    persona: str
    section: Section
    rank: int = MENU
    keys: tuple[str, ...] | None = None
    way: tuple[str, ...] = ()
    share: str = ""
    own: bool = False
    idle: tuple[str, ...] = ()

    @property
    def presses(self) -> bool:
        return self.rank == CONTROLS

    @property
    def kind(self) -> WorkKind:
        return "presses" if self.presses else "pages"

    @property
    def title(self) -> str:
        return f"{self.persona}: {'controls of ' * self.presses}{self.section.name}"


@dataclass
class Found:
    """`entries` are the rows that it added to the run record. It is `red` if any of them is a finding."""

    sights: list[Sight] = field(default_factory=list)
    form_pages: list[FormPage] = field(default_factory=list)
    entries: list[tuple[str, str, str]] = field(default_factory=list)
    red: bool = False
