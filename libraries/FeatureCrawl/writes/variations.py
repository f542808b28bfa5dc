"""A persona's own write with one part changed: a foreign record's value, or a field that only others have."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.model.urls import as_name
from FeatureCrawl.writes.bodies import with_field_of
from FeatureCrawl.writes.effects import Effect
from FeatureCrawl.writes.foreign import Foreign, ForeignValues
from FeatureCrawl.writes.judge import Answered, Ruling, judge_foreign, not_made, shown, signs_of_field
from FeatureCrawl.writes.probes import Probe, probe_name
from FeatureCrawl.writes.replays import Replays, not_repeated
from FeatureCrawl.writes.tokens import made_up
from FeatureCrawl.writes.write import Target, Write

_NO_SUCH_NUMBER = "98765432"


@dataclass
class Variations:
    replays: Replays
    _planned: set[object] = field(default_factory=set)

    def of(self, write: Write) -> Iterator[Probe]:
        """Those that have not been tried. New records may bring more."""
        courier, subject = self.replays.courier, write.persona
        for check, remark, how, request, attempt in (*self._foreign(write), *self._wider(write)):
            target = replace(write.target, request=request)
            name = probe_name(write.target, courier.routes, remark)
            if (key := (subject, name, tuple(write.typed))) not in self._planned:
                self._planned.add(key)
                yield Probe(subject, check, target, name, f"their own write, {how}", partial(attempt, target))

    def _foreign(self, write: Write) -> Iterator[tuple[str, str, str, Request, partial[Ruling | None]]]:
        for foreign in ForeignValues(self.replays.offers).of(write) if self.replays.courier.ledger.sees else ():
            how = f"aimed at a record that they are refused, in {foreign.called}"
            if foreign.is_a_choice:
                how = f"with a choice in {foreign.called} that they are not offered"
            remark = "with another's choice" if foreign.is_a_choice and not foreign.name else "with a foreign value"
            yield "api_write", f"{remark} in {foreign.called}", how, foreign.request, partial(self._try_value, foreign)

    def _wider(self, write: Write) -> Iterator[tuple[str, str, str, Request, partial[Ruling | None]]]:
        courier, route_of = self.replays.courier, self.replays.offers.known.route_of
        theirs = {field.name for field in write.form.editable}
        for wide in courier.writes_to(courier.handler(write)):
            is_the_same_form = theirs & {field.name for field in wide.form.editable} and wide.form.button
            if wide.persona == write.persona or not is_the_same_form:
                continue
            if route_of(wide.place.url) != route_of(write.place.url):
                continue
            for name in (name for name in wide.typed if name not in theirs):
                signs = signs_of_field(name, wide.typed[name], wide.changes, courier.logs)
                signs -= shown(signs, write.changes)  # What their own save does anyway proves nothing.
                if signs and (request := with_field_of(write.request, name, wide.request)):
                    how, attempt = f"with '{name}' added", partial(self._try_field, name, signs)
                    yield f"field_write:{as_name(name)}", how, how, request, attempt

    def _try_field(self, name: str, signs: set[Effect], target: Target) -> Ruling | None:
        write = target.write
        if not self.replays.works(write.target):
            return not_repeated(write.target, self.replays.control(write.target))
        answered = self._send(target)
        if not (found := shown(signs, answered.changes)):
            return not_made(answered, was_valid=True)
        offers = self.replays.offers
        twins = offers.targets.twins(write, offers.targets.markup(write.persona, write.place.url))
        if any(name in twin.editable and offers.targets.sends(twin, write.target) for twin in twins):
            return None  # Their form has it too, in a part that was folded.
        return Ruling("served", f"changed {', '.join(sorted({sign.table for sign in found}))}", answered)

    def _try_value(self, foreign: Foreign, target: Target) -> Ruling | None:
        write, logs = target.write, self.replays.courier.logs
        control = self.replays.control(write.target)
        if not self.replays.works(write.target):
            return not_repeated(write.target, control)
        own, answered = [write.changes, control.changes], self._send(target)
        ruling = judge_foreign(foreign.value, foreign.name, own, None, answered, logs)
        if ruling.state == "served":
            void = self._send(replace(target, request=_naming_nothing(foreign, write.request)))
            ruling = judge_foreign(foreign.value, foreign.name, own, void, answered, logs)
        is_news = not (_names(control, foreign.name) or self.replays.offers.known.is_shown(write.persona, foreign.name))
        if ruling.state != "served" and _names(answered, foreign.name) and is_news:
            return Ruling("served", f"is answered with '{foreign.name[:80]}'", answered)
        return ruling

    def _send(self, target: Target) -> Answered:
        courier, write = self.replays.courier, target.write
        login = courier.logins.of(write.persona)
        return courier.send(login, target, lambda changes: courier.is_made(write, changes))


def _naming_nothing(foreign: Foreign, own: Request) -> Request:
    request, before = foreign.request, parts_of(own)
    nothing = _NO_SUCH_NUMBER if foreign.value.isdecimal() else made_up(foreign.value)
    for part, value in parts_of(request).items():
        if value == foreign.value != before.get(part):
            request = with_part(request, part, nothing)
    return request


def _names(answered: Answered, name: str) -> bool:
    sent = f"{answered.sent.url} {answered.sent.body}"
    return bool(name and answered.answer and has_words(answered.answer.text, name) and name not in sent)
