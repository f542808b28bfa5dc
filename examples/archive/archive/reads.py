"""GET /api/NAME. Nothing here writes."""

import base64
import math
from collections.abc import Mapping

from archive.catalogue import STATUSES, TOOLS
from archive.database import Row
from archive.errors import ApiError
from archive.permissions import Access
from archive.records import COLUMNS, LISTING, Download, open_record, open_section, values

Query = Mapping[str, str]

PAGE_SIZE = 25
ORDERS = {"newest": "r.id DESC", "title": "LOWER(t.value), r.id", "-title": "LOWER(t.value) DESC, r.id"}
MATCHES = "LOWER(t.value) LIKE LOWER(:text) ESCAPE '!'"


def _containing(text: str) -> str:
    return "%" + text.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"


def _offered(access: Access, page: str) -> list[Row]:
    granted = [(name, *TOOLS[name]) for name in access.tools()]
    return [{"name": name, "title": title, "opens": opens} for name, title, on, opens, _ in granted if on == page]


def me(access: Access, query: Query) -> Row:
    return {"username": access.user["username"], "menu": access.menu()}


def counts(access: Access, query: Query) -> Row:
    sql = f"SELECT section, COUNT(*) AS n FROM records r WHERE deleted = 0 AND {access.scope} GROUP BY section"
    held = {row["section"]: row["n"] for row in access.db.query(sql)}
    return {"counts": [{**row, "count": held.get(row["name"], 0)} for row in access.menu() if not row["area"]]}


def section(access: Access, query: Query) -> Row:
    found = open_section(access, query["section"])
    return {"section": found, **(AREAS[found["name"]](access) if found["area"] else _list(access, query))}


def _list(access: Access, query: Query) -> Row:
    conditions = ["r.section = :section", "r.deleted = 0", access.scope, MATCHES]
    params: Row = {"section": query["section"], "text": _containing(query.get("q", ""))}
    if query.get("tab"):
        conditions.append("s.value = :tab")
        params["tab"] = query["tab"]
    if query.get("project"):
        conditions.append("r.project_id = :project")
        params["project"] = int(query["project"])
    source = f"{LISTING} WHERE {' AND '.join(conditions)}"
    total = access.db.query(f"SELECT COUNT(*) AS n {source}", params)[0]["n"]
    pages = max(1, math.ceil(total / PAGE_SIZE))
    page = min(max(1, int(query.get("page", 1))), pages)
    window = f"ORDER BY {ORDERS[query.get('sort', 'newest')]} LIMIT {PAGE_SIZE} OFFSET {(page - 1) * PAGE_SIZE}"
    projects = access.db.query("SELECT id, name FROM projects ORDER BY name")
    return {
        "records": access.db.query(f"SELECT {COLUMNS} {source} {window}", params),
        "total": total,
        "page": page,
        "pages": pages,
        "tabs": STATUSES,
        "projects": [project for project in projects if access.in_project(project["id"])],
        "mayCreate": access.may_create(query["section"]),
        "tools": _offered(access, "list"),
    }


def record(access: Access, query: Query) -> Row:
    found = open_record(access, query["record"])
    held = values(access, found["id"])
    fields = [{**field, "value": held.get(field["name"], "")} for field in access.fields(found["section"])]
    for field in fields:
        if field["kind"] == "choice":
            field["choices"] = STATUSES
        elif field["kind"] == "picker" and field["value"]:
            other = access.record(int(field["value"]))
            field["shown"] = values(access, other["id"])["title"] if other else "A record that you cannot open"
        elif field["kind"] == "file":
            sql = "SELECT id, name FROM media WHERE record_id = :id AND field = :field ORDER BY id"
            field["files"] = access.db.query(sql, {"id": found["id"], "field": field["name"]})
    return {
        "record": {"id": found["id"], "section": found["section"], "title": held["title"]},
        "fields": fields,
        "mayDelete": access.may_create(found["section"]),
        "tools": _offered(access, "edit"),
    }


def options(access: Access, query: Query) -> Row:
    """What a picker offers."""
    params = {"section": open_section(access, query["section"])["name"], "text": _containing(query.get("q", ""))}
    pickable = f"r.section = :section AND r.deleted = 0 AND {MATCHES} AND {access.scope}"
    sql = f"SELECT r.id, t.value AS title {LISTING} WHERE {pickable} ORDER BY r.id DESC LIMIT 8"
    return {"options": access.db.query(sql, params)}


def history(access: Access, query: Query) -> Row:
    found = open_record(access, query["record"])
    sql = """SELECT h.id, h.field, h.old_value, h.new_value, h.at, u.username
        FROM history h LEFT JOIN users u ON u.id = h.user_id WHERE h.record_id = :id ORDER BY h.id DESC"""
    changes = access.db.query(sql, {"id": found["id"]})
    return {"changes": [change for change in changes if access.field_level(found["section"], change["field"])]}


def details(access: Access, query: Query) -> Row:
    found = open_record(access, query["record"])
    return {"details": access.db.query(f"SELECT {COLUMNS} {LISTING} WHERE r.id = :id", {"id": found["id"]})[0]}


def media(access: Access, query: Query) -> Download:
    for file in access.db.query("SELECT * FROM media WHERE id = :id", {"id": int(query["id"])}):
        owner = access.record(file["record_id"])
        if owner and access.field_level(owner["section"], file["field"]):
            return Download(file["name"], "application/octet-stream", base64.b64decode(file["content"]))
    raise ApiError("not_found")


def _activity(access: Access) -> Row:
    sql = f"""SELECT a.at, a.action, u.username, {COLUMNS} {LISTING} JOIN activity a ON a.record_id = r.id
        LEFT JOIN users u ON u.id = a.user_id WHERE {access.scope} ORDER BY a.id DESC LIMIT 50"""
    return {"events": [event for event in access.db.query(sql) if access.level(event["section"])]}


def _permissions(access: Access) -> Row:
    profiles = access.db.query("SELECT id, name FROM profiles ORDER BY name")
    return {
        "profiles": [profile for profile in profiles if access.may_write("grant", {"profile": profile["id"]})],
        "sections": access.db.query("SELECT name, title FROM sections ORDER BY id"),
    }


def _recovery(access: Access) -> Row:
    rows = access.db.query(f"SELECT {COLUMNS} {LISTING} WHERE r.deleted = 1 AND {access.scope} ORDER BY r.id DESC")
    return {"records": [row for row in rows if access.may_create(row["section"])]}


def _account(access: Access) -> Row:
    return {"username": access.user["username"], "theme": access.user["theme"]}


AREAS = {"activity": _activity, "permissions": _permissions, "recovery": _recovery, "account": _account}
READS = {read.__name__: read for read in (me, counts, section, record, options, history, details, media)}
