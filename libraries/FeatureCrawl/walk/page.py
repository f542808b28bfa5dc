"""The page that is open, and the checks that every page gets."""

from dataclasses import replace

from FeatureCrawl.browser.link import PageHalted, PageTrouble
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.builtin.offered_refused import as_offered
from FeatureCrawl.checks.builtin.posture import IMPACTS, for_a_person
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.checks.registry import Needs, checks
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.entries import AxeRules, PageId
from FeatureCrawl.model.observation import Fault, Observation, Texts
from FeatureCrawl.model.place import Section
from FeatureCrawl.sessions.session import Session


class OpenPage:
    """`session` is None for a page that the user's own suite opened. One that another links to has its `way`."""

    way: Section | None = None
    missing: Texts | None = None

    def __init__(
        self, visitor: Visitor, checks: PageChecks, tab: Tab, page_id: PageId, session: Session | None = None
    ) -> None:
        self._visitor, self.checks, self.tab, self.page_id, self.session = visitor, checks, tab, page_id, session
        self.seen, self.recorder = tab.seen, visitor.recorder
        self.has_canaries = bool(visitor.canaries.of(page_id.persona))
        self.frame = session.home.view.texts.visible if session and not session.is_home(tab.seen.url) else frozenset()
        self._searched = (0, 0)
        self._health_checked = False

    @property
    def usable(self) -> bool:
        """A page that did not load, or came as an error status or a file, gets no further checks."""
        return self.seen.loaded

    @property
    def _url_and_steps(self) -> tuple[str, tuple[str, ...]]:
        """A list that is sorted or filtered is its list's page, and one step."""
        return (self.way.offered_on, (self.way.said,)) if self.way and self.way.said else (self.seen.asked, ())

    def _record_faults(self, faults: list[Fault]) -> None:
        url, steps = self._url_and_steps
        self.recorder.faults(self.page_id, faults, url, self.tab.screenshot, steps=steps)

    def record(self, faults: list[Fault], page_id: PageId | None = None, tab: Tab | None = None) -> None:
        """Record what `[[ignore]]` does not silence."""
        faults = [self.checks.excused(fault, self.seen) for fault in faults]
        camera = (tab or self.tab).screenshot
        self.recorder.faults(page_id or self.page_id, faults, self.seen.asked, camera, self.page_id.section)

    def check_health(self) -> None:
        self._health_checked = True
        self.tab.drain()
        self._judge_health()
        ran = checks(Needs.ANSWER, Needs.PAGE) if self.usable else checks(Needs.ANSWER)
        self.recorder.checked(self.page_id, [one.name for one in ran])
        if not self.usable:
            mode = self.way.mode if self.way else ""
            self.recorder.unchecked("the page did not load", self.page_id.persona, self.page_id.section, mode)
        elif not self.checks.config.signals.error_panel:
            self.needs_setting("signals.error_panel")

    def check_posture(self) -> None:
        if not self.usable or (self.way and self.way.said):
            return
        settings = self.checks.config.posture
        try:
            self.seen.posture = self.tab.measure_posture(IMPACTS[IMPACTS.index(settings.impact) :], settings.widths)
        except PageHalted as halted:
            self.seen.failure = str(halted)
            return
        except PageTrouble as trouble:
            self.recorder.problem(f"The quality of {self.page_id.page_id} could not be checked ({trouble}).")
            return
        seen, url = self.seen, self.seen.asked
        faults = self.checks.posture(seen, self.page_id.persona)
        self.recorder.posture(self.page_id, faults, url, self.tab.screenshot, linked=bool(self.way))
        self.recorder.for_a_person(self.page_id, (self.checks.excused(one, seen) for one in for_a_person(seen)), url)
        self.recorder.add(AxeRules(tuple(seen.posture["rules"])))
        self.recorder.checked(self.page_id, [one.name for one in checks(Needs.POSTURE)])

    def needs_setting(self, setting: str) -> None:
        for one in (one for one in checks() if one.setting == setting):
            self.recorder.unchecked("no selector is set", check=one.name, setting=setting)

    def search(self, seen: Observation | None = None) -> list[Fault]:
        """Search what has come since the last search for canaries, and record the leaks."""
        if seen is None or seen is self.seen:
            seen, (answers, messages) = self.seen, self._searched
            self._searched = len(seen.exchanges), len(seen.messages)
        else:
            answers = messages = 0
        news, visitor = seen.exchanges[answers:] + seen.messages[messages:], self._visitor
        if self.session:
            found = visitor.receive(self.session, seen, news)
        else:
            found = visitor.canaries.in_answers(self.page_id.persona, news)
        self._record_faults(found)
        self.recorder.stopped(seen.stopped)
        self.recorder.checked(self.page_id, ["leak"] if self.has_canaries else [])
        return found

    def trouble_in(self, press: Observation) -> str:
        """What went wrong in the requests and scripts of one press, or ""."""
        # What the page itself shows is not the press's.
        press = replace(press, view=replace(press.view, notices=(), stuck=False))
        faults = self.checks.health(press, self.page_id.persona)
        self.recorder.faults(self.page_id, [fault for fault in faults if fault.excuse], "")
        return next((one.detail for one in faults if not one.excuse and one.check not in ("error_panel", "blank")), "")

    def close(self) -> None:
        """Judge what happened after the health check, as the page was scrolled, resized or tabbed through."""
        if self.tab.seen is self.seen:
            self.tab.drain()
        if self._health_checked:
            self._judge_health()
        self.search()
        for url in self.seen.unanswered:
            self.recorder.skipped(
                url, "it was not answered within limits.long_poll_seconds, and is taken for a long poll"
            )
        for kind in {dialog.kind for dialog in self.seen.dialogs} - {"beforeunload"}:
            self.recorder.skipped(self.seen.asked, f"a dialog ({kind}) was declined")
        for url in self.seen.popups:
            self.recorder.skipped(url if url.startswith("http") else self.seen.asked, "a popup was closed")

    def _judge_health(self) -> None:
        home = self.session.home if self.session else None
        faults = self.checks.health(self.seen, self.page_id.persona, self.frame, home, self.missing)
        if self.session and self.usable and self.session.is_sent_to_login(self.seen):
            check = "bounced" if self.way else "load"
            faults = [Fault(check, "the login form came instead, although the session lives")]
        if self.way:
            offered = as_offered(faults, self.seen, self.way.offered_on)
            faults = [self.checks.excused(fault, self.seen) for fault in offered]
        self._record_faults(faults)
