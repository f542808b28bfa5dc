"""Running the registered checks on a page. One fault gives one finding."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from FeatureCrawl.checks.registry import Check, CheckedPage, Needs, checks
from FeatureCrawl.config import Config
from FeatureCrawl.config.schema import UNIGNORABLE
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Fault, Observation, Site, Texts


@dataclass(frozen=True)
class PageChecks:
    config: Config
    site: Site

    def health(
        self,
        seen: Observation,
        persona: str = "",
        frame: frozenset[str] = frozenset(),
        home: Observation | None = None,
        missing: Texts | None = None,
    ) -> list[Fault]:
        """The page's faults and its noise. One that did not load gets no further checks."""
        needs = (Needs.ANSWER, Needs.PAGE) if seen.loaded or seen.is_download else (Needs.ANSWER,)
        return list(
            self._run(checks(*needs), CheckedPage(seen, self.site, self.config, persona, frame, [], home, missing))
        )

    def faults(self, seen: Observation) -> list[Fault]:
        """`health` without the noise."""
        return [fault for fault in self.health(seen) if not fault.excuse]

    def posture(self, seen: Observation, persona: str = "") -> list[Fault]:
        return list(self._run(checks(Needs.POSTURE), CheckedPage(seen, self.site, self.config, persona)))

    def excused(self, fault: Fault, seen: Observation) -> Fault:
        """The fault, with the reason of the first `[[ignore]]` rule that silences it."""
        kind = fault.check.partition(":")[0]
        statuses = [f"http:{one.status}" for one in seen.exchanges if kind == "api" and one.request.url == fault.url]
        for rule in () if fault.excuse or UNIGNORABLE.fullmatch(kind) else self.config.ignore:
            named = any(fnmatchcase(name, rule.check) for name in (fault.check, kind, *statuses))
            there = any(self.site.matches([rule.url], url) for url in (fault.url, seen.url) if url)
            if named and there and rule.match in fault.detail:
                return replace(fault, excuse=rule.reason)
        return fault

    def _run(self, chosen: Iterable[Check], page: CheckedPage) -> Iterator[Fault]:
        for one in chosen:
            try:
                said = list(one.judge(page) or ()) if one.judge else []
            except CrawlError:
                raise
            except Exception as error:
                raise CrawlError(
                    f"The check '{one.name}' failed ({type(error).__name__}: {error}): mend it."
                ) from error
            faults = [self.excused(Fault(one.name, it) if isinstance(it, str) else it, page.seen) for it in said]
            page.found += [fault for fault in faults if not fault.excuse]
            yield from faults
