"""What a report shows to prove a fault."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Proof:
    """A request and its answer. `passage` is the text that gave it away, and `owner` the persona whose it is.

    `route` is the crawl's name for the request's route, where it knows more than the address shows.
    """

    method: str
    url: str
    status: int = 0
    passage: str = ""
    owner: str = ""
    route: str = ""


@dataclass(frozen=True)
class Element:
    selector: str
    html: str = ""
    fix: str = ""


@dataclass(frozen=True)
class AxeResult:
    """What an accessibility rule `says`, and the elements of a page that break it."""

    says: str = ""
    help_url: str = ""
    elements: tuple[Element, ...] = ()
