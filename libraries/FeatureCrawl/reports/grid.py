"""The access grid: what each persona got at each address, with the entries that prove it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from FeatureCrawl.checks.registry import Harm
from FeatureCrawl.model.entries import Access, Finding, Page, Run
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports.saved_report import SavedAccess
from FeatureCrawl.reports.wording import OUTCOMES, harm_of
from FeatureCrawl.verdict.ratchet import Judged

STATES = {
    "leak": "received data that is not theirs",
    "got in": "not theirs, and it was not refused",
    "broken": "the page or request failed",
    "dead end": "offered to them, and then refused",
    "undecided": "the answer proved nothing, or only you can say",
    "read-only": "theirs to read, and it opened",
    "allowed": "theirs, and it opened",
    "refused": "not theirs, and it was refused",
}
"""Where a cell has several, the earliest shows."""
PROBLEMS = ("leak", "got in", "broken", "dead end", "undecided")
_KINDS = {"section": "page", "api": "request"}

Target = tuple[str, str]
"""A kind and a name."""


@dataclass
class Cell:
    """`control` is another persona's probe, for which this one was served."""

    states: set[str] = field(default_factory=set)
    page: Page | None = None
    control: Access | None = None
    probes: list[Access] = field(default_factory=list)
    findings: list[Judged] = field(default_factory=list)

    @property
    def state(self) -> str:
        return next((state for state in STATES if state in self.states), "allowed" if self.control else "undecided")


@dataclass(frozen=True)
class Row:
    """`address` is that of a page whose name is not its address."""

    kind: str
    name: str
    address: str
    cells: dict[str, Cell]

    @property
    def worst(self) -> int:
        states = {cell.state for cell in self.cells.values()}
        return next((rank for rank, state in enumerate(PROBLEMS) if state in states), len(PROBLEMS))

    @property
    def has_problem(self) -> bool:
        return self.worst < len(PROBLEMS)


@dataclass(frozen=True)
class Grid:
    personas: list[str]
    rows: list[Row]


def access_grid(run: Run, findings: Iterable[Judged]) -> Grid:
    """Rows with a problem come first."""
    table = _Table()
    table.add_reach(run)
    table.add_probes(run.access)
    for judged in findings:
        table.add_finding(judged)
    rows = table.rows()
    present = {persona for row in rows for persona in row.cells}
    personas = [name for name in dict.fromkeys([*run.about.personas, *sorted(present)]) if name in present]
    return Grid(personas, sorted(rows, key=lambda row: (row.worst, row.kind, row.name)))


def same_address(name: str) -> str:
    """Equal for the spellings of one address, such as `/settings`, `/settings/` and `GET /settings`."""
    name = name.removeprefix("GET ") if name.startswith("GET /") else name
    return re.sub(r"(?<=[^/])/+(?=$|[?#; ])", "", name)


class _Table:
    """One address is one row, under the kind and the spelling in which it came first."""

    def __init__(self) -> None:
        self._cells: dict[Target, dict[str, Cell]] = {}
        self._first_spelling: dict[tuple[bool, str], Target] = {}
        self._row_at: dict[str, Target] = {}
        self._probed: dict[tuple[str, str, str], list[Cell]] = defaultdict(list)

    def add_reach(self, run: Run) -> None:
        pages = {(page.persona, address(page.url) if page.mode == "edit" else page.section): page for page in run.pages}
        for reached in run.reach:
            cell = self._cell(target := (reached.kind, reached.target), reached.persona)
            cell.states.add("read-only" if reached.read_only else "allowed")
            if own := pages.get((reached.persona, reached.target)):
                cell.page = own
                self._row_at.setdefault(_address(own.url), target)

    def add_probes(self, probes: tuple[Access, ...]) -> None:
        routes = {probe.address for probe in probes if probe.kind == "route"}
        for probe in probes:
            target = ("route", probe.address) if probe.kind == "api" and probe.address in routes else target_of(probe)
            if probe.proof and probe.proof.owner not in ("", probe.persona) and probe.outcome != "undecided":
                self._cell(target, probe.proof.owner).control = probe
            cell = self._cell(target, probe.persona)
            cell.states.add(OUTCOMES.get(probe.outcome, probe.outcome))
            cell.probes.append(probe)
            if probe.outcome != "refused":
                self._probed[probe.persona, *_call(probe)].append(cell)
            if _call(probe)[0] == "GET":
                self._row_at.setdefault(_address(probe.url), target)

    def add_finding(self, judged: Judged) -> None:
        finding = judged.finding
        tried = self._probed.get((finding.persona, *_call(finding)), [])
        # A probe's finding belongs to its cell, and not to the page from which someone else sends that request.
        own_cells = [cell for cell in tried if any(each.detail == finding.detail for each in cell.probes)]
        own_cells = own_cells or (tried if finding.mode == "oracle" else [])
        for cell in own_cells or [self._cell(target, finding.persona) for target in self._targets(finding)]:
            cell.states.add(_state(finding))
            if judged not in cell.findings:
                cell.findings.append(judged)

    def rows(self) -> list[Row]:
        places = {target: place for place, target in reversed(self._row_at.items()) if target[0] == "section"}
        rows = []
        for (kind, name), cells in self._cells.items():
            place = places.get((kind, name), "")
            rows.append(Row(_KINDS.get(kind, kind), name, "" if place == same_address(name) else place, dict(cells)))
        return rows

    def _cell(self, target: Target, persona: str) -> Cell:
        target = self._first_spelling.setdefault((target[0] == "tool", same_address(target[1])), target)
        return self._cells.setdefault(target, defaultdict(Cell))[persona]

    def _targets(self, finding: Finding) -> list[Target]:
        """The page that has the fault, and the request at fault. A page that only leads to the fault has none."""
        if not finding.url or finding.persona == "stage" or finding.check == "outcome":
            return []
        page, (method, request) = _address(finding.url), _call(finding)
        own = self._row_at.get(page) or ("record" if finding.mode == "edit" else "section", page)
        if (method, request) == ("GET", page):
            return [own]
        is_link = method == "GET" and finding.check in ("offered_refused", "load", "bounced", "dead_link")
        known = self._row_at.get(request) if method == "GET" else None
        other = known or (("section", request) if is_link else ("api", f"{method} {request}"))
        return [other] if is_link else [own, other]


def target_of(probe: Access | SavedAccess) -> Target:
    if probe.kind == "section":
        return probe.kind, probe.section
    if probe.check.startswith("tool_deeplink:"):
        return probe.kind, probe.check.removeprefix("tool_deeplink:")
    what = {"api_write": " (write)", "project_filter": " (the list's rows)"}.get(probe.check, "")
    return probe.kind or "address", (probe.address or probe.url) + what


def _address(url: str) -> str:
    return same_address(address(url))


def _call(entry: Access | Finding) -> tuple[str, str]:
    if entry.proof:
        return entry.proof.method, _address(entry.proof.url)
    return "GET", _address((entry.failed_url if isinstance(entry, Finding) else "") or entry.url)


def _state(finding: Finding) -> str:
    if finding.check.partition(":")[0].endswith("leak"):
        return "leak"
    if finding.check == "offered_refused":
        return "dead end"
    return {Harm.WRITE: "got in", Harm.LEAK: "got in", Harm.DOUBT: "undecided"}.get(harm_of(finding.check), "broken")
