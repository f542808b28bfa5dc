"""What the write guard did to a page."""

import re
from collections.abc import Container

from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Observation, Site, Stopped, View

CUT_OFF = "an answer that did not end was cut off"
_READS_BY_NAME = re.compile(r"query|search|list|fetch|find|read(?!_?$)|\.read$|load|get|graphql|report|select", re.I)

_FEWEST_VALUES = 2
_SHORTEST_PROSE = 300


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


def left_undrawn(
    visit: Observation, site: Site, frame: frozenset[str] = frozenset(), usual: Container[str] = ()
) -> bool:
    """Whether a blocked request was one that the page needed. A write that nobody waits for is not, nor a widget's.

    `frame` holds the home page's texts, and `usual` the lines for what is blocked there too.
    """
    view, rules = visit.view, blocked_calls(visit, site)
    if view.blank or view.empty_main or visit.failure:
        return bool(rules or forbidden_calls(visit))
    if _has_content(view, frame) and not view.error_panel:
        return False
    if view.loading:
        return bool(rules or forbidden_calls(visit))
    if not rules:
        return bool(view.error_panel) and any(stop.request.method == "GET" for stop in forbidden_calls(visit))
    notices = (*view.texts.prose, view.dialog)
    says_failure = bool(view.error_panel) or any(len(text) < 120 and says("says_failure", text) for text in notices)
    reads = [rule for rule in rules if _READS_BY_NAME.search(rule)]
    if view.texts.values - frame:
        return bool(reads) and says_failure
    in_the_background = bool(view.texts.prose - frame) and all(rule in usual for rule in reads)
    return (bool(reads) and not in_the_background) or says_failure or view.has_table


def _has_content(view: View, frame: frozenset[str]) -> bool:
    """Rows, or a filled form, or a good deal of text. Beside a table, fields are filters and text is an explanation."""
    values = view.texts.values - frame - set(view.typed if view.has_table else ())
    if sum(not says("says_failure", text) for text in values) >= _FEWEST_VALUES:
        return True
    return not view.has_table and sum(map(len, view.texts.prose - frame)) >= _SHORTEST_PROSE
