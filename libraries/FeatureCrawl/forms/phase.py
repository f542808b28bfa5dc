"""The reach `writes` as a whole: forms, then forbidden writes, then rights that are taken away, then new records."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config import Config
from FeatureCrawl.forms.choice import NEW, for_the_widest, unwalked_pages
from FeatureCrawl.forms.created import Creator, creates
from FeatureCrawl.forms.hands import Hands
from FeatureCrawl.forms.pages import Where, merged, where
from FeatureCrawl.forms.unwalked import FormFinder
from FeatureCrawl.forms.using import Copy, FormUser
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import ANONYMOUS, PageId
from FeatureCrawl.model.forms import Form, FormPage
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.writes.courier import Courier
from FeatureCrawl.writes.described import Described, is_sent_by_a_page
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.ledger import Ledger
from FeatureCrawl.writes.logins import Logins
from FeatureCrawl.writes.new_records import NewRecord, NewRecords
from FeatureCrawl.writes.offers import Offers
from FeatureCrawl.writes.probes import Results
from FeatureCrawl.writes.replays import Replays
from FeatureCrawl.writes.rights import Rights
from FeatureCrawl.writes.targets import Targets
from FeatureCrawl.writes.ties import ties_of
from FeatureCrawl.writes.variations import Variations
from FeatureCrawl.writes.write import Write

Work = dict[str, list[Callable[[], None]]]
"""The steps of each test, by its name."""
LISTED = "listed"


@dataclass
class WritePhase:
    """`subjects` are those who must be refused things, and `usernames` each persona's that has one.

    `may_write` is the adapter's. `go_on` is called between steps, and may stop the run by raising.
    """

    hands: Hands
    logins: Logins
    ledger: Ledger
    known: Known
    gate: Gate
    config: Config
    recorder: Recorder
    subjects: Sequence[str]
    usernames: Mapping[str, str]
    may_write: Callable[[str, Request], bool | None]
    go_on: Callable[[], None]

    def __post_init__(self) -> None:
        known, config = self.known, self.config
        self._seen: dict[Where, Sequence[Form]] = {}
        self._pages: list[FormPage] = []
        self._writes: list[Write] = []
        self._courier = Courier(
            self.logins, self.ledger, known.routes, config.signals, known.by_value, self._source_of, known.pages_of
        )
        self._targets = Targets(known, self._courier, self._forms_at)
        self._offers = Offers(known, self._targets, self._courier, self._forms_seen, self._forms_at)
        self._replays = Replays(self._courier, self._offers, self._adapter_says)
        self._variations, self._results = Variations(self._replays), Results(self.recorder, known.routes)
        self._described = Described(self._courier, known, self.gate.site)
        self._user = FormUser(
            self.hands, known, self.gate, config.limits, self.recorder, self.ledger.sees, self._names_a_persona
        )

    def plan_forms(self, walked: Iterable[FormPage], walkers: Collection[str]) -> Work:
        """`walked` are the pages that the walk saw as the `walkers`."""
        pages = merged(walked)
        finder = FormFinder(self.hands, self.known, pages)
        for page in unwalked_pages(self.known, walkers):
            self.go_on()
            pages += finder.pages_at(page, self.hands.look(self.logins.of(page.persona), page.place))
        pages = merged(pages)
        work: Work = defaultdict(list)
        for page in self._in_order([*pages, *for_the_widest(pages, self.known)]):
            if page.forms != ():
                work[f"{page.persona}: forms of {page.page.section}"].append(partial(self._use_forms, page))
        if self.ledger.sees:
            work["everyone: deletions"].append(self._user.use_deletions)
        return work

    def plan_probes(self, wants: Callable[[str, str], bool]) -> Work:
        """`wants` takes a persona and the name of a section that has no page."""
        made, copied = self._take_writes()
        sections: dict[str, list[Write]] = defaultdict(list)
        for write in (*made, *copied):
            sections[write.section].append(write)
        work: Work = defaultdict(list)
        for section, writes in sections.items():
            for subject in self.subjects:
                work[f"{subject}: writes to {section}"].append(partial(self._probe, [subject], writes))
        for subject in (name for name in self.subjects if self.config.forms.requests and wants(name, "declared")):
            work[f"{subject}: writes to declared"].append(partial(self._probe_declared, subject))
        if self.ledger.sees:
            if self.known.listed and any(wants(subject, LISTED) for subject in self.subjects):
                work[f"everyone: writes to {LISTED}"].append(self._probe_listed)
            work["everyone: rights that are taken away"].append(partial(self._take_rights, made))
            if self.config.forms.levels and self.subjects:
                work["everyone: new records"].append(partial(self._go_on_from, made))
        elif self._user.last:
            work["everyone: actions that cannot be undone"].append(self._user.use_last)
        return work

    def _in_order(self, pages: Sequence[FormPage]) -> list[FormPage]:
        self._pages += pages
        self._seen |= {where(page.persona, page.place): page.forms for page in pages if page.forms is not None}
        order = {persona: number for number, persona in enumerate(self.known.personas)}
        return sorted(pages, key=lambda page: order.get(page.persona, len(order)))

    def _use_forms(self, page: FormPage) -> None:
        if not self.known.is_closed(page.persona, page.place.url):
            forms = tuple(self._forms_at(page.persona, page.place)) if page.forms is None else page.forms
            self._user.use_forms(replace(page, forms=forms), forms)

    def _take_writes(self) -> tuple[list[Write], list[Write]]:
        """Those that forms have made since the last call, and their copies for pages of other routes.

        Each persona logs in afresh: what then differs on a write's page is a token.
        """
        copies, self._user.copies = self._user.copies.values(), {}
        made = self._repeatable()
        copied = [write for copy in copies if (write := self._copied(copy))]
        made += self._repeatable()
        self._writes += [*made, *copied]
        return made, copied

    def _repeatable(self) -> list[Write]:
        """One that does not work twice, as with an upload's token, is sent again with no more than it needs."""
        writes, self._user.writes = self._user.writes, []
        writes = [write for write in writes if write.changes]  # With no database, only typed text shows a write.
        for persona in {write.persona for write in writes}:
            self.logins.renew(persona)
        for write in writes:
            self._courier.learn(write)
        for place, write in enumerate(writes):
            self.go_on()
            if not self._replays.works(write.target) and write.form.editable:
                page = FormPage(PageId(write.persona, write.section, NEW), write.place, origin=write.origin)
                if plainer := self.hands.send_least(page, write.form, keep=False).write:
                    self.logins.renew(write.persona)
                    self._courier.learn(plainer, instead_of=write)
                    writes[place] = plainer
        return writes

    def _copied(self, copy: Copy) -> Write | None:
        """Sent over HTTP. If that does not make it, the form is not the same after all, and the browser sends it."""
        self.go_on()
        page, write = copy.page, copy.write
        for target in self._targets.at(write, page.place.url, page.persona)[:1]:
            answered = self._courier.make(replace(target, place=page.place))
            if self._courier.is_made(write, answered.changes):
                moved = replace(
                    write, persona=page.persona, section=page.page.section, place=page.place, form=copy.form
                )
                moved = replace(moved, request=target.request, changes=tuple(answered.changes), origin=page.origin)
                self._courier.learn(moved, like=write)
                self._targets.copies.add(moved)
                self._replays.know(moved.target, answered)
                return moved
        self._user.use(page, copy.form)
        return None

    def _probe(self, subjects: Sequence[str], writes: Sequence[Write]) -> None:
        for subject in subjects:
            own = [probe for write in writes if write.persona == subject for probe in self._variations.of(write)]
            others = [probe for write in writes for probe in self._replays.of(write, subject)]
            self._results.run([*own, *others], self.logins, self.go_on)

    def _probe_declared(self, subject: str) -> None:
        probes = [probe for told in self.config.forms.requests for probe in self._described.declared(told, [subject])]
        self._results.run(probes, self.logins, self.go_on)

    def _probe_listed(self) -> None:
        """Each persona makes it on their own records, which says nothing of whether they may."""
        personas = [persona for persona in self.known.personas if persona != ANONYMOUS]
        for route in self.known.listed:
            self.go_on()
            if is_sent_by_a_page(route, self.gate.site, (write.request for write in self._writes)):
                continue
            tried = {name: route.problem or self._described.made_by(name, route, LISTED) for name in personas}
            writes = [write for write in tried.values() if isinstance(write, Write)]
            name, url = f"api_write {route.method} {route.template}", self.gate.site.url(route.template)
            for write in writes:
                self._courier.learn(write)
                if write.persona in self.subjects and self._adapter_says(write.persona, write.request) is None:
                    why = "no page offers it, and nothing says whether they may make it on their own records"
                    self.recorder.add_countables(Countable("probes", write.persona, name, "left", url, why))
            if not writes:
                self.recorder.add_countables(
                    Countable("probes", personas[-1], name, "left", url, str(tried[personas[-1]]))
                )
            self._probe(self.subjects, writes)

    def _take_rights(self, writes: Sequence[Write]) -> None:
        assert self.ledger.base
        personas = [name for name in self.subjects if name in self.usernames]
        for persona in (name for name in personas if not self.logins.can_repeat(name)):
            why = "it needs a second login, and theirs is saved or takes a one-time code"
            self.recorder.add_countables(Countable("probes", persona, "rights_kept", "left", self.gate.site.base, why))
        ties = {
            name: ties_of(self.usernames[name], self.ledger.base) for name in filter(self.logins.can_repeat, personas)
        }
        rights = Rights(
            self._offers,
            self._results,
            ties,
            self._writes,
            lambda login, place: self.hands.look(login, place, logs_in=False).forms,
        )
        for write in writes:
            self.go_on()
            rights.check(write)

    def _go_on_from(self, writes: Sequence[Write]) -> None:
        """All new records of one level are kept together, so that one reading of each list serves for all."""
        records = NewRecords(self.known, self.logins, self.config.signals, self.recorder, self.subjects)
        with self.ledger.undone():
            for _ in range(self.config.forms.levels):
                creator = Creator(self.hands, self._offers, self._pages)
                creations = {
                    self._courier.handler(write): write for write in writes[::-1] if creates(write, self._courier.logs)
                }
                made = [record for write in reversed(creations.values()) for record in self._make(creator, write)]
                if not made:
                    return
                self._targets.forget()
                self._seen.clear()
                self.logins.settle()
                records.take_in(made)
                pages = merged(creator.pages)
                for page in self._in_order([*pages, *for_the_widest(pages, self.known)]):
                    self.go_on()
                    self._use_forms(page)
                self._user.use_deletions()
                earlier, (writes, copied) = list(self._writes), self._take_writes()
                self._probe(self.subjects, [*writes, *copied])
                own = (
                    probe for write in earlier if write.persona in self.subjects for probe in self._variations.of(write)
                )
                self._results.run(own, self.logins, self.go_on)
                self._take_rights(writes)

    def _make(self, creator: Creator, write: Write) -> list[NewRecord]:
        self.go_on()
        return list(creator.make(write))

    def _forms_seen(self, persona: str, place: Place) -> Sequence[Form] | None:
        return self._seen.get(where(persona, place))

    def _forms_at(self, persona: str, place: Place) -> Sequence[Form]:
        if (key := where(persona, place)) not in self._seen:
            self._seen[key] = self.hands.look(self.logins.of(persona), place).forms
        return self._seen[key]

    def _source_of(self, write: Write) -> str:
        return self.hands.look(self.logins.of(write.persona), write.place).source

    def _names_a_persona(self, page: FormPage) -> bool:
        source = self.hands.look(self.logins.of(page.persona), page.place).source
        return any(f">{username}<" in source for username in self.usernames.values())

    def _adapter_says(self, persona: str, request: Request) -> bool | None:
        return self.may_write(self.usernames[persona], request) if persona in self.usernames else None
