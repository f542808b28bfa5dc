"""Where a persona can be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """Clicking, or hovering over, the `nth` control with this label."""

    label: str
    nth: int = 0
    action: str = "click"


@dataclass(frozen=True)
class Place:
    """An address, and the steps from it."""

    url: str
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Section(Place):
    """A place with a test of its own. One that is not `in_menu` opens no record."""

    name: str = ""
    title: str = ""
    in_menu: bool = True
