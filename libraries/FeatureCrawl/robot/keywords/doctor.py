"""The keyword behind `featurecrawl doctor`."""

from FeatureCrawl.access.description import find_description
from FeatureCrawl.model.observation import Request
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.walk.examine import examine, find_refusal


class DoctorKeywords(Keywords):
    @crawl_keyword("doctor")
    def examine_the_personas(self) -> None:
        """Logs each persona in, and opens its sections and first records. ``featurecrawl doctor`` shows the result.

        Example:
        | `Examine The Personas` |
        """
        parts, selection = self._take_turn(), self._listener.crawl.selection
        examined = [examine(persona, parts.menus, parts.checks, selection) for persona in parts.subjects]
        parts.recorder.add(*examined)
        inside = [one for one in examined if not one.stopped]
        for one in inside:
            one.refusal = find_refusal(one.persona, [other.persona for other in inside], parts.menus)
        if inside and not parts.config.walk.routes:
            first = inside[0]
            first.description = find_description(
                parts.site,
                (link.url for link in parts.menus.of(first.persona).home.view.links),
                lambda urls: [
                    sent.answer for sent in parts.sender.send(first.persona, [Request("GET", url) for url in urls], {})
                ],
            )
        parts.recorder.add(*examined, replace=True)
        menus = parts.menus.known.values()
        if menus:
            selection.refuse_unknown((one.name, one.url, one.title) for menu in menus for one in menu.sections)
