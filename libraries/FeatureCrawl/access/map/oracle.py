"""Trying the whole map as one subject. What one round proves to be foreign, the next rounds build on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from FeatureCrawl.access.gather import Gatherer
from FeatureCrawl.access.lists import Lists
from FeatureCrawl.access.map.catalogue import Catalogue, name_of
from FeatureCrawl.access.map.chart import Chart, Offer
from FeatureCrawl.access.map.charts import Charts
from FeatureCrawl.access.map.excuses import Excuses
from FeatureCrawl.access.map.findings import Tried, record
from FeatureCrawl.access.map.judge import Judged, MapJudge
from FeatureCrawl.access.map.plan import Claim, MapPlan, Probe, Record
from FeatureCrawl.access.map.reading import content, links_in
from FeatureCrawl.access.map.trial import Trials
from FeatureCrawl.access.plan import Target
from FeatureCrawl.checks.canary import leaked_by
from FeatureCrawl.discovery.routes import Routes
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.urls import identity, path_of


@dataclass(frozen=True)
class MapItem:
    """`banked` holds the routes that were refused to the subject, and offered only to others, at the last banking."""

    subject: str
    banked: Collection[str] = ()


@dataclass(frozen=True)
class MapParts:
    """`public` is that setting."""

    charts: Charts
    trials: Trials
    catalogue: Catalogue
    gather: Gatherer
    lists: Lists
    public: Sequence[str]


class MapOracle:
    def __init__(self, item: MapItem, parts: MapParts) -> None:
        self._subject, self._banked, self._parts, self._trials = item.subject, item.banked, parts, parts.trials
        self._visitor = visitor = parts.gather.visitor
        accounts, charts, subject = visitor.logins.accounts, parts.charts, item.subject
        owners = [name for name, one in accounts.personas.items() if name != subject and one.logs_in]
        others = [charts.of(name, subject) for name in sorted(owners, key=lambda name: not accounts[name].unrestricted)]
        own = charts.of(subject, subject) if subject in accounts.personas else Chart(subject)
        for offer in own.answers:
            visitor.session(subject).credentials.learn([offer.answer] if offer.answer else [], visitor.rules.site)
        menu = {page for name in owners for page in parts.gather.menus.of(name).identities}
        routes = Routes(menu)
        for chart in (own, *others):
            for links in chart.lists:
                routes.learn(links)
        exempt, public = [*parts.public, *accounts[subject].allowed], charts.public()
        most = parts.lists.limits.probes_per_list
        self._plan = MapPlan(
            own, public, others, routes, menu, most, lambda url: visitor.rules.site.matches(exempt, url)
        )
        usernames = {one.username for one in accounts.personas.values() if one.username}
        self._judge = MapJudge(own.texts | public.texts, usernames, parts.trials.signals.refusal)
        self._excuses = Excuses(subject, self._plan, charts, parts.lists, parts.gather.own)
        self._foreign: list[Record] = []
        self._tried: list[Tried] = []

    def run(self) -> None:
        plan = self._plan
        refused = self._prove_foreign(self._try(plan.rows()))
        again = plan.again(
            (one.probe for one in self._tried if one.status and one.judged.outcome == "left"), self._foreign
        )
        self._tried = [one for one in self._tried if one.probe.offer.key not in {probe.offer.key for probe in again}]
        self._try([*again, *plan.mixed(refused), *self._around_foreign_records()])
        self._try(plan.routes_of_others(self._foreign, self._banked))
        self._try_listed()
        self._try(plan.collections(self._foreign))
        self._try_own_rows()
        for offer in plan.own.answers:
            if offer.answer and (
                held := self._judge.held_by(offer.answer, (one for one in self._foreign if one.own_kind))
            ):
                self._tried.append(
                    Tried(Probe(offer, plan.route(offer), Claim.ANY), held, "project_filter", offer.answer.status)
                )
        logs_in = self._visitor.logins.accounts[self._subject].logs_in
        record(
            self._visitor.recorder,
            self._subject,
            f"personas.{self._subject}.allowed" if logs_in else "app.public",
            self._tried,
        )

    def _try(self, probes: Sequence[Probe]) -> list[Tried]:
        trials, tried = self._trials, list[Tried]()
        ready: list[tuple[Probe, Exchange]] = []
        behind: list[Probe] = []
        for probe, control in zip(probes, trials.controls([one.control or one.offer for one in probes]), strict=True):
            if isinstance(control, str):
                tried += (
                    [Tried(probe, Judged("left", control), self._check(probe))]
                    if probe.claim is not Claim.ANY and not probe.derived
                    else []
                )
            elif not trials.is_shell(probe.offer, control):
                ready.append((probe, control))
            elif probe.claim in (Claim.ROW, Claim.ROUTE, Claim.FOREIGN) and not probe.control:
                page = self._parts.charts.of_page(
                    probe.offer.owner, probe.offer.request.url, probe.offer.section, False
                )
                behind += self._plan.behind(probe, page)
                if not any(one.drawn for one in page.answers) and not self._is_apart(probe):
                    tried.append(self._in_the_browser(probe))
        answers, alive = trials.attempts(self._subject, ready)
        siblings = self._siblings(
            [probe for (probe, _), got in zip(ready, answers, strict=True) if got and got.status < 300]
        )
        for (probe, control), got in zip(ready, answers, strict=True):
            judged = self._judge.judge(probe, control, got, self._foreign, siblings.get(probe.route, ()))
            if judged.outcome == "served" and not self._is_apart(probe):
                judged = self._excuses.weigh(probe, judged)
            elif judged.outcome == "refused" and not alive:
                judged = Judged("undecided", "one of the probes ends the session: find it, and add it to walk.skip")
            elif judged.outcome == "refused" and got and (lacks := trials.lacks_a_token(self._subject, probe, got)):
                judged = Judged("left", f"it needs a token in {lacks}, and none of '{self._subject}' was found")
            walked = (
                self._visitor.pages.get(self._subject, identity(probe.offer.request.url))
                if probe.offer.owner == self._subject
                else None
            )
            leaks = self._visitor.canaries.in_answers(self._subject, [got]) if got and not walked else []
            check = "project_filter" if judged.holds else self._check(probe)
            # The section's own test replays the calls of its page too. One fault has one id.
            replayed = probe.offer.answer and probe.offer.on_menu and check == "api_read"
            tried.append(
                Tried(probe, judged, check, got.status if got else 0, leaks, probe.offer.section if replayed else "")
            )
        self._tried += [one for one in tried if not self._is_apart(one.probe)]
        return tried + (self._try(behind) if behind else [])

    def _is_apart(self, probe: Probe) -> bool:
        """The records of the menu's lists are their section's to judge. Here they only show what is foreign."""
        row = probe.record.offer if probe.record and probe.claim is Claim.ROW else None
        if not row or not row.on_menu:
            return False
        return bool(row.answer) or identity(row.request.url) in self._parts.lists.read(row.owner, row.page, 1).records

    def _check(self, probe: Probe) -> str:
        if probe.banked:
            return "access_gained"
        if probe.route in self._plan.own_routes:
            return "other_project_record"
        return "api_read" if probe.offer.answer or not probe.offer.page else "no_grant"

    def _siblings(self, probes: Iterable[Probe]) -> dict[str, Collection[str]]:
        """What the subject gets at these routes with a record of their own."""
        routes = {one.route for one in probes if one.claim is not Claim.ANY and not one.banked}
        own = {route: offers[0] for route in routes if (offers := self._plan.own_routes.get(route))}
        answers = self._trials.controls(list(own.values()))
        return {
            route: content(one).visible for route, one in zip(own, answers, strict=True) if not isinstance(one, str)
        }

    def _in_the_browser(self, probe: Probe) -> Tried:
        """A shell that draws nothing from a call has its data in a script, or from a socket."""
        gather, url, check = self._parts.gather, probe.offer.request.url, self._check(probe)
        if isinstance(control := gather.control(Target(url, check, "record", (probe.offer.owner,), "inferred")), str):
            return Tried(probe, Judged("left", control), check)
        result = gather.probe_page(self._subject, url, control)
        judged = Judged("open" if result.empty else result.outcome, result.detail, result.passage)
        if judged.outcome == "served" and result.passage not in control.page.seen.view.texts.values:
            judged = Judged("open", "it holds wording and no data")
        judged = self._excuses.weigh(probe, judged) if judged.outcome == "served" else judged
        leaks = [one for one in result.faults if one.check == "leak"]
        return Tried(probe, judged, check, result.proof.status if result.proof else 0, leaks)

    def _prove_foreign(self, tried: Sequence[Tried]) -> list[Probe]:
        """A record is foreign once its own address is refused. A name that the subject's list shows is no secret."""
        served = {one.probe.record for one in tried if one.judged.outcome == "served"}
        refused = {one.probe.record: one.probe for one in tried if one.judged.outcome == "refused"}
        for found, probe in refused.items():
            if found and not (found in served and probe.offer is found.offer):
                (control,) = self._trials.controls([probe.offer])
                lists = (
                    one.answer
                    for one in self._plan.own.answers
                    if one.page == (found.listed_by or found.offer).page and not one.pressed
                )
                shown = any(
                    answer and not answer.is_api and leaked_by(answer, [found.name]) for answer in lists if found.name
                )
                texts = frozenset() if isinstance(control, str) else content(control).values
                self._foreign.append(replace(found, name="" if shown else found.name, texts=texts))
        return list(refused.values())

    def _around_foreign_records(self) -> list[Probe]:
        """Of each kind that the subject has too, the owner presses all on one record's page."""
        probes, pressed, charts = [], set(), self._parts.charts
        for found in self._foreign:
            offer, page = found.offer, Chart(found.offer.owner)
            if not offer.answer and offer.page:
                if found.own_kind and charts.surveys.presses and (route := self._plan.route(offer)) not in pressed:
                    pressed.add(route)
                    page = charts.of_page(offer.owner, offer.request.url, offer.section, press=True)
                (control,) = self._trials.controls([offer])
                links = () if isinstance(control, str) else links_in(control)
                here = Offer(offer.request, offer.owner, offer.request.url, offer.section)
                named = (one for one in links if one.shown or found.is_named_by(Request("GET", one.url)))
                page.add_links(named, self._visitor.rules, here)
            probes += self._plan.around(found, page)
        return probes

    def _try_own_rows(self) -> None:
        """A list must not hold a record that its reader is refused, where they are served others of it."""
        probes = self._plan.own_rows()
        mine = self._trials.controls([replace(one.offer, owner=self._subject) for one in probes])
        served = {one.route for one, answer in zip(probes, mine, strict=True) if not isinstance(answer, str)}
        doubtful = [
            one for one, answer in zip(probes, mine, strict=True) if isinstance(answer, str) and one.route in served
        ]
        before = len(self._tried)
        tried, self._tried = self._try(doubtful), self._tried[:before]
        for one in tried:
            if (found := one.probe.record) and one.judged.outcome == "refused" and one.status >= 300:
                listing = found.listed_by or replace(found.offer, request=Request("GET", found.offer.page))
                detail = (
                    f"holds '{found.name or found.value}', which is refused at {path_of(one.probe.offer.request.url)}"
                )
                probe = Probe(listing, self._plan.route(listing), Claim.ANY)
                self._tried.append(Tried(probe, Judged("served", detail, found.name, found), "project_filter", 200))

    def _try_listed(self) -> None:
        catalogue, plan, recorder, site = (
            self._parts.catalogue,
            self._plan,
            self._visitor.recorder,
            self._visitor.rules.site,
        )
        if not plan.others or not (templates := catalogue.templates(plan.others[0].persona)):
            return
        widest = self._visitor.logins.accounts[plan.others[0].persona].unrestricted
        filled = [one for chart in plan.others[: 1 if widest else None] for one in catalogue.filled_for(chart)]
        controls = self._trials.controls([offer for offer, *_ in filled])
        served = [one for one, control in zip(filled, controls, strict=True) if not isinstance(control, str)]
        by_record = list(catalogue.filled_with(self._foreign))
        self._try(plan.listed((offer, name_of(template), found) for offer, template, found in by_record))
        # A route that ends in a value is that record's own address.
        records = [one for one in served if one[1].rstrip("/").endswith("}") and "?" not in one[1]]
        for group in (records, [one for one in served if one not in records]):
            last = {offer.key: values[-1] for offer, _, values in group if group is records}
            named = (
                (offer, name_of(template), plan.record_named_by(offer, self._foreign)) for offer, template, _ in group
            )
            for one in self._try(plan.listed(named)):
                if (offer := one.probe.offer).key in last and one.judged.outcome == "refused" and not one.probe.record:
                    self._foreign.append(Record(offer, last[offer.key], stem=path_of(offer.request.url)))
        offered = {plan.route(one) for chart in (plan.own, *plan.others) for one in chart.offers.values()}
        tried = {template for _, template, _ in (*served, *by_record)}
        why_not = {one[1]: control for one, control in zip(filled, controls, strict=True) if isinstance(control, str)}
        for template in templates:
            url, name = site.url(template), name_of(template)
            if template in tried and name not in offered:
                recorder.skipped(url, "it is listed, and no page offers it: it is probed, and not walked")
            elif template not in tried and name not in offered:
                why = why_not.get(template, "no value was seen for its parts").replace(" either", "")
                recorder.tally(Tally("routes", plan.others[0].persona, name, "left", url, f"it is listed, and {why}"))
