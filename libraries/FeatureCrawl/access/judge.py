"""Judging a probe: a pure function of its evidence. Where that is not enough, the judge names what it needs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import Enum

from FeatureCrawl.checks.blocked import left_undrawn
from FeatureCrawl.checks.canary import leaked_by
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.served import (
    Comparison,
    compare,
    language_of,
    same_shape,
    says_denied,
    shown_part,
    steady,
    texts_of,
)
from FeatureCrawl.model.entries import Outcome
from FeatureCrawl.model.observation import Exchange, Fault, Observation, Texts
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import identity, is_catalogue, path_of
from FeatureCrawl.sessions.signs import LoginSigns

# Too many requests, a gateway's trouble, a request of the wrong form: none of these says whose the address is.
BUSY = (408, 425, 429, 502, 503, 504)
SAYS_NOTHING = (*BUSY, 406, 407, 411, 413, 414, 415, 416, 417, 421, 426, 428, 431)


class Need(Enum):
    CONTROL_AGAIN = "a second try by the owner"
    USUAL_TEXTS = "what the subject gets anywhere"


@dataclass
class Result:
    """`smuggled`: the owner's data came in a redirect or an error answer. `faults` are findings of their own.

    `busy`: the server may answer later.
    """

    outcome: Outcome
    detail: str
    faults: list[Fault] = field(default_factory=list)
    smuggled: bool = False
    busy: bool = False
    empty: bool = False
    status: int = 0
    passage: str = ""
    proof: Proof | None = None


@dataclass
class PageEvidence:
    """What the `owner` and the subject got at `url`. `home` and `menu` are the subject's; `names` their usernames."""

    url: str
    owner: str
    control: Observation
    got: Observation
    home: Observation
    menu: Collection[str] = ()
    names: tuple[str, str] = ("", "")
    control_again: Observation | None = None
    usual_texts: set[str] | None = None


@dataclass
class ReadEvidence:
    """What the subject `got` for a call from which the owner's page drew `wanted`. `control_again` may be empty."""

    owner: str
    wanted: Texts
    got: Exchange
    control_again: Texts | None = None
    usual_texts: set[str] | None = None


def content_of(seen: Observation) -> Texts:
    file = seen.document and (seen.is_download or not seen.document.is_html)
    return texts_of(seen.document) if seen.document and file else seen.view.texts


def no_answer(answers: Iterable[Exchange]) -> Result | None:
    """The outcome if one of these answers says nothing about rights."""
    if not (answer := next((one for one in answers if one.status in SAYS_NOTHING), None)):
        return None
    detail = f"{call_of(answer.request)} answered {answer.status}, which says nothing about rights"
    # One that names its pause has been waited for, and asked again.
    return Result("undecided", detail, busy=answer.status in BUSY and "retry-after" not in answer.headers)


def judge_read(evidence: ReadEvidence) -> Result | Need | None:
    """None: the call holds nothing but what the subject's own pages get. `empty`: it fails for the owner too."""
    wanted, answer, call = evidence.wanted, evidence.got, call_of(evidence.got.request)
    if compare(wanted, got := texts_of(answer), ()).served(signalled=False):
        if evidence.usual_texts is None:
            return Need.USUAL_TEXTS
        if not (found := compare(wanted, got, evidence.usual_texts)).kind:
            return None
        if found.served(signalled=answer.status >= 400):
            return Result(
                "served",
                f"{call} serves what '{evidence.owner}' gets, such as {_quoted(found)}",
                passage=found.proof[0],
            )
    if silent := no_answer([answer]):
        return silent
    if answer.status >= 500:
        return Result("crash", f"{call} answered {answer.status}")
    # The same replay must work for the owner, or the refusal may be of the replay and not of the user.
    if evidence.control_again is None:
        return Need.CONTROL_AGAIN
    works = compare(wanted, evidence.control_again, ()).served(signalled=False)
    return Result("refused", f"status {answer.status}", empty=not works, status=answer.status)


@dataclass(frozen=True)
class PageJudge:
    checks: PageChecks
    signs: LoginSigns

    def why_no_control(self, url: str, seen: Observation) -> str:
        """Why an owner who saw this was not served, or ""."""
        view = seen.view
        if seen.is_download:
            return ""
        if not seen.loaded:
            return f"status {seen.status}" if seen.status >= 400 else "it did not load"
        if view.refusal or view.blank or view.empty_main or left_undrawn(seen, self.checks.site):
            return "a refusal" if view.refusal else "nothing is drawn"
        sent_home = identity(seen.url) == identity(self.signs.home_url) != identity(url)
        if sent_home or (view.login_shape and self.signs.shows_login(seen)):
            return "it leads elsewhere"
        return "an API error" if self._api_faults(seen) and not view.texts.values else ""

    def judge(self, evidence: PageEvidence) -> Result | Need:
        seen, control, home, names = evidence.got, evidence.control, evidence.home, evidence.names
        owner, homes = content_of(control), (identity(self.signs.home_url), identity(home.url))
        is_home = identity(evidence.url) in homes and not self.signs.shows_login(home)
        frame = set() if is_home else set(home.view.texts.visible)
        for answer in (one for one in seen.exchanges if one.top and one.redirects):
            carried = compare(Texts(values=owner.values or owner.prose), texts_of(answer), frame, names)
            if carried.served(signalled=True):
                return Result(
                    "served", f"the redirect's body holds {_quoted(carried)}", smuggled=True, passage=carried.proof[0]
                )
        if seen.failure and not seen.document and not seen.stopped:
            return Result("undecided", f"the page did not load: {seen.failure}")
        signal, got = self._signal(seen, control), content_of(seen)
        moved = identity(seen.url) not in (identity(control.url), identity(evidence.url))
        if moved and (identity(seen.url) in (*homes, *evidence.menu) or self.signs.shows_login(seen)):
            return Result("refused", signal)
        found = compare(owner, got, frame, names)
        if not signal and not found.served(False) and found.kind:
            # Perhaps all that the owner saw changes by itself, like a clock.
            if evidence.control_again is None:
                return Need.CONTROL_AGAIN
            found = compare(owner := steady(owner, content_of(evidence.control_again)), got, frame, names)
        if found.served(bool(signal)) and (signal or found.share < 1):
            # Part of it arrived. That counts only if the subject would not get it anywhere.
            if evidence.usual_texts is None:
                return Need.USUAL_TEXTS
            found = compare(owner, got, frame := frame | evidence.usual_texts, names)
        if found.served(bool(signal)) and not self._empty_shell(seen, control, frame, found):
            detail = f"served what '{evidence.owner}' gets, such as {_quoted(found)}"
            return Result("served", detail, smuggled=seen.status >= 400, passage=found.proof[0])
        usual = {one.request.url for one in (*home.exchanges, *control.exchanges) if one.status >= 400}
        mine = [one for one in seen.exchanges if one.top or (one.is_api and one.request.url not in usual)]
        if not seen.view.refusal and (
            silent := no_answer(one for one in mine if self.checks.site.owns(one.request.url))
        ):
            return silent
        if not seen.view.refusal and (crashed := self._crash(seen, [*home.exchanges, *control.exchanges])):
            return Result("crash", f"the server answered {crashed.status}")
        if not found.kind and seen.is_download and control.is_download:
            return Result("served", f"served a file, as '{evidence.owner}' is")
        if not found.kind and not signal:
            return Result(
                "undecided", f"'{evidence.owner}' gets nothing there that other pages do not show", empty=True
            )
        if not signal and same_shape(owner, got) and language_of(seen.document) != language_of(control.document):
            return Result("undecided", f"it has the shape of what '{evidence.owner}' gets, in another language")
        return Result("refused", signal or "what the control received did not arrive")

    def _api_faults(self, seen: Observation) -> set[str]:
        return {fault.detail for fault in self.checks.faults(seen) if fault.check.startswith(("api:", "http:"))}

    def _empty_shell(self, seen: Observation, control: Observation, frame: set[str], found: Comparison) -> bool:
        """Whether the page's API refused, and all that is drawn is the client's own wording, such as "No rows yet"."""
        sent = [one for one in seen.api_calls if not is_catalogue(one.request.url)]
        sent += [*seen.messages, *(one for one in seen.exchanges if one.type == "Document")]
        # The matched text may stand in any of them. Other drawn text counts too, unless it is the refusal's own.
        return bool(self._api_faults(seen) - self._api_faults(control)) and not any(
            leaked_by(one, found.proof)
            or (one.status < 300 and shown_part(texts_of(one), seen.view.texts).values - frame)
            for one in sent
        )

    def _crash(self, seen: Observation, elsewhere: list[Exchange]) -> Exchange | None:
        """A request that fails only here, and only for the subject."""
        known = {one.request.url for one in elsewhere if one.status >= 500}
        failed = (one for one in seen.exchanges if one.status >= 500 and (one.top or one.is_api))
        return next(
            (one for one in failed if self.checks.site.owns(one.request.url) and one.request.url not in known), None
        )

    def _signal(self, seen: Observation, control: Observation) -> str:
        """How the answer looks like a refusal, or ""."""
        if seen.status >= 400:
            return f"status {seen.status}"
        if self.signs.shows_login(seen):
            return "sent to log in"
        if seen.is_download:
            return ""
        if path_of(seen.url) != path_of(control.url):
            return f"sent to {path_of(seen.url)}"
        if seen.view.refusal or (seen.view.error_panel and not control.view.error_panel):
            return "a refusal panel"
        if self._api_faults(seen) - self._api_faults(control):
            return "an API error"
        return "the page says so" if says_denied(seen.view.texts, control.view.texts) else ""


def _quoted(found: Comparison) -> str:
    return f"'{found.proof[0][:80]}'"
