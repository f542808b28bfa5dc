"""What every group of keywords shares."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from robot.api import SkipExecution
from robot.api.deco import keyword

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.urls import address
from FeatureCrawl.robot.listener import Listener
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.store.shared import take_turn
from FeatureCrawl.walk.page import OpenPage

F = TypeVar("F", bound=Callable[..., Any])


class Keywords:
    _listener: Listener
    _page: OpenPage | None = None
    _within_a_keyword = False

    @property
    def _parts(self) -> Parts:
        return self._listener.crawl.parts

    def _take_turn(self, alone: bool = False) -> Parts:
        """Use the application until this test ends: beside the other workers, or alone."""
        parts = self._parts
        self._listener.during_test.enter_context(take_turn(parts.stage.private, alone))
        return parts

    def _skip_unless_walking(self) -> None:
        crawl = self._listener.crawl
        if crawl.config and not crawl.stopped and not crawl.selection.walks:
            raise SkipExecution("The run is narrowed to journeys.")


def crawl_keyword(*tags: str) -> Callable[[F], F]:
    """Make a method a keyword that shows its findings and fails on a red one, and whose `CrawlError` stops the run."""

    def decorate(method: F) -> F:
        @functools.wraps(method)
        def run(self: Keywords, *args: Any, **named: Any) -> Any:
            if self._within_a_keyword:
                return method(self, *args, **named)
            self._within_a_keyword = True
            try:
                value = method(self, *args, **named)
            except CrawlError as error:
                self._listener.stop(error)
                raise
            finally:
                self._within_a_keyword = False
                red = self._listener.log_news()
            steps = self._listener.steps
            steps.page = address(self._page.recorder.url(self._page.seen.asked)) if self._page else ""
            if red:
                steps.fail(red, value)
            return value

        return cast(F, keyword(tags=tags)(run))

    return decorate
