"""A persona's menu: from the adapter, or read from the home page. One worker reads it for all."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from FeatureCrawl.adapters.base import Adapter, MenuEntry
from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.blocked import blocked_calls
from FeatureCrawl.checks.danger import NO_NAME, nonce_in
from FeatureCrawl.checks.gate import PICKS_A_LANGUAGE, Gate
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.menu_items import Explorer, Found
from FeatureCrawl.discovery.notes import Notes
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.coverage import Depth
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.model.observation import Control, Fault, Observation, Request, Texts
from FeatureCrawl.model.offers import SectionNotes
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.sight import Sight
from FeatureCrawl.model.urls import NO_SUCH_PAGE, as_name, identity, in_other_languages, section_names
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.shared import SharedValues


@dataclass
class Menu:
    """The first `home_leaks` of `leaks` came with the home page. `skipped` holds (address, reason, label)."""

    home: Observation
    sections: list[Section] = field(default_factory=list)
    leaks: list[Fault] = field(default_factory=list)
    home_leaks: int = 0
    orphans: list[tuple[str, Fault]] | None = None
    skipped: list[tuple[str, str, str]] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    harmful: dict[str, str] = field(default_factory=dict)
    sights: list[Sight] = field(default_factory=list)
    items: frozenset[str] = frozenset()
    """The keys of the controls that reading the menu has tried."""
    nonces: set[str] = field(default_factory=set)
    missing: Texts | None = None
    """The texts of the page for an address that does not exist, where that answers 200."""
    unrevealed: set[str] = field(default_factory=set)
    """The identities of the links that no hover or click made show."""

    @property
    def is_broken(self) -> bool:
        """The home page failed. That is its own finding, and the other personas go on."""
        return self.home.status >= 500 or (bool(self.home.failure) and not self.home.stopped)

    @property
    def identities(self) -> set[str]:
        return {identity(section.url) for section in self.sections}


@dataclass
class Menus:
    """`names` has the adapter's name for each page identity. `known` holds the menus that this worker has asked for.

    Beyond the reach `menu`, drop-down lists count, and a menu that the guard blocks is no small matter.
    """

    visitor: Visitor
    adapter: Adapter
    names: Callable[[], Mapping[str, str]]
    shared: SharedValues[Menu]
    reach: Depth
    limits: Limits
    known: dict[str, Menu] = field(default_factory=dict)

    def of(self, persona: str) -> Menu:
        if persona not in self.known:
            menu = self.known[persona] = self._without_concealed(persona, self._as_read(persona))
            self.visitor.rules.harmful.update(menu.harmful)
            self.visitor.rules.usual_nonces |= menu.nonces
            self.visitor.menu_links[persona] = menu.links
        return self.known[persona]

    def pages_of(self, persona: str) -> set[str]:
        """The identities in a persona's menu, if it has been read."""
        return self.known[persona].identities if persona in self.known else set()

    def _as_read(self, persona: str) -> Menu:
        return self.shared.once(lambda: self._read(self.visitor.session(persona)), persona)

    def _without_concealed(self, persona: str, menu: Menu) -> Menu:
        """A link that nothing reveals is not offered, if it does show for another persona.

        One that shows for nobody may belong to a narrow screen, or to a page that unfolds it.
        """
        personas = self.visitor.logins.accounts.personas if menu.unrevealed else {}
        others = [self._as_read(name) for name, one in personas.items() if name != persona and one.logs_in]
        menu.unrevealed &= {key for other in others for key in other.identities - other.unrevealed}
        concealed = [one for one in menu.sections if not one.steps and identity(one.url) in menu.unrevealed]
        menu.skipped += [(one.url, f"its link is hidden from '{persona}'", "") for one in concealed]
        menu.sections = [one for one in menu.sections if one not in concealed]
        menu.links = [url for url in menu.links if identity(url) not in menu.unrevealed]
        return menu

    def _read(self, session: Session) -> Menu:
        visitor, home = self.visitor, session.home
        if session.tab.seen is not home:
            home = visitor.visit(session, Place(session.home_url)) or home
        menu = Menu(home, leaks=visitor.receive(session, home, home.received))
        menu.home_leaks = len(menu.leaks)
        before_home = visitor.receive(session, None, session.tab.take_first_assets())
        menu.leaks += [leak for leak in before_home if leak not in menu.leaks]
        menu.links = list(dict.fromkeys(link.url for link in home.view.links if link.menu))
        nonces = Counter(map(nonce_in, menu.links))
        menu.nonces = {name for name, count in nonces.items() if name and 2 * count > len(menu.links)}
        visitor.rules.usual_nonces |= menu.nonces
        visitor.recorder.stopped(home.stopped)
        entries = self.adapter.menu(session.persona.username) if session.persona.username else None
        try:
            notes = Notes(visitor, session, SectionNotes(Section(home.asked)), self.limits, self.reach)
            if node := notes.page(Place(home.asked), "menu", home):
                menu.sights = notes.noted.sights
                menu.items = frozenset(control.key for control in node.controls if control.menu)
            if entries is not None:
                _from_adapter(visitor.rules, entries, menu)
            elif not menu.is_broken:
                self._from_page(session, menu)
            menu.missing = self._missing_page(session, menu)
        except PageTrouble as trouble:
            home.failure = str(trouble)
        if not menu.sections and session.persona.logs_in and not menu.is_broken:
            raise CrawlError(_why_empty(session, menu.home, visitor.rules.walk.menu))
        return menu

    def _missing_page(self, session: Session, menu: Menu) -> Texts | None:
        hashes = [section.url for section in menu.sections if "#" in section.url]
        start = re.match(r"[^#]*#!?/?", hashes[0]) if 2 * len(hashes) > len(menu.sections) else None
        url = start[0] + NO_SUCH_PAGE if start else self.visitor.rules.site.url(NO_SUCH_PAGE)
        if (
            self.reach == "menu"
            or menu.is_broken
            or not (answer := session.tab.fetch(Request("GET", url)))
            or answer.status >= 300
        ):
            return None
        seen = session.tab.open(url, may_be_empty=True)
        is_its_own = seen.loaded and seen.view.texts.visible - menu.home.view.texts.visible
        return seen.view.texts if is_its_own and not session.is_sent_to_login(seen) else None

    def _from_page(self, session: Session, menu: Menu) -> None:
        rules, view = self.visitor.rules, menu.home.view
        # A home page without landmarks is itself the menu.
        found = [] if view.has_menu or rules.walk.menu else [Found((), link) for link in view.links]
        revealed = {identity(link.url) for link in view.links if link.shown}
        if view.has_menu or not rules.walk.menu:
            explorer = Explorer(self.visitor, session, self.limits.menu_loads)
            choices = [Found((), link) for link in session.tab.menu_choices()] if self.reach != "menu" else []
            explorer.explore()
            explorer.found += choices
            if self.reach != "menu" and (lines := explorer.lines_to_pass()):
                self.visitor.recorder.problem(
                    f"The write guard blocked entries of the menu: if they only lead to pages, add {quoted(lines)} "
                    "to walk.reads; if not, add their labels to walk.skip_labels."
                )
            found, menu.skipped = found + explorer.found, explorer.skipped
            revealed |= explorer.revealed | {identity(one.control.url) for one in choices}
            for seen in explorer.visits:
                menu.leaks += self.visitor.canaries.in_answers(session.name, seen.received)
        kept: dict[object, Found] = {}
        translated = in_other_languages(view.url, (one.control.url for one in found)) if self.reach != "menu" else set()
        for one in found:
            url, is_login = one.control.url, session.signs.is_login_url(one.control.url)
            if url in translated:
                menu.skipped.append((url, PICKS_A_LANGUAGE, one.control.label))
            elif (
                reason := ""
                if one.steps
                else rules.why_not(one.control) or ("it is the login page" if is_login else "")
            ):
                menu.skipped.append((url, reason, ""))
                if rules.site.owns(url) and one.control.method in ("", "GET") and not is_login and reason != NO_NAME:
                    menu.harmful[identity(url)] = reason
            else:
                kept.setdefault(one.steps or identity(url), one)
        menu.harmful = {key: why for key, why in menu.harmful.items() if key not in {*kept, identity(session.home_url)}}
        linked = [one for one in kept.values() if not one.steps]
        menu.unrevealed = {identity(one.control.url) for one in linked if not one.control.shown} - revealed
        names = dict(zip(linked, section_names(one.control.url for one in linked), strict=True))
        for one in kept.values():
            url = one.control.url
            labels = "/".join(step.label + (f"~{step.nth + 1}" if step.nth else "") for step in one.steps)
            by_steps = as_name(f"{section_names([url])[0]}@{labels}".replace(" ", "-"))
            name = by_steps if one.steps else self.names().get(identity(url), names[one])
            menu.sections.append(Section(url, one.steps, name, one.control.label))


def _from_adapter(rules: Gate, entries: list[MenuEntry], menu: Menu) -> None:
    names = {entry.name for entry in entries}
    menu.orphans = [
        (as_name(entry.name), Fault("orphan", f"its parent '{entry.parent}' is not in the menu"))
        for entry in entries
        if entry.parent and entry.parent not in names
    ]
    for entry in (entry for entry in entries if entry.url):
        if reason := rules.why_not(Control(url := rules.site.url(entry.url))):
            menu.skipped.append((url, reason, entry.title))
        else:
            menu.sections.append(Section(url, name=as_name(entry.name), title=entry.title))


def _why_empty(session: Session, home: Observation, selector: str | None) -> str:
    where = f"No menu entry was found for '{session.name}' at {session.home_url}"
    if rules := blocked_calls(home, session.signs.site):
        return f"{where}, where the write guard blocked requests: if they only read, add {quoted(rules)} to walk.reads."
    if home.status >= 400:
        return f"{where}, which answers {home.status}: set app.home to the page with the menu."
    if identity(home.url) != identity(session.home_url):
        where += f", which led to {home.url}"
    return f"{where}: {f'check walk.menu, which is {selector!r}' if selector else 'set walk.menu or app.home'}."
