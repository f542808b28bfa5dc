"""The access grid: what each persona got at each address, with the entries that prove it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from FeatureCrawl.checks.registry import Harm
from FeatureCrawl.model.entries import Access, Finding, Page, Run
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports.json_report import SavedAccess
from FeatureCrawl.reports.wording import OUTCOMES, harm_of
from FeatureCrawl.verdict.ratchet import Judged

STATES = {
    "leak": "received data that is not theirs",
    "got in": "not theirs, and it was not refused",
    "broken": "the page or request failed",
    "undecided": "the answer proved nothing",
    "read-only": "theirs to read, and it opened",
    "allowed": "theirs, and it opened",
    "refused": "not theirs, and it was refused",
}
"""Where a cell has several, the earliest shows."""
PROBLEMS = ("leak", "got in", "broken", "undecided")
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
    cells: dict[Target, dict[str, Cell]] = defaultdict(lambda: defaultdict(Cell))
    at: dict[str, Target] = {}
    pages: dict[tuple[str, str], Page] = {}
    target: Target
    for page in run.pages:
        pages[page.persona, address(page.url) if page.mode == "edit" else page.section] = page
    for reached in run.reach:
        cell = cells[target := (reached.kind, reached.target)][reached.persona]
        cell.states.add("read-only" if reached.read_only else "allowed")
        if own := pages.get((reached.persona, reached.target)):
            cell.page = own
            at.setdefault(address(own.url), target)
    probed: dict[tuple[str, str, str], list[Cell]] = defaultdict(list)
    routes = {probe.address for probe in run.access if probe.kind == "route"}
    for probe in run.access:
        target = ("route", probe.address) if probe.kind == "api" and probe.address in routes else target_of(probe)
        if probe.proof and probe.proof.owner not in ("", probe.persona) and probe.outcome != "undecided":
            cells[target][probe.proof.owner].control = probe
        cell = cells[target][probe.persona]
        cell.states.add(OUTCOMES.get(probe.outcome, probe.outcome))
        cell.probes.append(probe)
        probed[probe.persona, *_call(probe)] += [cell] * (probe.outcome != "refused")
        if _call(probe)[0] == "GET":
            at.setdefault(address(probe.url), target)
    for judged in findings:
        finding = judged.finding
        tried = probed.get((finding.persona, *_call(finding)), [])
        # A probe's finding belongs to its cell, and not to the page from which someone else sends that request.
        own_cells = [cell for cell in tried if any(each.detail == finding.detail for each in cell.probes)]
        own_cells = own_cells or (tried if finding.mode == "oracle" else [])
        for cell in own_cells or [cells[target][finding.persona] for target in _targets(finding, at)]:
            cell.states.add(_state(finding))
            cell.findings += [] if judged in cell.findings else [judged]
    named = {target: place for place, target in reversed(at.items()) if target[0] == "section" and target[1] != place}
    rows = [Row(_KINDS.get(key[0], key[0]), key[1], named.get(key, ""), dict(row)) for key, row in cells.items()]
    present = {persona for row in rows for persona in row.cells}
    personas = [name for name in dict.fromkeys([*run.about.personas, *sorted(present)]) if name in present]
    return Grid(personas, sorted(rows, key=lambda row: (row.worst, row.kind, row.name)))


def target_of(probe: Access | SavedAccess) -> Target:
    if probe.kind == "section":
        return probe.kind, probe.section
    if probe.check.startswith("tool_deeplink:"):
        return probe.kind, probe.check.removeprefix("tool_deeplink:")
    what = {"api_write": " (write)", "project_filter": " (the list's rows)"}.get(probe.check, "")
    return probe.kind or "address", (probe.address or probe.url) + what


def _call(entry: Access | Finding) -> tuple[str, str]:
    return (entry.proof.method, address(entry.proof.url)) if entry.proof else ("GET", address(entry.url))


def _targets(finding: Finding, at: dict[str, Target]) -> list[Target]:
    """The page that has the fault, and then the request at fault if that is another."""
    if not finding.url or finding.persona == "stage" or finding.check == "outcome":
        return []
    page = address(finding.url)
    targets = [at.get(page) or (("record", page) if finding.mode == "edit" else ("section", page))]
    method, request = _call(finding)
    if (method, request) != ("GET", page):
        targets.append((method == "GET" and at.get(request)) or ("api", f"{method} {request}"))
    return targets


def _state(finding: Finding) -> str:
    if finding.check.partition(":")[0].endswith("leak"):
        return "leak"
    return {Harm.WRITE: "got in", Harm.LEAK: "got in", Harm.DOUBT: "undecided"}.get(harm_of(finding.check), "broken")
