"""The personas of a run, and their passwords."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from FeatureCrawl.config import Config, Options
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.redaction import secret_from_env


def personas_of(config: Config, options: Options) -> dict[str, Persona]:
    """The personas that may log in at all: in an audit, only those that were named."""
    named = set(options.as_)
    return {name: one for name, one in config.personas.items() if not options.audit or named & {name, one.username}}


@dataclass(frozen=True)
class Accounts:
    """`passwords` are those of the test users that this run made, by username."""

    personas: Mapping[str, Persona]
    passwords: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> Persona:
        if name not in self.personas and name != ANONYMOUS:
            raise CrawlError(f"Unknown persona '{name}'; {suggest(name, self.personas)}")
        return self.personas.get(name) or Persona()

    @property
    def restricted(self) -> list[str]:
        """Those whose access is probed, the logged-out visitor among them."""
        restricted = [name for name, persona in self.personas.items() if not persona.unrestricted]
        anyone_logs_in = any(persona.logs_in for persona in self.personas.values())
        return restricted + ([ANONYMOUS] if anyone_logs_in and ANONYMOUS not in restricted else [])

    def password(self, name: str) -> str:
        if made := self.passwords.get(self[name].username or ""):
            return made
        if not (variable := self[name].password_env):
            raise CrawlError(f"The persona '{name}' has no password: set personas.{name}.password_env.")
        return secret_from_env(variable, f"the password of '{name}'")
