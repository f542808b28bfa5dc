"""The findings on a generated application that writes: of the phase with stand-ins, or of the whole product."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config import load_config
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.suite import open_suite_database
from FeatureCrawl.forms.phase import WritePhase
from FeatureCrawl.listed import routes_in
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import ANONYMOUS, Access, Finding, PageId
from FeatureCrawl.model.forms import FormPage
from FeatureCrawl.model.observation import Site
from FeatureCrawl.store.record import Record
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.writes.known import known_of
from FeatureCrawl.writes.ledger import Ledger
from support.crawling import crawl, run, write_config
from support.generated.without_browser import BASE, Browser, Line, results_of
from support.site import Reply
from support.writing.application import DESCRIPTION, Application
from support.writing.data import USERS
from support.writing.dress import CHECKS
from support.writing.stand_ins import Hands, Logins, Worker

_PROGRAM = ["{python}", str(Path(__file__).with_name("application.py"))]
_DATABASE = "board_test.sqlite"


class Outcome(NamedTuple):
    """`said` has a line for each finding, and `left` one for each probe that was listed and not decided."""

    said: list
    left: list
    is_as_before: bool
    findings: list

    def names(self, check):
        return any(re.search(CHECKS[check], line) for line in self.said)


def without_a_browser(dress, dropped, folder):
    config, worker = load_config(_config(dress, dropped, folder)), Worker()
    application = Application(dress, dropped, folder / _DATABASE, worker.waiting.append)
    application.data.seed(dress.empty)
    application.data.sql("CREATE TABLE featurecrawl_marker AS SELECT ? AS database, 't' AS token", _DATABASE)
    logins, before = Logins(application), _dump(folder)
    known, hands = _known(logins), Hands(application, logins)
    with open_suite_database(config) as database, Record(folder / "record.sqlite") as record, closing(application.data):
        hands.ledger = ledger = Ledger(Snapshot.take(database), worker)
        gate = Gate(Site(BASE), config.walk, config.login, lambda request: None)
        subjects, usernames = [*USERS[1:], ANONYMOUS], {name: name for name in USERS}
        recorder = Recorder(record, folder, private=False)
        parts = hands, logins, ledger, known, gate, config, recorder, subjects, usernames
        phase = WritePhase(*parts, lambda username, request: None, lambda: None)
        _do(phase.plan_forms(_pages(known), USERS))
        _do(phase.plan_probes(lambda persona, section: True))
        findings, decided = (
            record.all(Finding),
            {(row.persona, f"{row.check} {row.address}") for row in record.all(Access)},
        )
        left = [
            countable
            for countable in record.all(Countable)
            if countable.kind == "probes" and (countable.persona, countable.name) not in decided
        ]
    said = [f"{finding.persona} {finding.check} {finding.detail}" for finding in findings]
    return Outcome(
        said, [f"{countable.name}: {countable.reason}" for countable in left], _dump(folder) == before, findings
    )


def of_a_whole_run(dress, dropped, folder):
    config = _config(dress, dropped, folder)
    assert run("featurecrawl", "db", "setup", cwd=folder).code == 0
    before, crawled = _dump(folder), crawl(config, "--no-journeys")
    findings = crawled.report["findings"]
    assert crawled.code == bool(findings), crawled.said
    said = [f"{finding['persona']} {finding['check']} {finding['detail']}" for finding in findings]
    return Outcome(said, [left["reason"] for left in crawled.report["skipped"]], _dump(folder) == before, findings)


def _config(dress, dropped, folder):
    program = [*_PROGRAM, str(dress.seed)]
    path = write_config(
        folder,
        SimpleNamespace(url=BASE, users=USERS),
        app={"health": "/health"},
        server={"command": [*program, "serve", "{port}", "{database_url}", *dropped]},
        database={
            "url": "sqlite:///board.sqlite",
            "setup": [*program, "seed", "{database_url}"],
            "fingerprint": "token",
        }
        | ({"job_seconds": 1} if dress.queued else {}),
        walk={"reach": "writes", "routes": ["openapi.json"]},
    )
    (folder / "openapi.json").write_text(json.dumps(DESCRIPTION), encoding="utf-8")
    return path


def _known(logins):
    def answer(user, request):
        (got,) = logins.of(user or ANONYMOUS).read([request])
        return Reply(got.text, got.status, got.headers)

    read = results_of(Browser(Line(answer)), USERS)
    listed = routes_in(json.dumps(DESCRIPTION).encode(), "openapi.json")
    return known_of(read.exploration, read.judges, {}, lambda *place: True, listed)


def _pages(known):
    """As the walk opens them: each route once for each way that it is built."""
    for reads in known.by_route.values():
        pairs = ((persona, read) for persona in known.personas for read in reads if persona in read.offered_to)
        first = {
            read.builds[persona]: (persona, read) for persona, read in reversed(list(pairs)) if persona != ANONYMOUS
        }
        yield from (FormPage(PageId(persona, read.section, "area"), read.place) for persona, read in first.values())


def _do(work):
    for step in (step for steps in work.values() for step in steps):
        step()


def _dump(folder):
    with closing(sqlite3.connect(folder / _DATABASE)) as database:
        return [line for line in database.iterdump() if "sqlite_sequence" not in line]
