"""Putting one worker's parts together, once the stage is up. Only keywords see the whole."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from robot.api import logger

from FeatureCrawl.access.gather import Gatherer
from FeatureCrawl.access.judge import PageJudge
from FeatureCrawl.access.lists import Listing, Lists
from FeatureCrawl.access.map.catalogue import Catalogue, routes_of_files
from FeatureCrawl.access.map.charts import Charts
from FeatureCrawl.access.map.oracle import MapParts
from FeatureCrawl.access.map.pool import Pool
from FeatureCrawl.access.map.sender import Sender
from FeatureCrawl.access.map.trial import Trials
from FeatureCrawl.access.own import Own, OwnPages
from FeatureCrawl.access.plan import Application, Offered, Plan
from FeatureCrawl.adapters.load import load_adapter
from FeatureCrawl.browser.driver import Driver
from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.guard_rules import GuardRules
from FeatureCrawl.checks.page_checks import PageChecks
from FeatureCrawl.config import Config, Options
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.changes import Changes
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.discovery.limits import check_limits
from FeatureCrawl.discovery.lists import OpenedRow
from FeatureCrawl.discovery.menu import Menu, Menus
from FeatureCrawl.discovery.more_pages import Sections
from FeatureCrawl.discovery.surveys import Surveys
from FeatureCrawl.discovery.visitor import SeenPage, Visitor
from FeatureCrawl.environment.client import Stage
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.journeys.writes import WriteReplay
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.survey import Survey
from FeatureCrawl.sessions.accounts import Accounts, personas_of
from FeatureCrawl.sessions.canaries import Canaries
from FeatureCrawl.sessions.logins import Logins
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.store.shared import SharedValues
from FeatureCrawl.verdict.files import Refusal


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
        changes: Changes,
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
        self._guard = Guard(rules := GuardRules(site, config.walk, config.login, self.adapter.is_read))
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
        pages, answer_mb = SharedValues(private, SeenPage), config.limits.answer_mb
        creating, rows = SharedValues(private, bool, "creating"), SharedValues(private, OpenedRow)
        self.visitor = Visitor(
            self.logins, rules, self.canaries, recorder, pages, creating, rows, answer_mb, not config.walk.menu
        )
        self.menus = Menus(
            self.visitor, self.adapter, lambda: self.grants.names, SharedValues(private, Menu), options.reach != "menu"
        )
        self.sections = Sections(self.menus, SharedValues(private, list[Section]), self.check_limits)
        self.walked = SharedValues(private, list[tuple[str, Section]])
        """Each section that the walk has surveyed, with its persona."""
        self.surveys = Surveys(
            self.sections, SharedValues(private, Survey), config.limits, options.reach != "menu", changes
        )
        self.lists = Lists(self.visitor, self.menus, SharedValues(private, Listing), config.limits)
        own = OwnPages(self.visitor, self.sections, self.lists, SharedValues(private, Own), config.login.url)
        self.gatherer = Gatherer(self.visitor, self.menus, own, PageJudge(self.checks, self.logins.signs))
        self._listed_routes = routes_of_files(config.walk.routes, config.folder)
        self._map: MapParts | None = None

    def map_parts(self, selection: Selection) -> MapParts:
        if not self._map:
            config, options, site = self.config, self.options, self.site
            pace = config.audit.requests_per_second if options.audit else config.limits.probes_per_second
            sender = Sender(
                self.visitor, Pool(site.base, config.limits, pace / (options.concurrency or 1), config.app.insecure_tls)
            )
            named = (site.url(one) for one in (config.login.url or "/", *config.app.public) if "*" not in one)
            entries = list(dict.fromkeys([site.url("/"), self.logins.signs.login_page().url or site.base, *named]))
            trials = Trials(sender, config.signals)
            catalogue = Catalogue(trials, config.walk.routes, self._listed_routes, self.adapter.routes)
            charts = Charts(self.surveys, sender, selection, entries)
            self._map = MapParts(charts, trials, catalogue, self.gatherer, self.lists, config.app.public)
        return self._map

    def driver(self) -> Driver:
        if not self._driver:
            self._driver = Driver(
                self._browser(), self.config, self.options, self._guard, self.stage.private, self.stage.watch
            )
        return self._driver

    def screenshot(self, path: Path, _: object) -> bool:
        """Of the tab in use, if it shows a page and the browser lives."""
        tab = self._driver.active if self._driver else None
        with suppress(CrawlError):
            return tab is not None and tab.seen.asked != "about:blank" and tab.screenshot(path, None)
        return False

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
        snapshot = partial(Snapshot.take, database, config.database.expected_changes)
        return WriteReplay(
            self.visitor, self.grants, self.adapter, snapshot, config.app.public, config.signals.api_error
        )

    def access_plan(self, subject: str, banked: Iterable[Refusal]) -> Plan:
        grants, personas = self.grants, self.accounts.personas
        offered = {
            name: Offered(
                self.accounts[name],
                self.sections.of(name) if name in personas else (),
                grants.levels(name),
                grants.tools(name),
                grants.records(name) if name == subject else (),
            )
            for name in dict.fromkeys([*(name for name in personas if personas[name].logs_in), subject])
        }
        named = {name: entry.url for name, entry in grants.sections.items()}
        return Plan(subject, offered, Application(self.site, self.config.app.public, named, grants.tool_links), banked)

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
