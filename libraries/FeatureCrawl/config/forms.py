"""The config's `[forms]` table."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from FeatureCrawl.config.base import Table
from FeatureCrawl.config.rules import RequestRule


def _glob_or_rule(line: str) -> str:
    if " " in line:
        RequestRule.parse(line)
    return line


class Request(Table):
    """A write that no page offers. It is tried as everyone who may not make it."""

    method: Literal["POST", "PUT", "PATCH", "DELETE"] = "POST"
    """Its method."""
    url: str = Field(min_length=1)
    """Its address."""
    body: dict[str, Any] | str = Field(default="", repr=False)
    """A table is sent as JSON, and text as a form. `{csrf}` stands for the sender's own CSRF token."""
    headers: dict[str, str] = {}
    """More headers. `{csrf}` is filled in."""
    allowed: list[str] = Field(min_length=1)
    """The personas who may make it. The first is the control."""


class Forms(Table):
    """What the reach `writes` sends."""

    skip: list[Annotated[str, Field(min_length=1), AfterValidator(_glob_or_rule)]] = []
    """What is never sent: a glob of the page's or the request's address, or a line as in `walk.reads`."""
    values: dict[str, str] = {}
    """A glob of a field's name or label → what to put in it."""
    levels: int = Field(default=2, ge=0, le=5)
    """How often new records are kept, and the pages and forms that they bring are used. 0 is never."""
    requests: list[Request] = []
    """Writes that no page offers."""
