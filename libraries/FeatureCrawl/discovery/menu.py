"""A persona's menu: from the adapter, or read from the home page. One worker reads it for all."""

from dataclasses import dataclass, field

from FeatureCrawl.adapters.base import MenuEntry
from FeatureCrawl.checks.health import blocked_calls
from FeatureCrawl.discovery.menu_items import Explorer, Found, Step
from FeatureCrawl.discovery.visitor import open_page, receive, why_not
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.model.observation import Control, Fault, Observation
from FeatureCrawl.model.urls import as_name, identity, section_names
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.sessions.session import Session


@dataclass(frozen=True)
class Section:
    """With `steps` it is reached by clicking from the home page. One `beyond` the menu opens no record."""

    name: str
    url: str
    title: str = ""
    steps: tuple[Step, ...] = ()
    beyond: bool = False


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

    @property
    def identities(self) -> set[str]:
        return {identity(section.url) for section in self.sections}


def menu_of(worker: Worker, persona: str) -> Menu:
    if persona not in worker.menus:
        worker.menus[persona] = menu = worker.shared.once(f"menu {persona}", lambda: _read(worker.session(persona)))
        worker.guard.destructive.update(menu.harmful)
    return worker.menus[persona]


def _read(session: Session) -> Menu:
    worker = session.worker
    home = session.home if session.tab.seen is session.home else open_page(session, session.home_url) or session.home
    menu = Menu(home, leaks=receive(session, home, home.exchanges + home.messages))
    menu.home_leaks = len(menu.leaks)
    menu.links = list(dict.fromkeys(link.url for link in home.view.links if link.menu))
    worker.recorder.stopped(home.stopped)
    entries = worker.adapter.menu(session.persona.username) if session.persona.username else None
    if entries is None:
        _from_page(session, menu)
    else:
        _from_adapter(worker, entries, menu)
    if not menu.sections and session.persona.logs_in:
        raise CrawlError(_why_empty(session, menu))
    return menu


def _from_adapter(worker: Worker, entries: list[MenuEntry], menu: Menu) -> None:
    names = {entry.name for entry in entries}
    menu.orphans = [
        (as_name(entry.name), Fault("orphan", f"its parent '{entry.parent}' is not in the menu"))
        for entry in entries
        if entry.parent and entry.parent not in names
    ]
    for entry in (entry for entry in entries if entry.url):
        if reason := why_not(worker, Control(url := worker.url(entry.url))):
            menu.skipped.append((url, reason, entry.title))
        else:
            menu.sections.append(Section(as_name(entry.name), url, entry.title))


def _from_page(session: Session, menu: Menu) -> None:
    worker, view = session.worker, menu.home.view
    found: list[Found] = []
    if not (view.has_menu or worker.config.walk.menu):
        # A home page without landmarks is itself the menu.
        found = [Found((), link) for link in view.links]
    if view.has_menu or not worker.config.walk.menu:
        explorer = Explorer(session)
        explorer.explore()
        found, menu.skipped = found + explorer.found, explorer.skipped
        for visit in explorer.visits:
            menu.leaks += worker.canaries.in_answers(session.name, visit.exchanges + visit.messages)
    kept: dict[object, Found] = {}
    for one in found:
        control = one.control
        if reason := "" if one.steps else why_not(worker, control) or _is_login(session, control):
            menu.skipped.append((control.url, reason, ""))
            if worker.site.owns(control.url) and control.method in ("", "GET") and not _is_login(session, control):
                menu.harmful[identity(control.url)] = reason
        else:
            kept.setdefault(one.steps or identity(control.url), one)
    menu.harmful = {
        key: reason for key, reason in menu.harmful.items() if key not in kept and key != identity(session.home_url)
    }
    linked = [one for one in kept.values() if not one.steps]
    names = dict(zip(linked, section_names(one.control.url for one in linked), strict=True))
    for one in kept.values():
        url, label = one.control.url, one.control.label
        labels = "/".join(step.label + (f"~{step.nth + 1}" if step.nth else "") for step in one.steps)
        by_steps = as_name(f"{section_names([url])[0]}@{labels}".replace(" ", "-"))
        name = by_steps if one.steps else worker.grants.names.get(identity(url), names[one])
        menu.sections.append(Section(name, url, label, one.steps))


def _is_login(session: Session, control: Control) -> str:
    return "it is the login page" if session.is_login_url(control.url) else ""


def _why_empty(session: Session, menu: Menu) -> str:
    where = f"No menu entry was found for '{session.name}' at {session.home_url}"
    if rules := blocked_calls(menu.home, session.worker.site):
        return f"{where}, where the write guard blocked requests: if they only read, add {quoted(rules)} to walk.reads."
    if menu.home.status >= 400:
        return f"{where}, which answers {menu.home.status}: set app.home to the page with the menu."
    if identity(menu.home.url) != identity(session.home_url):
        where += f", which led to {menu.home.url}"
    selector = session.worker.config.walk.menu
    return f"{where}: {f'check walk.menu, which is {selector!r}' if selector else 'set walk.menu or app.home'}."
