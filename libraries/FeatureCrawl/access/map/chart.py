"""What one persona was offered: each read that their pages linked to or made, and the texts that they received."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.map.addresses import key_of
from FeatureCrawl.access.map.reading import links_in
from FeatureCrawl.checks.guard_rules import GuardRules
from FeatureCrawl.checks.served import shown_part, texts_of
from FeatureCrawl.checks.wording import neutral
from FeatureCrawl.model.observation import Control, Exchange, Observation, Request, Texts
from FeatureCrawl.model.survey import Pressable, State
from FeatureCrawl.model.urls import has_id, is_catalogue


@dataclass(frozen=True)
class Offer:
    """A read that `owner` was offered on `page`, which the menu's `section` leads to.

    A call has its `answer`, and the values of it that were `drawn`. `row`: it is a link in a row of a list.
    `on_menu`: the page is one of the menu, or its first record, with nothing pressed. `way` names what was pressed.
    """

    request: Request
    owner: str
    page: str = ""
    section: str = ""
    label: str = ""
    row: bool = False
    pressed: bool = False
    on_menu: bool = False
    answer: Exchange | None = field(default=None, repr=False, compare=False)
    drawn: frozenset[str] = frozenset()
    way: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return key_of(self.request)


@dataclass
class Chart:
    """`texts` are in their neutral form. `lists` holds the links of each state, from which routes are learnt."""

    persona: str
    offers: dict[str, Offer] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)
    answers: list[Offer] = field(default_factory=list)
    lists: list[list[Pressable]] = field(default_factory=list)

    def add_state(self, state: State, rules: GuardRules, section: str, on_menu: bool) -> None:
        pressed = bool(state.place.steps) or ">" in state.mode
        here = Offer(Request("GET", state.place.url), self.persona, state.place.url, section, pressed=pressed)
        here = replace(here, on_menu=on_menu and not pressed, way=tuple(state.mode.split(">")[1:]))
        for link in (link for link in state.links if not link.language):
            # One with no element is where a button led.
            led = link.handle is None
            self.add_links([link], rules, replace(here, pressed=True, way=(*here.way, link.name)) if led else here)
        self.add_calls(state.calls, state.texts, rules, here)
        self.offers.setdefault(here.key, here)
        self.texts.update(map(neutral, state.texts.visible | state.texts.hidden))
        self.lists.append([link for link in state.links if rules.site.owns(link.url)])

    def add_page(self, seen: Observation, rules: GuardRules, section: str) -> None:
        here = Offer(Request("GET", seen.asked), self.persona, seen.asked, section)
        self.add_links(seen.view.links, rules, here)
        self.add_calls(seen.api_calls, seen.view.texts, rules, here)
        self.texts.update(map(neutral, seen.view.texts.visible))
        if seen.document:
            self.add_links((link for link in links_in(seen.document) if link.download), rules, here)
            self.add_answer(replace(here, answer=seen.document))

    def add_links(self, links: Iterable[Control], rules: GuardRules, here: Offer) -> None:
        for link in (link for link in links if link.url and not rules.why_not(link)):
            attached = link.download and has_id(here.page)  # A record's files go with that record.
            row = link.row >= 0 and link.shown and not (link.menu or link.around or link.pager or attached)
            offer = replace(here, request=Request("GET", link.url), label=link.label, row=row, answer=None)
            if offer.key not in self.offers or (row and not self.offers[offer.key].row):
                self.offers[offer.key] = offer

    def add_calls(self, calls: Iterable[Exchange], page: Texts, rules: GuardRules, here: Offer) -> None:
        for call in calls:
            request = call.request
            reads = rules.site.owns(request.url) and request.method in ("GET", "POST") and rules.is_read(request)
            if reads and call.status < 300 and not is_catalogue(request.url) and key_of(request) not in self.offers:
                drawn = shown_part(texts_of(call), page).values
                self.offers[key_of(request)] = offer = replace(here, request=request, answer=call, drawn=drawn)
                self.add_answer(offer)

    def add_answer(self, offer: Offer) -> None:
        if offer.answer and offer.answer.status < 300:
            self.answers.append(offer)
            self.texts.update(map(neutral, texts_of(offer.answer).visible))
