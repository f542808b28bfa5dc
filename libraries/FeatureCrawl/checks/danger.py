"""Signs that a link or a button would end the session or change data. One that shows a sign is never used."""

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
_CHANGES = words.source("acts", "may_act")
_TAKES_OVER = words.source("takes_over")
# Programs run a verb into its object, as in `trashcomment`.
_ENGLISH_VERBS = "|".join(words.LISTS[name]["en"] for name in ("destroys", "acts", "may_act"))
_RUN_TOGETHER = re.compile(rf"(?:un)?(?:{_ENGLISH_VERBS})(?!e?[ds]$|ing)[a-z]{{4,}}")
# `can_delete` and `show-remove` ask about an action, and do not take it.
_ASKS = re.compile(r"(?:can|may|is|has|allow|show|hide|include|exclude|with|without|no) ")
_STATIC_FILE = re.compile(r"\.(?:m?js|css|map|svg|png|gif|jpe?g|webp|ico|woff2?|ttf|wasm)$", re.I)
_ACTION_PARAMETER = re.compile(
    r"(?:^|[\W_])(?:action|act|a|do|op|cmd|command|task|mode|method|func|page|r|route)$", re.I
)
_NAMES_A_RECORD = re.compile(r"(?:^|_)(?:id|pk|no|n)$", re.I)
_NONCE = re.compile(
    r"[?&;](\w*(?:nonce|[cx]srf\w*|sesskey|sectok|authenticity_token|form_?key)|_token)=[^&#;]{6}", re.I
)
_CREATES = re.compile(r"[/=_-](?:new|add|create)/?(?:$|[?&;])", re.I)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")

SESSION_ENDS = "it logs out"
DELETES = "it deletes"
CHANGES = "it changes a record"
HAS_A_NONCE = "its address has a nonce, as an action's has"
CREATES = "opening it creates a record; add it to walk.skip"
NO_NAME = "it is a picture with no name"


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).lower()


@lru_cache(maxsize=16384)
def _names(verbs: str, text: str, most_words: int, anywhere: bool = True) -> bool:
    """Whether a short phrase begins or ends with one of the verbs. Three Chinese or Japanese signs count as a word."""
    phrase = _words(text)
    if phrase.count(" ") + len(_UNSPACED.findall(phrase)) // 3 >= most_words:
        return False
    inside = _UNSPACED.search(phrase) and re.search(rf"(?={_UNSPACED.pattern})(?:{verbs})", phrase)
    return bool(inside or re.search(rf"^(?:{verbs})\b" + rf"|\b(?:{verbs})$" * anywhere, phrase))


def _label_names(verbs: str, control: Control) -> bool:
    """A button's label is an order, wherever its verb stands. A link's may be the title of a record or a page."""
    if control.url or control.text:
        return _names(verbs, control.label, 3 if control.row >= 0 or control.text or control.menu else 6)
    return bool(re.search(verbs, _words(control.label)))


@lru_cache(maxsize=16384)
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
        return DELETES
    if any(_names(_TAKES_OVER, part, 4) for part in parts):
        return "it logs in as another user"
    ordered = any(_names(_CHANGES, action, 3) or _RUN_TOGETHER.fullmatch(action) for action in actions)
    by_parameter = any(_NAMES_A_RECORD.search(name) or has_id(f"/{value}") for name, value in pairs)
    return CHANGES if ordered or _acts_on_a_record(segments, by_parameter) else ""


def _acts_on_a_record(segments: list[str], by_parameter: bool) -> bool:
    """A verb stands beside what may name a record: an id, a parameter, or a name below a list."""
    *before, last = [segment for segment in segments if not re.fullmatch(r"api|v\d+", segment)] or [""]
    if has_id(f"/{last}"):
        return bool(before) and _names(_ACTS, before[-1], 2)
    after_a_record = len(before) > 1 or any(has_id(f"/{segment}") for segment in before)
    if after_a_record and (_names(_CHANGES, last, 1) or _names(_ACTS, last, 2, anywhere=False)):
        return True
    return (by_parameter and _names(_ACTS, last, 2)) or (bool(before) and _names(_ACTS, before[-1], 1))


def nonce_in(url: str) -> str:
    """The name of the parameter that guards an action against forgery, or ""."""
    found = _NONCE.search(url)
    return found[1] if found else ""


def logs_out(control: Control) -> bool:
    addresses = [url for url in (control.url, control.target) if url]
    return _names(_LOGS_OUT, control.label, 5) or any(address_danger(url) == SESSION_ENDS for url in addresses)


def danger(control: Control) -> str:
    """Why this link or button must not be used, or ""."""
    looks = _words(control.looks)
    if logs_out(control) or _label_names(_LOGS_OUT, control) or re.search(rf"\b(?:{_LOGS_OUT})\b", looks):
        return SESSION_ENDS
    if control.method not in ("", "GET"):
        return "it submits a form" if control.method == "SUBMIT" else f"it sends a {control.method}"
    if control.confirms:
        return "it asks for confirmation"
    if reason := next(filter(None, (address_danger(url) for url in (control.url, control.target) if url)), ""):
        return reason
    bare_icon = len(_words(control.label)) < 2
    if "🗑" in control.label or (bare_icon and re.search("trash|delete|remove", looks)):
        return DELETES
    if control.titled:
        return ""
    if _label_names(_LABEL_DESTROYS, control):
        return DELETES
    if _names(_TAKES_OVER, control.label, 6):
        return "it logs in as another user"
    if _is_an_order(control):
        return CHANGES
    return NO_NAME if control.nameless else ""


def _is_an_order(control: Control) -> bool:
    """In a menu, or on a tab, words such as "Archive" and "Approve orders" name a page."""
    label = _words(control.label)
    if control.menu or control.opens:
        return bool(control.url) and has_id(control.url) and bool(re.fullmatch(_ACTS, label))
    if re.fullmatch(r"(?:mark|set) (?:\w+ )?as .+", label) or _names(_ACTS, label, 5, anywhere=False):
        return not words.says("only_a_view", label)
    in_a_row = control.row >= 0 and not control.alone
    about_a_record = in_a_row or not control.url or has_id(control.url) or path_of(control.url).count("/") > 2
    may_act = _names(_CHANGES, label, 1 if control.text else 4, anywhere=False) and not words.says("only_a_view", label)
    return about_a_record and may_act


def made_a_record(asked: str, landed: str) -> bool:
    """Whether an address such as `/boards/new` led to a record where a form was expected."""
    return bool(_CREATES.search(address(asked))) and has_id(path_of(landed)) and not has_id(path_of(asked))
