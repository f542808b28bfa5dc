"""Opening a place in the browser, and reading what it offers to send."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.discovery.sender import Sender
from FeatureCrawl.discovery.visitor import take
from FeatureCrawl.forms.pages import forms_of
from FeatureCrawl.model.forms import Drawn, Form
from FeatureCrawl.model.observation import Exchange, Observation
from FeatureCrawl.model.offers import Offers
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.writes.logins import keyless_reads


@dataclass(frozen=True)
class Opened:
    """`seen` is what has happened since the place was reached, and `answers` are as in a write.

    `preset` names the fields whose values the steps to the place have changed.
    """

    session: Session
    place: Place
    seen: Observation
    drawn: Drawn = Drawn()  # noqa: RUF009 - It is frozen.
    answers: tuple[Exchange, ...] = ()
    preset: frozenset[str] = frozenset()

    def offers(self) -> Offers:
        return self.session.tab.offers() if self.drawn != Drawn() else Offers()

    def forms(self, blocked: Sequence[Step] = ()) -> tuple[Form, ...]:
        return forms_of(self.drawn, self.offers(), blocked)


@dataclass
class Opener:
    sender: Sender
    _last: Opened | None = None

    def open(self, session: Session, place: Place, *, logs_in: bool = True) -> Opened:
        """A page that is still as it was opened is not opened again."""
        visitor, tab, last = self.sender.visitor, session.tab, self._last
        if last and (last.session, last.place) == (session, place) and last.seen is tab.seen:
            return last
        visitor.logins.driver().activate(tab)
        seen = visitor.visit(session, Place(place.url), logs_in=logs_in)
        session.last_page = None  # If the session ends now, a write did that and not the page.
        is_there = bool(seen and seen.loaded and not session.signs.shows_login(seen))
        if not is_there or (preset := _take_all(tab, place.steps)) is None:
            return Opened(session, place, tab.seen)
        seen = tab.settle(scroll=True) if place.steps else tab.seen
        document = next((answer for answer in seen.exchanges if answer.top and not answer.redirects), None)
        answers = tuple(keyless_reads(self.sender, session, [*session.home.exchanges, *seen.exchanges], document))
        self._last = Opened(session, place, seen, tab.forms.drawn(), answers, preset)
        return self._last

    def forget(self) -> None:
        """The database has changed, or the page has."""
        self._last = None

    def keep_if_unchanged(self, opened: Opened) -> None:
        """After a press that sent no write."""
        tab = opened.session.tab
        is_as_it_was = tab.seen.loaded and tab.seen.url == opened.seen.url and tab.forms.drawn() == opened.drawn
        self._last = replace(opened, seen=tab.seen) if is_as_it_was and not tab.seen.errors else None


def _take_all(tab: Tab, steps: Sequence[Step]) -> frozenset[str] | None:
    """The names of the fields whose values they changed, or None if one could not be taken."""
    changed, before = set[str](), _values(tab) if steps else {}
    for step in steps:
        if not take(tab, step):
            return None
        now = _values(tab)
        changed.update(name for (form, name), value in now.items() if before.get((form, name), value) != value)
        before = now
    return frozenset(changed)


def _values(tab: Tab) -> dict[tuple[str, str], str]:
    return {(form.key, field.name): field.value for form in tab.forms.read() for field in form.fields}
