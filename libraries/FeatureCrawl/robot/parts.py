"""Putting one worker's parts together, once the stage is up. Only keywords see the whole."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from robot.api import logger

from FeatureCrawl.adapters.load import load_adapter
from FeatureCrawl.browser.driver import Driver
from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config import Config, Options
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.discovery.limits import check_limits
from FeatureCrawl.discovery.menu import Menu, Menus
from FeatureCrawl.discovery.more_pages import Sections
from FeatureCrawl.discovery.sender import Sender
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.environment.client import Stage
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.journeys.writes import WriteReplay
from FeatureCrawl.listed import routes_of_files
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Observation, Site
from FeatureCrawl.model.place import Section
from FeatureCrawl.net.client import Client
from FeatureCrawl.plan.browsing import Browsing
from FeatureCrawl.plan.leader import Outcome
from FeatureCrawl.plan.queue import Queue
from FeatureCrawl.sessions.accounts import Accounts, personas_of
from FeatureCrawl.sessions.canaries import Canaries
from FeatureCrawl.sessions.logins import Logins
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.store.shared import SharedValues
from FeatureCrawl.writes.ledger import Ledger


class Parts:
    """`browser` gives the Browser library instance of the suite that is running."""

    def __init__(
        self,
        config: Config,
        options: Options,
        stage: Stage,
        recorder: Recorder,
        browser: Callable[[], Any],
        parallel: bool,
    ) -> None:
        self.config, self.options, self.stage, self.recorder, self._browser = config, options, stage, recorder, browser
        self._driver: Driver | None = None
        private = stage.private
        self.site = site = Site(stage.url, tuple(config.app.origins))
        self.done = SharedValues(private, bool, "done")
        self.accounts = Accounts(personas_of(config, options), stage.passwords)
        self.subjects = [name for name in self.accounts.personas if not options.persona or name in options.persona]
        self.adapter = load_adapter(config, stage.database)
        self.grants = Grants(config, self.adapter, stage.database, site)
        self.checks = PageChecks(config, site)
        self.check_limits = partial(check_limits, config.limits, recorder.record)
        pace = config.audit.requests_per_second if options.audit else config.limits.probes_per_second
        client = Client(config.limits, config.app.insecure_tls, pace)
        self._guard = Guard(rules := Gate(site, config.walk, config.login, self.adapter.is_read), client)
        log_out = options.audit or stage.database is not None
        self.logins = Logins(
            config,
            site,
            self.accounts,
            self.adapter,
            self.driver,
            recorder,
            private,
            stage.keep_session,
            log_out,
            parallel,
        )
        self.canaries = Canaries(self.accounts.personas, recorder)
        pages, harmful = SharedValues(private, Observation), SharedValues(private, dict[str, str], "harmful")
        limits, reach = config.limits, options.reach or "menu"
        self.visitor = Visitor(
            self.logins, rules, self.canaries, recorder, pages, harmful, limits.answer_mb, not config.walk.menu
        )
        self.menus = Menus(
            self.visitor, self.adapter, lambda: self.grants.names, SharedValues(private, Menu), reach, limits
        )
        self.sections = Sections(self.menus, SharedValues(private, list[Section]), self.check_limits)
        self.sender = Sender(self.visitor, client, config.signals)
        self.browsing = Browsing(self.visitor, self.menus, self.sender, limits, reach)
        self.queue, self.outcomes = Queue(recorder.record, private), SharedValues(private, Outcome)
        self.listed_routes = routes_of_files(config.walk.routes, config.folder)

    def section_addresses(self, personas: Iterable[str]) -> dict[str, str]:
        """By name, as these personas' menus and the adapter know them."""
        walked = {each.name: each.url for name in personas for each in self.sections.of(name) if not each.steps}
        return walked | {name: self.site.url(entry.url) for name, entry in self.grants.sections.items()}

    def driver(self) -> Driver:
        if not self._driver:
            self._driver = Driver(
                self._browser(), self.config, self.options, self._guard, self.stage.private, self.stage.watch
            )
        return self._driver

    def screenshot(self, path: Path, _: object) -> str:
        """Of the tab in use, if it shows a page and the browser lives."""
        tab = self._driver.active if self._driver else None
        with suppress(CrawlError):
            return tab.screenshot(path, None) if tab and tab.seen.asked != "about:blank" else ""
        return ""

    def follow_the_suite(self) -> None:
        """A suite may have a Browser library of its own, in which the earlier sessions do not exist."""
        if self._driver and self._driver.library is not self._browser():
            self.close()

    @property
    def may_write(self) -> bool:
        disposable = self.config.app.disposable and self.stage.owns_server
        return not self.options.audit and (self.stage.database is not None or disposable)

    def write_replay(self) -> WriteReplay | None:
        """Others may be writing to a server that we did not start, so its rows are not ours to put back."""
        config, database = self.config, self.stage.database
        if not (database and config.database and self.stage.owns_server):
            return None
        left_out = config.database.expected_changes

        def ledger() -> Ledger:
            return Ledger(Snapshot.take(database, left_out), self.stage.late_writes)

        return WriteReplay(self.sender, self.grants, self.adapter, ledger, config.app.public)

    def prove_server(self) -> None:
        if self.stage.notices and self.done.first("notices"):
            for notice in self.stage.notices:
                logger.warn(notice)
        self.stage.prove(self._logged_in_as)

    @contextmanager
    def _logged_in_as(self, name: str, username: str) -> Iterator[str]:
        """With the persona's password, under any username. Yields all that the browser stores."""
        persona = self.accounts[name].model_copy(update={"username": username})
        logins = replace(self.logins, accounts=Accounts({name: persona}, {username: self.accounts.password(name)}))
        session = logins.new_session(name)
        try:
            logins.log_in(session, by_form=True)
            yield str(session.saved())
        finally:
            logins.close(session)

    def close(self) -> None:
        """End the sessions and the browser."""
        while self.visitor.sessions:
            with suppress(CrawlError, PageTrouble):
                self.logins.close(self.visitor.sessions.pop(next(iter(self.visitor.sessions))))
        if self._driver:
            self._driver.close()
        self._driver = None
