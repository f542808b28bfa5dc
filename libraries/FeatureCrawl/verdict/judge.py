"""The verdict: a pure function of the run and the ratchet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from FeatureCrawl.model.entries import Finding, Run
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.measures import Coverage, RuleCount, counted, coverage, journeys_run, posture_counts, some
from FeatureCrawl.verdict.ratchet import Judged, Ratchet

Result = Literal["green", "red", "incomplete"]

STOPPED = "The run was stopped before it ended: run it again."


@dataclass(frozen=True)
class Verdict:
    result: Result
    reasons: tuple[str, ...] = ()
    findings: tuple[Judged, ...] = ()
    stale: tuple[str, ...] = ()
    posture: tuple[RuleCount, ...] = ()
    coverage: tuple[Coverage, ...] = ()

    @property
    def exit_code(self) -> int:
        return {"green": 0, "red": 1, "incomplete": 2}[self.result]


def judge(run: Run, ratchet: Ratchet, today: date, also_red: Iterable[str] = ()) -> Verdict:
    """`also_red` holds further reasons that count only for a full run that lost no work: the test points'."""
    lost = _lost_work(run)
    # What is absent from a run says something only if the run was meant to do everything, and did.
    whole = run.about.full and not lost
    findings = (*run.findings, *(_unseen_canaries(run) if whole else ()))
    judged = tuple(ratchet.weigh(finding, run.about, today) for finding in findings)
    stale = _stale(run, ratchet, judged) if whole and not run.about.strict else ()
    posture, covered = posture_counts(run, ratchet), coverage(run, ratchet)

    red = list(run.about.shard_faults)
    if ids := sorted({each.finding.id for each in judged if each.status == "red"}):
        red.append(not_tolerated(ids))
    strangers = _strangers(run, ratchet, whole)
    red += strangers.values()
    mended = (each for each in stale if (files.KNOWN, each.partition(":")[0]) not in strangers)
    red += [f"The known finding {each} no longer fails: remove it from {files.KNOWN}." for each in mended]
    red += [_overrun(count, ratchet) for count in posture if count.overruns]
    if not any(problem.fatal for problem in run.problems):
        red += [
            f"The test '{test.name}' failed without a finding: {test.message.strip().partition(chr(10))[0]}"
            for test in run.tests
            if test.unexplained
        ]
    if whole:
        red += [*_under_floors(covered), *_journeys_gone(run, ratchet), *also_red]

    incomplete = lost or _idle_oracle(run)
    result: Result = "incomplete" if incomplete else "red" if red else "green"
    return Verdict(result, (*incomplete, *red), judged, stale, posture, covered)


def not_tolerated(ids: list[str]) -> str:
    return f"{counted(len(ids), 'finding')} {'is' if len(ids) == 1 else 'are'} not tolerated: {some(ids, 3)}."


def _strangers(run: Run, ratchet: Ratchet, whole: bool) -> dict[tuple[str, str], str]:
    """A user's own suite may give its pages any persona's name, which only a whole run is sure to have met."""
    if not run.about.personas:
        return {}
    met = {each.persona for each in (*run.pages, *run.checked, *run.findings)}
    strangers = ratchet.strangers({*run.about.personas, *met})
    return {key: said for key, said in strangers.items() if whole or key[0] == files.ACCESS}


def _lost_work(run: Run) -> list[str]:
    if fatal := [problem.reason for problem in run.problems if problem.fatal]:
        # Stopping a run also ends its browsers and workers, which is no news.
        return [STOPPED] if STOPPED in fatal else fatal
    reasons = [problem.reason for problem in run.problems]
    if run.unfinished:
        reasons.append(f"Planned work never ended: {some(list(run.unfinished))}.")
    other_work = run.about.narrowed and (run.checked or run.access or journeys_run(run))
    if not (reasons or run.pages or other_work or run.about.shard):
        reasons.append("No page was walked: run 'featurecrawl doctor' to see what each persona's menu holds.")
    return reasons


def _idle_oracle(run: Run) -> list[str]:
    if run.about.narrowed or run.about.shard or not run.rights or any(rights.differ for rights in run.rights):
        return []
    subjects = set(run.about.personas) - set(run.rights[0].logged_out)
    if any(access.persona in subjects for access in run.access):
        return []
    return [
        "The test of permissions proved nothing, because all personas have the same rights: "
        "add a restricted persona, or declare what one is refused."
    ]


def _unseen_canaries(run: Run) -> Iterator[Finding]:
    seen = {(one.persona, one.number) for one in run.canaries if one.seen}
    for canary in (one for one in run.canaries if (one.persona, one.number) not in seen):
        quoted = f" ('{canary.text}')" if canary.text and not run.about.private else ""
        detail = f"never_sees entry {canary.number}{quoted} reached no entitled persona and may be a typo."
        yield Finding(canary.persona, f"canary-{canary.number}", "oracle", "undecided", detail)


def _stale(run: Run, ratchet: Ratchet, judged: tuple[Judged, ...]) -> tuple[str, ...]:
    idle = [journey for journey in run.journeys if journey.status in ("skipped", "pending")]
    stale = set()
    for entry in ratchet.known:
        persona, section, mode, _ = entry.id.split(":", 3)
        same_id = (each for each in judged if each.finding.id == entry.id)
        fails = any(each.status == "red" or entry.describes(each.finding) for each in same_id)
        skipped = any(unchecked.covers(entry.id) for unchecked in run.unchecked) or (
            section == "journey" and any(each.name == mode and each.persona in ("", persona) for each in idle)
        )
        if not fails and not skipped:
            stale.add(entry.id)
    return tuple(sorted(stale))


def _overrun(count: RuleCount, ratchet: Ratchet) -> str:
    places = some([page.page_id for page in count.overruns])
    broken = f"Page quality got worse: the rule {count.rule}"
    visits = counted(len(count.pages), "visit")
    if ratchet.budget and count.rule not in ratchet.budget.budgets:
        return f"{broken} is new, and is broken on {visits}: {places}."
    if len(count.pages) > (count.budget or 0):
        return f"{broken} is broken on {visits}, over its budget of {count.budget}: {places}."
    return f"{broken} is broken on a page that its budget does not list: {places}."


def _under_floors(covered: tuple[Coverage, ...]) -> Iterator[str]:
    mend = f"find what was lost, or change {files.INVENTORY} on purpose"
    for row in covered:
        who = f"The persona '{row.persona}'" if row.persona else "The run"
        if row.persona and not row.pages:
            yield f"{who} walked no page, unlike before, and so is under its floor: {mend}."
            continue
        if row.pages < row.floors.page_floor:
            fewer = f"Less was seen than before. {who} walked {counted(row.pages, 'page')}"
            yield f"{fewer}, under the floor of {row.floors.page_floor}: {mend}."
        if row.checks < row.floors.check_floor:
            fewer = f"Less was checked than before. {who} ran {counted(row.checks, 'check')}"
            yield f"{fewer}, under the floor of {row.floors.check_floor}: {mend}."


def _journeys_gone(run: Run, ratchet: Ratchet) -> Iterator[str]:
    for name in sorted(set(ratchet.inventory.journeys) - journeys_run(run)):
        why = next((f" ({each.reason.rstrip('.')})" for each in run.journeys if each.name == name and each.reason), "")
        yield f"The journey '{name}' did not run{why}, unlike before: restore it, or remove it from {files.INVENTORY}."
