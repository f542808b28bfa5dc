"""What every format reports, worked out once."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from FeatureCrawl.model.entries import Finding, Run, Skipped
from FeatureCrawl.reports import notices
from FeatureCrawl.reports.causes import Cause, by_cause
from FeatureCrawl.reports.next_steps import next_steps
from FeatureCrawl.reports.quality import BrokenRule, broken_rules, count_pages, doubtful_rules, pages_seen
from FeatureCrawl.reports.unfinished import PersonaWork, work_by_persona
from FeatureCrawl.reports.wording import OUTCOMES
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.coverage import Covered, as_skipped, covered
from FeatureCrawl.verdict.judge import Verdict, no_longer_fails, not_tolerated
from FeatureCrawl.verdict.measures import counted, some
from FeatureCrawl.verdict.points.state import PointState
from FeatureCrawl.verdict.ratchet import Judged

_WORST = ("red", "got in", "failed", "failing")
_MOST_STALE_LINES = 3


@dataclass(frozen=True)
class Report:
    """`out` is the output folder, as a command names it."""

    run: Run
    verdict: Verdict
    banked: tuple[str, ...] = ()
    points: tuple[PointState, ...] = ()
    banked_axe: str = ""
    out: str = "."
    new_to_axe: tuple[str, ...] = ()
    """Rules that are broken where the budget's version of axe-core may have found nothing."""

    @cached_property
    def details(self) -> dict[str, list[Judged]]:
        """By id, with the red ones first."""
        by_id: dict[str, list[Judged]] = defaultdict(list)
        for judged in sorted(self._shown, key=lambda judged: (judged.status != "red", judged.finding.id)):
            by_id[judged.finding.id].append(judged)
        return dict(by_id)

    @cached_property
    def findings(self) -> list[Judged]:
        """One for each id, red ones first. An id is red if any of its details is, and those details lead."""
        joined = []
        for first, *rest in self.details.values():
            finding = replace(first.finding, detail=" | ".join(each.finding.detail for each in (first, *rest)))
            joined.append(replace(first, finding=finding))
        return joined

    @cached_property
    def causes(self) -> list[Cause]:
        return by_cause(self._shown)

    @cached_property
    def red_causes(self) -> list[Cause]:
        return [cause for cause in self.causes if cause.status == "red"]

    @cached_property
    def is_cut(self) -> bool:
        """It stopped with work left, so nobody knows how much there was to find."""
        run = self.run
        undone = run.unfinished or any(not work.done for work in run.work)
        return bool(undone) or any(problem.fatal for problem in run.problems)

    @cached_property
    def covered(self) -> tuple[Covered, ...]:
        return covered(self.run, self.is_cut)

    @cached_property
    def skipped(self) -> list[Skipped]:
        """All that was found and not done."""
        return [*self.run.skipped, *(as_skipped(left) for kind in self.covered for left in kind.left)]

    @cached_property
    def work(self) -> list[PersonaWork]:
        return work_by_persona(self.run) if self.is_cut else []

    @property
    def extent(self) -> str:
        """How much the verdict rests on."""
        if not self.is_cut:
            return ", ".join(map(str, self.covered))
        probes = self.covered[-1]
        tested = f"{counted(probes.done, 'probe')} decided" if probes.done else str(probes)
        return f"stopped after {counted(len(self.run.pages), 'page')}, {tested}"

    @property
    def headline(self) -> str:
        return f"{self.totals['Verdict']}: {self.extent}"

    @cached_property
    def rules(self) -> list[BrokenRule]:
        return broken_rules(self.run, self.verdict.posture)

    @cached_property
    def doubtful(self) -> list[BrokenRule]:
        return doubtful_rules(self.run)

    @cached_property
    def stale(self) -> list[str]:
        return [*self.verdict.stale, *(f"'{cause}'" for cause in self.verdict.stale_causes)]

    @cached_property
    def reasons(self) -> list[str]:
        """The verdict's reasons but for stale entries, with a count of causes in place of the red findings' ids."""
        ids = sorted(each.finding.id for each in self.findings if each.status == "red")
        places = f", seen in {len(ids):,} findings," if len(ids) > len(self.red_causes) else ""
        said = f"{counted(len(self.red_causes), 'cause')}{places} must be mended, or accepted as known."
        stale = set(map(no_longer_fails, self.stale))
        reasons = (reason for reason in self.verdict.reasons if reason not in stale)
        return [said if ids and reason == not_tolerated(ids) else reason for reason in reasons]

    @cached_property
    def stale_reasons(self) -> list[str]:
        """They come after all that is new."""
        given = set(self.verdict.reasons)
        stale = [name for name in self.stale if no_longer_fails(name) in given]
        if len(stale) <= _MOST_STALE_LINES:
            return list(map(no_longer_fails, stale))
        return [f"{len(stale):,} known findings no longer fail: remove them from {files.KNOWN}. {some(stale, 3)}."]

    @cached_property
    def next_steps(self) -> list[str]:
        return next_steps(self.run, self.verdict, self.out)

    @cached_property
    def left_alone(self) -> list[str]:
        """One line, if the reach left anything because it might not only read."""
        return notices.left_alone(self.covered)

    @cached_property
    def caveats(self) -> list[str]:
        """What is wrong or unknown, although it does not decide the verdict."""
        run, caveats = self.run, []
        if tolerated := sum(each.status != "red" for each in self.findings):
            causes = len(self.causes) - len(self.red_causes)
            shared = f" They have {counted(causes, 'cause')}." if 0 < causes < tolerated else ""
            said = f"{counted(tolerated, 'known finding')} {_is(tolerated)} tolerated, and not mended."
            caveats.append(said + shared)
        if poor := count_pages(run.posture):
            extent = f"{poor:,} of {counted(pages_seen(run), 'page')}"
            caveats.append(f"Accessibility, keyboard, phone or console rules are broken on {extent}.")
        if doubts := len(self.doubtful):
            caveats.append(f"{counted(doubts, 'accessibility rule')} could not be decided: a person must look.")
        if failing := [each.point.id for each in self.points if each.state == "failing"]:
            why = ", on faults that are tolerated or were only reported" if self.verdict.result == "green" else ""
            count = counted(len(failing), "test point")
            caveats.append(f"{count} of your checklist {_is(len(failing))} failing{why}: {some(failing)}.")
        return caveats

    @cached_property
    def notices(self) -> list[str]:
        return list(notices.notices(self.run, self.verdict, self.banked_axe, self.new_to_axe))

    @cached_property
    def totals(self) -> dict[str, str]:
        run = self.run
        left_out = {"skipped": len(self.skipped), "blocked": len(run.blocked), "ignored": len(run.ignored)}
        totals = {
            "Verdict": self.verdict.result + (" (partial)" if run.about.shard else ""),
            "Causes": _counts(Counter(cause.status for cause in self.causes)),
            "Findings": _counts(Counter(each.status for each in self.findings)) or "0",
            "Pages": str(len(run.pages)),
            "Checks": str(len(run.checked)),
            "Probes": _counts(self._probes()),
            "Journeys": _counts(Counter(each.status for each in run.journeys)),
            "Test points": _counts(Counter(each.state for each in self.points)),
            "Left out": _counts(left_out),
        }
        return {label: text for label, text in totals.items() if text}

    def _probes(self) -> dict[str, int]:
        """They add up to the figures of the coverage."""
        probes = self.covered[-1]
        decided = Counter(OUTCOMES.get(each.outcome, each.outcome) for each in self.run.access)
        undecided = min(decided.pop("undecided", 0), len(probes.left))
        others = {"allowed": probes.done - decided.total(), "not tried": len(probes.left) - undecided}
        return {**decided, "undecided": undecided, **others}

    @cached_property
    def _shown(self) -> list[Judged]:
        findings = self.verdict.findings
        if self.run.about.private:
            return [replace(each, finding=replace(each.finding, evidence="", screenshot="")) for each in findings]
        return [replace(each, finding=self._with_owner(each.finding)) for each in findings]

    def _with_owner(self, finding: Finding) -> Finding:
        """A canary belongs to a persona who rightly received it."""
        if not (proof := finding.proof) or proof.owner:
            return finding
        canaries = self.run.canaries
        leaked = {(each.persona, each.number) for each in canaries if each.text and each.text in proof.passage}
        owners = {each.by for each in canaries if each.by and (each.persona, each.number) in leaked}
        owner = next((name for name in (*self.run.about.personas, *sorted(owners)) if name in owners), "")
        return replace(finding, proof=replace(proof, owner=owner))


def _is(number: int) -> str:
    return "is" if number == 1 else "are"


def _counts(numbers: Mapping[Any, int]) -> str:
    counts = sorted(numbers.items(), key=lambda count: (count[0] not in _WORST, -count[1], count[0]))
    return ", ".join(f"{number:,} {word}" for word, number in counts if number > 0)
