"""The keyword behind `featurecrawl doctor`."""

from FeatureCrawl.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.model import Fact
from FeatureCrawl.redaction import redact


class DoctorKeywords(Keywords):
    @crawl_keyword("doctor")
    def examine_the_personas(self) -> None:
        """Logs each persona in, and opens its sections and first records. ``featurecrawl doctor`` shows the result.

        Example:
        | `Examine The Personas` |
        """
        from FeatureCrawl.adopt.examine import Examination
        from FeatureCrawl.adopt.sightings import FACT

        worker, selection = self._take_turn(), self._listener.crawl.selection
        for persona in worker.subjects:
            seen = Examination(worker, persona).run(selection)
            seen.stopped = redact(seen.stopped)
            worker.record.add(Fact(f"{FACT}{persona}", seen.model_dump_json()))
        menus = worker.menus.values()
        if menus:
            selection.refuse_unknown((one.name, one.url, one.title) for menu in menus for one in menu.sections)
