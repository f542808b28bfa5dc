"""Fill the empty database in ARCHIVE_DATABASE_URL. ARCHIVE_PASSWORD, if set, becomes each user's password."""

import argparse
import os
from pathlib import Path

from archive import cast, catalogue
from archive.accounts import UNUSABLE, hash_password
from archive.database import Database, Row, configured_url

SUBJECTS = ("Orchard", "Canal", "Market", "Bridge", "Chapel", "Foundry", "Meadow")
PAPERS = ("survey", "inventory", "report", "receipt", "petition")


def create_tables(db: Database) -> None:
    key = "INTEGER PRIMARY KEY AUTOINCREMENT" if db.sqlite else "SERIAL PRIMARY KEY"
    for statement in (Path(__file__).parent / "archive/schema.sql").read_text().format(key=key).split(";"):
        db.execute(statement)


def fill(db: Database, count: int, password: str) -> None:
    sections = catalogue.sections(count)
    holding = [section for section in sections if not section["area"]]
    records: list[Row] = []
    cells: list[Row] = []
    for section in holding:
        for number in range(25 if section["heading"] == "Series" else 35):
            records.append({"id": len(records) + 1, "section": section["name"]})
            held = {
                "title": f"{SUBJECTS[number % 7]} {PAPERS[number % 5]}, {section['title'].lower()} no. {number + 1}",
                "status": "draft" if number % 7 == 0 else "published",
                "dated": f"{1880 + number}-03-14",
            }
            cells += [{"record_id": len(records), "field": field, "value": value} for field, value in held.items()]
    db.insert_all("sections", sections)
    db.insert_all("fields", [field for section in holding for field in catalogue.fields(section["name"])])
    db.insert_all("records", records)
    db.insert_all("cells", cells)
    stored = hash_password(password) if password else UNUSABLE
    root = db.insert("users", {"username": "root", "password": stored, "role": "root"})
    event = {"action": "created", "user_id": root, "at": "2020-01-06 09:00:00"}
    db.insert_all("activity", [{"record_id": record["id"], **event} for record in records[:5]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sections", type=int, default=os.environ.get("ARCHIVE_SECTIONS") or 12, help="how many; 10 at least"
    )
    parser.add_argument("--with-users", action="store_true", help="install admin and editor for good")
    options = parser.parse_args()
    password = os.environ.get("ARCHIVE_PASSWORD", "")
    if options.with_users and not password:
        raise SystemExit("--with-users needs a password for them: set ARCHIVE_PASSWORD.")
    db = Database(configured_url())
    if db.has_table("sections"):
        raise SystemExit("The database already holds an archive: point ARCHIVE_DATABASE_URL at an empty one.")
    with db.transaction():
        create_tables(db)
        fill(db, options.sections, password)
        if options.with_users:
            for table, row in cast.rows(db, {"admin": password, "editor": password}):
                db.insert_all(table, [row])
    db.close()


if __name__ == "__main__":
    main()
