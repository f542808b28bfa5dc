"""Telling whether a page is as it was in an earlier run. Pure."""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.survey import Offers
from FeatureCrawl.model.urls import route

UNCHANGED = "its page is as it was in the run of --since"
# Clocks, counters, nonces and tokens differ on each visit.
_PASSING = re.compile(r"(?a:(?=[\w+=-]*\d|(?:[a-z_+=-]*[A-Z]){5})[\w+=-]{20,})|\d+")


@dataclass(frozen=True)
class Changes:
    """`settings` stands for the config and the release: with others, no page is as it was."""

    settings: str = ""
    earlier: Collection[str] = frozenset()

    def fingerprint(self, persona: str, seen: Observation, offers: Offers, code: Iterable[str]) -> str:
        """Of what a page draws, loads and offers. `code` holds digests of its scripts and styles."""
        texts = seen.view.texts
        parts = (
            [self.settings, persona, route(seen.url), str(seen.status)],
            (_PASSING.sub("", text) for text in texts.visible | texts.hidden),
            code,
            (
                f"{one.request.method} {route(one.request.url)} {call_names(one.request)} {one.status}"
                for one in seen.api_calls
            ),
            (
                _PASSING.sub("", f"{one.key} {one.url and route(one.url)} {one.target} {one.shown} {one.options}")
                for one in (*offers.controls, *offers.forms)
            ),
        )
        return hashlib.sha256(ascii([sorted(set(part)) for part in parts]).encode()).hexdigest()[:20]
