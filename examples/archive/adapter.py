"""Tells the crawl what the archive's own permission code says. The suite database stands in for the archive's."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from archive import accounts, cast
from archive.catalogue import TOOLS
from archive.permissions import Access
from archive.writes import WRITES
from FeatureCrawl.adapters import Adapter, KnownRecord, MenuEntry, Minted, Request


def _entries(sections: list[dict[str, Any]]) -> list[MenuEntry]:
    headings = dict.fromkeys(row["heading"] for row in sections)
    return [
        *(MenuEntry(heading.lower(), title=heading) for heading in headings),
        *(MenuEntry(row["name"], f"/s/{row['name']}", row["title"], row["heading"].lower()) for row in sections),
    ]


class ArchiveAdapter(Adapter):
    def _access(self, username: str) -> Access | None:
        user = accounts.find_user(self.database, username) if self.database else None
        return Access(self.database, user) if user else None

    def sections(self) -> list[MenuEntry] | None:
        return _entries(self.database.query("SELECT * FROM sections ORDER BY id")) if self.database else None

    def menu(self, username: str) -> list[MenuEntry] | None:
        access = self._access(username)
        return _entries(access.menu()) if access else None

    def levels(self, username: str) -> dict[str, int] | None:
        if not (access := self._access(username)):
            return None
        return {row["name"]: access.level(row["name"]) for row in access.db.query("SELECT name FROM sections")}

    def field_levels(self, username: str, section: str) -> dict[str, int] | None:
        if not (access := self._access(username)):
            return None
        fields = access.db.query("SELECT name FROM fields WHERE section = :section", {"section": section})
        return {field["name"]: access.field_level(section, field["name"]) for field in fields}

    def tool_links(self) -> dict[str, str]:
        return {name: f"/tools/{name}" for name in TOOLS}

    def tools(self, username: str) -> set[str] | None:
        access = self._access(username)
        return set(access.tools()) if access else None

    def records(self, username: str) -> list[KnownRecord]:
        if not (access := self._access(username)):
            return []
        return [
            KnownRecord("letters", f"/s/letters/{project}", own=access.in_project(project)) for project in cast.LETTERS
        ]

    def routes(self) -> list[str]:
        lines = Path(__file__).with_name("routes.txt").read_text(encoding="utf-8").splitlines()
        return [line for line in lines if not line.startswith("#")]

    def cast(self, passwords: Mapping[str, str]) -> list[tuple[str, dict[str, Any]]]:
        return cast.rows(self.database, passwords) if self.database else []

    def mint_session(self, username: str) -> Minted | None:
        if not (access := self._access(username)):
            return None
        return Minted(cookies={accounts.COOKIE: accounts.start_session(access.db, access.user)})

    def end_session(self, session: Minted) -> None:
        if self.database:
            accounts.end_session(self.database, session.cookies[accounts.COOKIE])

    def may_write(self, username: str, request: Request) -> bool | None:
        action = urlsplit(request.url).path.removeprefix("/api/")
        if action not in (*WRITES, "login") or not (access := self._access(username)):
            return None
        return access.may_write(action, json.loads(request.body or "{}"))
