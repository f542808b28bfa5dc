"""What the reach `writes` needs of a browser."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from FeatureCrawl.model.forms import Form, FormPage
from FeatureCrawl.model.observation import Control, Exchange
from FeatureCrawl.model.place import Place
from FeatureCrawl.writes.logins import Login
from FeatureCrawl.writes.write import Write


@dataclass(frozen=True)
class Look:
    """A place as a browser shows it. `links` are those that may be followed, and `answers` as in a write.

    `controls` holds the keys of the page's own, and none of the frame around it.
    """

    forms: tuple[Form, ...] = ()
    controls: frozenset[str] = frozenset()
    links: Sequence[Control] = ()
    answers: tuple[Exchange, ...] = ()
    source: str = ""


@dataclass(frozen=True)
class Result:
    """`why_not` says why nothing was saved. It is empty too for what is no form that writes, such as a filter.

    It is `faulty` if it gave a finding, and saved `by_itself` if leaving a field sent it.
    """

    write: Write | None = None
    why_not: str = ""
    by_itself: bool = False
    faulty: bool = False
    landed: str = ""


class Hands(Protocol):
    def look(self, login: Login, place: Place, *, logs_in: bool = True) -> Look:
        """Without `logs_in`, a login that has ended is not renewed."""

    def press(self, page: FormPage, keys: Collection[str]) -> list[FormPage]:
        """The page, and what lies behind those of these controls that show no sign of harm."""

    def use(self, page: FormPage, form: Form) -> Result:
        """Fill in every field, check the save, and undo it."""

    def send_least(self, page: FormPage, form: Form, *, keep: bool) -> Result:
        """Fill in no more than is needed."""
