"""The files through which workers and their keeper talk. Those with secrets lie in the run's private folder."""

import json
import os
import stat
import tempfile
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from FeatureCrawl.environment.processes import Identity
from FeatureCrawl.model.errors import CrawlError

T = TypeVar("T")

# In the run folder.
STARTED, ENDED = "stage_started.json", "stage_ended.json"
# In the private folder's `stage/`.
ORDER, KEEPER, SERVER, READY, RELEASE = "order", "keeper", "server", "ready", "release"
WATCHED, SESSION = "watched-", "session-"


@dataclass(frozen=True)
class Order:
    """What the first worker asks of the keeper."""

    config: str
    url: str
    audit: bool
    run_folder: str
    out: str
    runner: Identity


@dataclass(frozen=True)
class Started:
    runner: Identity
    keeper: Identity
    private: str


@dataclass(frozen=True)
class Ready:
    url: str
    server: Identity | None
    database: bool
    proven: bool
    passwords: dict[str, str] = field(repr=False)


@dataclass(frozen=True)
class Ended:
    """`error` says why the stage did not come up, or why its findings are not in the run record."""

    keeper: Identity
    error: str


def mailbox(private: Path) -> Path:
    return private / "stage"


def send(path: Path, message: Any) -> None:
    """A reader sees the whole message or none of it."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    draft.write_text(json.dumps(asdict(message)))
    draft.replace(path)


def receive(path: Path, shape: type[T]) -> T | None:
    try:
        text = path.read_bytes()
        return TypeAdapter(shape).validate_json(text)
    except (OSError, ValidationError):
        return None


def receive_all(box: Path, prefix: str, shape: type[T]) -> list[T]:
    return [message for path in box.glob(f"{prefix}*") if (message := receive(path, shape))]


def user_folder() -> Path:
    """Where this user's runs keep their private folders."""
    folder = Path(tempfile.gettempdir()) / f"featurecrawl-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise CrawlError(f"{folder} is not a private folder of yours: remove it, or set TMPDIR to another place.")
    return folder
