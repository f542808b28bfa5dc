"""What the write guard did to a page."""

import re

from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Observation, Site, Stopped

CUT_OFF = "an answer that did not end was cut off"
_READS_BY_NAME = re.compile(r"query|search|list|fetch|find|read(?!_?$)|\.read$|load|get|graphql|report|select", re.I)


def forbidden_calls(visit: Observation) -> list[Stopped]:
    """This page's own calls that no `walk.reads` line lets pass: mutations, and addresses that are never requested."""
    return [stop for stop in visit.stopped if stop.type in ("XHR", "Fetch", "Script") and not (stop.stale or stop.rule)]


def blocked_calls(visit: Observation, site: Site) -> list[str]:
    """The `walk.reads` lines for this page's own calls that the guard blocked."""
    calls = [
        stop for stop in visit.stopped if stop.type in ("XHR", "Fetch", "WebSocket", "Document") and not stop.stale
    ]
    return sorted({stop.rule for stop in calls if stop.rule and (site.owns(stop.request.url) or visit.view.blank)})


def guard_excuse(visit: Observation, site: Site) -> str:
    """The excuse for what a page shows after the guard blocked one of its calls, or ""."""
    if any(exchange.endless and not exchange.stale for exchange in visit.exchanges):
        return CUT_OFF
    return "the write guard blocked a request" if blocked_calls(visit, site) or forbidden_calls(visit) else ""


def left_undrawn(visit: Observation, site: Site, frame: frozenset[str] = frozenset()) -> bool:
    """Whether a blocked request was one that the page needed. A write that nobody waits for is not."""
    view, rules = visit.view, blocked_calls(visit, site)
    if view.blank or view.empty_main or view.loading or visit.failure:
        return bool(rules or forbidden_calls(visit))
    if not rules:
        return bool(view.error_panel) and any(stop.request.method == "GET" for stop in forbidden_calls(visit))
    notices = (*view.texts.prose, view.dialog)
    says_failure = bool(view.error_panel) or any(len(text) < 120 and says("says_failure", text) for text in notices)
    named_a_read = any(_READS_BY_NAME.search(rule) for rule in rules)
    if view.texts.values - frame:
        return named_a_read and says_failure
    return named_a_read or says_failure or view.has_table
