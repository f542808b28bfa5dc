"""What a persona found in a section: each state that it reached, and what that offers."""

from dataclasses import dataclass, field, replace

from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.observation import Control, Exchange, Request, Texts
from FeatureCrawl.model.place import Place, Section


@dataclass(frozen=True)
class Pressable(Control):
    """A link, a control or a form, with the `gesture` that uses it. Its `name` holds no record's data.

    `like` is equal for controls in like places, and `traits` tell its row from others. It `opens` something in
    place, or `sends` its form. `back` is the tab that was chosen before it, and each option is (number, label, value).
    """

    gesture: str = "click"
    like: str = ""
    traits: tuple[str, ...] = ()
    opens: bool = False
    sends: bool = False
    back: int | None = None
    options: tuple[tuple[int, str, str], ...] = ()
    language: bool = False
    within: str = ""
    """The dialog or panel that holds it or, for a link that is named by its query, its own words."""
    relabelled: bool = False
    """It was there before the last press, as a drop-down is that now shows another choice."""

    @property
    def key(self) -> str:
        """The same on a fresh page, and in each row."""
        words = self.within if self.url and self.name.startswith("?") else self.name
        return f"{self.gesture} {words} {self.like if self.row >= 0 else ''}"


@dataclass(frozen=True)
class Offers:
    controls: tuple[Pressable, ...] = ()
    forms: tuple[Pressable, ...] = ()

    @property
    def links(self) -> list[Pressable]:
        return [control for control in self.controls if control.gesture == "link"]


@dataclass
class State:
    """A page, or the page after some presses. `mode` is that of its findings, such as `edit>History`.

    `links`, `forms` and `calls` are those that came with the last step. `write` is what the guard blocked then, and
    `left` holds the controls that were left alone because they may write.
    """

    place: Place
    mode: str
    links: list[Pressable] = field(default_factory=list)
    forms: list[Pressable] = field(default_factory=list)
    calls: list[Exchange] = field(default_factory=list)
    write: Request | None = None
    left: list[Pressable] = field(default_factory=list)
    brings_fields: bool = False
    texts: Texts = field(default_factory=Texts)
    unchanged: bool = False
    """It is as it was in the run of `--since`, so nothing of it is pressed, followed or sent."""


@dataclass
class Survey:
    """`opened` holds the addresses that were opened, and `frame` the keys of the controls around the content.

    `why_not` says why the section's own page could not be opened.
    """

    section: Section
    states: list[State] = field(default_factory=list)
    opened: list[str] = field(default_factory=list)
    frame: set[str] = field(default_factory=set)
    tallies: list[Tally] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)
    why_not: str = ""
    borrowed: list[str] = field(default_factory=list)
    """Records that were checked here and belong to another list. Their controls are left to their own route."""

    def followed_by(self, later: "Survey") -> "Survey":
        return replace(
            self,
            states=self.states + later.states,
            opened=self.opened + later.opened,
            frame=self.frame | later.frame,
            tallies=self.tallies + later.tallies,
            fingerprints=self.fingerprints + later.fingerprints,
        )
