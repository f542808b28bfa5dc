"""The application's own error box."""

from collections.abc import Iterator

from FeatureCrawl.checks.blocked import blocked_calls
from FeatureCrawl.checks.builtin.answers import FAILED_REQUESTS, failed_urls
from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.model.observation import Fault


@check(
    "error_panel",
    after=FAILED_REQUESTS,
    setting="signals.error_panel",
    means="The page shows the application's error box.",
    advice="Read the box, and mend what it reports.",
)
def error_panel(page: CheckedPage) -> Iterator[Fault]:
    if (panel := page.view.error_panel or page.view.refusal) and not failed_urls(page):
        excuse = "the write guard blocked a request" if blocked_calls(page.seen, page.site) else ""
        yield Fault("error_panel", panel.text, handle=panel.handle, excuse=excuse)
