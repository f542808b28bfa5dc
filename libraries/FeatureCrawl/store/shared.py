"""What a run's workers share outside the run record, because it holds page text or sessions.

It lives in the run's private folder, which goes when the run ends.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock, ReadWriteLock
from pydantic import ConfigDict, TypeAdapter

T = TypeVar("T")
_BYTES = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
_LOOK_AGAIN_SECONDS = 0.01


class SharedValues(Generic[T]):
    """Values of one type, by a key such as a persona and an address. `name` tells two sets of one type apart."""

    def __init__(self, folder: Path, shape: type[T], name: str = "") -> None:
        self._folder, self._shape, self._name = folder, shape, f"{shape} {name}"

    def get(self, *key: object) -> T | None:
        path = self._path(key, "json")
        return self._adapter.validate_json(path.read_bytes())[0] if path.exists() else None

    def has(self, *key: object) -> bool:
        return self._path(key, "json").exists()

    def put(self, value: T, *key: object) -> None:
        with self.locked("writing", *key):
            (draft := self._path(key, "draft")).write_bytes(self._adapter.dump_json((value,)))
            draft.replace(self._path(key, "json"))

    def once(self, compute: Callable[[], T], *key: object) -> T:
        """The value. One worker computes it while the others wait."""
        with self.locked(*key):
            if (value := self.get(*key)) is None:
                self.put(value := compute(), *key)
        return value

    def first(self, *key: object) -> bool:
        """True for the one worker that asks first."""
        try:
            self._path(key, "first").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def locked(self, *key: object) -> FileLock:
        return FileLock(self._path(key, "lock"), poll_interval=_LOOK_AGAIN_SECONDS, is_singleton=True)

    @cached_property
    def _adapter(self) -> TypeAdapter[tuple[T]]:
        return TypeAdapter(tuple[self._shape], config=_BYTES)  # type: ignore[name-defined]

    def _path(self, key: tuple[object, ...], suffix: str) -> Path:
        return self._folder / f"{hashlib.sha256(ascii((self._name, key)).encode()).hexdigest()[:24]}.{suffix}"


@contextmanager
def take_turn(folder: Path, alone: bool) -> Iterator[None]:
    """Use the application, beside other workers or alone. One that waits to be alone is not overtaken."""
    with closing(ReadWriteLock(folder / "turn.lock", is_singleton=False)) as turn:
        with FileLock(folder / "queue.lock", poll_interval=_LOOK_AGAIN_SECONDS):
            held = turn.acquire_write() if alone else turn.acquire_read()
        with held:
            yield
