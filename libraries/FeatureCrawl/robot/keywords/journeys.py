"""Keywords that frame a journey: who runs it, its tabs, and what it expects."""

import json as json_module
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from robot.api import SkipExecution, logger

from FeatureCrawl.checks.reads import SAFE_METHODS
from FeatureCrawl.journeys.frame import Journey, journey_name
from FeatureCrawl.model import entries as model
from FeatureCrawl.model.observation import Request
from FeatureCrawl.robot.keywords.base import Keywords, crawl_keyword
from FeatureCrawl.sessions.accounts import Accounts
from FeatureCrawl.sessions.tokens import carrying


class JourneyKeywords(Keywords):
    _journey: Journey | None = None

    @property
    def _frame(self) -> Journey:
        if not self._journey:
            raise RuntimeError("No journey has started: make Start Journey the test's first step.")
        return self._journey

    @crawl_keyword("journey")
    def start_journey(
        self,
        *personas: str,
        writes: bool = False,
        alone: bool = False,
        form_login: bool = False,
        logged_in: bool = True,
        needs: str = "",
    ) -> None:
        """Makes this test a journey, and opens the home page in a fresh context and session.

        The test runs once for each of ``personas``. With none, it runs as ``journeys.persona``.
        A failure becomes the finding ``<persona>:journey:<name>:outcome``. No teardown is needed.

        | = Argument =   | = Meaning = |
        | ``writes``     | It runs alone, and the database is put back. A run that only looks skips it. |
        | ``alone``      | It runs while no other worker uses the application, although it writes nothing. |
        | ``form_login`` | Log in through the form, even if the adapter can mint a session. |
        | ``logged_in``  | With ``False``, start logged out, on an empty page. |
        | ``needs``      | A config key, such as ``login.logout``. Without it the journey is skipped. |

        Example:
        | `Start Journey` | editor | writes=True |
        """
        listener = self._listener
        name = self._select_journey(personas := listener.repeat_for(personas))
        parts = self._parts
        persona = personas[0] if personas else parts.config.journeys.persona or _default_persona(parts.accounts)
        self._select_journey((persona,) if persona else ())
        table, _, key = needs.partition(".")
        if not persona:
            self._skip(name, "no persona logs in with a password: set password_env for one")
        elif needs and not getattr(getattr(parts.config, table), key):
            self._skip(name, f"set {needs} in the config")
        elif writes and not parts.may_write:
            self._skip(name, "it writes, and this run only looks: set [database], or app.disposable")
        parts.accounts[persona]
        self._take_turn(alone=writes or alone)
        for session in parts.visitor.sessions.values():
            parts.logins.rest(session)
        replay = parts.write_replay() if writes else None
        self._journey = journey = Journey(name, persona, writes, parts.visitor, parts.checks, replay)
        listener.result.tags.add(f"persona:{persona}")
        self._server_alive = parts.stage.server_alive
        listener.endings.append(self._end_journey)
        journey.bring_in(persona, form_login, logged_in)

    @crawl_keyword("journey")
    def journey_is_pending(self, reason: str) -> None:
        """Reports a journey that is written down but not built. Tag its test ``pending``.

        Example:
        | `Journey Is Pending` | The importer has no fixture file yet. |
        """
        name = self._select_journey(())
        self._listener.crawl.record.add(model.Journey(name, "", "pending", reason))
        raise SkipExecution(f"Pending: {reason}")

    @crawl_keyword("journey")
    def visit(self, address: str) -> None:
        """Goes to an address of the application, and waits until the page has settled.

        Example:
        | `Visit` | /orders/17 |
        """
        self._frame.visit(self._parts.site.url(address))

    @crawl_keyword("journey")
    def wait_until_settled(self) -> None:
        """Waits until the page's requests, short timers and drawing have ended.

        Example:
        | Click                | id=save |
        | `Wait Until Settled` |
        """
        if failure := self._frame.seat.tab.settle().failure:
            raise AssertionError(f"The page did not settle: {failure}")

    @crawl_keyword("journey")
    def reload_and_settle(self) -> None:
        """Loads the current address afresh, and waits until the page has settled.

        Example:
        | `Reload And Settle` |
        """
        self._frame.visit(self._frame.seat.tab.settle().url)

    @crawl_keyword("journey")
    def open_second_tab(self, address: str = "") -> int:
        """Opens an address, by default the home page, in another tab of the current session. Returns that tab.

        Example:
        | ${second}= | `Open Second Tab` | /orders/17 |
        """
        number = self._frame.second_tab()
        self.visit(address or self._parts.config.app.home)
        return number

    @crawl_keyword("journey")
    def bring_in_persona(self, persona: str, *, form_login: bool = False) -> int:
        """Logs a persona in, in a fresh context, and makes its tab the current one. Returns that tab.

        Example:
        | ${admin}= | `Bring In Persona` | admin |
        """
        return self._frame.bring_in(persona, form_login)

    @crawl_keyword("journey")
    def current_tab(self) -> int:
        """Returns the current tab, for `Switch To Tab`.

        Example:
        | ${first}= | `Current Tab` |
        """
        return self._frame.current

    @crawl_keyword("journey")
    def switch_to_tab(self, tab: int) -> None:
        """Makes a tab, and its persona, the current one.

        Example:
        | `Switch To Tab` | ${first} |
        """
        self._frame.switch(tab)

    @crawl_keyword("journey")
    def expect_fault(self, *checks: str) -> None:
        """Says that the journey provokes these health checks on purpose from here on. Each may be a glob.

        Example:
        | `Expect Fault` | api:forbidden | error_panel |
        """
        self._frame.take_stock()
        self._frame.expected += checks

    @crawl_keyword("journey")
    def expect_dialog(self, *, accept: bool = False) -> None:
        """Says how to answer the dialogs that come from here on: alerts, confirmations and leave-page warnings.

        Example:
        | `Expect Dialog` | accept=True |
        """
        self._frame.take_stock()
        self._frame.dialogs.clear()
        self._frame.seat.tab.answer_dialogs(accept)

    @crawl_keyword("journey", "assertion")
    def dialog_should_have_appeared(self, kind: str = "") -> None:
        """Fails unless a dialog came since `Expect Dialog`. ``kind`` is alert, confirm, prompt or beforeunload.

        Example:
        | `Dialog Should Have Appeared` | kind=confirm |
        """
        if not any(kind in ("", seen) for seen in self._dialogs()):
            raise AssertionError(f"No {kind} dialog appeared.".replace("  ", " "))
        logger.info("The dialog appeared.")

    @crawl_keyword("journey", "assertion")
    def no_dialog_should_have_appeared(self) -> None:
        """Fails if a dialog came since `Expect Dialog`, or since the last look at the dialogs.

        Example:
        | `No Dialog Should Have Appeared` |
        """
        if kinds := self._dialogs():
            raise AssertionError(f"A {kinds[0]} dialog appeared.")
        logger.info("No dialog appeared.")

    @crawl_keyword("journey")
    def call_api(
        self,
        method: str,
        address: str,
        *,
        json: Any = None,
        form: dict[str, str] | None = None,
        headers: dict[str, str] | None = None,
    ) -> dict[str, Any]:
        """Sends a request as the current persona, with its cookies and its tokens. It follows no redirect.

        Returns ``status``, ``json``, ``text`` and ``bytes``. The answer is searched for canaries.
        ``headers`` are sent on top of the persona's own, and one with an empty value is left out.

        Example:
        | ${answer}=      | `Call API`        | POST   | /api/save | json=${change} |
        | Should Be Equal | ${answer}[status] | ${403} |
        """
        journey = self._frame
        journey.take_stock()
        session = journey.session
        session.credentials.collect(session.tab)
        url = self._parts.site.url(address)
        if not self._parts.site.owns(url):
            raise ValueError(f"'{address}' is not the application's: add its origin to app.origins.")
        body = urlencode(form) if form else "" if json is None else json_module.dumps(json)
        sent = {"referer": session.tab.seen.url}
        if body:
            sent["content-type"] = "application/x-www-form-urlencoded" if form else "application/json"
        request = Request(method.upper(), url, body, sent)
        if request.method in SAFE_METHODS:
            request = session.credentials.on_a_call(request)
        else:
            request = session.credentials.on_a_write(request, session.tab.storage.cookies())
        request = carrying(request, {name.lower(): value for name, value in (headers or {}).items()})
        if not (answer := session.tab.fetch(request)):
            raise AssertionError(f"The write guard stopped {method} {address}: start the journey with writes=True.")
        journey.note_answers(session, [answer], session.tab.seen.url)
        journey.record(session, self._parts.canaries.in_answers(session.name, [answer]), url)
        return {"status": answer.status, "json": answer.json, "text": answer.text, "bytes": answer.body}

    @crawl_keyword("journey")
    def download_by_clicking(self, selector: str) -> dict[str, Any]:
        """Clicks something that starts a download. Returns the file's ``name``, ``text`` and ``bytes``.

        Example:
        | ${file}=       | `Download By Clicking` | id=export |
        | Should Contain | ${file}[text]          | Order 17  |
        """
        journey = self._frame
        name, file = journey.seat.tab.download(selector)
        if not file.request.url.startswith("http"):
            # A file that a script put together was in no answer.
            session = journey.seat.session
            made = self._parts.canaries.in_answers(session.name, [replace(file, request=Request("GET", f"/{name}"))])
            journey.record(session, made, journey.seat.tab.seen.url)
        return {"name": name, "text": file.text, "bytes": file.body}

    @crawl_keyword("journey")
    def cut_the_network(self) -> None:
        """Makes each request of the current session fail, as when the server is down. Others are not disturbed.

        Example:
        | `Expect Fault`    | request_failed | error_panel |
        | `Cut The Network` |
        """
        self._frame.seat.tab.set_offline(True)

    @crawl_keyword("journey")
    def restore_the_network(self) -> None:
        """Undoes `Cut The Network`.

        Example:
        | `Restore The Network` |
        """
        self._frame.seat.tab.set_offline(False)

    def _dialogs(self) -> list[str]:
        journey = self._frame
        journey.seat.tab.settle()
        journey.take_stock()
        kinds = [dialog.kind for dialog in journey.dialogs]
        journey.dialogs.clear()
        return kinds

    def _select_journey(self, personas: tuple[str, ...]) -> str:
        """The journey's name. It is skipped if this run, or this shard, does not ask for it."""
        crawl, test = self._listener.crawl, self._listener.test
        name = journey_name(test.name.partition(" (as ")[0], test.tags)
        if not crawl.config or crawl.stopped:
            return name
        self._listener.begin_journey(name, personas[0] if personas else "")
        if reason := crawl.selection.why_not_journey(name, personas[0] if personas else ""):
            raise SkipExecution(f"Not run: {reason}.")
        return name

    def _skip(self, name: str, reason: str) -> None:
        self._listener.crawl.record.add(model.Journey(name, "", "skipped", reason))
        raise SkipExecution(f"Skipped: {reason}.")

    def _end_journey(self, result: Any) -> None:
        journey, self._journey = self._frame, None
        recorder = self._listener.crawl.recorder
        first_line = result.message.strip().partition("\n")[0] or "it failed with no message"
        cut_short = result.skipped or bool(self._listener.crawl.stopped)
        journey.end(None if cut_short else first_line if result.failed else "", self._server_alive)
        status: Any = "skipped" if cut_short else "failed" if result.failed else "passed"
        recorder.record.add(
            model.Journey(journey.name, journey.persona, status, "" if result.passed else recorder.text(first_line))
        )


def _default_persona(accounts: Accounts) -> str:
    """The last one who logs in with a password."""
    for name, persona in reversed(list(accounts.personas.items())):
        if (persona.password_env or persona.username in accounts.passwords) and not persona.basic_auth:
            return name
    return ""
