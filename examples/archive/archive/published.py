"""What the server writes itself, with no script: a letter's cover sheet, a feed, and an API for other programs."""

import json
import re
from collections.abc import Callable
from html import escape

from archive.permissions import Access
from archive.records import COLUMNS, LISTING, Download, open_record, open_section, values

SHEET = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Cover sheet</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<main><h1>Cover sheet</h1><dl>{}</dl><a href="/s/letters/{}">Back to the letter</a></main></html>"""
FEED = '<feed xmlns="http://www.w3.org/2005/Atom"><title>New letters</title>{}</feed>'


def sheet(access: Access, number: str) -> Download:
    letter = open_record(access, number)
    held = values(access, letter["id"])
    fields = (field for field in access.fields("letters") if field["name"] in ("sender", "shelfmark", "dated"))
    rows = "".join(f"<dt>{field['label']}</dt><dd>{escape(held.get(field['name'], ''))}</dd>" for field in fields)
    return Download("", "text/html; charset=utf-8", SHEET.format(rows, letter["id"]).encode())


def feed(access: Access) -> Download:
    open_section(access, "letters")
    news = f"r.section = 'letters' AND r.deleted = 0 AND {access.scope}"
    rows = access.db.query(f"SELECT {COLUMNS} {LISTING} WHERE {news} ORDER BY r.id DESC LIMIT 20")
    entries = (
        f'<entry><title>{escape(row["title"])}</title><link href="/s/letters/{row["id"]}"/></entry>' for row in rows
    )
    return Download("letters.atom", "application/atom+xml", FEED.format("".join(entries)).encode())


def catalogue_entry(access: Access, number: str) -> Download:
    record = open_record(access, number)
    entry = {"id": record["id"], "title": values(access, record["id"])["title"]}
    return Download("", "application/json", json.dumps(entry).encode())


PUBLISHED: dict[re.Pattern[str], Callable[..., Download]] = {
    re.compile(r"/s/letters/(\d+)/sheet"): sheet,
    re.compile(r"/feeds/letters"): feed,
    re.compile(r"/api/v1/records/(\d+)"): catalogue_entry,
}
