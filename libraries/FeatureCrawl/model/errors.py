"""The error that users read."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches

NO_SPACE = re.compile(r"(\[ ERROR \]|OSError|(sqlite3\.)?OperationalError).*(\[Errno 28\]|database or disk is full)")
"""Matches the start of what Python or Robot Framework says of a full disk."""


class CrawlError(Exception):
    """The run cannot go on. The message is one sentence that names the cause and the mend."""

    ROBOT_SUPPRESS_NAME = True


def suggest(word: str, choices: Iterable[str]) -> str:
    """End a sentence about an unknown `word` with its closest match, or with what there is."""
    names = sorted(choices)
    if close := get_close_matches(word, names, n=1, cutoff=0.5):
        return f"did you mean '{close[0]}'?"
    if not names:
        return "there are none."
    return f"choose from {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


def quoted(lines: Iterable[str]) -> str:
    """Lines as they are pasted into a TOML list."""
    return ", ".join(json.dumps(line, ensure_ascii=False) for line in lines)


def disk_full(folder: object) -> CrawlError:
    return CrawlError(f"The disk that holds {folder} is full: free some space, and run again.")
