"""Banking: tightening the ratchet to what a green, full run saw. Nothing here loosens it."""

from dataclasses import replace
from pathlib import Path

from FeatureCrawl.model.entries import About, Run
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.axe_versions import minor_version
from FeatureCrawl.verdict.files import Floors, Inventory, PostureBudget, Refusal, Refusals
from FeatureCrawl.verdict.judge import Verdict
from FeatureCrawl.verdict.measures import Coverage, counted, coverage, journeys_run, posture_counts, routes_opened
from FeatureCrawl.verdict.ratchet import Ratchet

PAGE_PERCENT = 98
CHECK_PERCENT = 97


def bank(engineering: Path, run: Run, ratchet: Ratchet, verdict: Verdict, automated_points: int = 0) -> list[str]:
    """Write the files that change, if this run may bank. Say what was banked, or why nothing was."""
    if why := why_not(run.about, verdict):
        return [f"Nothing was saved: {why}, and only a green, full run can be."]
    new = tightened(run, ratchet, automated_points)
    texts, said = {}, []
    if new.inventory != ratchet.inventory:
        texts[files.INVENTORY] = files.as_json(new.inventory)
        said.append(
            f"Saved floors of {counted(new.inventory.page_floor, 'page')} and"
            f" {counted(new.inventory.check_floor, 'check')}, and {counted(len(new.inventory.journeys), 'journey')},"
            f" in {files.INVENTORY}."
        )
    if new.budget and new.budget != ratchet.budget:
        texts[files.BUDGET] = files.as_json(new.budget)
        said.append(f"Saved budgets for {counted(len(new.budget.budgets), 'page quality rule')} in {files.BUDGET}.")
    if added := len(set(new.refusals) - set(ratchet.refusals)):
        texts[files.ACCESS] = files.as_json(Refusals(refusals=new.refusals))
        said.append(f"Saved {counted(added, 'new refusal')} in {files.ACCESS}.")
    files.write_files(engineering, texts)
    lead = ["Later runs must now do as well as this one."] if said else []
    return [*lead, *said] or ["Nothing was saved: what later runs must reach is already as tight as this run."]


def why_not(about: About, verdict: Verdict) -> str:
    if about.audit:
        return "this is an audit"
    if about.strict:
        return "this run is strict"
    if about.shard:
        return "this run is one shard (use 'featurecrawl merge --update')"
    if about.narrowed:
        return f"this run is narrowed by {', '.join(about.narrowed)}"
    return "" if verdict.result == "green" else f"this run is {verdict.result}"


def tightened(run: Run, ratchet: Ratchet, automated_points: int = 0) -> Ratchet:
    whole, *personas = coverage(run, ratchet)
    old = ratchet.inventory
    inventory = Inventory(
        **_floors(whole).model_dump(),
        personas=old.personas | {row.persona: _floors(row) for row in personas},
        journeys=tuple(sorted({*old.journeys, *journeys_run(run)})),
        reach=run.about.reach,
        routes=routes_opened(run),
        automated_points=max(old.automated_points, automated_points),
    )
    return replace(ratchet, inventory=inventory, budget=_budget(run, ratchet), refusals=_refusals(run, ratchet))


def _floors(row: Coverage) -> Floors:
    return Floors(
        page_floor=max(row.floors.page_floor, row.pages * PAGE_PERCENT // 100),
        check_floor=max(row.floors.check_floor, row.checks * CHECK_PERCENT // 100),
    )


def _budget(run: Run, ratchet: Ratchet) -> PostureBudget:
    budgets, pages = {}, {}
    for count in posture_counts(run, ratchet):
        listed = ratchet.budget.pages.get(count.rule, ()) if ratchet.budget else ()
        # A page on which the rule could not be checked is not known to be mended.
        kept = {place for place in listed if any(each.covers(f"{place}:{count.rule}") for each in run.unchecked)}
        if places := kept | {page.page_id for page in count.pages}:
            budgets[count.rule] = len(places) if count.budget is None else min(count.budget, len(places))
            pages[count.rule] = tuple(sorted(places))
    return PostureBudget(budgets=budgets, pages=pages, axe=minor_version(run.about.axe))


def _refusals(run: Run, ratchet: Ratchet) -> tuple[Refusal, ...]:
    """A run tries a route's saved requests first, so only those of records that are gone make way for others."""
    saved = {refusal.key: refusal for refusal in ratchet.refusals}
    addresses = {(refusal.persona, refusal.address) for refusal in ratchet.refusals}
    for probe in run.access:
        is_saved_otherwise = probe.check == "access_gained" and (probe.persona, probe.address) in addresses
        if probe.outcome != "refused" or probe.kind == "api" or is_saved_otherwise:
            continue
        refusal = Refusal(**{name: getattr(probe, name) for name in Refusal.model_fields})
        if refusal.key not in saved or refusal.requests:
            saved[refusal.key] = refusal
    return tuple(saved[key] for key in sorted(saved))
