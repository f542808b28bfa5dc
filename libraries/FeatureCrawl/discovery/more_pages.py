"""The pages beyond a menu: `walk.also`, and links up to `walk.depth` away. Found before the walk, in one order."""

from collections import Counter

import lxml.etree

from FeatureCrawl.checks.records import kind_of, record_links
from FeatureCrawl.discovery.menu import Section, menu_of
from FeatureCrawl.discovery.visitor import safe_links, sight_of
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Request
from FeatureCrawl.model.urls import address, family, has_id, identity, section_names
from FeatureCrawl.robot.parts import Worker

MOST_SITEMAPS = 50
# A few links like /docs/install and /docs/usage are pages of their own. More are records of one route.
MOST_NAMED_PAGES = 10


def sections_of(worker: Worker, persona: str) -> list[Section]:
    """All that the walk opens for a persona."""
    menu, walk = menu_of(worker, persona), worker.config.walk
    if not (walk.depth or walk.also):
        return menu.sections
    return menu.sections + worker.shared.once(f"beyond {persona}", _Search(worker, persona).run)


class _Search:
    def __init__(self, worker: Worker, persona: str) -> None:
        self._worker, self._persona = worker, persona
        self._menu = menu_of(worker, persona)
        self._seen = self._menu.identities
        self._taken = Counter(family(section.url) for section in self._menu.sections)
        self._cut: set[str] = set()
        self._found: list[Section] = []

    def run(self) -> list[Section]:
        level = [section for section in self._menu.sections if not section.steps] + self._also()
        for _ in range(self._worker.config.walk.depth):
            level = [found for section in level for found in self._linked_from(section)]
        return self._found

    def _also(self) -> list[Section]:
        worker = self._worker
        named = [worker.url(path) for path in worker.config.walk.also]
        pages = [url for url in named if not url.endswith(".xml") and identity(url) not in self._seen]
        pages = [link.url for link in safe_links(worker, map(Control, pages), listed=True) if self._is_theirs(link.url)]
        self._seen |= set(map(identity, pages))
        self._taken.update(map(family, pages))
        self._found += (found := [Section(name, url) for name, url in zip(section_names(pages), pages, strict=True)])
        mapped = [url for sitemap in named if sitemap.endswith(".xml") for url in self._sitemap(sitemap)]
        for link in safe_links(worker, map(Control, mapped), listed=True):
            if self._has_room(link.url, family(link.url)) and self._is_theirs(link.url):
                found.append(self._add(link, family(link.url)))
        return found

    def _is_theirs(self, url: str) -> bool:
        """An added address that only others are served is left to the oracle. One that nobody is served is a fault."""
        if self._serves(self._persona, url):
            return True
        if not any(self._serves(other, url) for other in self._worker.personas if other != self._persona):
            return True
        self._worker.recorder.skipped(url, f"it is not served to '{self._persona}'")
        return False

    def _serves(self, persona: str, url: str) -> bool:
        if not (sight := sight_of(self._worker, persona, url)):
            return False
        visit, session = sight.visit, self._worker.session(persona)
        sent_home = identity(visit.url) == identity(session.home_url) != identity(url)
        refused = any(answer.status in (401, 403, 404) for answer in visit.exchanges if answer.top or answer.is_api)
        return not (refused or sent_home or visit.view.refusal or session.shows_login(visit))

    def _linked_from(self, section: Section) -> list[Section]:
        worker = self._worker
        worker.check_limits(pages=len(self._found))
        if not (sight := sight_of(worker, self._persona, section.url)) or not sight.visit.loaded:
            return []
        view, session = sight.visit.view, worker.session(self._persona)
        links = [link for link in safe_links(worker, view.links, listed=True) if not session.is_login_url(link.url)]
        records = record_links(links, view, self._menu.identities, bool(worker.config.walk.records))
        if len(records) <= MOST_NAMED_PAGES and not any(
            link.table or link.chosen or has_id(link.url) for link in records
        ):
            records = []
        found = []
        for link in links:
            kind = kind_of(link.url) if link in records else family(link.url)
            if self._has_room(link.url, kind):
                # A section's records are opened as its edit page. Their links are followed all the same.
                found.append(self._add(link, kind, walked=section.beyond or link not in records))
        return found

    def _has_room(self, url: str, kind: str) -> bool:
        if identity(url) in self._seen:
            return False
        self._seen.add(identity(url))
        if self._taken[kind] < self._worker.config.walk.records_per_route:
            return True
        if kind not in self._cut:
            self._cut.add(kind)
            self._worker.recorder.skipped(
                url, f"this and further addresses of {kind} are cut by walk.records_per_route"
            )
        return False

    def _add(self, link: Control, kind: str, walked: bool = True) -> Section:
        self._taken[kind] += 1
        section = Section(kind, link.url, link.label, beyond=True)
        if walked:
            self._found.append(section)
        return section

    def _sitemap(self, url: str) -> list[str]:
        """The addresses in a sitemap or a sitemap index."""
        tab, waiting = self._worker.session(self._persona).tab, [url]
        pages: list[str] = []
        for _ in range(MOST_SITEMAPS):
            if not waiting:
                return pages
            answer = tab.fetch(Request("GET", current := waiting.pop(0)))
            try:
                root = lxml.etree.fromstring(
                    answer.body if answer else b"", lxml.etree.XMLParser(resolve_entities=False)
                )
            except lxml.etree.XMLSyntaxError:
                root = None
            if root is None or not root.tag.endswith(("urlset", "sitemapindex")):
                raise CrawlError(
                    f"{address(current)} is not a sitemap that '{self._persona}' can read: mend walk.also."
                )
            places = [self._worker.url((place.text or "").strip()) for place in root.iterfind("*/{*}loc")]
            if root.tag.endswith("urlset"):
                pages += places
            else:
                waiting += filter(self._worker.site.owns, places)
        raise CrawlError(f"{address(url)} leads to over {MOST_SITEMAPS} sitemaps: name the ones to walk in walk.also.")
