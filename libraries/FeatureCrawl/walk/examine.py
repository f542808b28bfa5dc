"""Looking at the application as one persona, for `featurecrawl doctor`."""

import json
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from FeatureCrawl.browser.link import BrowserGone
from FeatureCrawl.browser.reading import controls_from
from FeatureCrawl.checks.danger import logs_out, made_a_record
from FeatureCrawl.checks.health import check_health
from FeatureCrawl.discovery.menu import Section, menu_of
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.examination import Noise, SeenSection, Sightings
from FeatureCrawl.model.urls import address, identity
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.robot.selection import Selection
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.walk.page import OpenPage
from FeatureCrawl.walk.section import SectionWalk, WalkItem


@dataclass
class Examination:
    worker: Worker
    persona: str
    noise: list[Noise] = field(default_factory=list)

    def run(self, selection: Selection) -> Sightings:
        """What stops this persona is part of the result, so that the others are still examined."""
        worker, seen = self.worker, Sightings(persona=self.persona)
        try:
            session = worker.session(self.persona)
            if session.persona.logs_in and not worker.config.login.logout:
                seen.logout = _way_out(session)
            menu = menu_of(worker, self.persona)
            for url, reason, label in menu.skipped:
                worker.recorder.skipped(url, reason, label)
            wanted = [one for one in menu.sections if selection.wants(self.persona, one.name, one.url, one.title)]
            seen.entries = len(menu.sections)
            for section in wanted[: worker.options.max or None]:
                seen.sections.append(self._open(section))
            session.rest()
        except BrowserGone:
            raise
        except CrawlError as error:
            seen.stopped = str(error)
        seen.noise = self.noise
        return seen

    def _open(self, section: Section) -> SeenSection:
        recorder, walk = self.worker.recorder, SectionWalk(self.worker, WalkItem(self.persona, section))
        seen = SeenSection(name=section.name, title=recorder.text(section.title))
        walk.open_list()
        if walk.page:
            seen.mode, seen.faults = walk.page.page_id.mode, self._faults(walk.page)
            if made_a_record(section.url, walk.page.visit.url):
                seen.creates = recorder.url(address(section.url))
        if walk.open_record() and walk.page:
            seen.record = recorder.url(address(walk.page.visit.asked))
            seen.faults += self._faults(walk.page)
        walk.close()
        return seen

    def _faults(self, page: OpenPage) -> list[str]:
        worker = self.worker
        faults = check_health(page.tab.drain(), worker.config, worker.site, page.frame).faults
        for fault in faults:
            by_a_request = fault.check.partition(":")[0] in ("http", "api", "request_failed")
            if by_a_request and fault.url and identity(fault.url) != identity(page.visit.url) and page.usable:
                path = worker.recorder.url(urlsplit(fault.url).path)
                self.noise.append(Noise(check=fault.check, path=path, section=page.page_id.section))
        return [f"{fault.check}: {worker.recorder.text(fault.detail)}" for fault in faults]


def _way_out(session: Session) -> str:
    """A selector of the logout control on the home page, or "". One that shows is preferred."""
    for control in sorted(filter(logs_out, controls_from(session.tab.probe("exits"))), key=lambda one: not one.shown):
        path, label = (json.dumps(text, ensure_ascii=False) for text in (urlsplit(control.url).path, control.label))
        by_address = [f"a[href$={path}]"] if len(urlsplit(control.url).path) > 1 else []
        for selector in (*by_address, f"text={label}", f"role=button[name={label}]", f"role=link[name={label}]"):
            if session.tab.find(selector, hidden=not control.shown) is not None:
                return selector
    return ""
