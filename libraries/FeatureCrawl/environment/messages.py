"""The files through which workers and the stage's owner talk. Those with secrets lie in the run's private folder."""

import json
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
ORDER, OWNER, SERVER, READY, RELEASE = "order", "owner", "server", "ready", "release"
PROVEN, WRITING, INSPECTED = "proven", "writing", "inspected"
WATCHED, SESSION = "watched-", "session-"


@dataclass(frozen=True)
class Order:
    """What the first worker asks of the owner."""

    config: str
    url: str
    audit: bool
    run_folder: str
    out: str
    runner: Identity
    writes: bool = False
    """The reach is `writes`: whoever started the server, nobody else writes through it."""


@dataclass(frozen=True)
class Started:
    runner: Identity
    owner: Identity
    private: str


@dataclass(frozen=True)
class Ready:
    url: str
    server: Identity | None
    database: bool
    proven: bool
    passwords: dict[str, str] = field(repr=False)
    alone: bool = False
    files_at_risk: bool = False
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ended:
    """`error` says why the stage did not come up, or why its findings are not in the run record."""

    private: str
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
    with tempfile.TemporaryDirectory() as fresh:
        mine = Path(fresh).stat()  # The owner and mode of a private folder, on any system.
    folder = Path(fresh).with_name(f"featurecrawl-{mine.st_uid}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if ((found := folder.lstat()).st_uid, found.st_mode) != (mine.st_uid, mine.st_mode):
        raise CrawlError(f"{folder} is not a private folder of yours: remove it, or set TMPDIR to another place.")
    return folder
