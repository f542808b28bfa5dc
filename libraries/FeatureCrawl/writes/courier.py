"""Sending a write as any login, with tokens of its own that are shown to be good, and seeing what it changed."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from FeatureCrawl.access.likeness import evidence
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.writes.bodies import packed
from FeatureCrawl.writes.effects import Logs, effects_of, holds_a_mark
from FeatureCrawl.writes.judge import ABOUT_THE_REQUEST, Answered, signs_of
from FeatureCrawl.writes.ledger import Ledger, marks_as_rows
from FeatureCrawl.writes.logins import Login, Logins
from FeatureCrawl.writes.marks import mark_for, marks_in, with_marks
from FeatureCrawl.writes.tokens import Token, Values, in_answer, in_stores, tokens_of, with_tokens
from FeatureCrawl.writes.write import Target, Write, handler_of

Done = Callable[[Sequence[Change]], bool]
REJECTED = "was answered as a wrong CSRF token is, with each token that they are given"
_MOST_TOKENS = 6
_MOST_OWN_PAGES = 3
_MOST_OWN_WRITES = 20
_MOST_PAGES_SEARCHED = 30


@dataclass(frozen=True)
class Taken:
    """Tokens, with the read whose answer held them and their place in it. With no `page` they were at hand."""

    values: Values
    page: Request | None = None
    place: str = ""


class Courier:
    """`records` holds the values that are known to name one. With no database, `shows` gives a write's page afresh.

    `pages_of` gives pages that a persona is offered.
    """

    def __init__(
        self,
        logins: Logins,
        ledger: Ledger,
        routes: Routes,
        signals: Signals,
        records: Collection[str] = (),
        shows: Callable[[Write], str] = lambda write: "",
        pages_of: Callable[[str], Sequence[Request]] = lambda persona: (),
    ) -> None:
        self.logins, self.ledger, self.routes, self.signals = logins, ledger, routes, signals
        self._records, self._shows, self._pages_of = records, shows, pages_of
        self.logs = Logs()
        self._own: dict[str, list[Write]] = defaultdict(list)
        self._by_handler: dict[str, list[Write]] = defaultdict(list)
        self._tokens: dict[Write, tuple[Token, ...]] = {}
        self._good: dict[tuple[str, tuple[str, ...]], Values] = {}
        self._courses: dict[str, tuple[int, str]] = {}
        self._rejections: dict[str, Answered | None] = {}
        self._proofs: dict[tuple[object, ...], bool] = {}
        self._frames: dict[str, frozenset[str]] = {}
        self._token_holders: dict[tuple[str, tuple[str, ...]], list[Request]] = {}

    def learn(self, write: Write, *, like: Write | None = None, instead_of: Write | None = None) -> None:
        """Of a lawful write. One that is made from another has its tokens `like` that one."""
        if like:
            self._tokens[write] = self.tokens(like)
        if instead_of:
            self._own[write.persona].remove(instead_of)
            self._by_handler[self.handler(instead_of)].remove(instead_of)
            self._rejections.pop(self.handler(instead_of), None)
        self._own[write.persona].append(write)
        self._by_handler[self.handler(write)].append(write)
        self.logs.learn(self.handler(write), write.changes)

    def writes_to(self, handler: str) -> list[Write]:
        return self._by_handler[handler]

    def own_to(self, persona: str, handler: str) -> list[Write]:
        return [write for write in self._by_handler[handler] if write.persona == persona]

    def handler(self, write: Write) -> str:
        return handler_of(write.request, self.routes)

    def tokens(self, write: Write) -> tuple[Token, ...]:
        if write not in self._tokens:
            self._tokens[write] = tokens_of(write, self.logins.of(write.persona), self._records)
        return self._tokens[write]

    def is_made(self, write: Write, changes: Sequence[Change]) -> bool:
        """Whether these changes are of the kind that the write made, on whichever record."""
        signs = signs_of(write.changes, write.marks, self.logs)
        marked = any(holds_a_mark(sign, write.marks) for sign in signs)
        tables = {sign.table for sign in signs}
        effects = (effect for effect in effects_of(changes) if not marked or holds_a_mark(effect, write.marks))
        return any(effect.table in tables or not tables for effect in effects)

    def make(self, target: Target, persona: str = "", keep: bool = False) -> Answered:
        """Send it as someone who is entitled, by default its owner. With `keep`, it is not undone if it is made."""
        persona = persona or target.owner

        def done(changes: Sequence[Change]) -> bool:
            return self.is_made(target.write, changes)

        answered = self.send(self.logins.of(persona), target, done, keep)
        if not done(answered.changes) and self.logins.revive(persona):
            return self.send(self.logins.of(persona), target, done, keep)
        return answered

    def send(self, login: Login, target: Target, done: Done, keep: bool = False) -> Answered:
        """Try one token after another until the write is `done`, or is turned down for some other reason."""
        write, kind = target.write, self._kind_of_tokens(login, target.write)
        tried: dict[object, Answered] = {}
        refusal = None
        for taken in self._choices(login, target):
            if (key := frozenset(taken.values.items())) not in tried:
                if len(tried) == _MOST_TOKENS:
                    break
                tried[key] = self._once(login, target, taken.values, done, keep)
            answered = tried[key]
            if done(answered.changes):
                self._good[kind], self._courses[self.handler(write)] = taken.values, answered.course
                return answered
            if not self._is_rejected(write, answered):
                self._good.setdefault(kind, taken.values)
                return answered
            if answered.status not in ABOUT_THE_REQUEST and self._is_good(login, target, taken):
                refusal = answered
                if not taken.place.startswith("form"):  # A form's token may be bound to its address.
                    break
        return refusal or replace(answered, doubt=REJECTED)

    def _once(self, login: Login, target: Target, values: Values, done: Done, keep: bool = False) -> Answered:
        """Each sending has marks of its own, so that no late row of another is taken for its work."""
        write, tokens, salt = target.write, self.tokens(target.write), secrets.token_hex(8)
        fresh = {} if keep else {mark: mark_for(salt, mark) for mark in write.marks}
        request = with_tokens(replace(target.request, body=with_marks(target.request.body, fresh)), tokens, values)
        masked = with_tokens(target.request, tokens, {token.part: MASK for token in tokens})
        watch, handler, changes = self.ledger.watch(), self.handler(write), list[Change]()
        try:
            answer = login.write(packed(request, write.files))
            if isinstance(answer, str):
                return Answered(masked, doubt=answer)
            answered = Answered(masked, answer)
            if self.ledger.sees:
                refused = self._courses.get(handler, answered.course) != answered.course
                rows = watch.awaited(handler, answer.status, refused, lambda now: done(_as_typed(now, fresh)))
            else:
                rows = marks_as_rows(marks_in(self._shows(write)) & frozenset(fresh.values()))
            changes = _as_typed(rows, fresh)
            return replace(answered, changes=changes)
        finally:
            self.ledger.keep() if keep and done(changes) else self.ledger.restore()

    def _choices(self, login: Login, target: Target) -> Iterator[Taken]:
        """A token that is not found anywhere is made up in the end: the server may not ask for it."""
        tokens = self.tokens(target.write)
        at_hand = self._good.get(self._kind_of_tokens(login, target.write), {}) | in_stores(tokens, login.stores())
        sought = [token.part for token in tokens if not token.is_a_login]
        pages = self._token_pages(login, target) if sought else ()
        found = (taken for page in pages for taken in self._on_page(login, target, page))
        complete = (taken for taken in chain([Taken(at_hand)], found) if all(part in taken.values for part in sought))
        yield next(complete, Taken(at_hand))
        yield from complete

    def _token_pages(self, login: Login, target: Target) -> Iterator[Request]:
        write = target.write
        own = [*self.own_to(login.name, self.handler(write))[:1], *self._own[login.name][:_MOST_OWN_WRITES]]
        own_pages = list(dict.fromkeys(other.place.url for other in own))[:_MOST_OWN_PAGES]
        urls = dict.fromkeys([target.place.url, *own_pages[:1], *login.entrances, *own_pages[1:]])
        calls = [token.source for token in self.tokens(write) if token.source and token.source.url != write.place.url]
        yield from (*calls, *(Request("GET", url.partition("#")[0]) for url in urls))
        if not own:
            yield from self._some_page_with_tokens(login, write)

    def _some_page_with_tokens(self, login: Login, write: Write) -> list[Request]:
        """For a persona who has sent no form, as in a run that is narrowed to another's page."""
        if (kind := self._kind_of_tokens(login, write)) not in self._token_holders:
            pages, tokens = self._pages_of(login.name)[:_MOST_PAGES_SEARCHED], self.tokens(write)
            answers = zip(pages, login.read(pages), strict=True)
            holders = [page for page, got in answers if got and any(in_answer(tokens, got, write.request, self.routes))]
            self._token_holders[kind] = holders[:1]
        return self._token_holders[kind]

    def _on_page(self, login: Login, target: Target, page: Request) -> Iterator[Taken]:
        tokens, (answer,) = self.tokens(target.write), login.read([page])
        stored = in_stores(tokens, login.stores())
        for place, values in in_answer(tokens, answer, target.request, self.routes) if answer else ():
            yield Taken(stored | values, page, place)
        yield Taken(stored, page, "store")

    def _is_rejected(self, write: Write, answered: Answered) -> bool:
        """Whether the answer is like the one that the write's owner gets for a token that is made up."""
        rejection = self._rejection(write) if answered.answer else None
        if not (rejection and rejection.answer and answered.answer) or rejection.course != answered.course:
            return False
        said = self._texts(rejection.answer) - self.frame(write.persona)
        return 2 * len(said & self._texts(answered.answer)) > len(said) or not said

    def _rejection(self, write: Write) -> Answered | None:
        if (handler := self.handler(write)) not in self._rejections:
            self._rejections[handler] = None
            if not all(token.is_a_login for token in self.tokens(write)):
                self.logins.revive(write.persona)
                owner = self.logins.of(write.persona)
                values = in_stores([token for token in self.tokens(write) if token.is_a_login], owner.stores())
                answered = self._once(owner, write.target, values, lambda changes: True)
                self._rejections[handler] = None if self.is_made(write, answered.changes) else answered
                self.logins.revive(write.persona)
        return self._rejections[handler]

    def _is_good(self, login: Login, target: Target, taken: Taken) -> bool:
        """Where a refusal looks like a wrong token: whether tokens that are taken in this way make writes.

        They must make one of the persona's own. Unless that goes to the same handler, the owner's must make this one.
        """
        write, handler = target.write, self.handler(target.write)
        key = (login.name, handler, taken.page and taken.page.url, taken.place)
        if not taken.page:
            return False
        if key not in self._proofs:
            kind = self._kind_of_tokens(login, write)
            same, some = self.own_to(login.name, handler), self._own[login.name][:_MOST_OWN_WRITES]
            own = [other for other in some if self._kind_of_tokens(login, other) == kind]
            trials = [(login, other) for other in (same or own)[:1]]
            trials += [] if same else [(self.logins.of(write.persona), write)]
            self._proofs[key] = all(self._makes(sender, made, taken) for sender, made in trials)
        return self._proofs[key]

    def _makes(self, login: Login, write: Write, way: Taken) -> bool:
        def done(changes: Sequence[Change]) -> bool:
            return self.is_made(write, changes)

        assert way.page
        same = next((taken for taken in self._on_page(login, write.target, way.page) if taken.place == way.place), None)
        return bool(same and done(self._once(login, write.target, same.values, done).changes))

    def _kind_of_tokens(self, login: Login, write: Write) -> tuple[str, tuple[str, ...]]:
        return login.name, tuple(token.part for token in self.tokens(write))

    def frame(self, persona: str) -> frozenset[str]:
        """The texts of their home page."""
        if persona not in self._frames:
            login = self.logins.of(persona)
            answers = login.read([Request("GET", url) for url in login.entrances[:1]])
            self._frames[persona] = frozenset[str]().union(*(self._texts(answer) for answer in answers if answer))
        return self._frames[persona]

    def _texts(self, answer: Exchange) -> frozenset[str]:
        return evidence(read_answer(answer, self.signals).texts.visible)


def _as_typed(changes: Sequence[Change], fresh: dict[str, str]) -> list[Change]:
    typed = {new: old for old, new in fresh.items()}

    def restored(value: object) -> object:
        return with_marks(value, typed) if isinstance(value, str) else value

    return [
        replace(change, after=change.after and {column: restored(value) for column, value in change.after.items()})
        for change in changes
    ]
