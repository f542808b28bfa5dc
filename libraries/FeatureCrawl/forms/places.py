"""Opening a spot as some persona, and reading what it offers to send."""

from dataclasses import dataclass, field, replace

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks.danger import SESSION_ENDS, danger, logs_out
from FeatureCrawl.discovery.visitor import Visitor, find_control
from FeatureCrawl.forms.plan import each_alone
from FeatureCrawl.forms.uses import Spot
from FeatureCrawl.model.forms import Form
from FeatureCrawl.model.observation import Observation
from FeatureCrawl.model.survey import Offers
from FeatureCrawl.model.urls import address
from FeatureCrawl.sessions.session import Session


@dataclass
class Places:
    visitor: Visitor
    _offered: dict[object, list[Form]] = field(default_factory=dict)
    _untouched: tuple[Spot, Observation, list[Form]] | None = None
    """The page that was last opened only to look at. The first form can be sent from it."""

    def open(self, persona: str, spot: Spot, *, logs_in: bool = True) -> tuple[Session, list[Form]]:
        """The session on that place, with its forms, inline editors and actions."""
        session, (untouched, self._untouched) = self.visitor.session(persona), (self._untouched, None)
        if untouched and untouched[0] == spot and untouched[1] is session.tab.seen:
            return session, untouched[2]
        seen = self.visitor.visit(session, spot.place, logs_in=logs_in)
        session.last_page = None  # If the session ends now, a write did that and not the page.
        if not seen or not seen.loaded or session.signs.shows_login(seen):
            return session, []
        forms = []
        drawn = session.tab.forms.read()
        for form in drawn:
            if form.button and not logs_out(form.button):
                forms.append(form)
            if form.loose:
                forms += each_alone(form)
        return session, [*forms, *_actions(session.tab, spot, drawn)]

    def offered(self, persona: str, spot: Spot) -> list[Form]:
        """The same, remembered, and with the names that the walk gave."""
        if (key := (persona, spot.where, spot.presses)) not in self._offered:
            session, forms = self.open(persona, spot)
            self._untouched = (spot, session.tab.seen, forms)
            offers = session.tab.offers() if forms else Offers()
            of_forms = {one.handle: one.name for one in offers.forms}
            of_buttons = {one.handle: one.name for one in offers.controls}
            likes = {one.handle: one.like for one in offers.controls}
            self._offered[key] = [
                replace(
                    form,
                    names=(
                        of_forms.get(form.handle, ""),
                        of_buttons.get(form.button.handle if form.button else None, ""),
                    ),
                    like=likes.get(form.button.handle, "") if form.button else "",
                )
                for form in forms
            ]
        return self._offered[key]


def _actions(tab: Tab, spot: Spot, drawn: list[Form]) -> list[Form]:
    """A form's second button mostly saves as its first does, so it is an action only if its label says more."""
    taken, parts = {form.button.handle for form in drawn if form.button}, tab.forms.parts()
    actions: dict[str, Form] = {}
    for button in tab.forms.buttons():
        plain = replace(button, method="", target="") if button.handle in parts else button
        if button.handle not in taken and danger(plain) not in ("", SESSION_ENDS) and not logs_out(button):
            key = f"press {address(button.url) if button.url else button.target} {button.label}"
            actions.setdefault(key, Form(key, button=button))
            taken.add(button.handle)
    offers = tab.offers("none") if spot.presses else Offers()
    for step in spot.presses:
        if (control := find_control(offers, step)) and control.handle not in taken | parts and not logs_out(control):
            key = f"use {control.target} {step.key} {step.nth}"
            actions.setdefault(key, Form(key, button=control))
    return list(actions.values())
