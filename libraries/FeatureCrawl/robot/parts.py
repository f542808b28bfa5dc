"""All that one worker stands on, once the stage is up."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from FeatureCrawl.adapters import load_adapter
from FeatureCrawl.browser.driver import Driver
from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.config import Config, Options
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.environment.client import Stage
from FeatureCrawl.model.entries import ANONYMOUS, About, Page
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.urls import absolute
from FeatureCrawl.sessions.canaries import Canaries
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.store.shared import Shared

if TYPE_CHECKING:
    from FeatureCrawl.discovery.menu import Menu


def personas_of(config: Config, options: Options) -> dict[str, Persona]:
    """The personas that may log in at all: in an audit, only those that were named."""
    named = set(options.as_)
    return {name: one for name, one in config.personas.items() if not options.audit or named & {name, one.username}}


class Worker:
    def __init__(
        self,
        config: Config,
        options: Options,
        stage: Stage,
        recorder: Recorder,
        browser: Callable[[], Any],
        parallel: bool,
    ) -> None:
        """`browser` gives the Browser library instance of the suite that is running."""
        self.config, self.options, self.stage, self.recorder = config, options, stage, recorder
        self.record, self.parallel = recorder.record, parallel
        self.site = Site(stage.url, tuple(config.app.origins))
        self.shared = Shared(stage.private)
        self.personas = personas_of(config, options)
        self.adapter = load_adapter(config, stage.database)
        self.guard = Guard(config, self.site, self.adapter)
        self.canaries = Canaries(self.personas, recorder)
        self.grants = Grants(config, self.adapter, stage.database, self.site)
        self._browser = browser
        self._driver: Driver | None = None
        self._sessions: dict[str, Session] = {}
        self.menus: dict[str, Menu] = {}

    @property
    def driver(self) -> Driver:
        if not self._driver or self._driver.library is not self._browser():
            self.close()
            parts = (self.config, self.options, self.site, self.guard, self.stage.private, self.stage.watch)
            self._driver = Driver(self._browser(), *parts)
        return self._driver

    @property
    def subjects(self) -> list[str]:
        """The personas that this run is about. The others still log in as controls."""
        return [name for name in self.personas if not self.options.persona or name in self.options.persona]

    @property
    def may_write(self) -> bool:
        return not self.options.audit and (
            self.stage.database is not None or (self.config.app.disposable and self.stage.owns_server)
        )

    def url(self, path: str) -> str:
        return absolute(self.site.base, path)

    def persona(self, name: str) -> Persona:
        if name not in self.personas and name != ANONYMOUS:
            raise CrawlError(f"Unknown persona '{name}'; {suggest(name, self.personas)}")
        return self.personas.get(name) or Persona()

    def session(self, name: str) -> Session:
        """This worker's lasting session of a persona, logged in."""
        driver = self.driver
        if name not in self._sessions:
            session = self._sessions[name] = Session(self, name)
            with session.account_lock():
                session.log_in()
        driver.activate(self._sessions[name].tab)
        return self._sessions[name]

    @property
    def sessions(self) -> list[Session]:
        return list(self._sessions.values())

    def prove_server(self) -> None:
        """Where no fingerprint could, show that the server uses the marked database: only there is this password."""
        if self.stage.database is None or self.stage.proven or self.shared.get("proven"):
            return
        name = next(name for name, one in self.personas.items() if one.username in self.stage.passwords)
        session = Session(self, name)
        try:
            session.log_in(by_form=True)
        except CrawlError as error:
            raise CrawlError(
                f"The server at {self.site.base} refused the cast user '{name}', so it may not use the suite database: "
                "point it at that database, or mend [login]."
            ) from error
        finally:
            session.close()
        self.shared.put("proven", True)

    def check_limits(self, pages: int = 0) -> None:
        """`pages`: how many are planned, where that is more than have been walked."""
        limits = self.config.limits
        if max(pages, self.record.count(Page) + 1) > limits.pages:
            raise CrawlError(f"The run reached {limits.pages} pages: narrow the walk, or raise limits.pages.")
        if time.time() - self._started > limits.minutes * 60:
            raise CrawlError(
                f"The run has lasted {limits.minutes:g} minutes: narrow the walk, or raise limits.minutes."
            )

    @cached_property
    def _started(self) -> float:
        about = self.record.get(About, About.key)
        return datetime.fromisoformat(about.started).timestamp() if about else time.time()

    def close(self) -> None:
        """End the sessions and the browser."""
        sessions, self._sessions = self._sessions, {}
        for session in sessions.values():
            with suppress(CrawlError, PageTrouble):
                session.close()
        if self._driver:
            self._driver.close()
        self._driver = None
