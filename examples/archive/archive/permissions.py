"""Who may see and change what. The API and the crawl's adapter both ask here."""

from collections.abc import Mapping
from typing import Any

from archive.catalogue import TOOLS
from archive.database import Database, Row

HIDDEN, READ, EDIT = 0, 1, 2


def load_grants(db: Database, profile: int | None) -> dict[tuple[str, str], int]:
    rows = db.query("SELECT kind, target, level FROM grants WHERE profile_id = :profile", {"profile": profile})
    return {(row["kind"], row["target"]): row["level"] for row in rows}


class Access:
    """One user's rights, read afresh for each request. Root is bound by nothing, an admin by grants alone."""

    def __init__(self, db: Database, user: Row) -> None:
        self.db = db
        self.user = user
        self.every_project = user["role"] in ("root", "admin")
        self._grants = load_grants(db, user["profile_id"])

    def _granted(self, kind: str, target: str, default: int = HIDDEN) -> int:
        return EDIT if self.user["role"] == "root" else self._grants.get((kind, target), default)

    def level(self, section: str) -> int:
        return self._granted("section", section)

    def field_level(self, section: str, field: str) -> int:
        return min(self.level(section), self._granted("field", f"{section}.{field}", EDIT))

    def may_create(self, section: str) -> bool:
        """Creating a record goes with copying, deleting and recovering one."""
        return self.level(section) == EDIT and self._granted("create", section) > HIDDEN

    def tools(self) -> list[str]:
        return [name for name in TOOLS if self._granted("tool", name)]

    def menu(self) -> list[Row]:
        return [row for row in self.db.query("SELECT * FROM sections ORDER BY id") if self.level(row["name"])]

    def fields(self, section: str) -> list[Row]:
        """The fields that the user may see, each with its level."""
        rows = self.db.query("SELECT name, label, kind FROM fields WHERE section = :s ORDER BY id", {"s": section})
        return [{**row, "level": level} for row in rows if (level := self.field_level(section, row["name"]))]

    def in_project(self, project: int | None) -> bool:
        return self.every_project or project in (None, self.user["project_id"])

    @property
    def scope(self) -> str:
        """`in_project` as an SQL condition on the records `r`."""
        if self.every_project:
            return "1 = 1"
        return f"(r.project_id IS NULL OR r.project_id = {int(self.user['project_id'] or 0)})"

    def record(self, record_id: int, deleted: bool = False) -> Row | None:
        """The record, if the user may read it."""
        sql = "SELECT * FROM records WHERE id = :id AND deleted = :deleted"
        for row in self.db.query(sql, {"id": record_id, "deleted": int(deleted)}):
            if self.level(row["section"]) and self.in_project(row["project_id"]):
                return row
        return None

    def may_write(self, action: str, body: Mapping[str, Any]) -> bool:
        if action in ("login", "logout", "password", "theme"):
            return True
        if action == "grant":
            return self.level("permissions") == EDIT and int(body["profile"]) != self.user["profile_id"]
        if action == "create":
            return self.may_create(body["section"])
        # Whether a record is in the bin is not a matter of rights.
        record = self.record(int(body["record"])) or self.record(int(body["record"]), deleted=True)
        if not record:
            return False
        if action in ("save", "upload"):
            return self.field_level(record["section"], body["field"]) == EDIT
        if action == "duplicate" and "duplicate" not in self.tools():
            return False
        return self.may_create(record["section"])
