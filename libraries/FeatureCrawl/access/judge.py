"""The one judge of reads. It compares a filled table's cells, and sends nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from FeatureCrawl.access.claims import Claim, Claims, Whose
from FeatureCrawl.access.likeness import as_evidence, evidence
from FeatureCrawl.access.mentions import Secret, held, mentioned
from FeatureCrawl.access.outcome import Outcome, State, Usual, outcome_of
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Cell, Row, Table
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import address, is_catalogue, path_of

Ground = Literal["", "canary", "expected", "record", "holds", "withheld", "question"]
"""Why a served cell is reported."""
NO_OWNER = "no other persona is entitled to it"


@dataclass(frozen=True)
class Ruling:
    """What became of one cell. It is `unseen` if only a browser can tell, and none has looked yet.

    Where a canary came, `besides` is what would have been found without it.
    """

    row: Row
    state: State
    detail: str = ""
    owner: str = ""
    ground: Ground = ""
    passage: str = ""
    cell: Cell | None = None
    claim: Claim | None = None
    smuggled: bool = False
    unseen: bool = False
    besides: "Ruling | None" = None


@dataclass
class Subject:
    """Whose cells are judged. They must be refused what is `expected`. `drawn` holds what a browser drew for a row's
    owner and for them, and `home` the texts of their home page as it is drawn.
    """

    name: str
    is_exempt: Callable[[Row], bool] = lambda row: False
    expected: Collection[Row] = ()
    home: frozenset[str] = frozenset()
    unread: set[Row] = field(default_factory=set)
    drawn: dict[Row, tuple[Cell, Cell]] = field(default_factory=dict)


class Judge:
    """`frame` is what every page is built of. `barred` holds, for each persona, the rows that they may not own."""

    def __init__(
        self,
        subject: Subject,
        table: Table,
        routes: Routes,
        records: Records,
        frame: frozenset[str],
        unrestricted: Collection[str],
        barred: Mapping[str, Collection[Row]],
    ) -> None:
        self._subject, self._table, self._routes, self._records = subject, table, routes, records
        self._persona, self._frame, self._barred = subject.name, frame, barred
        self._led_to = records.led_to[subject.name]
        self._outcomes: dict[Row, Outcome] = {}
        self.claims = Claims(
            subject.name, table, routes, records, self._is_meant, self.is_refused, unrestricted, subject.unread
        )

    def rulings(self) -> Iterator[Ruling]:
        for row in (row for row in self._table.rows.values() if row.is_sent):
            is_theirs = row in self._led_to or (row.source == "made" and not row.control)
            if (
                ruling := self._of_their_own(row)
                if is_theirs and row not in self._subject.expected
                else self._rule(row)
            ):
                yield ruling

    def owner_of(self, row: Row) -> str:
        """The widest other persona who is offered it, and served."""
        row = row.control or row
        others = [name for name in reversed(self._table.personas) if name != self._persona and row.serves(name)]
        others = [name for name in others if row not in self._barred.get(name, ())]
        offered = [name for name in others if row in self._records.led_to[name]]
        is_named = row.source in ("listed", "named") or row in self._subject.expected
        return next(iter(offered or [name for name in others if is_named and name != ANONYMOUS]), "")

    def _is_meant(self, row: Row) -> bool:
        """It is declared to be theirs, or no page links to it and it is named only as forbidden to others."""
        offers = self._records.offers_of.get(row, ())
        is_only_named = row.is_named and bool(offers) and all(offer.inferred and not offer.by for offer in offers)
        return self._subject.is_exempt(row) or (is_only_named and row not in self._subject.expected)

    def is_refused(self, row: Row) -> bool:
        if row in self._led_to and row.is_sent and not row.serves(self._persona):
            return self._persona in row.cells
        if row in self._led_to:
            calls, got = self._table.calls_of(row, self._persona), row.reading_of(self._persona)
            if got and not row.by_script and evidence(got.texts.visible) in self._wording.refusals:
                return True
            return bool(calls) and all(call.is_sent and not call.serves(self._persona) for call in calls)
        return row.is_sent and self._outcome(row).state == "refused"

    @cached_property
    def secrets(self) -> list[Secret]:
        """The named records that are closed to the persona, who has others of their kind.

        A name is no secret if it also labels what they may open, or stands on another page of that record.
        """
        records, found = self._records, []
        open_rows = [row for row in self._led_to if row.is_sent and not self.is_refused(row)]
        offers = (offer for row in open_rows for offer in records.offers_of.get(row, ()))
        labels = {offer.link.label for offer in offers if offer.link and offer.persona == self._persona}
        pages: dict[str, list[Row]] = defaultdict(list)
        for row in open_rows:
            pages[records.value_of(row)[1]].append(row)
        for record in (row for row in records.listed if self.claims.has_route(row) and self.is_refused(row)):
            if (bare := records.without_parameters(record)) is not record and self.is_refused(bare):
                continue  # The whole page is closed to them, whatever its parameter names.
            value, name = records.value_of(record)[1], records.name_of(record)
            secret = Secret(record, name, value, records.own_texts(record) - {as_evidence(name)})
            readings = (page.reading_of(self._persona) for page in pages[value] if page in records.above(record))
            if name and name not in labels and not any(any(mentioned(page, [secret])) for page in readings if page):
                found.append(secret)
        return found

    def _of_their_own(self, row: Row) -> Ruling | None:
        """What is theirs to ask for must hold no canary, and no record that they are refused."""
        cell = row.cells.get(self._persona)
        if cell and cell.leaks:
            return Ruling(row, "served", ground="canary", cell=cell)
        if cell and cell.reading and cell.is_served and (secret := held(cell.reading, self.secrets)):
            return self._holding(row, cell, secret)
        return None

    def _holding(self, row: Row, cell: Cell, secret: Secret) -> Ruling:
        detail = f"holds '{secret.name[:80]}', which is refused at {address(secret.record.request.url)}"
        return Ruling(row, "served", detail, self.owner_of(secret.record), "holds", secret.name[:80], cell)

    def _rule(self, row: Row) -> Ruling | None:
        drawn = self._subject.drawn.get(row)
        cell = drawn[1] if drawn else row.cells.get(self._persona)
        if (row.source == "made" or row.is_sorted) and not cell:
            return None
        ruling = self._rule_by_comparing(row, cell)
        if cell and cell.leaks:
            besides = ruling if ruling and ruling.ground in ("expected", "record", "withheld") else None
            return Ruling(row, "served", owner=self.owner_of(row), ground="canary", cell=cell, besides=besides)
        return ruling

    def _rule_by_comparing(self, row: Row, cell: Cell | None) -> Ruling | None:
        owner, expected = self.owner_of(row), row in self._subject.expected
        if not owner:
            return self._without_control(row, cell) if expected or row.source == "listed" or row.offered_to else None
        outcome = self._outcome(row)
        ruling = Ruling(row, outcome.state, outcome.detail, owner, cell=cell, smuggled=outcome.smuggled)
        if outcome.state == "left":
            unseen = row not in self._subject.drawn and (expected or self.claims.of(row).whose is not Whose.THEIRS)
            return replace(ruling, unseen=unseen) if unseen or row in self._subject.drawn else None
        if expected and outcome.state == "open":
            return replace(ruling, state="served", detail=f"serves what '{owner}' gets", ground="expected")
        if outcome.state != "served":
            return ruling
        said = f"serves what '{owner}' gets, such as" if outcome.tier else f"is built as for '{owner}', and holds"
        ruling = replace(ruling, detail=f"{said} '{outcome.proof}'", passage=outcome.proof)
        return self._rule_on_served(ruling, outcome, expected)

    def _rule_on_served(self, ruling: Ruling, outcome: Outcome, expected: bool) -> Ruling:
        """The first row of the table in docs/permissions.md that fits decides."""
        row, cell = ruling.row, ruling.cell
        got = cell.reading if cell else None
        if row.is_about_their_own:
            why = f"'{ruling.owner}' is offered it for each record of theirs, and they for none"
            return replace(ruling, ground="withheld", claim=Claim(Whose.WITHHELD, why))
        if row.control:
            is_the_records = evidence(outcome.arrived) & self._records.own_texts(row.control)
            return replace(ruling, ground="record") if is_the_records else replace(ruling, state="open")
        claim = self.claims.of(row)
        ruling = replace(ruling, claim=claim)
        if expected:
            return replace(ruling, ground="expected")
        if self._is_their_list_again(row, outcome):
            claim = Claim(Whose.THEIRS, "it is a list of theirs under another filter")
        if claim.whose is Whose.OF_A_REFUSED_RECORD and outcome.tier:
            return replace(ruling, ground="record")
        secret = got and (held(got, self.secrets) or next(mentioned(got, self._unknown_secrets), None))
        if cell and secret and claim.whose is not Whose.WITHHELD and not self._subject.is_exempt(row):
            return self._holding(row, cell, secret)
        if claim.whose is Whose.THEIRS or self._is_only_wording(row, ruling.owner):
            return replace(ruling, state="open", detail=claim.why)
        if claim.whose is not Whose.UNCLEAR:
            return replace(ruling, ground="withheld")
        if not outcome.tier or (row.source == "listed" and not self._is_whole(row, ruling.owner, outcome)):
            return replace(ruling, state="open", detail="it gives them other data than its owner")
        return replace(ruling, state="undecided", ground="question")

    def _is_their_list_again(self, row: Row, outcome: Outcome) -> bool:
        """A filter may repeat its own name, or that of what it filters by. Rows that they lack are another matter."""
        has_new_rows = outcome.tier == "values" and len(outcome.arrived) > 1
        return not has_new_rows and self._records.is_a_filter(row) and self.claims.has_place(row)

    def _without_control(self, row: Row, cell: Cell | None) -> Ruling | None:
        if cell and cell.is_served and row in self._subject.expected and not row.by_script:
            return Ruling(row, "served", "is served, to them alone", ground="expected", cell=cell)
        if cell and cell.reading and cell.is_served and (secret := held(cell.reading, self.secrets)):
            return self._holding(row, cell, secret)
        if row.source == "listed" or (row.offered_to <= {self._persona} and row not in self._subject.expected):
            return None
        entitled = (name for name in reversed(self._table.personas) if row not in self._barred.get(name, ()))
        others = ((name, row.cells[name]) for name in entitled if name in row.cells and name != ANONYMOUS)
        name, other = next(((name, other) for name, other in others if name != self._persona), ("", None))
        why = f"'{name}' is not served it either ({other.failure or other.doubt})" if other else ""
        return Ruling(row, "left", why or NO_OWNER, cell=cell)

    def _outcome(self, row: Row) -> Outcome:
        if row not in self._outcomes:
            self._outcomes[row] = Outcome("left")  # A page's calls may be offered by a page that it calls.
            self._outcomes[row] = self._compare(row)
        return self._outcomes[row]

    def _compare(self, row: Row) -> Outcome:
        owner, cell = self.owner_of(row), row.cells.get(self._persona)
        usual = self._wording if row in self._subject.expected else self._usual
        if row in self._subject.drawn:
            theirs, mine = self._subject.drawn[row]
            if not (theirs.reading and theirs.is_served):
                return Outcome("left", f"'{owner}' is not served it either ({theirs.failure or theirs.doubt})")
            return outcome_of(mine, theirs.reading, replace(usual, frame=frozenset()))
        got = row.reading_of(self._persona)
        if row.source == "listed" and got and evidence(got.texts.visible) in usual.refusals:
            return Outcome("refused", "it is what they get where they are refused")  # Its owner may get that too.
        control = (row.control or row).reading_of(owner)
        outcome = outcome_of(cell, control, usual) if cell and control else Outcome("left", "it was not sent")
        is_drawn = row.by_script or not row.sendable
        if not owner or not is_drawn or (cell and cell.failure) or outcome.tier in ("values", "prose"):
            return outcome if owner or not (cell and cell.failure) else Outcome("refused", cell.failure)
        if row in self._subject.expected and row in self._led_to:
            return Outcome("left", "a script draws it")
        calls = [call for call in self._table.calls_of(row, owner) if call.is_sent and self.owner_of(call)]
        asked = [call for call in calls if call not in self._led_to or row in self._led_to]
        states = {self._outcome(call).state for call in asked}
        if "refused" in states and states <= {"refused", "open"}:
            return Outcome("refused", "the calls that fill it are refused")
        return Outcome("left", "a script draws it")

    def _is_only_wording(self, row: Row, owner: str) -> bool:
        """A call whose data no page shows is layout, or a look-up that everyone shares."""
        offers = self._records.offers_of.get(row, ())
        reading = row.reading_of(owner)
        if row.source != "call" or not reading:
            return False
        lists = any("*" in place and len(items) > 1 and len(items[0]) > 1 for place, items in reading.lists.items())
        return is_catalogue(row.request.url) or not (
            any(offer.drawn for offer in offers) or (lists and self.claims.of(row).whose)
        )

    def _is_whole(self, row: Row, owner: str, outcome: Outcome) -> bool:
        """Nothing was kept from them: a list that is cut down to their share shows that rights are checked."""
        control, got = row.reading_of(owner), row.reading_of(self._persona)
        return bool(control and got) and evidence(_visible([control])) - self._usual.texts <= evidence(_visible([got]))

    @cached_property
    def _unknown_secrets(self) -> list[Secret]:
        known = "\n".join(self._usual.texts)
        return [secret for secret in self.secrets if as_evidence(secret.name) not in known]

    @cached_property
    def _usual(self) -> Usual:
        own = (
            row.reading_of(persona)
            for persona in {self._persona, ANONYMOUS} & set(self._table.personas)
            for row in self._records.led_to[persona]
        )
        return replace(self._wording, texts=self._wording.texts | evidence(_visible(own)))

    @cached_property
    def _wording(self) -> Usual:
        """What is on their home page, and in their refusals of more than one route."""
        routes: dict[frozenset[str], set[str]] = {}
        controls: dict[frozenset[str], set[frozenset[str]]] = {}
        for row in (row for row in self._table.rows.values() if row not in self._led_to):
            cell = row.cells.get(self._persona)
            if cell and cell.reading and (served := next(self._table.served(row), None)):
                texts = evidence(cell.reading.texts.visible)
                routes.setdefault(texts, set()).update(
                    [path_of(self._routes.name(row.request))] if cell.failure else ()
                )
                controls.setdefault(texts, set()).add(evidence(served[1].texts.visible))
        counts = Counter(text for texts, found in routes.items() for text in texts for _ in found)
        homes = (offer.row.reading_of(self._persona) for offer in self._table.roots if offer.row.is_home)
        at_home = evidence([*self._subject.home, *_visible(homes)])
        wording = at_home | {text for text, count in counts.items() if count > 1}
        stock = frozenset(texts for texts, found in controls.items() if len(found - {texts}) > 1)
        return Usual(wording, self._frame, stock)


def _visible(readings: Iterable[Reading | None]) -> Iterator[str]:
    return (text for reading in readings if reading for text in reading.texts.visible)
