"""Checking what lies behind a section's controls."""

from collections.abc import Callable
from dataclasses import replace

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.builtin.answers import FAILED_REQUESTS, HANDLED
from FeatureCrawl.checks.builtin.offered_refused import as_offered
from FeatureCrawl.checks.builtin.posture import IMPACTS, for_a_person
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.checks.registry import Needs, checks
from FeatureCrawl.discovery.node import Node
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Fault, Observation
from FeatureCrawl.store.recorder import Recorder

_OF_REQUESTS_AND_SCRIPTS = (*FAILED_REQUESTS, "js_error", "offered_refused")


class StateChecks:
    """`log` is told each step in words."""

    def __init__(
        self, visitor: Visitor, checks: PageChecks, persona: str, section: str, log: Callable[[str], None]
    ) -> None:
        self._visitor, self._checks, self._recorder, self._log = visitor, checks, visitor.recorder, log
        self._session, self._section = visitor.session(persona), section
        self._faults: dict[int, tuple[Node, list[Fault]]] = {}

    def state(self, node: Node) -> None:
        """What an earlier state had already is that state's."""
        assert node.before
        seen, tab, recorder = node.seen, self._session.tab, self._recorder
        page_id = PageId(self._session.name, self._section, node.mode)
        self._log(", then ".join(map(recorder.text, node.said)))
        pass_over_large_files(seen, recorder)
        earlier = self._faults_so_far(node.before)
        faults = [] if node.passing else self._health(node)
        faults += self._visitor.receive(self._session, seen, seen.received)
        self._faults[id(node)] = node, earlier + faults
        known = {(fault.check, fault.detail) for fault in earlier}
        shown = {fault.detail.partition("' is ")[0] for fault in earlier if fault.check == "leak"}
        new = [
            fault
            for fault in faults
            if (fault.check, fault.detail) not in known
            and not (fault.check == "leak" and not fault.url and fault.detail.partition("' is ")[0] in shown)
        ]
        recorder.faults(page_id, new, node.page, tab.screenshot, steps=node.said)
        recorder.stopped(seen.stopped)
        ran = [one.name for one in checks(Needs.ANSWER, Needs.PAGE)]
        recorder.checked(
            page_id, [*ran, "offered_refused", *(["leak"] if self._visitor.canaries.of(page_id.persona) else [])]
        )
        if seen.loaded and not (seen.document or node.passing) and _brought_something(node, node.before):
            self._check_posture(node, page_id)

    def _health(self, node: Node) -> list[Fault]:
        """After a blocked request, what the page shows is the guard's doing."""
        seen = node.seen
        faults = self._checks.health(seen, self._session.name, home=self._session.home)
        faults = as_offered([_after_a_press(fault, node) for fault in faults], seen, node.page)
        if seen.loaded and self._session.is_sent_to_login(seen) and seen.document:
            faults = [Fault("bounced", "the login form came instead, although the session lives")]
        site = self._checks.site
        if any(
            not one.stale and one.type != "Ping" and (site.owns(one.request.url) or one.type == "Document")
            for one in seen.stopped
        ):
            faults = [
                fault
                if fault.check.partition(":")[0] in _OF_REQUESTS_AND_SCRIPTS
                else replace(fault, excuse="the write guard blocked a request")
                for fault in faults
            ]
        return [self._checks.excused(fault, seen) for fault in faults]

    def _faults_so_far(self, node: Node) -> list[Fault]:
        if id(node) not in self._faults:
            canaries, name = self._visitor.canaries, self._session.name
            leaks = canaries.in_answers(name, node.seen.received) + canaries.in_page(name, node.seen)
            self._faults[id(node)] = node, self._health(node) + leaks
        return self._faults[id(node)][1]

    def _check_posture(self, node: Node, page_id: PageId) -> None:
        """Only what appeared is measured."""
        impacts = IMPACTS[IMPACTS.index(self._checks.config.posture.impact) :]
        try:
            measured = self._session.tab.measure_what_appeared(impacts)
        except PageTrouble as trouble:
            self._recorder.problem(f"The quality of {page_id.page_id} could not be checked ({trouble}).")
            return
        seen, camera = replace(node.seen, posture=measured), self._session.tab.screenshot
        self._recorder.posture(page_id, self._checks.posture(seen, page_id.persona), node.page, camera, node.said)
        self._recorder.for_a_person(page_id, (self._checks.excused(one, seen) for one in for_a_person(seen)), node.page)
        self._recorder.checked(page_id, ["a11y", "console_error"])


def _after_a_press(fault: Fault, node: Node) -> Fault:
    """A field for dates or addresses rightly rejects a word. A button that is refused was still offered."""
    step = node.place.steps[-1] if node.before else None
    status = fault.proof.status if fault.proof else 0
    if step and step.action == "ask" and step.text and status in (400, 404, 422):
        return replace(fault, excuse="the word that the crawl typed may not suit the field")
    return replace(fault, excuse="") if step and fault.excuse == HANDLED and status in (401, 403) else fault


def _brought_something(node: Node, before: Node) -> bool:
    """A dialog, a panel or a menu, and not the same list with other rows."""
    view, was = node.seen.view, before.seen.view
    more_controls = any(control.key not in node.known for control in node.controls)
    return (
        view.dialog != was.dialog or more_controls or bool((view.texts.labels | view.texts.prose) - was.texts.visible)
    )


def pass_over_large_files(seen: Observation, recorder: Recorder) -> None:
    """A link may lead to an archive of any size. That ends no run."""
    for answer in (one for one in seen.exchanges if one.oversize):
        answer.oversize = False
        recorder.skipped(answer.request.url, "it is over limits.answer_mb, and was not searched")
