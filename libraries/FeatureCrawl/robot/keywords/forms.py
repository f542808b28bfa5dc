"""Keywords of the reach `writes`. The listener adds the tests that call them, just before the verdict."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from robot.api import logger

from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.discovery.choice import MAY_WRITE
from FeatureCrawl.forms.phase import Work, WritePhase
from FeatureCrawl.forms.save import BrowserHands
from FeatureCrawl.forms.send import Filler
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.forms import FormPage
from FeatureCrawl.model.place import Section
from FeatureCrawl.plan.jobs import CONTROLS, Job
from FeatureCrawl.plan.leader import Outcome
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.ledger import Ledger
from FeatureCrawl.writes.logins import BrowserLogins
from FeatureCrawl.writes.write import handler_of

QUIET_SECONDS = 3
NOT_SENT = "it may write, but is no form of the page's own with a button, or not the button that its form was sent by"


class FormKeywords(Keywords):
    _writes: WritePhase | None = None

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
        outcome = parts.outcomes.get() or Outcome()
        subjects = list(filter(crawl.selection.wants_persona, parts.accounts.restricted))
        self._writes = _phase(parts, Known.unpacked(outcome.known), subjects)
        walkers = list(filter(crawl.selection.wants_persona, parts.accounts.personas))
        self._begin("forms", self._writes.plan_forms(outcome.form_pages, walkers), lambda: None)

    @crawl_keyword("writes")
    def plan_the_forbidden_writes(self) -> None:
        """Adds a test for each persona and section that tries the writes which are not theirs.

        Two more take rights away, and go on from new records. At the reach ``writes`` the library adds a test that
        calls this keyword.

        Example:
        | `Plan The Forms`            |
        | `Plan The Forbidden Writes` |
        """
        self._skip_unless_walking()
        parts, selection = self._take_turn(alone=True), self._listener.crawl.selection
        if not (phase := self._writes):
            raise CrawlError("No form has been used yet: call Plan The Forms in an earlier test.")
        for passed in (
            countable for countable in parts.recorder.record.all(Countable) if countable.reason == MAY_WRITE
        ):
            parts.recorder.add(replace(passed, reason=NOT_SENT), replace=True)
        self._begin("writes", phase.plan_probes(selection.wants), partial(_end, parts, phase.ledger))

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


def _phase(parts: Parts, known: Known, subjects: list[str]) -> WritePhase:
    config, gate = parts.config, parts.visitor.rules
    gate.kept_out = config.forms.skip
    parts.sender.key_sources |= known.key_sources
    logins = BrowserLogins(parts.sender, Mode.FORMS, known.keys)
    for persona in known.personas:  # A login's own rows come before the moment to go back to.
        logins.of(persona)
    ledger = Ledger(parts.stage.begin_writes(), parts.stage.late_writes)
    hands = BrowserHands(
        logins,
        Filler(gate, config.signals.api_error, partial(handler_of, routes=known.routes)),
        ledger,
        parts.checks,
        known,
        config.forms.values,
        parts.subjects,
        parts.stage.may_upload,
        partial(_press, parts),
    )
    usernames = {name: persona.username for name, persona in parts.accounts.personas.items() if persona.username}
    return WritePhase(
        hands,
        logins,
        ledger,
        known,
        gate,
        config,
        parts.recorder,
        subjects,
        usernames,
        parts.adapter.may_write,
        parts.check_limits,
    )


def _press(parts: Parts, page: FormPage, keys: Collection[str]) -> list[FormPage]:
    section = Section(page.place.url, page.place.steps, page.page.section, in_menu=False, mode=page.page.mode)
    job = Job(page.persona, section, CONTROLS, tuple(keys))
    found = parts.browsing.unchecked(job).form_pages
    return [replace(each, counted=frozenset(), origin=page.origin) for each in found]


def _end(parts: Parts, ledger: Ledger) -> None:
    parts.visitor.rest()
    ledger.undo_late_writes(QUIET_SECONDS)
