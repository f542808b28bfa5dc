"""A generated application: what it answers to a request, and a server for it."""

import json
import secrets
from pathlib import Path

from support.generated.pages import draw, layout_of, match
from support.generated.policy import Policy, Refused
from support.site import LOGIN_FORM, Reply, Site, as_json, document, redirect

_CLIENT = Path(__file__).with_name("client.js").read_text(encoding="utf-8")
# The word that a finding of each dropped check names, where that is not the check's own.
_NAMED_BY = {"note's order": "note", "tenant": "order", "orders": "order"}


class Application:
    def __init__(self, dress, dropped=""):
        self.dress, self.policy, self.layout = dress, Policy(dress, dropped), layout_of(dress)

    def is_named_in(self, text):
        """Whether a finding's text names the dropped check."""
        return _NAMED_BY.get(self.policy.dropped, self.policy.dropped) in text.lower()

    def answer(self, user, address, body="", tenant=""):
        if address == "/login":
            return Reply(document(LOGIN_FORM))
        if address == "/client.js":
            return Reply(f"const LAYOUT = {json.dumps(self.layout)};\n{_CLIENT}", kind="text/javascript")
        if not self.dress.by_script:
            return self._page(user, *self.page_at(address))
        if address.startswith(("/api/", "/graphql", "/rpc")):
            return self._data(user, address, body, tenant)
        return Reply(self.document('<div id="app"></div><script src="/client.js"></script>'))

    def page_at(self, address):
        pages = {page: spec["address"] for page, spec in self.layout["pages"].items() if page != "me"}
        return ("home", {}) if address == "/" else match(pages, address)

    def document(self, body):
        token = f'<meta name="csrf-token" content="{secrets.token_urlsafe(24)}">' * self.dress.changing
        head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width">{token}<title>Yard</title>'
        start = f'<!doctype html><html lang="{self.dress.language}">'
        return start + (
            head + body if self.dress.minified else f"\n<head>{head}</head>\n<body>\n{body}\n</body></html>"
        )

    def _page(self, user, page, values):
        me, status = {"rights": self.policy.rights(user or "bob")}, 200
        try:
            data = self.policy.read(user, page, values) if page else {}[page]
        except Refused:
            if not user or self.dress.refusal == "home":
                return redirect("/" if user else "/login")
            data, status = None, int(self.dress.refusal)
        except LookupError:
            return Reply(self.document("<h1>404</h1>"), 404)
        if page == "export" and data:
            lines = (",".join(item.values()) for item in data["items"])
            return Reply("\n".join(["id,name,amount", *lines]), kind="text/csv")
        return Reply(self.document(draw(self.layout, me, page, values, data)), status)

    def _data(self, user, address, body, tenant):
        kind, sent = self.dress.drawn_by, json.loads(body or "{}")
        page, values = match({page: spec["call"][1] for page, spec in self.layout["pages"].items()}, address)
        if kind != "rest":
            page = sent.get("operationName", sent.get("method", "")).lower().removesuffix("page").removesuffix(".get")
            values = sent.get("variables", sent.get("params", {}))
        try:
            data = self.policy.read(user, page, values | {"tenant": tenant}) if page else {}[page]
        except (Refused, LookupError):
            return self._refusal(user, page)
        envelopes = {"rest": data, "graphql": {"data": {page: data}}, "json-rpc": {"jsonrpc": "2.0", "result": data}}
        return as_json(envelopes[kind])

    def _refusal(self, user, page):
        words, kind = self.layout["words"]["refused"], self.dress.drawn_by
        if not user:
            return as_json({"error": "Log in first"}, 401)
        if kind == "graphql":
            return as_json({"data": {page: None}, "errors": [{"message": words}]})
        if kind == "json-rpc":
            return as_json({"jsonrpc": "2.0", "error": {"code": -32001, "message": words}})
        return as_json({"error": words}, 403 if self.dress.refusal == "home" else int(self.dress.refusal))


class Served(Site):
    """The application on loopback."""

    def __init__(self, application):
        super().__init__(application.policy.users)
        self.application = application

    def answer(self, asked):
        if asked.path == "/login":
            return super().answer(asked)
        return self.application.answer(asked.user, asked.handler.path, asked.body, asked.headers.get("x-tenant", ""))
