"""Which of the work a narrowed run does."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from FeatureCrawl.config.options import Options
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.redaction import redact_url
from FeatureCrawl.model.urls import as_name, identity, matches

T = TypeVar("T")


class Selection:
    """`failed` holds the personas and sections that `--failed` repeats, and `durations` the seconds of `--balance`."""

    def __init__(
        self, options: Options, failed: set[tuple[str, str]] | None = None, durations: Mapping[str, float] | None = None
    ) -> None:
        self._options, self._failed = options, failed
        shares: Counter[str] = Counter()
        for work, seconds in (durations or {}).items():
            shares[share_of(work)] += seconds  # type: ignore[assignment]
        self._shard_of = _deal(shares, options.shard[1] if options.shard else 1)

    def in_shard(self, work: str) -> bool:
        """No shard needs to know what another found: work with no duration goes by its name alone."""
        number, total = self._options.shard or (1, 1)
        return self._shard_of.get(work, zlib.crc32(work.encode()) % total) == number - 1

    @property
    def walks(self) -> bool:
        """Naming a journey, and no section, leaves the walk and the oracle out."""
        return not self._options.journey or bool(self._options.only)

    @property
    def names_sections(self) -> bool:
        return bool(self._options.only) or self._failed is not None

    @property
    def is_whole(self) -> bool:
        return not (self.narrows_sections or self._options.persona or self._options.shard)

    @property
    def narrows_sections(self) -> bool:
        return self.names_sections or bool(self._options.max)

    def wants_persona(self, persona: str) -> bool:
        named = not self._options.persona or persona in self._options.persona
        return named and (self._failed is None or any(persona == who for who, _ in self._failed))

    def wants(self, persona: str, section: str, url: str = "", title: str = "") -> bool:
        printed = {(persona, section), (persona, redact_url(section))}
        if not self.wants_persona(persona) or (self._failed is not None and not printed & self._failed):
            return False
        return not self._options.only or any(_names(word, section, url, title) for word in self._options.only)

    def first(self, work: list[T]) -> list[T]:
        """As much of one persona's work as `--max` allows."""
        return work[: self._options.max or None]

    def has_all(self, persona: str, sections: list[tuple[str, str, str]]) -> bool:
        """Whether a narrowed run need look no further than these (name, address, title) for a persona's work."""
        options, names = self._options, {printed for name, _, _ in sections for printed in (name, redact_url(name))}
        if self._failed is not None:
            return all(work in names or work.startswith("journey:") for who, work in self._failed if who == persona)
        named = all("*" not in word and any(_names(word, *one) for one in sections) for word in options.only)
        return bool(options.max or options.only) and named

    def why_not_journey(self, name: str, persona: str) -> str:
        options = self._options
        if options.audit:
            return "an audit runs no journey"
        if self._failed is not None:
            return "" if any(work == f"journey:{name}" for _, work in self._failed) else "it was not red"
        if options.journey:
            return "" if name in options.journey else "--journey names others"
        if options.no_journeys or options.only or options.max:
            return "the run is narrowed to pages"
        return "" if not persona or self.wants_persona(persona) else "--persona names others"

    def refuse_unknown(self, sections: Iterable[tuple[str, str, str]]) -> None:
        """Refuse a word of `--only` that names none of these (name, address, title). They are read only as needed."""
        unknown, names = list(self._options.only), set()
        remaining = iter(sections)
        while unknown and (section := next(remaining, None)):
            names.add(section[0])
            unknown = [word for word in unknown if not _names(word, *section)]
        if unknown:
            raise CrawlError(f"Unknown section '{unknown[0]}'; {suggest(unknown[0], names)}")


def share_of(work: str) -> str:
    """All personas' work on one section goes to one shard, where it can be compared."""
    found = re.fullmatch(r"(?:walk|oracle) [^:]*: (?:controls of )?(.*?)(?: \(\d+\))?", work)
    return found[1] if found else work


def _deal(durations: Mapping[str, float], shards: int) -> dict[str, int]:
    """The longest work first, each to the shard that has least."""
    loads, dealt = [0.0] * shards, {}
    for work in sorted(durations, key=lambda work: (-durations[work], work)):
        dealt[work] = loads.index(min(loads))
        loads[dealt[work]] += durations[work]
    return dealt


def _names(word: str, section: str, url: str, title: str) -> bool:
    if word == redact_url(section):
        return True
    if section in (word, as_name(word)) or word.strip("/") == section.strip("/") or word.casefold() == title.casefold():
        return True
    return bool(url) and (identity(word) == identity(url) or ("*" in word and matches([word], url, "")))
