"""The verdict: a pure function of the run and the ratchet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from FeatureCrawl.model.entries import Finding, RobotTest, Run
from FeatureCrawl.model.redaction import redact_url
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.files import Listed
from FeatureCrawl.verdict.floors import under_floors
from FeatureCrawl.verdict.measures import Coverage, RuleCount, counted, coverage, journeys_run, posture_counts, some
from FeatureCrawl.verdict.ratchet import Judged, Ratchet

Result = Literal["green", "red", "incomplete"]

STOPPED = "The run was stopped before it ended."
NEVER_ENDED = "Planned work never ended"


@dataclass(frozen=True)
class Verdict:
    result: Result
    reasons: tuple[str, ...] = ()
    findings: tuple[Judged, ...] = ()
    stale: tuple[str, ...] = ()
    posture: tuple[RuleCount, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    stale_causes: tuple[str, ...] = ()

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
    mended = list(_stale(run, ratchet, judged)) if whole and not run.about.strict else []
    stale = tuple(sorted({redact_url(entry.id) for entry in mended if entry.id}))
    stale_causes = tuple(sorted({redact_url(entry.cause) for entry in mended if not entry.id}))
    posture, covered = posture_counts(run, ratchet), coverage(run, ratchet)

    red = list(run.about.shard_faults)
    if ids := sorted({each.finding.id for each in judged if each.status == "red"}):
        red.append(not_tolerated(ids))
    strangers = _strangers(run, ratchet, whole)
    red += strangers.values()
    red += [_overrun(count, ratchet) for count in posture if count.overruns]
    if not any(problem.fatal for problem in run.problems):
        red += [_failed(test, ids) for test in run.tests if test.unexplained]
    if whole:
        red += [*under_floors(run, ratchet, covered), *_journeys_gone(run, ratchet), *also_red]
    red += [no_longer_fails(name) for name in stale if (files.KNOWN, name.partition(":")[0]) not in strangers]
    red += [no_longer_fails(f"'{cause}'") for cause in stale_causes]

    incomplete = lost or _idle_oracle(run)
    result: Result = "incomplete" if incomplete else "red" if red else "green"
    return Verdict(result, (*incomplete, *red), judged, stale, posture, covered, stale_causes)


def not_tolerated(ids: list[str]) -> str:
    return f"{counted(len(ids), 'finding')} {'is' if len(ids) == 1 else 'are'} not tolerated: {some(ids, 3)}."


def no_longer_fails(name: str) -> str:
    return f"The known finding {name} no longer fails: remove it from {files.KNOWN}."


def _failed(test: RobotTest, red_ids: list[str]) -> str:
    how = "also failed in a step of its own" if set(test.found) & set(red_ids) else "failed without a finding"
    first_line = test.message.strip().partition("\n")[0]
    return f"The test '{test.name}' {how}: {first_line}"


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
    if unfinished := [*run.unfinished] or [work.key for work in run.work if not work.done]:
        reasons.append(f"{NEVER_ENDED}: {some(unfinished)}.")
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
    seen = {(canary.persona, canary.number) for canary in run.canaries if canary.seen}
    for canary in (canary for canary in run.canaries if (canary.persona, canary.number) not in seen):
        quoted = f" ('{canary.text}')" if canary.text and not run.about.private else ""
        detail = f"never_sees entry {canary.number}{quoted} reached no entitled persona and may be a typo."
        yield Finding(canary.persona, f"canary-{canary.number}", "oracle", "undecided", detail)


def _stale(run: Run, ratchet: Ratchet, judged: tuple[Judged, ...]) -> Iterator[Listed]:
    for entry in ratchet.known:
        named = (each for each in judged if entry.names(each.finding))
        fails = any(each.status == "red" or not entry.why_not(each.finding) for each in named)
        if not fails and not _was_skipped(run, entry.id or entry.seen_at):
            yield entry


def _was_skipped(run: Run, finding_id: str) -> bool:
    if not finding_id:
        return False
    persona, section, mode, _ = finding_id.split(":", 3)
    idle = (journey for journey in run.journeys if journey.status in ("skipped", "pending"))
    if section == "journey" and any(journey.name == mode and journey.persona in ("", persona) for journey in idle):
        return True
    return any(unchecked.covers(finding_id) for unchecked in run.unchecked)


def _overrun(count: RuleCount, ratchet: Ratchet) -> str:
    places = some([page.page_id for page in count.overruns])
    broken = f"Page quality got worse: the rule {count.rule}"
    extent = counted(len(count.pages), "place")
    if ratchet.budget and count.rule not in ratchet.budget.budgets:
        return f"{broken} is new, and is broken in {extent}: {places}."
    if len(count.pages) > (count.budget or 0):
        return f"{broken} is broken in {extent}, over its budget of {count.budget}: {places}."
    return f"{broken} is broken on a page that its budget does not list: {places}."


def _journeys_gone(run: Run, ratchet: Ratchet) -> Iterator[str]:
    for name in sorted(set(ratchet.inventory.journeys) - journeys_run(run)):
        why = next((f" ({each.reason.rstrip('.')})" for each in run.journeys if each.name == name and each.reason), "")
        yield f"The journey '{name}' did not run{why}, unlike before: restore it, or remove it from {files.INVENTORY}."
