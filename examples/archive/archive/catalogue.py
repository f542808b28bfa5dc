"""The sections, fields and tools that an archive starts with."""

from archive.database import Row

STATUSES = ("draft", "published")

# name, heading, and whether it is an area, which holds no records.
SECTIONS = (
    ("letters", "Collections", 0),
    ("photographs", "Collections", 0),
    ("maps", "Collections", 0),
    ("accessions", "Acquisitions", 0),
    ("donors", "Acquisitions", 0),
    ("appraisals", "Acquisitions", 0),
    ("activity", "Administration", 1),
    ("permissions", "Administration", 1),
    ("recovery", "Desk", 1),
    ("account", "Desk", 1),
)

COMMON_FIELDS = {"title": "text", "status": "choice", "dated": "date", "related": "picker", "notes": "longtext"}
FIELDS = {
    "letters": {
        "title": "text",
        "status": "choice",
        "sender": "text",
        "shelfmark": "text",
        "dated": "date",
        "valuation": "number",
        "related": "picker",
        "on_display": "flag",
        "notes": "longtext",
        "scans": "file",
    },
    "photographs": {**COMMON_FIELDS, "condition": "slider", "scans": "file"},
}

# name → title, the pages that offer it, what it opens in, and what it is for.
TOOLS = {
    "export_csv": ("Export", "list", "dialog", "Saves a section's records as a spreadsheet."),
    "statistics": ("Statistics", "list", "dialog", "Counts the records that each project holds."),
    "integrity": ("Integrity", "list", "dialog", "Looks for records that nobody has dated."),
    "duplicate": ("Duplicate", "edit", "dialog", "Makes a copy of a record in the same project."),
    "print": ("Print view", "edit", "window", "Lays a record's fields out for paper."),
}


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def sections(count: int) -> list[Row]:
    """The named sections, and then numbered series up to `count`."""
    series = [(f"series_{number:03}", "Series", 0) for number in range(1, count - len(SECTIONS) + 1)]
    return [
        {"name": name, "title": label(name), "heading": heading, "area": area}
        for name, heading, area in (*SECTIONS, *series)
    ]


def fields(section: str) -> list[Row]:
    kinds = FIELDS.get(section, COMMON_FIELDS)
    return [{"section": section, "name": name, "label": label(name), "kind": kind} for name, kind in kinds.items()]
