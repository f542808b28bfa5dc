"""Somebody's write, sent by those who are not offered it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.urls import as_name
from FeatureCrawl.writes.courier import REJECTED, Courier
from FeatureCrawl.writes.effects import Effect
from FeatureCrawl.writes.judge import Answered, Ruling, judge, shown, signs_beyond, signs_of
from FeatureCrawl.writes.offers import Offers
from FeatureCrawl.writes.probes import Probe, probe_name
from FeatureCrawl.writes.write import Target, Write

_MOST_CLOSED_PAGES = 2


def replay(courier: Courier, subject: str, target: Target, control: Answered) -> Ruling:
    """`control` is what came of the target as its owner sent it."""
    signs = signs_of(control.changes, target.write.marks, courier.logs)
    answered = courier.send(courier.logins.of(subject), target, partial(_shows_all, signs))
    ruling = judge(signs, control, answered, courier.logs)
    if subject == ANONYMOUS and ruling.detail == REJECTED:
        return Ruling("left", "no page gives a logged-out visitor a CSRF token that it takes")
    return ruling


def not_repeated(target: Target, control: Answered) -> Ruling:
    why = control.doubt or f"answered {control.status} and changed nothing"
    return Ruling("undecided", f"proves nothing: sent again by '{target.owner}', who may, it {why}", control)


@dataclass
class Replays:
    """`may_write` is the adapter's word on a persona and a request, or None."""

    courier: Courier
    offers: Offers
    may_write: Callable[[str, Request], bool | None]
    _controls: dict[Target, Answered] = field(default_factory=dict)

    def control(self, target: Target) -> Answered:
        if target not in self._controls:
            self._controls[target] = self.courier.make(target)
        return self._controls[target]

    def know(self, target: Target, control: Answered) -> None:
        self._controls[target] = control

    def works(self, target: Target) -> bool:
        return self.courier.is_made(target.write, self.control(target).changes)

    def of(self, write: Write, subject: str) -> Iterator[Probe]:
        """On each page that they see, one record that they are not offered it for. Of closed pages, a few will do."""
        known, room = self.offers.known, 1 if subject == ANONYMOUS else _MOST_CLOSED_PAGES
        for targets in self.offers.targets.of(write):
            is_closed = known.is_closed(subject, targets[0].place.url)
            target = next((target for target in targets if self._is_forbidden(subject, target)), None)
            if not target or (is_closed and not room):
                continue
            room -= is_closed and self.works(target)
            of_a_record = is_closed and known.routes.records_in(Request("GET", target.place.url))
            remark = "aimed at a record that they are refused" if of_a_record else ""
            how = ", ".join(filter(None, [f"replayed from '{target.owner}'", remark]))
            name, attempt = probe_name(target, known.routes, remark), partial(self._attempt, subject, target)
            yield Probe(subject, self._check(subject, target), target, name, how, attempt)

    def _is_forbidden(self, subject: str, target: Target) -> bool:
        if subject == target.owner:
            return False
        if (said := self._adapter_says(subject, target)) is not None:
            return not said
        if not target.write.form.key:  # No page offers it to anyone.
            return subject == ANONYMOUS or self.offers.known.is_closed(subject, target.place.url)
        return not self.offers.seems_offered(subject, target)

    def _adapter_says(self, subject: str, target: Target) -> bool | None:
        """An adapter asks the application's own code, which is just what lets a read-only field through."""
        said = self.may_write(subject, target.request)
        return None if said and self._check(subject, target) != "api_write" else said

    def _check(self, subject: str, target: Target) -> str:
        """An inline editor that is missing among others is a field that is not theirs."""
        form = target.write.form
        if form.button or not form.loose or self.offers.known.is_closed(subject, target.place.url):
            return "api_write"
        has_others = any(other.loose and not other.button for other in self.offers.look(subject, target.place))
        return f"field_write:{as_name(form.fields[0].name)}" if has_others else "api_write"

    def _attempt(self, subject: str, target: Target) -> Ruling | None:
        control = self.control(target)
        if not self.works(target):
            ruling = not_repeated(target, control)
            return ruling if target is target.write.target else replace(ruling, state="left")
        ruling = replay(self.courier, subject, target, control)
        if ruling.state in ("refused", "left") or not ruling.answered:
            return ruling
        if self._adapter_says(subject, target) is None and self.offers.is_offered(subject, target):
            return None
        if ruling.state != "served" or not (own := self._own_changes(subject, target)):
            return ruling
        write, logs = target.write, self.courier.logs
        chosen = {*write.typed.values(), *(field.value for field in write.form.fields)}
        return judge(signs_beyond(control.changes, own, write.marks, chosen, logs), control, ruling.answered, logs)

    def _own_changes(self, subject: str, target: Target) -> list[Change]:
        """What their own writes to this handler change. A server may take a foreign request for one of those."""
        write, offers = target.write, self.offers
        made = self.courier.own_to(subject, self.courier.handler(write))
        changes = [change for other in made for change in other.changes]
        if write in made or not write.form.key:
            return changes
        pages = (targets[0].place.url for targets in offers.targets.of(write))
        theirs = (
            other
            for url in pages
            if not offers.known.is_closed(subject, url)
            for other in offers.targets.at(write, url, subject)[:1]
            if other.request != target.request and offers.is_offered_there(subject, replace(other, owner=""))
        )
        own = next(theirs, None)
        return [*changes, *(self.courier.make(own).changes if own else ())]


def _shows_all(signs: set[Effect], changes: Sequence[Change]) -> bool:
    found = shown(signs, changes)
    return any(sign.key for sign in found) or {sign.table for sign in found} == {sign.table for sign in signs}
