"""A session in a file: Playwright's storage state, and what `featurecrawl login` adds to it."""

import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import parse_json
from FeatureCrawl.sessions.login import LoginPage

OUR_KEY = "featurecrawl"


@dataclass(frozen=True)
class Extras:
    """How the login looked, the tab's sessionStorage, and a session's parameter in addresses with its value."""

    login: LoginPage | None = None
    session: dict[str, str] = field(default_factory=dict, repr=False)
    address: tuple[str, str] = field(default=("", ""), repr=False)


def how_to_save(persona: str) -> str:
    return f"run `featurecrawl login {json.dumps(persona, ensure_ascii=False) if ' ' in persona else persona}`"


def read_state(path: Path, persona: str) -> tuple[dict[str, Any], LoginPage | None]:
    """What `Session.restore` takes, and the login that it came from."""
    if not path.exists():
        raise CrawlError(f"The persona '{persona}' has no saved login at {path}: {how_to_save(persona)}.")
    state = parse_json(read_text(path))
    if isinstance(state, dict) and {"cookies", "origins"} & state.keys():
        try:
            extras = TypeAdapter(Extras).validate_python(state.pop(OUR_KEY, {}))
        except ValidationError:
            pass
        else:
            state = {"cookies": [], "origins": [], **state}
            return {"state": state, "session": extras.session, "address": extras.address}, extras.login
    raise CrawlError(f"{path} is not a storage state: {how_to_save(persona)}, or use Browser's Save Storage State.")


def write_state(path: Path, saved: dict[str, Any], login: LoginPage) -> None:
    """Only this user can read the file, and the old one stays until the new one is whole."""
    extras = TypeAdapter(Extras).dump_python(Extras(login, saved["session"], saved["address"]), mode="json")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump({**saved["state"], OUR_KEY: extras}, file)
        Path(draft).replace(path)
    except OSError as error:
        raise CrawlError(f"Cannot write {path} ({error.strerror}): name another storage_state.") from None
