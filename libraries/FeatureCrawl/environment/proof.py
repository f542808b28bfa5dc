"""Showing by a login that the server uses the marked database, where no fingerprint can.

That a row changes during a login is not enough: another server, or a job, may be what uses the database.
Each proof rests on a random value that is in this database alone.
"""

import hashlib
import os
import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from string import ascii_lowercase
from typing import Any
from urllib.parse import unquote

from FeatureCrawl.config import Config
from FeatureCrawl.environment.database.rows import Contents
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import SuiteDatabase
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.errors import CrawlError

LogIn = Callable[[str, str], AbstractContextManager[str]]
"""Logs a persona in by the form, under a username, or raises CrawlError. Yields all that the browser then stores."""

OTHER_WAYS = "set database.fingerprint, or put a persona's user in database.cast with this run's password"
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{20,}")
_HOLDS_A_PASSWORD = re.compile(r"pass|pwd|credential", re.I)


def witness(config: Config, passwords: Mapping[str, str]) -> tuple[str, str] | None:
    """The persona whose login is the proof, with the username. A cast user is the quickest."""
    able = [
        (name, persona)
        for name, persona in config.personas.items()
        if persona.username and (persona.username in passwords or persona.password_env)
    ]
    able.sort(
        key=lambda pair: (
            pair[1].username not in passwords,
            not os.environ.get(pair[1].password_env or ""),
            bool(pair[1].storage_state or pair[1].totp_env),
        )
    )
    return next(((name, persona.username or "") for name, persona in able), None)


@dataclass
class LoginProof:
    """Only a run that is `alone` changes the database for it. `written` is what a login changes."""

    database: SuiteDatabase
    url: str
    persona: str
    username: str
    log_in: LogIn
    alone: bool
    written: list[Change] = field(default_factory=list)

    def by_cast(self) -> None:
        if not self._gets_in(self.username):
            raise CrawlError(
                f"The server at {self.url} refused the test user '{self.persona}', so it may not use the suite"
                " database: point it at that database, or mend [login]."
            )

    def by_rows(self) -> None:
        start = Snapshot.take(self.database)
        try:
            if self._stores_the_session(start) or (self.alone and self._knows_an_alias(start)):
                return
        finally:
            if self.alone:
                start.restore()
        raise CrawlError(
            f"A login of '{self.persona}' did not show that the server at {self.url} uses the suite database"
            f" {self.database.location.label}: point it at that database or, if it is, {OTHER_WAYS}."
        )

    def _stores_the_session(self, start: Snapshot) -> bool:
        """A secret that the browser got is in rows that the login wrote, as it is or hashed, and in no older row."""
        with self.log_in(self.persona, self.username) as stored:
            self.written = start.changes()
            stored = unquote(stored)
            tokens = re.findall(r"[\w+/=-]{20,}", stored)
            hashes = {hashlib.new(name, token.encode()).hexdigest() for token in tokens for name in ("sha1", "sha256")}
            fresh = [value for change in self.written for value in set(_new_values(change)) if _TOKEN.fullmatch(value)]
            shared = {value for value in fresh if value in stored or value in hashes}
            with self.database.door(reading=True):
                return any(sum(map(len, start.rows.holding(value).values())) == fresh.count(value) for value in shared)

    def _knows_an_alias(self, start: Snapshot) -> bool:
        """The user gets a new name in the database: beside a password if that will do, and otherwise everywhere."""
        start.restore()
        with self.database.door(reading=True):
            named = start.rows.holding(self.username)
        accounts = {
            name: rows
            for name, rows in named.items()
            if any(map(_HOLDS_A_PASSWORD.search, start.rows.table(name).columns))
        }
        for contents in filter(None, [accounts] if accounts == named else [accounts, named]):
            self._rename(start, contents, alias := self._alias())
            renamed = start.again()
            if self._gets_in(alias):
                # A login that writes nothing here might let any name in.
                return bool(renamed.changes()) or not self._gets_in(self._alias())
            start.restore()
        return False

    def _rename(self, start: Snapshot, contents: Contents, alias: str) -> None:
        def renamed(value: Any) -> Any:
            if not isinstance(value, str) or value.casefold() != self.username.casefold():
                return value
            return alias.upper() if value.isupper() and value != self.username else alias

        pairs = [(name, row, tuple(map(renamed, row))) for name, rows in contents.items() for row in rows]
        with self.database.door() as engine:
            engine.quieten()
            start.rows.attempt([partial(start.rows.update, *pair) for pair in pairs if not start.is_index(pair[0])])

    def _alias(self) -> str:
        _, at, domain = self.username.partition("@")
        return "".join(secrets.choice(ascii_lowercase) for _ in range(10)) + at + domain.lower()

    def _gets_in(self, username: str) -> bool:
        with suppress(CrawlError), self.log_in(self.persona, username):
            return True
        return False


def _new_values(change: Change) -> Iterator[str]:
    old = (change.before or {}).values()
    return (value for value in (change.after or {}).values() if isinstance(value, str) and value not in old)
