"""What the browser found on a page that its markup does not tell."""

from dataclasses import dataclass, field

from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.reading import Link

KEY = "~key~"
"""Stands in a request for the credential of whoever sends it."""


@dataclass(frozen=True)
class Call:
    """A read that a page's script made, with no credential in it. It is `drawn` if the page shows its data."""

    request: Request
    drawn: bool = False


@dataclass(frozen=True)
class SeenControl:
    """`why_not` says why it is left alone. One that is `around` the content is on other pages too."""

    key: str
    name: str
    why_not: str = ""
    around: bool = False


@dataclass
class Sight:
    """A page at `url`, after the presses of `way`, of which the first was on the control `control`.

    `links` are those that a script made, or that the walk took for records. Of the markup's own links, `shown` says
    by dress and address whether each shows, and `scripted` holds the likes of those that a script completes.
    """

    url: str
    mode: str = ""
    way: tuple[str, ...] = ()
    control: str = ""
    links: list[Link] = field(default_factory=list)
    shown: list[tuple[str, str, bool]] = field(default_factory=list)
    likes: set[str] = field(default_factory=set)
    scripted: set[str] = field(default_factory=set)
    calls: list[Call] = field(default_factory=list)
    made_up: list[str] = field(default_factory=list)
    """The UUIDs in its calls that stand neither in its address nor in an answer."""
    controls: list[SeenControl] = field(default_factory=list)
    by_script: bool = False
    """A script drew texts that the markup lacks."""
    has_pager: bool = False
    brings_controls: bool = False
    effect: str = ""
    """Equal for two presses that did the same, and empty for one that did nothing."""
    last_control: str = ""
    is_idle: bool = False
    """The press on `last_control` asked for nothing, raised nothing, and brought no control or link."""
    opened_from: str = ""
    """The list whose row was clicked to get here."""
    keys: dict[str, str] = field(default_factory=dict, repr=False)
    """The credentials that its calls carried, by part."""
    key_sources: dict[str, str] = field(default_factory=dict)
    """For each of them that stands in a document, the text before it."""
    unlisted_api: str = ""
    """Another origin that gets the persona's credentials, and whose data the page draws."""
    assets: list[str] = field(default_factory=list)
    """The addresses of the scripts and styles that it loaded."""


def dress_of(link: Link) -> str:
    """`link` is as the markup has it."""
    return link.dress if link.shown else f"{link.dress} hidden"
