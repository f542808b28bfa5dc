"""The page checks of the answer to a form."""

import re

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.forms.send import Sent
from FeatureCrawl.model.observation import Fault, Request
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.writes.marks import marks_in

# A message that turns made-up values down is the application at work.
_COMPLAINS = ("error_panel", "error_text", "offered_refused", "api", "http", "bounced")


def faults_of_the_answer(
    visitor: Visitor, checks: PageChecks, session: Session, sent: Sent, saved: bool, earlier: set[tuple[str, str]]
) -> list[Fault]:
    """`earlier` holds the check and the detail of each fault that the page had before."""
    seen = sent.seen
    crashed = {answer.request.url for answer in seen.exchanges if answer.status >= 500}
    # What follows from a made-up address, or from a request that the guard stopped, is our own doing.
    blocked = any(not stop.stale and stop.type != "Ping" for stop in seen.stopped)
    faults = visitor.receive(session, seen, seen.received)
    for fault in checks.health(seen, session.name):
        is_a_crash = (fault.url or seen.url) in crashed
        only_complains = fault.check.partition(":")[0] in _COMPLAINS and not saved
        is_ours = marks_in(fault.url) or blocked or _misses_its_opener(session.tab, fault)
        if (fault.check, fault.detail) not in earlier and (is_a_crash or not (only_complains or is_ours)):
            faults.append(fault)
    return faults


def _misses_its_opener(tab: Tab, fault: Fault) -> bool:
    """A page that is made for a popup reports to the window that opened it, and here it was opened by address."""
    if not (asked := re.search(r"properties of null \(reading '(\w+)'\)", fault.detail)):
        return False
    urls = {error.url for error in tab.seen.errors if tab.guard.rules.site.owns(error.url)} - {tab.seen.url}
    scripts = [tab.source(), *(answer.text for url in urls if (answer := tab.fetch(Request("GET", url))))]
    return any(f"opener.{asked[1]}" in script for script in scripts)
