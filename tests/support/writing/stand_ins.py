"""Stand-ins for the browser, the network and the wait for a worker, so that the real phase runs in a second."""

import json
import secrets
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlencode, urljoin

from FeatureCrawl.forms.hands import Look, Result
from FeatureCrawl.forms.values import Try, Values
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.forms import Form
from FeatureCrawl.model.observation import Control, Exchange, Request
from FeatureCrawl.reading.page import read_page
from FeatureCrawl.sessions.tokens import with_csrf_token
from FeatureCrawl.writes.bodies import FORM
from FeatureCrawl.writes.write import Write, call_route
from support.generated.without_browser import BASE


@dataclass
class Login:
    application: object
    name: str
    cookies: dict = field(default_factory=dict)
    entrances = (f"{BASE}/", f"{BASE}/login")

    def read(self, requests):
        return [self._send(request, keeps_cookies=True) for request in requests]

    def write(self, request):
        return self._send(request, keeps_cookies=False)

    def stores(self):
        return {f"cookie {name}": unquote(value) for name, value in self.cookies.items()}

    def as_a_call(self, request):
        return with_csrf_token(request, self.stores())

    def _send(self, request, keeps_cookies):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        address, headers = request.url.removeprefix(BASE), {**request.headers, "cookie": cookie}
        reply = self.application.answer(request.method, address, request.body, headers)
        said = {"content-type": reply.kind} | {name.lower(): value for name, value in reply.headers.items()}
        for line in said.pop("set-cookie", ()) if keeps_cookies else ():
            name, _, value = line.partition(";")[0].partition("=")
            self.cookies[name] = value
        return Exchange(request, reply.status, said, reply.body.encode(), "Document", top=True)


class Logins:
    def __init__(self, application):
        self._application, self._logins = application, {ANONYMOUS: Login(application, ANONYMOUS)}
        self.revivals = Counter()

    def of(self, persona):
        if persona not in self._logins:
            self.renew(persona)
        return self._logins[persona]

    def revive(self, persona):
        return False

    def renew(self, persona):
        self._logins[persona] = self._fresh(persona)

    def settle(self):
        pass

    def can_repeat(self, persona):
        return True

    @contextmanager
    def second(self, persona):
        yield self._fresh(persona)

    def _fresh(self, persona):
        secret = self._application.log_in(persona)
        return Login(self._application, persona, {"sid": secret}) if secret else None


@dataclass
class Worker:
    """It makes its changes when they are waited for, and not before."""

    waiting: list = field(default_factory=list)

    def wait(self, since, route, status, *, refused, until):
        while self.waiting:
            self.waiting.pop()()
        return since.changes()


@dataclass
class Hands:
    """Sends a form as a browser would, or as `client.js` does."""

    application: object
    logins: Logins
    ledger: object = None

    def look(self, login, place, *, logs_in=True):
        (answer,) = login.read([Request("GET", place.url)])
        forms = tuple(self._form(offer) for offer, _ in self.application.shown)
        return Look(forms, frozenset(), read_page(answer.text, place.url).links, (answer,), answer.text)

    def press(self, page, keys):
        return []

    def use(self, page, form):
        return self._send(page, form, Try.AWKWARD, keep=False)

    def send_least(self, page, form, *, keep):
        return self._send(page, form, Try.LEAST, keep)

    def _form(self, offer):
        is_plain = self.application.dress.body == "form"
        button = Control(label=offer.label, method="POST" if is_plain else "SUBMIT", target=offer.address * is_plain)
        return Form(f"form {offer.address} {offer.label}", tuple(offer.fields), button, row=offer.row)

    def _send(self, page, form, how, keep):
        login = self.logins.of(page.persona)
        answers = self.look(login, page.place).answers
        shown = [(offer, token) for offer, token in self.application.shown if self._form(offer).key == form.key]
        if not shown:
            return Result(why_not="it is gone")
        typed = Values(BASE, secrets.token_hex(8)).for_form(form, how, {})
        request, stores, watch = self._request(*shown[0], typed, login), login.stores(), self.ledger.watch()
        answer = login.write(request)
        changes = tuple(watch.awaited("", answer.status, False, bool))
        self.ledger.keep() if keep else self.ledger.restore()
        landed = urljoin(page.place.url, answer.headers.get("location") or (answer.json or {}).get("next", ""))
        write = Write(page.persona, page.page.section, page.place, request, call_route(request), form, typed, changes)
        return Result(replace(write, earlier=answers, stores=stores), landed=landed)

    def _request(self, offer, token, typed, login):
        values = {each.name: typed.get(each.name, each.value) for each in offer.fields} | offer.hidden
        kinds, issued = {each.name: each.kind for each in offer.fields}, self.application.issued
        if self.application.dress.body == "form":
            pairs = {name: value for name, value in values.items() if value or kinds[name] != "checkbox"}
            pairs |= {self.application.guard.name: token} if token else {}
            return Request("POST", BASE + offer.address, urlencode(pairs), {"content-type": FORM})
        body = {name: _as_json(value, kinds.get(name)) for name, value in values.items()}
        kept = login.stores() | {f"meta {name}": value for name, value in issued.metas.items()} | {"field": token}
        headers = {
            "content-type": "application/json",
            issued.header: kept[issued.source],
            "x-operation": offer.operation,
        }
        return Request(
            "POST", BASE + offer.address, json.dumps(body), {name: text for name, text in headers.items() if text}
        )


def _as_json(value, kind):
    plain = int(value) if value.isdecimal() else value
    return bool(value) if kind == "checkbox" else [plain] if kind == "multiple" else plain
