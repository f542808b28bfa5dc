"""Finding the forms of a page that the walk has not seen: on it, and behind its controls."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from FeatureCrawl.forms.hands import Hands, Look
from FeatureCrawl.forms.pages import calls_of
from FeatureCrawl.model.forms import FormPage
from FeatureCrawl.writes.known import Known

_MOST_ROUTES_IN_VAIN = 2


class FormFinder:
    """A control is pressed once on each route, unless it has led to no form on a few others.

    `walked` holds the pages whose controls have been pressed.
    """

    def __init__(self, hands: Hands, known: Known, walked: Iterable[FormPage]) -> None:
        self._hands, self._known = hands, known
        self._routes: dict[str, set[str]] = defaultdict(set)
        self._leading_to_forms: set[str] = set()
        self._note(walked)

    def pages_at(self, page: FormPage, look: Look) -> list[FormPage]:
        """The page as it was just seen, and what lies behind its new controls."""
        url = page.place.url
        calls = calls_of(url, (answer.request for answer in look.answers if answer.is_api))
        seen = replace(page, forms=look.forms, calls=calls, controls=look.controls)
        new = [key for key in sorted(look.controls) if self._is_worth_pressing(key, self._known.route_of(url))]
        pages = [seen, *(self._hands.press(seen, new) if new else ())]
        self._note(pages)
        return pages

    def _is_worth_pressing(self, key: str, route: str) -> bool:
        routes = self._routes[key]
        return route not in routes and (key in self._leading_to_forms or len(routes) < _MOST_ROUTES_IN_VAIN)

    def _note(self, pages: Iterable[FormPage]) -> None:
        for page in pages:
            for key in page.controls:
                self._routes[key].add(self._known.route_of(page.place.url))
            steps = (*page.place.steps, *(form.step for form in page.forms or ()))
            self._leading_to_forms.update(step.key for step in steps if step)
