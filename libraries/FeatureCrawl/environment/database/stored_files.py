"""The files that rows name. A row that goes back must find its file, although the application has removed it."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from FeatureCrawl.environment.messages import user_folder
from FeatureCrawl.model.errors import CrawlError


class StoredFiles:
    """`names` are the folders of `database.files`. Copies outlive a kill, under the marker's `token`."""

    def __init__(self, folder: Path, names: Sequence[str], token: str) -> None:
        self._folder, self._names, self._token = folder, names, token

    def check(self, database: Path | None) -> None:
        """Only uploads may lie there: anything else that changes during the run would be overwritten."""
        for name in self._names:
            root = (self._folder / name).resolve()
            if any(path.resolve().is_relative_to(root) for path in (self._folder, database) if path):
                raise CrawlError(f"'{name}' holds the config or the database: name only uploads in database.files.")
            if not root.is_dir():
                raise CrawlError(f"There is no folder '{name}': make it, or mend database.files.")

    def keep(self) -> dict[str, str]:
        """Each file's path, with the name of a copy of it as it is now."""
        kept = {}
        for name in self._names:
            copies = self._copies()
            copies.mkdir(exist_ok=True)
            for path in (self._folder / name).resolve().rglob("*"):
                with suppress(FileNotFoundError):
                    if version := _version(path):
                        if not (copies / version).exists():
                            Path(shutil.copy2(path, copies / "draft")).replace(copies / version)
                        kept[str(path)] = version
        return kept

    def put_back(self, kept: dict[str, str]) -> list[str]:
        """New files stay: others may use the folder too. Gives the paths whose copies are gone, as after a reboot."""
        lost = []
        for name, version in kept.items():
            if _version(path := Path(name)) == version:
                continue
            if (copy := self._copies() / version).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(copy, path)
            else:
                lost.append(name)
        return lost

    def drop_copies(self) -> None:
        shutil.rmtree(self._copies(), ignore_errors=True)

    def _copies(self) -> Path:
        return user_folder() / f"files-{hashlib.sha256(self._token.encode()).hexdigest()[:24]}"


def _version(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    status = path.stat()
    return hashlib.sha256(ascii((str(path), status.st_size, status.st_mtime_ns)).encode()).hexdigest()
