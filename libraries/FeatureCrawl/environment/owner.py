"""The process that owns the stage: it holds the lock, the server and the cast, and cleans up however the run ends."""

import os
import shutil
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from FeatureCrawl.adapters import Adapter, Minted, load_adapter
from FeatureCrawl.config import Config, load_config
from FeatureCrawl.environment import messages, notices
from FeatureCrawl.environment.database.cast import Passwords, read_cast
from FeatureCrawl.environment.database.clean_up import clean_up, digests_of
from FeatureCrawl.environment.database.installed import InstalledRows
from FeatureCrawl.environment.database.suite import SuiteDatabase, open_suite_database
from FeatureCrawl.environment.database.uploads import tables_that_name_files
from FeatureCrawl.environment.leftovers import clear_dead_runs, end_watched
from FeatureCrawl.environment.lock import hold_alone, in_use
from FeatureCrawl.environment.messages import Ended, Order, Ready, mailbox, receive, receive_all, send
from FeatureCrawl.environment.processes import POLL_SECONDS, STOPPING
from FeatureCrawl.environment.proof import OTHER_WAYS, witness
from FeatureCrawl.environment.server import LOG_NAME, OwnServer, ask_health, check_trusted, prove
from FeatureCrawl.model.entries import Entry, Notice, Problem
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret, redact, share_through
from FeatureCrawl.store import record
from FeatureCrawl.verdict.judge import STOPPED

WriteReport = Callable[[Config | None, Path, Path], object]
"""Takes the config, the run record's path and the output folder."""


class StageOwner:
    def __init__(self, private: Path, order: Order) -> None:
        self.private, self.box, self.order = private, mailbox(private), order
        self.out, self.run_folder = Path(order.out), Path(order.run_folder)
        self.record_path = self.run_folder / record.FILE_NAME
        # While it is open, no later run's record can have the same inode.
        self.record_file = os.open(self.record_path, os.O_RDONLY | os.O_CREAT, 0o644)
        self.held = ExitStack()
        self.signalled = False
        self.unrecorded = ""
        self.config: Config | None = None
        self.database: SuiteDatabase | None = None
        self.adapter: Adapter | None = None
        self.server: OwnServer | None = None
        self.installed: InstalledRows | None = None
        self.notices: list[Notice] = []
        self.inspected = False

    def keep(self, write_report: WriteReport) -> None:
        for number in STOPPING:
            signal.signal(number, lambda *_: setattr(self, "signalled", True))
        error = ""
        with self.held:
            try:
                send(self.box / messages.READY, self._come_up())
                self._watch()
            except Exception as failure:
                error = _explain(failure)
            interrupted = self._abandoned() and not self._released()
            if interrupted:
                self._stop_run()
            self._clean_up(interrupted)
            if not (interrupted or self.order.runner.alive()):  # It died while it waited for the clean-up.
                interrupted = True
                self._stop_run()
            if interrupted and self._record_is_ours():
                with self._step("write the report"):
                    write_report(self.config, self.record_path, self.out)
        shutil.rmtree(self.private, ignore_errors=True)
        if self._record_is_ours():
            send(self.run_folder / messages.ENDED, Ended(str(self.private), error or self.unrecorded))

    def _come_up(self) -> Ready:
        config = self.config = load_config(Path(self.order.config))
        url = self.order.url or config.app.url
        keep_secret(*config.secrets())
        share_through(self.private)
        if self.order.audit:
            clear_dead_runs("")
            return Ready(url, None, database=False, proven=False, passwords={})
        check_trusted(config, url)
        to_start = None if self.order.url else config.server
        if config.database:
            self.database = self.held.enter_context(open_suite_database(config))
            self.held.enter_context(hold_alone(config, f"a crawl of {config.path}", self.order.runner))
            self.held.callback(self.database.close)  # The database's own lock must be free before ours is.
        stale_sessions = clear_dead_runs(self.order.config)
        digests = self._take_over(self.database, starts_server=bool(to_start)) if self.database else {}
        if to_start:
            self._announce(notices.of_keys(to_start) if self.order.writes else [])
            database_url = self.database.url if self.database else None
            self.server = OwnServer(config, to_start, database_url, self.out, self.private.name)
            send(self.box / messages.SERVER, self.server.identity)
            url, health = self.server.url, self.server.wait_until_up(self._abandoned)
        else:
            health = ask_health(config, url)
        server = self.server.identity if self.server else None
        if not self.database:
            return Ready(url, server, database=False, proven=False, passwords={}, notices=self._announced())
        proven = prove(self.database, health, url)
        with_files = (
            tables_that_name_files(self.database) if self.order.writes and not self.database.settings.files else []
        )
        self._announce(notices.of_start_up(digests, digests_of(self.database)) if to_start else [])
        self._end_sessions(config, stale_sessions)
        passwords = self._cast(config, self.database, proven)
        self._announce(notices.of_files(with_files))
        return Ready(url, server, True, proven, passwords, self._is_alone, bool(with_files), self._announced())

    @property
    def _is_alone(self) -> bool:
        return bool(self.server) or self.order.writes

    def _take_over(self, database: SuiteDatabase, *, starts_server: bool) -> dict[str, str]:
        """Gives the tables' digests, if a server is about to start on them."""
        with database.door() as engine:
            if holder := engine.claim(f"a crawl on {socket.gethostname()} (pid {self.order.runner.pid})"):
                raise in_use(database.location, holder)
        self._add(*clean_up(database))
        return digests_of(database) if starts_server else {}

    def _cast(self, config: Config, database: SuiteDatabase, proven: bool) -> dict[str, str]:
        passwords = Passwords(config)
        cast = read_cast(config, self._adapter(config), passwords)
        with InstalledRows.begin(database, cast, alone=self._is_alone) as installed:
            used = {name: password for name, password in passwords.used.items() if installed.casts(name)}
            if not (proven or witness(config, used)):
                raise CrawlError(f"Nothing can prove that the server uses the suite database: {OTHER_WAYS}.")
        self.installed = installed
        self._announce([Notice(text) for text in installed.notices])
        return used

    def _announce(self, found: list[Notice]) -> None:
        self.notices += found
        self._add(*found)

    def _announced(self) -> tuple[str, ...]:
        return tuple(notice.text for notice in self.notices)

    def _watch(self) -> None:
        watched = self.server
        while not (self._released() or self._abandoned()):
            time.sleep(POLL_SECONDS * 5)
            if watched and (ending := watched.ending()):
                self._add(Problem(f"The server {ending} in mid-run: see {LOG_NAME}.", fatal=True))
                watched = None
            if not self.inspected and (self.box / messages.WRITING).exists():
                self._inspect(interrupted=False)
                (self.box / messages.INSPECTED).touch()

    def _inspect(self, *, interrupted: bool) -> None:
        """Once: what changes after the writing has begun is not the walk's doing."""
        if self.installed and not self.inspected:
            with self._step("compare the suite database"):
                self._add(*self.installed.inspect(interrupted=interrupted))
        self.inspected = True

    def _stop_run(self) -> None:
        end_watched(self.private, self.order.runner)
        self._add(Problem(STOPPED, fatal=True))

    def _clean_up(self, interrupted: bool) -> None:
        if self.config:
            with self._step("end the minted sessions"):
                self._end_sessions(self.config, receive_all(self.box, messages.SESSION, Minted))
        # The jobs of a server that the run started end with it, unless the config says that there are others.
        if self.installed and self.inspected and self.database and (not self.server or self.database.settings.has_jobs):
            with self._step("wait for the server's jobs"):
                self.installed.wait_for_jobs()
        if self.server:
            with self._step("stop the server"):
                interrupted = interrupted or bool(self.server.ending())
                self.server.stop()
        self._inspect(interrupted=interrupted)
        if self.installed:
            with self._step("remove the test rows"):
                self._add(*self.installed.end())

    def _end_sessions(self, config: Config, sessions: list[Minted]) -> None:
        for session in sessions:
            keep_secret(*session.cookies.values(), *session.local_storage.values(), *session.headers.values())
        for session in sessions:
            with self._step("end a minted session"):
                self._adapter(config).end_session(session)

    def _adapter(self, config: Config) -> Adapter:
        self.adapter = self.adapter or load_adapter(config, self.database)
        return self.adapter

    @contextmanager
    def _step(self, what: str) -> Iterator[None]:
        """A step of the clean-up that fails makes the run incomplete, and the next steps still happen."""
        try:
            yield
        except Exception as failure:
            self._add(Problem(f"Could not {what}. {_explain(failure)}"))

    def _released(self) -> bool:
        return (self.box / messages.RELEASE).exists()

    def _abandoned(self) -> bool:
        return self.signalled or not self.order.runner.alive()

    def _record_is_ours(self) -> bool:
        """A new run in the same folder replaces the record, and must not get this run's entries."""
        try:
            return os.path.samestat(os.fstat(self.record_file), self.record_path.stat())
        except OSError:
            return False

    def _add(self, *entries: Entry) -> None:
        try:
            if entries and self._record_is_ours():
                with record.Record(self.record_path) as run_record:
                    run_record.add(*entries)
        except Exception as failure:
            self.unrecorded = _explain(failure)


def _explain(failure: Exception) -> str:
    if isinstance(failure, CrawlError):
        return redact(str(failure))
    print(redact("".join(traceback.format_exception(failure))), file=sys.stderr)
    return redact(f"Preparing or cleaning up the run failed ({type(failure).__name__}: {failure}): see keeper.log.")


def main(private: Path, write_report: WriteReport) -> None:
    sys.path += os.environ.pop("FEATURECRAWL_PATH", "").split(os.pathsep)
    if order := receive(mailbox(private) / messages.ORDER, Order):
        StageOwner(private, order).keep(write_report)
