"""A page's health. One fault gives one finding."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from FeatureCrawl.checks.api import api_error, error_texts
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.config.schema import UNIGNORABLE, Config, Ignore
from FeatureCrawl.model.observation import Exchange, Fault, Message, Observation, Site, Stopped
from FeatureCrawl.model.urls import address, matches

CHECKS = ("load", "http", "api", "request_failed", "js_error", "error_panel", "blank")
_HARMLESS = re.compile(r"ResizeObserver loop|^AbortError")
NETWORK_ERROR = re.compile(r"Failed to fetch|Network ?Error|ERR_BLOCKED_BY_CLIENT|Load failed", re.I)
_NOT_JSON = re.compile(r"not valid JSON|end of JSON input|in JSON at position")
_LACKS_CODE = re.compile(r"is not (?:defined|a function|a constructor)|properties of undefined")
_CANCELLED = ("net::ERR_ABORTED", "net::ERR_BLOCKED_BY_CLIENT")
_WATCHED = ("document", "script", "stylesheet", "xhr", "fetch")
_READS_BY_NAME = re.compile(r"query|search|list|fetch|find|read(?!_?$)|\.read$|load|get|graphql|report|select", re.I)
_SAYS_FAILURE = re.compile(
    r"error|fail|could ?n.t|cannot|unable|unavailable|went wrong|try again|offline|no (data|results)", re.I
)


@dataclass
class Health:
    """The faults of a page, and the noise on it with the reason why it is noise."""

    faults: list[Fault] = field(default_factory=list)
    noise: list[tuple[Fault, str]] = field(default_factory=list)


def ignored_by(rules: list[Ignore], fault: Fault, page_url: str, base: str, also: str = "") -> str:
    """The reason of the first `[[ignore]]` rule that silences this fault, or ""."""
    for rule in rules if not UNIGNORABLE.fullmatch(fault.check.partition(":")[0]) else ():
        named = any(
            fnmatchcase(check, rule.check) for check in (fault.check, fault.check.partition(":")[0], also) if check
        )
        if (
            named
            and rule.match in fault.detail
            and any(matches([rule.url], url, base) for url in (fault.url, page_url) if url)
        ):
            return rule.reason
    return ""


def check_health(visit: Observation, config: Config, site: Site, frame: frozenset[str] = frozenset()) -> Health:
    """Judge a visit. `frame` holds the texts of the home page, which do not make an empty page a drawn one."""
    health = Health()

    def note(fault: Fault, excuse: str = "", also: str = "") -> None:
        if excuse := excuse or ignored_by(config.ignore, fault, visit.url, site.base, also):
            health.noise.append((fault, excuse))
        else:
            health.faults.append(fault)

    if (document := visit.document) and document.status >= 400:
        note(_answer_fault(f"http:{document.status}", document))
        return health
    if visit.failure and not visit.is_download:
        note(Fault("load", _why_not_loaded(visit.failure, config), visit.asked))
        return health

    for answer in visit.exchanges:
        if check := _failed_check(answer, config.signals.api_error):
            note(_answer_fault(check, answer), _stranger(answer.request.url, site), also=f"http:{answer.status}")
    answered = {answer.request.url for answer in visit.exchanges if answer.status >= 400}
    for failure in visit.failures:
        if failure.kind in _WATCHED and failure.url not in answered and _CANCELLED[1] not in failure.message:
            excuse = "the request was cancelled" if _CANCELLED[0] in failure.message else _stranger(failure.url, site)
            note(Fault("request_failed", f"{address(failure.url)}: {failure.message}", failure.url), excuse)

    request_failed = bool(health.faults)
    failed_urls = {fault.url for fault in health.faults}
    failed = [answer for answer in visit.exchanges if answer.request.url in failed_urls]
    script_missing = any(answer.type == "Script" for answer in failed) or any(
        failure.kind == "script" and failure.url in failed_urls for failure in visit.failures
    )
    blocked = any(not stopped.stale for stopped in visit.stopped)
    for error in visit.errors:
        follows = bool(NETWORK_ERROR.search(error.message)) or any(
            text and f": {error.message}".endswith(f": {text}") for text in visit.fallout
        )
        lacks_code = script_missing and _LACKS_CODE.search(error.message)
        if (request_failed and follows) or lacks_code or echoes(error.message, failed, config.signals.api_error):
            continue
        excuse = "the write guard blocked its request" if blocked and follows else _excuse(error, site)
        note(Fault("js_error", _first_line(error.message).replace(site.origins[0], ""), error.url, error.stack), excuse)

    view = visit.view
    if (panel := view.error_panel or view.refusal) and not request_failed:
        excuse = "the write guard blocked a request" if blocked_calls(visit, site) else ""
        note(Fault("error_panel", panel.text, handle=panel.handle), excuse)
    empty = view.blank or (view.empty_main and view.texts.visible <= frame and not view.dialog)
    if empty and not (health.faults or panel):
        note(
            Fault(
                "blank", "the page never stops loading" if view.loading else "nothing is drawn outside the navigation"
            )
        )
    return health


def echoes(message: str, answers: list[Exchange], expression: str | None = None) -> bool:
    """Whether an error only passes on what a failed API call among these said."""
    for answer in answers:
        if not (answer.is_api and (check := _failed_check(answer, expression))):
            continue
        words = [*error_texts(answer), *([str(answer.status)] if answer.status >= 400 else [])]
        words += [check.removeprefix("api:")] if check != "api:error" else []
        if any(re.search(rf"(?<![\w:]){re.escape(word)}(?!\w)", message) for word in words):
            return True
        if answer.json is None and _NOT_JSON.search(message):
            return True
    return False


def forbidden_calls(visit: Observation) -> list[Stopped]:
    """This page's own calls that no `walk.reads` line lets pass: mutations, and addresses that are never requested."""
    return [stop for stop in visit.stopped if stop.type in ("XHR", "Fetch", "Script") and not (stop.stale or stop.rule)]


def blocked_calls(visit: Observation, site: Site) -> list[str]:
    """The `walk.reads` lines for this page's own calls that the guard blocked."""
    calls = [
        stop for stop in visit.stopped if stop.type in ("XHR", "Fetch", "WebSocket", "Document") and not stop.stale
    ]
    return sorted({stop.rule for stop in calls if stop.rule and (site.owns(stop.request.url) or visit.view.blank)})


def left_undrawn(visit: Observation, site: Site, frame: frozenset[str] = frozenset()) -> bool:
    """Whether a blocked request was one that the page needed. A write that nobody waits for is not."""
    view, rules = visit.view, blocked_calls(visit, site)
    if view.blank or view.empty_main or view.loading or visit.failure:
        return bool(rules or forbidden_calls(visit))
    if not rules:
        return bool(view.error_panel) and any(stop.request.method == "GET" for stop in forbidden_calls(visit))
    notices = (*view.texts.prose, view.dialog)
    says_failure = bool(view.error_panel) or any(len(text) < 120 and _SAYS_FAILURE.search(text) for text in notices)
    named_a_read = any(_READS_BY_NAME.search(rule) for rule in rules)
    if view.texts.values - frame:
        return named_a_read and says_failure
    return named_a_read or says_failure or view.has_table


def _failed_check(answer: Exchange, expression: str | None) -> str:
    if answer.stale or answer.top or answer.redirects:
        return ""
    if answer.is_api:
        return api_error(answer, expression)
    return f"http:{answer.status}" if answer.status >= 400 and answer.type != "Other" else ""


def _answer_fault(check: str, answer: Exchange) -> Fault:
    request = answer.request
    call = " ".join([request.method, address(request.url), *call_names(request)[:1]])
    said = f" with {check.removeprefix('api:')}" if check.startswith("api:") else ""
    evidence = f"{request.method} {request.url}\n{request.body[:1000]}\n\n{answer.status}\n{answer.text[:2000]}"
    return Fault(check, f"{call} answered {answer.status}{said}", request.url, evidence)


def _why_not_loaded(failure: str, config: Config) -> str:
    if not failure.startswith(("Timeout", "waiting for", "the page never")):
        return f"the page did not load: {failure}"
    waiting = re.sub(r"https?://[^/]+", "", failure) if failure != "Timeout" else "no answer came"
    return f"the page did not load in {config.limits.load_seconds:g} s: {waiting}"


def _stranger(url: str, site: Site) -> str:
    return "" if site.owns(url) else "a third party's; if it is yours, add it to app.origins"


def _excuse(error: Message, site: Site) -> str:
    if _HARMLESS.search(error.message):
        return "harmless: a cancelled request or a ResizeObserver loop"
    frames = "\n".join(line for line in error.stack.splitlines() if line.lstrip().startswith("at "))
    sources = re.findall(r"https?://[^\s)]+", f"{frames} {error.url}")
    return "" if not sources or any(map(site.owns, sources)) else _stranger(sources[0], site)


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:300] or "an error with no message"
