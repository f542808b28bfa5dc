"""Where a persona can be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """Using the `nth` menu item with this label or, with a `key`, the `nth` control with that.

    `text` is what is typed, or the number of the option that is chosen.
    """

    label: str
    nth: int = 0
    action: str = "click"
    key: str = ""
    text: str = ""


@dataclass(frozen=True)
class Place:
    """An address, and the steps from it."""

    url: str
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Section(Place):
    """A place with a test of its own. One that is not `in_menu` opens no record.

    One that is `linked` was found on the page `offered_on`. A `mode` is given for a further record of a list, and
    for a page that is the list sorted or filtered. That has the list's name, and `said` says how it is reached.
    """

    name: str = ""
    title: str = ""
    in_menu: bool = True
    linked: bool = False
    offered_on: str = ""
    mode: str = ""
    said: str = ""
