"""Noticing that a request has changed who a persona is, their tenant, their language, or a remembered filter."""

import re
from collections import Counter
from collections.abc import Callable
from enum import IntEnum

from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.sessions.caller import Caller, documents_of, without_keys

_MOST_CALLS = 2
_MOST_CALLS_TRIED = 12
_MOST_RETURNS = 5
_MUCH = 0.3


class Change(IntEnum):
    NONE = 0
    SMALL = 1
    LARGE = 2
    LOGGED_OUT = 3


class Standing:
    """It asks for the home page, and the calls on it that a stranger is not served, and compares the answers."""

    def __init__(self, caller: Caller, signals: Signals, is_read: Callable[[Request], bool]) -> None:
        self._caller, self._signals, self._is_read = caller, signals, is_read
        self._key_sources: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._usual: list[tuple[Request, set[str], set[str]]] = []
        """Each request with its steady texts, and those of them that a stranger does not get."""
        self._lost: Counter[str] = Counter()
        self._begin()

    @property
    def tells(self) -> bool:
        """Whether any answer outside the browser shows that the persona is logged in."""
        return bool(self._usual)

    def change(self) -> Change:
        return min(change, self._compare()) if (change := self._compare()) else change

    def adopt(self) -> None:
        """What is missing now changes by itself, or cannot be put back."""
        for request, steady, private in self._usual:
            if now := self.texts_at(request):
                steady &= now
                private &= now

    def texts_at(self, request: Request) -> set[str]:
        (answer,) = self._caller.send([request], self._caller.own_keys(self._keys, self._key_sources))
        return self._texts(answer)

    def _begin(self) -> None:
        session = self._caller.session
        home, site = session.home, session.signs.site
        calls = [call.request for call in home.api_calls if call.status < 300 and site.owns(call.request.url)]
        for request in [Request("GET", home.url), *filter(self._is_read, calls[:_MOST_CALLS_TRIED])]:
            keyless = without_keys(request, session.credentials, documents_of(home))
            self._keys |= keyless.keys
            self._key_sources |= keyless.key_sources
            texts = self.texts_at(keyless.request)
            if private := texts - self._texts(self._caller.as_a_stranger(keyless.request) if texts else None):
                steady = texts & self.texts_at(keyless.request)
                self._usual += [(keyless.request, steady, private & steady)] if private & steady else []
            if len(self._usual) >= _MOST_CALLS:
                break

    def _compare(self) -> Change:
        worst = Change.NONE
        for request, steady, private in self._usual:
            now = self.texts_at(request)
            if not now & private:
                return Change.LOGGED_OUT
            if lost := {text for text in steady - now if self._lost[text] < 2 * _MOST_RETURNS}:
                self._lost.update(lost)
                worst = max(worst, Change.LARGE if len(lost) >= _MUCH * len(steady) else Change.SMALL)
        return worst

    def _texts(self, answer: Exchange | None) -> set[str]:
        if not answer or answer.status >= 300:
            return set()
        reading = read_answer(answer, self._signals)
        return set() if reading.trouble else lasting_texts(reading)


def lasting_texts(reading: Reading) -> set[str]:
    """Clocks and counters differ on each load. That there is an answer at all counts as a text."""
    return {re.sub(r"\d+", "0", text) for text in reading.texts.visible} | {reading.kind}
