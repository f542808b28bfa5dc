"""Forms as a page draws them."""

import re
from dataclasses import dataclass

from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Control
from FeatureCrawl.model.place import Place, Step

TEXTS = ("text", "textarea", "rich", "email", "url")
"""The kinds of field whose value can hold a mark."""


@dataclass(frozen=True)
class Field:
    """`kind` is an input's type, or `textarea`, `rich`, `select`, `multiple` or `picker`.

    A ticked checkbox has its value, and another has none. `hint` holds what else tells what the field takes.
    """

    name: str
    kind: str = "text"
    value: str = ""
    label: str = ""
    options: tuple[str, ...] = ()
    required: bool = False
    editable: bool = True
    low: str = ""
    high: str = ""
    step: str = ""
    shortest: int = 0
    longest: int = 0
    pattern: str = ""
    hint: str = ""
    complaint: str = ""
    handle: int | None = None


@dataclass(frozen=True)
class Form:
    """Fields and a way to send them. An action has only a `button`, and an inline editor only one field.

    `key` finds it again on the same page. `loose` fields are in no form or dialog, and may each save by itself.
    """

    key: str
    fields: tuple[Field, ...] = ()
    button: Control | None = None
    loose: bool = False
    in_dialog: bool = False
    handle: int | None = None
    names: tuple[str, str] = ("", "")
    """What the walk calls the form, and its button."""
    like: str = ""
    """Equal for buttons in like places."""
    row: str = ""
    """The first text of the row in which an action stands."""
    step: Step | None = None
    """The press that finds an action again, if its looks do not show that it acts."""

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)

    @property
    def editable(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.editable)

    @property
    def label(self) -> str:
        return self.button.label if self.button else self.fields[0].label or self.fields[0].name


def is_alike(form: Form, other: Form) -> bool:
    """A button's label may differ from user to user, as in "Comment as Ada"."""
    names, others = ([field.name for field in each.editable] for each in (form, other))
    if not (form.button and other.button):
        return not (form.button or other.button) and names == others
    if form.button.method != other.button.method or (names and not set(names) & set(others)):
        return False
    labels = {re.sub(r"\d+", "", each.label) for each in (form, other)}
    return len(labels) == 1 or (bool(names) and names == others)


@dataclass(frozen=True)
class Drawn:
    """What a page shows that could send something. `actions` are its buttons and links, each as a form with no field.

    `parts` holds the handles of fields, and of the buttons that send a form to its own address.
    """

    forms: tuple[Form, ...] = ()
    actions: tuple[Form, ...] = ()
    parts: frozenset[int] = frozenset()


@dataclass(frozen=True)
class FormPage:
    """What a place offers a persona to send. With None for `forms`, nobody has looked yet.

    `calls` names the reads that draw this very page, and `controls` holds the keys of its controls. `counted` holds
    the forms and controls of its section that the walk has counted, each after its kind. `origin` is as in a finding.
    """

    page: PageId
    place: Place
    forms: tuple[Form, ...] | None = None
    calls: frozenset[str] = frozenset()
    controls: frozenset[str] = frozenset()
    counted: frozenset[str] = frozenset()
    origin: str = ""

    @property
    def persona(self) -> str:
        return self.page.persona


@dataclass(frozen=True)
class Upload:
    name: str
    type: str
    content: bytes


@dataclass(frozen=True)
class Notices:
    """What a page says of how things went."""

    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()

    def since(self, earlier: "Notices") -> "Notices":
        return Notices(
            tuple(text for text in self.bad if text not in earlier.bad),
            tuple(text for text in self.good if text not in earlier.good),
        )
