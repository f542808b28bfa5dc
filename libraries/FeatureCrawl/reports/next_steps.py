"""What to do after an incomplete run, by the reason for which it stopped."""

import re
import shlex

from FeatureCrawl.model.entries import About, Run
from FeatureCrawl.reports.reproduce import run_command
from FeatureCrawl.verdict.judge import NEVER_ENDED, STOPPED, Verdict

_CUT = re.compile(rf"{re.escape(STOPPED)}|{NEVER_ENDED}|limits\.(?:minutes|pages)|workers died|disk .* is full")
_AGAIN = "Run the crawl again."
_DOCTOR = "Run 'featurecrawl doctor'. It logs each user in, and shows what they see."
_BY_REASON = {
    r"could not log in|saved login|No page was walked": _DOCTOR,
    r"does not answer|server (?:answers|gave)|in mid-run|before it answered": "See that the application is up.",
    r"write guard (?:left|blocked)": "Of the requests that the write guard stopped, add those that read to walk.reads.",
    r"same rights": "Add a user with fewer rights to the config, or list what one must not open in their 'refused'.",
    r"\.(?:toml|json|md)\b|config could not": "Mend the file that is named above. 'featurecrawl check' tests it.",
}


def next_steps(run: Run, verdict: Verdict, out: str) -> list[str]:
    if verdict.result != "incomplete":
        return []
    fatal = [problem.reason for problem in run.problems if problem.fatal]
    stops = fatal or [problem.reason for problem in run.problems] or verdict.reasons[:1]
    if any(map(_CUT.search, stops)):
        room = ["Raise limits.pages."] if any("limits.pages" in reason for reason in stops) else []
        room += ["Free some space."] if any(" is full" in reason for reason in stops) else []
        return [*room, _how_to_go_on(run.about, out)]
    steps = [step for words, step in _BY_REASON.items() if any(re.search(words, reason) for reason in stops)]
    steps = [step for step in steps if not (run.about.audit and step == _DOCTOR)]
    return [*(steps[:1] or ["Mend the cause that is named above."]), _AGAIN]


def _how_to_go_on(about: About, out: str) -> str:
    if about.private:
        return "Run the crawl again: a private run keeps nothing to go on from."
    shard = ["--shard", "/".join(map(str, about.shard))] if about.shard else []
    command = [*run_command(about), "--resume", out, "--reach", about.reach, *shard]
    return f"Go on from where it stopped: {shlex.join(command)}"
