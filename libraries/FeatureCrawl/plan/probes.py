"""The test of permissions, once the table is filled: what is still to be sent or looked at, and the results."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.budget import NARROWED
from FeatureCrawl.access.claims import Whose
from FeatureCrawl.access.expected import Expected, fits
from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.judge import Judge, Ruling, Subject
from FeatureCrawl.access.results import Name, Result, Results
from FeatureCrawl.access.table import Offer, Row
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.sight import Sight
from FeatureCrawl.model.urls import address
from FeatureCrawl.plan.browsing import Browsing
from FeatureCrawl.plan.jobs import CONTROLS, LINKS, Job
from FeatureCrawl.plan.looks import Looks
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.plan.visits import Visits
from FeatureCrawl.verdict.files import Refusal

_MOST_ROUNDS = 6
_LOOKS_AT_A_ROUTE = 2


@dataclass
class Asked:
    """What is asked of one subject. `mend` is the setting in which an address is declared to be theirs.

    `saved_routes` are their saved refusals by route.
    """

    subject: Subject
    mend: str
    expected: dict[Row, Expected] = field(default_factory=dict)
    saved_routes: Sequence[Refusal] = ()
    served_before: set[Row] = field(default_factory=set)
    """What is sent only because the run of `--since` did, and was not refused to them then."""


@dataclass
class Probes:
    """`was_checked` says whether the walk has reported what a persona got for a row."""

    exploration: Exploration
    visits: Visits
    browsing: Browsing
    looks: Looks
    scope: Scope
    asked: Mapping[str, Asked]
    was_checked: Callable[[str, Row], bool]
    is_an_audit: bool = False
    _seen: Counter[object] = field(default_factory=Counter)
    _script_errors: dict[tuple[str, Row], list[Fault]] = field(default_factory=dict)

    def judges(self) -> dict[str, Judge]:
        for name, asked in self.asked.items():
            asked.subject.expected = asked.expected.keys()
            asked.subject.unread = {row for who, row in self.visits.pagers if who == name}
        barred = {name: asked.expected.keys() for name, asked in self.asked.items()}
        return self.exploration.judges([asked.subject for asked in self.asked.values()], barred)

    def see_named_pages(self) -> None:
        """A page that no menu offers is opened by its owner, if a script draws it: its calls are then the probes."""
        self._expect_saved_routes()
        self.exploration.retry_as_calls(row for asked in self.asked.values() for row in asked.expected)
        for row in dict.fromkeys(row for asked in self.asked.values() for row in asked.expected):
            entitled = [name for name in self.visits.walkers if row not in self._expected_of(name) and row.serves(name)]
            if not entitled or row.offered_to or row.why_not:
                continue
            if self.visits.is_drawn_by_script(owner := entitled[-1], row):
                row.by_script = True
                self.exploration.table.add(Offer(owner, row, inferred=True))
                self.exploration.fill()
                if not self.exploration.table.calls_of(row, owner):
                    self._see(owner, row, ())

    def settle(self) -> dict[str, Judge]:
        """Look at what the judges cannot tell yet, until nothing is left to look at."""
        for row in self.exploration.table.rows.values():
            names = row.offered_to or (row.cells if row.is_named else ())
            row.by_script |= row.is_sent and any(self.visits.is_drawn_by_script(name, row) for name in names)
        for _ in range(_MOST_ROUNDS):
            judges = self.judges()
            looked = [self._look_at(name, judge) for name, judge in judges.items()]
            if not any(looked):
                return judges
            self.exploration.fill()
        return self.judges()

    def turn(self, persona: str, page: Row) -> bool:
        """Turn the pages of a list whose pager is a button, for all who have it. Gives whether there was one."""
        calling = [offer.by for offer in page.wanted_by if offer.by and offer.persona == persona and not offer.link]
        row = next((row for row in (page, *calling) if (persona, row) in self.visits.pagers), None)
        if not row or not self._first("turn", row):
            return False
        for name in (name for name in self.asked if (name, row) in self.visits.pagers):
            sights, ended = self.browsing.turned(Job(name, self._place(name, row)))
            self.exploration.take(name, row, sights)
            self.visits.pagers -= {(name, row)} if ended else set()
        return True

    def results(self, judges: Mapping[str, Judge], finished: bool = True) -> Iterator[Result]:
        """Of a run that has not `finished`, only what no further page could change."""
        for name, judge in judges.items():
            rulings = [ruling for ruling in self._rulings(name, judge) if finished or _is_sure(ruling)]
            results = self._results(name, judge).of(rulings)
            for result in results:
                row = self.exploration.table.rows.get(result.key)
                result.faults += self._script_errors.get((name, row), []) if row else []
            yield from results
            yield from self._never_sent(name) if finished else ()
            yield from self._no_longer_decided(name, results) if finished and not self.scope.is_narrowed else ()

    def _results(self, name: str, judge: Judge) -> Results:
        asked, exploration = self.asked[name], self.exploration
        site = exploration.cells.gate.site
        records, routes = exploration.records, exploration.routes
        return Results(name, judge, records, routes, site, asked.expected, asked.mend, not self.is_an_audit)

    def _rulings(self, name: str, judge: Judge) -> Iterator[Ruling]:
        led_to = self.exploration.records.led_to[name]
        for ruling in judge.rulings():
            is_the_walks = ruling.ground == "canary" and ruling.row in led_to and self.was_checked(name, ruling.row)
            calls_speak = ruling.unseen and self.exploration.table.calls_of(ruling.row, ruling.owner)
            is_no_news = ruling.row in self.asked[name].served_before and ruling.ground != "canary"
            if not (is_the_walks or calls_speak or (is_no_news and ruling.state != "crash")):
                yield ruling

    def _look_at(self, name: str, judge: Judge) -> bool:
        results, looked = self._results(name, judge), False
        rulings = []
        for ruling in judge.rulings():
            called = results.name_of(ruling)
            if self.scope.reports(name, called.section, ruling.row.request.url, ruling.row.section):
                rulings.append((ruling, called))
        found = {ruling.row for ruling, _ in rulings if ruling.state in ("served", "undecided", "crash")}
        for ruling, called in rulings:
            claim, row = ruling.claim, ruling.row
            if ruling.unseen:
                looked |= self._compare_in_a_browser(name, ruling, called, found)
            elif ruling.state == "refused" and called.kind == "section":
                self._look_for_script_errors(name, row)
            elif claim and row in found and claim.whose is not Whose.THEIRS and ruling.ground != "expected":
                looked |= self._widen() or (claim.unread is not None and self.turn(name, claim.unread))
                looked |= claim.offer is not None and self._confirm(name, claim.offer)
        return looked

    def _compare_in_a_browser(self, name: str, ruling: Ruling, called: Name, found: set[Row]) -> bool:
        """Where its calls are the probes, a page of the menu is opened only to say whether it draws what they serve."""
        row, asked = ruling.row, self.asked[name]
        calls = self.exploration.table.calls_of(row, ruling.owner)
        if row not in asked.expected:
            if (calls and not (called.of_the_menu and found.intersection(calls))) or "#/" + row.section in row.key:
                return False
            key = ("look", name, called.section, called.kind)
            self._seen[key] += 1
            if self._seen[key] > _LOOKS_AT_A_ROUTE:
                return False
        asked.subject.drawn[row] = self.looks.compare(ruling.owner, name, row.request.url)
        return True

    def _look_for_script_errors(self, name: str, row: Row) -> None:
        """Once for each refusal that has code of its own."""
        cell, home = row.cells.get(name), self.exploration.homes.get(name)
        usual = home.cells[name].reading if home and name in home.cells else None
        if cell and cell.reading and usual and not cell.landed:
            code = frozenset(
                mark for mark in cell.reading.workings - usual.workings if mark.startswith(("code", "asset"))
            )
            if code and self._first("refusal", name, code):
                self._script_errors[name, row] = self.looks.script_errors(name, row.request.url)

    def _widen(self) -> bool:
        """In a narrowed run, any other page of theirs may be the one that leads to it."""
        if not (self.scope.is_narrowed and self._first("widen")):
            return False
        self.exploration.budget.wants = lambda section: True
        self.exploration.filler.try_again(NARROWED)
        self.exploration.fill()
        for offer in list(self.exploration.table.roots):
            is_asked = offer.persona in self.asked and self.scope.selection.wants_persona(offer.persona)
            is_new = (offer.persona, offer.row) not in self.visits.places
            if is_asked and is_new and self.visits.is_drawn_by_script(offer.persona, offer.row):
                self._see(offer.persona, offer.row, ())
        return True

    def _confirm(self, name: str, offer: Offer) -> bool:
        """What a script offered its owner, it may offer them too: on this very page, after the same presses."""
        page = offer.by
        if not (page and offer.by_script and name in page.offered_to and page.serves(name)) or page.source == "call":
            return False
        if not offer.way and (name, page) in self.visits.seen:
            return False
        route = self.exploration.routes.name(offer.row.request)
        return self._first("see", name, route, offer.way) and self._see(name, page, offer.way)

    def _see(self, persona: str, row: Row, way: tuple[str, ...]) -> bool:
        job = Job(persona, self._place(persona, row), CONTROLS if way else LINKS, way=way)
        sights: Sequence[Sight] = self.browsing.unchecked(job).sights
        self.visits.seen.add((persona, row))
        self.exploration.take(persona, row, [sight for sight in sights if sight.url == job.section.url])
        return True

    def _place(self, persona: str, row: Row) -> Section:
        known = self.visits.places.get((persona, row)) or Section(row.request.url, in_menu=False)
        return replace(known, mode=known.mode or "area")

    def _first(self, *key: object) -> bool:
        self._seen[key] += 1
        return self._seen[key] == 1

    def _expected_of(self, persona: str) -> Mapping[Row, Expected]:
        return self.asked[persona].expected if persona in self.asked else {}

    def _expect_saved_routes(self) -> None:
        """A route that only others had, and that was saved without its requests, is refused at every address."""
        sent = [row for row in self.exploration.table.rows.values() if row.is_sent]
        routes = {row: self.exploration.routes.name(row.request) for row in sent}
        for asked in self.asked.values():
            for saved in asked.saved_routes:
                if saved.requests or saved.check == "other_project_record":
                    continue
                for row in (row for row in sent if fits(saved.address, routes[row], row.request.url)):
                    expected = Expected(row.request, saved.section, saved.check, "route", saved=True)
                    asked.expected.setdefault(row, expected)

    def _never_sent(self, name: str) -> Iterator[Result]:
        """What is declared is tried, or undecided. `walk.skip` yields only to the persona's own `refused`."""
        for row, expected in self.asked[name].expected.items():
            if row.why_not and row.why_not != NARROWED and expected.kind != "route":
                url, skipped = row.request.url, "walk.skip" in row.why_not
                result = Result(name, Name(expected.section, expected.check, expected.kind), address(url), url, "left")
                result.detail = f"it is never requested, as {row.why_not}"
                if expected.in_refused or (expected.declared and not skipped):
                    mend = (
                        "take it out of one list"
                        if skipped
                        else f'if opening it is harmless, add "{address(url)}" to walk.safe'
                    )
                    result.state, result.detail = "undecided", f"{result.detail}; {mend}"
                    result.faults = [Fault("undecided", result.detail)]
                yield result

    def _no_longer_decided(self, name: str, results: Sequence[Result]) -> Iterator[Result]:
        """A saved record may be gone, as after a new seed. Another of its route must then have been decided."""
        decided = [result for result in results if result.state not in ("left", "open")]
        sections = {result.name.section for result in decided if result.name.kind == "record"}
        gone = {}
        for result in results:
            is_lost = result.is_saved and result.state == "left" and result.name.kind == "record"
            if is_lost and result.name.section not in sections:
                gone[result.name.section] = _can_no_longer_be_tried(name, result.name, result.url, result.detail)
        routes = [(result.proof.route if result.proof else "", result.url) for result in decided]
        for saved in self.asked[name].saved_routes:
            if not any(fits(saved.address, route, url) for route, url in routes):
                details = (result.detail for result in results if result.name.section == saved.address)
                url = self.exploration.cells.gate.site.url(saved.requests[0].address if saved.requests else "/")
                called = Name(saved.section, saved.check, "route", of_the_menu=False)
                gone[saved.section] = _can_no_longer_be_tried(name, called, url, next(details, "no page leads to it"))
        yield from gone.values()


def _can_no_longer_be_tried(persona: str, called: Name, url: str, why: str) -> Result:
    detail = (
        f"{called.section} was refused when refusals were last saved, and can no longer be tried: {why};"
        " if it is gone, take it out of crawl_access.json"
    )
    faults = [Fault("undecided", detail)]
    return Result(persona, called, called.section, url, "undecided", detail, faults=faults, is_own=True)


def _is_sure(ruling: Ruling) -> bool:
    return ruling.state in ("refused", "crash") or ruling.ground in ("canary", "expected")
