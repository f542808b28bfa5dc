"""What each tool shows. Without a section or record, as by a bare deep link, it speaks of the whole archive."""

import csv
import io

from archive.catalogue import TOOLS
from archive.database import Row
from archive.errors import ApiError
from archive.permissions import Access
from archive.reads import Query
from archive.records import COLUMNS, LISTING, Download, open_record, open_section, values


def _require(access: Access, name: str) -> None:
    if name not in TOOLS:
        raise ApiError("not_found")
    if name not in access.tools():
        raise ApiError("forbidden")


def tool(access: Access, query: Query) -> Row:
    name = query["tool"]
    _require(access, name)
    title, _, _, purpose = TOOLS[name]
    answer: Row = {"title": title, "purpose": purpose, "lines": []}
    if "record" in query:
        record = open_record(access, query["record"])
        held = values(access, record["id"])
        fields = [field for field in access.fields(record["section"]) if held.get(field["name"])]
        answer["lines"] = [f"{field['label']}: {held[field['name']]}" for field in fields]
        answer["mayCopy"] = name == "duplicate" and access.may_write("duplicate", query)
    elif name in ("statistics", "integrity"):
        answer["lines"] = _tally(access, query, undated=name == "integrity")
    elif "section" in query:
        open_section(access, query["section"])
    return answer


def _tally(access: Access, query: Query, undated: bool) -> list[str]:
    sections = [open_section(access, query["section"])] if "section" in query else access.menu()
    names = {section["name"] for section in sections}
    dated = "EXISTS (SELECT 1 FROM cells c WHERE c.record_id = r.id AND c.field = 'dated' AND c.value <> '')"
    sql = f"""SELECT r.section, COALESCE(p.name, 'Shared') AS project, COUNT(*) AS n
        FROM records r LEFT JOIN projects p ON p.id = r.project_id
        WHERE r.deleted = 0 AND {access.scope} {f"AND NOT {dated}" if undated else ""} GROUP BY 1, 2 ORDER BY 1, 2"""
    rows = [row for row in access.db.query(sql) if row["section"] in names]
    return [f"{row['section']}, {row['project']}: {row['n']}" for row in rows] or ["No such records."]


def export(access: Access, query: Query) -> Download:
    _require(access, "export_csv")
    section = open_section(access, query["section"])["name"]
    fields = [field["name"] for field in access.fields(section) if field["kind"] != "file"]
    exported = f"r.section = :section AND r.deleted = 0 AND {access.scope}"
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "project", *fields])
    for row in access.db.query(f"SELECT {COLUMNS} {LISTING} WHERE {exported} ORDER BY r.id", {"section": section}):
        held = values(access, row["id"])
        writer.writerow([row["id"], *map(_as_text, (row["project"], *(held.get(field, "") for field in fields)))])
    return Download(f"{section}.csv", "text/csv; charset=utf-8", text.getvalue().encode())


def _as_text(value: str) -> str:
    """Keep a spreadsheet from taking the value for a formula."""
    return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
