"""Using each form once for each way that it is built, as the narrowest persona who has it, and counting the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.danger import DELETES, danger
from FeatureCrawl.checks.gate import LEAVES, Gate
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.choice import control_name
from FeatureCrawl.forms.choice import Build, build_of, may_delete, surplus_actions
from FeatureCrawl.forms.hands import Hands, Result
from FeatureCrawl.model.coverage import Countable, Kind
from FeatureCrawl.model.forms import Form, FormPage
from FeatureCrawl.model.urls import identity
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.write import Write

_MOST_TRIES = 2


@dataclass(frozen=True)
class Copy:
    """A form on a page of another route that is built like the one which made `write`."""

    write: Write
    page: FormPage
    form: Form


@dataclass
class FormUser:
    """Without `undoes` there is no database. `names_a_persona` says whether a page shows someone's username."""

    hands: Hands
    known: Known
    gate: Gate
    limits: Limits
    recorder: Recorder
    undoes: bool
    names_a_persona: Callable[[FormPage], bool]
    writes: list[Write] = field(default_factory=list)
    copies: dict[object, Copy] = field(default_factory=dict)
    last: list[tuple[FormPage, Form]] = field(default_factory=list)
    """Actions that cannot be undone. They wait until all else is done."""

    def __post_init__(self) -> None:
        self._deletions: list[tuple[FormPage, list[Form]]] = []
        self._results: dict[Build, dict[tuple[str, str], Result]] = defaultdict(dict)
        self._rows: dict[tuple[Build, str], set[str]] = defaultdict(set)
        self._in_vain: Counter[tuple[str, str]] = Counter()
        self._counted: set[object] = set()

    def use_forms(self, page: FormPage, forms: Sequence[Form]) -> None:
        distinct = self._distinct(page, forms)
        if surplus := surplus_actions(distinct, self.limits.like_controls):
            why = f"this and {len(surplus) - 1} more like it are cut by limits.like_controls"
            self._count(page, surplus[0], Result(why_not=why))
        cut = {form.key for form in surplus}
        wanted = [form for form in distinct if form.key not in cut]
        self._deletions.append((page, [form for form in wanted if self.undoes and may_delete(form)]))
        self._use_each(page, [form for form in wanted if not (self.undoes and may_delete(form))])

    def use_deletions(self) -> None:
        """A deletion may take files with it, which no database puts back. Every other form has been judged by now."""
        waiting, self._deletions = self._deletions, []
        for page, forms in waiting:
            self._use_each(page, forms)

    def use_last(self) -> None:
        for page, form in sorted(
            self.last, key=lambda pair: bool(pair[1].button and danger(pair[1].button) == DELETES)
        ):
            self._count(page, form, self.use(page, form))

    def use(self, page: FormPage, form: Form) -> Result:
        if why_not := self._why_not(page, form):
            return Result(why_not=why_not)
        try:
            result = self.hands.use(page, form)
        except PageTrouble as trouble:
            return Result(why_not=f"its page failed while it was filled in ({trouble})")
        self._in_vain[page.persona, page.page.section] += not (form.fields or result.write)
        self.writes += [result.write] if result.write else []
        return result

    def _distinct(self, page: FormPage, forms: Sequence[Form]) -> list[Form]:
        """Of an action in many rows, one that no narrower persona is offered here, or else the first."""
        chosen: dict[Build, Form] = {}
        builds = [(build_of(page, form, self.known), form) for form in forms]
        for build, form in builds:
            earlier, met = chosen.setdefault(build, form), self._rows[build, identity(page.place.url)]
            if earlier.row in met and form.row not in met:
                chosen[build] = form
        return list(chosen.values())

    def _use_each(self, page: FormPage, forms: Sequence[Form]) -> None:
        together = any(form.loose and form.button for form in forms)
        for form in forms:
            if together and form.loose and not form.button:
                continue
            result = self._result_of(page, form)
            self._count(page, form, result)
            together = together and not result.by_itself

    def _result_of(self, page: FormPage, form: Form) -> Result:
        """A form that gave a finding is sent by everyone, and one that saved nothing by one more persona."""
        build, route = build_of(page, form, self.known), self.known.route_of(page.place.url)
        results, rows = self._results[build], self._rows[build, identity(page.place.url)]
        is_scripted = not (form.button and (form.button.url or form.button.target))
        has_another_row = bool(is_scripted and form.row and rows and form.row not in rows)
        rows.update(other.row for other in page.forms or (form,) if other.button and other.label == form.label)
        if (own := (page.persona, route)) in results:
            return results[own]
        if sound := next((result for result in results.values() if result.write and not result.faulty), None):
            assert sound.write
            if page.calls and self.known.route_of(sound.write.place.url) != route:
                self.copies.setdefault((build, route), Copy(sound.write, page, form))
            if not has_another_row:
                return sound
        elif results and not any(result.faulty for result in results.values()):
            last = list(results.values())[-1]
            if not last.why_not or len(results) == _MOST_TRIES or page.persona in {name for name, _ in results}:
                return last
        if not self.undoes and not form.fields:
            self.last.append((page, form))
            results[own] = Result()
        else:
            results[own] = self.use(page, form)
        return results[own]

    def _count(self, page: FormPage, form: Form, result: Result) -> None:
        """Settle what the walk has counted. A form that it did not know, such as an inline editor, is added once."""
        if not (result.write or result.why_not):
            return
        at = f"{page.page.section} {page.page.mode}>"
        named: dict[Kind, str] = {"forms": at + form.names[0], "controls": at + control_name(form.names[1])}
        names = {kind: name for kind, name in named.items() if f"{kind} {name}" in page.counted}
        is_new = (build := build_of(page, form, self.known)) not in self._counted
        self._counted.add(build)
        if is_new and (not names or (form.fields and "forms" not in names)):
            names["forms" if form.fields else "controls"] = at + (form.names[1] or form.label)
        for kind, name in names.items():
            left = Countable(kind, page.persona, name, "left", page.place.url, self.recorder.text(result.why_not))
            self.recorder.add_countables(replace(left, state="done") if result.write else left, replace_reason=True)

    def _why_not(self, page: FormPage, form: Form) -> str:
        if self.gate.site.matches(self.gate.kept_out, page.place.url):
            return "its page matches forms.skip"
        if form.button and (reason := self.gate.why_not(form.button)) and (reason == LEAVES or "walk.skip" in reason):
            return reason
        if not form.fields and self._in_vain[page.persona, page.page.section] >= self.limits.presses:
            return "it is cut by limits.presses: so many actions before it wrote nothing"
        if not self.undoes and not form.fields and self.names_a_persona(page):
            return "its page names a persona, whose account could not be put back"
        return ""
