"""Surveying a persona's sections, round by round. One worker surveys each, for all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain

from FeatureCrawl.checks.blocked import left_undrawn
from FeatureCrawl.checks.records import lies_below
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.changes import Changes
from FeatureCrawl.discovery.choice import frame_of
from FeatureCrawl.discovery.frontier import Frontier
from FeatureCrawl.discovery.lists import clickable_rows, linked_records
from FeatureCrawl.discovery.more_pages import Sections
from FeatureCrawl.discovery.node import Node
from FeatureCrawl.discovery.presser import Presser
from FeatureCrawl.discovery.routes import samples
from FeatureCrawl.model.observation import Control, Observation
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.survey import Pressable, Survey
from FeatureCrawl.model.urls import has_id, identity, path_of, section_names
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.shared import SharedValues

MOST_ROUNDS = 12


@dataclass(frozen=True)
class Watch:
    """What the walk does with each further page, given its mode, and with each state. A page may be turned down."""

    page: Callable[[Observation, str], bool] = lambda seen, mode: True
    state: Callable[[Node], None] = lambda node: None


@dataclass(frozen=True)
class Surveys:
    """Without `presses`, as at the reach `menu`, controls and links are only noted."""

    sections: Sections
    shared: SharedValues[Survey]
    limits: Limits
    presses: bool
    changes: Changes

    def each(self, persona: str, sections: Sequence[Section]) -> Iterator[Survey]:
        """What the walk has left out is surveyed now, unchecked, and counts in the progress."""
        record = self.sections.menus.visitor.recorder.record
        work = {
            one: f"surveys {persona}: {one.name}" for one in sections if not self.shared.has(*self.key(persona, one))
        }
        record.plan("surveys", ((name, "") for name in work.values()))
        for section in sections:
            survey = self.survey(persona, section)
            if section in work:
                record.end(work[section])
            yield survey

    def first_round(self, persona: str) -> list[Section]:
        """The walk's sections. The frame's controls are pressed on the home page, which is added if need be, and
        those that only inner pages have on the first of these.
        """
        sections, menu = self.sections.of(persona), self.sections.menus.of(persona)
        homes = {identity(menu.home.asked), identity(menu.home.url)}
        home = next((one for one in sections if identity(one.url) in homes and not one.steps), None)
        inner = next((one for one in sections if one is not home), None)
        frame = menu.frame | menu.items
        everywhere = frame | self._frame(persona, inner) if inner and self.presses else frame
        framed = [
            replace(one, frame=menu.items if one is home else frame if one is inner else everywhere) for one in sections
        ]
        if home or not self.presses or not menu.home.loaded:
            return framed
        name = section_names([menu.home.asked])[0]
        return [*framed, Section(menu.home.asked, (), name, in_menu=False, frame=menu.items, only_to_press=True)]

    def _frame(self, persona: str, section: Section) -> set[str]:
        def look() -> Survey:
            visitor = self.sections.menus.visitor
            seen = visitor.visit(session := visitor.session(persona), section)
            return Survey(section, frame=set(frame_of(session.tab.offers(), seen.url) if seen and seen.loaded else ()))

        return self.shared.once(look, "frame", persona).frame

    def rounds(self, persona: str, begin_with: Callable[[Section], bool] = bool) -> Iterator[list[Section]]:
        """Each round is planned from the surveys of the one before, when it is asked for."""
        walk, rounds = self.sections.menus.visitor.rules.walk, [list(filter(begin_with, self.first_round(persona)))]
        start = persona, [section.name for section in rounds[0]], bool(self.changes.earlier)
        depth = 0 if not self.presses else walk.depth if "depth" in walk.model_fields_set else MOST_ROUNDS
        yield rounds[0]
        while len(rounds) <= depth:
            rounds.append(self.sections.shared.once(partial(self._next_round, persona, rounds), start, len(rounds)))
            if not rounds[-1]:
                return
            yield rounds[-1]

    def _next_round(self, persona: str, rounds: list[list[Section]]) -> list[Section]:
        surveys = [[self.survey(persona, section) for section in sections] for sections in rounds]
        (frontier := self.frontier(persona)).add(chain(*surveys))
        # The sections that `walk.depth` has added are that far from the menu already.
        near = (one for one in surveys[-1] if one.section.in_menu or one.section.linked or one.section.only_to_press)
        return frontier.next_round(near)

    def frontier(self, persona: str) -> Frontier:
        visitor, pages = self.sections.menus.visitor, self.sections.menus.of(persona).identities
        return Frontier(pages, visitor.rules, visitor.logins.signs.is_login_url, self.limits)

    def survey(self, persona: str, section: Section) -> Survey:
        return self.shared.once(lambda: self.make(persona, section, Watch()), *self.key(persona, section))

    def key(self, persona: str, section: Section) -> tuple[object, ...]:
        return (
            persona,
            identity(section.url),
            section.steps,
            section.in_menu,
            section.linked,
            bool(self.changes.earlier),
        )

    def in_full(self) -> "Surveys":
        """These surveys as they are without `--since`."""
        return replace(self, changes=Changes(self.changes.settings))

    def make(
        self,
        persona: str,
        section: Section,
        watch: Watch,
        only: Sequence[str] = (),
        shown: Observation | None = None,
        record: Observation | None = None,
    ) -> Survey:
        """Survey a section now. If the tab has its page `shown`, or its first `record`, that is not loaded again."""
        visitor = self.sections.menus.visitor
        session, survey, records_survey = visitor.session(persona), Survey(section), Survey(section)
        rest = self.limits, self.changes, watch.state, only, self.presses
        of_records = Presser(visitor, session, records_survey, *rest)
        done = record.asked if record and lies_below(record.asked, path_of(section.url).rstrip("/")) else ""
        if done and (seen := self._open(session, Place(done), records_survey, shown=record)):
            of_records.work_through(_where(Place(done), seen), "edit", seen)
        if not (seen := self._open(session, section, survey, shown=shown)):
            return survey.followed_by(records_survey)
        menu = self.sections.menus.of(persona).identities if section.in_menu else set()
        records = linked_records(visitor.rules, seen.view, menu) if section.in_menu else []
        by_click = section.in_menu and not records and bool(clickable_rows(visitor.rules, seen.view))
        lists = section.in_menu and (records or by_click or seen.view.has_table)
        first = Presser(visitor, session, survey, *rest, {record.url for record in records}, by_click)
        is_home = section.only_to_press and not section.linked
        first.work_through(_where(section, seen), "list" if lists else "menu" if is_home else "area", seen)
        links = survey.states[0].links if survey.states else []
        mode, further = ("edit", of_records) if records else ("area", first)
        if records and self.presses and not done and not lies_below(records[0].url, path_of(seen.url).rstrip("/")):
            survey.borrowed = [record.url for record in records[: visitor.rules.walk.records_per_route]]
            return survey
        for number, url in enumerate(self._records(records, links) or section.more):
            checked = bool(records) and number < visitor.rules.walk.records_per_route
            check = None if checked else lambda seen: watch.page(seen, mode)
            if url != done and (seen := self._open(session, Place(url), further.survey, check)):
                further.work_through(_where(Place(url), seen), mode, seen)
        return survey.followed_by(records_survey)

    def noting(self, persona: str, section: Section) -> tuple[Survey, Callable[[Observation, str], None]]:
        """A survey that presses nothing, and what to call with each page of it, and its mode, while the tab has it."""
        visitor, survey = self.sections.menus.visitor, Survey(section)
        session = visitor.session(persona)
        presser = cache(
            lambda mode: Presser(visitor, session, survey, self.limits, self.changes, Watch().state, presses=False)
        )

        def note(seen: Observation, mode: str) -> None:
            survey.opened.append(seen.asked)
            if seen.loaded:
                presser(mode).work_through(Place(seen.asked) if mode == "edit" else section, mode, seen)

        return survey, note

    def _records(self, records: list[Control], links: list[Pressable]) -> list[str]:
        """Those that the walk opens and, unless their number is set, one of each other shape."""
        walk, urls = self.sections.menus.visitor.rules.walk, [record.url for record in records]
        first = urls[: walk.records_per_route]
        if "records_per_route" in walk.model_fields_set or not self.presses:
            return first
        shaped = samples([link for link in links if link.url in urls], self.limits.like_controls)
        return list(dict.fromkeys([*first, *(link.url for link in shaped)]))

    def _open(
        self,
        session: Session,
        place: Place,
        survey: Survey,
        check: Callable[[Observation], bool] | None = None,
        shown: Observation | None = None,
    ) -> Observation | None:
        """Open a page. None if there is nothing on it to press."""
        visitor = self.sections.menus.visitor
        seen = shown or visitor.visit(session, place)
        if seen:
            visitor.creates_a_record(place.url, seen)
        why = visitor.rules.forbids(place.url) or ("" if seen else "opening it ends the session")
        blocked = seen and seen.stopped and seen.failure and not seen.is_download
        if seen and not why and (blocked or left_undrawn(seen, visitor.rules.site)):
            why = "the write guard left it undrawn"
        survey.why_not = survey.why_not if survey.opened else why
        if not seen or why or (check and not check(seen)):
            return None
        survey.opened += [place.url, *([seen.url] if seen.loaded and visitor.rules.site.owns(seen.url) else [])]
        usable = seen.loaded and not seen.view.refusal and visitor.rules.site.owns(seen.url)
        whole = usable and not place.steps and not any(answer.oversize for answer in seen.received)
        if whole and not visitor.pages.get(session.name, identity(place.url)):
            visitor.keep(session, place.url, seen, visitor.receive(session, seen, seen.received))
        return seen if usable and not session.is_sent_to_login(seen) else None


def _where(place: Place, seen: Observation) -> Place:
    """An address that led on to a record may have made it. The page is loaded again at the record's own."""
    return Place(seen.url) if not place.steps and has_id(seen.url) and not has_id(place.url) else place
