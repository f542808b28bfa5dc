"""Changing a source file, and always putting it back. The original waits in the repository's git folder."""

import ast
import glob
import hashlib
import json
import shutil
import signal
import subprocess
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click
from filelock import FileLock, Timeout

from FeatureCrawl.config import find_config
from FeatureCrawl.environment.messages import receive, send
from FeatureCrawl.environment.processes import STOPPING, handling
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation.mutants import Mutant

_PARSERS: dict[str, Callable[[bytes], object]] = {
    ".py": ast.parse,
    ".json": json.loads,
    ".toml": lambda content: tomllib.loads(content.decode("utf-8-sig")),
}


class AnchorMoved(Exception):
    """The text to replace is not where the mutant says."""


@dataclass(frozen=True)
class _Note:
    """`file` is relative to the store, so that a repository may move. `digest` is of its mutated content."""

    file: str
    original: str
    digest: str


class Store:
    """Where the original of the one mutated file is kept."""

    def __init__(self, folder: Path) -> None:
        self._top = folder.resolve()
        found = _git(folder, "rev-parse", "--absolute-git-dir", "--show-toplevel")
        self._folder = Path(found.splitlines()[0], "featurecrawl-mutants") if found else None
        if found:
            self._top = Path(found.splitlines()[1]).resolve()

    def recover(self) -> Path | None:
        """Restore the file that a killed campaign left mutated, if there is one."""
        if self._folder and (self._folder / "note.json").exists():
            with suppress(Timeout), FileLock(self._folder / "lock", blocking=False):
                return self._restore(self._folder)
        return None

    @contextmanager
    def held(self) -> Iterator[None]:
        if not self._folder:
            raise CrawlError(f"{self._top} is in no git repository: commit the files that source mutants change.")
        self._folder.mkdir(exist_ok=True)
        try:
            held = FileLock(self._folder / "lock").acquire(blocking=False)
        except Timeout:
            raise CrawlError(f"Another campaign is changing files in {self._top}: wait for it to end.") from None
        with held:
            yield

    def require_clean(self, path: Path) -> None:
        if not path.is_relative_to(self._top):
            raise CrawlError(f"{path} lies outside the repository {self._top}: mend the mutant's file.")
        # Comparing contents also sees a change that `git status` was told to overlook.
        if not (committed := _git(path.parent, "rev-parse", f"HEAD:./{path.name}")):
            raise CrawlError(f"{path} is not tracked by git: commit it before it is mutated.")
        staged = _git(path.parent, "rev-parse", f":./{path.name}")
        hashes = [_git(path.parent, "hash-object", *how, "--", path.name) for how in ((), ("--no-filters",))]
        if committed != staged or committed not in hashes:
            raise CrawlError(f"{path} has uncommitted changes: commit or stash them before it is mutated.")

    @contextmanager
    def changed(self, path: Path, content: bytes) -> Iterator[None]:
        assert self._folder
        self.require_clean(path)
        try:
            with _undisturbed():
                original = Path(tempfile.mkdtemp(prefix="original-", dir=self._folder), path.name)
                shutil.copyfile(path, original)
                note = _Note(str(path.relative_to(self._top)), original.parent.name, _digest(content))
                send(self._folder / "note.json", note)
                _write(path, content)
            yield
        finally:
            with _undisturbed():
                self._restore(self._folder)

    def _restore(self, folder: Path) -> Path | None:
        if not (note := receive(folder / "note.json", _Note)):
            return None
        path = self._top / note.file
        original = folder / note.original / path.name
        now = path.read_bytes() if path.is_file() else None
        mutated = now is not None and _digest(now) == note.digest
        if mutated:
            _write(path, original.read_bytes())
        (folder / "note.json").unlink()
        if not mutated and now != original.read_bytes():
            raise CrawlError(
                f"{path} was edited while it held a mutant, so it is left as it is:"
                f" take the mutant out by comparing it with the original, {original}."
            )
        shutil.rmtree(original.parent)
        return path if mutated else None


def restore_left_over(config_path: Path | None) -> Store:
    """Call this before anything is read: the file that a killed campaign left mutated may be the config."""
    store = Store((config_path or find_config(Path.cwd())).resolve().parent)
    if restored := store.recover():
        click.echo(f"Restored {restored}, which an earlier campaign left mutated.", err=True)
    return store


def files_holding(folder: Path, texts: Sequence[str], within: Sequence[str]) -> list[Path]:
    """The text files that git tracks in this folder, at these patterns of paths if there are any."""
    sought = (word for text in texts for word in ("-e", text.strip()))
    names = _git(folder, "grep", "-I", "-l", "-z", "--no-full-name", "--no-color", "-F", *sought, "--", *within)
    return [folder / name for name in names.split("\0") if name]


def mutated_content(path: Path, mutant: Mutant) -> bytes:
    if not path.is_file():
        raise AnchorMoved(f"{mutant.file} does not exist")
    content, find, replace = path.read_bytes(), mutant.find.encode(), mutant.replace.encode()
    if b"\r\n" in content and find not in content:
        find, replace = find.replace(b"\n", b"\r\n"), replace.replace(b"\n", b"\r\n")
    if (found := content.count(find)) != mutant.count:
        raise AnchorMoved(f"{mutant.file} holds the text to find {found} times, not {mutant.count}")
    return content.replace(find, replace)


def syntax_error(path: Path, content: bytes) -> str:
    """Why this content does not parse although the file does, or ""."""

    def error_in(source: bytes) -> str:
        try:
            _PARSERS.get(path.suffix, len)(source)
        except (SyntaxError, ValueError) as error:
            return str(error)
        return ""

    return "" if error_in(path.read_bytes()) else error_in(content)


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.featurecrawl")
    try:
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise CrawlError(f"Cannot write to {path} ({error.strerror}): make its folder writable.") from None
    # Python takes compiled code for current if the size and the second of the last change are the same.
    for compiled in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
        compiled.unlink(missing_ok=True)


@contextmanager
def _undisturbed() -> Iterator[None]:
    held_back: list[int] = []
    try:
        with handling(STOPPING, held_back.append):
            yield
    finally:
        for number in held_back:
            signal.raise_signal(number)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _git(folder: Path, *arguments: str) -> str:
    """What git prints, or "" if it fails or is not installed."""
    if not shutil.which("git"):
        return ""
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout.strip()
