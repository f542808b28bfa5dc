"""Searching all that a persona receives for its canaries, and noting those that an entitled persona received."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from FeatureCrawl.checks.canary import found_in, held_by, leaked_by
from FeatureCrawl.checks.excerpts import passage_with
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.entries import ANONYMOUS, Canary
from FeatureCrawl.model.observation import Exchange, Fault, Observation
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import address
from FeatureCrawl.store.recorder import Recorder


class Canaries:
    def __init__(self, personas: Mapping[str, Persona], recorder: Recorder) -> None:
        self._recorder = recorder
        self._own = {name: set(persona.never_sees) for name, persona in personas.items()}
        # What some user must never see, a logged-out visitor must not see either.
        users = (persona.never_sees for persona in personas.values() if persona.logs_in)
        self._own.setdefault(ANONYMOUS, {canary for canaries in users for canary in canaries})
        self.every = sorted({canary for persona in personas.values() for canary in persona.never_sees})
        self._widest = {name for name, persona in personas.items() if persona.unrestricted}
        self._unseen = {
            Canary(name, number): text
            for name, persona in personas.items()
            for number, text in enumerate(persona.never_sees, 1)
        }
        recorder.add(*(replace(canary, text=recorder.text(text)) for canary, text in self._unseen.items()))

    def of(self, persona: str) -> set[str]:
        return self._own.get(persona, set())

    def in_answers(self, persona: str, answers: Iterable[Exchange]) -> list[Fault]:
        faults = []
        for answer in answers:
            for canary in self._sift(persona, leaked_by(answer, self._wanted(persona))):
                source = f"{answer.request.method} {address(answer.request.url)}"
                proof = Proof(
                    answer.request.method, answer.request.url, answer.status, passage_with(canary, answer.text)
                )
                faults.append(Fault("leak", f"'{canary}' is in the answer to {source}", proof.url, proof=proof))
        return faults

    def in_page(self, persona: str, visit: Observation) -> list[Fault]:
        """Canaries that the page draws although no answer showed them in a form that we can read."""
        view = visit.view
        drawn = "\n".join((*view.texts.visible, *view.texts.hidden, *view.typed, *view.hidden_values, view.title))
        found = found_in(drawn.encode(), self._wanted(persona))
        for answer in visit.received:
            sent = f"{answer.request.url} {answer.request.body}".encode(errors="replace")
            found -= held_by(answer, found) | found_in(sent, found)
        found -= found_in(f"{visit.asked} {view.url}".encode(), found)
        return [Fault("leak", f"'{canary}' is drawn on the page") for canary in self._sift(persona, found)]

    def _wanted(self, persona: str) -> set[str]:
        return self.of(persona) | set(self._unseen.values())

    def _sift(self, persona: str, found: set[str]) -> list[str]:
        """The leaks among these canaries. The others are no typos."""
        for key in [key for key, canary in self._unseen.items() if canary in found]:
            by = "" if self._unseen[key] in self.of(persona) else persona
            self._recorder.add(replace(key, seen=True, by=by))
            if by and (by in self._widest or not self._widest):  # The report names the widest as its owner.
                del self._unseen[key]
        return sorted(found & self.of(persona))
