"""Putting the table's parts together: what goes into it, and the judges that read it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from FeatureCrawl.access import guesses
from FeatureCrawl.access.budget import NOT_SEEN_YET, Budget
from FeatureCrawl.access.cells import Cells
from FeatureCrawl.access.filler import Filler
from FeatureCrawl.access.judge import Judge, Subject
from FeatureCrawl.access.lessons import Lessons
from FeatureCrawl.access.listed import Listed
from FeatureCrawl.access.load_ids import LoadIds
from FeatureCrawl.access.patterns import Patterns
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.sight import KEY, Sight

_ROUNDS_OF_LISTED_ROUTES = 4


@dataclass
class Exploration:
    """`between_steps` is called after each round of requests."""

    table: Table
    routes: Routes
    budget: Budget
    cells: Cells
    probes: bool
    forbid: Callable[[str, str], None]
    unrestricted: Collection[str] = ()
    between_steps: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self.lessons = Lessons(self.table, self.routes)
        self.filler = Filler(self.table, self.routes, self.budget, self.cells, self.lessons, self.probes, self.forbid)
        self.patterns = Patterns(self.table, self.routes)
        self._calls_of_sections: dict[Row, None] = {}
        self._load_ids = LoadIds()
        self.homes: dict[str, Row] = {}

    def begin(self, persona: str, home: str, sections: Sequence[Section]) -> None:
        self.homes[persona] = self.offer(persona, self.page(persona, home))
        self.homes[persona].is_home = True
        self.routes.learn_menu([Request("GET", section.url) for section in sections if not section.steps])
        for section in sections:
            row = self.place(persona, section)
            row.is_section, row.section = row.is_section or section.in_menu, row.section or section.name
            self.offer(persona, row)

    def offer(self, persona: str, row: Row) -> Row:
        self.table.add(Offer(persona, row))
        return row

    def page(self, persona: str, url: str) -> Row:
        return self.table.row(self.cells.keys.without_keys(persona, Link(url)), "link")

    def place(self, persona: str, section: Section) -> Row:
        """A section that has no address gets a row that is never sent."""
        return self.page(persona, f"{section.url.partition('#')[0]}#/{section.name}" if section.steps else section.url)

    def named(self, request: Request) -> Row:
        """A row that is sent as everyone, whether or not a page offers it."""
        row = self.table.row(request, "named")
        self.table.wanted |= {} if row.is_sent else {row: None}
        row.is_named = True
        return row

    def retry_as_calls(self, rows: Iterable[Row]) -> None:
        """An address that nobody was served may need the tokens that the pages' scripts send."""
        headers = {part[1:]: KEY for part in self.cells.line.key_sources if part.startswith("@")}
        for row in rows if headers else ():
            if row.cells and not row.request.headers and not any(map(row.serves, self.table.personas)):
                row.request, row.is_sent = replace(row.request, headers=headers), False
                row.cells.clear()
                self.table.wanted[row] = None
        self.fill()

    def fill(self, most_steps: int | None = None) -> None:
        steps = 0
        while steps != most_steps and (self._has_work() or self._apply_patterns()):
            self.filler.step()
            self.lessons.learn_frame()
            self.between_steps()
            steps += 1

    def take(self, persona: str, page: Row, sights: Sequence[Sight]) -> list[str]:
        """Take in what a browser saw on a page. Gives the controls whose calls are this persona's own."""
        seen = [(sight, self._take(persona, page, sight)) for sight in sights]
        self.table.look_again()
        self.filler.try_again(NOT_SEEN_YET)
        calls = {offer.row for _, offers in seen for offer in offers if not offer.link}
        if page.is_section:
            self._calls_of_sections |= dict.fromkeys(self.table.calls_of(page, persona)[:1])
            self.routes.learn_menu([row.request for row in self._calls_of_sections])
        self.filler.step(only={page})  # Its calls are wanted only once the page is known to be served.
        self.filler.step(only=calls)
        personal = []
        for sight, offers in seen:
            pages = {offer.by for offer in offers if offer.by}
            calling = (offer for each in pages for offer in each.offers[persona] if offer.row.source == "call")
            lists = list({offer.row: None for offer in calling if offer.way == sight.way[: len(offer.way)]})
            if not self.patterns.learn(offers, lists, sight.control):
                personal.append(sight.control)
        return personal

    def judges(self, subjects: Sequence[Subject], barred: Mapping[str, Collection[Row]]) -> dict[str, Judge]:
        self.records = Records(self.table, self.routes)
        parts = self.table, self.routes, self.records, self.lessons.frame, self.unrestricted, barred
        return {subject.name: Judge(subject, *parts) for subject in subjects}

    def try_listed(self, listed: Listed) -> None:
        for _ in range(_ROUNDS_OF_LISTED_ROUTES):
            if not (rows := listed.fill(Records(self.table, self.routes))):
                return
            self.table.wanted |= dict.fromkeys(rows)
            self.fill()

    def try_guesses(self, judges: Mapping[str, Judge]) -> None:
        """Exchange one part at a time. A visitor has no record of their own."""
        for persona, judge in ((name, judge) for name, judge in judges.items() if name != ANONYMOUS):
            for request, record in guesses.like_siblings(judge, self.records, self.routes):
                if not (row := self.table.row(request, "listed")).is_sent and not row.offered_to:
                    row.source, row.about, row.section = "listed", record, record.section
                    self.table.wanted[row] = None
            mixed = guesses.under_their_own(persona, judge, self.records, self.routes)
            searches = ((request, None) for request in guesses.searches(persona, judge, self.records, self.routes))
            self.cells.fill(persona, list(self._made(persona, [*mixed, *searches])))
            withheld = list(self._made(persona, guesses.about_their_own(persona, judge, self.records, self.routes)))
            for row in withheld:
                row.is_about_their_own = True
            self.cells.fill(persona, withheld)
        self.fill()

    def _made(self, persona: str, requests: Iterable[tuple[Request, Row | None]]) -> Iterator[Row]:
        for request, control in requests:
            row = self.table.made_for(persona, request)
            if row and persona not in row.cells and not self.budget.why_never(row):
                row.control, row.is_sent, row.section = control, True, control.section if control else ""
                yield row

    def _take(self, persona: str, page: Row, sight: Sight) -> list[Offer]:
        table, offers = self.table, list[Offer]()
        if sight.opened_from:
            listing, page = page, self.page(persona, sight.url)
            offers.append(Offer(persona, page, listing, leads=True, by_script=True))
            table.add(offers[0])
        table.views.learn(persona, page.key, sight)
        self.cells.keys.of[persona] |= sight.keys
        self.cells.line.key_sources |= sight.key_sources
        if not sight.way:
            page.by_script |= sight.by_script
        known = len(page.offers.get(persona, ()))
        self.filler.note_records(page, sight.links)
        self.filler.offer_links(persona, page, sight.links, sight.way)
        for call in self._load_ids.calls_of(persona, sight):
            row = table.row(call.request, "call")
            row.source = "call" if row.source in ("named", "listed") else row.source
            table.add(Offer(persona, row, page, drawn=call.drawn, way=sight.way, by_script=True))
        written = {offer.row for offer in page.offers.get(persona, ()) if not offer.by_script}
        return offers + [offer for offer in page.offers.get(persona, [])[known:] if offer.row not in written]

    def _apply_patterns(self) -> bool:
        self.patterns.apply()
        return self._has_work()

    def _has_work(self) -> bool:
        return bool(self.table.wanted or self.table.late)
