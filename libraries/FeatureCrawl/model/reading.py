"""What an answer holds, in the form in which answers are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from FeatureCrawl.model.observation import Control, Texts
from FeatureCrawl.model.urls import identity

Role = Literal["", "navigation", "record", "paging", "sorting", "file"]
"""What a link's place in the page shows it to be. One with a role only reads."""


@dataclass(frozen=True)
class Link(Control):
    """`like` is equal for links in like places, and `dress` for those that a style sheet treats alike.

    A link in a list has the `texts` and `traits` of its row, and `leads` that row if it is the first to tell it from
    the others.
    """

    role: Role = ""
    embedded: bool = False
    like: str = ""
    dress: str = ""
    leads: bool = False
    texts: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()


@dataclass(frozen=True)
class Search:
    """A form that asks by GET: its address with its fixed fields, and the parameter that takes a word."""

    url: str
    parameter: str


Item = Mapping[str, str]
"""The plain fields of one object of a JSON answer, or the cells of one row of a file."""


@dataclass(frozen=True, eq=False)
class Reading:
    """`build` holds the kinds of element, or the keys, that it is made of, and `workings` what a browser would run or
    a person could use in it. `lists` holds the items at each place. `trouble` is how it says that it failed.
    """

    status: int
    kind: Literal["page", "data", "file"] = "page"
    texts: Texts = field(default_factory=Texts)
    title: str = ""
    build: frozenset[str] = frozenset()
    workings: frozenset[str] = frozenset()
    links: tuple[Link, ...] = ()
    searches: tuple[Search, ...] = ()
    assets: tuple[str, ...] = ()
    lists: Mapping[str, list[Item]] = field(default_factory=dict)
    location: str = ""
    trouble: str = ""
    refuses: bool = False
    """It matches `signals.refusal`."""
    has_code: bool = False
    cut: bool = False
    acknowledges: bool = False
    """It says that something was done, and no more."""

    def is_laid_out_as(self, other: "Reading") -> bool:
        """Whether it has the same rows in the same order, and is built the same. A filter or a sort changes that."""
        mine, theirs = ([identity(link.url) for link in page.links if link.leads] for page in (self, other))
        return mine == theirs and self.build == other.build
