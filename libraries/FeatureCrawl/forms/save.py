"""Using a form in the browser as someone who is offered it, and checking what the save did."""

import re
import secrets
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from urllib.parse import unquote

from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.forms import judge_saves
from FeatureCrawl.forms.answers import faults_of_the_answer
from FeatureCrawl.forms.hands import Look, Result
from FeatureCrawl.forms.opening import Opened, Opener
from FeatureCrawl.forms.pages import forms_of
from FeatureCrawl.forms.send import Filler, Sent
from FeatureCrawl.forms.values import Try, Values
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.forms import TEXTS, Field, Form, FormPage, Notices
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import as_name, path_of
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.writes.bodies import unpacked
from FeatureCrawl.writes.cells import cells
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.ledger import Ledger, marks_as_rows
from FeatureCrawl.writes.logins import BrowserLogin, BrowserLogins, Login, as_sent_by_a_page, keyless_reads
from FeatureCrawl.writes.marks import marks_in
from FeatureCrawl.writes.write import Write, call_route, mode_of

_CHECKS = ("save_lost", "save_changed")
_NAMES_AN_ID = re.compile(r"([^\[\].]+?)[_-]?(?:_id|Id)\]?$")


@dataclass
class _Trial:
    """One filling of a form. `again` holds the forms as they were opened after the save."""

    form: Form
    sent: Sent
    opened: Opened
    beside: Sequence[Form]
    stores: Mapping[str, str]
    saved: bool = False
    again: Sequence[Form] = ()


@dataclass
class BrowserHands:
    """`given` is `forms.values`. Findings are recorded only for the `subjects`.

    `may_upload` is told what a form changed without its files.
    """

    logins: BrowserLogins
    filler: Filler
    ledger: Ledger
    checks: PageChecks
    known: Known
    given: Mapping[str, str]
    subjects: Sequence[str]
    may_upload: Callable[[Sequence[Change]], bool]
    press: Callable[[FormPage, Collection[str]], list[FormPage]]

    def __post_init__(self) -> None:
        self._opener, self._visitor = Opener(self.logins.sender), self.logins.sender.visitor
        self._faults = 0

    def look(self, login: Login, place: Place, *, logs_in: bool = True) -> Look:
        assert isinstance(login, BrowserLogin)
        self._opener.forget()
        opened = self._opener.open(login.session, place, logs_in=logs_in)
        if not opened.answers:
            return Look()
        offers, links = opened.offers(), self._visitor.rules.safe(opened.seen.view.links)
        keys = frozenset(control.key for control in offers.controls if not control.around)
        return Look(forms_of(opened.drawn, offers), keys, links, opened.answers, login.session.tab.source())

    def use(self, page: FormPage, form: Form) -> Result:
        faults, uploads = self._faults, self.may_upload(())
        result = self._use(page, form, list(Try), uploads, keep=False, checks=True)
        has_files = any(field.kind == "file" for field in form.editable)
        if has_files and not uploads and result.write and self.may_upload(result.write.changes):
            self._use(page, form, list(Try), uploads=True, keep=False, checks=True)
        elif has_files and not uploads and result.why_not:
            result = replace(result, why_not=f"{result.why_not}, and no file is sent unless database.files is set")
        return replace(result, faulty=self._faults > faults)

    def send_least(self, page: FormPage, form: Form, *, keep: bool) -> Result:
        self._opener.forget()
        return self._use(page, form, list(Try)[::-1], self.may_upload(()), keep=keep, checks=False)

    def _use(self, page: FormPage, form: Form, tries: list[Try], uploads: bool, keep: bool, checks: bool) -> Result:
        complaints: dict[str, str] = {}
        why_not, tried = "", []
        for how in tries if form.editable else [Try.PLAIN]:
            values = replace(self._values(page), uploads=uploads)
            if (plan := replace(values, salt="").for_form(form, how, complaints)) in tried and form.editable:
                continue
            tried.append(plan)
            if not (trial := self._trial(page, form, values, how, complaints, keep=keep, looks_again=checks)):
                return Result(why_not="it was gone when its page was opened again")
            sent = trial.sent
            if sent.by_itself and form.button:
                return Result(by_itself=True)
            if trial.saved:
                self._check_save(page, trial) if checks else None
                if sent.changes or not self.ledger.sees:  # Otherwise, what was chosen may be what was stored.
                    return self._result(page, form, trial)
            complaints |= sent.complaints
            if sent.lost_its_button:
                why_not = "its button was gone once it was filled in"
                continue
            if not sent.answer and not sent.complaints:
                filters = not form.button or (bool(form.fields) and bool(sent.seen.exchanges))
                return Result(why_not=sent.complaint or ("" if filters else "pressing its button sent no write"))
            why_not = f"it could not be filled in ({sent.complaint})" if sent.complaint else "it changed no row"
        return Result(why_not=why_not)

    def _result(self, page: FormPage, form: Form, trial: _Trial) -> Result:
        sent, session = trial.sent, trial.opened.session
        request, files = unpacked(as_sent_by_a_page(sent.request, session), sent.uploads)
        before = sent.seen.exchanges[
            : next((n for n, each in enumerate(sent.seen.exchanges) if each is sent.answer), 0)
        ]
        write = Write(
            page.persona,
            page.page.section,
            page.place,
            request,
            call_route(sent.request),
            replace(trial.form, names=form.names),
            sent.typed,
            tuple(sent.changes),
            files,
            (*trial.opened.answers, *keyless_reads(self.logins.sender, session, before)),
            trial.stores,
            page.origin,
        )
        return Result(write, landed=sent.seen.url)

    def _check_save(self, page: FormPage, trial: _Trial) -> None:
        sent, form = trial.sent, trial.form
        lost = [field.name for field in self._lost(trial) if self._is_lost_alone(page, form, field)]
        said = "was accepted, and is gone when it is opened again"
        faults = [Fault(f"save_lost:{as_name(name)}", f"'{name}' {said}") for name in lost]
        if not form.button:
            others = [field for editor in trial.beside if not editor.button for field in editor.fields]
            again = Form("", tuple(field for editor in trial.again if not editor.button for field in editor.fields))
            faults += judge_saves.emptied_fields(others, sent.typed, again)
        self._record(page, sent, faults)
        if form.button and not any(field.name in trial.opened.preset for field in form.fields):
            self._save_untouched(page, trial)
        self._visitor.recorder.checked(_page_of(page, sent), _CHECKS)

    def _lost(self, trial: _Trial) -> list[Field]:
        sent = trial.sent
        if sent.complaint or not (again := _twin_of(trial.form, trial.again)):
            return []
        if not self.ledger.sees:
            return judge_saves.lost_on_pages(trial.form, sent.typed, again)
        return judge_saves.lost_fields(trial.form, sent.typed, sent.changes, again, says_saved=bool(sent.notices.good))

    def _is_lost_alone(self, page: FormPage, form: Form, field: Field) -> bool:
        """Another field's new value may have switched this one off, so try it with plain text and little else."""
        values = self._values(page)
        if not isinstance(value := values.for_field(field, Try.PLAIN), str):
            return False
        others = tuple(other for other in form.fields if other.name != field.name)
        least = values.for_form(replace(form, fields=others), Try.LEAST, {}) if others else {}
        witness = next((other for other in others if other.kind in TEXTS and marks_in(least.get(other.name))), None)
        needed = (other for other in others if other.name in least and (other is witness or other.required))
        wanted = {field.name: value} | {other.name: str(least[other.name]) for other in needed}
        trial = self._trial(page, form, replace(values, only=wanted), Try.LEAST, {}, keep=False, looks_again=True)
        return bool(trial and trial.saved and any(lost.name == field.name for lost in self._lost(trial)))

    def _save_untouched(self, page: FormPage, edited: _Trial) -> None:
        form = edited.form
        if not (rows := judge_saves.edited_rows(form, edited.sent.typed, edited.sent.changes)):
            return
        editor = {self._visitor.logins.accounts[page.persona].username or page.persona}
        with self.ledger.undone():
            first = self._send(page, form, self._values(page), None, {})
            if not first or not first.sent.answer:
                return

            def faults(second: Sequence[Change]) -> list[Fault]:
                return list(judge_saves.altered(form, rows, first.sent.changes, second, editor, time.time()))

            if not faults(()):
                return
            if second := self._send(page, form, self._values(page), None, {}, logs_in=False):
                self._record(page, first.sent, faults(second.sent.changes))
            else:
                why = f"'{page.persona}' could not open '{form.label}' again after saving it untouched"
                self._visitor.recorder.skipped(page.place.url, f"{why}, so what that changed is not judged")
        self.logins.revive(page.persona)

    def _trial(
        self,
        page: FormPage,
        form: Form,
        values: Values,
        how: Try,
        complaints: Mapping[str, str],
        *,
        keep: bool,
        looks_again: bool,
    ) -> _Trial | None:
        trial = None
        try:
            trial = self._send(page, form, values, how, complaints)
            if trial and trial.saved and trial.sent.typed and (looks_again or not self.ledger.sees):
                self._look_again(page, trial)
        finally:
            self.ledger.keep() if keep and trial and trial.saved else self.ledger.restore()
        if trial and trial.sent.answer:
            self._opener.forget()
            self.logins.revive(page.persona) if self.ledger.sees and not keep else None
        return trial

    def _look_again(self, page: FormPage, trial: _Trial) -> None:
        """The write may have locked the persona out, and no login would work until it is undone."""
        sent, session = trial.sent, trial.opened.session
        if self.ledger.sees and not judge_saves.needs_a_second_look(trial.form, sent.typed, sent.changes):
            return
        trial.again = self._opener.open(session, page.place, logs_in=not self.ledger.sees).forms()
        if not self.ledger.sees:
            sent.changes = marks_as_rows(marks_in(session.tab.source()) & marks_in(*sent.typed.values()))
        elif session.is_shut_out(session.tab.seen):
            why = f"'{page.persona}' was logged out after saving '{trial.form.label}', so the form was not read again"
            self._visitor.recorder.skipped(page.place.url, why)

    def _send(
        self,
        page: FormPage,
        form: Form,
        values: Values,
        how: Try | None,
        complaints: Mapping[str, str],
        *,
        logs_in: bool = True,
    ) -> _Trial | None:
        login = self.logins.of(page.persona)
        session, opened = login.session, self._opener.open(login.session, page.place, logs_in=logs_in)
        forms = opened.forms([form.step]) if form.step else forms_of(opened.drawn)
        if not (drawn := _twin_of(form, forms)):
            return None
        earlier = {(fault.check, fault.detail) for fault in self.checks.health(opened.seen)}
        session.credentials.collect(session.tab)
        stores = login.stores()
        self._opener.forget()
        with _same_cookies(session):
            sent = self.filler.send(session.tab, drawn, values, how, complaints, self.ledger.watch())
            if sent.answer:
                faults = faults_of_the_answer(self._visitor, self.checks, session, sent, self._is_saved(sent), earlier)
                self._record(page, sent, faults, session)
            elif not sent.changes:
                self._opener.keep_if_unchanged(opened)
            if _is_stored(sent) or any(change.before for change in sent.changes):
                self._drop_standing_notices(session, sent)
        return _Trial(drawn, sent, opened, forms, stores, self._is_saved(sent))

    def _is_saved(self, sent: Sent) -> bool:
        taken = bool(sent.changes or sent.notices.good or not self.ledger.sees) and not sent.complaint
        return bool(sent.answer) and not sent.error and (taken or (_is_stored(sent) and not sent.complaints))

    def _drop_standing_notices(self, session: Session, sent: Sent) -> None:
        """A warning that the page still shows when it is loaded again, such as an overdue row, is no complaint."""
        if not sent.answer or not sent.notices.bad or sent.complaints or sent.error:
            return
        is_the_write = sent.seen.url == sent.answer.request.url and not sent.answer.redirects
        if not is_the_write and self._visitor.visit(session, Place(sent.seen.url), logs_in=False):
            sent.notices = sent.notices.since(Notices(bad=session.tab.forms.notices().bad))

    def _record(self, page: FormPage, sent: Sent, faults: list[Fault], session: Session | None = None) -> None:
        if page.persona not in self.subjects:
            return
        call, camera = call_route(sent.request), session.tab.screenshot if session else None
        faults = [
            fault if call in fault.detail else replace(fault, detail=f"{fault.detail} ({call})") for fault in faults
        ]
        steps = [*(f"press '{step.label}'" for step in page.place.steps), *sent.steps]
        self._faults += sum(not fault.excuse for fault in faults)
        self._visitor.recorder.faults(_page_of(page, sent), faults, page.place.url, camera, page.origin, steps)

    def _values(self, page: FormPage) -> Values:
        """A value that is part of the address, or a persona's login, names something. Changing it would move that."""
        usernames = (persona.username or "" for persona in self._visitor.logins.accounts.personas.values())
        names = [*unquote(path_of(page.place.url)).split("/"), *usernames]
        fixed = frozenset(name.casefold() for name in names if not name.isdecimal())

        def record_for(field: str) -> str:
            kind = _NAMES_AN_ID.search(field)
            record = self.known.own_record(page.persona, kind[1], but=names) if kind else None
            return record.value if record else ""

        base, salt = self._visitor.rules.site.base, secrets.token_hex(8)
        return Values(base, salt, self.given, fixed, texts_only=not self.ledger.sees, record_for=record_for)


def _twin_of(form: Form, forms: Sequence[Form]) -> Form | None:
    """A row may be called by a time that goes on."""
    same = [other for other in forms if other.key == form.key]
    alike = (
        other for other in forms if form.row and other.key.removesuffix(other.row) == form.key.removesuffix(form.row)
    )
    return same[0] if same else next(alike, None)


def _is_stored(sent: Sent) -> bool:
    return any(marks_in(cell.after) & marks_in(*sent.typed.values()) for cell in cells(sent.changes))


def _page_of(page: FormPage, sent: Sent) -> PageId:
    return PageId(page.persona, page.page.section, mode_of(call_route(sent.request)))


@contextmanager
def _same_cookies(session: Session) -> Iterator[None]:
    """A write may set a cookie, such as one for the language, which no database puts back."""
    storage = session.tab.storage
    before = storage.cookies()
    yield
    if storage.cookies() != before:
        storage.clear_cookies()
        storage.add_cookies(before)
