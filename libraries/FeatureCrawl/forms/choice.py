"""Which pages are looked at for forms, and which forms are one and the same. Pure."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from urllib.parse import urljoin

from FeatureCrawl.checks.danger import danger
from FeatureCrawl.discovery.choice import few
from FeatureCrawl.model.entries import ANONYMOUS, PageId
from FeatureCrawl.model.forms import Form, FormPage
from FeatureCrawl.writes.known import Known

Build = tuple[object, ...]
NEW = "new"
"""The mode of a page that a new record has brought."""


def build_of(page: FormPage, form: Form, known: Known) -> Build:
    """Equal for forms that send to the same code, as far as that shows before they are sent.

    A script's form names no address. Pages that the same calls draw are taken to have the same script.
    """
    button = form.button
    written = button and (button.url or button.target)
    is_plain = button and button.method == "POST"
    aim: object = known.route_of(urljoin(page.place.url, written or ""))
    if page.calls and not (written or is_plain):
        aim = page.calls
    label = button.label.replace(form.row, "") if button else ""
    fields = frozenset((_without_numbers(field.name), field.kind) for field in form.editable)
    return aim, button and button.method, _without_numbers(label), fields


def surplus_actions(forms: Sequence[Form], most: int) -> list[Form]:
    """Of more than `most` like actions, all but the few that are used. Each would cost a load of the page."""
    groups = defaultdict(list)
    for form in (form for form in forms if form.like and not form.fields):
        groups[form.like].append(form)
    return [form for like in groups.values() if len(few(like, most)) < len(like) for form in like[2:-1]]


def may_delete(form: Form) -> bool:
    """Whether its button reads as harmful, apart from sending a form."""
    return bool(form.button and not form.loose and danger(replace(form.button, method="")))


def unwalked_pages(known: Known, walked: Collection[str]) -> Iterator[FormPage]:
    """A run that is narrowed to some personas still needs the others' forms: one page of each route and build."""
    for reads in known.by_route.values():
        met = {read.builds.get(persona) for read in reads for persona in walked if not read.by_script}
        for persona in (name for name in known.personas if name not in walked and name != ANONYMOUS):
            read = next((read for read in reads if read.wanted and read.is_page and persona in read.offered_to), None)
            if read and (read.builds.get(persona) not in met or not read.offered_to & set(walked)):
                met |= set() if read.by_script else {read.builds.get(persona)}
                yield FormPage(PageId(persona, read.section, "area"), read.place)


def for_the_widest(pages: Sequence[FormPage], known: Known) -> Iterator[FormPage]:
    """What a control opened for the narrowest persona, or a new record's page, may offer a wider one more."""
    met = {(page.persona, known.route_of(page.place.url), page.place.steps) for page in pages}
    for page in (page for page in pages if ">" in page.page.mode or page.page.mode == NEW):
        read = known.page(page.place.url)
        widest = next((name for name in reversed(known.personas) if read and name in read.offered_to), page.persona)
        if (key := (widest, known.route_of(page.place.url), page.place.steps)) not in met:
            met.add(key)
            yield FormPage(replace(page.page, persona=widest), page.place, calls=page.calls, origin=page.origin)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)
