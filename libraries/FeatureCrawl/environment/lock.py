"""One user at a time for each suite database. The system frees a file lock when its holder dies.

There are two locks. `hold_lock` takes the outer one and hands it down through the environment. A run takes the
inner one as well, so that two runs under one inherited lock cannot overlap.
"""

import hashlib
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from FeatureCrawl.config import Config
from FeatureCrawl.environment.database.location import locate
from FeatureCrawl.environment.messages import receive, send, user_folder
from FeatureCrawl.environment.processes import POLL_SECONDS, Identity
from FeatureCrawl.model.database import Location
from FeatureCrawl.model.errors import CrawlError

VARIABLE = "FEATURECRAWL_LOCK"
CLEAN_UP_SECONDS = 120


@dataclass(frozen=True)
class Holder:
    """`process` is the one on whose behalf the lock is held: for a run, its runner."""

    what: str
    process: Identity
    since: str
    ticket: str


@contextmanager
def hold_lock(config: Config, what: str = "a command", for_a_run: bool = False) -> Iterator[None]:
    """Hold the lock for this process and all that it starts. With no `[database]` there is nothing to lock.

    `for_a_run`: refuse an inherited lock too, if a run is going on under it.
    """
    if config.database is None:
        yield
        return
    location, holder = locate(config), _holder(what, Identity.of(os.getpid()))
    if _inherited(location):
        with _take(location, "inner", holder) if for_a_run else nullcontext():
            pass
        yield
        return
    with _take(location, "outer", holder):
        with _take(location, "inner", holder):
            pass  # A run can outlive the holder from which it inherited the outer lock.
        earlier = os.environ.get(VARIABLE, "")
        os.environ[VARIABLE] = f"{earlier} {holder.ticket}".strip()
        try:
            yield
        finally:
            del os.environ[VARIABLE]
            if earlier:
                os.environ[VARIABLE] = earlier


@contextmanager
def hold_alone(config: Config, what: str, runner: Identity) -> Iterator[None]:
    """Hold the lock, and share it with no one."""
    location, holder = locate(config), _holder(what, runner)
    with nullcontext() if _inherited(location) else _take(location, "outer", holder), _take(location, "inner", holder):
        yield


def in_use(location: Location, holder: str) -> CrawlError:
    return CrawlError(f"The suite database {location.label} is in use by {holder}: wait for it to end, or stop it.")


def _holder(what: str, process: Identity) -> Holder:
    return Holder(what, process, time.strftime("%H:%M:%S"), secrets.token_hex(8))


def _inherited(location: Location) -> bool:
    holder = receive(_folder(location) / "outer.json", Holder)
    return holder is not None and holder.ticket in os.environ.get(VARIABLE, "").split() and holder.process.alive()


@contextmanager
def _take(location: Location, name: str, me: Holder) -> Iterator[None]:
    folder = _folder(location)
    lock, note = FileLock(folder / f"{name}.lock"), folder / f"{name}.json"
    deadline = time.monotonic() + CLEAN_UP_SECONDS
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except Timeout:
            holder = receive(note, Holder)
        if holder and holder.process.alive():
            raise in_use(location, f"{holder.what} (pid {holder.process.pid}, since {holder.since})")
        # A stage's owner is cleaning up after a dead runner, or has yet to say who it is.
        if time.monotonic() > deadline:
            raise in_use(location, "the clean-up of an earlier run")
        time.sleep(POLL_SECONDS)
    try:
        send(note, me)
        yield
    finally:
        note.unlink(missing_ok=True)
        lock.release()


def _folder(location: Location) -> Path:
    if location.path:
        folder = location.path.with_name(f".{location.name}.lock")
    else:
        folder = user_folder() / f"lock-{hashlib.sha256(location.label.encode()).hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CrawlError(
            f"Cannot make the lock {folder} ({error.strerror}): choose a folder you can write to."
        ) from None
    return folder
