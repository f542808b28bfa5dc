"""What a persona found in a section: each state that it reached, and what that offers."""

from dataclasses import dataclass, field

from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.forms import Drawn
from FeatureCrawl.model.observation import Control, Request
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.sight import Sight


@dataclass(frozen=True)
class Pressable(Control):
    """A control or a form, with the `gesture` that uses it. Its `name` holds no record's data.

    `like` is equal for controls in like places. It `sends` its form, and its place in the page shows that it only
    `reads`. `back` is the tab that was chosen before it, and each option is (number, label, value).
    """

    gesture: str = "click"
    like: str = ""
    sends: bool = False
    reads: bool = False
    back: int | None = None
    options: tuple[tuple[int, str, str], ...] = ()
    language: bool = False
    within: str = ""
    """The dialog or panel that holds it."""
    relabelled: bool = False
    """It was there before the last press, as a drop-down is that now shows another choice."""

    @property
    def key(self) -> str:
        """The same on a fresh page, and in each row."""
        return f"{self.gesture} {self.name} {self.like if self.row >= 0 else ''}"


@dataclass(frozen=True)
class Offers:
    """`new_links` counts the links that the last press has shown."""

    controls: tuple[Pressable, ...] = ()
    forms: tuple[Pressable, ...] = ()
    new_links: int = 0


@dataclass
class State:
    """A page, or the page after some presses. `mode` is that of its findings, such as `edit>History`.

    `write` is what the guard blocked of the last step, and `calls` are the reads that its page has made.
    """

    place: Place
    mode: str
    drawn: Drawn
    offers: Offers
    write: Request | None = None
    calls: tuple[Request, ...] = ()


@dataclass
class SectionNotes:
    section: Section
    states: list[State] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)
    countables: list[Countable] = field(default_factory=list)
