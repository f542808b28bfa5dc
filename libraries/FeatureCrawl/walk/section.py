"""The walk: planning it, and opening each section's list and records."""

import time
from collections import Counter
from dataclasses import dataclass, replace

from FeatureCrawl.checks import health
from FeatureCrawl.discovery.lists import click_row, clickable_rows, linked_records
from FeatureCrawl.discovery.menu import Section, menu_of
from FeatureCrawl.discovery.menu_items import take
from FeatureCrawl.discovery.more_pages import sections_of
from FeatureCrawl.discovery.visitor import keep_sight, open_page
from FeatureCrawl.model.entries import Fact, PageId, Reach
from FeatureCrawl.model.errors import quoted
from FeatureCrawl.model.observation import Control, Observation
from FeatureCrawl.model.urls import address, identity, section_names
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.robot.selection import Selection
from FeatureCrawl.walk.page import OpenPage


@dataclass(frozen=True)
class WalkItem:
    persona: str
    section: Section


def plan_walk(worker: Worker, selection: Selection) -> dict[str, WalkItem]:
    """Each persona's sections, by the name of their test."""
    plan: dict[str, WalkItem] = {}
    if not worker.shared.first("planning the walk"):
        worker.driver.warm_up()  # while another worker reads the menus
    for persona in filter(selection.wants_persona, worker.personas):
        wanted = [one for one in sections_of(worker, persona) if selection.wants(persona, one.name, one.url, one.title)]
        repeats: Counter[str] = Counter()
        for section in wanted[: worker.options.max or None]:
            repeats[name := f"{persona}: {section.name}"] += 1
            plan[name if repeats[name] == 1 else f"{name} ({repeats[name]})"] = WalkItem(persona, section)
        if worker.shared.first(f"menu checked {persona}"):
            _check_menu(worker, persona, selection)
    worker.check_limits(pages=len(plan))
    walk = worker.config.walk
    sample = "the first record" if walk.records_per_route == 1 else f"the first {walk.records_per_route} records"
    worker.record.add(
        Fact("sampling", f"Of each list, {sample} was opened. Links were followed to a depth of {walk.depth}.")
    )
    return plan


def _check_menu(worker: Worker, persona: str, selection: Selection) -> None:
    menu, recorder = menu_of(worker, persona), worker.recorder
    for url, reason, label in menu.skipped:
        recorder.skipped(url, reason, label)
    home_url = worker.url(worker.config.app.home)
    home = PageId(persona, section_names([home_url])[0], "menu")
    if menu.orphans is None:
        recorder.unchecked("only an adapter knows an entry's parent", check="orphan", setting="app.adapter")
    else:
        recorder.checked(home, ["orphan"])
    for section, fault in menu.orphans or ():
        if selection.wants(persona, section):
            recorder.faults(PageId(persona, section, "menu"), [fault], home_url)
    if not selection.wants(persona, home.section, home_url):
        return
    # A home page that is also a section is checked as that. Here remains what only the menu's own clicks showed.
    leaks = menu.leaks
    if {identity(home_url), identity(menu.home.url)} & {identity(one.url) for one in menu.sections if not one.steps}:
        leaks = leaks[menu.home_leaks :]
    else:
        found = health.check_health(menu.home, worker.config, worker.site)
        unexplained = [fault for fault in found.faults if fault.check != "blank"]
        recorder.faults(home, unexplained if worker.persona(persona).logs_in else [], home_url)
        recorder.noise(home, found.noise)
    recorder.faults(home, leaks, home_url)


def _how_to_let_pass(visit: Observation, worker: Worker) -> str:
    if rules := health.blocked_calls(visit, worker.site):
        return f"if these only read, add {quoted(rules)} to walk.reads"
    url = health.forbidden_calls(visit)[0].request.url
    call, page = (quoted([worker.recorder.url(address(one))]) for one in (url, visit.asked))
    if (reason := worker.guard.forbids(url)) and "walk.skip" not in reason:
        return f"if it only reads, add {call} to walk.safe"
    return f"{page} needs {call}, which is never sent, so add that page to walk.skip"


class SectionWalk:
    """One persona in one section. `page` is the page to check, or None where there is none."""

    def __init__(self, worker: Worker, item: WalkItem) -> None:
        worker.check_limits()
        self._worker, self._section = worker, item.section
        self._menu = menu_of(worker, item.persona)
        self._session = worker.session(item.persona)
        self._links: list[Control] = []
        self._rows: list[Control] = []
        self._opened = 0
        self.page: OpenPage | None = None

    def open_list(self) -> None:
        worker, section, started = self._worker, self._section, time.monotonic()
        if not (visit := self._load_list()):
            return
        if visit.loaded and not section.beyond:
            self._links = linked_records(worker, visit.view, self._menu.identities, listed=True)
            self._rows = [] if self._links else clickable_rows(worker, visit.view)
        lists = self._links or self._rows or visit.view.has_table or not visit.loaded
        self._arrive(visit, "list" if lists and not section.beyond else "area", started)

    def open_record(self) -> bool:
        """Open the next record, if there is one and `walk.records_per_route` allows it."""
        number, started = self._opened, time.monotonic()
        if self.page is None or number >= min(
            self._worker.config.walk.records_per_route, len(self._links or self._rows)
        ):
            return False
        self._opened += 1
        self._worker.check_limits()
        if self._links:
            self.close()
            visit = open_page(self._session, self._links[number].url, self._place("edit"))
        else:
            visit = self._click(number)
            if visit and self._session.is_shut_out(visit):
                with self._session.account_lock():
                    self._session.renew()
                visit = self._click(number, afresh=True)
        if visit:
            self._arrive(visit, "edit", started)
        return bool(visit) and self.page is not None and self.page.page_id.mode == "edit"

    def close(self) -> None:
        page, self.page = self.page, None
        if page:
            page.close()

    def _click(self, number: int, afresh: bool = False) -> Observation | None:
        rows, tab = self._rows, self._session.tab
        if self.page:
            self.page.close()
        if (
            afresh
            or number
            or not self.page
            or tab.seen is not self.page.visit
            or not tab.probe("point", rows[0].handle)
        ):
            rows = clickable_rows(self._worker, visit.view) if (visit := self._load_list()) else []
        if opened := click_row(self._session, rows[number]) if number < len(rows) else None:
            self.page = None
        return opened

    def _load_list(self) -> Observation | None:
        section, tab = self._section, self._session.tab
        visit = open_page(self._session, section.url)
        if visit and section.steps:
            *path, last = section.steps
            reached = all(take(self._session, step) for step in path)
            visit = tab.observe_anew()
            if not (reached and take(self._session, last)):
                visit.failure = f"its menu item '{last.label}' is gone"
            else:
                tab.settle(scroll=True, may_be_empty=False)
        return visit

    def _place(self, mode: str) -> PageId:
        return PageId(self._session.name, self._section.name, mode)

    def _arrive(self, visit: Observation, mode: str, started: float) -> None:
        """Count the page, unless it is no page: a download, a forbidden redirect, a login form, or one left undrawn."""
        worker, session, recorder, place = self._worker, self._session, self._worker.recorder, self._place(mode)
        page = OpenPage(worker, session.tab, place, session)
        leaks = page.search()
        if not self._section.steps and (mode != "edit" or self._links):
            keep_sight(session, visit.asked, visit, leaks)
        refused = next((stop for stop in visit.stopped if stop.type == "Document" and not stop.rule), None)
        if visit.is_download:
            recorder.skipped(visit.asked, "it is a download")
        elif refused and not visit.loaded:
            recorder.skipped(
                visit.asked, f"it redirects to {refused.request.url.partition('?')[0]}, and {refused.reason}"
            )
        elif health.left_undrawn(visit, worker.site, page.frame):
            recorder.skipped(visit.asked, "the write guard left it undrawn")
            recorder.problem(f"The write guard left pages undrawn: {_how_to_let_pass(visit, worker)}.")
        else:
            self.page = page
            if not (session.persona.logs_in and session.shows_login(visit)):
                recorder.page(place, visit.asked, self._section.title or visit.view.title, time.monotonic() - started)
            if session.last_page:
                session.last_page = (session.last_page[0], place)
            self._note_reach(visit, mode)
            return
        recorder.unchecked("the page was not walked", place.persona, place.section, "edit" if mode == "edit" else "")

    def _note_reach(self, visit: Observation, mode: str) -> None:
        worker, persona, name = self._worker, self._session.name, self._section.name
        if not visit.loaded or visit.view.refusal:
            return
        level = worker.grants.levels(persona).get(name)
        reach = Reach(persona, "section", name, read_only=level == 1)
        if mode == "edit":
            reach = replace(reach, read_only=level == 1 or (level is None and not visit.view.editable))
            worker.record.add(replace(reach, kind="record", target=worker.recorder.url(address(visit.asked))))
        worker.record.add(reach, replace=True)
