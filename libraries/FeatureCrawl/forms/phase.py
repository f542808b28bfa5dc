"""The phase as a whole: first every form as those who are offered it, then each write as those who are not."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.danger import danger
from FeatureCrawl.checks.gate import LEAVES
from FeatureCrawl.config.forms import Request as Declared
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.choice import control_name
from FeatureCrawl.forms import plan
from FeatureCrawl.forms.plan import Attempt
from FeatureCrawl.forms.save import Result, Saver
from FeatureCrawl.forms.uses import Spot, Use
from FeatureCrawl.model.coverage import Kind, Tally
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.forms import Form
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import identity, route


@dataclass
class Writes:
    """`may_write` is the adapter's. `forbidden` has the addresses that each persona must not open, served or not."""

    saver: Saver
    may_write: Callable[[str, Request], bool | None]
    forbidden: Mapping[str, Sequence[str]]
    limits: Limits
    uses: list[Use] = field(default_factory=list)
    last: list[tuple[Spot, Form]] = field(default_factory=list)
    """Actions that cannot be undone. They wait until all else is done."""
    _deletions: list[Callable[[], None]] = field(default_factory=list)
    _in_vain: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How many actions wrote nothing, by persona and section."""
    _compared: set[object] = field(default_factory=set)
    _counted: set[object] = field(default_factory=set)
    _results: dict[object, Result] = field(default_factory=dict)

    def use_forms(self, spot: Spot) -> None:
        """Use what the spot offers its persona, and what it offers a wider persona beyond that."""
        places, persona = self.saver.places, spot.page.persona
        personas = places.visitor.logins.accounts.personas
        kind = (persona, spot.page.section, route(spot.place.url), spot.place.steps)
        compares = not (personas[persona].unrestricted or spot.foreign or kind in self._compared)
        own = places.offered(persona, spot) if spot.may_offer else []
        self._use_each(persona, spot, own, again=spot.foreign)
        if not compares:
            return
        self._compared.add(kind)
        own = places.offered(persona, spot)
        known = list(own)
        for other in sorted(personas.keys() - {persona}, key=lambda name: (not personas[name].unrestricted, name)):
            wider = [form for form in self._sight(other, spot) if plan.exceeds(form, known)]
            self._use_each(other, spot, wider, again=True)
            known = [*wider, *known]
            if personas[other].unrestricted:
                break

    def use_deletions(self) -> None:
        """A deletion may take files with it, which no database puts back. Every other form has been judged by now."""
        for use in self._deletions:
            use()

    def use_last(self) -> None:
        for spot, form in sorted(
            self.last, key=lambda one: bool(one[1].button and danger(one[1].button) == "it deletes")
        ):
            self._count(spot.page.persona, spot, form, self._use(spot.page.persona, spot, form), new=True)

    def attempts(self, subject: str, declared: Iterable[Declared]) -> list[Attempt]:
        visitor = self.saver.places.visitor
        username = visitor.logins.accounts[subject].username
        # With no database, only typed text shows whether a write was made.
        uses = [use for use in self.uses if self.saver.ledger.sees or use.changes]
        owners = {
            url: owner
            for url in self.forbidden.get(subject, ())
            for owner in reversed([use.persona for use in uses if identity(use.spot.place.url) == identity(url)])
            if owner != subject
        }
        same = list(
            plan.same_writes(
                uses,
                subject,
                lambda persona, use: self._sight(persona, use.spot),
                lambda request: self.may_write(username, request) if username else None,
            )
        )
        if not visitor.logins.accounts[subject].logs_in:  # Whose record it is makes no difference to a stranger.
            same = list({(route(one.use.spot.place.url), route(one.use.form.key)): one for one in same}.values())
        aimed = plan.aimed_writes(uses, subject, owners) if self.saver.ledger.sees else ()
        told = [
            _declared(one, subject, visitor.rules.site.url(one.url)) for one in declared if subject not in one.allowed
        ]
        return [*same, *aimed, *plan.wider_writes(uses, subject, time.time()), *told]

    def _sight(self, persona: str, spot: Spot) -> list[Form]:
        """A page that is served to someone who must not open it offers them nothing."""
        if identity(spot.place.url) in map(identity, self.forbidden.get(persona, ())):
            return []
        return self.saver.places.offered(persona, spot)

    def _use_each(self, persona: str, spot: Spot, forms: Sequence[Form], *, again: bool) -> None:
        surplus = plan.surplus_actions(forms, self.limits.like_controls)
        if surplus and not again and spot.page.mode != "foreign":
            why = f"this and {len(surplus) - 1} more like it are cut by limits.like_controls"
            self._count(persona, spot, surplus[0], Result(why_not=why), new=True)
        wanted = [form for form in forms if form not in surplus]
        late = [form for form in wanted if self.saver.ledger.sees and plan.may_delete(form)]
        self._deletions.append(partial(self._use_once, persona, spot, late, again=again))
        self._use_once(persona, spot, [form for form in wanted if form not in late], again=again)

    def _use_once(self, persona: str, spot: Spot, forms: Sequence[Form], *, again: bool) -> None:
        """A form is used once on each route, unless it is wanted `again` at this very place."""
        together = any(form.loose and form.button for form in forms)
        for form in forms:
            if together and form.loose and not form.button:
                continue
            shape = tuple(field.name for field in form.fields)
            # A form that names its own address is the same on every page that shows it.
            page = (
                "" if form.button and form.button.target.startswith("/") else (spot.page.section, route(spot.place.url))
            )
            kind = (persona, page, route(f"/{form.key}"), shape)
            here = (persona, page and identity(spot.place.url), form.key, shape)
            result = self._results.get(here) or (None if again else self._results.get(kind))
            if not result:
                if not self.saver.ledger.sees and not form.fields:
                    self.last.append((spot, form))
                    result = Result()
                else:
                    result = self._use(persona, spot, form)
            new = kind not in self._counted and spot.page.persona == persona and spot.page.mode != "foreign"
            self._counted |= {kind} if new else set()
            self._results |= {kind: result, here: result}
            self._count(persona, spot, form, result, new=new)
            together = together and not result.by_itself

    def _use(self, persona: str, spot: Spot, form: Form) -> Result:
        try:
            why_not = self._why_not(persona, spot, form)
            result = Result(why_not=why_not) if why_not else self.saver.use(persona, spot, form)
            self._in_vain[persona, spot.page.section] += not (why_not or form.fields or result.sent)
        except PageTrouble as trouble:
            result = Result(why_not=f"its page failed while it was filled in ({trouble})")
        self.uses += [result.use] if result.use else []
        return result

    def _count(self, persona: str, spot: Spot, form: Form, result: Result, *, new: bool) -> None:
        """Settle what the walk has counted. A `new` form that it did not know, such as an inline editor, is added."""
        if not (result.sent or result.why_not) or persona != spot.page.persona:
            return
        recorder, at = self.saver.places.visitor.recorder, f"{spot.page.section} {spot.page.mode}>"
        named: dict[Kind, str] = {"forms": at + form.names[0], "controls": at + control_name(form.names[1])}
        known = {kind: name for kind, name in named.items() if f"{kind} {name}" in spot.counted}
        kind: Kind = "forms" if form.fields else "controls"
        if new and (not known or (form.fields and "forms" not in known)):
            known[kind] = at + (form.names[1] or form.label)
        for kind, name in known.items():
            left = Tally(kind, persona, name, "left", spot.place.url, recorder.text(result.why_not))
            recorder.tally(replace(left, state="done") if result.sent else left, replace_reason=True)

    def _why_not(self, persona: str, spot: Spot, form: Form) -> str:
        rules = self.saver.sender.rules
        if rules.site.matches(rules.kept_out, spot.place.url):
            return "its page matches forms.skip"
        if form.button and (reason := rules.why_not(form.button)) and (reason == LEAVES or "walk.skip" in reason):
            return reason
        if not form.fields and self._in_vain[persona, spot.page.section] >= self.limits.presses:
            return "it is cut by limits.presses: so many actions before it wrote nothing"
        if not self.saver.ledger.sees and not form.fields:
            names = {one.username for one in self.saver.places.visitor.logins.accounts.personas.values()}
            if names & self.saver.places.open(persona, spot)[0].tab.seen.view.texts.visible:
                return "its page names a persona, whose account could not be put back"
        return ""


def _declared(one: Declared, subject: str, url: str) -> Attempt:
    as_json = not isinstance(one.body, str)
    body = json.dumps(one.body, default=str) if as_json else str(one.body)
    headers = {"content-type": "application/json" if as_json else "application/x-www-form-urlencoded"}
    request = Request(one.method, url, body, headers | {name.lower(): value for name, value in one.headers.items()})
    spot = Spot(PageId(one.allowed[0], "declared", "request"), Place(url))
    use = Use(one.allowed[0], spot, Form(""), {}, request, ())
    return Attempt(subject, "api_write", use, request, one.allowed[0], "declared in forms.requests")
