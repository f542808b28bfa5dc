"""Filling in one form and sending it, through any further steps and confirmations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from posixpath import dirname

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.api import api_error, error_texts
from FeatureCrawl.checks.danger import logs_out
from FeatureCrawl.checks.gate import Gate, Mode
from FeatureCrawl.forms.values import Try, Values
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import Field, Form, Notices, Upload
from FeatureCrawl.model.observation import Exchange, Observation, Request
from FeatureCrawl.model.offers import Pressable
from FeatureCrawl.model.urls import path_of
from FeatureCrawl.writes.ledger import Watch
from FeatureCrawl.writes.marks import marks_in

_MOST_STEPS = 5
_SEARCHED = ("e", "a", "er", "an", "ing")
_NOT_QUOTED = ("password", "file", "picker")


@dataclass
class Sent:
    """`answer` is that of the request which carried the write. `by_itself`: leaving a field sent it."""

    seen: Observation
    typed: dict[str, str] = field(default_factory=dict)
    uploads: list[Upload] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    answer: Exchange | None = None
    changes: list[Change] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)
    complaints: dict[str, str] = field(default_factory=dict)
    error: str = ""
    by_itself: bool = False
    lost_its_button: bool = False
    """A value, such as that of a switch, took the button away before anything was sent."""

    @property
    def request(self) -> Request:
        assert self.answer
        return self.answer.request

    @property
    def complaint(self) -> str:
        """What the application had against it, or ""."""
        said = [f"{name}: {text}" for name, text in self.complaints.items()]
        return next(iter([*said, *self.notices.bad, self.error]))


@dataclass(frozen=True)
class Filler:
    """`api_error` is `signals.api_error`. `handler` names the code that takes a request."""

    rules: Gate
    api_error: str | None
    handler: Callable[[Request], str]

    def send(
        self, tab: Tab, form: Form, values: Values, how: Try | None, complaints: Mapping[str, str], watch: Watch
    ) -> Sent:
        """With no `how`, the form is sent untouched."""
        tab.drain()
        sent = Sent(tab.observe_anew())
        tab.answer_dialogs(True)
        try:
            with tab.guard.allowing(tab.scope, Mode.FORMS):
                step: Form | None = form
                for _ in range(_MOST_STEPS):
                    if step:
                        chosen = values.for_form(step, how, complaints) if how else {}
                        step = self._send_step(tab, step, chosen, sent, watch)
        finally:
            tab.answer_dialogs(None)
        return sent

    def _send_step(
        self, tab: Tab, form: Form, chosen: Mapping[str, str | Upload], sent: Sent, watch: Watch
    ) -> Form | None:
        """Gives the form that the page asks for next, if nothing is written yet."""
        url, earlier, notices = tab.seen.url, len(self._writes(sent)), tab.forms.notices()
        for name, value in chosen.items():
            self._fill(tab, form, name, value, sent)
        if chosen:
            tab.settle()
        while_filling = len(self._writes(sent)) - earlier
        sent.by_itself = form.loose and while_filling > 0
        known = tab.forms.read()
        # The page may have drawn the form anew.
        button = next((one.button for one in known if one.key == form.key), form.button)
        if button and not sent.by_itself:
            if tab.use(button) if isinstance(button, Pressable) else tab.press(button.handle):
                sent.steps.append(f"press '{button.label}'")
            else:
                sent.lost_its_button = bool(chosen) and not self._writes(sent)
        writes, sent.changes = self._writes(sent)[earlier:], watch.now()
        # A preview or an upload may come before the save, and a request for the next page after it.
        marked = [one for one in reversed(writes) if marks_in(one.request.body)]
        likeliest = sorted(marked, key=lambda one: -len(marks_in(one.request.body))) or writes[while_filling:] or writes
        by_link = sent.seen.exchanges[:1] if sent.changes and not form.fields else []
        sent.answer = next(iter(likeliest or by_link), sent.answer)
        if sent.seen.failure:
            sent.error = f"the answer did not load ({sent.seen.failure})"
            return None
        now = tab.forms.read()
        sent.notices = tab.forms.notices().since(notices)
        self._note_complaints(sent, form, next((one for one in now if one.key == form.key), None))
        following = None
        if not (sent.changes or sent.complaints or sent.error):
            following = self._next_form(tab, form, url, writes, known, now, sent)
        if sent.answer and not following:
            refused = bool(sent.complaint)
            sent.changes = watch.awaited(self.handler(sent.request), sent.answer.status, refused, bool)
        return following

    def _next_form(
        self, tab: Tab, form: Form, url: str, writes: list[Exchange], known: list[Form], now: list[Form], sent: Sent
    ) -> Form | None:
        """The one new form or dialog, as in a wizard or a confirmation. `known` are the forms before the press."""
        moved = path_of(tab.seen.url) != path_of(url)
        if any(one.redirects for one in writes) and dirname(path_of(tab.seen.url)) != dirname(path_of(url)):
            return None
        shapes = set() if moved else {_shape(one) for one in known}
        new = [one for one in now if one.button and _shape(one) not in shapes and not logs_out(one.button)]
        new = [one for one in new if one.in_dialog] or ([] if writes and sent.notices.bad else new)
        if len(new) != 1 or (writes and new[0].key == form.key and _shape(new[0]) == _shape(form)):
            return None
        sent.notices = Notices()
        return new[0]

    def _fill(self, tab: Tab, form: Form, name: str, value: str | Upload, sent: Sent) -> None:
        field = next(one for one in form.fields if one.name == name)
        is_picked = field.kind == "picker" and not value
        if _pick(tab, field) if is_picked else tab.forms.fill(field, value):
            sent.uploads += [value] if isinstance(value, Upload) else []
            sent.typed[name] = value.name if isinstance(value, Upload) else value
            sent.steps.append(f"fill in '{field.label or name}'" + ("" if field.kind in _NOT_QUOTED else f": {value}"))

    def _note_complaints(self, sent: Sent, form: Form, again: Form | None) -> None:
        """A form that was emptied after its save has invalid fields too, as has a like one on the next page."""
        for now in again.fields if again else ():
            before = form.field(now.name)
            is_fresh = before.complaint == now.complaint if before else now.required and not now.value
            if now.complaint and not (sent.answer and is_fresh):
                sent.complaints[now.name] = now.complaint
        if (answer := sent.answer) and (failed := api_error(answer, self.api_error)):
            sent.error = next(iter(error_texts(answer)), f"the answer was {failed}")[:200]
        elif not answer and (stopped := [one for one in sent.seen.stopped if self.rules.site.owns(one.request.url)]):
            sent.error = stopped[0].reason

    def _writes(self, sent: Sent) -> list[Exchange]:
        rules = self.rules
        return [
            one
            for one in sent.seen.exchanges
            if rules.site.owns(one.request.url)
            and not (one.stale or rules.is_read(one.request) or rules.is_upkeep(one.request))
        ]


def _pick(tab: Tab, picker: Field) -> bool:
    """One that shows no choice as it opens may search for what is typed, once that is long enough."""
    if not tab.press(picker.handle):
        return False
    typed = ""
    for word in _SEARCHED:
        if tab.forms.choice(picker) is not None:
            break
        for key in (*["Backspace"] * len(typed), *word):
            tab.key(key)
        typed = word
        tab.settle()
    if not (is_chosen := tab.press(tab.forms.choice(picker))):
        for key in ["Backspace"] * len(typed):
            tab.key(key)
    return is_chosen


def _shape(form: Form) -> tuple[str, ...]:
    return form.key, *(field.name for field in form.fields)
