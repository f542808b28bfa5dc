"""Sending a journey's writes again as each persona who may not make them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.adapters.base import Adapter
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.canary import found_in
from FeatureCrawl.checks.gate import Gate, Mode
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.upkeep import ends_in_a_login, is_login_step
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.discovery.sender import Sender
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.writes.bodies import unpacked
from FeatureCrawl.writes.courier import Courier
from FeatureCrawl.writes.ledger import Ledger
from FeatureCrawl.writes.logins import BrowserLogins, as_sent_by_a_page, keyless_reads
from FeatureCrawl.writes.probes import Probe, Results
from FeatureCrawl.writes.replays import replay
from FeatureCrawl.writes.write import Write


@dataclass(frozen=True)
class Sent:
    """A request of a journey that was not a GET, with the page that the tab showed and what it had got before."""

    session: Session
    answer: Exchange
    page: str
    earlier: Sequence[Exchange]
    stores: Mapping[str, str]


def why_not_replayed(
    answer: Exchange, gate: Gate, passwords: Collection[str], error_expression: str | None
) -> str | None:
    """None for what is no write that took effect, and "" for one that can be sent again."""
    request = answer.request
    if gate.is_read(request) or gate.is_upkeep(request) or api_error(answer, error_expression):
        return None
    if not gate.site.owns(request.url):
        return "api_write cannot be probed: its origin is not in app.origins"
    logs_in = ends_in_a_login(request) and found_in(request.body.encode(errors="replace"), passwords)
    if logs_in or gate.logs_out(request) or is_login_step(request, gate.site.base):
        return "api_write is not probed: it is a part of a login or a logout"
    return ""


@dataclass(frozen=True)
class WriteReplay:
    """`ledger` gives one that starts from the suite database as it is now."""

    sender: Sender
    grants: Grants
    adapter: Adapter
    ledger: Callable[[], Ledger]
    public: Sequence[str]

    def run(self, journey: str, sent: Sequence[Sent], ledger: Ledger) -> None:
        """Go back to before the journey, and try each write first as those who may not, then as its owner."""
        visitor, routes = self.sender.visitor, Routes()
        restricted = visitor.logins.accounts.restricted
        forbidden = [[name for name in restricted if self._is_forbidden(name, write)] for write in sent]
        if not any(forbidden):
            return
        ledger.restore()
        logins, results = BrowserLogins(self.sender, Mode.WRITE), Results(visitor.recorder, routes)
        courier = Courier(logins, ledger, routes, self.sender.signals)
        with ledger.undone():
            for persona in {write.session.name for write in sent}.union(*forbidden):
                logins.of(persona)
                logins.revive(persona)
            ledger.keep()
            for write, subjects in zip(map(self._as_a_write, sent), forbidden, strict=True):
                control = courier.make(write.target)
                if not control.changes:
                    why = f"api_write cannot be probed: replaying it for '{write.persona}' in {journey} changes nothing"
                    visitor.recorder.skipped(write.request.url, why) if subjects else None
                    continue
                courier.learn(made := replace(write, changes=tuple(control.changes)), like=write)
                name, how = f"{write.name} in {journey}", f"replayed from '{write.persona}'"
                probes = [
                    Probe(
                        subject,
                        "api_write",
                        made.target,
                        name,
                        how,
                        partial(replay, courier, subject, made.target, control),
                        PageId(subject, "journey", journey),
                    )
                    for subject in subjects
                ]
                results.run(probes, logins)
                courier.make(made.target, keep=True)

    def _as_a_write(self, sent: Sent) -> Write:
        request, files = unpacked(as_sent_by_a_page(sent.answer.request, sent.session))
        earlier = tuple(keyless_reads(self.sender, sent.session, sent.earlier))
        name = call_of(sent.answer.request)
        return Write(
            sent.session.name,
            "journey",
            Place(sent.page),
            request,
            name,
            files=files,
            earlier=earlier,
            stores=sent.stores,
        )

    def _is_forbidden(self, subject: str, sent: Sent) -> bool:
        visitor, request = self.sender.visitor, sent.answer.request
        persona, site = visitor.logins.accounts[subject], visitor.rules.site
        page = request.headers.get("referer", sent.page) if "#" not in sent.page else sent.page
        if subject == sent.session.name:
            return False
        if not persona.username:
            return not site.matches(self.public, page)
        if (said := self.adapter.may_write(persona.username, request)) is not None:
            return not said
        foreign = [record.url for record in self.grants.records(subject) if not record.own]
        if identity(page) in {identity(site.url(url)) for url in (*foreign, *persona.refused)}:
            return True
        for name, level in self.grants.levels(subject).items():
            section = self.grants.sections.get(name)
            path = path_of(site.url(section.url if section else name))
            if path != "/" and f"{path_of(page)}/".startswith(f"{path}/"):
                return level < 2
        why = f"api_write cannot be probed: nothing says whether '{subject}' may make this write"
        visitor.recorder.skipped(request.url, why)
        return False
