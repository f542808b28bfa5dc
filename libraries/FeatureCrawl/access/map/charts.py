"""Gathering each persona's chart: from the walk's surveys, and for a visitor from the public pages."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.map.addresses import key_of
from FeatureCrawl.access.map.chart import Chart, Offer
from FeatureCrawl.access.map.reading import links_in
from FeatureCrawl.access.map.sender import Sender
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.surveys import Surveys, Watch
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.survey import Survey
from FeatureCrawl.model.urls import family, identity

PAGES_OF_A_ROUTE = 3


@dataclass
class Charts:
    """`entries` are the addresses at which a visitor may begin."""

    surveys: Surveys
    sender: Sender
    selection: Selection
    entries: list[str]
    _known: dict[tuple[str, str], Chart] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._menus = self.surveys.sections.menus
        self._visitor = self._menus.visitor

    def of(self, persona: str, subject: str) -> Chart:
        """In a narrowed run it holds only the sections that are wanted for the `subject`, and what they lead to."""
        key = persona, subject if self.selection.names_sections else ""
        if key not in self._known:
            self._known[key] = chart = Chart(persona)
            menu = self._menus.of(persona)
            for survey, section in self._surveys(persona, subject):
                self.add(chart, survey, section)
            chart.add_page(menu.home, self._visitor.rules, "")
            for url in (*menu.links, *(section.url for section in menu.sections)):
                chart.offers.setdefault(key_of(Request("GET", url)), Offer(Request("GET", url), persona, on_menu=True))
            for hidden in [key for key, one in chart.offers.items() if identity(one.request.url) in menu.unrevealed]:
                del chart.offers[hidden]
        return self._known[key]

    def in_full(self, persona: str) -> Chart:
        """With what `--since` left out. It costs the persona's whole walk."""
        if (key := (persona, "in full")) not in self._known:
            self._known[key] = Charts(self.surveys.in_full(), self.sender, self.selection, self.entries).of(
                persona, persona
            )
        return self._known[key]

    def of_page(self, persona: str, url: str, section: str, press: bool) -> Chart:
        """What one more page offers, with `press` also behind its controls."""
        chart = Chart(persona)
        has_a_menu = persona in self._visitor.logins.accounts.personas
        if press and (has_a_menu or self._is_open(url)):
            frame = self._menus.of(persona).frame if has_a_menu else frozenset()
            place = Section(url, name=section, in_menu=False, linked=True, frame=frame)
            self.add(chart, self.surveys.in_full().survey(persona, place), section)
        elif (page := self._visitor.page(persona, url)) and page.seen.loaded:
            chart.add_page(page.seen, self._visitor.rules, section)
        return chart

    def on_the_way(self, persona: str, offer: Offer) -> Chart:
        """What the persona gets by pressing what the offer's owner pressed. No limit cuts that short."""
        if (key := (persona, f"{offer.page} {offer.way}")) not in self._known:
            self._known[key] = chart = Chart(persona)
            if persona in self._visitor.logins.accounts.personas or self._is_open(offer.page):
                place = Section(offer.page, name=offer.section, in_menu=False, linked=True)
                self.add(chart, self.surveys.in_full().make(persona, place, Watch(), offer.way), offer.section)
        return self._known[key]

    def add(self, chart: Chart, survey: Survey, section: str) -> None:
        for state in survey.states:
            chart.add_state(state, self._visitor.rules, section, survey.section.in_menu)
        for url in dict.fromkeys(survey.opened):
            if (page := self._visitor.pages.get(chart.persona, identity(url))) and page.seen.loaded:
                chart.add_page(page.seen, self._visitor.rules, section)

    def public(self) -> Chart:
        """What a visitor reaches by links from the entries."""
        if (key := (ANONYMOUS, "public")) not in self._known:
            self._known[key] = chart = Chart(ANONYMOUS)
            rules, taken = self._visitor.rules, Counter[str]()
            level = [Offer(Request("GET", url), ANONYMOUS) for url in self.entries]
            while level:
                known = set(chart.offers)
                for offer, answer in zip(level, self.sender.send(ANONYMOUS, level), strict=True):
                    if answer and answer.status < 300:
                        chart.add_answer(here := replace(offer, page=answer.request.url, answer=answer))
                        chart.add_links(links_in(answer), rules, here)
                        chart.offers.setdefault(key_of(answer.request), replace(here, request=answer.request))
                level = []
                for offer in (one for key, one in chart.offers.items() if key not in known and not one.answer):
                    if (
                        taken[kind := family(offer.request.url)] < PAGES_OF_A_ROUTE
                        and taken.total() < self.surveys.limits.routes
                    ):
                        taken[kind] += 1
                        level.append(offer)
        return self._known[key]

    def _is_open(self, url: str) -> bool:
        page = self._visitor.page(ANONYMOUS, url)
        return page is not None and not self._visitor.logins.signs.shows_login(page.seen)

    def _surveys(self, persona: str, subject: str) -> Iterator[tuple[Survey, str]]:
        """Each survey, with the name of the menu's section that led to it."""

        def wanted(section: Section) -> bool:
            return self.selection.wants(subject, section.name, section.url, section.title)

        origins: dict[str, str] = {}
        for sections in self.surveys.rounds(persona, begin_with=wanted):
            for section, survey in zip(sections, self.surveys.each(persona, sections), strict=True):
                origin = origins.get(identity(section.url), section.name) if section.linked else section.name
                yield survey, origin
                for state in survey.states:
                    for link in state.links:
                        origins.setdefault(identity(link.url), origin)
