"""What a run keeps for `--since` and `--resume`: the result of each job, and the table's requests. No credential."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from FeatureCrawl.model.coverage import Depth
from FeatureCrawl.model.entries import SavedRequest
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import MASK, redact, redact_url, unmistakable_secrets
from FeatureCrawl.model.sight import Sight
from FeatureCrawl.plan.jobs import Found, Job
from FeatureCrawl.store.recorder import FILES

T = TypeVar("T")

FOLDER = "crawl_state"
_TABLE = "table.json"
_ORIGIN = "http://application.invalid"
_A_FILE = re.compile(rf"{FILES}/\w+\.\w+")


@dataclass
class SavedTable:
    """`marks` holds, for each job, a digest of how its pages were built. Each row comes with those who were refused it.

    `settings` stands for the config, the checks, the reach and the release: with others, no job's result holds.
    """

    settings: str
    reach: Depth
    whole: bool = False
    marks: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[SavedRequest, list[str]]] = field(default_factory=list)


_FOUND = TypeAdapter(Found)
_SAVED_TABLE = TypeAdapter(SavedTable)


@dataclass(frozen=True)
class Memory:
    """The state in an output `folder`. It names the application by no port, so it holds on another.

    A request that holds a key could be kept only masked, and must not be sent so. It is left out, with its job.
    """

    folder: Path
    origin: str = _ORIGIN

    def key(self, job: Job, checked: bool) -> str:
        """A job that was done only to see what its pages offer does not stand for one that checks them."""
        section = job.section
        said = (job.persona, job.rank, section.url, section.steps, section.name, section.mode, job.keys, job.way)
        return digest([self._portable(ascii(said)), checked])

    def put(self, key: str, found: Found) -> Found | None:
        """Gives it as it is kept, if it can be."""
        pages = [replace(page, forms=None) for page in found.form_pages]  # A field may show a key.
        kept = replace(found, sights=list(map(_with_masked_texts, found.sights)), form_pages=pages)
        if _holds_a_key(_FOUND.dump_python(replace(kept, entries=[]), mode="json", exclude_defaults=True)):
            return None
        self._write(f"{key}.json", _FOUND, kept)
        return kept

    def get(self, key: str) -> Found | None:
        return self._read(f"{key}.json", _FOUND)

    def put_table(self, table: SavedTable) -> None:
        rows = [row for row in table.rows if not _holds_a_key(vars(row[0]))]
        self._write(_TABLE, _SAVED_TABLE, replace(table, rows=rows))

    def table(self) -> SavedTable | None:
        return self._read(_TABLE, _SAVED_TABLE)

    def copy_pictures(self, found: Found, out: Path) -> None:
        """A result that still holds shows its pictures in the new report too."""
        for name in {name for _, _, data in found.entries for name in _A_FILE.findall(data)}:
            if (self.folder / name).is_file():
                (out / FILES).mkdir(exist_ok=True)
                shutil.copyfile(self.folder / name, out / name)

    def drop_late_secrets(self) -> None:
        """Take out what was kept before some worker learned it to be a credential."""
        secrets = unmistakable_secrets()
        for path in (self.folder / FOLDER).glob("*.json"):
            text = path.read_text(encoding="utf-8", errors="replace")
            if not any(secret in text for secret in secrets):
                continue
            if path.name == _TABLE and (table := self.table()):
                self.put_table(table)
            else:
                path.unlink()

    def _write(self, name: str, shape: TypeAdapter[T], value: T) -> None:
        (folder := self.folder / FOLDER).mkdir(exist_ok=True)
        if not (ignore := folder / ".gitignore").exists():
            ignore.write_text("*\n", encoding="utf-8")
        text = shape.dump_json(value, exclude_defaults=True).decode()
        (draft := folder / f".{name}").write_text(self._portable(text), encoding="utf-8")
        draft.replace(folder / name)

    def _read(self, name: str, shape: TypeAdapter[T]) -> T | None:
        path = self.folder / FOLDER / name
        try:
            return shape.validate_json(_moved(path.read_text(encoding="utf-8"), _ORIGIN, self.origin))
        except FileNotFoundError:
            return None
        except (ValidationError, UnicodeDecodeError):
            raise CrawlError(f"{path} is damaged: run without --since and --resume.") from None

    def _portable(self, text: str) -> str:
        return _moved(text, self.origin, _ORIGIN)


def check_resumable(folder: Path) -> None:
    """A run that was stopped before its first page has only a report."""
    if not ((folder / FOLDER).is_dir() or (folder / "crawl_report.json").is_file()):
        raise CrawlError(f"{folder} holds no run to go on with: name the output folder of a stopped run.")


def copy_state(source: Path, target: Path, names: Iterable[str] = (FOLDER, FILES)) -> None:
    """What `target` has stays."""
    for path in (path for name in names for path in (source / name).glob("[!.]*") if path.is_file()):
        if not (copy := target / path.relative_to(source)).exists():
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)


def join_states(shards: Sequence[Path], out: Path, whole: bool) -> None:
    """So that merged shards serve `--since` as one run does."""
    shutil.rmtree(out / FOLDER, ignore_errors=True)
    tables = [table for shard in shards if (table := Memory(shard).table())]
    if not tables or len(tables) < len(shards) or len({table.settings for table in tables}) > 1:
        return
    for shard in shards:
        copy_state(shard, out, [FOLDER])
    marks = {key: mark for table in reversed(tables) for key, mark in table.marks.items()}
    rows = {ascii(row[0]): row for table in tables for row in table.rows}
    Memory(out).put_table(replace(tables[0], whole=whole, marks=marks, rows=list(rows.values())))


def digest(parts: Sequence[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def _moved(text: str, old: str, new: str) -> str:
    """An origin that only begins like the old one is another's."""
    for spell in (str, lambda origin: quote(origin, safe="")):
        text = re.sub(rf"{re.escape(spell(old))}(?![\w.-]|:\d|%3A\d)", spell(new), text)
    return text


def _holds_a_key(value: object) -> bool:
    if isinstance(value, str):
        return redact_url(value) != value
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return any(map(_holds_a_key, items))


def _with_masked_texts(sight: Sight) -> Sight:
    """A masked link or script is looked up in the page's markup when it is recalled."""
    links = [
        replace(
            link,
            url=redact_url(link.url),
            label=redact(link.label),
            text=redact(link.text),
            texts=tuple(map(redact, link.texts)),
        )
        for link in sight.links
    ]
    shown = [(dress, address, shows) for dress, address, shows in sight.shown if MASK not in redact_url(address)]
    return replace(sight, links=links, shown=shown, keys={}, assets=list(map(redact_url, sight.assets)))
