"""What a run tells the user about its stage before the first write."""

import os

from FeatureCrawl.config.stage import Server
from FeatureCrawl.environment.outside_keys import outside_keys
from FeatureCrawl.model.entries import Notice
from FeatureCrawl.model.errors import quoted


def of_keys(server: Server) -> list[Notice]:
    names = outside_keys(os.environ, server.env)
    text = (
        f"The server inherits {', '.join(names)}, which may open mail, payment or storage. What a form does there is"
        " not undone: unset each, or give it a harmless value in server.env."
    )
    return [Notice(text)] if names else []


def of_files(tables: list[str]) -> list[Notice]:
    text = (
        f"Rows of {quoted(tables[:5])} name stored files, which a write may remove for good: name their folder in"
        " database.files, or have the server start from fresh files."
    )
    return [Notice(text)] if tables else []


def of_start_up(before: dict[str, str], after: dict[str, str]) -> list[Notice]:
    """Each has the digests of the tables."""
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    return [Notice(f"The server changed {quoted(changed)} as it started, and that stays.")] if changed else []
