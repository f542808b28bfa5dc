"""A page that says it has failed, or shows a stack trace. One that only tells of errors is sound."""

import re
from collections.abc import Iterator

from FeatureCrawl.checks import words
from FeatureCrawl.checks.blocked import guard_excuse
from FeatureCrawl.checks.builtin.answers import FAILED_REQUESTS
from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.model.observation import Fault, Notice
from FeatureCrawl.model.urls import path_of

_APOLOGY = re.compile(rf"\W*(?:{words.source('sorry')}\W*){{0,3}}{words.source('apologises')}(?P<rest>.*)", re.I)
_TRACE = re.compile(
    r"Traceback \(most recent call last\)|File \"[^\"]+\.py\", line \d+"  # Python
    r"|\bat [\w$.<>/]+\([\w$]+\.(?:java|kt|scala|groovy):\d+\)"  # Java
    r"|\bat [\w.`<>+\[\]]+\([^()\n]*\) in \S[^\n]*:line \d+|\bSystem\.[\w.]+Exception: [^\n]*\s+at \w"  # .NET
    r"|\.e?rb:\d+:in [`']"  # Ruby
    r"|\b(?:Warning|Notice|Deprecated|(?:Fatal|Parse) error): [^\n]+ in \S+\.(?:php|inc|phtml)(?: on line |:)\d+"
    r"|#\d+ \S+\.php\(\d+\): |SQLSTATE\[\w+\]"  # PHP
    r"|Error\b[^\n]*\s+at [^\n]*\.[cm]?[jt]sx?:\d+:\d+"  # JavaScript
    r"|goroutine \d+ \[running\]"  # Go
)
# The headings of frameworks' own error pages.
_ERROR_PAGE = re.compile(
    r"Server Error in '.*' Application|Whitelabel Error Page|HTTP Status 5\d\d\b|An unhandled exception occurred while"
    r"|[\w:]+(?:Error|Exception|NotFound) (?:in \w[\w:]*#\w+$|at /\S*$)|A PHP Error was encountered"
)
# PHP's own markup. A page that quotes a warning escapes it.
_PHP_WARNING = re.compile(
    r"<b>(?:Warning|Notice|Deprecated|(?:Fatal|Parse) error)</b>: .{1,2000}? in <b>[^<]+</b> on line <b>\d+</b>", re.S
)
_LOG_LINE = re.compile(r"^\W*(?:[\w/-]+[ T:]){0,4}\d\d:\d\d:\d\d|^\W*(?:INFO|DEBUG|WARN(?:ING)?)\b", re.M)
_LITTLE_TEXT = 300


@check(
    "error_text",
    after=(*FAILED_REQUESTS, "js_error", "error_panel"),
    means="The page says that it failed, or shows a stack trace.",
    advice="Look the error up in the server's log or the browser's console.",
)
def error_text(page: CheckedPage) -> Iterator[Fault]:
    if not page.seen.loaded or page.found or page.view.error_panel or page.view.refusal:
        return
    for answer in (one for one in page.exchanges if page.site.owns(one.request.url) and b" on line <b>" in one.body):
        if (answer.top or answer.is_api) and answer.json is None and (warning := _PHP_WARNING.search(answer.text)):
            said = " ".join(re.sub("<[^>]*>", "", warning[0]).split())
            yield Fault("error_text", f"the server warns: {said[:300]}", answer.request.url, said)
            return
    for notice in (one for one in page.view.notices if not one.typed and (one.alert or not one.written)):
        if trace := _trace(notice, page):
            yield Fault("error_text", f"the page shows: {trace[:300]}", evidence=notice.block, handle=notice.handle)
            return
        if _apologises(notice, page):
            logged = "\n".join(entry.message for entry in page.seen.console)
            detail, excuse = f"the page says: {notice.text[:300]}", guard_excuse(page.seen, page.site)
            yield Fault("error_text", detail, evidence=logged, handle=notice.handle, excuse=excuse)
            return


def _trace(notice: Notice, page: CheckedPage) -> str:
    if notice.data:
        return ""
    if notice.heading and _ERROR_PAGE.match(notice.text) and not (notice.card or _is_its_subject(notice, page)):
        return notice.text
    if not (found := _TRACE.search(notice.block)) or _LOG_LINE.search(notice.block):
        return ""
    quoted = notice.card or _is_its_subject(notice, page) or (notice.code and not _stands_alone(notice, page))
    return "" if quoted and not notice.alert else " ".join(found[0].split())


def _apologises(notice: Notice, page: CheckedPage) -> bool:
    if notice.data or notice.code or not (found := _APOLOGY.match(notice.text)):
        return False
    # "Server error rates" is a title.
    ends = not re.match(r"\s*\w", found["rest"])
    if notice.alert or (notice.retry and not notice.card and (ends or not notice.heading)):
        return True
    caught = any(re.search(r"Error\b", one.message) and page.site.owns(one.url) for one in page.seen.console)
    if caught and ends:
        return True
    if notice.card or _is_its_subject(notice, page):
        return False
    sentence = ends or (not notice.heading and notice.text.endswith((".", "!", "。")))
    return notice.alarming or (sentence and _stands_alone(notice, page) and not page.view.editable)


def _is_its_subject(notice: Notice, page: CheckedPage) -> bool:
    """A job's page that shows its error also shows the job."""
    subject = f"{page.view.headline} {path_of(page.seen.url)}"
    return words.says("about_errors", subject) or (
        words.says("may_quote_errors", subject) and len(_others(notice, page) - {page.view.headline}) > 1
    )


def _stands_alone(notice: Notice, page: CheckedPage) -> bool:
    """The page has no data, and says little else."""
    others = _others(notice, page)
    return not others & page.view.texts.values and sum(map(len, others)) < _LITTLE_TEXT


def _others(notice: Notice, page: CheckedPage) -> set[str]:
    block = " ".join(notice.block.split())
    return {text for text in page.view.texts.visible - page.frame if text not in block}
