"""A page that does not come."""

import re
from collections.abc import Iterator

from FeatureCrawl.checks.registry import CheckedPage, Needs, check
from FeatureCrawl.model.observation import Fault


@check("load", needs=Needs.ANSWER, means="The page did not load.", advice="See what it waited for, and mend that.")
def load(page: CheckedPage) -> Iterator[Fault]:
    seen, failure = page.seen, page.seen.failure
    if not failure or seen.is_download or seen.status >= 400:
        return
    if failure.startswith(("Timeout", "waiting for", "the page never")):
        waiting = re.sub(r"https?://[^/]+", "", failure) if failure != "Timeout" else "no answer came"
        yield Fault("load", f"the page did not load in {page.config.limits.load_seconds:g} s: {waiting}", seen.asked)
    else:
        yield Fault("load", f"the page did not load: {failure}", seen.asked)
