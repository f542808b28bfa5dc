"""What the keywords of the walk and of permissions share: their worker's place in the queue."""

from dataclasses import replace

from FeatureCrawl.config.selection import Selection
from FeatureCrawl.model.place import Section
from FeatureCrawl.plan.leader import Outcome
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.robot.internals import is_stopping
from FeatureCrawl.robot.keywords.base import Keywords
from FeatureCrawl.robot.leading import leader_of, named_sections
from FeatureCrawl.robot.probe_results import record_result
from FeatureCrawl.robot.queued import Queued, Stopped


class QueueKeywords(Keywords):
    _queued: Queued | None = None

    def _scope(self, walks: bool, selection: Selection | None = None) -> Scope:
        listener, parts = self._listener, self._parts
        options = parts.options
        at = (
            Section(parts.site.url(options.at), (), options.only[0], in_menu=False, linked=True) if options.at else None
        )
        return Scope(
            selection or listener.crawl.selection,
            walks,
            probes=not walks or listener.will_probe(),
            takes=lambda title: listener.takes("walk", title),
            at=at,
            way=tuple(options.press.split(">")) if options.press else (),
            stays_near=bool(options.max or options.at or options.press),
        )

    def _join_the_queue(self, scope: Scope) -> Queued:
        parts, crawl = self._parts, self._listener.crawl
        parts.browsing.has_table = scope.probes or parts.options.reach != "menu"
        leader = None
        if parts.queue.lead():
            leader = leader_of(parts, scope, crawl.kept, self._after_sending, keeps_state=not parts.options.private)
        self._queued = Queued(parts.queue, leader, parts.outcomes, self._has_stopped, self._keep_what_is_sure)
        return self._queued

    def _has_stopped(self) -> bool:
        return bool(self._listener.crawl.stopped) or is_stopping()

    def _after_sending(self, count: int) -> None:
        self._listener.crawl.record.count_reads(count)
        if self._has_stopped():
            raise Stopped
        self._parts.check_limits()

    def _keep_what_is_sure(self, outcome: Outcome) -> None:
        """Most of what was served can be judged only when all of a persona's own pages are known."""
        crawl = self._listener.crawl
        for result in outcome.results:
            record_result(crawl.recorder, replace(result, is_saved=False))
            work = f"oracle {result.persona}: {result.name.section}"
            crawl.record.plan("oracle", [(work, None)], result.persona, "access", done=True)

    def _refuse_unknown_sections(self) -> None:
        """A word of `--only` must name a section of some menu, or one that the run has met."""
        parts, crawl = self._parts, self._listener.crawl
        if parts.options.only and not parts.options.at and (outcome := parts.outcomes.get()):
            named = [(name, "", "") for name in named_sections(parts, crawl.ratchet.refusals)]
            menus = (section for name in parts.accounts.personas for section in parts.sections.of(name))
            known = (
                each for group in (outcome.names, named, ((s.name, s.url, s.title) for s in menus)) for each in group
            )
            crawl.selection.refuse_unknown(known)
