"""Keywords with which a test of your own repeats one piece of the crawl."""

from FeatureCrawl.config import Options
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.place import Section
from FeatureCrawl.plan.jobs import Job
from FeatureCrawl.robot.keywords.base import crawl_keyword
from FeatureCrawl.robot.keywords.queueing import QueueKeywords
from FeatureCrawl.robot.leading import leader_of


class RepeatKeywords(QueueKeywords):
    @crawl_keyword("walk")
    def pick_section(self, persona: str, name: str, *, address: str = "") -> int:
        """Gives the argument for `Open List Of` and `Use Controls Of` outside the walk.

        ``name`` is the section's, as in a finding's id. One that is not in the persona's menu needs its ``address``.
        Each finding in ``crawl_report.html`` has such a test to paste.

        Example:
        | ${section}=         | `Pick Section` | editor | /orders |
        | `Open List Of`      | ${section} |
        | `Check Page Health` |
        """
        parts = self._parts
        sections = {section.name: section for section in parts.sections.of(persona)}
        if name not in sections and not address:
            raise CrawlError(f"The menu of '{persona}' has no section '{name}'; {suggest(name, sections)}")
        linked = Section(parts.site.url(address), name=name, in_menu=False, linked=True)
        return self._as_argument(Job(persona, sections.get(name, linked)))

    @crawl_keyword("oracle")
    def pick_forbidden_section(self, persona: str, name: str) -> int:
        """Gives the argument for `Probe Forbidden Pages` and its like in a test of your own.

        Example:
        | ${section}=             | `Pick Forbidden Section` | editor | /users |
        | `Probe Forbidden Pages` | ${section} |
        """
        scope = self._scope(walks=False, selection=Selection(Options(persona=(persona,), only=(name,))))
        leader = leader_of(self._parts, scope, self._listener.crawl.kept, self._after_sending, keeps_state=False)
        for _ in leader.lead():
            raise AssertionError("Nothing is checked, so nothing is waited for.")
        if not (results := [result for result in leader.outcome.results if result.name.section == name]):
            known = {section for section, _, _ in leader.outcome.names}
            raise CrawlError(f"Nothing is tried for '{persona}' in the section '{name}'; {suggest(name, known)}")
        return self._as_argument(results)

    def _as_argument(self, item: object) -> int:
        self._listener.items.append(item)
        return len(self._listener.items) - 1
