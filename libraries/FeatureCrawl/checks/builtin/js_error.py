"""Script errors that no failed request accounts for."""

import re
from collections.abc import Iterator

from FeatureCrawl.checks.api import NETWORK_ERROR, echoes
from FeatureCrawl.checks.blocked import CUT_OFF
from FeatureCrawl.checks.builtin.answers import FAILED_REQUESTS, failed_urls
from FeatureCrawl.checks.parties import stranger
from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.model.observation import Fault, Message, Site

_HARMLESS = re.compile(r"ResizeObserver loop|^AbortError")
_LACKS_CODE = re.compile(r"is not (?:defined|a function|a constructor)|properties of undefined")


@check("js_error", after=FAILED_REQUESTS, means="A script crashed.", advice="Follow the stack to the line that threw.")
def js_error(page: CheckedPage) -> Iterator[Fault]:
    seen, urls = page.seen, failed_urls(page)
    failed = [exchange for exchange in seen.exchanges if exchange.request.url in urls]
    script_missing = any(exchange.type == "Script" for exchange in failed) or any(
        failure.kind == "script" and failure.url in urls for failure in seen.failures
    )
    blocked = any(not stopped.stale for stopped in seen.stopped)
    for error in seen.errors:
        follows = bool(NETWORK_ERROR.search(error.message)) or any(
            text and f": {error.message}".endswith(f": {text}") for text in seen.fallout
        )
        lacks_code = script_missing and _LACKS_CODE.search(error.message)
        if (urls and follows) or lacks_code or echoes(error.message, failed, page.config.signals.api_error):
            continue
        excuse = "the write guard blocked its request" if blocked and follows else _excuse(error, page.site)
        if follows and any(exchange.endless for exchange in seen.exchanges):
            excuse = CUT_OFF
        said = error.message.strip().partition("\n")[0][:300] or "an error with no message"
        yield Fault("js_error", said.replace(page.site.origins[0], ""), error.url, error.stack, excuse=excuse)


def _excuse(error: Message, site: Site) -> str:
    if _HARMLESS.search(error.message):
        return "harmless: a cancelled request or a ResizeObserver loop"
    frames = "\n".join(line for line in error.stack.splitlines() if line.lstrip().startswith("at "))
    sources = re.findall(r"https?://[^\s)]+", f"{frames} {error.url}")
    return "" if not sources or any(map(site.owns, sources)) else stranger(sources[0], site)
