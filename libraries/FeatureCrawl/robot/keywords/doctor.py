"""The keyword behind `featurecrawl doctor`."""

from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.walk.examine import examine


class DoctorKeywords(Keywords):
    @crawl_keyword("doctor")
    def examine_the_personas(self) -> None:
        """Logs each persona in, and opens its sections and first records. ``featurecrawl doctor`` shows the result.

        Example:
        | `Examine The Personas` |
        """
        parts, selection = self._take_turn(), self._listener.crawl.selection
        for persona in parts.subjects:
            parts.recorder.add(examine(persona, parts.menus, parts.checks, selection))
        menus = parts.menus.known.values()
        if menus:
            selection.refuse_unknown((one.name, one.url, one.title) for menu in menus for one in menu.sections)
