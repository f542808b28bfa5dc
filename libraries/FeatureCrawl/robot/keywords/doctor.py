"""The keyword behind `featurecrawl doctor`."""

from FeatureCrawl.model.entries import Fact
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword


class DoctorKeywords(Keywords):
    @crawl_keyword("doctor")
    def examine_the_personas(self) -> None:
        """Logs each persona in, and opens its sections and first records. ``featurecrawl doctor`` shows the result.

        Example:
        | `Examine The Personas` |
        """
        from FeatureCrawl.model.examination import FACT
        from FeatureCrawl.walk.examine import Examination

        worker, selection = self._take_turn(), self._listener.crawl.selection
        for persona in worker.subjects:
            seen = Examination(worker, persona).run(selection)
            seen.stopped = redact(seen.stopped)
            worker.record.add(Fact(f"{FACT}{persona}", seen.model_dump_json()))
        menus = worker.menus.values()
        if menus:
            selection.refuse_unknown((one.name, one.url, one.title) for menu in menus for one in menu.sections)
