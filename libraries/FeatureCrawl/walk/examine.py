"""Looking at the application as one persona, for `featurecrawl doctor`."""

import json
from collections.abc import Iterable
from urllib.parse import urlsplit

from FeatureCrawl.browser.link import BrowserGone
from FeatureCrawl.checks.builtin.answers import FAILED_REQUESTS
from FeatureCrawl.checks.danger import logs_out, made_a_record
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.checks.parties import unlisted_api
from FeatureCrawl.checks.refusal_signal import refusal_selector
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.limits import check_limits
from FeatureCrawl.discovery.menu import Menus
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.examination import Examined, Noise, SeenSection
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.model.urls import address, identity
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.walk.page import OpenPage
from FeatureCrawl.walk.section import SectionWalk

_TRIES = 3


def examine(persona: str, menus: Menus, checks: PageChecks, selection: Selection) -> Examined:
    """What stops this persona is part of the result, so that the others are still examined."""
    visitor, found = menus.visitor, Examined(persona)
    try:
        session = visitor.session(persona)
        if session.persona.logs_in and not checks.config.login.logout:
            found.logout = _way_out(session)
        menu = menus.of(persona)
        for url, reason, label in menu.skipped:
            visitor.recorder.skipped(url, reason, label)
        found.entries = len(menu.sections)
        found.links = [visitor.recorder.url(address(one.url)) for one in menu.sections if not one.steps]
        for section in selection.first(
            [one for one in menu.sections if selection.wants(persona, one.name, one.url, one.title)]
        ):
            check_limits(checks.config.limits, visitor.recorder.record)
            walk = SectionWalk(visitor, checks, persona, section, menu.identities, None)
            found.sections.append(_open(walk, section, visitor.recorder, found.noise))
            tokens, gate = session.credentials.tokens(), visitor.rules
            found.api = found.api or unlisted_api(session.tab.seen, gate.site, tokens, gate.login_origins)
        visitor.logins.rest(session)
    except BrowserGone:
        raise
    except CrawlError as error:
        found.stopped = redact(str(error))
    return found


def find_refusal(persona: str, others: Iterable[str], menus: Menus) -> str:
    """Try a few pages that only others are offered. Gives a selector if they are refused with a server error."""
    visitor, mine = menus.visitor, menus.of(persona)
    theirs = [(other, one.url) for other in others for one in menus.of(other).sections if not one.steps]
    for owner, url in [(other, url) for other, url in theirs if identity(url) not in mine.identities][:_TRIES]:
        tried = visitor.page(persona, url)
        if tried and tried.document and tried.status >= 500 and not tried.view.refusal:
            control = visitor.page(owner, url)
            if control and control.loaded:
                served = [seen.document.text for seen in (control, mine.home) if seen.document]
                if selector := refusal_selector(tried.document.text, served):
                    return selector
    return ""


def _open(walk: SectionWalk, section: Section, recorder: Recorder, noise: list[Noise]) -> SeenSection:
    found = SeenSection(section.name, recorder.text(section.title))
    walk.open_list()
    if walk.page:
        found.mode, found.faults = walk.page.page_id.mode, _faults(walk.page, noise)
        if made_a_record(section.url, walk.page.seen.url):
            found.creates = recorder.url(address(section.url))
    if walk.open_record() and walk.page:
        found.record = recorder.url(address(walk.page.seen.asked))
        found.faults += _faults(walk.page, noise)
    walk.close()
    return found


def _faults(page: OpenPage, noise: list[Noise]) -> list[str]:
    faults = [one for one in page.checks.health(page.tab.drain(), page.page_id.persona, page.frame) if not one.excuse]
    for fault in faults:
        by_a_request = fault.check.partition(":")[0] in FAILED_REQUESTS
        if by_a_request and fault.url and identity(fault.url) != identity(page.seen.url) and page.usable:
            noise.append(Noise(fault.check, page.recorder.url(urlsplit(fault.url).path), page.page_id.section))
    return [f"{fault.check}: {page.recorder.text(fault.detail)}" for fault in faults]


def _way_out(session: Session) -> str:
    """A selector of the logout control on the home page, or "". One that shows is preferred."""
    for control in filter(logs_out, session.tab.exits()):
        path, label = (json.dumps(text, ensure_ascii=False) for text in (urlsplit(control.url).path, control.label))
        by_address = [f"a[href$={path}]"] if len(urlsplit(control.url).path) > 1 else []
        for selector in (*by_address, f"text={label}", f"role=button[name={label}]", f"role=link[name={label}]"):
            if session.tab.find(selector, hidden=not control.shown) is not None:
                return selector
    return ""
