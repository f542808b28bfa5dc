"""What the reading and writing halves of the API share."""

from dataclasses import dataclass

from archive.database import Row
from archive.errors import ApiError
from archive.permissions import Access

LISTING = """
    FROM records r
    JOIN cells t ON t.record_id = r.id AND t.field = 'title'
    JOIN cells s ON s.record_id = r.id AND s.field = 'status'
    LEFT JOIN projects p ON p.id = r.project_id
"""
COLUMNS = "r.id, r.section, t.value AS title, s.value AS status, COALESCE(p.name, 'Shared') AS project"


@dataclass(frozen=True)
class Download:
    name: str
    kind: str
    content: bytes


def open_section(access: Access, name: str) -> Row:
    rows = access.db.query("SELECT * FROM sections WHERE name = :name", {"name": name})
    if not rows:
        raise ApiError("not_found")
    if not access.level(name):
        raise ApiError("forbidden")
    return rows[0]


def open_record(access: Access, record_id: str | int, deleted: bool = False) -> Row:
    """A record that the user may not read is answered like one that does not exist."""
    if not (record := access.record(int(record_id), deleted)):
        raise ApiError("not_found")
    return record


def values(access: Access, record_id: int) -> dict[str, str]:
    rows = access.db.query("SELECT field, value FROM cells WHERE record_id = :id", {"id": record_id})
    return {row["field"]: row["value"] for row in rows}
