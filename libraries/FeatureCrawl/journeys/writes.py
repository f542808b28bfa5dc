"""Replaying a journey's writes as each persona who may not make them, judged by whether the database changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from FeatureCrawl.adapters.base import Adapter
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.canary import found_in
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.checks.reads import call_of
from FeatureCrawl.checks.upkeep import ends_in_a_login, is_login_step
from FeatureCrawl.discovery.grants import Grants
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.entries import Outcome, PageId
from FeatureCrawl.model.observation import Exchange, Fault
from FeatureCrawl.model.proof import Proof
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.sessions.credentials import NAMES_A_CSRF_TOKEN, Credentials


@dataclass(frozen=True)
class Write:
    """A request of a journey that was not a GET, and the page that the tab showed."""

    persona: str
    credentials: Credentials
    answer: Exchange
    page: str


def replayable(sent: list[Write], visitor: Visitor, error_expression: str | None) -> list[Write]:
    """The writes that took effect. Each that cannot be replayed is listed with its reason."""
    rules, kept = visitor.rules, []
    for write in sent:
        request = write.answer.request
        if rules.is_read(request) or rules.is_upkeep(request) or api_error(write.answer, error_expression):
            continue
        passwords = visitor.logins.driver().guard.credentials
        logs_in = ends_in_a_login(request) and found_in(request.body.encode(errors="replace"), passwords)
        if not rules.site.owns(request.url):
            visitor.recorder.skipped(request.url, "api_write cannot be probed: its origin is not in app.origins")
        elif logs_in or rules.logs_out(request) or is_login_step(request, rules.site.base):
            visitor.recorder.skipped(request.url, "api_write is not probed: it is a part of a login or a logout")
        else:
            kept.append(write)
    return kept


@dataclass(frozen=True)
class WriteReplay:
    """`snapshot` takes one of the suite database."""

    visitor: Visitor
    grants: Grants
    adapter: Adapter
    snapshot: Callable[[], Snapshot]
    public: Sequence[str]
    api_error: str | None

    def run(self, journey: str, sent: list[Write], before: Snapshot) -> None:
        """Go back to before the journey, and try each write first as those who may not, then as its owner."""
        writes, recorder = replayable(sent, self.visitor, self.api_error), self.visitor.recorder
        restricted = self.visitor.logins.accounts.restricted
        forbidden = [[name for name in restricted if self._forbidden(name, write)] for write in writes]
        if not any(forbidden):
            return
        before.restore()
        for write, subjects in zip(writes, forbidden, strict=True):
            state, results, request = self.snapshot(), {}, write.answer.request
            for subject in subjects:
                results[subject] = self._attempt(subject, write, state)
                state.restore()
            if self._attempt(write.persona, write, state)[0] != "served":
                why = f"api_write cannot be probed: replaying it for '{write.persona}' in {journey} changes nothing"
                recorder.skipped(request.url, why)
                results = {subject: result for subject, result in results.items() if result[0] == "served"}
            for subject, (outcome, detail) in results.items():
                page, call = PageId(subject, "journey", journey), call_of(request)
                detail = f"{call}, replayed from '{write.persona}', {detail}"
                proof = Proof(request.method, request.url, owner=write.persona)
                recorder.access(page, "api_write", "api", request.url, f"{call} in {journey}", outcome, detail, proof)
                if outcome != "refused":
                    recorder.faults(
                        page, [Fault("api_write" if outcome == "served" else outcome, detail, proof=proof)], request.url
                    )

    def _forbidden(self, subject: str, write: Write) -> bool:
        persona, request, site = self.visitor.logins.accounts[subject], write.answer.request, self.visitor.rules.site
        page = request.headers.get("referer", write.page) if "#" not in write.page else write.page
        if subject == write.persona:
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
        self.visitor.recorder.skipped(request.url, why)
        return False

    def _attempt(self, persona: str, write: Write, state: Snapshot) -> tuple[Outcome, str]:
        """Opening the home page shows that the session lives, and gives the persona's own CSRF token."""
        session, request = self.visitor.session(persona), write.answer.request
        if session.persona.logs_in:
            self.visitor.refresh_credentials(session, session.home_url)
            wants_token = NAMES_A_CSRF_TOKEN.search(f"{' '.join(request.headers)} {request.body}")
            if wants_token and not session.credentials.csrf_token():
                self.visitor.refresh_credentials(session, write.page)
                if not session.credentials.csrf_token():
                    return "undecided", "no CSRF token of this persona was found to send"
        self.visitor.logins.rest(session)
        with session.tab.guard.allowing(session.tab.scope, Mode.WRITE):
            answer = session.tab.fetch(session.credentials.as_mine(request, write.credentials))
        if changed := state.changed():
            return "served", f"changed {', '.join(changed)}"
        if not answer or answer.status >= 500:
            return "crash" if answer else "undecided", f"answered {answer.status}" if answer else "matches walk.skip"
        return "refused", "changed nothing"
