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

    At the reach `controls`, one that is `linked` was found on another page. It has `more` addresses of its route to
    open, and a `frame` of controls that were pressed on the way to it. One whose page is checked elsewhere, such as
    a home page that is not in the menu, is there `only_to_press`.
    """

    name: str = ""
    title: str = ""
    in_menu: bool = True
    linked: bool = False
    more: tuple[str, ...] = ()
    frame: frozenset[str] = frozenset()
    only_to_press: bool = False
