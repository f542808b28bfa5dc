"""Keywords of the reach `writes`. The listener adds the tests that call them, just before the verdict."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from robot.api import logger

from FeatureCrawl.discovery.choice import MAY_WRITE
from FeatureCrawl.forms.attempts import Attempts
from FeatureCrawl.forms.ledger import Ledger
from FeatureCrawl.forms.phase import Writes
from FeatureCrawl.forms.places import Places
from FeatureCrawl.forms.save import Saver
from FeatureCrawl.forms.send import Sender
from FeatureCrawl.forms.spots import forbidden_pages, foreign_spots, merged
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.entries import Access
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.robot.parts import Parts

QUIET_SECONDS = 3
NOT_SENT = "it may write, but is no form of the page's own with a button, or not the button that its form was sent by"
Work = dict[str, list[Callable[[], None]]]


class FormKeywords(Keywords):
    _writes: Writes | None = None

    @crawl_keyword("writes")
    def plan_the_forms(self) -> None:
        """Waits for the other workers, and adds a test for each persona and section that uses the forms found there.

        At the reach ``writes`` the library adds a test that calls this keyword.

        Example:
        | `Plan The Forms` |
        """
        self._skip_unless_walking()
        crawl = self._listener.crawl
        crawl.runner.wait_for_other_workers()
        parts = self._take_turn(alone=True)
        if parts.options.reach != "writes" or not parts.may_write:
            raise CrawlError("Forms are sent only at the reach 'writes', on the suite database or a disposable server.")
        probes = crawl.record.all(Access)
        self._writes = writes = _writes(parts, probes)
        outcome = parts.outcomes.get()
        walked = merged(outcome.spots if outcome else ())
        work: Work = defaultdict(list)
        for spot in (*walked, *foreign_spots(probes, parts.accounts.personas)):
            work[f"{spot.page.persona}: forms of {spot.page.section}"].append(partial(writes.use_forms, spot))
        if writes.saver.ledger.sees:
            work["everyone: deletions"].append(writes.use_deletions)
        self._begin("forms", work, lambda: None)

    @crawl_keyword("writes")
    def plan_the_forbidden_writes(self) -> None:
        """Adds a test for each persona and section that tries the writes which only others were offered.

        At the reach ``writes`` the library adds a test that calls this keyword.

        Example:
        | `Plan The Forms`            |
        | `Plan The Forbidden Writes` |
        """
        self._skip_unless_walking()
        parts, selection = self._take_turn(alone=True), self._listener.crawl.selection
        if not (writes := self._writes):
            raise CrawlError("No form has been used yet: call Plan The Forms in an earlier test.")
        for passed in (one for one in parts.recorder.record.all(Tally) if one.reason == MAY_WRITE):
            parts.recorder.add(replace(passed, reason=NOT_SENT), replace=True)
        pages = {use.persona: use.spot.place for use in writes.uses}
        attempts = Attempts(
            writes.saver.places, writes.saver.ledger, parts.config.signals.api_error, pages, parts.sections.of
        )
        work: Work = defaultdict(list)
        for subject in filter(selection.wants_persona, parts.accounts.restricted):
            declared = parts.config.forms.requests if selection.wants(subject, "declared") else []
            sections = defaultdict(list)
            for attempt in writes.attempts(subject, declared):
                sections[attempt.use.spot.page.section].append(attempt)
            for section, planned in sections.items():
                work[f"{subject}: writes to {section}"].append(partial(attempts.run, subject, planned))
        if writes.last:
            work["everyone: actions that cannot be undone"].append(writes.use_last)
        self._begin("writes", work, partial(_end, parts, writes.saver.ledger))

    @crawl_keyword("writes")
    def send_planned_writes(self, work: int) -> None:
        """Does one piece of what `Plan The Forms` or `Plan The Forbidden Writes` planned.

        Example:
        | `Send Planned Writes` | ${work} |
        """
        parts = self._take_turn(alone=True)
        for step in self._listener.items[work]:
            parts.check_limits()
            step()

    def _begin(self, name: str, work: Work, when_done: Callable[[], None]) -> None:
        self._listener.begin_planned(name, "forms", work, lambda _: ["FeatureCrawl.Send Planned Writes"], when_done)
        logger.info(f"{len(work)} tests are planned.")


def _writes(parts: Parts, probes: tuple[Access, ...]) -> Writes:
    config, rules = parts.config, parts.visitor.rules
    rules.kept_out = config.forms.skip
    ledger = Ledger(parts.stage.begin_writes())
    sender = Sender(rules, config.signals.api_error)
    saver = Saver(Places(parts.visitor), sender, ledger, parts.checks, config.forms.values, parts.subjects)
    return Writes(saver, parts.adapter.may_write, forbidden_pages(probes), config.limits)


def _end(parts: Parts, ledger: Ledger) -> None:
    parts.visitor.rest()
    ledger.undo_late_writes(QUIET_SECONDS)
