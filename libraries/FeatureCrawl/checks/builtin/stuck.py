"""A page that draws something, and goes on saying that it is loading."""

from collections.abc import Iterator

from FeatureCrawl.checks.blocked import guard_excuse
from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.model.observation import Fault


@check(
    "stuck",
    after=("blank", "error_text"),
    means="The page never stops showing that it is loading.",
    advice="Find out what the spinner waits for.",
)
def stuck(page: CheckedPage) -> Iterator[Fault]:
    explained = any(fault.check != "broken_text" for fault in page.found)
    if page.view.stuck and (spinner := page.view.spinner) and not explained:
        shown = f"'{spinner.text}'" if spinner.text else "a spinner"
        excuse = guard_excuse(page.seen, page.site)
        yield Fault("stuck", f"the page never stops showing {shown}", handle=spinner.handle, excuse=excuse)
