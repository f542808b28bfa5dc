"""What a persona's own pages show and link to. It is looked at only when a probe seems to be served."""

from dataclasses import dataclass, field

from FeatureCrawl.access.lists import MOST_PAGES, listing
from FeatureCrawl.checks.records import kind_of
from FeatureCrawl.checks.served import texts_of
from FeatureCrawl.discovery.lists import linked_records
from FeatureCrawl.discovery.menu import menu_of
from FeatureCrawl.discovery.more_pages import sections_of
from FeatureCrawl.discovery.visitor import safe_links, sight_of
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.urls import identity
from FeatureCrawl.robot.parts import Worker


@dataclass
class OwnPages:
    """`unread` holds the record routes of lists with more pages than were read."""

    unread: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    drawn: set[str] = field(default_factory=set)
    received: set[str] = field(default_factory=set)

    def add(self, worker: Worker, visit: Observation) -> None:
        self.links |= {identity(link.url) for link in safe_links(worker, visit.view.links) if link.shown or link.menu}
        self.drawn |= visit.view.texts.visible
        for answer in visit.api_calls:
            self.received |= texts_of(answer).visible


def own_pages(worker: Worker, persona: str) -> OwnPages:
    return worker.shared.once(f"own pages {persona}", lambda: _gather(worker, persona))


def _gather(worker: Worker, persona: str) -> OwnPages:
    own = OwnPages()
    if persona not in worker.personas:
        # A visitor's own page is the login page. The home page may be open by mistake, so its links excuse nothing.
        login = worker.config.login.url or worker.config.app.home
        sight = sight_of(worker, persona, worker.url(login))
        if sight and (worker.config.login.url or worker.session(persona).shows_login(sight.visit)):
            own.add(worker, sight.visit)
        return own
    menu = menu_of(worker, persona)
    own.add(worker, menu.home)
    for section in sections_of(worker, persona):
        if sight := sight_of(worker, persona, section.url):
            own.add(worker, sight.visit)
            if not (listed := listing(worker, persona, section.url, MOST_PAGES)).by_click:
                own.links |= listed.records.keys()
                own.unread |= set() if listed.whole else set(map(kind_of, listed.records.values()))
            for record in linked_records(worker, sight.visit.view, menu.identities)[:1]:
                if opened := sight_of(worker, persona, record.url):
                    own.add(worker, opened.visit)
    return own
