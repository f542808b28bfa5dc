"""What a persona found in a section: each state that it reached, and what that offers."""

from dataclasses import dataclass, field

from FeatureCrawl.model.observation import Control, Exchange, Request
from FeatureCrawl.model.place import Place, Section


@dataclass
class State:
    """A page, or the page after some presses. `mode` is that of its findings, such as `edit>History`.

    `links`, `forms` and `calls` are those that came with the last step. `write` is what the guard blocked then.
    """

    place: Place
    mode: str
    links: list[Control] = field(default_factory=list)
    forms: list[Control] = field(default_factory=list)
    calls: list[Exchange] = field(default_factory=list)
    write: Request | None = None


@dataclass
class Survey:
    """`frame` names the controls around the content, which the pages that this one leads to need not press again."""

    section: Section
    states: list[State] = field(default_factory=list)
    frame: set[str] = field(default_factory=set)
