"""Where forms are, and what came of using one. Plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.forms import Form
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.model.urls import as_name, identity, route


@dataclass(frozen=True)
class Spot:
    """A place where a persona looks for forms. `presses` are controls there that are known to write.

    It is `foreign` if it is here because someone else is refused it.
    """

    page: PageId
    place: Place
    presses: tuple[Step, ...] = ()
    foreign: bool = False
    may_offer: bool = True
    """False if the walk saw nothing to send there, which a wider persona may still be shown."""
    counted: frozenset[str] = field(default=frozenset(), repr=False)
    """The forms and controls of its section that the walk has counted, each after its kind."""

    @property
    def where(self) -> tuple[str, tuple[Step, ...]]:
        """Equal for two personas' spots at one place."""
        return identity(self.place.url), self.place.steps


@dataclass(frozen=True)
class Use:
    """A write that a persona made through a form. `typed` holds what they put in, by field."""

    persona: str
    spot: Spot
    form: Form
    typed: Mapping[str, str]
    request: Request
    changes: tuple[Change, ...]
    steps: tuple[str, ...] = ()
    landed: str = ""
    tokens: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)


def call_route(request: Request) -> str:
    """A write's name, with no record's data in it."""
    return " ".join([request.method, route(request.url), *call_names(request)[:1]])


def page_of(persona: str, section: str, request: Request) -> PageId:
    """A write's faults have an id of their own, as in `editor:orders:POST/orders/{id}:api_write`."""
    return PageId(persona, section, as_name(call_route(request).replace(" ", "", 1).replace(" ", ">")))
