"""The adapter interface. A method that returns None leaves the answer to the config and the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from FeatureCrawl.config import Config
from FeatureCrawl.model.database import SuiteDatabase
from FeatureCrawl.model.observation import Request


@dataclass(frozen=True)
class MenuEntry:
    """A section, or with no `url` a heading that holds others. `parent` is another entry's name."""

    name: str
    url: str = ""
    title: str = ""
    parent: str = ""


@dataclass(frozen=True)
class KnownRecord:
    """A record of a section that is the user's `own`, and so in their list, or is another project's."""

    section: str
    url: str
    own: bool


@dataclass(frozen=True)
class Minted:
    """A session made without the login form: cookies, localStorage items and request headers, by name."""

    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    local_storage: dict[str, str] = field(default_factory=dict, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)


class Adapter:
    """Answers with the application's own functions. Override only what you know.

    `database` is the marked suite database. It is None when the run only looks, and in an audit.
    """

    def __init__(self, config: Config, database: SuiteDatabase | None) -> None:
        self.config = config
        self.database = database

    def sections(self) -> list[MenuEntry] | None:
        """Every entry that anyone's menu can hold. It names the sections, and gives the oracle their addresses."""
        return None

    def menu(self, username: str) -> list[MenuEntry] | None:
        """The user's menu. Default: it is read from the page."""
        return None

    def levels(self, username: str) -> dict[str, int] | None:
        """Section → 0 (denied), 1 (read-only) or 2 (editable). A section left out is not spoken of."""
        return None

    def field_levels(self, username: str, section: str) -> dict[str, int] | None:
        """Component → level, in one section. A component left out has the section's level."""
        return None

    def tool_links(self) -> dict[str, str] | None:
        """Every tool of the application → its deep link, or "" if it has none."""
        return None

    def tools(self, username: str) -> set[str] | None:
        """The tools that the user is granted."""
        return None

    def records(self, username: str) -> list[KnownRecord]:
        """Records that must be in the user's lists, and records of other projects that must be refused."""
        return []

    def routes(self) -> list[str] | None:
        """Addresses that the application has, linked or not: `GET /jobs/{id}/history`, or a bare path."""
        return None

    def cast(self, passwords: Mapping[str, str]) -> list[tuple[str, dict[str, Any]]]:
        """Rows to install, as (table, columns), parents first. `passwords` has this run's, by username."""
        return []

    def mint_session(self, username: str) -> Minted | None:
        """A new session for the user. Default: the persona logs in by the form."""
        return None

    def end_session(self, session: Minted) -> None:
        """Destroy a minted session. It may be gone already."""

    def is_read(self, request: Request) -> bool | None:
        """Whether a request only reads. It is called from the guard's thread, so it must not use `database`."""
        return None

    def may_write(self, username: str, request: Request) -> bool | None:
        """Whether the user may make this write. Default: judged by their grants on the page that sent it."""
        return None
