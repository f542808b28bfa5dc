"""What a reader must know about a run before trusting or sharing its report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from FeatureCrawl.checks.parties import THIRD_PARTY
from FeatureCrawl.model.coverage import ACTED, CHANGED_THE_LOGIN, NOT_KNOWN_TO_READ, Kind
from FeatureCrawl.model.entries import NOT_REPLAYED, About, Run
from FeatureCrawl.model.urls import address, origin
from FeatureCrawl.verdict.axe_versions import minor_version
from FeatureCrawl.verdict.bank import why_not
from FeatureCrawl.verdict.coverage import Covered
from FeatureCrawl.verdict.judge import Verdict
from FeatureCrawl.verdict.measures import counted

_LEFT_ALONE: dict[Kind, str] = {"routes": "link", "controls": "control", "forms": "form"}
_AFTER_A_SURPRISE = {
    ACTED: "See whether it changed any data, and add it to walk.skip.",
    CHANGED_THE_LOGIN: "Add it to walk.skip to keep later runs from it.",
}


def notices(run: Run, verdict: Verdict, banked_axe: str, new_to_axe: Sequence[str]) -> Iterator[str]:
    about = run.about
    yield from (notice.text for notice in run.notices)
    yield from _surprises(run)
    yield from _kind_of_run(about)
    if about.reach == "menu" and run.pages:
        yield "Only the menu's pages and their first records were opened: --reach browse or controls goes further."
    if unreplayed := sum(skipped.reason == NOT_REPLAYED for skipped in run.skipped):
        yield (
            f"The journeys' writes to {unreplayed} address(es) were not replayed as other personas: that takes"
            " [database] and a server that the run starts, and app.disposable is not enough."
        )
    failed = (noise for noise in run.ignored if noise.reason == THIRD_PARTY and noise.check != "js_error")
    if servers := sorted({origin(noise.url) for noise in failed}):
        yield (
            f"Requests to {', '.join(servers[:5])} failed, and were taken for a third party's:"
            " add what is yours to app.origins."
        )
    if new_to_axe or (about.axe and minor_version(banked_axe) not in ("", minor_version(about.axe))):
        yield (
            f"The budget for page quality was measured with axe-core {banked_axe or 'of no known version'}, and this"
            f" run uses {about.axe}: new places under {', '.join(new_to_axe) or 'the rules that differ'} are only"
            " reported, until a green run with --update has saved them."
        )
    saves = about.update and not why_not(about, verdict)
    if not (about.audit or saves) and any(count.budget is None for count in verdict.posture):
        yield "Page quality has no budget yet, so it is only reported. Saving a green run sets one."


def left_alone(covered: Iterable[Covered]) -> list[str]:
    left = Counter(thing.kind for kind in covered for thing in kind.left if thing.reason.endswith(NOT_KNOWN_TO_READ))
    if not (things := [counted(left[kind], noun) for kind, noun in _LEFT_ALONE.items() if left[kind]]):
        return []
    return [
        f"Left alone, as nothing shows that they only read: {' and '.join(things)}."
        " To allow them, use --reach controls, or walk.safe for one address."
    ]


def _surprises(run: Run) -> Iterator[str]:
    for skipped in run.skipped:
        for reason, advice in _AFTER_A_SURPRISE.items():
            if skipped.reason.endswith(reason):
                yield f"{address(skipped.url)} was requested: {skipped.reason}. {advice}"


def _kind_of_run(about: About) -> Iterator[str]:
    if about.private:
        how = " --page-content keeps them." if about.audit else ""
        yield f"This report is private: screenshots and page text are left out.{how} Addresses remain."
    elif about.audit:
        yield "This audit report can hold real people's data: --page-content has kept screenshots and page text."
    if about.shard:
        yield (
            f"This is shard {about.shard[0]} of {about.shard[1]}, so its verdict is partial:"
            " 'featurecrawl merge' gives the whole one."
        )
    if about.narrowed:
        yield (
            f"This run is narrowed by {', '.join(about.narrowed)}, so it does not notice pages that"
            " are gone or known findings that are mended."
        )
    if about.since or "--since" in about.narrowed:
        yield (
            "Pages that are built as in the run of --since were not opened again, and only their reads were sent."
            " A change that shows only in their wording, or when their forms are sent, is missed."
        )
    if about.strict:
        yield "This run is strict: no listed finding is tolerated."
