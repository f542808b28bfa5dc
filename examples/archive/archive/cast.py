"""Two users, two profiles, two projects and a letter in each, at fixed ids far above the seeded rows."""

import base64
from collections.abc import Iterator, Mapping

from archive.accounts import UNUSABLE, hash_password
from archive.database import Database, Row
from archive.permissions import EDIT, HIDDEN, READ

FIRST_ID = 9_000_001
ADMIN, EDITOR = FIRST_ID, FIRST_ID + 1  # Of the user and of their profile.
AURORA, BOREALIS = FIRST_ID, FIRST_ID + 1  # Of the project and of its letter.

LETTERS = {
    AURORA: {"title": "Lighthouse keeper's complaint", "sender": "Keeper of the north light", "valuation": "7340219"},
    BOREALIS: {"title": "Embargoed harbour treaty", "sender": "Harbour office", "valuation": "900"},
}

Grant = tuple[str, str, int]


def _transcript(sender: str) -> str:
    return base64.b64encode(f"Transcript of a letter from: {sender}\n".encode()).decode()


def _series_number(section: Row) -> int:
    return int(section["name"].removeprefix("series_")) if section["heading"] == "Series" else 0


def _admin_grants(sections: list[Row]) -> Iterator[Grant]:
    for section in sections:
        if section["name"] != "appraisals" and _series_number(section) % 50 != 49:
            yield "section", section["name"], EDIT
            if not section["area"]:
                yield "create", section["name"], EDIT
    yield from (("tool", name, EDIT) for name in ("export_csv", "statistics", "duplicate", "print"))


def _editor_grants(sections: list[Row]) -> Iterator[Grant]:
    for section in sections:
        name, number = section["name"], _series_number(section)
        if section["heading"] in ("Collections", "Desk") or name == "accessions":
            yield "section", name, READ if name == "photographs" else EDIT
        elif number % 20:
            yield "section", name, EDIT if number % 2 else READ
    yield "field", "letters.shelfmark", READ
    yield "field", "letters.valuation", HIDDEN
    yield "create", "accessions", EDIT
    yield from (("tool", name, EDIT) for name in ("export_csv", "print"))


def rows(db: Database, passwords: Mapping[str, str]) -> list[tuple[str, Row]]:
    """(table, columns), parents first. The grants follow from the sections that `db` holds."""
    sections = db.query("SELECT * FROM sections ORDER BY id")
    tables: dict[str, list[Row]] = {
        "projects": [{"name": "Project Aurora"}, {"name": "Project Borealis"}],
        "profiles": [{"name": "Administrators"}, {"name": "Editors"}],
        "users": [
            {
                "username": name,
                "password": hash_password(passwords[name]) if name in passwords else UNUSABLE,
                "role": role,
                "profile_id": profile,
                "project_id": AURORA,
            }
            for name, role, profile in (("admin", "admin", ADMIN), ("editor", "member", EDITOR))
        ],
        "grants": [
            {"profile_id": profile, "kind": kind, "target": target, "level": level}
            for profile, grants in ((ADMIN, _admin_grants), (EDITOR, _editor_grants))
            for kind, target, level in grants(sections)
        ],
        "records": [{"section": "letters", "project_id": project} for project in LETTERS],
        "media": [
            {"record_id": letter, "field": "scans", "name": "transcript.txt", "content": _transcript(held["sender"])}
            for letter, held in LETTERS.items()
        ],
        "cells": [
            {"record_id": letter, "field": field, "value": value}
            for letter, held in LETTERS.items()
            for field, value in {**held, "status": "draft", "shelfmark": f"MS {letter % 100}"}.items()
        ],
    }
    return [(table, {"id": id_, **row}) for table, held in tables.items() for id_, row in enumerate(held, FIRST_ID)]
