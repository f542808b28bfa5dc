"""What every format reports, worked out once."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from FeatureCrawl.checks.parties import THIRD_PARTY
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.urls import origin
from FeatureCrawl.verdict.bank import why_not
from FeatureCrawl.verdict.coverage import Covered, covered
from FeatureCrawl.verdict.judge import Verdict
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.points.state import PointState
from FeatureCrawl.verdict.ratchet import Judged


@dataclass(frozen=True)
class Report:
    run: Run
    verdict: Verdict
    banked: tuple[str, ...] = ()
    points: tuple[PointState, ...] = ()
    banked_axe: str = ""

    @cached_property
    def findings(self) -> list[Judged]:
        """One for each id, red ones first. An id is red if any of its details is, and those details lead."""
        by_id: dict[str, list[Judged]] = defaultdict(list)
        for each in sorted(self.verdict.findings, key=lambda each: (each.status != "red", each.finding.id)):
            by_id[each.finding.id].append(each)
        joined = []
        for first, *rest in by_id.values():
            finding = replace(first.finding, detail=" | ".join(each.finding.detail for each in (first, *rest)))
            if self.run.about.private:
                finding = replace(finding, evidence="", screenshot="")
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
                f"This run is narrowed by {', '.join(about.narrowed)}: floors and stale entries are not judged."
            )
        if about.reach == "menu" and self.run.pages:
            notices.append("Only the menu's pages and their first records were opened: --reach controls uses the rest.")
        failed = (one for one in self.run.ignored if one.reason == THIRD_PARTY and one.check != "js_error")
        if servers := sorted({origin(one.url) for one in failed}):
            notices.append(
                f"Requests to {', '.join(servers[:5])} failed, and were taken for a third party's:"
                " add what is yours to app.origins."
            )
        if about.axe and self.banked_axe not in ("", about.axe):
            notices.append(
                f"The posture budget was measured with axe-core {self.banked_axe}, and this run uses {about.axe}:"
                " a rule may be rated differently."
            )
        if about.strict:
            notices.append("This run is strict: no listed finding is tolerated.")
        banks = about.update and not why_not(about, self.verdict)
        if not (about.audit or banks) and any(count.budget is None for count in self.verdict.posture):
            notices.append("Posture has no budget yet, so it is only reported. A green run with --update writes one.")
        return notices

    @cached_property
    def totals(self) -> dict[str, str]:
        run = self.run
        totals = {
            "Verdict": self.verdict.result + (" (partial)" if run.about.shard else ""),
            "Pages": str(len(run.pages)),
            "Checks": str(len(run.checked)),
            "Findings": _tally([each.status for each in self.findings]) or "0",
            "Probes": _tally([each.outcome for each in run.access]),
            "Journeys": _tally([each.status for each in run.journeys]),
            "Test points": _tally([each.state for each in self.points]),
            "Left out": _tally(
                ["skipped"] * len(run.skipped) + ["blocked"] * len(run.blocked) + ["ignored"] * len(run.ignored)
            ),
        }
        return {label: text for label, text in totals.items() if text}

    @cached_property
    def posture_lines(self) -> dict[str, str]:
        return {
            count.rule: counted(len(count.pages), "page") + ("" if count.budget is None else f", budget {count.budget}")
            for count in self.verdict.posture
        }


def _tally(words: list[str]) -> str:
    counts = sorted(Counter(words).items(), key=lambda count: (count[0] != "red", -count[1], count[0]))
    return ", ".join(f"{number} {word}" for word, number in counts)
