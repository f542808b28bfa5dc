"""`rights_kept`: what a fresh login has lost by a write, the persona's old login must have lost as well."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.access.routes import kinds_in
from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.forms import Form
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.writes.judge import Answered, Ruling
from FeatureCrawl.writes.known import Read
from FeatureCrawl.writes.logins import Login
from FeatureCrawl.writes.offers import Offers, is_among
from FeatureCrawl.writes.probes import Probe, Results, probe_name
from FeatureCrawl.writes.takings import aimed_at, each_way, may_take_away, sets_a_password
from FeatureCrawl.writes.targets import markup_of
from FeatureCrawl.writes.ties import Ties, tables_of_users
from FeatureCrawl.writes.write import Target, Write, handler_of

_MOST_PERSONAS = 2
_MOST_READS, _MOST_WRITES = 24, 8


@dataclass(frozen=True)
class Loss:
    """What a fresh login has lost, and what of it the old one has kept: reads, writes, and names in lists."""

    reads: list[Read]
    writes: list[Target]
    kept_reads: list[Read]
    kept_writes: list[Answered]
    kept_names: list[tuple[Read, str]]


@dataclass
class Rights:
    """`ties` are those of each persona who is tested. `look` gives the forms that a browser shows a login."""

    offers: Offers
    results: Results
    ties: Mapping[str, Ties]
    writes: Sequence[Write]
    look: Callable[[Login, Place], Sequence[Form]]
    _usual: dict[tuple[str, Read], frozenset[str] | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._known, self._courier, self._targets = self.offers.known, self.offers.courier, self.offers.targets
        self._logins, self._ledger = self._courier.logins, self._courier.ledger

    def check(self, write: Write) -> None:
        """The same code keeps or drops each persona's rights, so one who loses something is enough."""
        if not may_take_away(write, self._courier.logs):
            return
        for persona, target, is_named in list(self._affected(write))[:_MOST_PERSONAS]:
            ways = each_way(target) if is_named or len(write.typed) < _MOST_WRITES else [target]
            if [way for way in ways if self._takes(persona, way, is_named)]:
                return

    def _affected(self, write: Write) -> Iterator[tuple[str, Target, bool]]:
        """Those whose rows it changes, or can be aimed at. Failing that, one who has the record's page."""
        personas = [persona for persona in self._known.personas if persona in self.ties and persona != write.persona]
        changes = [change for change in write.changes if change.table not in self._courier.logs]
        named = False
        for persona in personas:
            target = aimed_at(write, self.ties[persona], self._known, self._targets)
            if target or any(map(self.ties[persona].is_touched_by, changes)):
                named = True
                yield persona, target or write.target, True
        of_records = (page[0] for page in self._targets.of(write) if not named and any(c.before for c in changes))
        shared = (
            (persona, replace(target, owner=write.persona) if target.owner == persona else target, False)
            for target in of_records
            for persona in personas
            if self._about(persona, target) and not self._known.is_closed(write.persona, target.place.url)
        )
        yield from filter(None, [next(shared, None)])

    def _takes(self, persona: str, target: Target, is_named: bool) -> bool:
        sample = self._known.sample(persona, 1) if is_named else []
        reads = list(dict.fromkeys([*self._about(persona, target), *sample]))[:_MOST_READS]
        reads = [read for read in reads if self._usual_texts(persona, read) is not None]
        own = self._own_writes(persona, target, is_named)
        for theirs in own:
            self._courier.rejection(theirs.write)  # Once the right is gone, a login may fail.
            self._usual_forms(persona, theirs)
        with self._ledger.undone():
            taking = self._courier.make(target, keep=True)
            if not self._courier.is_made(target.write, taking.changes):
                return False
            with self._logins.second(persona) as fresh:
                is_locked_out = not fresh and not sets_a_password(list(taking.changes))
                witness = self._logins.of(ANONYMOUS) if is_locked_out else fresh
                loss = self._loss(persona, witness, target, reads, own) if witness else None
        for name in (persona, target.owner):
            self._logins.revive(name)
        if not loss or not (loss.reads or loss.writes):
            return False
        self._record(persona, target, taking, self._confirmed(persona, loss))
        return True

    def _loss(self, persona: str, fresh: Login, target: Target, reads: list[Read], own: list[Target]) -> Loss:
        old = self._logins.of(persona)
        lost = [read for read, has in zip(reads, self._has(persona, fresh, reads), strict=True) if not has]
        kept = [read for read, has in zip(lost, self._has(persona, old, lost), strict=True) if has]
        gone = [write for write in own if not self._is_offered(persona, fresh, write)]
        sent = [(write, self._send(old, write)) for write in gone]
        working = [answered for write, answered in sent if self._courier.is_made(write.write, answered.changes)]
        hidden = [read for read in lost if read not in kept]
        return Loss(lost, gone, kept, working, list(self._still_listed(old, target.owner, hidden)))

    def _confirmed(self, persona: str, loss: Loss) -> Loss:
        """Now that the write is undone, a fresh login must have it. If not, the old one only differs by its history."""
        if not (loss.kept_reads or loss.kept_writes):
            return loss
        with self._logins.second(persona) as fresh:
            has = self._has(persona, fresh, loss.kept_reads) if fresh else []
            offered = [write.request.url for write in loss.writes if fresh and self._is_offered(persona, fresh, write)]
        self._logins.revive(persona)
        reads = [read for read, has_it in zip(loss.kept_reads, has, strict=False) if has_it]
        return replace(loss, kept_reads=reads, kept_writes=[w for w in loss.kept_writes if w.sent.url in offered])

    def _record(self, persona: str, target: Target, taking: Answered, loss: Loss) -> None:
        routes = self._known.routes
        kept = [f"still gets {read.route}" for read in loss.kept_reads[:1]]
        kept += [f"can still send {handler_of(answered.sent, routes)}" for answered in loss.kept_writes[:1]]
        kept += [f"still finds '{name[:80]}' in {read.route}" for read, name in loss.kept_names[:1]]
        ruling = Ruling("served", f"their old login {' and '.join(kept)}", taking)
        ruling = ruling if kept else Ruling("refused", "their old login has lost it too", taking)
        how = f"by which '{target.owner}' takes away what a fresh login of theirs then lacks"
        name = probe_name(target, routes, "which takes a right away")
        self.results.record(
            Probe(persona, "rights_kept", target, name, how, lambda: ruling, sender=target.owner), ruling
        )

    def _about(self, persona: str, target: Target) -> list[Read]:
        """The persona's reads of the record that the write's page is about: the page, those below it, its calls."""
        known = self._known
        values = set(known.routes.records_in(Request("GET", target.place.url)).values())
        values = values or set(self._targets.records_in(target).values())
        page = known.route_of(target.place.url)
        kinds = {kind for value in values for record in known.by_value.get(value, ()) for kind in record.kinds}
        kinds &= {kind for record in known.by_group.get(page, ()) for kind in record.kinds} or kinds
        calls = {answer.request.url for answer in target.write.earlier if answer.is_api}
        urls = (
            r.url
            for value in sorted(values)
            for r in known.by_value.get(value, ())
            if r.kinds & kinds or r.url in calls
        )
        reads = (known.page(url) for url in dict.fromkeys([target.place.url, *urls] if values else ()))
        return [read for read in reads if read and persona in read.offered_to and "#" not in read.request.url]

    def _own_writes(self, persona: str, target: Target, is_named: bool) -> list[Target]:
        """Those on that record's pages first. The write itself may only be spent, as "Approve" is."""
        known = self._known
        pages = {read.route: read.place.url for read in self._about(persona, target) if read.is_page}
        pages.setdefault(known.route_of(target.place.url), target.place.url)
        others = [write for write in self.writes if write.form != target.write.form]
        near = (
            theirs
            for write in others
            if (url := pages.get(known.route_of(write.place.url))) and not known.is_closed(persona, url)
            for theirs in self._targets.at(write, url, persona)[:1]
            if self._targets.template(write) or self.offers.is_offered_there(persona, replace(theirs, owner=""))
        )
        own = (write.target for write in others if is_named and write.persona == persona)
        chosen: dict[str, Target] = {}
        for theirs in (each for group in (near, own) for each in group):
            chosen.setdefault(self._courier.handler(theirs.write), theirs)
            if len(chosen) == _MOST_WRITES:
                break
        return list(chosen.values())

    def _usual_forms(self, persona: str, target: Target) -> int:
        """How many like it their page had, when it was first read."""
        is_written = self._targets.template(target.write)
        return self._targets.count_like(target, self._targets.markup(persona, target.place.url)) if is_written else 0

    def _is_offered(self, persona: str, login: Login, target: Target) -> bool:
        """A write may change a form's hidden field, such as the id of the last comment, and take nothing away."""
        if self._targets.template(target.write):
            markup = markup_of(login, target.place.url)
            has_as_many = 0 < self._usual_forms(persona, target) <= self._targets.count_like(target, markup)
            return has_as_many or self.offers.is_in(markup, target)
        return not target.write.form.key or is_among(target, self.look(login, target.place))

    def _send(self, login: Login, target: Target) -> Answered:
        return self._courier.send(login, target, lambda changes: self._courier.is_made(target.write, changes))

    def _still_listed(self, old: Login, owner: str, lost: list[Read]) -> Iterator[tuple[Read, str]]:
        """A record that is gone for everyone may be named in a history. One that is only hidden from them may not.

        It is not hidden while any page about it still names it to them. A user's name stands beside all they wrote.
        """
        known, users = self._known, kinds_in(" ".join(tables_of_users(self.ties.values())))
        records = [
            record for read in lost for record in known.by_group.get(read.route, ()) if record.url == read.request.url
        ]
        names = {
            record.name
            for record in records
            if record.name
            and not record.kinds & users
            and self._is_named(self._logins.of(owner), record.name, [record.url])
            and not self._is_named(old, record.name, known.pages_about(record))
        }
        reads = known.sample(old.name, 1) if names else []
        for read, answer in zip(reads, old.read([read.request for read in reads]), strict=True):
            yield from ((read, name) for name in sorted(names) if self._says(answer, name))

    def _is_named(self, login: Login, name: str, urls: Sequence[str]) -> bool:
        return any(self._says(answer, name) for answer in login.read([Request("GET", url) for url in urls]))

    def _says(self, answer: Exchange | None, name: str) -> bool:
        return has_words("\n".join(self._texts(answer, as_evidence=False) or ()), name)

    def _has(self, persona: str, login: Login, reads: list[Read]) -> list[bool]:
        """Whether each answer holds most of what the persona got before."""
        got = [self._texts(answer) for answer in login.read([read.request for read in reads])]
        usual = [self._usual_texts(persona, read) or frozenset() for read in reads]
        return [now is not None and 2 * len(then & now) >= len(then) for then, now in zip(usual, got, strict=True)]

    def _usual_texts(self, persona: str, read: Read) -> frozenset[str] | None:
        """What it gives the persona beyond their home page and what a stranger gets. None if that is nothing."""
        if (persona, read) not in self._usual:
            mine, strangers = (
                self._texts(self._logins.of(name).read([read.request])[0]) for name in (persona, ANONYMOUS)
            )
            own = (mine or frozenset()) - self._courier.frame(persona)
            is_public = strangers is not None and own <= strangers
            self._usual[persona, read] = own if own and not (is_public and read.by_script) else None
        return self._usual[persona, read]

    def _texts(self, answer: Exchange | None, as_evidence: bool = True) -> frozenset[str] | None:
        reading = read_answer(answer, self._courier.signals) if answer and answer.status < 300 else None
        if not reading or reading.trouble or reading.refuses:
            return None
        return evidence(reading.texts.visible) if as_evidence else reading.texts.visible
