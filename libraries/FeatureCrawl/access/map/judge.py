"""Judging a read of the map: a pure function of the two answers, and of what the subject is known to have."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from FeatureCrawl.access.judge import no_answer
from FeatureCrawl.access.map.addresses import given_in
from FeatureCrawl.access.map.plan import Claim, Probe, Record
from FeatureCrawl.access.map.reading import content, is_file, is_page, items_of, shows
from FeatureCrawl.checks.canary import leaked_by
from FeatureCrawl.checks.served import Comparison, compare, texts_of
from FeatureCrawl.checks.wording import has_words, neutral, telling
from FeatureCrawl.model.observation import Exchange, Texts
from FeatureCrawl.model.urls import address


@dataclass(frozen=True)
class Judged:
    """Beside the outcomes of any probe: `open`, as nothing there is withheld, and `left`, with no way to tell."""

    outcome: Literal["refused", "served", "crash", "undecided", "open", "left"]
    detail: str = ""
    passage: str = ""
    holds: Record | None = None


@dataclass(frozen=True)
class MapJudge:
    """`usual` holds the neutral texts of the subject's own and the public pages. `refusal` is that signal."""

    usual: Collection[str]
    usernames: Collection[str] = ()
    refusal: str | None = None

    def judge(
        self,
        probe: Probe,
        control: Exchange,
        got: Exchange | None,
        foreign: Sequence[Record],
        like: Collection[str] = (),
    ) -> Judged:
        """`like` holds the texts that the subject gets at this route with a record of their own."""
        if not got:
            return Judged("undecided", "no answer came")
        owner, declined = (probe.control or probe.offer).owner, got.status >= 300 or shows(got, self.refusal)
        hidden = [one for one in foreign if one.own_kind or neutral(one.name) not in self.usual]
        if probe.claim not in (Claim.ROW, Claim.FOREIGN) and (held := self.held_by(got, hidden)):
            return held
        found = self._arrived(probe, control, got, like)
        name = probe.record.name if probe.record and probe.claim is Claim.FOREIGN else ""
        secret = name and probe.record and (probe.record.own_kind or neutral(name) not in self.usual)
        secret = secret and name not in self.usernames and not any(name in text for text in like)
        if secret and leaked_by(control, [name]) and leaked_by(got, [name]):
            found = Comparison("values", 1, (name,))
        if found.share >= (0.5 if found.kind == "values" else 0.8):
            return self._served(probe, got, found, f"serves what '{owner}' gets, such as '{found.proof[0][:80]}'")
        if not shows(got, self.refusal) and (silent := no_answer([got])):
            return Judged("undecided", silent.detail)
        if got.status >= 500 and not shows(got, self.refusal):
            return Judged("crash", f"the server answered {got.status}")
        if declined:
            return Judged("refused", f"status {got.status}")
        if found.share and probe.claim is Claim.FOREIGN and found.kind == "values":
            return self._served(probe, got, found, f"serves a part of what '{owner}' gets: '{found.proof[0][:80]}'")
        if found.kind and not found.share and probe.claim is not Claim.ANY:
            return Judged("refused", "what the control received did not arrive")
        return Judged("open", "it holds nothing that is withheld")

    def held_by(self, answer: Exchange, foreign: Iterable[Record]) -> Judged | None:
        """A name alone may be a mere mention. An answer holds a record if its id or more of it stands beside that."""
        named = {one.name: one for one in foreign if one.name and one.name not in self.usernames}
        if not (there := leaked_by(answer, named) if named else ()):
            return None
        items = items_of(answer)
        for record in (named[name] for name in sorted(there)):
            value = re.compile(rf"(?:^|[/=:]){re.escape(record.value)}(?:$|[/&?#.])")
            for item in (item for item in items if any(has_words(text, record.name) for text in item)):
                rest = {text for text in item if not has_words(text, record.name)}
                if any(map(value.search, rest)) or any(telling(text) for text in rest & record.texts):
                    where = address(record.offer.request.url)
                    return Judged(
                        "served", f"holds '{record.name[:80]}', which is refused at {where}", record.name, record
                    )
        return None

    def _arrived(self, probe: Probe, control: Exchange, got: Exchange, like: Collection[str]) -> Comparison:
        wanted, offer = content(control), probe.control or probe.offer
        if offer.answer and offer.answer.is_api and probe.claim in (Claim.ROUTE, Claim.ROW):
            # The rest of a call's answer is layout, and look-ups that everyone shares.
            wanted = Texts(wanted.values & offer.drawn)
        echoed = {*re.split(r"[/?&=]", address(got.request.url)), *given_in(got.request), *self.usernames}

        def withheld(texts: frozenset[str]) -> frozenset[str]:
            usual = () if probe.banked else self.usual
            return frozenset(
                one for one in texts if one not in like and one not in echoed and neutral(one) not in usual
            )

        received = content(got) if is_page(got) else texts_of(got)
        return compare(Texts(withheld(wanted.values), withheld(wanted.prose), withheld(wanted.labels)), received, ())

    def _served(self, probe: Probe, got: Exchange, found: Comparison, detail: str) -> Judged:
        if probe.claim is Claim.ANY:
            return Judged("open", "it holds no record that is known to be foreign")
        if probe.claim is Claim.BESIDE and not is_file(got):
            return Judged("left", "a foreign record's page offers it and it is served, but it may be shared by all")
        if found.kind == "labels" or (found.kind == "prose" and probe.claim is Claim.ROUTE and not probe.banked):
            return Judged("left", "it is served, with wording and no data: name it in `refused` if it must not be")
        return Judged("served", detail, found.proof[0])
