"""Using one form as someone who is offered it, and checking what the save did."""

import re
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from urllib.parse import unquote

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.forms import judge_saves
from FeatureCrawl.forms.cells import cells
from FeatureCrawl.forms.ledger import Ledger
from FeatureCrawl.forms.places import Places
from FeatureCrawl.forms.plan import twin_of
from FeatureCrawl.forms.send import Sender, Sent
from FeatureCrawl.forms.uses import Spot, Use, call_route, page_of
from FeatureCrawl.forms.values import Try, Values, marks_in
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import TEXTS, Field, Form, Notices
from FeatureCrawl.model.observation import Fault, Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import as_name, path_of
from FeatureCrawl.sessions.credentials import Credentials
from FeatureCrawl.sessions.session import Session

# A message that turns made-up values down is the application at work.
_COMPLAINS = ("error_panel", "error_text", "offered_refused", "api", "http", "bounced")
_CHECKS = ("save_lost", "save_changed")


@dataclass(frozen=True)
class Result:
    """`why_not` says why nothing was saved. It is empty too for what is no form that writes, such as a filter."""

    use: Use | None = None
    why_not: str = ""
    by_itself: bool = False

    @property
    def sent(self) -> bool:
        return self.use is not None


@dataclass
class _Trial:
    """One filling of a form. `again` is the form as it was opened after the save."""

    form: Form
    sent: Sent
    beside: Sequence[Form]
    tokens: Mapping[str, str]
    saved: bool = False
    again: Sequence[Form] = ()


@dataclass(frozen=True)
class Saver:
    """`given` is `forms.values`. Findings are recorded only for the `subjects`."""

    places: Places
    sender: Sender
    ledger: Ledger
    checks: PageChecks
    given: Mapping[str, str]
    subjects: Sequence[str]

    def use(self, persona: str, spot: Spot, form: Form) -> Result:
        complaints: dict[str, str] = {}
        why_not, tried = "", []
        for how in Try if form.editable else [Try.PLAIN]:
            values = self._values(spot)
            if (plan := replace(values, salt="").for_form(form, how, complaints)) in tried and form.editable:
                continue
            tried.append(plan)
            if not (trial := self._trial(persona, spot, form, values, how, complaints)):
                return Result(why_not="it was gone when its page was opened again")
            sent = trial.sent
            if sent.by_itself and form.button:
                return Result(by_itself=True)
            if trial.saved:
                return self._saved(persona, spot, trial)
            complaints |= sent.complaints
            if sent.lost_its_button:
                why_not = "its button was gone once it was filled in"
                continue
            if not sent.answer and not sent.complaints:
                filters = not form.button or (bool(form.fields) and bool(sent.seen.exchanges))
                return Result(why_not=sent.complaint or ("" if filters else "pressing its button sent no write"))
            why_not = f"it could not be filled in ({sent.complaint})" if sent.complaint else "it changed no row"
        return Result(why_not=why_not)

    def _saved(self, persona: str, spot: Spot, trial: _Trial) -> Result:
        sent, form = trial.sent, trial.form
        faults = [
            Fault(
                f"save_lost:{as_name(field.name)}", f"'{field.name}' was accepted, and is gone when it is opened again"
            )
            for field in self._lost(trial)
            if self._is_lost_alone(persona, spot, form, field)
        ]
        others = [field for one in trial.beside if not one.button for field in one.fields] if not form.button else []
        again = Form("", tuple(field for one in trial.again if not one.button for field in one.fields))
        faults += judge_saves.emptied_fields(others, sent.typed, again)
        self._record(persona, spot, sent, faults)
        if form.button:
            self._save_untouched(persona, spot, trial)
        self.places.visitor.recorder.checked(page_of(persona, spot.page.section, sent.request), _CHECKS)
        if self.ledger.sees and not sent.changes:
            return Result(why_not="it changed no row")
        changes, steps = tuple(sent.changes), tuple(sent.steps)
        return Result(Use(persona, spot, form, sent.typed, sent.request, changes, steps, sent.seen.url, trial.tokens))

    def _lost(self, trial: _Trial) -> list[Field]:
        sent = trial.sent
        if sent.complaint or not (again := twin_of(trial.form, trial.again)):
            return []
        if not self.ledger.sees:
            return judge_saves.lost_on_pages(trial.form, sent.typed, again)
        return judge_saves.lost_fields(trial.form, sent.typed, sent.changes, again, says_saved=bool(sent.notices.good))

    def _is_lost_alone(self, persona: str, spot: Spot, form: Form, field: Field) -> bool:
        """Another field's new value may have switched this one off, so try it with plain text and little else."""
        values = self._values(spot)
        if (value := values.for_field(field, Try.PLAIN)) is None or not isinstance(value, str):
            return False
        others = tuple(one for one in form.fields if one.name != field.name)
        least = values.for_form(replace(form, fields=others), Try.LEAST, {}) if others else {}
        witness = next((one for one in others if one.kind in TEXTS and marks_in(least.get(one.name))), None)
        wanted = {field.name: value} | {
            one.name: str(least[one.name]) for one in others if one.name in least and (one is witness or one.required)
        }
        trial = self._trial(persona, spot, form, replace(values, only=wanted), Try.LEAST, {})
        return bool(trial and trial.saved and any(one.name == field.name for one in self._lost(trial)))

    def _save_untouched(self, persona: str, spot: Spot, edited: _Trial) -> None:
        form = edited.form
        rows = judge_saves.edited_rows(form, edited.sent.typed, edited.sent.changes)
        if not rows:
            return
        editor = {self.places.visitor.logins.accounts[persona].username or persona}
        with self.ledger.undone():
            first = self._send(persona, spot, form, self._values(spot), None, {})
            if not first or not first.sent.answer:
                return

            def faults(second: Sequence[Change]) -> list[Fault]:
                return list(judge_saves.altered(form, rows, first.sent.changes, second, editor, time.time()))

            if faults(()) and (second := self._send(persona, spot, form, self._values(spot), None, {})):
                self._record(persona, spot, first.sent, faults(second.sent.changes))

    def _trial(
        self, persona: str, spot: Spot, form: Form, values: Values, how: Try, complaints: Mapping[str, str]
    ) -> _Trial | None:
        with self.ledger.undone():
            trial = self._send(persona, spot, form, values, how, complaints)
            if trial and trial.saved and trial.sent.typed:
                # The write may have locked the persona out, and no login would work until it is undone.
                session, trial.again = self.places.open(persona, spot, logs_in=not self.ledger.sees)
                if not self.ledger.sees:
                    trial.sent.changes = marks_shown(session.tab.source(), marks_in(*trial.sent.typed.values()))
                elif session.is_shut_out(session.tab.seen):
                    why = f"'{persona}' was logged out after saving '{form.label}', so the form was not read again"
                    self.places.visitor.recorder.skipped(spot.place.url, why)
            return trial

    def _send(
        self, persona: str, spot: Spot, form: Form, values: Values, how: Try | None, complaints: Mapping[str, str]
    ) -> _Trial | None:
        session, forms = self.places.open(persona, spot)
        if not (drawn := twin_of(form, forms)):
            return None
        known = {(fault.check, fault.detail) for fault in self.checks.health(session.tab.seen)}
        (credentials := Credentials()).collect(session.tab)
        with _same_cookies(session):
            sent = self.sender.send(session.tab, drawn, values, how, complaints, self.ledger.watch())
            typed_is_stored = any(marks_in(cell.after) & marks_in(*sent.typed.values()) for cell in cells(sent.changes))
            if sent.answer:
                self._check_answer(session, spot, sent, self._is_saved(sent, typed_is_stored), known)
            if typed_is_stored or any(one.before for one in sent.changes):
                self._drop_standing_notices(session, sent)
        return _Trial(drawn, sent, forms, credentials.values, self._is_saved(sent, typed_is_stored))

    def _is_saved(self, sent: Sent, typed_is_stored: bool) -> bool:
        taken = bool(sent.changes or sent.notices.good or not self.ledger.sees) and not sent.complaint
        return bool(sent.answer) and not sent.error and (taken or (typed_is_stored and not sent.complaints))

    def _drop_standing_notices(self, session: Session, sent: Sent) -> None:
        """A warning that the page still shows when it is loaded again, such as an overdue row, is no complaint."""
        if not sent.answer or not sent.notices.bad or sent.complaints or sent.error:
            return
        is_the_write = sent.seen.url == sent.answer.request.url and not sent.answer.redirects
        if not is_the_write and self.places.visitor.visit(session, Place(sent.seen.url), logs_in=False):
            sent.notices = sent.notices.since(Notices(bad=session.tab.forms.notices().bad))

    def _check_answer(self, session: Session, spot: Spot, sent: Sent, saved: bool, known: set[tuple[str, str]]) -> None:
        seen = sent.seen
        crashed = {one.request.url for one in seen.exchanges if one.status >= 500}
        # What follows from a made-up address, or from a request that the guard stopped, is our own doing.
        blocked = any(not one.stale and one.type != "Ping" for one in seen.stopped)
        faults = self.places.visitor.receive(session, seen, seen.received)
        for fault in self.checks.health(seen, session.name):
            crash = (fault.url or seen.url) in crashed
            only_complains = fault.check.partition(":")[0] in _COMPLAINS and not saved
            ours = marks_in(fault.url) or blocked or _misses_its_opener(session.tab, fault)
            if (fault.check, fault.detail) not in known and (crash or not (only_complains or ours)):
                faults.append(fault)
        self._record(session.name, spot, sent, faults, session)

    def _record(
        self, persona: str, spot: Spot, sent: Sent, faults: list[Fault], session: Session | None = None
    ) -> None:
        if persona in self.subjects:
            call = call_route(sent.request)
            faults = [
                replace(one, detail=f"{one.detail} ({call})") if call not in one.detail else one for one in faults
            ]
            steps = [*(f"press '{step.label}'" for step in spot.place.steps), *sent.steps]
            page, camera = (
                page_of(persona, spot.page.section, sent.request),
                session.tab.screenshot if session else None,
            )
            self.places.visitor.recorder.faults(page, faults, spot.place.url, camera, steps=steps)

    def _values(self, spot: Spot) -> Values:
        """A value that is part of the address, or a persona's login, names something. Changing it would move that."""
        accounts = self.places.visitor.logins.accounts
        names = [
            *unquote(path_of(spot.place.url)).split("/"),
            *(one.username or "" for one in accounts.personas.values()),
        ]
        fixed = frozenset(name.casefold() for name in names if not name.isdecimal())
        return Values(
            self.sender.rules.site.base, secrets.token_hex(8), self.given, fixed, texts_only=not self.ledger.sees
        )


def marks_shown(source: str, marks: frozenset[str]) -> list[Change]:
    """With no database to ask, each typed text that a page now shows stands for a new row."""
    return [Change("its page", (mark,), None, {"text": mark}) for mark in sorted(marks & marks_in(source))]


def _misses_its_opener(tab: Tab, fault: Fault) -> bool:
    """A page that is made for a popup reports to the window that opened it, and here it was opened by address."""
    if not (asked := re.search(r"properties of null \(reading '(\w+)'\)", fault.detail)):
        return False
    urls = {error.url for error in tab.seen.errors if tab.guard.rules.site.owns(error.url)} - {tab.seen.url}
    scripts = [tab.source(), *(answer.text for url in urls if (answer := tab.fetch(Request("GET", url))))]
    return any(f"opener.{asked[1]}" in script for script in scripts)


@contextmanager
def _same_cookies(session: Session) -> Iterator[None]:
    """A write may set a cookie, such as one for the language, which no database puts back."""
    storage = session.tab.storage
    before = storage.cookies()
    yield
    if storage.cookies() != before:
        storage.clear_cookies()
        storage.add_cookies(before)
