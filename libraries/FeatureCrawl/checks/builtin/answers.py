"""Requests that were answered with an error, or not at all."""

from collections.abc import Iterator

from FeatureCrawl.checks.api import failed_check, is_handshake
from FeatureCrawl.checks.excerpts import evidence_of_failure
from FeatureCrawl.checks.parties import stranger
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.registry import CheckedPage, Needs, check
from FeatureCrawl.checks.words import pattern
from FeatureCrawl.model.observation import Exchange, Fault
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import address

FAILED_REQUESTS = ("http", "api", "request_failed")
HANDLED = "the page handles it, with no sign of trouble"
_CANCELLED, _BLOCKED = "net::ERR_ABORTED", "net::ERR_BLOCKED_BY_CLIENT"
_WATCHED = ("document", "script", "stylesheet", "xhr", "fetch")


@check("http", needs=Needs.ANSWER, means="A request got an error status.", advice="Look it up in the server's log.")
def http(page: CheckedPage) -> Iterator[Fault]:
    if (document := page.seen.document) and document.status >= 400:
        yield _fault(f"http:{document.status}", document)
    elif page.seen.loaded or page.seen.is_download:
        yield from _failed("http:", page)


@check("api", means="An API answered with an error.", advice="Look the call up in the server's log.")
def api(page: CheckedPage) -> Iterator[Fault]:
    return _failed("api:", page)


@check("request_failed", means="A request got no answer.", advice="Check its address, and that its server runs.")
def request_failed(page: CheckedPage) -> Iterator[Fault]:
    answered = {one.request.url for one in page.seen.exchanges if one.status >= 400}
    for failure in page.seen.failures:
        if failure.kind in _WATCHED and failure.url not in answered and _BLOCKED not in failure.message:
            excuse = "the request was cancelled" if _CANCELLED in failure.message else _stranger(failure.url, page)
            yield Fault("request_failed", f"{address(failure.url)}: {failure.message}", failure.url, excuse=excuse)


def failed_urls(page: CheckedPage) -> set[str]:
    return {fault.url for fault in page.found if fault.check.partition(":")[0] in FAILED_REQUESTS}


def _stranger(url: str, page: CheckedPage) -> str:
    return stranger(url, page.site, page.seen, page.home)


def _failed(kind: str, page: CheckedPage) -> Iterator[Fault]:
    exchanges = page.exchanges
    for after, exchange in enumerate(exchanges, 1):
        name = failed_check(exchange, page.config.signals.api_error)
        if name.startswith(kind) and not is_handshake(exchange, exchanges[after:]):
            yield _fault(name, exchange, _stranger(exchange.request.url, page) or _if_handled(exchange, page))


def _if_handled(call: Exchange, page: CheckedPage) -> str:
    seen, view = page.seen, page.view
    if not (400 <= call.status < 500 and call.is_api and call.request.url in seen.handled):
        return ""
    logged = any(entry.url != call.request.url for entry in seen.console if page.site.owns(entry.url))
    shown = view.error_panel or view.refusal or view.blank or view.empty_main or view.spinner
    said = (text for text in view.texts.prose | view.texts.labels | {view.dialog} if text not in page.frame)
    complains = any(len(text) < 200 and pattern("says_failure", "denies", "apologises").search(text) for text in said)
    alarms = any(notice.alert or notice.alarming for notice in view.notices)
    return "" if seen.errors or logged or shown or complains or alarms else HANDLED


def _fault(name: str, exchange: Exchange, excuse: str = "") -> Fault:
    request = exchange.request
    said = f" with {name.removeprefix('api:')}" if name.startswith("api:") else ""
    evidence = evidence_of_failure(exchange)
    detail, proof = (
        f"{call_of(request)} answered {exchange.status}{said}",
        Proof(request.method, request.url, exchange.status),
    )
    return Fault(name, detail, request.url, evidence, excuse=excuse, proof=proof)
