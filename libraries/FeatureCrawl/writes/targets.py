"""Aiming a write at the other records that it is offered for: from their pages' markup, or by exchanging ids."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from FeatureCrawl.access.routes import may_be_bound
from FeatureCrawl.model.forms import Form, is_alike
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.parts import Parts, key_of, parts_of, with_part
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import identity
from FeatureCrawl.writes.bodies import pairs_of, with_field
from FeatureCrawl.writes.courier import Courier
from FeatureCrawl.writes.known import Known, Read
from FeatureCrawl.writes.logins import Login
from FeatureCrawl.writes.markup import Markup, Written, read_markup
from FeatureCrawl.writes.write import Target, Write, meant_method

MOST_PAGES = 6
_MOST_ROWS = 30


class Targets:
    """`look` gives the forms that a browser shows a persona at a place."""

    def __init__(self, known: Known, courier: Courier, look: Callable[[str, Place], Sequence[Form]]) -> None:
        self._known, self._courier, self._look = known, courier, look
        self.copies: set[Write] = set()
        """Writes that stand for another's on a page of their own route. That one is aimed at further records."""
        self._markups: dict[tuple[str, str], Markup] = {}
        self._templates: dict[Write, Written | None] = {}
        self._pages: dict[Write, list[list[Target]]] = {}

    def forget(self) -> None:
        """The pages have changed."""
        self._markups.clear()
        self._pages.clear()

    def markup(self, persona: str, url: str) -> Markup:
        if (key := (persona, identity(url))) not in self._markups:
            self._markups[key] = markup_of(self._courier.logins.of(persona), url)
        return self._markups[key]

    def template(self, write: Write) -> Written | None:
        """What sent it, if that stands in its page's markup."""
        if write not in self._templates:
            page = next((answer for answer in reversed(write.earlier) if answer.top and not answer.redirects), None)
            sent = set(pairs_of(write.request))
            same = (written for written in read_markup(page).writes if _goes_to(written, write.request))
            self._templates[write] = max(same, key=lambda written: _agreement(written, sent), default=None)
        return self._templates[write]

    def records_in(self, target: Target) -> Parts:
        """A token may look like an id."""
        tokens = {token.part for token in self._courier.tokens(target.write)}
        return {
            part: value for part, value in self._known.routes.records_in(target.request).items() if part not in tokens
        }

    def sends(self, written: Written, target: Target) -> bool:
        """Whether a form is aimed at the same record, and orders the same."""
        if not _goes_to(written, target.request):
            return False
        sent, records, template = pairs_of(target.request), self.records_in(target), self.template(target.write)
        aim = [(name, value) for name, value in sent if f"={name}" in records or self._is_fixed(target, value)]
        differs = any(name in written.hidden and value not in written.values[name] for name, value in aim)
        # A form's only button sends its label, which may be in the user's own language.
        pressed = template.buttons.intersection(sent) if template and len(template.buttons) > 1 else set()
        return not differs and pressed <= written.buttons

    def of(self, write: Write) -> list[list[Target]]:
        """By page: its own, and of its route one for each audience and each way in which it is built."""
        if write not in self._pages:
            own = self._known.page(write.place.url)
            pages = [[write.target, *(self._on(write, own) if own and self.template(write) else ())]]
            further = [] if write in self.copies else self._further_pages(write, own)
            pages += filter(None, (list(self._on(write, page)) for page in further))
            self._pages[write] = [_distinct(targets) for targets in pages]
        return self._pages[write]

    def at(self, write: Write, url: str, persona: str) -> list[Target]:
        """As another page offers it to a persona."""
        place = replace(write.place, url=url)
        if template := self.template(write):
            twins = self.twins(write, self.markup(persona, url))
            return [Target(write, _rebuilt(write, template, twin, url), place, persona) for twin in twins]
        if identity(url) == identity(write.place.url):
            return [Target(write, write.request, place, persona)]
        request = _exchanged(write, page_swaps(write.place, place))
        if request and (_repeated(write) or any(field.options for field in write.form.fields)):
            twin = next((form for form in self._look(persona, place) if is_alike(write.form, form)), None)
            request = _as_shown(write, request, twin) if twin else None
        return [Target(write, request, place, persona)] if request else []

    def twins(self, write: Write, markup: Markup) -> list[Written]:
        """The forms that do the same to other records."""
        template, route_of = self.template(write), self._known.route_of
        if not template:
            return []
        records = {*self.records_in(write.target).values(), *parts_of(_get(write.place.url)).values()}
        words = {
            name: held
            for name in template.hidden
            if _is_a_word((held := template.values[name])[-1]) and held[-1] not in records
        }
        return [
            written
            for written in markup.writes
            if written.method == template.method
            and route_of(written.url) == route_of(template.url)
            and all(written.values.get(name, held) == held for name, held in words.items())
            and (bool(written.editable & template.editable) or written.editable == template.editable)
        ][:_MOST_ROWS]

    def count_like(self, target: Target, markup: Markup) -> int:
        """The forms that do the same at the same address, whatever their hidden fields hold."""
        return sum(_goes_to(twin, target.request) for twin in self.twins(target.write, markup))

    def _is_fixed(self, target: Target, value: str) -> bool:
        return _is_a_word(value) or value in self._known.routes.records_in(_get(target.place.url)).values()

    def _on(self, write: Write, page: Read) -> Iterator[Target]:
        owners = [persona for persona in reversed(self._known.personas) if persona in page.offered_to]
        for persona in owners if self.template(write) else owners[:1]:
            yield from self.at(write, page.place.url, persona)

    def _further_pages(self, write: Write, own: Read | None) -> list[Read]:
        pages = self._known.by_route.get(self._known.route_of(write.place.url), [])
        chosen = [own] if own else []
        for trait in (_audience, lambda page: (_audience(page), tuple(page.builds.items()))):
            met = set(map(trait, chosen))
            for page in pages:
                if trait(page) not in met and len(chosen) < MOST_PAGES:
                    met.add(trait(page))
                    chosen.append(page)
        return [page for page in chosen if page is not own]


def markup_of(login: Login, url: str) -> Markup:
    return read_markup(login.read([_get(url.partition("#")[0])])[0])


def page_swaps(here: Place, there: Place) -> dict[str, str]:
    """Each value in which two addresses differ, with the one that stands in its place."""
    mine, theirs = parts_of(_get(here.url)), parts_of(_get(there.url))
    return {value: theirs[part] for part, value in mine.items() if theirs.get(part, value) != value}


def with_swaps(request: Request, swaps: Mapping[str, str], parts: list[str]) -> Request:
    values = parts_of(request)
    for part in parts:
        request = with_part(request, part, swaps[values[part]])
    return request


def _exchanged(write: Write, swaps: Mapping[str, str]) -> Request | None:
    """A small number may equal an id by chance. So one that stands in the address is exchanged only there."""
    values = parts_of(write.request)
    fields = {field.name for field in write.form.fields}
    free = [
        part
        for part, value in values.items()
        if part[1:].rpartition(".")[2] not in fields and value not in write.typed.values() and may_be_bound(part)
    ]
    in_address = {values[part] for part in free if part[0] in "/?"}
    bound = [
        part
        for part in free
        if values[part] in swaps and (part[0] in "/?" or values[part] not in in_address or not values[part].isdecimal())
    ]
    return with_swaps(write.request, swaps, bound) if bound else None


def _repeated(write: Write) -> dict[str, str]:
    """The parts that send a field's old value back, each with that field's name."""
    shown = {field.value: field.name for field in write.form.fields if field.value or len(write.form.fields) == 1}
    parts = parts_of(write.request).items()
    return {
        part: shown[value] for part, value in parts if part[0] in "=$" and value in shown.keys() - write.typed.values()
    }


def _as_shown(write: Write, request: Request, twin: Form) -> Request:
    """With the old values of the other page's fields, and with choices that it has."""
    before = parts_of(write.request)
    for part, name in _repeated(write).items():
        if (field := twin.field(name)) and parts_of(request)[part] == before[part]:
            request = with_part(request, part, field.value)
    for field in (field for field in twin.fields if field.options and write.typed.get(field.name)):
        if write.typed[field.name] not in field.options:
            request = with_field(request, field.name, [option for option in field.options if option != field.value][:1])
    return request


def _rebuilt(write: Write, template: Written, twin: Written, page: str) -> Request:
    """What was typed stays, unless it is a choice that the other form lacks."""
    referer = {"referer": page} if "referer" in write.request.headers else {}
    request = replace(write.request, url=twin.url, headers={**write.request.headers, **referer})
    for name in dict.fromkeys([*template.values, *twin.values]):
        typed, choices = write.typed.get(name), twin.choices.get(name)
        if name in template.hidden and name not in twin.values:
            continue
        if typed is None and twin.values.get(name) != template.values.get(name):
            request = with_field(request, name, twin.values.get(name, []))
        elif typed and name in template.choices and typed not in (choices or ()):
            others = [value for value in choices or () if value and value not in twin.values[name]]
            request = with_field(request, name, others[:1] or twin.values.get(name, []))
    return request


def _goes_to(written: Written, request: Request) -> bool:
    return (written.method, identity(written.url)) == (meant_method(request), identity(request.url))


def _distinct(targets: list[Target]) -> list[Target]:
    return list({key_of(target.request): target for target in reversed(targets)}.values())[::-1]


def _agreement(written: Written, sent: set[tuple[str, str]]) -> tuple[int, int]:
    names = {name for name, _ in sent}
    same = sum((name, value) in sent for name in written.hidden for value in written.values[name])
    return -len(names ^ written.values.keys()), same


def _audience(page: Read) -> object:
    return frozenset(page.offered_to), frozenset(page.closed_to)


def _is_a_word(value: str) -> bool:
    """Such a value may name an operation."""
    return 0 < len(value) < 20 and value.replace("_", "").replace("-", "").isalpha()


def _get(url: str) -> Request:
    return Request("GET", url)
