"""What every kind of list is read into."""

from dataclasses import dataclass, field
from typing import Any

Keys = tuple[str | int, ...]
"""The way to a leaf of a body: names, and indexes of lists."""


@dataclass(frozen=True)
class ListedRoute:
    method: str
    template: str
    """The path and its required query parameters, with `{name}` for each variable part."""
    action: str = ""
    """What the list calls it: Rails's `issues#show`, Flask's endpoint or OpenAPI's `operationId`."""
    content_type: str = ""
    body: Any = field(default=None, hash=False)
    """For a write in OpenAPI, the least body that its schema allows, with each field that names a record."""
    references: tuple[Keys, ...] = ()
    """The leaves of `body` that look as if they name a record. Their values are made up."""
    problem: str = ""
    """Why the description of this write could not be followed. It then has no body."""


class Unusable(Exception):
    """The message ends the sentence "Cannot take routes from the list, as …"."""
