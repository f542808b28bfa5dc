"""What a program makes of a missing value, drawn where the value should be."""

import re
from collections.abc import Iterator

from FeatureCrawl.checks.blocked import guard_excuse
from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Fault, Notice

_NO_VALUE = r"(?:(?<![A-Za-z])(?:undefined|NaN|Invalid Date)(?![A-Za-z])|\[object [A-Z]\w+\])"
_UNFILLED = r"(?:\{\{-? ?[\w$][^{}]{0,60}\}\}|\$\{[A-Za-z_][\w.]{0,60}\}|<%=[^%]{1,60}%>|\{% ?\w[^%]{0,60}%\})"
_SIGNS = "[^\\w'\"`\u201c\u201e\u00ab]*"
# What may stand before a value: a label or a greeting, and signs.
_LABEL = rf"(?:[^:,]{{1,40}}[:,\uff1a])?{_SIGNS}"
_SHORT = 5


@check(
    "broken_text",
    after=("blank", "error_text"),
    means="The page shows undefined, NaN, [object Object] or an unfilled template as a value.",
    advice="Find out why the value is missing.",
)
def broken_text(page: CheckedPage) -> Iterator[Fault]:
    if not page.seen.loaded or any(fault.check != "stuck" for fault in page.found):
        return
    shown = (one for one in page.view.notices if not (one.written or one.code) and len(one.text) < 200)
    if notice := next((one for one in shown if _lacks_a_value(one, page) or _is_unfilled(one, page)), None):
        excuse = guard_excuse(page.seen, page.site)
        yield Fault("broken_text", f"the page shows '{notice.text}'", handle=notice.handle, excuse=excuse)


def _lacks_a_value(notice: Notice, page: CheckedPage) -> bool:
    if not re.search(_NO_VALUE, notice.text) or _is_stressed(notice):
        return False
    if _stands_as_a_value(_NO_VALUE, notice.text) or re.fullmatch(rf"{_LABEL}NaN ?[A-Za-z]{{1,3}}", notice.text):
        return True
    # Among other words it may be what somebody wrote. Then the server sent those words.
    sent = any(notice.text in answer.text for answer in page.seen.received)
    spoken_of = re.search(rf"(?:\b(?:is|are|be|as|or|not) |['\"`]){_NO_VALUE}", notice.text)
    plain = re.fullmatch(r"[^'\"&<>/]*", notice.text) and notice.text.isascii()
    return bool(plain) and not (sent or spoken_of or notice.typed) and len(notice.text.split()) <= _SHORT


def _is_unfilled(notice: Notice, page: CheckedPage) -> bool:
    if notice.typed or not re.search(_UNFILLED, notice.text) or _is_stressed(notice):
        return False
    if says("about_templates", " ".join((page.seen.url, page.view.title, *page.view.texts.visible))):
        return False
    few_words = len(re.sub(_UNFILLED, "", notice.text).split()) <= 3 and not (notice.data or page.view.editable)
    return few_words or _stands_as_a_value(_UNFILLED, notice.text)


def _stands_as_a_value(token: str, text: str) -> bool:
    return bool(re.fullmatch(rf"{_LABEL}(?:{token}{_SIGNS})+", text))


def _is_stressed(notice: Notice) -> bool:
    """It is a word of a longer sentence, with markup of its own."""
    line = next((line for line in notice.block.splitlines() if notice.text in line), "")
    return len(line.split()) - len(notice.text.split()) > _SHORT
