"""Making an application's text fit to be shown and to be part of a name."""

import hashlib
import re

LONGEST_NAME = 200
DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """Spell out the characters that reverse the text after them. A JSON or TOML string keeps its value."""
    return DIRECTION_OVERRIDES.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def shortened(name: str) -> str:
    """A longer name ends in a digest of the whole, so that two that start alike stay apart."""
    if len(name) <= LONGEST_NAME:
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:10]
    return f"{name[: LONGEST_NAME - len(digest) - 1]}~{digest}"
