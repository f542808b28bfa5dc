"""What a run keeps for `--since` and `--resume`: the result of each job, and the table's requests. No credential."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from FeatureCrawl.model.entries import SavedRequest
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact, unmistakable_secrets
from FeatureCrawl.model.sight import KEY, Sight
from FeatureCrawl.plan.jobs import Found, Job

T = TypeVar("T")

FOLDER = "crawl_state"
_TABLE = "table.json"
_ORIGIN = "http://application.invalid"


@dataclass
class SavedTable:
    """`marks` holds, for each job, a digest of how its pages were built. Each row comes with those who were refused it.

    `settings` stands for the config, the reach and the release: with others, no job's result holds.
    """

    settings: str
    whole: bool = False
    marks: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[SavedRequest, list[str]]] = field(default_factory=list)


_FOUND = TypeAdapter(Found)
_SAVED_TABLE = TypeAdapter(SavedTable)


@dataclass(frozen=True)
class Memory:
    """The state in an output `folder`. It names the application by no port, so it holds on another."""

    folder: Path
    origin: str = ""

    def key(self, job: Job) -> str:
        section = job.section
        said = ascii((job.persona, job.rank, section.url, section.steps, section.name, section.mode, job.keys, job.way))
        return hashlib.sha256(self._without_secrets(said).encode()).hexdigest()[:24]

    def put(self, job: Job, found: Found) -> None:
        pages = [replace(page, forms=None) for page in found.form_pages]  # A field may show a key.
        kept = replace(found, sights=[_without_texts(sight) for sight in found.sights], form_pages=pages)
        self._write(f"{self.key(job)}.json", _FOUND, kept)

    def get(self, job: Job) -> Found | None:
        return self._read(f"{self.key(job)}.json", _FOUND)

    def put_table(self, table: SavedTable) -> None:
        self._write(_TABLE, _SAVED_TABLE, table)

    def table(self) -> SavedTable | None:
        return self._read(_TABLE, _SAVED_TABLE)

    def _write(self, name: str, shape: TypeAdapter[T], value: T) -> None:
        (folder := self.folder / FOLDER).mkdir(exist_ok=True)
        text = shape.dump_json(value, exclude_defaults=True).decode()
        (draft := folder / f".{name}").write_text(self._without_secrets(text), encoding="utf-8")
        draft.replace(folder / name)

    def _read(self, name: str, shape: TypeAdapter[T]) -> T | None:
        path = self.folder / FOLDER / name
        try:
            return shape.validate_json(path.read_text(encoding="utf-8").replace(_ORIGIN, self.origin))
        except FileNotFoundError:
            return None
        except (ValidationError, UnicodeDecodeError):
            raise CrawlError(f"{path} is damaged: run without --since and --resume.") from None

    def _without_secrets(self, text: str) -> str:
        text = text.replace(self.origin, _ORIGIN).replace(quote(self.origin, safe=""), quote(_ORIGIN, safe=""))
        for secret in unmistakable_secrets():
            text = text.replace(secret, KEY)
        return text


def copy_state(source: Path, target: Path, names: Iterable[str]) -> None:
    for name in (name for name in names if (source / name).is_dir()):
        shutil.copytree(source / name, target / name, dirs_exist_ok=True)


def digest(parts: Sequence[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def _without_texts(sight: Sight) -> Sight:
    """A row's texts only tell it from the others."""
    links = [
        replace(link, label=redact(link.label), texts=(digest(link.texts),) * bool(link.texts)) for link in sight.links
    ]
    return replace(
        sight, links=links, keys={}, key_spots={part: redact(spot) for part, spot in sight.key_spots.items()}
    )
