"""A persona's sections: the menu, `walk.also`, and links up to `walk.depth` away. Found in one order."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import lxml.etree

from FeatureCrawl.checks.records import kind_of, record_links
from FeatureCrawl.discovery.menu import Menu, Menus
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Request
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.urls import address, family, has_id, identity, section_names
from FeatureCrawl.store.shared import SharedValues

MOST_SITEMAPS = 50
# A few links like /docs/install and /docs/usage are pages of their own. More are records of one route.
MOST_NAMED_PAGES = 10


@dataclass(frozen=True)
class Sections:
    menus: Menus
    shared: SharedValues[list[Section]]
    check_limits: Callable[[int], None]

    def of(self, persona: str) -> list[Section]:
        """All that the walk opens for a persona."""
        menu, visitor = self.menus.of(persona), self.menus.visitor
        if not (visitor.rules.walk.depth or visitor.rules.walk.also):
            return menu.sections
        return menu.sections + self.shared.once(_Search(visitor, persona, menu, self.check_limits).run, persona)


class _Search:
    def __init__(self, visitor: Visitor, persona: str, menu: Menu, check_limits: Callable[[int], None]) -> None:
        self._visitor, self._persona, self._menu, self._check_limits = visitor, persona, menu, check_limits
        self._walk, self._site, self._signs = visitor.rules.walk, visitor.rules.site, visitor.logins.signs
        self._seen = self._menu.identities
        self._taken = Counter(family(section.url) for section in self._menu.sections)
        self._cut: set[str] = set()
        self._found: list[Section] = []

    def run(self) -> list[Section]:
        level = [section for section in self._menu.sections if not section.steps] + self._also()
        for _ in range(self._walk.depth):
            level = [found for section in level for found in self._linked_from(section)]
        return self._found

    def _also(self) -> list[Section]:
        named = [self._site.url(path) for path in self._walk.also]
        pages = [url for url in named if not url.endswith(".xml") and identity(url) not in self._seen]
        pages = [link.url for link in self._visitor.safe_links(map(Control, pages)) if self._is_theirs(link.url)]
        self._seen |= set(map(identity, pages))
        self._taken.update(map(family, pages))
        self._found += (
            found := [Section(url, name=name) for name, url in zip(section_names(pages), pages, strict=True)]
        )
        mapped = [url for sitemap in named if sitemap.endswith(".xml") for url in self._sitemap(sitemap)]
        for link in self._visitor.safe_links(map(Control, mapped)):
            if self._has_room(link.url, family(link.url)) and self._is_theirs(link.url):
                found.append(self._add(link, family(link.url)))
        return found

    def _is_theirs(self, url: str) -> bool:
        """An added address that only others are served is left to the oracle. One that nobody is served is a fault."""
        if self._serves(self._persona, url):
            return True
        if not any(
            self._serves(other, url) for other in self._visitor.logins.accounts.personas if other != self._persona
        ):
            return True
        self._visitor.recorder.skipped(url, f"it is not served to '{self._persona}'")
        return False

    def _serves(self, persona: str, url: str) -> bool:
        if not (seen := self._visitor.page(persona, url)):
            return False
        sent_home = identity(seen.url) == identity(self._signs.home_url) != identity(url)
        refused = any(answer.status in (401, 403, 404) for answer in seen.exchanges if answer.top or answer.is_api)
        return not (refused or sent_home or seen.view.refusal or self._signs.shows_login(seen))

    def _linked_from(self, section: Section) -> list[Section]:
        self._check_limits(len(self._found))
        if not (seen := self._visitor.page(self._persona, section.url)) or not seen.loaded:
            return []
        links = [one for one in self._visitor.safe_links(seen.view.links) if not self._signs.is_login_url(one.url)]
        records = record_links(links, seen.view, self._menu.identities, bool(self._walk.records))
        if len(records) <= MOST_NAMED_PAGES and not any(
            link.table or link.chosen or has_id(link.url) for link in records
        ):
            records = []
        found = []
        for link in links:
            kind = kind_of(link.url) if link in records else family(link.url)
            if self._has_room(link.url, kind):
                # A section's records are opened as its edit page. Their links are followed all the same.
                found.append(self._add(link, kind, walked=not section.in_menu or link not in records))
        return found

    def _has_room(self, url: str, kind: str) -> bool:
        if identity(url) in self._seen:
            return False
        self._seen.add(identity(url))
        if self._taken[kind] < self._walk.records_per_route:
            return True
        if kind not in self._cut:
            self._cut.add(kind)
            self._visitor.recorder.skipped(
                url, f"this and further addresses of {kind} are cut by walk.records_per_route"
            )
        return False

    def _add(self, link: Control, kind: str, walked: bool = True) -> Section:
        self._taken[kind] += 1
        section = Section(link.url, name=kind, title=link.label, in_menu=False)
        if walked:
            self._found.append(section)
        return section

    def _sitemap(self, url: str) -> list[str]:
        """The addresses in a sitemap or a sitemap index."""
        tab, waiting = self._visitor.session(self._persona).tab, [url]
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
            places = [self._site.url((place.text or "").strip()) for place in root.iterfind("*/{*}loc")]
            if root.tag.endswith("urlset"):
                pages += places
            else:
                waiting += filter(self._site.owns, places)
        raise CrawlError(f"{address(url)} leads to over {MOST_SITEMAPS} sitemaps: name the ones to walk in walk.also.")
