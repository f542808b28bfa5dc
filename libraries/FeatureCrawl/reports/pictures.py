"""The screenshots that the HTML report carries in itself."""

import base64
from collections.abc import Iterable, Mapping
from pathlib import Path

from FeatureCrawl.model.urls import address, identity
from FeatureCrawl.reports.wording import shorter

MOST_BYTES = 8_000_000


def caption(taken_at: Mapping[str, str], name: str, beside: str) -> str:
    """What a reader must know of a picture that stands beside this address, or ""."""
    shown = taken_at.get(name, beside)
    if identity(shown) == identity(beside):
        return ""
    return f"This picture is of {shorter(address(shown))}, not of {shorter(address(beside))}."


def embedded(names: Iterable[str], out: Path) -> dict[str, str]:
    """Data addresses by file name, for as many as fit, in this order."""
    room, pictures = MOST_BYTES, {}
    for name in filter(None, dict.fromkeys(names)):
        path = (out / name).resolve()
        if path.is_relative_to(out.resolve()) and path.is_file() and path.stat().st_size <= room:
            room -= path.stat().st_size
            pictures[name] = "data:image/jpeg;base64," + base64.b64encode(path.read_bytes()).decode()
    return pictures
