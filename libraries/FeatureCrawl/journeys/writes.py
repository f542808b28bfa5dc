"""Replaying a journey's writes as each persona who may not make them, judged by whether the database changes."""

from dataclasses import dataclass

from FeatureCrawl.access.plan import subjects_of
from FeatureCrawl.access.replay import call_of, refresh_credentials
from FeatureCrawl.browser.guard import Mode
from FeatureCrawl.checks.api import api_error
from FeatureCrawl.checks.danger import SESSION_ENDS, address_danger
from FeatureCrawl.checks.reads import names_a_login
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.entries import Access, Outcome, PageId
from FeatureCrawl.model.observation import Exchange, Fault
from FeatureCrawl.model.urls import identity, matches, path_of
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.sessions.credentials import NAMES_A_CSRF_TOKEN, Credentials


@dataclass(frozen=True)
class Write:
    """A request of a journey that was not a GET, and the page that the tab showed."""

    persona: str
    credentials: Credentials
    answer: Exchange
    page: str


def replay_writes(worker: Worker, journey: str, sent: list[Write], before: Snapshot) -> None:
    """Go back to before the journey, and try each write first as those who may not, then as its owner."""
    writes = [write for write in sent if _took_effect(worker, write)]
    forbidden = [[name for name in subjects_of(worker) if _forbidden(worker, name, write)] for write in writes]
    if not any(forbidden):
        return
    before.restore()
    assert worker.stage.database and worker.config.database
    for write, subjects in zip(writes, forbidden, strict=True):
        state = Snapshot.take(worker.stage.database, worker.config.database.expected_changes)
        results = {}
        for subject in subjects:
            results[subject] = _attempt(worker, subject, write, state)
            state.restore()
        if _attempt(worker, write.persona, write, state)[0] != "served":
            worker.recorder.skipped(
                write.answer.request.url,
                f"api_write cannot be probed: replaying it for '{write.persona}' in {journey} changes nothing",
            )
            results = {subject: result for subject, result in results.items() if result[0] == "served"}
        for subject, (outcome, detail) in results.items():
            _note(worker, PageId(subject, "journey", journey), write, outcome, detail)


def _took_effect(worker: Worker, write: Write) -> bool:
    request, guard = write.answer.request, worker.guard
    if not worker.site.owns(request.url) or guard.is_read(request) or guard.is_upkeep(request):
        return False
    session_work = names_a_login(request) or address_danger(request.url) == SESSION_ENDS
    return not session_work and not api_error(write.answer, worker.config.signals.api_error)


def _forbidden(worker: Worker, subject: str, write: Write) -> bool:
    persona, request = worker.persona(subject), write.answer.request
    page = request.headers.get("referer", write.page) if "#" not in write.page else write.page
    if subject == write.persona:
        return False
    if not persona.username:
        return not matches(worker.config.app.public, page, worker.site.base)
    if (said := worker.adapter.may_write(persona.username, request)) is not None:
        return not said
    foreign = {identity(worker.url(record.url)) for record in worker.grants.records(subject) if not record.own}
    if identity(page) in foreign | {identity(worker.url(url)) for url in persona.refused}:
        return True
    for name, level in worker.grants.levels(subject).items():
        section = worker.grants.sections.get(name)
        path = path_of(worker.url(section.url if section else name))
        if path != "/" and f"{path_of(page)}/".startswith(f"{path}/"):
            return level < 2
    worker.recorder.skipped(
        request.url, f"api_write cannot be probed: nothing says whether '{subject}' may make this write"
    )
    return False


def _attempt(worker: Worker, persona: str, write: Write, state: Snapshot) -> tuple[Outcome, str]:
    """Opening the home page shows that the session lives, and gives the persona's own CSRF token."""
    session, request = worker.session(persona), write.answer.request
    if session.persona.logs_in:
        refresh_credentials(session, session.home_url)
        if (
            NAMES_A_CSRF_TOKEN.search(f"{' '.join(request.headers)} {request.body}")
            and not session.credentials.csrf_token()
        ):
            refresh_credentials(session, write.page)
            if not session.credentials.csrf_token():
                return "undecided", "no CSRF token of this persona was found to send"
    session.rest()
    worker.guard.modes[session.tab.scope] = Mode.WRITE
    try:
        answer = session.tab.fetch(session.credentials.as_mine(request, write.credentials))
    finally:
        worker.guard.modes[session.tab.scope] = Mode.LOOK
    if changed := state.changed():
        return "served", f"changed {', '.join(changed)}"
    if not answer or answer.status >= 500:
        return "crash" if answer else "undecided", f"answered {answer.status}" if answer else "matches walk.skip"
    return "refused", "changed nothing"


def _note(worker: Worker, place: PageId, write: Write, outcome: Outcome, detail: str) -> None:
    recorder, request = worker.recorder, write.answer.request
    detail = f"{call_of(request)}, replayed from '{write.persona}', {detail}"
    where = recorder.url(f"{call_of(request)} in {place.mode}")
    access = Access(
        place.persona, "journey", "api_write", "api", recorder.url(request.url), where, outcome, recorder.text(detail)
    )
    worker.record.add(access, replace=outcome != "refused")
    recorder.checked(place, ["api_write"])
    if outcome != "refused":
        recorder.faults(place, [Fault("api_write" if outcome == "served" else outcome, detail)], request.url)
