"""What a run's workers share outside the run record, because it holds page text or sessions.

It lives in the stage's private folder, which goes when the run ends.
"""

import fcntl
import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class Shared:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> Any:
        """The value, or None."""
        path = self._path(key, "value")
        return pickle.loads(path.read_bytes()) if path.exists() else None

    def put(self, key: str, value: object) -> None:
        with self.locked(f"writing {key}"):
            draft = self._path(key, "draft")
            draft.write_bytes(pickle.dumps(value))
            draft.replace(self._path(key, "value"))

    def once(self, key: str, compute: Callable[[], T]) -> T:
        """The value. One worker computes it while the others wait."""
        with self.locked(key):
            if (value := self.get(key)) is None:
                self.put(key, value := compute())
        return value  # type: ignore[no-any-return]

    def first(self, key: str) -> bool:
        """True for the one worker that asks first."""
        try:
            self._path(key, "first").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    @contextmanager
    def locked(self, key: str) -> Iterator[None]:
        with self._path(key, "lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @contextmanager
    def turn(self, alone: bool) -> Iterator[None]:
        """Use the application, beside other workers or alone. One that waits to be alone is not overtaken."""
        with self._path("application", "lock").open("w") as file:
            with self.locked("queue"):
                fcntl.flock(file, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            yield

    def _path(self, key: str, suffix: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:24]}.{suffix}"
