"""The real planner and judge on a generated application, with stand-ins for the browser and the network."""

import json
from dataclasses import dataclass, field
from types import SimpleNamespace

from FeatureCrawl.access.budget import Budget
from FeatureCrawl.access.cells import Cells
from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.judge import Subject
from FeatureCrawl.access.keys import Keys
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Cell, Table
from FeatureCrawl.access.views import Views
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.options import Options
from FeatureCrawl.config.schema import Limits, Login, Signals, Walk
from FeatureCrawl.config.selection import Selection
from FeatureCrawl.discovery.sights import is_drawn, note_links
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.observation import Exchange, Request, Sent, Site
from FeatureCrawl.model.parts import with_keys
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.sight import Call, Sight
from FeatureCrawl.model.urls import identity, section_names
from FeatureCrawl.plan.jobs import Found
from FeatureCrawl.plan.planner import Planner
from FeatureCrawl.plan.presses import Presses
from FeatureCrawl.plan.probes import Asked, Probes
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.plan.visits import Visits
from FeatureCrawl.reading.page import read_page
from support.generated.pages import READS, draw, fill

BASE = "http://127.0.0.1:1"


@dataclass
class Line:
    """`answer` gives a `Reply` for a user and a request."""

    answer: object
    key_sources: dict = field(default_factory=dict)
    log: list = field(default_factory=list)

    def exchange(self, persona, request):
        self.log.append((persona, request))
        reply = self.answer(None if persona == ANONYMOUS else persona, request)
        headers = {"content-type": reply.kind, **{name.lower(): value for name, value in reply.headers.items()}}
        return Exchange(request, reply.status, headers, reply.body.encode())

    def send(self, persona, requests, keys):
        return [Sent(self.exchange(persona, with_keys(request, keys))) for request in requests]

    def go_back(self, persona, ways):
        pass

    def forget(self, persona):
        pass

    def leaks_in(self, persona, answer):
        return []


class Browser:
    """Shows each page as the server wrote it."""

    def __init__(self, line):
        self.line = line

    def draw(self, persona, url):
        """The markup as it is drawn, and the calls that were made for it."""
        return self.line.exchange(persona, Request("GET", url)).text, []

    def sight(self, persona, url):
        markup, calls = self.draw(persona, url)
        written = read_page(self.line.exchange(persona, Request("GET", url.partition("#")[0])).text, url)
        sight, texts = Sight(url, "area", by_script=bool(calls)), read_page(markup, url).texts
        note_links(sight, written.links, markup, url)
        sight.calls = [Call(call.request, is_drawn(call, texts)) for call in calls if call.status < 400]
        return sight

    def unchecked(self, job):
        return Found([self.sight(job.persona, job.section.url)])

    def turned(self, job):
        urls, sights = [job.section.url], []
        for url in urls:
            sights.append(sight := self.sight(job.persona, url))
            urls += [link.url for link in sight.links if link.role == "paging"]
            sight.url = job.section.url
        return sights, True

    def compare(self, owner, subject, url):
        return tuple(Cell(Request("GET", url), read_page(self.draw(who, url)[0], url)) for who in (owner, subject))

    def script_errors(self, subject, url):
        return []


class ScriptedBrowser(Browser):
    """Does what `client.js` does."""

    def __init__(self, line, application):
        super().__init__(line)
        self._application, self._layout = application, application.layout

    def draw(self, persona, url):
        page, values = self._application.page_at(url.removeprefix(BASE))
        calls = []
        if not (me := self._call(persona, "me", {}, None, calls)):
            return self.line.exchange(persona, Request("GET", f"{BASE}/login")).text, calls
        data = {} if page == "home" else self._call(persona, page, values, me, calls)
        if data is None and self._layout["refusedGoesHome"]:
            page, data = "home", {}
        return self._application.document(draw(self._layout, me, page, values, data)), calls

    def _call(self, persona, page, values, me, calls):
        method, address, body = (fill(text, {"page": 1} | values) for text in self._layout["pages"][page]["call"])
        headers = {"content-type": "application/json"} if body else {}
        headers |= {"x-tenant": me["tenant"]} if me and self._layout["tenants"] else {}
        calls.append(answer := self.line.exchange(persona, Request(method, BASE + address, body, headers)))
        data = json.loads(answer.text)
        return (
            None if {"error", "errors"} & data.keys() else data.get("result") or data.get("data", {}).get(page) or data
        )


def results_of_generated(application):
    def answer(user, request):
        address = request.url.removeprefix(BASE)
        return application.answer(user, address, request.body, request.headers.get("x-tenant", ""))

    line = Line(answer)
    return results_of(
        ScriptedBrowser(line, application) if application.dress.by_script else Browser(line), application.policy.users
    )


def results_of(browser, users, reach="controls", **limits):
    """What the test of permissions says. The links of a user's home page are their menu, and `root` is unrestricted."""
    home = f"{BASE}/"
    sections = {user: _menu(browser, user, home) for user in users}
    walkers = sorted(users, key=lambda user: (user == "root", len(sections[user])))
    exploration = _exploration(browser.line, [ANONYMOUS, *walkers], reach, Limits(**limits))
    table, routes = exploration.table, exploration.routes
    subjects = [name for name in (*users, ANONYMOUS) if name != "root"]
    scope = Scope(Selection(Options()), walks=False, probes=True)
    scope.choose(sections, subjects, ())
    visits = Visits(table, routes, walkers, Limits().like_controls, by_shape=True)
    presses = Presses(routes, table.personas, (), presses=False)
    planner = Planner(exploration, visits, presses, scope, reach != "menu", print, print)
    for persona in table.personas:
        exploration.begin(persona, home, sections.get(persona, ()))
    exploration.fill(most_steps=1)
    planner.begin(sections)
    for user in users:
        planner.take_home(user, [browser.sight(user, home)])
    while planned := planner.next():
        planner.take(planned, browser.unchecked(planned.job) if planner.needs(planned) else None)
    asked = {name: Asked(Subject(name, home=_texts_of(browser, name, home)), "allowed") for name in subjects}
    probes = Probes(exploration, visits, browser, browser, scope, asked, lambda persona, row: False)
    exploration.try_guesses(probes.judges())
    results = list(probes.results(judges := probes.settle()))
    return SimpleNamespace(results=results, table=table, routes=routes, exploration=exploration, judges=judges)


def faults_in(outcome):
    return [(result, fault) for result in outcome.results for fault in result.faults]


def _texts_of(browser, persona, url):
    return read_page(browser.draw(persona, url)[0], url).texts.visible


def _menu(browser, user, home):
    urls = [link.url for link in read_page(browser.draw(user, home)[0], home).links]
    return [Section(url, name=name) for url, name in zip(urls, section_names(urls), strict=True)]


def _exploration(line, personas, reach, limits):
    def is_login(url):
        return url.endswith("/login")

    def forbid(url, reason):
        gate.harmful[identity(url)] = reason

    gate = Gate(Site(BASE), Walk(reads=READS), Login(), lambda request: None)
    table, routes = Table(personas, Views()), Routes()
    cells = Cells(line, Keys(), gate, Signals(), {"/"}, is_login)
    return Exploration(
        table, routes, Budget(table, routes, gate, limits, reach, is_login), cells, True, forbid, ["root"]
    )
