"""From a persona's rulings to results: one for each page of the menu and its records, and one for each other route."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.claims import Whose
from FeatureCrawl.access.expected import Expected, as_saved
from FeatureCrawl.access.judge import NO_OWNER, Judge, Ruling
from FeatureCrawl.access.outcome import State
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Offer, Row
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.model.entries import SavedRequest, TargetKind
from FeatureCrawl.model.observation import Fault, Site
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import address, has_id, path_of

MOST_SAVED = 20
_WORST_FIRST = ("served", "crash", "undecided", "refused", "open", "left")
_ALSO_NAMED = 5
SAVED_MEND = "it was refused when refusals were last saved: if that is meant, take it out of crawl_access.json"


@dataclass(frozen=True)
class Name:
    """What a cell is reported as. One that is not `of_the_menu` has its route for a `section`."""

    section: str
    check: str
    kind: TargetKind
    of_the_menu: bool = True


@dataclass
class Result:
    """`probe` tells it from the others of its section. `origin` is the menu's section that led to it."""

    persona: str
    name: Name
    probe: str
    url: str
    state: State
    detail: str = ""
    origin: str = ""
    proof: Proof | None = None
    faults: list[Fault] = field(default_factory=list)
    requests: tuple[SavedRequest, ...] = ()
    key: str = ""
    is_saved: bool = False
    is_own: bool = False
    """Only this shard's browser has found it."""


@dataclass
class Results:
    """`mend` is the setting in which an address is declared to be the persona's.

    An audit does not have `every_persona`, and none of those that it has need be entitled to a page.
    """

    persona: str
    judge: Judge
    records: Records
    routes: Routes
    site: Site
    expected: Mapping[Row, Expected]
    mend: str
    every_persona: bool = True

    def of(self, rulings: Iterable[Ruling]) -> list[Result]:
        groups: dict[tuple[str, str], list[tuple[Name, Ruling]]] = defaultdict(list)
        for ruling in rulings:
            name = self.name_of(ruling)
            groups[name.section, self._probe(ruling.row, name) if name.of_the_menu else ""].append((name, ruling))
        results = [self._result(group) for group in groups.values()]
        return list(_one_fault_for_each_id(results))

    def name_of(self, ruling: Ruling) -> Name:
        row, expected = ruling.row, self.expected.get(ruling.row)
        if expected and expected.kind != "route":
            return Name(expected.section, expected.check, expected.kind)
        if ruling.ground == "holds":
            section = self._section_of(row)
            return Name(section or self._route(row), "project_filter", "api", bool(section))
        name = None if row.control or expected else self._in_the_menu(row)
        if name and (ruling.ground != "question" or name.kind != "section"):
            return name
        is_a_page = (row.control or row).source in ("link", "named")
        has_route = self.judge.claims.has_route(row) or (row.control and not row.is_about_their_own)
        check = "other_project_record" if has_route else "no_grant" if is_a_page else "api_read"
        return Name(self._route(row), expected.check if expected else check, "route", of_the_menu=False)

    def _route(self, row: Row) -> str:
        return self.routes.name((row.control or row).request)

    def _probe(self, row: Row, name: Name) -> str:
        return f"{call_of(row.request)} of {name.section}" if row.source == "call" else address(row.request.url)

    def _in_the_menu(self, row: Row) -> Name | None:
        """A section, a record of a section's list, or a call that fills one of those."""
        if row.section and any(offer.by is None and not offer.inferred for offer in self._offers(row)):
            return Name(row.section, "no_grant", "section")
        if row.source != "call":
            return self._as_a_record(row)
        for page in (offer.by for offer in self._offers(row) if offer.by and not offer.way):
            section = self._list_of(page) if page.source == "call" else None
            if section and section not in self.records.led_to[self.persona]:
                return Name(section.section, "api_read", "api")
            name = None if page.source == "call" else self._in_the_menu(page)
            if name and (name.kind == "section" or self.judge.claims.of(page).whose is not Whose.THEIRS):
                return Name(name.section, "api_read", "api")
        return None

    def _as_a_record(self, row: Row) -> Name | None:
        leading = (offer for offer in self._offers(row) if offer.leads and (not offer.link or offer.role == "record"))
        lists = [page for offer in leading if offer.by and (page := self._list_of(offer.by))]
        if not lists:
            return None
        page = max(lists, key=lambda page: path_of(row.request.url).startswith(path_of(page.request.url).rstrip("s")))
        has_it = page in self.records.led_to[self.persona]
        return Name(page.section, "other_project_record" if has_it else "no_grant", "record")

    def _list_of(self, row: Row) -> Row | None:
        """The section that is this list, or that this call fills, or of which this is a further page."""
        for _ in range(100):
            offer = row.first
            is_part_of_it = offer and (row.source == "call" or (offer.link and offer.link.role == "paging"))
            if row.is_section or not (offer and offer.by and is_part_of_it):
                break
            row = offer.by
        return row if row.is_section else None

    def _section_of(self, row: Row) -> str:
        page = self._list_of(row)
        return page.section if page else ""

    def _offers(self, row: Row) -> Sequence[Offer]:
        return self.records.offers_of.get(row, ())

    def _result(self, group: list[tuple[Name, Ruling]]) -> Result:
        rulings = [self._as_expected(ruling) for _, ruling in group]
        worst = min(rulings, key=lambda ruling: (_WORST_FIRST.index(ruling.state), ruling.ground != "canary"))
        name, row, cell = group[rulings.index(worst)][0], worst.row, worst.cell
        request, status = row.request, cell.reading.status if cell and cell.reading else 0
        probe = self._probe(row, name) if name.of_the_menu else name.section
        result = Result(self.persona, name, probe, request.url, worst.state, worst.detail, row.section)
        result.proof = Proof(request.method, request.url, status, worst.passage, worst.owner, self._route(row))
        result.is_saved = any(ruling.row in self.expected and self.expected[ruling.row].saved for ruling in rulings)
        result.key = row.key
        result.is_own = any(ruling.row.is_own for ruling in rulings)
        refused = [ruling.row for ruling in rulings if ruling.state == "refused" and ruling.row.source != "made"]
        refused.sort(key=lambda row: row not in self.expected)
        result.requests = tuple(as_saved(row.request, self.site) for row in refused[:MOST_SAVED] if row.sendable)
        if worst.state == "refused" and name.kind == "route" and not result.requests:
            result.name = replace(name, kind="api")
        if worst.state in ("served", "crash", "undecided"):
            self._add_fault(result, worst, [ruling for ruling in rulings if ruling.state == worst.state])
        return result

    def _as_expected(self, ruling: Ruling) -> Ruling:
        """What must be refused is never merely left. A saved record that is gone says nothing."""
        expected = self.expected.get(ruling.row)
        must = expected and (expected.declared or expected.kind in ("section", "tool"))
        must = must and (self.every_persona or ruling.detail != NO_OWNER)
        return replace(ruling, state="undecided") if ruling.state == "left" and must else ruling

    def _add_fault(self, result: Result, worst: Ruling, like: list[Ruling]) -> None:
        if worst.ground == "canary" and worst.cell:
            if worst.besides and result.name.of_the_menu:
                self._add_fault(result, worst.besides, [])
            result.faults = [*result.faults, *worst.cell.leaks[:1]]
            return
        expected, claim = self.expected.get(worst.row), worst.claim
        answered = f" answered {result.proof.status}" if result.proof and result.proof.status else ""
        result.detail = f"{call_of(worst.row.request)}{answered}: {worst.detail}".replace(KEY, MASK)
        others = [ruling.row.request for ruling in like if ruling is not worst]
        named = [address(request.url) for request in others if request.method == "GET" and not has_id(request.url)]
        result.detail += f"; so does {', '.join(named[:_ALSO_NAMED])}" if named else ""
        check = result.name.check if worst.state == "served" else worst.state
        is_withheld = claim is not None and claim.whose in (Whose.WITHHELD, Whose.OF_A_REFUSED_RECORD)
        if worst.state == "served" and expected and not expected.declared and not is_withheld:
            check, result.name = "access_gained", replace(result.name, check="access_gained")
            meant = address(result.url).replace(KEY, "*")
            since = f'it was refused in the run of --since: if that is meant, add "{meant}" to {self.mend}'
            result.detail += f"; {SAVED_MEND if expected.saved else since}"
        elif claim and not (expected and expected.declared):
            meant = (
                result.probe.replace("{id}", "*") if result.probe.startswith("/") else address(worst.row.request.url)
            )
            # One address may take every call that is posted, and allowing it would allow them all.
            advice = f'add "{meant}" to {self.mend}' if worst.row.request.method == "GET" else "accept this finding"
            result.detail += f"; {claim.why}; if that is meant, {advice}"
        check = "leak" if worst.smuggled else check
        asks, evidence = worst.ground == "question", "\n".join(dict.fromkeys(address(other.url) for other in others))
        result.faults = [Fault(check, result.detail, evidence=evidence, proof=result.proof, question=asks)]


def _one_fault_for_each_id(results: Sequence[Result]) -> Iterator[Result]:
    """A list with a hundred records that are served has one missing check. A page that is served explains its calls."""
    pages = (result for result in results if result.name.kind in ("section", "record"))
    served = {result.name.section for result in pages if result.faults and result.state == "served"}
    first: dict[tuple[str, str], Result] = {}
    for result in results:
        for fault in result.faults[:1]:
            earlier = first.setdefault((result.name.section, fault.check), result)
            if earlier is not result:
                earlier.faults[:1], result.faults = [_also_at(earlier.faults[0], result.probe)], []
            elif result.name.check == "api_read" and result.state != "crash" and result.name.section in served:
                del first[result.name.section, fault.check]
                result.faults = []
        yield result


def _also_at(fault: Fault, probe: str) -> Fault:
    """An address with no id may be a page of its own, with a check of its own, and so is named."""
    is_named = probe.startswith("/") and not has_id(probe) and fault.evidence.count("\n") < _ALSO_NAMED - 1
    detail = f"{fault.detail}; also at {probe}" if is_named else fault.detail
    return replace(fault, detail=detail, evidence=f"{fault.evidence}\n{probe}".strip())
