"""Whether a persona is offered a write. It is cheap to see that they seem to be, and dear to be sure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from FeatureCrawl.model.forms import Form, is_alike
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import identity
from FeatureCrawl.writes.courier import Courier
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.marks import marks_in
from FeatureCrawl.writes.markup import Markup
from FeatureCrawl.writes.targets import Targets, page_swaps
from FeatureCrawl.writes.write import Target

_OPPOSITES = {"0": "1", "1": "0", "false": "true", "true": "false", "False": "True", "True": "False"}
_MOST_PAGES_OF_A_ROUTE = 8


@dataclass(frozen=True)
class Offers:
    """`seen` gives the forms that a browser has seen at a place, or None. `look` opens the place if need be."""

    known: Known
    targets: Targets
    courier: Courier
    seen: Callable[[str, Place], Sequence[Form] | None]
    look: Callable[[str, Place], Sequence[Form]]

    def seems_offered(self, persona: str, target: Target) -> bool:
        """Markup may hold what a style or a script hides. So it is not trusted on the page where the write was made."""
        if persona == target.owner or self._made_it(persona, target):
            return True
        if self.known.is_closed(persona, target.place.url):
            return False
        forms = self.seen(persona, target.place)
        if not self.targets.template(target.write):
            return is_among(target, forms or ())
        if not self.is_in(self.targets.markup(persona, target.place.url), target):
            return False
        return target is not target.write.target or is_among(target, forms or ())

    def is_offered_there(self, persona: str, target: Target) -> bool:
        """A page that is served to someone who must not open it offers them nothing."""
        if self.seems_offered(persona, target):
            return True
        if self.known.is_closed(persona, target.place.url):
            return False
        is_written = self.targets.template(target.write)
        if is_written and not self.is_in(self.targets.markup(persona, target.place.url), target):
            return False
        return is_among(target, self.look(persona, target.place))

    def is_offered(self, persona: str, target: Target) -> bool:
        """On its own page, or on any other."""
        if self.is_offered_there(persona, target):
            return True
        pages = (read for read in self.known.sample(persona, _MOST_PAGES_OF_A_ROUTE) if read.is_page)
        others = [page.request.url for page in pages if not page.by_script]
        others = [url for url in others if identity(url) != identity(target.place.url)]
        return any(self.is_in(self.targets.markup(persona, url), target) for url in others)

    def is_in(self, markup: Markup, target: Target) -> bool:
        return any(self.targets.sends(written, target) for written in markup.writes)

    def _made_it(self, persona: str, target: Target) -> bool:
        """A switch that stands the other way for them counts, unless its owner has it both ways too."""
        aim, handler = self._aim(target), self.courier.handler(target.write)
        flipped = [aim - {(part, value)} | {(part, _OPPOSITES[value])} for part, value in aim if value in _OPPOSITES]
        records = self.known.routes.records_in(target.request).items()
        flipped = [other for other in flipped if not (aim - other) & records]

        def aims_of(name: str, here: bool) -> list[set[tuple[str, str]]]:
            own = self.courier.own_to(name, handler)
            return [self._aim(write.target) for write in own if not here or write.place == target.place]

        is_toggled = any(
            other in aims_of(persona, True) and other not in aims_of(target.owner, True) for other in flipped
        )
        return is_toggled or aim in aims_of(persona, False)

    def _aim(self, target: Target) -> set[tuple[str, str]]:
        """The parts that the user did not choose."""
        write = target.write
        chosen = {field.name for field in write.form.fields}
        tokens = {token.part for token in self.courier.tokens(write)}
        return {
            (part, value)
            for part, value in parts_of(target.request).items()
            if part not in tokens and part[1:].rpartition(".")[2] not in chosen and not marks_in(value) & write.marks
        }


def is_among(target: Target, forms: Sequence[Form]) -> bool:
    """Whether one of the forms that a browser shows at the target's place is the one that sends it."""
    write = target.write
    swaps = page_swaps(write.place, target.place)
    before, after = parts_of(write.request), parts_of(target.request)
    swaps |= {value: after[part] for part, value in before.items() if part[0] in "/?" and part in after}
    address = re.sub(r"[^/?&=#]+", lambda part: swaps.get(part[0], part[0]), _address(write.form, write.place))
    is_there = identity(target.place.url) == identity(write.place.url)
    return any(
        _address(form, target.place) == address
        and is_alike(write.form, form)
        and (bool(address) or not is_there or form.row == write.form.row)
        for form in forms
    )


def _address(form: Form, place: Place) -> str:
    written = form.button and (form.button.url or form.button.target)
    return identity(urljoin(place.url, written)) if written else ""
