"""A task board in one dress: its logins, markup and answers. `seed URL` and `serve PORT URL` take a seed first."""

import json
import secrets
import sys
import threading
from dataclasses import dataclass, field, replace
from html import escape
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, parse_qsl, unquote, urlsplit

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])

from support.site import PASSWORD, Reply, Site, as_json, redirect
from support.writing.changes import Changes
from support.writing.data import Data, Rights
from support.writing.dress import dress_of
from support.writing.guards import GUARDS
from support.writing.pages import Offer, Page, Pages

SCRIPT = Path(__file__).with_name("client.js").read_text(encoding="utf-8")
_LOGIN = (
    '<label>Username <input name="username"></label><label>Password <input name="password" type="password"></label>'
)
_MOVE = {"name": {"type": "string"}, "project_id": {"type": "string"}}
_BODY = {"content": {"application/json": {"schema": {"type": "object", "required": [*_MOVE], "properties": _MOVE}}}}
DESCRIPTION = {"openapi": "3.0.0", "paths": {"/api/tasks/{id}": {"patch": {"requestBody": _BODY}}}}
QUEUE_SECONDS = 0.4


@dataclass
class Visit:
    """A browser's session. `at_login` holds its user's rights as they were then."""

    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    user: str = ""
    at_login: Rights | None = None
    cookies: dict = field(default_factory=dict)


class Application:
    """`later` is given each change that a worker makes. `shown` holds the last page's offers, each with its token."""

    def __init__(self, dress, dropped, path, later):
        self.dress, self._dropped, self._later = dress, set(dropped), later
        self.data, self.guard = Data(path, dress.ids), GUARDS[dress.csrf]()
        self.visits, self.shown, self.issued = {}, [], None

    def log_in(self, name):
        """The session's secret, or "" for an account that is switched off."""
        rights = Rights(self.data, name, ())
        visit = Visit(user=name, at_login=rights)
        self.visits |= {visit.secret: visit} if rights.is_active else {}
        return visit.secret if rights.is_active else ""

    def answer(self, method, address, body, headers):
        cookies = dict(pair.strip().partition("=")[::2] for pair in headers.get("cookie", "").split(";"))
        if not (visit := self.visits.get(cookies.get("sid"))):
            visit = Visit()
            self.visits[visit.secret] = visit
        visit.cookies, parts = cookies, urlsplit(address)
        rights = visit.user and Rights(self.data, visit.user, self._dropped, visit.at_login)
        rights = rights if rights and rights.is_active else None
        self.shown = []
        if parts.path == "/health":
            return as_json({"token": self.data.sql("SELECT token FROM featurecrawl_marker")[0][0]})
        if parts.path == "/login":
            return self._login(visit, dict(parse_qsl(body)))
        if method != "GET":
            return self._write(visit, rights, unquote(parts.path), body, headers)
        if not rights:
            return redirect("/login")
        page = Pages(self.data, rights, self._dropped).at(unquote(parts.path), dict(parse_qsl(parts.query)))
        return self._drawn(visit, page) if page else self._refusal(visit, as_data=False)

    def _login(self, visit, sent):
        if sent.get("password") == PASSWORD and (secret := self.log_in(sent["username"])):
            return redirect("/", **{"Set-Cookie": f"sid={secret}; Path=/; HttpOnly"})
        form = f'<form method="post">{_LOGIN}{self._token_field(self.guard.of_a_form(visit, "login", "/login"))}'
        return self._drawn(replace(visit, user=""), Page("Log in", f"{form}<button>Log in</button></form>"))

    def _write(self, visit, rights, path, body, headers):
        as_data = "json" in headers.get("content-type", "")
        sent = {name: _texts(value) for name, value in json.loads(body).items()} if as_data else parse_qs(body)
        kind, change = Changes(self.data, rights, self._dropped, sent).of(path, headers.get("x-operation", ""))
        token = next(iter(sent.get(self.guard.name, ())), "")
        is_forged = not path.startswith("/api/") and not self.guard.accepts(visit, kind, path, token, headers)
        # Nobody has a token for a form that they are not shown, so there it would hide whether rights are checked.
        token_first = "rights_before_token" in self._dropped or (
            self.dress.token_first and self.dress.csrf != "per_form"
        )
        if is_forged and (change or token_first):
            status, words = self.guard.rejection
            return self._error(visit, status, words or "That is not allowed.", as_data)
        if not (rights or change):
            return as_json({"error": "Log in"}, 401) if as_data else redirect("/login")
        if self.dress.logs_refusals:
            said = visit.user, path, repr(sent.get("name")), "done" if change else "denied"
            self.data.sql("INSERT INTO trail (who, what, said, outcome) VALUES (?, ?, ?, ?)", *said)
        if not change:
            return self._refusal(visit, as_data)
        if self.dress.queued and kind == "edit":
            self._later(change)
            return as_json({"queued": True}, 202) if as_data else redirect("/")
        return as_json({"next": change()}) if as_data else redirect(change())

    def _refusal(self, visit, as_data):
        if self.dress.refusal == "redirect" and not as_data:
            return redirect("/")
        status = 403 if self.dress.refusal == "redirect" else int(self.dress.refusal)
        return self._error(visit, status, "That is not allowed.", as_data)

    def _error(self, visit, status, words, as_data):
        if as_data:
            return as_json({"error": words}, status)
        return replace(self._drawn(visit, Page("Sorry", f"<p>{words}</p>")), status=status)

    def _drawn(self, visit, page):
        self.issued = issued = self.guard.issue(visit)
        offers = [self._addressed(offer) for offer in page.offers]
        self.shown = [(offer, self.guard.of_a_form(visit, offer.kind, offer.address)) for offer in offers]
        is_admin = visit.user and Rights(self.data, visit.user, self._dropped, visit.at_login).is_admin
        menu = ["projects", "search", *["users"] * bool(is_admin)] if visit.user else []
        links = "".join(f'<a href="/{name}">{name.title()}</a> ' for name in menu)
        metas = "".join(f'<meta name="{name}" content="{value}">' for name, value in issued.metas.items())
        forms = "".join(self._form(offer, token) for offer, token in self.shown)
        markup = (
            f'<!doctype html><html lang="en"><head><title>Board</title>{metas}<link rel="icon" href="data:,"></head>'
            f'<body data-header="{issued.header}" data-source="{issued.source}"><nav>{links}</nav>'
            f"<main><h1>{escape(page.title)}</h1>{page.text}{forms}</main>"
            f"{f'<script>{SCRIPT}</script>' * (self.dress.body == 'json')}</body></html>"
        )
        cookies = {"sid": visit.secret} | issued.cookies
        return Reply(markup, headers={"Set-Cookie": [f"{name}={value}; Path=/" for name, value in cookies.items()]})

    def _addressed(self, offer: Offer):
        if self.dress.by_header or not offer.operation:
            return offer
        return replace(offer, address=f"{offer.address}/{offer.operation}", operation="")

    def _form(self, offer, token):
        aim = f'method="post" action="{offer.address}"'
        if self.dress.body == "json":
            aim = f'data-to="{offer.address}" data-operation="{offer.operation}"'
        hidden = "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in offer.hidden.items())
        fields = "".join(f"<label>{each.name} {_field(each, offer.choices)}</label>" for each in offer.fields)
        form = f"<form {aim}>{self._token_field(token)}{hidden}{fields}<button>{offer.label}</button></form>"
        return f"<ul><li><span>{escape(offer.row)}</span>{form}</li></ul>" if offer.row else form

    def _token_field(self, token):
        return f'<input type="hidden" data-token name="{self.guard.name}" value="{token}">' if token else ""


def _texts(value):
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item is not False]


def _field(shown, labels):
    marks = f'name="{shown.name}"{" required" * shown.required}'
    if shown.kind == "checkbox":
        return f'<input type="checkbox" {marks}{" checked" * bool(shown.value)}>'
    if not shown.options:
        return f'<input type="{shown.kind}" {marks} value="{escape(shown.value)}">'
    options = (
        f'<option value="{value}"{" selected" * (value == shown.value)}>{escape(labels.get(value, value))}</option>'
        for value in shown.options
    )
    return f"<select {marks}{' multiple' * (shown.kind == 'multiple')}>{''.join(options)}</select>"


def _serve(dress, dropped, port, path):
    application = Application(dress, dropped, path, lambda change: threading.Timer(QUEUE_SECONDS, change).start())
    site, turn = Site(), threading.Lock()

    def answer(asked):
        with turn:
            return application.answer(asked.method, asked.handler.path, asked.body, asked.headers)

    site.answer = answer
    ThreadingHTTPServer(("127.0.0.1", int(port)), site.server.RequestHandlerClass).serve_forever()


if __name__ == "__main__":
    match sys.argv[1:]:
        case [seed, "seed", url]:
            Data(url.removeprefix("sqlite:///"), dress_of(int(seed)).ids).seed(dress_of(int(seed)).empty)
        case [seed, "serve", port, url, *dropped]:
            _serve(dress_of(int(seed)), dropped, port, url.removeprefix("sqlite:///"))
