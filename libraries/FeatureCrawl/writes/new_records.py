"""Who gets a record that was just made. Its mark is a canary: whoever is refused its page must not receive that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from FeatureCrawl.access.routes import kind_of
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Exchange, Fault, Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.reading import Reading
from FeatureCrawl.model.urls import path_of
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.writes.known import Known, KnownRecord, Read, records_in_lists
from FeatureCrawl.writes.logins import Logins
from FeatureCrawl.writes.marks import PREFIX, highlighted_marks, marks_in
from FeatureCrawl.writes.write import Write

_MOST_OF_A_ROUTE = 3
_MOST_SEARCHES = 4
_SEARCH_PARAMETERS = ("?q", "?query", "?search", "?term")


@dataclass(frozen=True)
class NewPage:
    """`reads` are the requests by which it gets the record's text."""

    url: str
    reads: Sequence[Request]
    by_script: bool = False


@dataclass(frozen=True)
class NewRecord:
    """The first of its `pages` is its own."""

    write: Write
    pages: Sequence[NewPage]


@dataclass(frozen=True)
class Got:
    request: Request
    reading: Reading
    marks: frozenset[str]


@dataclass
class NewRecords:
    """Findings are for the `subjects`."""

    known: Known
    logins: Logins
    signals: Signals
    recorder: Recorder
    subjects: Sequence[str]
    _got: dict[str, dict[int, Got]] = field(default_factory=dict)

    def take_in(self, records: Sequence[NewRecord]) -> None:
        """Add them to the table, and report those that reach someone who must not have them."""
        self._forget_what_has_opened()
        self._got = self._sweep()
        pages = [(record, page, self._add(record, page)) for record in records for page in record.pages if page.reads]
        for record, page, read in pages:
            if page is next(page for page in record.pages if page.reads):
                for subject in (subject for subject in self.subjects if subject != record.write.persona):
                    self._judge(record, page, read, subject)

    def _sweep(self) -> dict[str, dict[int, Got]]:
        """Each persona's lists, feeds, exports and searches. What shows a mark is asked for by all who have it."""
        known, reads = self.known, dict[int, Read]()
        got: dict[str, dict[int, Got]] = {}
        for persona in known.personas:
            sample = known.sample(persona, _MOST_OF_A_ROUTE)
            reads |= {id(read.request): read for read in sample}
            got[persona] = self._ask(persona, [*(read.request for read in sample), *self._searches(persona, sample)])
        marked = [reads[key] for key in reads if any(key in mine and mine[key].marks for mine in got.values())]
        for persona, mine in got.items():
            more = [read.request for read in marked if persona in read.offered_to and id(read.request) not in mine]
            mine |= self._ask(persona, more)
        for read in marked:
            readings = {name: mine[id(read.request)].reading for name, mine in got.items() if id(read.request) in mine}
            for record in (record for record in records_in_lists(read.request, readings) if marks_in(record.name)):
                known.add_record(record)
        for persona, mine in got.items():
            shown = (text for each in mine.values() for text in each.reading.texts.visible if marks_in(text))
            known.texts[persona] = "\n".join([known.texts.get(persona, ""), *shown])
        return got

    def _ask(self, persona: str, requests: Sequence[Request]) -> dict[int, Got]:
        answers = zip(requests, self.logins.of(persona).read(requests), strict=True)
        return {
            id(request): Got(request, reading, marks_in(*reading.texts.visible) | highlighted_marks(answer.text))
            for request, answer in answers
            if answer and (reading := self._served(answer))
        }

    def _searches(self, persona: str, sample: Sequence[Read]) -> list[Request]:
        """All marks begin alike, so one search finds them all and repeats none."""
        forms = [(Request("GET", each.url), f"?{each.parameter}") for each in self.known.searches.get(persona, ())]
        calls = [
            (read.request, part) for read in sample for part in parts_of(read.request) if part in _SEARCH_PARAMETERS
        ]
        widest = sorted([*forms, *calls], key=lambda pair: len(path_of(pair[0].url)))
        return [with_part(request, part, PREFIX) for request, part in widest[:_MOST_SEARCHES]]

    def _add(self, record: NewRecord, page: NewPage) -> Read:
        write, known, request = record.write, self.known, Request("GET", page.url)
        route = known.routes.name(request)
        read = Read(request, Place(page.url), route, route, by_script=page.by_script)
        for persona in known.personas:
            gets_it = any(got.marks & write.marks for got in self._ask(persona, page.reads).values())
            (read.open_to if gets_it else read.closed_to).add(persona)
        read.offered_to |= {name for name in read.open_to if name == write.persona or any(self._showing(name, write))}
        withheld = {name for name in read.open_to - read.offered_to if self._list_without(name, write)}
        read.open_to -= withheld
        read.closed_to |= withheld
        known.add_read(read)
        for call in (call for call in page.reads if page.by_script):
            name = known.routes.name(call)
            known.add_read(
                Read(call, Place(call.url), name, route, False, read.offered_to, read.open_to, read.closed_to)
            )
        for part, value in list(known.routes.records_in(request).items())[-1:]:
            name, kinds = next(iter(sorted(write.marks))), kind_of(request, part)
            name = next((mark for text in write.typed.values() for mark in marks_in(text)), name)
            known.add_record(KnownRecord(value, name, kinds, route, page.url, read.open_to, read.closed_to))
        return read

    def _judge(self, record: NewRecord, page: NewPage, read: Read, subject: str) -> None:
        write = record.write
        if subject not in read.closed_to:
            return
        served = next((got for got in self._ask(subject, page.reads).values() if got.marks & write.marks), None)
        made = f"a record that '{write.persona}' has just made by {write.name}"
        if served:
            if not any(self._showing(subject, write)) and (listed := self._list_without(subject, write)):
                detail = f"serves {made}, which their own {self.known.routes.name(listed.request)} lacks"
                self._report(write, subject, "other_project_record", served.request, detail)
            return
        self._report(write, subject, "other_project_record", page.reads[0], "")
        # Of a kind that they have none of, such as a status, the name may be everyone's and only its page not.
        has_others = any(subject in other.offered_to for other in self.known.by_route[read.route])
        ends_in_its_id = path_of(page.url).rpartition("/")[2] in self.known.routes.records_in(read.request).values()
        for got in self._showing(subject, write) if has_others else ():
            options = marks_in(*(item.get("label") for item in got.reading.lists.get("options", ())))
            if ends_in_its_id or not options & write.marks:
                self._report(write, subject, "leak", got.request, f"holds {made}, whose page they are refused")

    def _report(self, write: Write, subject: str, check: str, request: Request, detail: str) -> None:
        route = self.known.routes.name(request)
        page, proof = (
            PageId(subject, route, "new"),
            Proof(request.method, request.url, owner=write.persona, route=route),
        )
        said = f"{request.method} {route} {detail}" if detail else ""
        self.recorder.access(
            page, check, "api", request.url, f"{route}, new", "served" if said else "refused", said, proof
        )
        faults = [Fault(check, said, proof=proof)] if said else []
        self.recorder.faults(page, faults, request.url, origin=write.origin or write.section)

    def _showing(self, persona: str, write: Write) -> Iterator[Got]:
        return (got for got in self._got[persona].values() if got.marks & write.marks)

    def _list_without(self, persona: str, write: Write) -> Got | None:
        """A whole list that shows its maker the record, and the persona not."""
        if persona not in self.subjects:
            return None
        same = (self._got[persona].get(id(got.request)) for got in self._showing(write.persona, write))
        whole = (got for got in same if got and not any(link.pager for link in got.reading.links))
        lacking = (got for got in whole if not got.marks & write.marks)
        return next((got for got in lacking if not self._is_personal(got.request)), None)

    def _is_personal(self, request: Request) -> bool:
        """As "Reported by me" does, this list shows someone a record, and hides it from another who is offered that."""
        known = self.known
        copies = {name: mine[id(request)].reading for name, mine in self._got.items() if id(request) in mine}
        linked = {name: {known.page(link.url) for link in copy.links if link.leads} for name, copy in copies.items()}
        for shown in filter(None, set[Read | None]().union(*linked.values())):
            if any(name in shown.offered_to and shown not in linked[name] for name in copies):
                return True
        return any(
            item.closed_to & page.offered_to
            for item in records_in_lists(request, copies)
            for record in known.by_value.get(item.value, ())
            if record.kinds & item.kinds and record.group in known.by_route and (page := known.page(record.url))
        )

    def _forget_what_has_opened(self) -> None:
        """A new row may be an invitation. A record that it opens to a persona is no longer foreign to them."""
        for persona in self.subjects:
            groups = (records for group, records in self.known.by_group.items() if group in self.known.by_route)
            foreign = [record for records in groups for record in records if self.known.is_foreign(persona, record)]
            answers = self.logins.of(persona).read([Request("GET", record.url) for record in foreign])
            for record, answer in zip(foreign, answers, strict=True):
                if (reading := self._served(answer)) and record.name in reading.texts.visible:
                    record.closed_to.discard(persona)

    def _served(self, answer: Exchange | None) -> Reading | None:
        reading = read_answer(answer, self.signals) if answer and answer.status < 300 else None
        return None if not reading or reading.trouble or reading.refuses else reading
