"""Keywords with which a test of your own repeats one piece of the crawl."""

from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.place import Section
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword


class RepeatKeywords(Keywords):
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
        sections = {one.name: one for one in parts.surveys.first_round(persona)}
        if name not in sections and not address:
            raise CrawlError(f"The menu of '{persona}' has no section '{name}'; {suggest(name, sections)}")
        linked = Section(parts.site.url(address), name=name, in_menu=False, linked=True)
        return self._as_argument((persona, sections.get(name, linked)))

    @crawl_keyword("oracle")
    def pick_forbidden_section(self, persona: str, name: str) -> int:
        """Gives the argument for `Probe Forbidden Pages` and its like in a test of your own.

        Example:
        | ${section}=             | `Pick Forbidden Section` | editor | /users |
        | `Probe Forbidden Pages` | ${section} |
        """
        plan = self._parts.access_plan(persona, self._listener.crawl.ratchet.refusals)
        items = {item.section: item for item in plan.items.values()}
        if name not in items:
            raise CrawlError(f"Nothing is tried for '{persona}' in the section '{name}'; {suggest(name, items)}")
        return self._as_argument(items[name])

    def _as_argument(self, item: object) -> int:
        self._listener.items.append(item)
        return len(self._listener.items) - 1
