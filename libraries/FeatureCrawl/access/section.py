"""The oracle's work for one persona in one section, and the findings that come of it."""

from dataclasses import replace

from FeatureCrawl.access.lists import MOST_PAGES, foreign_records, listing, may_be_their_own
from FeatureCrawl.access.own import own_pages
from FeatureCrawl.access.plan import OracleItem, Target
from FeatureCrawl.access.probe import Control, Probe, Result, find_control
from FeatureCrawl.access.replay import call_of, replay_reads
from FeatureCrawl.checks.records import kind_of
from FeatureCrawl.discovery.visitor import sight_of
from FeatureCrawl.model.entries import Access, PageId, TargetKind
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.urls import address, identity, matches
from FeatureCrawl.robot.parts import Worker


class SectionOracle:
    def __init__(self, worker: Worker, item: OracleItem) -> None:
        worker.check_limits()
        self._worker, self._item, self._notes = worker, item, worker.recorder
        self._place = PageId(item.subject, item.section, "oracle")
        self._targets = dict(item.targets)
        self._refused: list[tuple[Target, Control]] = []

    def probe_pages(self) -> None:
        """Sections and tools."""
        for target in self._item.targets.values():
            if target.kind != "record":
                self._probe(target)

    def probe_records(self) -> None:
        """Those that are named or banked, those that only a wider list holds, and the first of a refused list."""
        worker, item = self._worker, self._item
        for owner in item.shared if not any(not record.own for record in item.records) else ():
            for url in foreign_records(worker, item.subject, owner, item.url):
                self._infer(Target(url, "other_project_record", "record", (owner,), "inferred"))
        for target, control in self._refused:
            if target.kind == "section" and not control.sight.visit.is_download:
                for url in foreign_records(worker, None, control.owner, target.url):
                    self._infer(Target(url, "no_grant", "record", (control.owner,), "inferred"))
        for target in self._targets.values():
            if target.kind == "record":
                self._probe(target)

    def check_project_filter(self) -> None:
        """The list must hold the persona's own record, and no foreign one."""
        worker, item = self._worker, self._item
        if not item.records or not item.shared:
            return
        found = listing(worker, item.subject, item.url, MOST_PAGES)
        if found.by_click and found.records:
            self._notes.skipped(item.url, "project_filter cannot be probed: the rows have no links")
            return
        listed = {record: identity(worker.url(record.url)) in found.records for record in item.records}
        if foreign := next((record for record, there in listed.items() if there and not record.own), None):
            result = Result("served", f"the list holds another project's record {foreign.url}")
        elif (
            own := next((record for record, there in listed.items() if record.own and not there), None)
        ) and found.whole:
            result = Result("undecided", f"the list lacks the persona's own record {own.url}")
        else:
            result = Result("refused", "the list holds no foreign record")
        self._note(item.url, "project_filter", "api", result, finding="project_filter")

    def replay_api_reads(self) -> None:
        """A page can refuse while its API serves."""
        for target, control in self._refused:
            for request, result in replay_reads(self._worker, self._item.subject, control):
                self._note(request.url, "api_read", "api", result, f"{call_of(request)} of {address(target.url)}")

    def _infer(self, target: Target) -> None:
        worker, key = self._worker, identity(target.url)
        exempt = [*worker.config.app.public, *worker.persona(self._item.subject).allowed]
        planned = self._targets.get(key)
        in_own_menu = (menu := worker.menus.get(self._item.subject)) and key in menu.identities
        theirs = in_own_menu or matches(exempt, target.url, worker.site.base)
        if not theirs and (not planned or planned.source == "banked"):
            self._targets[key] = replace(target, banked=bool(planned))

    def _probe(self, target: Target) -> None:
        worker = self._worker
        if reason := worker.guard.forbids(target.url, top=True):
            self._cannot(target, f"it is never requested, as {reason}")
        elif isinstance(control := find_control(worker, target), str):
            # An audit names only some personas, and none of them need be entitled.
            if (target.source == "inferred" and not target.banked) or (worker.options.audit and not target.owners):
                self._cannot(target, control)
            else:
                self._note(target.url, target.check, target.kind, Result("undecided", control))
        else:
            if target.kind == "record" and control.owner in worker.subjects:
                self._notes.faults(PageId(control.owner, self._item.section, "edit"), control.sight.leaks, target.url)
            self._conclude(target, control, Probe(worker, self._item.subject, target, control).run())

    def _conclude(self, target: Target, control: Control, result: Result) -> None:
        leaked = any(fault.check == "leak" for fault in result.faults)
        excuse = result.detail if result.empty and target.source == "inferred" else ""
        if result.outcome == "served" and target.source == "inferred" and not leaked and not result.smuggled:
            excuse = self._why_theirs(target, control)
            subject = self._item.subject
            setting = f"personas.{subject}.allowed" if self._worker.persona(subject).logs_in else "app.public"
            result.detail += "" if excuse else f'; if that is meant, add "{address(target.url)}" to {setting}'
        if excuse and not target.banked:
            self._cannot(target, excuse)
            self._notes.faults(self._place, result.faults, target.url)
            return
        check = target.check
        if result.outcome == "served" and (excuse or target.source == "banked"):
            check = "access_gained"
            mend = "if that is meant, take it out of crawl_access.json"
            result.detail = f"was refused at the last banking, and is now {result.detail}; {mend}"
        elif target.banked:
            self._notes.checked(self._place, ["access_gained"])
        if result.outcome == "refused" and not leaked:
            self._refused.append((target, control))
        result.detail = f"{address(target.url)}: {result.detail}"
        self._note(target.url, check, target.kind, result, shown=True)

    def _why_theirs(self, target: Target, control: Control) -> str:
        """Why a served page that nothing forbids may be the subject's own, or ""."""
        worker, item = self._worker, self._item
        if target.check == "other_project_record" and (
            why := may_be_their_own(worker, item.subject, control.owner, item.url)
        ):
            return why
        own = own_pages(worker, item.subject)
        if {identity(target.url), identity(control.sight.visit.url)} & own.links:
            return "their own pages link to it"
        if target.check == "other_project_record" and kind_of(target.url) in own.unread:
            return "another list of theirs has more pages"
        if not control.texts.values and self._ends_session(control.owner, target.url):
            return "opening it ends the session"
        return ""

    def _ends_session(self, owner: str, url: str) -> bool:
        """A page that says goodbye says it to everyone."""
        return not sight_of(self._worker, owner, url, afresh=True) or not self._worker.session(owner).alive()

    def _cannot(self, target: Target, why: str) -> None:
        self._notes.skipped(target.url, f"{target.check} is not judged for '{self._item.subject}': {why}")
        self._notes.unchecked(why, self._item.subject, self._item.section, "oracle", target.check.partition(":")[0])

    def _note(
        self,
        url: str,
        check: str,
        kind: TargetKind,
        result: Result,
        name: str = "",
        finding: str = "",
        shown: bool = False,
    ) -> None:
        """A leak overrides any refusal, and is then the only finding."""
        recorder, faults, outcome = self._notes, list(result.faults), result.outcome
        leaked = any(fault.check == "leak" for fault in faults)
        if outcome == "served" and result.smuggled:
            faults += [] if leaked else [Fault("leak", result.detail)]
        elif outcome != "refused":
            faults.append(Fault(finding or (check if outcome == "served" else outcome), result.detail))
        outcome = "served" if leaked else outcome
        place, where = self._place, recorder.url(name or address(url))
        access = Access(
            place.persona, place.section, check, kind, recorder.url(url), where, outcome, recorder.text(result.detail)
        )
        # Several calls to one address share an entry, and a refusal of one must not hide that another was served.
        self._worker.record.add(access, replace=outcome != "refused")
        recorder.checked(place, [check])
        tab = self._worker.session(place.persona).tab if faults and shown else None
        if tab and tab.seen.asked != url:
            tab.open(url, may_be_empty=True)
        recorder.faults(place, faults, url, tab)
