"""Why a login failed: what showed right after it, and what that is evidence of."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urljoin

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.browser.windows import Said
from FeatureCrawl.checks.reads import SAFE_METHODS
from FeatureCrawl.model.errors import quoted
from FeatureCrawl.model.observation import Exchange, Observation
from FeatureCrawl.model.urls import address, path_of
from FeatureCrawl.sessions.login import FIELDS, Attempt

LONGEST_MESSAGE = 200
PICTURE = "login.jpg"
_REFUSALS = (400, 401, 403, 422)


@dataclass(frozen=True)
class Aftermath:
    """`answers` came after the last press. `asks` are the fields that show, and `message` is the text that is new."""

    seen: Observation
    answers: list[Exchange] = field(default_factory=list)
    typed: frozenset[str] = frozenset()
    asks: frozenset[str] = frozenset()
    message: str = ""
    lacking: str = ""
    picture: Path | None = None

    @property
    def looks_done(self) -> bool:
        return self.seen.view.has_menu and self.seen.loaded and "password" not in self.asks


def aftermath(attempt: Attempt, picture: Path | None) -> Aftermath:
    """Look before the next page replaces this one. A login that looks done gets no picture."""
    seen = attempt.tab.seen
    found = Aftermath(seen, seen.exchanges[attempt.sent_from :], frozenset(attempt.typed))
    with suppress(PageTrouble):
        form, said = attempt.form_in(window := attempt.front()), window.says()
        found = replace(found, asks=frozenset(name for name in FIELDS if form[name] is not None), lacking=said.lacking)
        if not found.looks_done:
            message = seen.dialogs[-1].message if seen.dialogs else news(said, attempt.before)
            found = replace(found, message=message, picture=picture if picture and window.picture(picture) else None)
    return found


def news(said: Said, before: set[str]) -> str:
    alerts, lines = ([text for text in texts if text not in before] for texts in (said.alerts, said.lines))
    return " ".join(alerts[:1] or lines[:2])


def why_refused(after: Aftermath, home: Observation, persona: str) -> str:
    """A clause with the cause and what to do, or "" if nothing shows that the login itself went wrong."""
    sent = next((one for one in after.answers if one.request.method not in SAFE_METHODS), None)
    again = "password" in after.asks
    broken = next((one for one in after.answers if one.status >= 400 and (one is sent or one.top)), None)
    if broken and (broken.status >= 500 or broken.status == 429 or (broken is sent and not again and not after.asks)):
        call = f"{broken.request.method} {address(broken.request.url).partition('?')[0]}"
        mend = "wait, or lift its limit on logins" if broken.status == 429 else "see the application's log"
        return f"{call} was answered {broken.status}; {mend}"
    blocked = sorted({stop.rule for stop in (*after.seen.stopped, *home.stopped) if stop.rule and stop.type != "Ping"})
    by_guard = blocked and f"the write guard blocked {quoted(blocked)}; if the login needs that, add it to login.upkeep"
    if not sent and after.lacking:
        return f"the form was not sent, as it also wants {quoted([after.lacking])}; set login.steps"
    if not sent and by_guard:
        return by_guard
    if "totp" in after.asks and not after.seen.view.has_menu:
        if "totp" not in after.typed:
            return f"it asks for a code; set personas.{persona}.totp_env, or run `featurecrawl login {persona}`"
        if not again:
            return "the code was refused; check the TOTP secret and this machine's clock"
    if not again:
        return "" if after.looks_done or not by_guard else by_guard
    if sent and sent.status >= 400 and sent.status not in _REFUSALS:
        return f"the login's request was answered {sent.status}; see the application's log"
    if not after.message and _let_in_and_sent_back(sent, after.answers):
        return "the login was accepted, and the next page asked for it again; check that its cookie fits app.url"
    if after.message or (sent and (sent.top or sent.type == "Document" or sent.status in _REFUSALS)):
        return "the form came back; check the username and password"
    return by_guard or "the form stayed as it was; set login.submit, or login.steps"


def _let_in_and_sent_back(sent: Exchange | None, answers: list[Exchange]) -> bool:
    if not (sent and sent.redirects):
        return False
    onward = path_of(urljoin(sent.request.url, sent.headers["location"]))
    return onward != path_of(sent.request.url) and any(
        one.redirects and path_of(one.request.url) == onward for one in answers
    )
