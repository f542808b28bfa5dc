"""POST /api/NAME. The server has asked `Access.may_write`, and runs one write at a time, in a transaction."""

import base64
from datetime import UTC, date, datetime

from archive import accounts
from archive.catalogue import STATUSES
from archive.database import Row
from archive.errors import ApiError
from archive.permissions import EDIT, HIDDEN, READ, Access
from archive.records import open_record, open_section, values


def _stamp(access: Access) -> Row:
    return {"user_id": access.user["id"], "at": datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")}


def _log(access: Access, record_id: int, action: str) -> None:
    access.db.insert("activity", {"record_id": record_id, "action": action, **_stamp(access)})


def _put(access: Access, record_id: int, field: str, value: str) -> None:
    sql = """INSERT INTO cells (record_id, field, value) VALUES (:id, :field, :value)
        ON CONFLICT (record_id, field) DO UPDATE SET value = excluded.value"""
    access.db.execute(sql, {"id": record_id, "field": field, "value": value})


def _kind(access: Access, record: Row, name: str) -> str:
    sql = "SELECT kind FROM fields WHERE section = :section AND name = :name"
    if not (rows := access.db.query(sql, {"section": record["section"], "name": name})):
        raise ApiError("not_found")
    return str(rows[0]["kind"])


def _fits(access: Access, kind: str, value: str) -> bool:
    if kind == "choice":
        return value in STATUSES
    if not value or kind in ("text", "longtext"):
        return kind != "file"
    if kind == "date":
        return bool(date.fromisoformat(value))
    if kind == "picker":
        return bool(access.record(int(value)))
    return kind != "file" and value.isdecimal()


def save(access: Access, body: Row) -> Row:
    """`previous` is the value that the user saw. If another has replaced it since, the save would lose their work."""
    record, field, value = open_record(access, body["record"]), body["field"], str(body["value"])
    if not _fits(access, _kind(access, record, field), value) or (field == "title" and not value.strip()):
        raise ApiError("bad_value")
    current = values(access, record["id"]).get(field, "")
    if current not in (body["previous"], value):
        raise ApiError("conflict")
    _put(access, record["id"], field, value)
    change = {"record_id": record["id"], "field": field, "old_value": current, "new_value": value}
    access.db.insert("history", {**change, **_stamp(access)})
    _log(access, record["id"], "saved")
    return {}


def create(access: Access, body: Row) -> Row:
    """`key` names the form that was sent, so that sending it twice makes one record."""
    section, title = open_section(access, body["section"]), str(body["title"])
    if section["area"] or not title.strip():
        raise ApiError("bad_value")
    key = f"{access.user['id']}/{body['key']}"
    if repeated := access.db.query("SELECT id FROM records WHERE request_key = :key", {"key": key}):
        return repeated[0]
    row = {"section": section["name"], "project_id": access.user["project_id"], "request_key": key}
    record_id = access.db.insert("records", row)
    _put(access, record_id, "title", title)
    _put(access, record_id, "status", STATUSES[0])
    _log(access, record_id, "created")
    return {"id": record_id}


def duplicate(access: Access, body: Row) -> Row:
    original = open_record(access, body["record"])
    copy = access.db.insert("records", {"section": original["section"], "project_id": original["project_id"]})
    for field, value in values(access, original["id"]).items():
        _put(access, copy, field, f"Copy of {value}" if field == "title" else value)
    _log(access, copy, "copied")
    return {"id": copy}


def delete(access: Access, body: Row) -> Row:
    record = open_record(access, body["record"])
    access.db.execute("UPDATE records SET deleted = 1 WHERE id = :id", {"id": record["id"]})
    _log(access, record["id"], "deleted")
    return {}


def recover(access: Access, body: Row) -> Row:
    record = open_record(access, body["record"], deleted=True)
    access.db.execute("UPDATE records SET deleted = 0 WHERE id = :id", {"id": record["id"]})
    _log(access, record["id"], "recovered")
    return {}


def upload(access: Access, body: Row) -> Row:
    record = open_record(access, body["record"])
    if _kind(access, record, body["field"]) != "file":
        raise ApiError("bad_value")
    content = base64.b64encode(base64.b64decode(body["content"], validate=True)).decode()
    row = {"record_id": record["id"], "field": body["field"], "name": str(body["name"]), "content": content}
    _log(access, record["id"], "attached")
    return {"id": access.db.insert("media", row)}


def grant(access: Access, body: Row) -> Row:
    row = {"profile": int(body["profile"]), "section": str(body["section"]), "level": int(body["level"])}
    known = access.db.query("SELECT 1 FROM profiles p, sections s WHERE p.id = :profile AND s.name = :section", row)
    if not known or row["level"] not in (HIDDEN, READ, EDIT):
        raise ApiError("bad_value")
    sql = """INSERT INTO grants (profile_id, kind, target, level) VALUES (:profile, 'section', :section, :level)
        ON CONFLICT (profile_id, kind, target) DO UPDATE SET level = excluded.level"""
    access.db.execute(sql, row)
    return {}


def password(access: Access, body: Row) -> Row:
    if not accounts.password_matches(str(body["current"]), access.user["password"]):
        raise ApiError("wrong_password")
    if len(new := str(body["new"])) < 8:
        raise ApiError("weak_password")
    row = {"id": access.user["id"], "hash": accounts.hash_password(new)}
    access.db.execute("UPDATE users SET password = :hash WHERE id = :id", row)
    return {}


def theme(access: Access, body: Row) -> Row:
    if body["theme"] not in ("light", "dark"):
        raise ApiError("bad_value")
    row = {"id": access.user["id"], "theme": body["theme"]}
    access.db.execute("UPDATE users SET theme = :theme WHERE id = :id", row)
    return {}


def logout(access: Access, body: Row) -> Row:
    accounts.end_session(access.db, access.user["token"])
    return {}


WRITES = {
    write.__name__: write
    for write in (save, create, duplicate, delete, recover, upload, grant, password, theme, logout)
}
