"""The page that is open, and the checks that every page gets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks import health, posture
from FeatureCrawl.discovery.visitor import receive
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Fault, Observation
from FeatureCrawl.sessions.session import Session

if TYPE_CHECKING:
    from FeatureCrawl.robot.parts import Worker


class OpenPage:
    """`session` is None for a page that the user's own suite opened."""

    def __init__(self, worker: Worker, tab: Tab, place: PageId, session: Session | None = None) -> None:
        self.worker, self.tab, self.page_id, self.session = worker, tab, place, session
        self.visit = tab.seen
        self.recorder = worker.recorder
        self.leaks: list[Fault] = []
        self.frame = session.home.view.texts.visible if session and not session.is_home(tab.seen.url) else frozenset()
        self._searched = (0, 0)
        self._health_checked = False

    @property
    def usable(self) -> bool:
        """A page that did not load, or came as an error status or a file, gets no further checks."""
        return self.visit.loaded

    def record(self, faults: list[Fault], place: PageId | None = None, tab: Tab | None = None) -> None:
        """Record what `[[ignore]]` does not silence."""
        config, base = self.worker.config, self.worker.site.base
        reasons = [(fault, health.ignored_by(config.ignore, fault, self.visit.url, base)) for fault in faults]
        self.recorder.noise(place or self.page_id, [(fault, reason) for fault, reason in reasons if reason])
        kept = [fault for fault, reason in reasons if not reason]
        self.recorder.faults(place or self.page_id, kept, self.visit.asked, tab or self.tab, self.page_id.section)

    def check_health(self) -> None:
        self._health_checked = True
        self.tab.drain()
        self._judge_health()
        self.recorder.checked(self.page_id, health.CHECKS if self.usable else health.CHECKS[:2])
        if not self.usable:
            self.recorder.unchecked("the page did not load", self.page_id.persona, self.page_id.section)
        elif not self.worker.config.signals.error_panel:
            self.recorder.unchecked("no selector is set", check="error_panel", setting="signals.error_panel")

    def check_posture(self) -> None:
        if not self.usable:
            return
        settings = self.worker.config.posture
        impacts = posture.IMPACTS[posture.IMPACTS.index(settings.impact) :]
        try:
            measured = self.tab.posture(impacts, settings.widths)
        except PageTrouble as trouble:
            self.recorder.problem(f"The posture of {self.page_id.page_id} could not be checked ({trouble}).")
            return
        faults = posture.check_posture(measured, self.visit, self.worker.site)
        rules, base = self.worker.config.ignore, self.worker.site.base
        reasons = [(fault, health.ignored_by(rules, fault, self.visit.url, base)) for fault in faults]
        self.recorder.noise(self.page_id, [(fault, reason) for fault, reason in reasons if reason])
        self.recorder.posture(self.page_id, [fault for fault, reason in reasons if not reason], self.visit.asked)
        self.recorder.checked(self.page_id, posture.CHECKS)

    def search(self, visit: Observation | None = None) -> list[Fault]:
        """Search what has come since the last search for canaries, and record the leaks."""
        if visit is None or visit is self.visit:
            visit, (answers, messages) = self.visit, self._searched
            self._searched = len(visit.exchanges), len(visit.messages)
        else:
            answers = messages = 0
        news = visit.exchanges[answers:] + visit.messages[messages:]
        canaries, persona = self.worker.canaries, self.page_id.persona
        found = receive(self.session, visit, news) if self.session else canaries.in_answers(persona, news)
        self.leaks += found
        self.recorder.faults(self.page_id, found, self.visit.asked, self.tab)
        self.recorder.stopped(visit.stopped)
        if canaries.of(persona):
            self.recorder.checked(self.page_id, ["leak"])
        return found

    def close(self) -> None:
        """Judge what happened after the health check, as the page was scrolled, resized or tabbed through."""
        if self.tab.seen is self.visit:
            self.tab.drain()
        if self._health_checked:
            self._judge_health()
        self.search()
        for url in self.visit.unanswered:
            self.recorder.skipped(
                url, "it was not answered within limits.long_poll_seconds, and is taken for a long poll"
            )
        for kind in {dialog.kind for dialog in self.visit.dialogs} - {"beforeunload"}:
            self.recorder.skipped(self.visit.asked, f"a dialog ({kind}) was declined")
        for url in self.visit.popups:
            self.recorder.skipped(url if url.startswith("http") else self.visit.asked, "a popup was closed")

    def _judge_health(self) -> None:
        found = health.check_health(self.visit, self.worker.config, self.worker.site, self.frame)
        if self.session and self.session.persona.logs_in and self.usable and self.session.shows_login(self.visit):
            found.faults = [Fault("load", "the login form came instead, although the session lives")]
        self.recorder.faults(self.page_id, found.faults, self.visit.asked, self.tab)
        self.recorder.noise(self.page_id, found.noise)
