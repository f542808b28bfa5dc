"""What every group of keywords shares."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from robot.api.deco import keyword

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.robot.listener import Listener
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.walk.page import OpenPage

F = TypeVar("F", bound=Callable[..., Any])


class Keywords:
    _listener: Listener
    _page: OpenPage | None = None

    @property
    def _worker(self) -> Worker:
        return self._listener.crawl.worker

    def _take_turn(self, alone: bool = False) -> Worker:
        """Use the application until this test ends: beside the other workers, or alone."""
        worker = self._worker
        self._listener.during_test.enter_context(worker.shared.turn(alone))
        return worker


def crawl_keyword(*tags: str) -> Callable[[F], F]:
    """Make a method a keyword whose findings show in its log, and whose `CrawlError` stops the run."""

    def decorate(method: F) -> F:
        @functools.wraps(method)
        def run(self: Keywords, *args: Any, **named: Any) -> Any:
            try:
                return method(self, *args, **named)
            except CrawlError as error:
                self._listener.stop(error)
                raise
            finally:
                self._listener.log_news()

        return cast(F, keyword(tags=tags)(run))

    return decorate
