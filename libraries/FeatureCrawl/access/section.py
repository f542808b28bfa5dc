"""The oracle's work for one persona in one section, and the findings that come of it."""

from collections.abc import Sequence
from dataclasses import replace

from FeatureCrawl.access.gather import Gatherer, Served
from FeatureCrawl.access.judge import Result, content_of
from FeatureCrawl.access.lists import Listing, Lists, may_be_their_own
from FeatureCrawl.access.plan import OracleItem, Target
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.records import kind_of
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.entries import PageId, TargetKind
from FeatureCrawl.model.observation import Fault, Request
from FeatureCrawl.model.urls import address, identity
from FeatureCrawl.sessions.tokens import carried, carrying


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
            if target.steps:
                self._probe_behind_clicks(target)
            elif target.kind != "record":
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
        found = self._lists.read_to_end(item.subject, item.url)
        if found.by_click and found.records:
            self._leave(item.url, f"project_filter {address(item.url)}", "the rows have no links")
            return
        listed = {record: identity(self._site.url(record.url)) in found.records for record in item.records}
        own = next((record for record, there in listed.items() if record.own and not there), None)
        if foreign := next((record for record, there in listed.items() if there and not record.own), None):
            result = Result("served", f"the list holds another project's record {foreign.url}")
        elif own and found.whole:
            result = Result("undecided", f"the list lacks the persona's own record {own.url}")
        elif not found.whole:
            self._leave(item.url, f"project_filter {address(item.url)}", "the list is longer than limits.list_pages")
            return
        else:
            result = Result("refused", "the list holds no foreign record")
        self._note(item.url, "project_filter", "api", result, finding="project_filter")

    def replay_api_reads(self) -> None:
        """A page can refuse while its API serves."""
        for target, control in self._refused:
            self._note_reads(target, self._gather.probe_reads(self._item.subject, control))

    def _note_reads(self, target: Target, reads: list[tuple[Request, Result]]) -> None:
        for request, result in reads:
            name = f"{call_of(request)} of {address(target.url)}"
            if result.empty:
                self._leave(request.url, f"api_read {name}", result.detail)
            else:
                self._note(request.url, "api_read", "api", result, name)

    def _probe_behind_clicks(self, target: Target) -> None:
        control = self._gather.control(target)
        reads = [] if isinstance(control, str) else self._gather.probe_reads(self._item.subject, control)
        self._note_reads(target, reads)
        if not reads:
            why = control if isinstance(control, str) else "it has no address, and draws no data from a call of its own"
            self._leave(target.url, f"no_grant {self._item.section}", why)

    def _infer(self, target: Target) -> None:
        if not target.url:
            self._leave(self._item.url, f"{target.check} {self._item.section}", "its rows open at no address")
            return
        planned = self._targets.get(key := identity(target.url))
        theirs = key in self._gather.menus.pages_of(self._item.subject) or self._site.matches(self._exempt, target.url)
        if not theirs and (not planned or planned.source == "banked"):
            self._targets[key] = replace(target, banked=bool(planned))

    def _probe(self, target: Target) -> None:
        if reason := self._visitor.rules.forbids(target.url, top=True):
            self._never_requested(target, reason)
        elif isinstance(control := self._gather.control(target), str):
            # An audit names only some personas, and none of them need be entitled.
            if (target.source == "inferred" and not target.banked) or (self._audit and not target.owners):
                self._cannot(target, control)
            else:
                called = self._gather.probe_call(self._item.subject, target)
                result = called if called and not called.empty else Result("undecided", control)
                self._note(target.url, target.check, target.kind, result)
        else:
            if target.kind == "record" and control.owner in self._subjects:
                self._recorder.faults(PageId(control.owner, self._item.section, "edit"), control.page.leaks, target.url)
            self._conclude(target, control, self._gather.probe_page(self._item.subject, target.url, control))

    def _never_requested(self, target: Target, reason: str) -> None:
        """What is declared is tried, or undecided. `walk.skip` yields only to the persona's own `refused`."""
        named = identity(target.url) in {
            identity(self._site.url(one)) for one in self._accounts[self._item.subject].refused
        }
        skipped = self._site.matches(self._visitor.rules.walk.skip, target.url)
        why = f"it is never requested, as {reason}"
        if named or (target.source == "declared" and not skipped):
            mend = (
                "take it out of one list"
                if skipped
                else f'if opening it is harmless, add "{address(target.url)}" to walk.safe'
            )
            self._note(target.url, target.check, target.kind, Result("undecided", f"{why}; {mend}"))
        else:
            self._cannot(target, why)

    def _conclude(self, target: Target, control: Served, result: Result) -> None:
        leaked = any(fault.check == "leak" for fault in result.faults)
        excuse = result.detail if result.empty and target.source == "inferred" else ""
        if result.outcome == "served" and target.source == "inferred" and not leaked and not result.smuggled:
            excuse = self._why_theirs(target, control)
            subject = self._item.subject
            if not excuse and not target.banked and (unread := self._unread_list(target)):
                result.outcome = "undecided"
                result.detail += f", and their list {address(unread)} could not be read to its end (limits.list_pages)"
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
            mine, theirs = self._lists.read_to_end(item.subject, item.url), self._lists.read(control.owner, item.url)
            if mine.whole and (why := may_be_their_own(mine, theirs, self._accounts[control.owner].unrestricted)):
                return why
        own = self._gather.own.of(item.subject)
        if {identity(target.url), identity(control.page.seen.url)} & own.links:
            return "their own pages link to it"
        if any(identity(target.url) in listed.records for listed in self._their_lists(target).values()):
            return "a list of theirs holds it"
        if not content_of(control.page.seen).values and self._ends_session(control.owner, target.url):
            return "opening it ends the session"
        return ""

    def _their_lists(self, target: Target) -> dict[str, Listing]:
        """The subject's lists that could hold a record."""
        if target.check != "other_project_record":
            return {}
        others = self._gather.own.of(self._item.subject).unread.get(kind_of(target.url), [])
        return {url: self._lists.read_to_end(self._item.subject, url) for url in [self._item.url, *others]}

    def _unread_list(self, target: Target) -> str:
        return next((url for url, listed in self._their_lists(target).items() if not listed.whole), "")

    def _ends_session(self, owner: str, url: str) -> bool:
        """A page that says goodbye says it to everyone."""
        return not self._visitor.page(owner, url, afresh=True) or not self._visitor.session(owner).alive()

    def _cannot(self, target: Target, why: str) -> None:
        self._leave(target.url, f"{target.check} {address(target.url)}", why)
        self._recorder.unchecked(why, self._item.subject, self._item.section, "oracle", target.check.partition(":")[0])

    def _leave(self, url: str, name: str, why: str) -> None:
        self._recorder.tally(Tally("probes", self._item.subject, name, "left", url, why))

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
        if tab and identity(tab.seen.asked) != identity(url):
            tab.open(
                carrying(Request("GET", url), dict.fromkeys(carried(Request("GET", url)), "")).url, may_be_empty=True
            )
        self._recorder.faults(self._page_id, faults, url, tab.screenshot if tab else None)
