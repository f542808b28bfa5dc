"""What a run that was cut did for each persona, and what it did not."""

from collections import Counter
from dataclasses import dataclass

from FeatureCrawl.model.entries import ANONYMOUS, Run, Work, WorkKind

TITLES: dict[WorkKind, str] = {"pages": "pages", "access": "permissions", "presses": "controls", "forms": "forms"}


@dataclass(frozen=True)
class PersonaWork:
    """`progress` has a phrase for each kind of work. Work finds more work, so none of them is a share of the whole."""

    persona: str
    progress: dict[str, str]
    left: tuple[Work, ...]

    def __str__(self) -> str:
        return "; ".join(f"{title}: {phrase}" for title, phrase in self.progress.items())


def work_by_persona(run: Run) -> list[PersonaWork]:
    if not run.work:
        return []
    kinds = [kind for kind in TITLES if _is_within_reach(kind, run)]
    with_work = sorted({work.persona for work in run.work} - {""}, key=lambda name: (name == ANONYMOUS, name))
    personas = dict.fromkeys([*run.about.personas, *with_work])
    counts = Counter((work.persona, work.kind, work.done) for work in run.work)
    return [
        PersonaWork(
            persona,
            {TITLES[kind]: _phrase(counts[persona, kind, True], counts[persona, kind, False]) for kind in kinds},
            tuple(work for work in run.work if work.persona == persona and not work.done),
        )
        for persona in personas
    ]


def _is_within_reach(kind: WorkKind, run: Run) -> bool:
    usual = {"presses": run.about.reach != "menu", "forms": run.about.reach == "writes"}.get(kind, True)
    return usual or any(work.kind == kind for work in run.work)


def _phrase(done: int, left: int) -> str:
    if left:
        return f"{done:,} done, {left:,} not done" if done else f"{left:,} not done"
    return f"{done:,} done so far" if done else "none planned yet"
