"""What every format reports, worked out once."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from FeatureCrawl.checks.parties import THIRD_PARTY
from FeatureCrawl.model.entries import NOT_REPLAYED, Finding, Run
from FeatureCrawl.model.urls import origin
from FeatureCrawl.reports.faults import SharedFault, shared_faults
from FeatureCrawl.reports.quality import BrokenRule, broken_rules, count_pages, doubtful_rules, measured_pages
from FeatureCrawl.reports.wording import OUTCOMES
from FeatureCrawl.verdict.axe_versions import minor_version
from FeatureCrawl.verdict.bank import why_not
from FeatureCrawl.verdict.coverage import Covered, covered
from FeatureCrawl.verdict.judge import Verdict, not_tolerated
from FeatureCrawl.verdict.measures import counted, some
from FeatureCrawl.verdict.points.state import PointState
from FeatureCrawl.verdict.ratchet import Judged

_WORST = ("red", "got in", "failed", "failing")


@dataclass(frozen=True)
class Report:
    run: Run
    verdict: Verdict
    banked: tuple[str, ...] = ()
    points: tuple[PointState, ...] = ()
    banked_axe: str = ""
    new_to_axe: tuple[str, ...] = ()
    """Rules that are broken where the budget's version of axe-core may have found nothing."""

    @cached_property
    def findings(self) -> list[Judged]:
        """One for each id, red ones first. An id is red if any of its details is, and those details lead."""
        by_id: dict[str, list[Judged]] = defaultdict(list)
        for each in sorted(self._shown, key=lambda each: (each.status != "red", each.finding.id)):
            by_id[each.finding.id].append(each)
        joined = []
        for first, *rest in by_id.values():
            finding = replace(first.finding, detail=" | ".join(each.finding.detail for each in (first, *rest)))
            joined.append(replace(first, finding=finding))
        return joined

    @cached_property
    def covered(self) -> tuple[Covered, ...]:
        return covered(self.run)

    @property
    def headline(self) -> str:
        """The verdict with how much it rests on."""
        return f"{self.totals['Verdict']}: {', '.join(map(str, self.covered))}"

    @cached_property
    def faults(self) -> list[SharedFault]:
        return shared_faults(self._shown)

    @cached_property
    def rules(self) -> list[BrokenRule]:
        return broken_rules(self.run, self.verdict.posture)

    @cached_property
    def doubtful(self) -> list[BrokenRule]:
        return doubtful_rules(self.run)

    @cached_property
    def reasons(self) -> list[str]:
        """The verdict's reasons, with a count of faults in place of the ids of the red findings."""
        ids = sorted(each.finding.id for each in self.findings if each.status == "red")
        faults = sum(fault.status == "red" for fault in self.faults)
        places = f", seen in {len(ids):,} places," if len(ids) > faults else ""
        said = f"{counted(faults, 'fault')}{places} must be mended, or accepted as known."
        return [said if ids and reason == not_tolerated(ids) else reason for reason in self.verdict.reasons]

    @cached_property
    def caveats(self) -> list[str]:
        """What is wrong or unknown, although it does not decide the verdict."""
        run, caveats = self.run, []
        if tolerated := sum(each.status != "red" for each in self.findings):
            caveats.append(f"{counted(tolerated, 'known finding')} {_is(tolerated)} tolerated, and not mended.")
        if poor := count_pages(run.posture):
            extent = f"{poor:,} of {counted(measured_pages(run), 'page')}"
            caveats.append(
                f"Accessibility, keyboard, phone or console rules are broken on {extent}, each counted once."
            )
        if doubts := len(self.doubtful):
            caveats.append(f"{counted(doubts, 'accessibility rule')} could not be decided: a person must look.")
        if failing := [each.point.id for each in self.points if each.state == "failing"]:
            why = ", on faults that are tolerated or were only reported" if self.verdict.result == "green" else ""
            count = counted(len(failing), "test point")
            caveats.append(f"{count} of your checklist {_is(len(failing))} failing{why}: {some(failing)}.")
        return caveats

    @cached_property
    def notices(self) -> list[str]:
        """What a reader must know about this kind of run before trusting or sharing its report."""
        about, notices = self.run.about, []
        if about.private:
            notices.append("This report is private: screenshots and page text are left out. Addresses remain.")
        elif about.audit:
            notices.append(
                "This audit report can hold real people's data. Use --private to leave out screenshots and page text."
            )
        if about.shard:
            notices.append(
                f"This is shard {about.shard[0]} of {about.shard[1]}, so its verdict is partial:"
                " 'featurecrawl merge' gives the whole one."
            )
        if about.narrowed:
            notices.append(
                f"This run is narrowed by {', '.join(about.narrowed)}, so it does not notice pages that"
                " are gone or known findings that are mended."
            )
        if "--since" in about.narrowed:
            notices.append(
                "Pages that draw, load and offer what they did in the run of --since were opened, but their controls,"
                " links and forms were not used. A change that shows only behind them is missed."
            )
        if about.reach == "menu" and self.run.pages:
            notices.append("Only the menu's pages and their first records were opened: --reach controls uses the rest.")
        if unreplayed := sum(one.reason == NOT_REPLAYED for one in self.run.skipped):
            notices.append(
                f"The journeys' writes to {unreplayed} address(es) were not replayed as other personas: that takes"
                " [database] and a server that the run starts, and app.disposable is not enough."
            )
        failed = (one for one in self.run.ignored if one.reason == THIRD_PARTY and one.check != "js_error")
        if servers := sorted({origin(one.url) for one in failed}):
            notices.append(
                f"Requests to {', '.join(servers[:5])} failed, and were taken for a third party's:"
                " add what is yours to app.origins."
            )
        other_axe = about.axe and minor_version(self.banked_axe) not in ("", minor_version(about.axe))
        if other_axe or self.new_to_axe:
            unjudged = ", ".join(self.new_to_axe) or "the rules that differ"
            notices.append(
                f"The budget for page quality was measured with axe-core {self.banked_axe or 'of no known version'},"
                f" and this run uses {about.axe}: new places under {unjudged} are only reported,"
                " until a green run with --update has saved them."
            )
        if about.strict:
            notices.append("This run is strict: no listed finding is tolerated.")
        banks = about.update and not why_not(about, self.verdict)
        if not (about.audit or banks) and any(count.budget is None for count in self.verdict.posture):
            notices.append(
                "Page quality has no budget yet, so it is only reported. A green run with --update sets one."
            )
        return notices

    @cached_property
    def totals(self) -> dict[str, str]:
        run = self.run
        totals = {
            "Verdict": self.verdict.result + (" (partial)" if run.about.shard else ""),
            "Pages": str(len(run.pages)),
            "Checks": str(len(run.checked)),
            "Findings": _tally([each.status for each in self.findings]) or "0",
            "Forbidden requests": _tally([OUTCOMES.get(each.outcome, each.outcome) for each in run.access]),
            "Journeys": _tally([each.status for each in run.journeys]),
            "Test points": _tally([each.state for each in self.points]),
            "Left out": _tally(
                ["skipped"] * len(run.skipped) + ["blocked"] * len(run.blocked) + ["ignored"] * len(run.ignored)
            ),
        }
        return {label: text for label, text in totals.items() if text}

    @cached_property
    def _shown(self) -> list[Judged]:
        if not self.run.about.private:
            return [replace(one, finding=self._with_owner(one.finding)) for one in self.verdict.findings]
        return [replace(one, finding=replace(one.finding, evidence="", screenshot="")) for one in self.verdict.findings]

    def _with_owner(self, finding: Finding) -> Finding:
        """A canary belongs to a persona who rightly received it."""
        if not (proof := finding.proof) or proof.owner:
            return finding
        canaries = self.run.canaries
        leaked = {(one.persona, one.number) for one in canaries if one.text and one.text in proof.passage}
        owner = next((one.by for one in canaries if one.by and (one.persona, one.number) in leaked), "")
        return replace(finding, proof=replace(proof, owner=owner))


def _is(number: int) -> str:
    return "is" if number == 1 else "are"


def _tally(words: list[str]) -> str:
    counts = sorted(Counter(words).items(), key=lambda count: (count[0] not in _WORST, -count[1], count[0]))
    return ", ".join(f"{number} {word}" for word, number in counts)
