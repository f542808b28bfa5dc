"""What a run showed, and what that makes of a mutant. Pure."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from FeatureCrawl.model.entries import Run
from FeatureCrawl.reports.reproduce import work_of
from FeatureCrawl.verdict.judge import judge
from FeatureCrawl.verdict.ratchet import Ratchet

Outcome = Literal["killed", "survived", "not_injected", "not_reached", "invalid"]

NO_BUDGET = "it turns a run red only once a budget of page quality is saved with 'featurecrawl run --update'"
_OF_HEALTH = re.compile(
    r"(?:[^:]*:){3}(?:(?:http:|api:|a11y:|error_|phone_).*|\w+_error|load|blank|stuck|keyboard|request_failed)"
)


@dataclass(frozen=True)
class Sign:
    """A finding, a broken posture rule or a failed test. `work` is its section, or `journey:NAME`."""

    id: str
    text: str
    red: bool = True
    work: str = ""
    note: str = ""

    def __str__(self) -> str:
        return f"{self.id}: {self.text.strip().splitlines()[-1][:200]}" if self.text.strip() else self.id


@dataclass(frozen=True)
class Observed:
    """`trouble` says why the run proves nothing. `ran` holds the places and tests in which anything was checked."""

    signs: tuple[Sign, ...] = ()
    trouble: str = ""
    ran: frozenset[str] = frozenset()
    output: str = ""


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    detail: str = ""
    caught_by: str = ""


def observe(run: Run, ratchet: Ratchet, today: date) -> Observed:
    verdict = judge(run, ratchet, today)
    signs = [
        Sign(one.finding.id, one.finding.detail, one.status == "red", work_of(one.finding), one.note)
        for one in verdict.findings
    ]
    note = "its page is within the budget of page quality" if ratchet.budget else NO_BUDGET
    for one in run.posture:
        over = ratchet.overruns(one, run.about)
        signs.append(Sign(one.key, one.detail, over, one.section, "" if over else note))
    signs += [Sign(test.name, test.message) for test in run.tests if test.unexplained]
    ran = {one.page_id for one in run.checked} | {test.name for test in run.tests if test.status != "SKIP"}
    trouble = verdict.reasons[0] if verdict.result == "incomplete" else ""
    return Observed(tuple(signs), trouble, frozenset(ran))


def is_named(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), name, re.DOTALL))


def why_baseline_fails(seen: Observed, own: set[str], shared: set[str]) -> str:
    """`own` is the work of one case, and `shared` that of all the cases in the run."""
    if seen.trouble:
        return seen.trouble
    if sign := next((one for one in seen.signs if one.red and one.work not in shared - own), None):
        return str(sign)
    for journey in sorted(work for work in own if work.startswith("journey:")):
        if not any(is_named(f"*:{journey}", place) for place in seen.ran):
            return f"the journey '{journey.removeprefix('journey:')}' was skipped"
    return ""


def already_there(caught_by: str, shows: str, baseline: Observed) -> str:
    """Why the named sign would prove nothing, or ""."""
    if shows and shows in baseline.output:
        return "the output holds the text of shows without the mutant too"
    old = next((one for one in baseline.signs if is_named(caught_by, one.id) and shows in one.text), None)
    return f"{old.id} is there without the mutant too" if old else ""


def judge_loss(news: Observed) -> Judgement:
    """Of a check that was taken out, by what is new. That the application broke says nothing about the check."""
    if news.trouble:
        return Judgement("invalid", news.trouble)
    red = [one for one in news.signs if one.red]
    broken = [one for one in red if _OF_HEALTH.fullmatch(one.id)]
    telling = (one for one in red if one not in broken and not (broken and one.id.endswith(":undecided")))
    if killer := next(telling, None):
        return Judgement("killed", "", killer.id)
    if broken:
        return Judgement("invalid", f"another failure came instead: {broken[0]}")
    if tolerated := next((one for one in news.signs if not _OF_HEALTH.fullmatch(one.id)), None):
        return Judgement("survived", f"{tolerated.id} appeared, but is tolerated: {tolerated.note}")
    return Judgement("survived", "nothing noticed it")


def judge_mutant(caught_by: str, shows: str, seen: Observed, state: str, alone: bool = True) -> Judgement:
    """`state` is how far the fault got: "", "reached" or "injected". `alone`: no other fault was in the run."""
    if seen.trouble:
        return Judgement("invalid", seen.trouble)
    if state == "reached":
        return Judgement("not_injected", "no answer at its address holds the text to find")
    if state != "injected":
        return Judgement("not_reached", "its address was never requested")
    red = [one for one in seen.signs if one.red]
    broken = next((one for one in red if "SyntaxError" in one.text and one.id.endswith(":js_error")), None)
    if broken and alone and "SyntaxError" not in shows:
        return Judgement("invalid", f"a syntax error: {broken}")
    named = [one for one in seen.signs if is_named(caught_by, one.id)]
    right = [one for one in named if shows in one.text]
    if killer := next((one for one in right if one.red or one.note == NO_BUDGET), None):
        return Judgement("killed", "" if killer.red else NO_BUDGET, killer.id)
    if right:
        return Judgement("survived", f"{right[0].id} appeared, but is tolerated: {right[0].note}")
    if others := [one for one in named if one.red] or (red if alone else []):
        return Judgement("invalid", f"another failure came instead: {others[0]}")
    if not any(is_named(":".join(caught_by.split(":")[:3]), place) or caught_by == place for place in seen.ran):
        return Judgement("not_reached", f"its case never checks {caught_by}")
    return Judgement("survived", "nothing noticed it")
