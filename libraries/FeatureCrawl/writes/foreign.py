"""Finding, for each part of a persona's own write, a value that names a record which is foreign to them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from FeatureCrawl.access.likeness import is_name
from FeatureCrawl.access.routes import is_distinctive, kind_of, kinds_in, may_be_bound
from FeatureCrawl.model.forms import Field, is_alike
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.writes.bodies import pairs_of, with_field, with_one_more
from FeatureCrawl.writes.known import KnownRecord, records_in_lists
from FeatureCrawl.writes.marks import marks_in
from FeatureCrawl.writes.offers import Offers
from FeatureCrawl.writes.write import Write

_ENDS_IN_ID = re.compile(r"(?:(?:^|[\W_])(?:id|pk|uuid|slug)s?|[a-z]Ids?)[\W\d]*$")
_CHOICES = ("select", "radio", "multiple", "checkbox")
_MOST_LISTS = 8


@dataclass(frozen=True)
class Foreign:
    """`request` has `value` in the part that is `called` so. It names a record of this `name`, if that is known."""

    request: Request
    called: str
    value: str
    name: str = ""
    is_a_choice: bool = False


@dataclass(frozen=True)
class ForeignValues:
    offers: Offers

    def of(self, write: Write) -> Iterator[Foreign]:
        """One part at a time."""
        yield from self._choices(write)
        tokens = {token.part for token in self.offers.courier.tokens(write)}
        listed = self._listed_while_filling(write)
        for part, own in parts_of(write.request).items():
            field = _field_of(write, part)
            is_typed = bool(marks_in(own) & write.marks) or (field and field.kind not in ("picker", "text", *_CHOICES))
            if part in tokens or is_typed or not may_be_bound(part):
                continue
            found = self._of_a_record(write, part, own, listed) or (None if field else self._of_a_twin(write, part))
            if found and found[0] not in (field.options if field else ()):
                value, name = found
                called = f"part {int(part[1:]) + 1} of its path" if part[0] == "/" else f"'{part[1:].lstrip('.')}'"
                yield Foreign(with_part(write.request, part, value), called, value, name)
                if longer := with_one_more(write.request, part, value):
                    yield Foreign(longer, f"the list of {called}", value, name)

    def _choices(self, write: Write) -> Iterator[Foreign]:
        """One that only a wider persona's list has on this page, and one of a closed page that they never hear of."""
        known, own = self.offers.known, self._own_choices(write)
        found: dict[tuple[str, bool], tuple[str, str]] = {}
        for is_here, name, choices in self._other_choices(write):
            if name not in own or (is_here and not own[name] < choices.keys()):
                continue
            for value, label in choices.items():
                is_unheard_of = is_name(label) and not known.is_shown(write.persona, label)
                if value and value not in own[name] and (is_here or is_unheard_of):
                    found.setdefault((name, is_here), (value, label if is_unheard_of else ""))
        for name, (value, label) in dict.fromkeys((name, choice) for (name, _), choice in found.items()):
            kept = [held for other, held in pairs_of(write.request) if other == name and name.endswith(("[]", "s"))]
            if (request := with_field(write.request, name, [*kept, value])) != write.request:
                yield Foreign(request, f"'{name}'", value, label, is_a_choice=True)

    def _own_choices(self, write: Write) -> dict[str, set[str]]:
        """As they were, and as they are now: new records may have come since."""
        own = {field.name: set(field.options) for field in write.form.editable if field.kind in _CHOICES}
        targets = self.offers.targets
        if targets.template(write):
            twins = targets.twins(write, targets.markup(write.persona, write.place.url))
            now = [(name, tuple(choices)) for twin in twins for name, choices in twin.choices.items()]
        else:
            forms = self.offers.look(write.persona, write.place) if own else ()
            now = [(field.name, field.options) for form in forms for field in form.editable if field.name in own]
        for name, options in now:
            own.setdefault(name, set()).update(options)
        return own

    def _other_choices(self, write: Write) -> Iterator[tuple[bool, str, dict[str, str]]]:
        known, targets = self.offers.known, self.offers.targets
        if targets.template(write):
            pages = {(target.owner, target.place.url) for page in targets.of(write) for target in page}
            pages |= {(known.personas[-1], write.place.url)}
            for owner, url in sorted(pages):
                is_here = url == write.place.url
                if owner != write.persona and (is_here or known.is_closed(write.persona, url)):
                    for twin in targets.twins(write, targets.markup(owner, url))[:1]:
                        yield from ((is_here, name, choices) for name, choices in twin.choices.items())
        elif any(field.kind in _CHOICES for field in write.form.editable) and write.persona != known.personas[-1]:
            for form in self.offers.look(known.personas[-1], write.place):
                if is_alike(write.form, form):
                    yield from ((True, field.name, dict.fromkeys(field.options, "")) for field in form.editable)

    def _of_a_record(self, write: Write, part: str, own: str, listed: Sequence[KnownRecord]) -> tuple[str, str] | None:
        """A small number names a record only where its part is named after one, or it is the page's own."""
        known, persona, field = self.offers.known, write.persona, _field_of(write, part)
        page = known.routes.records_in(Request("GET", write.place.url))
        kinds = _kinds_of(write, part)
        is_an_id = bool(_ENDS_IN_ID.search(part)) or part in known.routes.records_in(write.request)
        if not (is_an_id or (own and part[0] != "/" and not (field and field.kind == "text"))):
            return None
        same = [record for record in (*known.by_value.get(own, ()), *listed) if record.value == own]
        same = [record for record in same if persona in record.open_to]
        groups = {record.group for record in same if is_distinctive(own) or record.kinds & kinds}
        if not groups and (is_an_id or own in write.typed.values() or (field and field.kind == "picker")):
            groups = {record.group for record in same if record in listed and _has_a_picker(write, part)}
        if not groups and own in page.values() and not field and not kinds & known.by_kind.keys():
            groups = {known.route_of(write.place.url)}
        siblings = [record for group in sorted(groups) for record in known.by_group.get(group, ())]
        siblings += [record for record in listed if record.group in groups]
        if not own or not (siblings or same):
            siblings = [record for kind in sorted(kinds) for record in known.by_kind.get(kind, ()) if is_an_id]
        foreign = (record for record in siblings if self._is_foreign(persona, record, listed))
        return next(((record.value, record.name) for record in foreign), None)

    def _is_foreign(self, persona: str, record: KnownRecord, listed: Sequence[KnownRecord]) -> bool:
        """A list may lack a record by its paging or its filter. So they must not know its name either."""
        known = self.offers.known
        is_closed = persona in record.closed_to if record in listed else known.is_foreign(persona, record)
        has_a_page = known.is_closed(persona, record.url) or record.group in known.by_route
        return is_closed and (has_a_page or bool(record.name and not known.is_shown(persona, record.name)))

    def _of_a_twin(self, write: Write, part: str) -> tuple[str, str] | None:
        """What this part holds where the write is offered only to others."""
        known, persona = self.offers.known, write.persona
        pages, own = self.offers.targets.of(write), parts_of(write.request)[part]
        of_the_page = known.routes.records_in(Request("GET", write.place.url)).values()
        if not (part in known.routes.records_in(write.request) or own in of_the_page or own in known.by_value):
            return None
        if part[0] == "=" and not (_ENDS_IN_ID.search(part) or own in of_the_page or is_distinctive(own)):
            return None
        closed = [page for page in pages if known.is_closed(persona, page[0].place.url)]
        theirs = {parts_of(target.request).get(part) for page in pages if page not in closed for target in page}
        values = (parts_of(target.request).get(part) for page in closed for target in page)
        return next(((value, "") for value in values if value and value not in theirs), None)

    def _listed_while_filling(self, write: Write) -> list[KnownRecord]:
        """What a picker asked for is in no table, so it is asked for now as everyone."""
        known, courier = self.offers.known, self.offers.courier
        calls = [answer.request for answer in write.earlier if answer.is_api and isinstance(answer.json, dict | list)]
        records: list[KnownRecord] = []
        for request in calls[::-1][:_MOST_LISTS] if _has_a_picker(write, "") else ():
            answers = {persona: courier.logins.of(persona).read([request])[0] for persona in known.personas}
            served = {name: answer for name, answer in answers.items() if answer and answer.status < 300}
            records += records_in_lists(
                request, {name: read_answer(got, courier.signals) for name, got in served.items()}
            )
        return records


def _field_of(write: Write, part: str) -> Field | None:
    name = part[1:].partition("~")[0]
    return write.form.field(name) or (write.form.field(name.rpartition(".")[2]) if part[0] == "$" else None)


def _has_a_picker(write: Write, part: str) -> bool:
    """Whether a picker was filled in, and this part could be where its choice went."""
    field = _field_of(write, part) if part else None
    pickers = [each for each in write.form.fields if each.kind == "picker" and each.name in write.typed]
    return bool(pickers) and part[:1] != "/" and (field is None or field in pickers)


def _kinds_of(write: Write, part: str) -> frozenset[str]:
    """`order[customer_id]` names a customer, and no order. A bare `id` is named by what holds it."""
    if part[0] == "/":
        return kind_of(write.request, part)
    words = (kinds_in(word) - {"ids", "id", "uuid", "slug"} for word in reversed(re.split(r"[\[\].]", part[1:])))
    return next(filter(None, words), None) or kind_of(write.request, "=")
