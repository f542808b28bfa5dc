"""A run's options. Each is a flag of `featurecrawl run` and a Robot variable of the same name in capitals."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

from FeatureCrawl.config.schema import Config, web_address
from FeatureCrawl.model.coverage import DEPTHS, Depth
from FeatureCrawl.model.errors import CrawlError, suggest

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "none")


@dataclass(frozen=True)
class Options:
    persona: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    max: int = 0
    journey: tuple[str, ...] = ()
    no_journeys: bool = False
    concurrency: int = 0
    headful: bool = False
    strict: bool = False
    update: bool = False
    shard: tuple[int, int] | None = None
    audit: bool = False
    i_know_this_is_staging: bool = False
    url: str = ""
    entity: str = ""
    as_: tuple[str, ...] = ()
    private: bool = False
    page_content: bool = False
    trace: bool = False
    failed: str = ""
    since: str = ""
    resume: str = ""
    balance: str = ""
    mutant: str = ""
    reach: Depth | None = None
    at: str = ""
    press: str = ""

    @classmethod
    def parse(cls, lookup: Callable[[str], object]) -> Self:
        """Read the options from `lookup`, which gives a variable's value by its name, or None."""
        values: dict[str, Any] = {}
        for option in fields(cls):
            name = option.name.rstrip("_")
            if (value := lookup(name.upper())) not in (None, ""):
                text = ",".join(value) if isinstance(value, list | tuple) else str(value)
                values[option.name] = _convert(f"--{name.replace('_', '-')}", text.strip(), option.default)
        if values.get("audit") and not values.get("page_content"):
            values["private"] = True
        return cls(**values)

    def variables(self) -> dict[str, str]:
        """The Robot variables that give these options."""
        variables = {}
        for option in fields(self):
            if value := getattr(self, option.name):
                joint = "/" if option.name == "shard" else ","
                text = joint.join(map(str, value)) if isinstance(value, tuple) else str(value)
                variables[option.name.rstrip("_").upper()] = text
        return variables

    @property
    def narrowing(self) -> tuple[str, ...]:
        """The flags that narrow this run, the shard aside."""
        names = ("persona", "only", "max", "journey", "no_journeys", "failed", "since", "mutant", "at", "press")
        return tuple(f"--{name.replace('_', '-')}" for name in names if getattr(self, name))

    def check(self, config: Config) -> None:
        """Refuse options that do not fit each other or the config. This makes no request."""
        if self.audit:
            needed = {
                "--i-know-this-is-staging": self.i_know_this_is_staging,
                "--url": self.url,
                "--entity": self.entity,
                "--as": self.as_,
            }
            if missing := [flag for flag, given in needed.items() if not given]:
                raise CrawlError(f"An audit needs {' and '.join(missing)}: add what is missing.")
        elif self.as_ or self.entity or self.i_know_this_is_staging:
            raise CrawlError("--as, --entity and --i-know-this-is-staging belong to an audit: add --audit.")
        if self.page_content and (self.private or not self.audit):
            raise CrawlError("--page-content belongs to an audit that is not --private: leave one of them out.")
        for name in self.persona:
            if name not in (known := [*config.personas, "anonymous"]):
                raise CrawlError(f"Unknown persona '{name}'; {suggest(name, known)}")
        users = {*config.personas, *(persona.username for persona in config.personas.values() if persona.username)}
        for name in self.as_:
            if name not in users:
                raise CrawlError(f"Unknown persona '{name}' in --as; {suggest(name, users)}")
        if (self.at or self.press) and len(self.only) != 1:
            raise CrawlError("--at and --press repeat a finding in one section: name it with --only.")
        if (
            (self.reach or config.walk.reach) == "writes"
            and not self.audit
            and not (config.database or (config.app.disposable and not self.url))
        ):
            raise CrawlError("The reach 'writes' changes data: set [database], or app.disposable and no --url.")
        if self.since and self.resume:
            raise CrawlError("--since and --resume each name an earlier run: leave one out.")
        if self.balance and not self.shard:
            raise CrawlError("--balance evens shards out: add --shard.")
        if self.journey and self.no_journeys:
            raise CrawlError("--journey and --no-journeys contradict each other: leave one out.")


def _convert(flag: str, text: str, default: object) -> object:
    if flag == "--shard":
        match = re.fullmatch(r"(\d+)/(\d+)", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise CrawlError(f"--shard '{text}' is not a shard: write it as I/N, such as 1/3.")
        return int(match[1]), int(match[2])
    if flag == "--reach" and text not in DEPTHS:
        raise CrawlError(f"--reach '{text}' is not a reach: give {', '.join(DEPTHS[:-1])} or {DEPTHS[-1]}.")
    if flag == "--url":
        try:
            return web_address(text)
        except ValueError as error:
            raise CrawlError(f"--url: {error}.") from None
    if isinstance(default, bool):
        if text.lower() not in (*_YES, *_NO):
            raise CrawlError(f"{flag} '{text}' is neither true nor false: give one of those.")
        return text.lower() in _YES
    if isinstance(default, int):
        if not text.isdecimal() or int(text) < 1:
            raise CrawlError(f"{flag} '{text}' is not a count: give a whole number of 1 or more.")
        return int(text)
    if isinstance(default, tuple):
        if not (names := tuple(part.strip() for part in text.split(",") if part.strip())):
            raise CrawlError(f"{flag} names nothing: give a name, or leave it out.")
        return names
    return text
