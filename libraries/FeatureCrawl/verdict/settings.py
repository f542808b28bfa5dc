"""Whether a run that has ended still speaks for today's config."""

import hashlib
import json
from typing import Any

from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Settings

EVERYONE = ""
_CHANGE_NO_RESULT: dict[str, Any] = {
    "app": {"public"},
    "personas": {"__all__": {"allowed", "refused"}},
    "limits": {"minutes", "probes_at_once", "probes_per_second"},
    "audit": True,
    "browser": True,
}


def settings_of(config: Config) -> Settings:
    given = config.model_dump(mode="json", exclude=_CHANGE_NO_RESULT)
    values: dict[str, Any] = {}
    for table, keys in given.items():
        values |= {f"{table}.{key}": value for key, value in keys.items()} if isinstance(keys, dict) else {table: keys}
    allowed = {name: persona.allowed for name, persona in config.personas.items()}
    return Settings(
        {name: _digest(value) for name, value in values.items()},
        allowed | {EVERYONE: config.app.public},
        {name: persona.refused for name, persona in config.personas.items()},
    )


def changes_that_matter(then: Settings, now: Settings) -> list[str]:
    """The keys after whose change the run would have done other work. To allow more only takes work away."""
    changed = {name for name in (*then.digests, *now.digests) if then.digests.get(name) != now.digests.get(name)}
    for persona, globs in then.allowed.items():
        if set(globs) - set(now.allowed.get(persona, ())):
            changed.add(allowed_key(persona))
    for persona in {*then.refused, *now.refused}:
        if set(then.refused.get(persona, ())) != set(now.refused.get(persona, ())):
            changed.add(f"personas.{persona}.refused")
    return sorted(changed)


def allowed_key(persona: str) -> str:
    return "app.public" if persona == EVERYONE else f"personas.{persona}.allowed"


def _digest(value: object) -> str:
    """Too short to confirm a guess at a password in the value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:6]
