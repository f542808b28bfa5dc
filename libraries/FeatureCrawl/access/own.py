"""What a persona's own pages show and link to. It is looked at only when a probe seems to be served."""

from dataclasses import dataclass, field

from FeatureCrawl.access.lists import Lists
from FeatureCrawl.checks.guard_rules import GuardRules
from FeatureCrawl.checks.records import kind_of
from FeatureCrawl.checks.served import texts_of
from FeatureCrawl.discovery.lists import linked_records
from FeatureCrawl.discovery.more_pages import Sections
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.urls import identity
from FeatureCrawl.store.shared import SharedValues


@dataclass
class Own:
    """`unread` holds the lists with more pages than were read, by the route of their records."""

    unread: dict[str, list[str]] = field(default_factory=dict)
    concealed: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    drawn: set[str] = field(default_factory=set)
    received: set[str] = field(default_factory=set)

    def add(self, rules: GuardRules, seen: Observation) -> None:
        self.links |= {
            identity(link.url)
            for link in rules.safe(seen.view.links)
            if link.shown or (link.menu and identity(link.url) not in self.concealed)
        }
        self.drawn |= seen.view.texts.visible
        self.received.update(*(texts_of(answer).visible for answer in seen.api_calls))


@dataclass(frozen=True)
class OwnPages:
    """`login_url` is that setting, if it is given."""

    visitor: Visitor
    sections: Sections
    lists: Lists
    shared: SharedValues[Own]
    login_url: str | None

    def of(self, persona: str) -> Own:
        return self.shared.once(lambda: self._gather(persona), persona)

    def _gather(self, persona: str) -> Own:
        own, visitor, rules, signs = Own(), self.visitor, self.visitor.rules, self.visitor.logins.signs
        if persona not in visitor.logins.accounts.personas:
            # A visitor's own page is the login page. The home page may be open by mistake, so its links excuse nothing.
            page = visitor.page(persona, rules.site.url(self.login_url or signs.home_url))
            if page and (self.login_url or signs.shows_login(page.seen)):
                own.add(rules, page.seen)
            return own
        menu = self.sections.menus.of(persona)
        own.concealed = menu.unrevealed
        own.add(rules, menu.home)
        own.links |= menu.identities
        for section in self.sections.of(persona):
            if page := visitor.page(persona, section.url):
                own.add(rules, page.seen)
                if not (listed := self.lists.read(persona, section.url)).by_click:
                    own.links |= listed.records.keys()
                    for kind in () if listed.whole else set(map(kind_of, listed.records.values())):
                        own.unread.setdefault(kind, []).append(section.url)
                for record in linked_records(rules, page.seen.view, menu.identities)[:1]:
                    if opened := visitor.page(persona, record.url):
                        own.add(rules, opened.seen)
        return own
