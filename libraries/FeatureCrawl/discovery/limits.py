"""The limits of a run, asked before each piece of work."""

import time
from datetime import datetime

from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.entries import About, Page
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.store.record import Record


def check_limits(limits: Limits, record: Record, pages: int = 0) -> None:
    """`pages`: how many are planned, where that is more than have been walked."""
    if max(pages, record.count(Page) + 1) > limits.pages:
        raise CrawlError(f"The run reached {limits.pages} pages: narrow the walk, or raise limits.pages.")
    about = record.get(About, About.key)
    if about and time.time() - datetime.fromisoformat(about.started).timestamp() > limits.minutes * 60:
        raise CrawlError(f"The run has lasted {limits.minutes:g} minutes: narrow the walk, or raise limits.minutes.")
