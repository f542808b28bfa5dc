"""Robot's own ways of choosing tests, applied to the tests that are added at run time.

Robot chooses before it imports any library, so it drops the tests that plan work. They are brought back beside the
test that gives the verdict.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from robot.model import TagPatterns

from FeatureCrawl.journeys.frame import journey_name
from FeatureCrawl.robot.spread import SHARED_TAG

PERSONA_TAG = "persona:"


def names_a_persona(patterns: Iterable[str]) -> bool:
    return any(PERSONA_TAG in pattern.lower() for pattern in patterns)


@dataclass(frozen=True)
class Choice:
    """`again` is the work that failed in the run that `--rerunfailed` names. It is empty if only the verdict did."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    again: frozenset[str] | None = None

    def takes(self, tags: Iterable[str], persona: str) -> bool:
        """Whether a test with these tags runs as this persona. Including `walk` alone says nothing about personas."""
        tags = [*(tag for tag in tags if tag != SHARED_TAG), f"{PERSONA_TAG}{persona}"]
        included = not names_a_persona(self.include) or TagPatterns(self.include).match(tags)
        return included and not TagPatterns(self.exclude).match(tags)

    def leaves(self, tags: Iterable[str]) -> bool:
        """Whether a written test with these tags runs."""
        tags = list(tags)
        included = not self.include or names_a_persona(self.include) or TagPatterns(self.include).match(tags)
        return included and not TagPatterns(self.exclude).match(tags)

    def misses(self, test: Any, personas: Iterable[str]) -> bool:
        """Whether Robot dropped a written test that this run needs."""
        if TagPatterns(self.exclude).match(test.tags) or test.tags.robot("exclude"):
            return False
        if self.again is not None:
            # Robot finds a failed journey by itself, but not the copy of one for a further persona.
            copy = f"journey {journey_name(test.name, test.tags)} (as "
            begins = tuple(f"{tag} " for tag in test.tags) if SHARED_TAG in test.tags else copy
            return not self.again or any(work.startswith(begins) for work in self.again)
        has_persona = SHARED_TAG in test.tags or "journey" in test.tags
        kept = TagPatterns(self.include).match(test.tags)
        return has_persona and not kept and any(self.takes(test.tags, persona) for persona in personas)
