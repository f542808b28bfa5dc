"""The rows that a run installs: from the cast file and from the adapter."""

import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import RootModel

from FeatureCrawl.adapters import Adapter
from FeatureCrawl.adapters.load import load_hasher
from FeatureCrawl.config import Config
from FeatureCrawl.config.base import read_file, read_text
from FeatureCrawl.environment.database.engine import DatabaseError, Engine
from FeatureCrawl.environment.database.location import settings_of
from FeatureCrawl.environment.database.suite import insert_row
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.redaction import keep_secret

_PLACEHOLDER = re.compile(r"\{(password|hash):([^{}]+)\}")
_OWN_TRANSACTION = re.compile(r"^\s*(BEGIN|COMMIT|START)( TRANSACTION)?\s*;", re.IGNORECASE | re.MULTILINE)


class CastFile(RootModel[dict[str, list[dict[str, Any]]]]):
    """An array of tables for each database table, parents first."""


class Passwords(Mapping[str, str]):
    """This run's password for each persona's username. It remembers which were asked for."""

    def __init__(self, config: Config) -> None:
        names = [persona.username for persona in config.personas.values() if persona.username]
        self._made = {name: f"Fc7-{secrets.token_hex(12)}" for name in names}
        self.used: dict[str, str] = {}
        keep_secret(*self._made.values())

    def __getitem__(self, username: str) -> str:
        return self.used.setdefault(username, self._made[username])

    def __contains__(self, username: object) -> bool:
        return username in self._made

    def __iter__(self) -> Iterator[str]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


@dataclass(frozen=True)
class Cast:
    script: str = field(repr=False)
    rows: list[tuple[str, dict[str, Any]]] = field(repr=False)

    def insert(self, engine: Engine) -> None:
        where = "The SQL of database.cast"
        try:
            if self.script.strip():
                engine.run_script(self.script)
            for table, columns in self.rows:
                where = f"The test row in '{table}'"
                insert_row(engine, table, columns)
        except DatabaseError as error:
            raise CrawlError(
                f"{where} was refused ({error.cause}): mend it, with ids and names that the seeded rows do not use."
            ) from None


def read_cast(config: Config, adapter: Adapter, passwords: Passwords) -> Cast:
    script, rows = "", []
    if name := settings_of(config).cast:
        path = config.folder / name
        if path.suffix.lower() == ".sql":
            script = _fill(_OWN_TRANSACTION.sub("", read_text(path)), config, passwords)
        else:
            tables = read_file(path, CastFile).root
            rows = [(table, _fill(row, config, passwords)) for table, held in tables.items() for row in held]
    try:
        rows += adapter.cast(passwords)
    except CrawlError:
        raise
    except Exception as error:
        raise CrawlError(f"The adapter's cast() failed ({type(error).__name__}: {error}): mend it.") from None
    return Cast(script, rows)


def _fill(value: Any, config: Config, passwords: Passwords) -> Any:
    def secret(found: re.Match[str]) -> str:
        kind, username = found.groups()
        if username not in passwords:
            raise CrawlError(f"The test rows' {found[0]} names no persona's username; {suggest(username, passwords)}")
        return passwords[username] if kind == "password" else _hash(passwords[username], config)

    if isinstance(value, dict):
        return {name: _fill(each, config, passwords) for name, each in value.items()}
    if isinstance(value, list):
        return [_fill(each, config, passwords) for each in value]
    return _PLACEHOLDER.sub(secret, value) if isinstance(value, str) else value


def _hash(password: str, config: Config) -> str:
    if not (hasher := settings_of(config).password_hasher):
        raise CrawlError("A test row uses {hash:…}: set database.password_hasher to the module:function that hashes.")
    function = load_hasher(hasher, config.folder)
    try:
        hashed = function(password)
    except Exception as error:
        raise CrawlError(
            f"database.password_hasher '{hasher}' failed ({type(error).__name__}: {error}): mend it."
        ) from None
    return hashed.decode() if isinstance(hashed, bytes) else str(hashed)
