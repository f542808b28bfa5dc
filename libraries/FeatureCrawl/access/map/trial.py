"""Gathering the answers of a subject's probes and of their controls."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from FeatureCrawl.access.map.chart import Offer
from FeatureCrawl.access.map.plan import Probe
from FeatureCrawl.access.map.reading import content, is_page, shows
from FeatureCrawl.access.map.sender import Sender
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.model.urls import path_of
from FeatureCrawl.sessions.tokens import carried


@dataclass
class Trials:
    """It remembers the controls, which serve for every subject."""

    sender: Sender
    signals: Signals
    _controls: dict[tuple[str, str], Exchange | str] = field(default_factory=dict)

    def controls(self, offers: Sequence[Offer]) -> list[Exchange | str]:
        """What each owner is served, or why they are not."""
        wanted: dict[str, dict[str, Offer]] = defaultdict(dict)
        for offer in (one for one in offers if (one.owner, one.key) not in self._controls):
            wanted[offer.owner][offer.key] = offer
        for owner, mine in wanted.items():
            answers, _ = self._alive(owner, list(mine.values()), ())
            for (key, offer), answer in zip(mine.items(), answers, strict=True):
                why = self.sender.why_not(offer.request) or self._why_no_control(offer, answer)
                self._controls[owner, key] = (
                    answer if answer and not why else f"'{owner}' is not served it either ({why})"
                )
        return [self._controls[offer.owner, offer.key] for offer in offers]

    def attempts(self, subject: str, tried: Sequence[tuple[Probe, Exchange]]) -> tuple[list[Exchange | None], bool]:
        """The subject's answers, and whether their session outlived them. A wrong token proves nothing, so what is
        declined with one is also sent with none.
        """
        offers = [probe.offer for probe, _ in tried]
        ends = [path_of(control.request.url) for _, control in tried]
        answers, alive = self._alive(subject, offers, ends)
        doubtful = [
            number
            for number, answer in enumerate(answers)
            if answer and answer.status >= 400 and carried(answer.request).keys() - {"authorization"}
        ]
        bare = self.sender.send(subject, [offers[n] for n in doubtful], [ends[n] for n in doubtful], bare=True)
        for number, answer in zip(doubtful, bare, strict=True):
            answers[number] = answer if answer and answer.status < 300 else answers[number]
        return answers, alive

    def lacks_a_token(self, subject: str, probe: Probe, got: Exchange) -> str:
        """The carriers without which the owner is refused too, and for which no token of the subject was found."""
        lacks = carried(probe.offer.request).keys() - carried(got.request).keys()
        if not lacks or not self.sender.visitor.session(subject).persona.logs_in:
            return ""
        (again,) = self.sender.send(probe.offer.owner, [probe.offer], bare=True)
        return "" if again and again.status < 300 else ", ".join(sorted(lacks))

    def is_shell(self, offer: Offer, control: Exchange) -> bool:
        """Whether a page comes with nothing that its owner's home page does not come with: a script fills it."""
        if offer.answer or not is_page(control):
            return False
        session = self.sender.visitor.session(offer.owner)
        frame = content(session.home.document).visible if session.home.document else frozenset()
        return content(control).visible <= frame

    def _alive(self, persona: str, offers: list[Offer], ends: Sequence[str]) -> tuple[list[Exchange | None], bool]:
        visitor = self.sender.visitor
        for _ in range(2):
            answers, session = self.sender.send(persona, offers, ends), visitor.session(persona)
            doubt = any(
                one and (one.status >= 300 or self._was_sent_away(o, one))
                for o, one in zip(offers, answers, strict=True)
            )
            if not session.persona.logs_in or not (doubt or (ends and offers)) or session.alive():
                return answers, True
            visitor.logins.renew(session)
        return answers, False

    def _why_no_control(self, offer: Offer, answer: Exchange | None) -> str:
        if not answer or answer.status >= 300:
            return f"status {answer.status}" if answer else "no answer"
        if shows(answer, self.signals.refusal) or (
            answer.json is not None and api_error(answer, self.signals.api_error)
        ):
            return "a refusal"
        return "it leads elsewhere" if self._was_sent_away(offer, answer) else ""

    def _was_sent_away(self, offer: Offer, answer: Exchange) -> bool:
        signs, url = self.sender.visitor.logins.signs, answer.request.url
        moved = path_of(url) != path_of(offer.request.url).partition("#")[0]
        return moved and (
            signs.is_login_url(url) or path_of(url) in (path_of(signs.home_url), path_of(offer.page or "/"))
        )
