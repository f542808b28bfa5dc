"""Links and buttons that would end the session or change data, and so are never followed."""

import re
from functools import lru_cache
from urllib.parse import unquote

from FeatureCrawl.checks import words
from FeatureCrawl.model.observation import Control
from FeatureCrawl.model.urls import address, has_id, path_of

_LOGS_OUT = words.source("logs_out")
_DESTROYS = words.source("destroys") + "|del"
# In a label, "del" is a Spanish or Italian word unless it stands alone.
_LABEL_DESTROYS = words.source("destroys", "empties") + "|^del$"
_ACTS = words.source("acts")
# These also name harmless pages, such as the archive of a year. They are actions only after an id.
_CHANGES = rf"{_ACTS}|archive|trash|copy|block|lock|send|pay|refund|drop|clear|mark|done|like|vote|follow"
# `can_delete` and `show-remove` ask about an action, and do not take it.
_ASKS = re.compile(r"(?:can|may|is|has|allow|show|hide|include|exclude|with|without|no) ")
_STATIC_FILE = re.compile(r"\.(?:m?js|css|map|json|svg|png|gif|jpe?g|webp|ico|woff2?|ttf|wasm)$", re.I)
_ACTION_PARAMETER = re.compile(
    r"(?:^|[\W_])(?:action|act|a|do|op|cmd|command|task|mode|method|func|page|r|route)$", re.I
)
_CREATES = re.compile(r"[/=_-](?:new|add|create)/?(?:$|[?&;])", re.I)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
SESSION_ENDS = "it logs out"


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).lower()


@lru_cache(maxsize=4096)
def _names(verbs: str, text: str, most_words: int) -> bool:
    """Whether a short phrase begins or ends with one of the verbs. Three Chinese or Japanese signs count as a word."""
    phrase = _words(text)
    if phrase.count(" ") + len(_UNSPACED.findall(phrase)) // 3 >= most_words:
        return False
    inside = _UNSPACED.search(phrase) and re.search(rf"(?={_UNSPACED.pattern})(?:{verbs})", phrase)
    return bool(inside or re.search(rf"^(?:{verbs})\b|\b(?:{verbs})$", phrase))


def _label_names(verbs: str, control: Control) -> bool:
    """A button's label is an order, wherever its verb stands. A link's may be the title of a record or a page."""
    if control.url or control.text:
        return _names(verbs, control.label, 3 if control.row >= 0 or control.text or control.menu else 6)
    return bool(re.search(verbs, _words(control.label)))


@lru_cache(maxsize=4096)
def address_danger(url: str) -> str:
    """Why this address must not be requested, or ""."""
    place = unquote(address(url))
    segments = [part for path in place.split("#") for part in re.split(r"[?;]", path)[0].split("/") if part]
    if segments and _STATIC_FILE.search(segments[-1]):
        return ""
    segments = [re.sub(r"\.\w{2,4}$", "", segment) for segment in segments]
    pairs = re.findall(r"[?&#;]([^=&#;?/]+)(?:=([^&#;]*))?", place)
    actions = [value for name, value in pairs if _ACTION_PARAMETER.search(name)]
    switches = [name for name, value in pairs if value.lower() not in ("0", "false", "no")]
    parts = [part for part in (*segments, *actions, *switches) if not _ASKS.match(_words(part))]
    if any(_names(_LOGS_OUT, part, 3) for part in parts):
        return SESSION_ENDS
    if any(_names(_DESTROYS, part, 3) for part in parts):
        return "it deletes"
    ids = [has_id(f"/{segment}") for segment in segments]
    after_an_id = segments[-1:] if any(ids[-2:-1]) and not ids[-1] else []
    by_parameter = any(name.lower() == "id" for name, _ in pairs)
    before_an_id = segments[-2:-1] if any(ids[-1:]) else segments[-1:] if by_parameter else []
    if any(_names(_CHANGES, part, 2) for part in (*after_an_id, *actions)) or any(
        _names(_ACTS, part, 2) for part in before_an_id
    ):
        return "it changes a record"
    return ""


def logs_out(control: Control) -> bool:
    addresses = [url for url in (control.url, control.target) if url]
    return _names(_LOGS_OUT, control.label, 5) or any(address_danger(url) == SESSION_ENDS for url in addresses)


def danger(control: Control) -> str:
    """Why this link or button must not be followed, or ""."""
    if logs_out(control) or _label_names(_LOGS_OUT, control):
        return SESSION_ENDS
    if control.method not in ("", "GET"):
        return "it submits a form" if control.method == "SUBMIT" else f"it sends a {control.method}"
    if control.confirms:
        return "it asks for confirmation"
    if reason := next(filter(None, (address_danger(url) for url in (control.url, control.target) if url)), ""):
        return reason
    looks = _words(control.looks)
    if re.search(rf"\b(?:{_LOGS_OUT})\b", looks):
        return SESSION_ENDS
    bare_icon = len(_words(control.label)) < 2
    if (
        _label_names(_LABEL_DESTROYS, control)
        or "🗑" in control.label
        or (bare_icon and re.search("trash|delete|remove", looks))
    ):
        return "it deletes"
    if control.row >= 0 and not control.menu and re.fullmatch(rf"{_CHANGES}|(?:mark|set) as .+", _words(control.label)):
        return "it changes a record"
    return ""


def made_a_record(asked: str, landed: str) -> bool:
    """Whether an address such as `/boards/new` led to a record where a form was expected."""
    return bool(_CREATES.search(address(asked))) and has_id(path_of(landed)) and not has_id(path_of(asked))
