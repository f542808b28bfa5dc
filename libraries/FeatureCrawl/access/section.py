"""The oracle's work for one persona in one section, and the findings that come of it."""

from collections.abc import Sequence
from dataclasses import replace

from FeatureCrawl.access.gather import Gatherer, Served
from FeatureCrawl.access.judge import Result, content_of
from FeatureCrawl.access.lists import Lists, may_be_their_own
from FeatureCrawl.access.plan import OracleItem, Target
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.records import kind_of
from FeatureCrawl.model.entries import PageId, TargetKind
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.urls import address, identity


class SectionOracle:
    """`subjects` are the personas that this run is about."""

    def __init__(
        self,
        item: OracleItem,
        gather: Gatherer,
        lists: Lists,
        public: Sequence[str],
        subjects: Sequence[str],
        audit: bool,
    ) -> None:
        self._item, self._gather, self._lists, self._subjects, self._audit = item, gather, lists, subjects, audit
        self._visitor, self._recorder, self._site = gather.visitor, gather.visitor.recorder, gather.visitor.rules.site
        self._accounts = gather.visitor.logins.accounts
        self._exempt = [*public, *self._accounts[item.subject].allowed]
        self._page_id = PageId(item.subject, item.section, "oracle")
        self._targets = dict(item.targets)
        self._refused: list[tuple[Target, Served]] = []

    def probe_pages(self) -> None:
        """Sections and tools."""
        for target in self._item.targets.values():
            if target.kind != "record":
                self._probe(target)

    def probe_records(self) -> None:
        """Those that are named or banked, those that only a wider list holds, and the first of a refused list."""
        item = self._item
        for owner in item.shared if not any(not record.own for record in item.records) else ():
            for url in self._lists.foreign_records(item.subject, owner, item.url):
                self._infer(Target(url, "other_project_record", "record", (owner,), "inferred"))
        for target, control in self._refused:
            if target.kind == "section" and not control.page.seen.is_download:
                for url in self._lists.foreign_records(None, control.owner, target.url):
                    self._infer(Target(url, "no_grant", "record", (control.owner,), "inferred"))
        for target in self._targets.values():
            if target.kind == "record":
                self._probe(target)

    def check_project_filter(self) -> None:
        """The list must hold the persona's own record, and no foreign one."""
        item = self._item
        if not item.records or not item.shared:
            return
        found = self._lists.read(item.subject, item.url)
        if found.by_click and found.records:
            self._recorder.skipped(item.url, "project_filter cannot be probed: the rows have no links")
            return
        listed = {record: identity(self._site.url(record.url)) in found.records for record in item.records}
        own = next((record for record, there in listed.items() if record.own and not there), None)
        if foreign := next((record for record, there in listed.items() if there and not record.own), None):
            result = Result("served", f"the list holds another project's record {foreign.url}")
        elif own and found.whole:
            result = Result("undecided", f"the list lacks the persona's own record {own.url}")
        else:
            result = Result("refused", "the list holds no foreign record")
        self._note(item.url, "project_filter", "api", result, finding="project_filter")

    def replay_api_reads(self) -> None:
        """A page can refuse while its API serves."""
        for target, control in self._refused:
            for request, result in self._gather.probe_reads(self._item.subject, control):
                self._note(request.url, "api_read", "api", result, f"{call_of(request)} of {address(target.url)}")

    def _infer(self, target: Target) -> None:
        planned = self._targets.get(key := identity(target.url))
        theirs = key in self._gather.menus.pages_of(self._item.subject) or self._site.matches(self._exempt, target.url)
        if not theirs and (not planned or planned.source == "banked"):
            self._targets[key] = replace(target, banked=bool(planned))

    def _probe(self, target: Target) -> None:
        if reason := self._visitor.rules.forbids(target.url, top=True):
            self._cannot(target, f"it is never requested, as {reason}")
        elif isinstance(control := self._gather.control(target), str):
            # An audit names only some personas, and none of them need be entitled.
            if (target.source == "inferred" and not target.banked) or (self._audit and not target.owners):
                self._cannot(target, control)
            else:
                self._note(target.url, target.check, target.kind, Result("undecided", control))
        else:
            if target.kind == "record" and control.owner in self._subjects:
                self._recorder.faults(PageId(control.owner, self._item.section, "edit"), control.page.leaks, target.url)
            self._conclude(target, control, self._gather.probe_page(self._item.subject, target.url, control))

    def _conclude(self, target: Target, control: Served, result: Result) -> None:
        leaked = any(fault.check == "leak" for fault in result.faults)
        excuse = result.detail if result.empty and target.source == "inferred" else ""
        if result.outcome == "served" and target.source == "inferred" and not leaked and not result.smuggled:
            excuse = self._why_theirs(target, control)
            subject = self._item.subject
            setting = f"personas.{subject}.allowed" if self._accounts[subject].logs_in else "app.public"
            result.detail += "" if excuse else f'; if that is meant, add "{address(target.url)}" to {setting}'
        if excuse and not target.banked:
            self._cannot(target, excuse)
            self._recorder.faults(self._page_id, result.faults, target.url)
            return
        check = target.check
        if result.outcome == "served" and (excuse or target.source == "banked"):
            check = "access_gained"
            mend = "if that is meant, take it out of crawl_access.json"
            result.detail = f"was refused at the last banking, and is now {result.detail}; {mend}"
        elif target.banked:
            self._recorder.checked(self._page_id, ["access_gained"])
        if result.outcome == "refused" and not leaked:
            self._refused.append((target, control))
        result.detail = f"{address(target.url)}: {result.detail}"
        self._note(target.url, check, target.kind, result, shown=True)

    def _why_theirs(self, target: Target, control: Served) -> str:
        """Why a served page that nothing forbids may be the subject's own, or ""."""
        item = self._item
        if target.check == "other_project_record":
            mine, theirs = (self._lists.read(persona, item.url) for persona in (item.subject, control.owner))
            if why := may_be_their_own(mine, theirs, self._accounts[control.owner].unrestricted):
                return why
        own = self._gather.own.of(item.subject)
        if {identity(target.url), identity(control.page.seen.url)} & own.links:
            return "their own pages link to it"
        if target.check == "other_project_record" and kind_of(target.url) in own.unread:
            return "another list of theirs has more pages"
        if not content_of(control.page.seen).values and self._ends_session(control.owner, target.url):
            return "opening it ends the session"
        return ""

    def _ends_session(self, owner: str, url: str) -> bool:
        """A page that says goodbye says it to everyone."""
        return not self._visitor.page(owner, url, afresh=True) or not self._visitor.session(owner).alive()

    def _cannot(self, target: Target, why: str) -> None:
        self._recorder.skipped(target.url, f"{target.check} is not judged for '{self._item.subject}': {why}")
        self._recorder.unchecked(why, self._item.subject, self._item.section, "oracle", target.check.partition(":")[0])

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
        faults, outcome = list(result.faults), result.outcome
        leaked = any(fault.check == "leak" for fault in faults)
        if outcome == "served" and result.smuggled:
            faults += [] if leaked else [Fault("leak", result.detail, proof=result.proof)]
        elif outcome != "refused":
            faults.append(
                Fault(finding or (check if outcome == "served" else outcome), result.detail, proof=result.proof)
            )
        outcome = "served" if leaked else outcome
        self._recorder.access(
            self._page_id, check, kind, url, name or address(url), outcome, result.detail, result.proof
        )
        tab = self._visitor.session(self._item.subject).tab if faults and shown else None
        if tab and tab.seen.asked != url:
            tab.open(url, may_be_empty=True)
        self._recorder.faults(self._page_id, faults, url, tab.screenshot if tab else None)
